package link

import (
	"math"
	"slices"
)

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
	left := fillMaxMin(float64(total)/8, links, (*Link).demand)
	fillMaxMin(left, links, (*Link).ceiling)
}

func (l *Link) demand() float64 {
	if l.budget.refilled < l.budget.hungryUntil {
		return l.ceiling()
	}
	return min(l.ceiling(), max(headroom*l.budget.usage, leastDemand))
}

// fillMaxMin raises every link's share equally, each up to its cap, and returns
// what is left of amount.
func fillMaxMin(amount float64, links []*Link, capOf func(*Link) float64) float64 {
	gaps := make([]float64, 0, 128) // On the stack, in all but the largest rooms.
	for _, l := range links {
		gaps = append(gaps, max(capOf(l)-l.budget.share, 0))
	}
	slices.Sort(gaps)

	// The smallest gaps are closed, until one is more than an equal part of the rest.
	raise := math.Inf(1)
	for i, gap := range gaps {
		if part := amount / float64(len(gaps)-i); gap > part {
			raise, amount = part, 0
			break
		}
		amount -= gap
	}
	for _, l := range links {
		l.budget.share = min(l.budget.share+raise, capOf(l))
	}
	return amount
}
