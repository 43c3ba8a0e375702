package jitter

import (
	"slices"
	"time"
)

const (
	defaultInterval = 50 * time.Millisecond
	// The delay is long enough for this share of the packets of the last
	// arrivalLife. Extrapolation covers the others.
	coveredShare = 0.93
	arrivalLife  = 5 * time.Second
	// A gap of more than longestLoss intervals is a pause or an outage, which
	// no sensible delay would cover.
	longestLoss = 4
	// The delay is reviewed this often, and left alone if it is within
	// delaySlack of what is needed.
	reviewEvery = 100 * time.Millisecond
	delaySlack  = 3 * time.Millisecond
	// Time is stretched by at most these shares while the delay changes.
	growRate, shrinkRate = 0.15, 0.05
	shortestStretch      = 0.4 // seconds
	// A delay that is more than this many seconds too long shrinks up to twice as fast.
	largeExcess = 0.1
)

// Playout decides how far behind the room clock one sender's stream is played.
// The delay changes only by stretching time slightly.
type Playout struct {
	interval time.Duration
	pinned   bool
	target   time.Duration
	excess   lag // the delay less the target

	arrivals  []arrival
	reviewed  time.Duration
	newest    time.Duration // the latest snapshot's stamp
	streaming bool          // no heartbeat has come since that snapshot
	started   bool          // a snapshot has come
	tally     tally
}

// arrival is a packet's time of arrival, and the delay at which the stream
// would not have run dry before it.
type arrival struct {
	at, needed time.Duration
}

// NewPlayout returns a Playout that adapts to the link, for a sender that
// sends a snapshot every interval while something moves. Zero means 50 ms.
func NewPlayout(interval time.Duration) *Playout {
	p := &Playout{}
	p.SetInterval(interval)
	p.target = min(2*p.interval, maxDelay)
	return p
}

// NewPinnedPlayout returns a Playout whose delay never changes. Pin it to one
// tick for objects that are simulated locally, so that they are drawn between
// the last two steps, or to zero to show objects at the present.
func NewPinnedPlayout(delay time.Duration) *Playout {
	return &Playout{interval: defaultInterval, pinned: true, target: max(delay, 0)}
}

// SetInterval changes the time expected between snapshots.
func (p *Playout) SetInterval(interval time.Duration) {
	p.interval = interval
	if interval <= 0 {
		p.interval = defaultInterval
	}
}

// Observe takes a snapshot packet, with the time of the states in it.
func (p *Playout) Observe(stamp, arrived time.Duration) {
	if stamp-arrived > maxAhead {
		return
	}
	first := !p.started
	p.started = true
	// Played with no delay, every snapshot is meant to be late.
	if delay := p.Delay(arrived); delay > 0 && stamp < arrived-delay {
		p.tally.late++
	}
	gap := stamp - p.newest
	if gap <= 0 && !first {
		return // overtaken, or a further packet of the same snapshot
	}
	if !p.streaming || gap > longestLoss*p.interval+p.interval/2 {
		gap = p.interval
	}
	p.newest, p.streaming = stamp, true
	p.record(arrived, arrived-stamp+gap)
}

// Heartbeat takes a packet from a sender that has no snapshot to send. It
// keeps the delay fit for the link, and tells a pause from loss.
func (p *Playout) Heartbeat(stamp, arrived time.Duration) {
	if stamp-arrived > maxAhead {
		return
	}
	if stamp-p.newest > p.interval {
		p.streaming = false
	}
	if !p.streaming {
		p.record(arrived, arrived-stamp+p.interval)
	}
}

// Delay returns how far behind the time now the stream is played.
func (p *Playout) Delay(now time.Duration) time.Duration {
	excess, _ := p.excess.at(now)
	return p.target + duration(excess)
}

func (p *Playout) record(now, needed time.Duration) {
	// What is later than any delay could cover is a stall, or a stamp from
	// before the clock stepped.
	if p.pinned || needed > 2*maxDelay {
		return
	}
	if len(p.arrivals) == maxArrivals {
		p.arrivals = slices.Delete(p.arrivals, 0, 1)
	}
	p.arrivals = append(p.arrivals, arrival{now, needed})
	if len(p.arrivals) == 1 || now-p.reviewed >= reviewEvery {
		p.review(now)
	}
}

func (p *Playout) review(now time.Duration) {
	p.reviewed = now
	p.arrivals = slices.DeleteFunc(p.arrivals, func(a arrival) bool { return now-a.at > arrivalLife })
	var scratch [maxArrivals]time.Duration
	needs := scratch[:len(p.arrivals)]
	for i, a := range p.arrivals {
		needs[i] = a.needed
	}
	slices.Sort(needs)
	target := min(max(needs[int(coveredShare*float64(len(needs)))], 0), maxDelay)
	if (target - p.target).Abs() <= delaySlack {
		return
	}
	excess, rate := p.excess.at(now)
	excess += (p.target - target).Seconds()
	maxRate := growRate
	if excess > 0 {
		maxRate = shrinkRate * clamp(excess/largeExcess, 1, 2)
	}
	p.target, p.excess = target, newLag(now, excess, rate, shortestStretch, maxRate)
}
