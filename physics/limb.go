package physics

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// limb is a body with joints, as it stands in the present substep.
type limb struct {
	slot     int32
	centre   fixed.Vec3
	rotation qmath.Quat
	axes     qmath.Mat
	// agility turns with the body. If it lagged, a thin link would be spun up about its length.
	agility solver.Agility
}

// pose sets the limb to a body after it has moved and turned.
func (l *limb) pose(b *body, move fixed.Vec3, angles qmath.Vec) {
	l.centre, l.rotation = b.centre().Add(move), b.rotation.Turn(angles)
	l.axes.SetRotation(l.rotation)
}

// jointEnd is a joint's frame on one body, in the world.
type jointEnd struct {
	point, arm fixed.Vec3 // the arm is from the centre of mass
	rotation   qmath.Quat
}

// end places a frame that is given from the centre of mass.
func (l *limb) end(frame *qmath.Frame) jointEnd {
	arm := l.axes.Apply(frame.Origin).MeasureVec3()
	return jointEnd{l.centre.Add(arm), arm, l.rotation.Mul(frame.Rotation)}
}

// fromCentre returns a joint's frame from the body's centre of mass.
func (b *body) fromCentre(frame *Pose) qmath.Frame {
	return qmath.Frame{Origin: qmath.Measures(frame.Position).Sub(b.model.centre), Rotation: qmath.Rotation(frame.Rotation)}
}

// restingEnds returns a joint's ends between steps.
func (s *state) restingEnds(j *joint) (ends [2]jointEnd) {
	for side, slot := range [2]int32{j.a, j.b} {
		var l limb
		l.pose(&s.bodies[slot], fixed.Vec3{}, qmath.Vec{})
		frame := s.bodies[slot].fromCentre(&j.frames[side])
		ends[side] = l.end(&frame)
	}
	return ends
}

// limbOf returns the index of a body's limb, which it adds if this step has none yet.
func (w *World) limbOf(slot int32) int32 {
	if index := w.limbIndices[slot]; int(index) >= len(w.limbs) || w.limbs[index].slot != slot {
		w.limbIndices[slot] = int32(len(w.limbs))
		w.limbs = append(w.limbs, limb{slot: slot})
	}
	return w.limbIndices[slot]
}

// poseLimbs brings one share of the limbs up to date.
func (w *World) poseLimbs(part int) {
	limbs := shareOf(w.limbs, part, w.sharedParts)
	for i := range limbs {
		l := &limbs[i]
		b, activity := &w.bodies[l.slot], w.activityOf(l.slot)
		move, angles := w.travel(&w.courses[activity.index])
		if l.pose(b, move, angles); activity.dynamic {
			var mass solver.Mass
			b.model.massAt(l.rotation, &mass)
			l.agility = mass.Agility
		}
	}
}
