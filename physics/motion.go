package physics

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/inertia"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// State is the pose and motion of a body's origin.
type State struct {
	Position fixed.Vec3
	// Rotation is normalised on the way in. Zero means no rotation.
	Rotation fixed.Quat
	Velocity fixed.Vec3 // m/s
	Spin     fixed.Vec3 // rad/s, about the world's axes
	// Asleep bodies have no velocity and cost no time. A static body is always asleep.
	Asleep bool
}

// Validate reports why the state is outside the working range.
func (s State) Validate() error {
	return first(checkPosition("position", s.Position), atMost("speed", s.Velocity, MaxSpeed), atMost("spin", s.Spin, MaxSpin))
}

// State returns a body's state, or false if there is no such body.
func (w *World) State(id BodyID) (State, bool) {
	b := w.lookup(id)
	if b == nil {
		return State{}, false
	}
	velocity := b.velocity.Vec().Sub(b.spin.Vec().CrossMeasure(b.arm.Vec()))
	if velocity.Bound() > speedLimit && velocity.MeasureVec3().Len() > MaxSpeed {
		velocity = velocity.Limit(speedLimit)
	}
	return State{b.position, b.rotation.Wide(), velocity.MeasureVec3(), b.spin.Vec().MeasureVec3(), !w.awake.Has(int32(id.slot))}, true
}

// SetState overwrites a body's state. It is cheap enough to call for every body
// at every step, and contacts keep their impulses.
//
// With Asleep, the body sleeps until something awake touches it. Sleepers that
// rested on the body wake if it moves by more than 5 mm, unless it is placed
// asleep and they were too since the last step: so a whole stack can be placed.
func (w *World) SetState(id BodyID, state State) error {
	b, slot, err := w.find(id)
	if err = first(err, state.Validate()); err != nil {
		return err
	}
	rotation := rotationOf(state.Rotation)
	asleep := b.kind == Static || state.Asleep && w.maySleep(b)
	if asleep && !w.awake.Has(slot) && state.Position == b.position && rotation == b.rotation {
		w.placed.Add(slot)
		return nil
	}
	// What touches an awake body is awake, unless one of them changed since the last step.
	tolerance := int64(touchDistance)
	if w.awake.Has(slot) && !w.stale.Has(slot) && b.model.core >= 0 {
		tolerance = max(tolerance, b.model.parts[b.model.core].inner/2)
	}
	turn := rotation.Mul(b.rotation.Inverse()).Vec().Bound()
	moved := qmath.Measures(state.Position.Sub(b.position)).Bound() + qmath.Mul(b.model.half.Bound(), min(2*turn, qmath.Unit))
	// A small correction leaves a wheel hanging, or a copy's would climb where its owner's does not.
	if moved > w.creepDepth() {
		b.hanging = 0
	}
	jumps := moved > tolerance
	if jumps {
		w.wakeAround(slot, asleep)
	}
	w.put(slot, state.Position, rotation, &state)
	if jumps && b.kind != Dynamic {
		w.wakeAround(slot, asleep)
		w.wakeJoined(slot)
	}
	return nil
}

// put gives a body a pose, and the motion of a state.
func (w *World) put(slot int32, position fixed.Vec3, rotation qmath.Quat, state *State) {
	b := &w.bodies[slot]
	b.position = position
	b.setRotation(rotation)
	if b.kind == Static || state.Asleep && w.maySleep(b) {
		w.putToSleep(slot)
		w.placed.Add(slot)
	} else {
		spin := qmath.Measures(state.Spin).Limit(b.model.maxSpin)
		b.velocity, b.spin = qmath.Measures(state.Velocity).Add(spin.CrossMeasure(b.arm.Vec())).Limit(speedLimit+2).Pack(), spin.Pack()
		w.wake(slot)
	}
	w.stale.Add(slot)
	w.rebound(slot)
}

// ApplyImpulse pushes a dynamic body at its centre of mass, in N·s, and wakes
// it. Like the other Apply methods, it does nothing to other kinds of body, and
// refuses what would take the body past [MaxSpeed] or [MaxSpin]. Forces and
// torques are refused only if they would do that from rest in one step.
func (w *World) ApplyImpulse(id BodyID, impulse fixed.Vec3) error {
	return w.apply(id, load{linear: impulse})
}

// ApplyImpulseAt pushes a body at a point in the world, in N·s.
func (w *World) ApplyImpulseAt(id BodyID, impulse, point fixed.Vec3) error {
	return w.apply(id, load{linear: impulse, point: &point})
}

// ApplyAngularImpulse twists a body about the world's axes, in N·m·s.
func (w *World) ApplyAngularImpulse(id BodyID, impulse fixed.Vec3) error {
	return w.apply(id, load{angular: impulse})
}

// ApplyForce pushes a body at its centre of mass throughout the next step, in N.
func (w *World) ApplyForce(id BodyID, force fixed.Vec3) error {
	return w.apply(id, load{linear: force, lasting: true})
}

// ApplyForceAt pushes a body at a point in the world throughout the next step, in N.
func (w *World) ApplyForceAt(id BodyID, force, point fixed.Vec3) error {
	return w.apply(id, load{linear: force, point: &point, lasting: true})
}

// ApplyTorque twists a body about the world's axes throughout the next step, in N·m.
func (w *World) ApplyTorque(id BodyID, torque fixed.Vec3) error {
	return w.apply(id, load{angular: torque, lasting: true})
}

// load is an impulse, or a force if it is lasting.
type load struct {
	linear, angular fixed.Vec3
	point           *fixed.Vec3
	lasting         bool
}

func (w *World) apply(id BodyID, l load) error {
	b, slot, err := w.find(id)
	if err != nil || b.kind != Dynamic {
		return err
	}
	// The change is found for each of so many instants: one, or every substep.
	divisor, instants := fixed.One, int64(1)
	velocity, spin := &b.velocity, &b.spin
	if l.lasting {
		divisor, instants = fixed.FromInt(int(w.substepRate)), int64(w.config.Substeps)
		velocity, spin = &b.push, &b.twist
	}
	linear, angular := l.linear.Div(divisor).Div(b.model.def.Mass), l.angular.Div(divisor).Div(b.model.def.Mass)
	if err := atMost("change of speed", linear, 2*MaxSpeed); err != nil {
		return err
	}
	if l.point != nil {
		arm := l.point.Sub(b.centre())
		if err := first(checkPosition("point", *l.point), atMost("distance of the point", arm, 2*MaxMovingReach)); err != nil {
			return err
		}
		angular = arm.Cross(linear)
	}
	if err := atMost("angular impulse over mass", angular, 2*MaxSpin.Mul(inertia.Trace(b.model.gyration))); err != nil {
		return err
	}
	var mass solver.Mass
	b.massAt(b.rotation, &mass)
	newVelocity, newSpin := velocity.Vec().Add(b.model.def.LockPosition.drop(qmath.Measures(linear))), spin.Vec().Add(qmath.Measures(mass.InverseInertia.Mat3().MulVec(angular)))
	err = first(atMost("resulting speed", newVelocity.Times(instants).MeasureVec3(), MaxSpeed),
		atMost("resulting spin", newSpin.Times(instants).MeasureVec3(), MaxSpin))
	if err != nil || linear == (fixed.Vec3{}) && angular == (fixed.Vec3{}) {
		return err
	}
	*velocity, *spin = newVelocity.Pack(), newSpin.Pack()
	w.wake(slot)
	w.rebound(slot)
	return nil
}
