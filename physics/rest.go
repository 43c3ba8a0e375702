package physics

import "github.com/baton/baton/physics/internal/qmath"

// A body's rest grows while it looks as if it will stay where it is. It may sleep once that reaches sleepAfter.
//
// Being slow is not enough: a ball on a gentle slope is slow at first, and so is
// a pendulum as it turns back. So a step in which a body gains speed does not count,
// and the faster it is, the longer it must stay in one place.
const (
	// A body rests while it is slower than restSpeed and stays near where it began
	// to, and has to for restSeconds. Near is a share of its reach, within bounds.
	restSpeed                    = 200 * qmath.Millimetre
	restSeconds                  = 3
	reachPerRadius               = 32
	minRestRadius, maxRestRadius = 2 * qmath.Millimetre, 25 * qmath.Millimetre
	// Below stillSpeed, a step counts stillWeight times over.
	stillSpeed, stillWeight = qmath.Millimetre / 5, 18
	// The same, for a body that friction holds: it is only swaying, or creeping under a great load.
	heldSpeed, heldWeight = 20 * qmath.Millimetre, 8
	// minAcceleration is the least gain of speed in a second that is not taken for rounding.
	minAcceleration = qmath.Millimetre / 2
)

func sleepAfter(c Config) int32 {
	if c.Revision < 2 {
		return int32(c.StepRate / 2)
	}
	return int32(c.StepRate * restSeconds)
}

// wander is how far a resting body's centre has moved, and how far turning has
// moved its rim, as measures. They fit because it is reset past maxRestRadius.
type wander [2][3]int16

// add adds a step's motion, and reports whether the body is still within a radius.
func (d *wander) add(shift, turn qmath.Vec, radius int64) bool {
	var distance int64
	for i, v := range [2]qmath.Vec{shift, turn} {
		v = v.Add(qmath.Vec{X: int64(d[i][0]), Y: int64(d[i][1]), Z: int64(d[i][2])})
		d[i], distance = [3]int16{int16(v.X), int16(v.Y), int16(v.Z)}, distance+v.Bound()
	}
	return distance <= radius
}

func (b *body) resetRest(rest int32) { b.rest, b.wander = rest, wander{} }

// isDriven reports whether a car has throttle, or a character wants to move.
func (b *body) isDriven() bool {
	return b.controls.X != 0 || b.model.def.Character != nil && b.controls != qmath.Vec32{}
}

// motion is a body's velocity and spin.
type motion struct{ velocity, spin qmath.Vec32 }

// speed returns at least how fast any point of a body moves.
func (m motion) speed(reach int64) int64 {
	return m.velocity.Vec().Bound() + qmath.MulMeasure(m.spin.Vec().Bound(), reach)
}

// updateRest follows a step that a body began with one motion, and in which it moved by
// shift and turned through angles, which are ratios.
func (w *World) updateRest(slot int32, before motion, shift, angles qmath.Vec) {
	b := &w.bodies[slot]
	now, reach, rate := motion{b.velocity, b.spin}, b.model.reach, int64(w.config.StepRate)
	// A body can move more than its velocity accounts for, since overlaps and joints are mended without any.
	speed := max(now.speed(reach), (shift.Bound()+b.model.swing(angles.Bound()))*rate)
	switch {
	case !w.maySleep(b):
		b.resetRest(0)
	case b.kind == Kinematic && now == motion{}:
		b.resetRest(w.sleepAfter)
	case b.kind == Kinematic || speed > restSpeed || b.isDriven():
		b.resetRest(0)
	case w.revision < 2:
		b.rest = min(restInRevision1(b.rest, speed), w.sleepAfter)
	default:
		if (now.speed(reach)-before.speed(reach))*rate <= minAcceleration {
			b.rest = min(b.rest+w.restWeight(slot, speed), w.sleepAfter)
		}
		radius := min(max(reach/reachPerRadius, minRestRadius), maxRestRadius)
		if stays := b.wander.add(shift, angles.Scale(reach), radius); !stays {
			b.resetRest(0)
		}
	}
}

func (w *World) restWeight(slot int32, speed int64) int32 {
	switch {
	case speed <= stillSpeed:
		return stillWeight
	case w.keepsGoing(slot):
		return 0
	case speed <= heldSpeed && w.heldByFriction(slot):
		return heldWeight
	}
	return 1
}

// keepsGoing reports whether a body that moves has a running motor, or nothing at all to stop it.
func (w *World) keepsGoing(slot int32) bool {
	for joint := range w.jointGraph.Edges(slot) {
		if motor := w.joints[joint].motor; motor.Speed != 0 && motor.MaxTorque > 0 {
			return true
		}
	}
	if def := &w.bodies[slot].model.def; def.LinearDamping > 0 || def.AngularDamping > 0 || w.jointGraph.Degree(slot) > 0 {
		return false
	}
	for pair := range w.pairGraph.Edges(slot) {
		if w.pairs[pair].binds() {
			return false
		}
	}
	return true
}

// heldByFriction reports whether a body has a contact with friction that it can neither roll on nor be driven over by a joint.
// Friction needs weight.
func (w *World) heldByFriction(slot int32) bool {
	if w.jointGraph.Degree(slot) > 0 || w.fall == (qmath.Vec{}) || w.bodies[slot].model.def.NoGravity {
		return false
	}
	for pair := range w.pairGraph.Edges(slot) {
		if p := &w.pairs[pair]; p.points > 0 && w.manifolds[pair].Friction > 0 && w.bodies[slot].model.parts[p.partOf(slot)].Radius == 0 {
			return true
		}
	}
	return false
}

// restInRevision1 goes by speed alone.
func restInRevision1(rest int32, speed int64) int32 {
	switch {
	case speed > 50*qmath.Millimetre:
		return 0
	case speed > 2*qmath.Millimetre:
		return rest + 1
	}
	return rest + 3
}
