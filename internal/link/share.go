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
//
// Forwarded links are paced by the links that carry them. They get no share, or a
// hundred would leave those next to nothing. What they use comes off the total, up to half.
func Share(total int, links []*Link, forwarded ...*Link) {
	left := float64(total) / 8
	for _, l := range forwarded {
		l.budget.share, left = math.Inf(1), max(left-l.budget.usage, float64(total)/16)
	}
	if total <= 0 {
		for _, l := range links {
			l.budget.share = math.Inf(1)
		}
		return
	}
	for _, l := range links {
		l.budget.share = 0
	}
	left = fillMaxMin(left, links, (*Link).demand)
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
