package physics

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// load hands one part's bodies to the solver.
func (w *World) load(part int) {
	h := &w.hands[part]
	h.cars = h.cars[:0]
	for stint := range w.heaps.For(part) {
		for index := stint.From; index < stint.To; index++ {
			if b := w.loadBody(index); b.kind == Dynamic && b.model.def.Vehicle != nil {
				h.cars = append(h.cars, w.movers[index])
			}
		}
	}
}

func (w *World) loadBody(index int) *body {
	slot := w.movers[index]
	b, course, mass := &w.bodies[slot], &w.courses[index], &w.masses[index]
	m := b.model
	velocity, spin := b.velocity.Vec(), b.spin.Vec()
	*course = solver.Course{}
	if b.kind == Dynamic {
		b.massAt(b.rotation, mass)
		velocity, spin = w.damped(velocity, m.def.LinearDamping), w.damped(spin, m.def.AngularDamping)
		if m.def.Gyroscopic && !m.uniform {
			spin = w.precessed(b, spin)
		}
		push := b.push.Vec()
		if !m.def.NoGravity {
			push = push.Add(w.fall)
		}
		course.Gain.Set(push, b.twist.Vec())
	} else {
		*mass = solver.Mass{}
	}
	w.solved[index].Velocity.Set(velocity, spin)
	w.activities[index] = activity{
		move: velocity.Scale(w.step).Pack(), swing: int32(m.swing(w.angleInStep(w.tumble(b, spin)))),
		index: int32(index), locked: mass.Locked, dynamic: b.kind == Dynamic,
	}
	return b
}

func (s *settings) damped(v qmath.Vec, damping fixed.Num) qmath.Vec {
	if damping == 0 {
		return v
	}
	return v.Scale(qmath.Ratio(fixed.One.Div(fixed.One + damping/fixed.Num(s.config.StepRate))))
}

// precessed returns the spin that keeps a body's angular momentum as it turns through a step.
func (s *settings) precessed(b *body, spin qmath.Vec) qmath.Vec {
	const rounds = 3
	gyration := b.model.gyration
	inverseInertia, _ := gyration.Inverse()
	before := b.rotation.Inverse().Rotate(spin)
	momentum := gyration.MulVec(before.MeasureVec3())
	after, turned := before, momentum
	// Turning by the mean of the old and new spin keeps the energy too.
	for range rounds {
		turn := qmath.Identity.Turn(before.Add(after).Times(-s.step).Shr(qmath.MeasureBits + 1))
		turned = turn.Wide().Rotate(momentum)
		after = qmath.Measures(inverseInertia.MulVec(turned)).Limit(b.model.maxSpin)
	}
	if was, is := momentum.Dot(before.MeasureVec3()), turned.Dot(after.MeasureVec3()); is > was && was > 0 {
		after = after.Scale(qmath.Ratio(was.Div(is).Sqrt()))
	}
	return b.rotation.Rotate(after)
}

// keepEnergy scales a spin to the energy that it would have if the body still had its
// rotation from before the step. A bounce found the spin with the inertia of then.
func (b *body) keepEnergy(spin qmath.Vec, before qmath.Quat) qmath.Vec {
	direction, _ := spin.Normalize()
	moment := func(rotation qmath.Quat) fixed.Num {
		axis := rotation.Inverse().Rotate(direction).RatioVec3()
		return axis.Dot(b.model.gyration.MulVec(axis))
	}
	if now := moment(b.rotation); now > 0 {
		return spin.Scale(qmath.Ratio(min(moment(before).Div(now), fixed.Two).Sqrt()))
	}
	return spin
}

// travel returns how far a body has moved so far in this step, and the angles it has turned through.
func (s *settings) travel(course *solver.Course) (move fixed.Vec3, angles qmath.Vec) {
	h := int64(s.substep)
	wide := course.Linear.Times(h).Shr(qmath.MeasureBits)
	move = fixed.Vec3{X: fixed.Num(wide.X), Y: fixed.Num(wide.Y), Z: fixed.Num(wide.Z)}
	const shift = qmath.MeasureBits + fixed.FracBits - qmath.RatioBits
	return move, course.Angular.Times(h).Add(qmath.Splat(1 << shift >> 1)).Shr(shift)
}

// finish takes one part's results from the solver.
func (w *World) finish(part int) {
	w.store(part)
	h := &w.hands[part]
	h.rebounded, h.lost, h.anyRested = h.rebounded[:0], h.lost[:0], false
	for stint := range w.heaps.For(part) {
		w.fetchBodies(h, stint.From, stint.To)
		for index := stint.From; index < stint.To; index++ {
			w.finishBody(h, index)
		}
	}
}

func (w *World) finishBody(h *hand, index int) {
	slot := w.movers[index]
	b, solved := &w.bodies[slot], &w.solved[index].Velocity
	move, angles := w.travel(&w.courses[index])
	shift := qmath.Measures(move)
	if m := b.model; b.kind == Dynamic && m.core >= 0 && (w.activities[index].sunk || shift.Bound() > m.parts[m.core].inner/2) {
		if free, blocked := w.freeTravel(h, b, shift); blocked {
			shift, move = free, free.MeasureVec3()
		}
	}
	centre := b.centre().Add(move)
	switch a := &w.activities[index]; {
	case a.spinning:
		b.setRotation(w.rotations[index])
	case a.bouncy && !b.model.uniform:
		before := b.rotation
		b.setRotation(before.Turn(angles))
		solved.Set(solved.Linear(), b.keepEnergy(solved.Angular(), before))
	default:
		b.setRotation(b.rotation.Turn(angles))
	}
	b.position = centre.Sub(b.arm.Vec().MeasureVec3())
	started := motion{b.velocity, b.spin}
	b.velocity, b.spin = solved.Linear().Limit(speedLimit).Pack(), solved.Angular().Limit(b.model.maxSpin).Pack()
	b.push, b.twist = qmath.Vec32{}, qmath.Vec32{}
	if b.model.def.Vehicle != nil {
		w.rollWheels(b)
	}
	swing := b.model.swing(w.tumble(b, angles).Bound())
	w.updateRest(slot, started, shift, angles)
	if p := b.position.Abs(); max(p.X, p.Y, p.Z) > MaxPosition {
		edge := fixed.Vec3{X: MaxPosition, Y: MaxPosition, Z: MaxPosition}
		b.position, b.velocity, b.spin = b.position.Min(edge).Max(edge.Neg()), qmath.Vec32{}, qmath.Vec32{}
		if w.maySleep(b) {
			b.rest = w.sleepAfter
		}
		h.lost = append(h.lost, slot)
	}
	h.anyRested = h.anyRested || b.rest >= w.sleepAfter
	w.activities[index].move, w.activities[index].swing = shift.Pack(), int32(swing)
	if w.refit(b) {
		h.rebounded = append(h.rebounded, slot)
	}
}
