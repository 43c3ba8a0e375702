package physics

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/bvh"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// Contacts look as far ahead as the velocities at the start of a step reach. A strong
// motor, such as a flipper's, goes from rest to full speed within the step, so its
// bodies look farther: by their windup.

// windup is how much farther a motor may move a point of a body in this step.
type windup struct {
	slot int32
	way  int64
}

// findWindups lists the bodies whose motors are far from their speeds, and widens their bounds.
func (w *World) findWindups() {
	w.windups = w.windups[:0]
	if w.revision < 2 {
		return
	}
	for slot := range w.jointSlots.Used.All {
		if j := &w.joints[slot]; j.motor.MaxTorque > 0 && (w.awake.Has(j.a) || w.awake.Has(j.b)) {
			w.windUp(j)
		}
	}
}

func (w *World) windUp(j *joint) {
	const farthest = 10 * qmath.Metre
	a, b := &w.bodies[j.a], &w.bodies[j.b]
	axis, relative := a.rotation.Mul(rotationOf(j.frames[0].Rotation)).Mat().X, b.spin.Vec().Sub(a.spin.Vec())
	if j.kind == SliderJoint {
		relative = b.velocity.Vec().Sub(a.velocity.Vec())
	}
	lack := qmath.Abs(qmath.Measure(j.motor.Speed) - axis.Dot(relative))
	for side, slot := range [2]int32{j.a, j.b} {
		driven := &w.bodies[slot]
		if driven.kind != Dynamic || driven.leaf == 0 || !w.awake.Has(slot) {
			continue
		}
		// wayAt returns how far a speed of the motor takes the body in a step.
		wayAt := func(speed int64) int64 {
			if j.kind == SliderJoint {
				return qmath.Mul(speed, w.step)
			}
			angle := min(speed*w.step>>qmath.MeasureBits, 2*qmath.Unit)
			return driven.model.swing(angle) + qmath.Mul(driven.armOf(&j.frames[side]).Bound(), angle)
		}
		if wayAt(lack) <= contactMargin {
			continue
		}
		if way := min(wayAt(min(lack, w.motorGain(j, driven, axis))), farthest); way > contactMargin {
			w.windups = append(w.windups, windup{slot, way})
			w.widen(slot, way)
		}
	}
}

// motorGain returns the most speed that a joint's motor can give a body in a step.
func (w *World) motorGain(j *joint, b *body, axis qmath.Vec) int64 {
	const most = 2 * MaxSpin
	var mass solver.Mass
	b.massAt(b.rotation, &mass)
	yield := mass.Inverse
	if along := axis.RatioVec3(); j.kind != SliderJoint {
		yield = yield.Mul(along.Dot(mass.InverseInertia.Mat3().MulVec(along)))
	}
	gain, fits := yield.MulChecked(j.motor.MaxTorque / fixed.Num(w.config.StepRate))
	if !fits {
		gain = most
	}
	return qmath.Measure(min(gain, most))
}

// widen makes a body's bounds reach a further way in this step.
func (w *World) widen(slot int32, way int64) {
	b := &w.bodies[slot]
	low, high := b.corners()
	move, margin := w.reachInStep(b)
	room := move.Abs().Add(qmath.Splat(margin + way))
	if needed := bvh.Around(low.Sub(room), high.Add(room)); !b.bounds.Contains(&needed) {
		from, to := b.bounds.Corners()
		b.bounds = bvh.Around(from.Min(low.Sub(room)), to.Max(high.Add(room)))
		w.file(slot)
		w.rebounded.Add(slot)
	}
}

// addWindups counts the windups as swing, once the bodies are loaded.
func (w *World) addWindups() {
	for _, up := range w.windups {
		if a := w.activityOf(up.slot); int32(up.way) > a.windup {
			a.swing, a.windup = a.swing-a.windup+int32(up.way), int32(up.way)
		}
	}
}

// windupOf returns the sum of the windups of a pair's bodies.
func (w *World) windupOf(p *pair) int64 {
	return int64(w.activityOf(p.a).windup) + int64(w.activityOf(p.b).windup)
}
