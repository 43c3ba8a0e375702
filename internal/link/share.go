package link

import "math"

// A link is taken to want headroom times what it lately used, and at least
// leastDemand bytes a second, so that one that wakes can soon claim more.
const (
	headroom    = 1.3
	leastDemand = 3000
)

// Share divides an upload limit, in bit/s on the wire, among links by max-min
// fairness: those that use little keep what they use, and the others get equal
// parts of the rest. Call it every frame or so. A total of zero lifts the limit.
func Share(total int, links []*Link) {
	if total <= 0 {
		for _, l := range links {
			l.budget.share = math.Inf(1)
		}
		return
	}
	for _, l := range links {
		l.budget.share = 0
	}
	left := pour(float64(total)/8, links, (*Link).demand)
	pour(left, links, (*Link).ceiling)
}

func (l *Link) demand() float64 {
	if l.budget.refilled < l.budget.hungryUntil {
		return l.ceiling()
	}
	return min(l.ceiling(), max(headroom*l.budget.usage, leastDemand))
}

// pour raises every link's share equally, each up to its brim, and returns
// what is left of amount.
func pour(amount float64, links []*Link, brim func(*Link) float64) float64 {
	const negligible = 1e-3
	for amount > negligible {
		open := 0
		for _, l := range links {
			if l.budget.share < brim(l) {
				open++
			}
		}
		if open == 0 {
			break
		}
		part := amount / float64(open)
		for _, l := range links {
			raised := min(l.budget.share+part, brim(l))
			amount -= raised - l.budget.share
			l.budget.share = raised
		}
	}
	return amount
}
