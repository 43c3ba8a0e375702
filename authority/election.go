package authority

import (
	"cmp"
	"math"
	"time"
)

// FullCapacity is the Capacity of a peer that is not overloaded.
const FullCapacity = 8

const (
	// incumbency is the lead that it takes to unseat a host. It is more than
	// healthy peers' measurements can differ by, and less than a hint of 0.3
	// less that difference.
	incumbency = 0.15
	// seatInterval spaces out the changes beyond the floor.
	seatInterval = time.Second
)

// Candidate is what a peer tells the room about itself as a host.
type Candidate struct {
	ID      PeerID
	Fitness float64
	// Capacity weighs its share of the objects, up to FullCapacity. A peer with
	// none cannot host.
	Capacity int
	// Sitting says that it is a host.
	Sitting bool
}

// Health is what a peer measures of itself.
type Health struct {
	Load      float64       // the share of real time spent simulating
	RoundTrip time.Duration // the median over its links
	Loss      float64       // likewise, as a share of packets
}

// Fitness rates a peer as a host, from the game's hint (0 to 1) and its health.
// Within healthy bounds the measurements cost at most 0.09; beyond them they
// soon outweigh any hint.
func Fitness(hint float64, h Health) float64 {
	penalty := func(value, healthy, hopeless float64) float64 {
		return 0.03*min(value/healthy, 1) + min(max(value-healthy, 0)/(hopeless-healthy), 1)
	}
	return hint - penalty(h.Load, 0.5, 1) - penalty(h.RoundTrip.Seconds(), 0.25, 1) - penalty(h.Loss, 0.2, 0.6)
}

// Quota says how many peers host.
type Quota struct {
	Floor int     // at least this many, if there are that many peers
	Share float64 // and at least this share of the room
}

// Seats returns the number of hosts for a room of n.
func (q Quota) Seats(n int) int {
	const slack = 1e-9 // 0.2 × 15 is a hair above 3
	return min(n, max(q.Floor, int(math.Ceil(q.Share*float64(n)-slack))))
}

// Election decides whether one peer hosts. Every peer runs its own over the
// same candidates and announces the answer, so the hosts are simply those who
// say that they are sitting.
type Election struct {
	Quota Quota

	seated    uint64 // a fingerprint of who was sitting
	changedAt time.Duration
}

// Decide reports whether self should sit, given every other peer in the room.
func (e *Election) Decide(now time.Duration, self Candidate, others []Candidate) bool {
	var sitting, ahead, sittingAhead int
	var seated uint64
	for _, other := range others {
		if other.Capacity == 0 {
			continue
		}
		if other.outranks(self) {
			ahead++
		}
		if other.Sitting {
			sitting++
			seated ^= mix(uint64(other.ID))
			if other.outranks(self) {
				sittingAhead++
			}
		}
	}
	if seated != e.seated {
		e.seated, e.changedAt = seated, now
	}

	seats := e.Quota.Seats(len(others) + 1)
	waitingAhead := ahead - sittingAhead
	switch {
	case self.Capacity == 0:
		return false
	case self.Sitting:
		// A host stays until its successor is in place.
		return sittingAhead < seats
	case ahead >= seats:
		return false
	case sitting+waitingAhead < e.Quota.Floor:
		return true
	default:
		return waitingAhead == 0 && now-e.changedAt >= seatInterval
	}
}

func (c Candidate) outranks(other Candidate) bool {
	return cmp.Or(cmp.Compare(c.score(), other.score()), cmp.Compare(c.ID, other.ID)) > 0
}

func (c Candidate) score() float64 {
	if c.Sitting {
		return c.Fitness + incumbency
	}
	return c.Fitness
}
