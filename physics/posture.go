package physics

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
)

// This file has a character crouch, fall over and get up.

const (
	// A character that can topple is down once it leans by more than 3°, or tips
	// faster than maxTipping. Less is taken for the rounding of a snapshot.
	minUpright = qmath.Unit - qmath.Unit/730
	maxTipping = qmath.Metre / 2
	// getUpSpeed is the speed over the ground below which one that is down can get up.
	getUpSpeed = qmath.Metre / 2
	// fallenDamping, in 1/s, keeps one that is down from rolling away.
	fallenDamping = 3 * fixed.One
)

// isDown follows from a character's state, so a snapshot of that carries it.
func (b *body) isDown() bool {
	return b.model.def.Character.ToppleSpeed > 0 && (b.rotation.Mat().Y.Y < minUpright || level(b.spin.Vec()).Bound() > maxTipping)
}

// upright returns the rotation without its lean.
func upright(q qmath.Quat) qmath.Quat {
	if q.X == 0 && q.Z == 0 {
		return q
	}
	return rotationOf(fixed.Quat{Y: q.Wide().Y, W: q.Wide().W})
}

// poseCharacters brings the characters' postures in line with their controls, as a step begins.
func (w *World) poseCharacters() {
	for slot := range w.restricted.All {
		b := &w.bodies[slot]
		if b.model.def.Character == nil {
			continue
		}
		before := b.model
		w.changePosture(slot)
		switch {
		case !w.awake.Has(slot):
			// A roof that lifts never touches the sleeper under it.
			if b.model != before {
				w.wake(slot)
			}
		case b.kind != Dynamic:
		case !b.isDown():
			w.straighten(slot, b.position)
		case b.wantedVelocity() != qmath.Vec{}:
			w.getUp(slot)
		}
	}
}

// changePosture makes a character crouch if it wants to, or stand if it can.
func (w *World) changePosture(slot int32) {
	b := &w.bodies[slot]
	p := b.model.posture
	if p.crouched == b.wantsCrouch {
		return
	}
	growth := 2 * (p.other.parts[0].Half.Y - b.model.parts[0].Half.Y)
	if p.crouched && !b.isDown() && !w.hasHeadroom(slot, b.head(), growth) {
		return
	}
	w.wakeAround(slot, false)
	b.model = p.other
	w.stale.Add(slot)
}

// straighten puts a character upright at a position.
func (w *World) straighten(slot int32, position fixed.Vec3) {
	b := &w.bodies[slot]
	if rotation := upright(b.rotation); rotation != b.rotation || position != b.position {
		b.position = position
		b.setRotation(rotation)
		w.stale.Add(slot)
		w.rebound(slot)
	}
	b.spin.X, b.spin.Z = 0, 0
}

// getUp stands a character on the ground under its middle, if it lies still there and has room.
func (w *World) getUp(slot int32) {
	b := &w.bodies[slot]
	capsule := &b.model.parts[0]
	middle := b.position.Add(b.rotation.Rotate(capsule.frame.Origin).MeasureVec3())
	hits := w.sweepCap(slot, middle, down, capsule.Half.Y+groundTolerance)
	if len(hits) == 0 {
		return
	}
	speed := b.velocity.Vec().Sub(w.bodies[hits[0].body].pointVelocity(hits[0].spot)).Bound()
	foot := middle.Add(down.Scale(hits[0].distance).MeasureVec3())
	if speed+qmath.MulMeasure(level(b.spin.Vec()).Bound(), capsule.Radius) > getUpSpeed || !w.hasHeadroom(slot, foot, 2*capsule.Half.Y) {
		return
	}
	w.straighten(slot, foot.Sub(upright(b.rotation).Rotate(capsule.frame.Origin).Sub(qmath.Vec{Y: capsule.Half.Y}).MeasureVec3()))
}

// topple tips a character over its feet, away from a blow that changed its velocity so.
func (w *World) topple(slot int32, change qmath.Vec) {
	b := &w.bodies[slot]
	axis, speed := up.Cross(change).Normalize()
	spin := max(speed<<qmath.MeasureBits/(2*b.model.parts[0].outer), 4*maxTipping)
	b.spin = axis.Scale(min(spin, b.model.maxSpin)).Pack()
	w.rebound(slot)
}
