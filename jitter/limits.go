package jitter

import "time"

const (
	// maxDelay caps an adaptive delay. On a slower link, tracks extrapolate
	// the rest of the way.
	maxDelay = time.Second

	// maxAhead is how far in the future a sample or payload may be stamped.
	// A later one is dropped: it would hide everything sent before its time.
	maxAhead = 2 * time.Second

	// maxSamples is the most a track holds: maxDelay at 120 Hz. Past it the
	// oldest goes.
	maxSamples = 128

	// maxPayloads is the most a Buffer holds. Past it the oldest goes.
	maxPayloads = 1024

	// maxArrivals and maxReadings bound what a Playout and a Clock remember.
	// Past them the oldest goes.
	maxArrivals = 256
	maxReadings = 96

	// minReach is how many seconds a track extrapolates, which outlasts the
	// replacement of a dead owner. One that is sent rarely goes on for up to
	// maxReach. Then it glides to a stop in glideTime.
	minReach  = 1.5
	maxReach  = 3.0
	glideTime = 0.5

	// snapDistance is the largest correction that fades, in metres. A larger
	// one is shown as a jump, since a flight that long would look worse.
	snapDistance = 8.0

	// maxMagnitude bounds every number of a sample, so that no product of them
	// overflows. A sample with a larger one, or a NaN, is dropped.
	maxMagnitude = 1e12
)
