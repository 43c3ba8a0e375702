package jitter

import (
	"math"
	"time"
)

// fade is a span of time in which a value and its rate of change both go to
// exactly zero, along a cubic. Being a function of time, it needs no stepping.
type fade struct {
	start  time.Duration
	length float64 // seconds
}

// weights say how much of the starting value and starting rate are in the
// present value and rate.
type weights struct {
	value, rate           float64
	valueSlope, rateSlope float64
}

func (f fade) over(now time.Duration) bool {
	return f.length == 0 || (now-f.start).Seconds() >= f.length
}

func (f fade) at(now time.Duration) weights {
	if f.over(now) {
		return weights{}
	}
	t := (now - f.start).Seconds()
	if t < 0 {
		return weights{value: 1, rate: t, rateSlope: 1}
	}
	u := t / f.length
	eased, slope := smoothstep(u)
	return weights{1 - eased, t * (1 - u) * (1 - u), -slope / f.length, (1 - u) * (1 - 3*u)}
}

// smoothstep eases from 0 to 1, and also returns its slope, which peaks at
// smoothstepPeak.
func smoothstep(u float64) (value, slope float64) {
	return u * u * (3 - 2*u), 6 * u * (1 - u)
}

const smoothstepPeak = 1.5

// lag is a fading number of seconds.
type lag struct {
	fade
	value, rate float64
}

// newLag fades value out in at least the shortest time, and slowly enough that
// it changes by about maxRate at most.
func newLag(now time.Duration, value, rate, shortest, maxRate float64) lag {
	return lag{fade{now, max(shortest, smoothstepPeak*math.Abs(value)/maxRate)}, value, rate}
}

func (l lag) at(now time.Duration) (value, rate float64) {
	w := l.fade.at(now)
	return l.value*w.value + l.rate*w.rate, l.value*w.valueSlope + l.rate*w.rateSlope
}

func duration(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds * float64(time.Second)))
}

func clamp(x, low, high float64) float64 { return min(max(x, low), high) }
