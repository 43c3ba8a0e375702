package physics

import (
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// Axes is a set of the world's axes, such as AxisX|AxisZ.
type Axes uint8

// The axes.
const (
	AxisX Axes = 1 << iota
	AxisY
	AxisZ

	AllAxes = AxisX | AxisY | AxisZ
)

func (a Axes) drop(v qmath.Vec) qmath.Vec { return solver.Axes(a).Drop(v) }

// lockedRotation returns the axes that a body cannot be turned about just now.
func (b *body) lockedRotation() Axes {
	if b.model.def.Character != nil && !b.isDown() {
		return AllAxes
	}
	return b.model.def.LockRotation
}

// massAt fills in how a dynamic body yields when it has the given rotation.
func (b *body) massAt(rotation qmath.Quat, mass *solver.Mass) {
	b.model.massAt(rotation, mass)
	mass.Locked = solver.Axes(b.model.def.LockPosition)
	if b.model.restricted {
		mass.InverseInertia.Lock(solver.Axes(b.lockedRotation()))
	}
}

// applyLocks takes from the solver's bodies what motion they have along their locked axes.
func (w *World) applyLocks() {
	for _, slot := range w.lockedMovers {
		def, velocity := &w.bodies[slot].model.def, &w.solved[w.indices[slot]].Velocity
		velocity.Set(def.LockPosition.drop(velocity.Linear()), def.LockRotation.drop(velocity.Angular()))
	}
}

// prepareLocks lists the awake dynamic bodies that have locked axes.
func (w *World) prepareLocks() {
	w.lockedMovers = w.lockedMovers[:0]
	for slot := range w.restricted.All {
		if def := &w.bodies[slot].model.def; w.activityOf(slot).dynamic && def.LockPosition|def.LockRotation != 0 {
			gain := &w.courses[w.indices[slot]].Gain
			gain.Set(def.LockPosition.drop(gain.Linear()), gain.Angular())
			w.lockedMovers = append(w.lockedMovers, slot)
		}
	}
	w.applyLocks()
}
