package jitter

import (
	"time"

	"github.com/baton/baton/geom"
)

const (
	// Two samples belong to one curve if their velocities explain the way
	// between them, give or take joinSlack metres and what an unseen
	// acceleration of joinAccel m/s² could add. The same goes for rotation.
	joinSlack, joinAccel         = 0.01, 20.0
	joinTurnSlack, joinTurnAccel = 0.1, 100.0
	// An object that woke unseen is taken to have moved for at most this many
	// seconds before its first sample.
	longestWake = 1.0
)

// joined reports whether the object went from a to b by moving, as opposed to
// a teleport, a new owner's opinion or being put there.
func joined(a, b *knot) bool {
	if a.Teleports != b.Teleports {
		return false
	}
	seconds := movingTime(a, b)
	if seconds == 0 || seconds > maxReach || a.run != b.run && !a.still() {
		return false
	}
	miss := b.Pos.Sub(a.Pos).Sub(mix(a.Vel, seconds/2, b.Vel, seconds/2)).Len()
	if miss > joinSlack+b.Vel.Dist(a.Vel)*seconds/2+joinAccel*seconds*seconds/4 {
		return false
	}
	turned := geom.Rotation(mix(a.Spin, seconds/2, b.Spin, seconds/2)).Mul(a.Rot)
	return turned.Angle(b.Rot) <= joinTurnSlack+b.Spin.Dist(a.Spin)*seconds/2+joinTurnAccel*seconds*seconds/4
}

// movingTime returns for how many seconds before b the object was on its way
// from a. A resting object is not sent, so that can be far less than the gap.
func movingTime(a, b *knot) float64 {
	seconds := gap(a, b)
	if !a.still() {
		return seconds
	}
	// Midway between a kick, which takes distance/speed, and a steady push,
	// which takes twice that.
	const startup = 1.5
	var moving float64
	if speed := b.Vel.Len(); speed > 0 {
		moving = startup * b.Pos.Dist(a.Pos) / speed
	}
	if spin := b.Spin.Len(); spin > 0 && b.Pos.Dist(a.Pos) < joinSlack {
		moving = startup * a.Rot.Angle(b.Rot) / spin
	}
	return min(seconds, moving, longestWake)
}

// curve is the motion between two joined knots.
//
// The velocity goes from one knot's to the other's in a ramp, and whatever
// distance that leaves is eased in. With a ramp as long as the gap, this is the
// cubic Hermite curve. A shorter one makes the corner of a bounce, where the
// cubic would swing through the floor.
type curve struct {
	length           float64 // seconds; it ends at the second knot
	change           ramp
	miss, missedTurn geom.Vec3
}

// newCurve returns the curve between the last two knots.
func newCurve(knots []knot) curve {
	a, b := &knots[len(knots)-2], &knots[len(knots)-1]
	length := movingTime(a, b)
	change := newRamp(a, b, length, !a.still() && endsInImpact(knots))
	_, total := change.at(length)
	// Integrating the spin first finds the number of whole turns.
	turned := geom.Rotation(mix(a.Spin, length-total, b.Spin, total)).Mul(a.Rot)
	return curve{
		length: length, change: change,
		miss:       b.Pos.Sub(a.Pos).Sub(mix(a.Vel, length-total, b.Vel, total)),
		missedTurn: b.Rot.Mul(turned.Inverse()).Vector(),
	}
}

func (c *curve) at(a, b *knot, moment time.Duration) geom.Motion {
	t := c.length - (b.Time - moment).Seconds()
	if t <= 0 {
		return a.Motion
	}
	share, sum := c.change.at(t)
	eased, slope := smoothstep(t / c.length)
	slope /= c.length

	var m geom.Motion
	var turn geom.Vec3
	for i := range turn {
		faster, spinsFaster := b.Vel[i]-a.Vel[i], b.Spin[i]-a.Spin[i]
		m.Pos[i] = a.Pos[i] + (a.Vel[i]*t + faster*sum + c.miss[i]*eased)
		m.Vel[i] = a.Vel[i] + faster*share + c.miss[i]*slope
		m.Spin[i] = a.Spin[i] + spinsFaster*share + c.missedTurn[i]*slope
		turn[i] = a.Spin[i]*t + spinsFaster*sum
	}
	m.Rot = geom.Rotation(c.missedTurn.Scale(eased)).Mul(geom.Rotation(turn)).Mul(a.Rot)
	return m
}

// ramp rises linearly from 0 at start to 1 at end, in seconds.
type ramp struct{ start, end float64 }

func newRamp(a, b *knot, length float64, impact bool) ramp {
	change := b.Vel.Sub(a.Vel)
	if change.Dot(change) == 0 {
		return ramp{0, length}
	}
	// The time at which one sudden change would account for the way gone.
	corner := clamp(b.Vel.Scale(length).Sub(b.Pos.Sub(a.Pos)).Dot(change)/change.Dot(change), 0, length)
	half := min(corner, length-corner)
	switch {
	case impact:
		return ramp{corner, corner}
	case half < length/3: // from here on the cubic overshoots
		return ramp{corner - half, corner + half}
	}
	return ramp{0, length}
}

// at returns the ramp's height and its integral from 0.
func (r ramp) at(t float64) (height, integral float64) {
	switch {
	case t <= r.start:
		return 0, 0
	case t >= r.end:
		return 1, t - (r.start+r.end)/2
	}
	height = (t - r.start) / (r.end - r.start)
	return height, height * (t - r.start) / 2
}
