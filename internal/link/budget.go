package link

import (
	"math"
	"time"

	"github.com/baton/baton/transport"
)

const (
	// The bucket holds burst seconds of the rate and fills at fillRate of it.
	// So no second exceeds the rate by more than 6% plus the transport's own
	// bursts, and the mean over four seconds or more never does.
	burst    = 0.08
	fillRate = 0.98
	// minBurst is the datagram that the bucket can hold however low the rate.
	minBurst = 128

	// usageMemory is the time over which a link's use is smoothed for Share.
	usageMemory = 500 * time.Millisecond
)

// budget is a token bucket. Rates are bytes a second on the wire.
type budget struct {
	limit float64 // the caller's budget
	share float64 // what Share has granted

	tokens   float64
	refilled time.Duration
	usage    float64
	// hungryUntil is a little after the caller was last refused a packet.
	hungryUntil time.Duration

	// Bulk data must also be paid for from a bucket of its own.
	bulkShare, bulkTokens float64

	bursty bool

	overhead   int
	upkeep     uint64
	upkeepRate float64 // smoothed like usage
	routed     bool
}

func newBudget() budget {
	return budget{share: math.Inf(1), bulkShare: defaultBulkShare}
}

func (b *budget) depth(rate float64) float64 {
	if b.bursty {
		return max(burst*rate, float64(b.overhead+transport.MaxDatagram))
	}
	return max(burst*rate, float64(b.overhead+minBurst))
}

func (b *budget) refill(now time.Duration, rate float64) {
	passed := max(now-b.refilled, 0).Seconds()
	b.refilled = max(now, b.refilled)
	// The conversions forbid fused operations, so that seeds replay everywhere.
	earned, depth := float64(passed*rate*fillRate), b.depth(rate)
	b.tokens = min(max(b.tokens, -rate*maxDebt.Seconds())+earned, depth)
	b.bulkTokens = min(b.bulkTokens+float64(earned*b.bulkShare), depth)
	fade := 1 + passed/usageMemory.Seconds()
	b.usage, b.upkeepRate = b.usage/fade, b.upkeepRate/fade
}

func (b *budget) spend(bytes float64) {
	b.tokens -= bytes
	b.usage += bytes / usageMemory.Seconds()
}

// bulkBytes returns how much bulk data may be sent now.
func (b *budget) bulkBytes() int {
	if b.bulkShare == 0 {
		return 0
	}
	return int(min(max(b.bulkTokens, 0), transport.MaxDatagram))
}

// follow charges and returns the upkeep since the previous route.
func (b *budget) follow(route transport.Route) (upkeep uint64) {
	if route.Path == transport.Unreachable {
		return 0 // the transport may have no figures for a peer that has left
	}
	if b.routed && route.Upkeep > b.upkeep {
		upkeep = route.Upkeep - b.upkeep
		b.spend(float64(upkeep))
		b.upkeepRate += float64(upkeep) / usageMemory.Seconds()
	}
	b.overhead, b.upkeep, b.routed = route.Overhead, route.Upkeep, true
	return upkeep
}
