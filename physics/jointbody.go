package physics

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// jointBody is a body with joints, as it stands in the present substep.
type jointBody struct {
	slot     int32
	centre   fixed.Vec3
	rotation qmath.Quat
	axes     qmath.Mat
	// inverseInertia turns with the body. If it lagged, a thin link would be spun up about its length.
	inverseInertia solver.InverseInertia
}

// pose sets the jointBody to a body after it has moved and turned.
func (l *jointBody) pose(b *body, move fixed.Vec3, angles qmath.Vec) {
	l.centre, l.rotation = b.centre().Add(move), b.rotation.Turn(angles)
	l.axes.SetRotation(l.rotation)
}

// jointEnd is a joint's frame on one body, in the world.
type jointEnd struct {
	point, arm fixed.Vec3 // the arm is from the centre of mass
	rotation   qmath.Quat
}

// end places a frame that is given from the centre of mass.
func (l *jointBody) end(frame *qmath.Frame) jointEnd {
	arm := l.axes.Apply(frame.Origin).MeasureVec3()
	return jointEnd{l.centre.Add(arm), arm, l.rotation.Mul(frame.Rotation)}
}

// armOf returns where a joint's frame is from the body's centre of mass.
func (b *body) armOf(frame *Pose) qmath.Vec {
	return qmath.Measures(frame.Position).Sub(b.model.centre)
}

// fromCentre returns a joint's frame from the body's centre of mass.
func (b *body) fromCentre(frame *Pose) qmath.Frame {
	return qmath.Frame{Origin: b.armOf(frame), Rotation: qmath.Rotation(frame.Rotation)}
}

// restingEnds returns a joint's ends between steps.
func (s *state) restingEnds(j *joint) (ends [2]jointEnd) {
	for side, slot := range [2]int32{j.a, j.b} {
		var l jointBody
		l.pose(&s.bodies[slot], fixed.Vec3{}, qmath.Vec{})
		frame := s.bodies[slot].fromCentre(&j.frames[side])
		ends[side] = l.end(&frame)
	}
	return ends
}

// jointBodyOf returns the index of a body's jointBody, which it adds if this step has none yet.
func (w *World) jointBodyOf(slot int32) int32 {
	if index := w.jointBodyIndices[slot]; int(index) >= len(w.jointBodies) || w.jointBodies[index].slot != slot {
		w.jointBodyIndices[slot] = int32(len(w.jointBodies))
		w.jointBodies = append(w.jointBodies, jointBody{slot: slot})
	}
	return w.jointBodyIndices[slot]
}

// poseJointBodies brings one share of the bodies up to date.
func (w *World) poseJointBodies(part int) {
	bodies := shareOf(w.jointBodies, part, w.sharedParts)
	for i := range bodies {
		l := &bodies[i]
		b, activity := &w.bodies[l.slot], w.activityOf(l.slot)
		move, angles := w.travel(&w.courses[activity.index])
		if l.pose(b, move, angles); activity.dynamic {
			var mass solver.Mass
			b.massAt(l.rotation, &mass)
			l.inverseInertia = mass.InverseInertia
		}
	}
}
