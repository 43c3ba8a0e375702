package netsim

import (
	"cmp"
	"math/rand/v2"
	"time"
)

// Conditions describes one direction of a link. The zero value is perfect.
type Conditions struct {
	// Delay is the mean time one way.
	Delay time.Duration
	// Jitter moves each datagram's delay by up to this much either way, evenly
	// spread, and so reorders datagrams. No delay is less than zero.
	Jitter time.Duration
	// Loss is the chance, from 0 to 1, that a datagram is dropped.
	Loss float64
	// Duplication is the chance, from 0 to 1, that a datagram arrives twice.
	Duplication float64
	// Bandwidth is a bottleneck in bit/s on the wire. Zero means none.
	Bandwidth int
	// Queue is the longest that a datagram waits at the bottleneck; one that
	// would wait longer is dropped. Zero means 250 ms.
	Queue time.Duration
}

// bottleneck is the queue of one direction of a link.
type bottleneck struct {
	busyUntil time.Duration
}

// transit decides the fate of size bytes on the wire sent at now. It appends
// the arrival time of each copy, of which there are at most two.
func (b *bottleneck) transit(arrivals []time.Duration, c *Conditions, random *rand.Rand, now time.Duration, size int) []time.Duration {
	if c.Bandwidth > 0 {
		if b.busyUntil-now > cmp.Or(c.Queue, defaultQueue) {
			return arrivals
		}
		b.busyUntil = max(b.busyUntil, now) + time.Duration(size)*8*time.Second/time.Duration(c.Bandwidth)
		now = b.busyUntil
	}
	if happens(random, c.Loss) {
		return arrivals
	}
	arrivals = append(arrivals, now+around(random, c.Delay, c.Jitter))
	if happens(random, c.Duplication) {
		arrivals = append(arrivals, now+around(random, c.Delay, c.Jitter))
	}
	return arrivals
}

func happens(random *rand.Rand, chance float64) bool {
	return chance > 0 && random.Float64() < chance
}

// around draws a duration within spread of mean, and not negative.
func around(random *rand.Rand, mean, spread time.Duration) time.Duration {
	if spread > 0 {
		mean += time.Duration(random.Uint64N(2*uint64(spread)+1)) - spread
	}
	return max(mean, 0)
}

func newRandom(seed uint64) *rand.Rand {
	const stream = 0x6e657473696d // keeps clear of other users of the same seed
	return rand.New(rand.NewPCG(seed, stream))
}
