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
	// maxFadeTurnAccel, in rad/s², does the same for rotation.
	maxFadeTurnAccel = 50.0
	// longestFade bounds that stretching, in seconds.
	longestFade = 1.0
)

// Offset hides corrections. It is the difference between what is drawn and
// what is true, and fades to exactly zero with no step in position or
// velocity. The zero Offset changes nothing.
type Offset struct {
	moving, turning fade // turning is never the shorter
	pos, vel        geom.Vec3
	turn, spin      geom.Vec3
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
	w, r := o.moving.at(now), o.turning.at(now)
	turn := geom.Rotation(mix(o.turn, r.value, o.spin, r.rate))
	*o = Offset{
		pos:  mix(o.pos, w.value, o.vel, w.rate).Add(before.Pos.Sub(after.Pos)),
		vel:  mix(o.pos, w.valueSlope, o.vel, w.rateSlope).Add(before.Vel.Sub(after.Vel)),
		turn: turn.Mul(before.Rot).Mul(after.Rot.Inverse()).Vector(),
		spin: mix(o.turn, r.valueSlope, o.spin, r.rateSlope).Add(before.Spin.Sub(after.Spin)),
	}
	distance, speed := o.pos.Len(), o.vel.Len()
	length := slowFade + (quickFade-slowFade)*min(distance/largeError, 1)
	length = min(max(length, gentleFade(distance, speed, maxFadeAccel), shortest), longestFade)
	o.moving, o.turning = fade{now, length}, fade{now, max(length, gentleFade(o.turn.Len(), 0, maxFadeTurnAccel))}
	if distance+speed*length*peakOfRate > snapDistance || math.IsNaN(distance+speed+o.turn.Len()+o.spin.Len()) {
		o.Clear()
	}
}

// gentleFade returns the shortest fade that keeps within an acceleration. The
// cubic's is at most 6·distance/length² + 4·speed/length.
func gentleFade(distance, speed, accel float64) float64 {
	return (2*speed + math.Sqrt(4*speed*speed+6*distance*accel)) / accel
}

// peakOfRate is how far a starting rate of 1 carries a fade of length 1.
const peakOfRate = 4.0 / 27

// Apply returns the pose to draw at the time now in place of the true one.
func (o *Offset) Apply(now time.Duration, pose geom.Pose) geom.Pose {
	if o.turning.over(now) {
		return pose
	}
	w, r := o.moving.at(now), o.turning.at(now)
	return geom.Pose{
		Pos: pose.Pos.Add(mix(o.pos, w.value, o.vel, w.rate)),
		Rot: geom.Rotation(mix(o.turn, r.value, o.spin, r.rate)).Mul(pose.Rot),
	}
}

// Clear drops the offset at once, as for a teleport.
func (o *Offset) Clear() { *o = Offset{} }

func mix(a geom.Vec3, ofA float64, b geom.Vec3, ofB float64) geom.Vec3 {
	return geom.Vec3{a[0]*ofA + b[0]*ofB, a[1]*ofA + b[1]*ofB, a[2]*ofA + b[2]*ofB}
}
