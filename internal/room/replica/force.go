package replica

import (
	"fmt"
	"slices"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/physics"
)

// maxForces is how many objects this peer may keep a force on.
const maxForces = 1024

// Force is this peer's steady force on an object. It is a push in every tick.
type Force struct {
	Force, Torque geom.Vec3
	// At is where it acts, in the object's frame. Nil is the centre of mass.
	At *geom.Vec3
}

type forced struct {
	object *world.Object
	Force
}

// SetForce replaces this peer's force on an object. The zero Force ends it.
func (r *Replicas) SetForce(o *world.Object, force Force) error {
	i := slices.IndexFunc(r.forces, func(f forced) bool { return f.object == o })
	if force.Force == (geom.Vec3{}) && force.Torque == (geom.Vec3{}) {
		r.forces = slices.DeleteFunc(r.forces, func(f forced) bool { return f.object == o })
		return nil
	}
	impulse, twist := r.impulses(o, force)
	if err := r.checkPush(o, impulse, twist); err != nil {
		return err
	}
	if force.At != nil {
		force.At = new(*force.At)
	}
	switch {
	case i >= 0:
		r.forces[i].Force = force
	case len(r.forces) == maxForces:
		return fmt.Errorf("the number of forces is %w: the most is %d", check.ErrRange, maxForces)
	default:
		r.forces = append(r.forces, forced{o, force})
	}
	return nil
}

// impulses returns the impulse and the angular impulse that a force gives an object in a tick.
func (r *Replicas) impulses(o *world.Object, f Force) (impulse, twist geom.Vec3) {
	dt := r.clock.TickLength().Seconds()
	impulse, twist = f.Force.Scale(dt), f.Torque.Scale(dt)
	if f.At != nil {
		twist = twist.Add(r.sim.TwistOf(o, impulse, o.State.Pos.Add(o.State.Rot.Rotate(*f.At))))
	}
	return impulse, twist
}

func (r *Replicas) applyForces() {
	r.forces = slices.DeleteFunc(r.forces, func(f forced) bool { return f.object.Gone })
	for _, f := range r.forces {
		impulse, twist := r.impulses(f.object, f.Force)
		_ = r.Push(f.object, impulse, twist) // it acts again as soon as it may
	}
}

// Blast pushes whatever it may away from a point. The impulse falls to nothing at the radius.
func (r *Replicas) Blast(centre geom.Vec3, radius, impulse float64) {
	for o := range r.world.All {
		away := o.State.Pos.Sub(centre)
		distance := away.Len()
		if o.Static || distance >= radius {
			continue
		}
		if distance == 0 {
			away = geom.Vec3{1: 1}
		}
		// A speck is thrown no faster than the physics can hold.
		size := min(impulse*(1-distance/radius), o.Body.Mass*physics.MaxSpeed.Float()/2)
		_ = r.Push(o, away.Scale(size/away.Len()), geom.Vec3{})
	}
}
