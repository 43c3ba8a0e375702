package jitter

import (
	"math"
	"time"

	"github.com/baton/baton/geom"
)

const (
	// A small correction takes slowFade seconds, and one of largeError metres
	// or more takes quickFade.
	slowFade   = 0.25
	quickFade  = 0.18
	largeError = 0.25
	// maxFadeAccel, in m/s², stretches a fade that would itself be a jolt. It
	// is 3 cm from one frame to the next at 60 Hz.
	maxFadeAccel = 108.0
	// longestFade bounds that stretching, in seconds.
	longestFade = 1.0
)

// Offset hides corrections. It is the difference between what is drawn and
// what is true, and fades to exactly zero with no step in position or
// velocity. The zero Offset changes nothing.
type Offset struct {
	fade
	pos, vel   geom.Vec3
	turn, spin geom.Vec3
}

// Absorb hides that an object's state at the time now was revised from before
// to after. If that would leave it drawn more than 8 m away, it jumps instead.
func (o *Offset) Absorb(now time.Duration, before, after geom.Motion) {
	o.absorb(now, before, after, 0)
}

// absorb takes at least the shortest number of seconds to fade.
func (o *Offset) absorb(now time.Duration, before, after geom.Motion, shortest float64) {
	if before == after {
		return
	}
	w := o.at(now)
	turn := geom.Rotation(mix(o.turn, w.value, o.spin, w.rate))
	*o = Offset{
		pos:  mix(o.pos, w.value, o.vel, w.rate).Add(before.Pos.Sub(after.Pos)),
		vel:  mix(o.pos, w.valueSlope, o.vel, w.rateSlope).Add(before.Vel.Sub(after.Vel)),
		turn: turn.Mul(before.Rot).Mul(after.Rot.Inverse()).Vector(),
		spin: mix(o.turn, w.valueSlope, o.spin, w.rateSlope).Add(before.Spin.Sub(after.Spin)),
	}
	distance, speed := o.pos.Len(), o.vel.Len()
	length := slowFade + (quickFade-slowFade)*min(distance/largeError, 1)
	// The cubic's acceleration is at most 6·distance/length² + 4·speed/length.
	gentle := (2*speed + math.Sqrt(4*speed*speed+6*distance*maxFadeAccel)) / maxFadeAccel
	o.fade = fade{now, min(max(length, gentle, shortest), longestFade)}
	if distance+speed*o.length*peakOfRate > snapDistance {
		o.Clear()
	}
}

// peakOfRate is how far a starting rate of 1 carries a fade of length 1.
const peakOfRate = 4.0 / 27

// Apply returns the pose to draw at the time now in place of the true one.
func (o *Offset) Apply(now time.Duration, pose geom.Pose) geom.Pose {
	if o.over(now) {
		return pose
	}
	w := o.at(now)
	return geom.Pose{
		Pos: pose.Pos.Add(mix(o.pos, w.value, o.vel, w.rate)),
		Rot: geom.Rotation(mix(o.turn, w.value, o.spin, w.rate)).Mul(pose.Rot),
	}
}

// Clear drops the offset at once, as for a teleport.
func (o *Offset) Clear() { *o = Offset{} }

func mix(a geom.Vec3, ofA float64, b geom.Vec3, ofB float64) geom.Vec3 {
	return geom.Vec3{a[0]*ofA + b[0]*ofB, a[1]*ofA + b[1]*ofB, a[2]*ofA + b[2]*ofB}
}
