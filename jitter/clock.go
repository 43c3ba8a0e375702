package jitter

import (
	"cmp"
	"slices"
	"time"
)

const (
	// A clock that is provably stepBehind behind steps instead of slewing.
	stepBehind = 250 * time.Millisecond
	// A step trusts one round trip this far. Overshooting is the worse
	// mistake, because the clock cannot step back.
	maxStepTransit = 150 * time.Millisecond
	// An error is slewed away in slewTime, or longer where that would change
	// the clock's rate by more than one part in slewDivisor.
	slewTime    = 400 * time.Millisecond
	slewDivisor = 4
	// readingLife is short enough that quartz drifts under 1 ms meanwhile.
	readingLife = 6 * time.Second
	// readingSlack is how far a reading may contradict the earlier ones
	// before they are taken to be of another clock.
	readingSlack = 30 * time.Millisecond
)

// Clock derives the room's time from local monotonic time. It follows the
// stamps of a reference peer, runs free without one, and never steps backwards.
// The zero Clock reads the same as local time.
type Clock struct {
	// Room time less local time goes from `from` at local time `since` to `to`.
	from, to time.Duration
	since    time.Duration
	lastRead time.Duration
	readings []reading
}

// reading is one measurement of room time less local time. It is off by at
// most half its round trip.
type reading struct {
	local, offset, roundTrip time.Duration
}

// Now returns the room's time. It never decreases unless local does.
func (c *Clock) Now(local time.Duration) time.Duration {
	c.lastRead = max(c.lastRead, local)
	return local + c.offset(local)
}

// Set makes the clock read room at local, even if that is backwards. It is
// for joining a room, before the time is in use.
func (c *Clock) Set(local, room time.Duration) {
	*c = Clock{from: room - local, to: room - local, since: local, lastRead: local, readings: c.readings[:0]}
}

// Observe takes a packet that the reference peer stamped with its room time
// and that arrived at local. roundTrip is this packet's transit plus that of
// the packet it answers. The reference may change at any time.
//
// It returns how far the clock stepped forward, which is zero unless it was
// more than 250 ms behind.
func (c *Clock) Observe(local, stamp, roundTrip time.Duration) (stepped time.Duration) {
	roundTrip = max(roundTrip, 0)
	latest := reading{local, stamp + roundTrip/2 - local, roundTrip}
	now := max(local, c.lastRead)
	c.from, c.since = c.offset(now), now

	if stamp-local-c.from > stepBehind {
		stepped = stamp + min(roundTrip/2, maxStepTransit) - local - c.from
		c.from += stepped
	}
	c.readings = slices.DeleteFunc(c.readings, func(r reading) bool {
		return local-r.local > readingLife || r.contradicts(latest)
	})
	if len(c.readings) == maxReadings {
		c.readings = slices.Delete(c.readings, 0, 1)
	}
	c.readings = append(c.readings, latest)
	c.to = c.estimate()
	return stepped
}

func (r reading) contradicts(other reading) bool {
	return (r.offset - other.offset).Abs() > (r.roundTrip+other.roundTrip)/2+readingSlack
}

// estimate averages the quicker half of the readings, whose two legs had the
// least room to differ.
func (c *Clock) estimate() time.Duration {
	var scratch [maxReadings]reading
	quick := append(scratch[:0], c.readings...)
	slices.SortFunc(quick, func(a, b reading) int { return cmp.Compare(a.roundTrip, b.roundTrip) })
	quick = quick[:(len(quick)+1)/2]

	// A lone reading with a long round trip says little: move only as far as
	// it proves, or as a step would.
	if only := quick[0]; len(c.readings) == 1 && only.roundTrip/2 > maxStepTransit {
		return min(max(c.from, only.offset-only.roundTrip/2), only.offset+only.roundTrip/2)
	}
	var sum time.Duration
	for _, r := range quick {
		sum += r.offset - quick[0].offset
	}
	return quick[0].offset + sum/time.Duration(len(quick))
}

func (c *Clock) offset(local time.Duration) time.Duration {
	gap := c.to - c.from
	share := float64(local-c.since) / max(float64(slewTime), slewDivisor*float64(gap.Abs()))
	if share >= 1 {
		return c.to
	}
	return c.from + time.Duration(float64(gap)*max(share, 0))
}
