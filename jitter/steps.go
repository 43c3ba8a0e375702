package jitter

import (
	"time"

	"github.com/baton/baton/geom"
)

// A game that simulates another peer's object alongside its own, because the two
// are about to meet, also has to draw them at one time.

// Borrow shows the object on another timeline than its owner's, or on its
// owner's again if playout is nil. The change is blended as in [Track.Follow].
func (t *Track) Borrow(now time.Duration, playout *Playout) {
	if playout != t.borrowed {
		t.retime(now, t.playout, playout)
	}
}

// Step is like [Track.Simulated] for a simulation that the caller corrects a
// little at a time, and never restarts. Samples do not disturb it, not even
// sleeping ones, so an object that is hit here is shown to move at once. It is
// shown from when the track's timeline passes the newest sample, until [Track.EndSteps].
func (t *Track) Step(tick time.Duration, motion geom.Motion) {
	sample, ok := t.Newest()
	sample.Time, sample.Motion, sample.Asleep = tick, motion, false
	if ok && sample.valid() {
		t.addStep(sample)
		t.stepping = true
	}
}

// EndSteps returns to the samples' own path, and hides the difference.
func (t *Track) EndSteps() { t.stopSimulating() }

// Cut starts the path anew from the newest sample, on the timeline that it
// follows. The object glides there from where it was shown, without the speed
// that it had. It is for an object that is caught in flight.
func (t *Track) Cut(now time.Duration) {
	sample, ok := t.Newest()
	if !ok || !t.watched(now) {
		return
	}
	last, shown := t.last.now, t.offset.Apply(t.last.now, t.last.Pose())
	t.Reset()
	t.Add(now, sample)
	t.Shown(last)
	t.offset.Absorb(last, geom.Motion{Pos: shown.Pos, Rot: shown.Rot}, geom.Motion{Pos: t.last.Pos, Rot: t.last.Rot})
}
