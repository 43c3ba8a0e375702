package physics

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
)

// SetDef changes what a body is made of: all of the definition but its State,
// Kind and UserData. The body keeps its handle, joints, pose and motion, and wakes.
// Start from [World.Def].
func (w *World) SetDef(id BodyID, def BodyDef) error {
	b, slot, err := w.find(id)
	if err != nil {
		return err
	}
	def.Kind = b.kind
	m, err := w.modelOf(def)
	if err != nil {
		return err
	}
	m, old := w.shareModel(m), b.model
	if m.digest == old.digest {
		return nil
	}
	state, _ := w.State(id)
	state.Asleep = false
	w.wakeAround(slot, false)
	w.dropChangedPairs(slot, m)
	w.forgetImpulses(slot)
	if (m.def.Vehicle == nil) != (old.def.Vehicle == nil) || (m.def.Character == nil) != (old.def.Character == nil) {
		b.controls, b.wantsCrouch, b.roll = qmath.Vec32{}, false, 0
	}
	if b.model = m; m.posture != nil && old.posture != nil && old.posture.crouched {
		b.model = m.posture.other
	}
	w.restricted.Put(slot, m.restricted)
	if b.leaf != 0 {
		w.treeOf(b).Remove(b.leaf)
		b.leaf = 0
	}
	b.hanging = 0
	w.put(slot, b.position, b.rotation, &state)
	w.wakeAround(slot, false)
	return nil
}

// dropChangedPairs removes the pairs of a body that cannot carry over to a new model. The others go on touching with no event.
func (w *World) dropChangedPairs(slot int32, m *model) {
	old := w.bodies[slot].model
	for _, pair := range w.sortedEdges(&w.pairGraph, slot) {
		i := int(w.pairs[pair].partOf(slot))
		if i >= len(m.parts) || m.parts[i].sensor != old.parts[i].sensor || m.parts[i].Mesh != old.parts[i].Mesh {
			w.pending = w.removePair(w.pending, pair)
		}
	}
}

// SetMass changes a body's mass, in kg, as [World.SetDef] does. An inertia tensor that was given is scaled with it.
func (w *World) SetMass(id BodyID, mass fixed.Num) error {
	b, _, err := w.find(id)
	if err = first(err, within("mass", mass, MinMass, MaxMass)); err != nil {
		return err
	}
	if b.kind == Static {
		return invalid("a static body has no mass")
	}
	def := b.model.def
	if t := def.Inertia; t != nil {
		def.Inertia = new(fixed.Mat3{X: t.X.Div(def.Mass), Y: t.Y.Div(def.Mass), Z: t.Z.Div(def.Mass)}.Scale(mass))
	}
	def.Mass = mass
	return w.SetDef(id, def)
}

// SetShapes changes a body's shapes, as [World.SetDef] does. Its mass stays, and is spread over the new shapes.
func (w *World) SetShapes(id BodyID, shapes []Shape) error {
	def, _ := w.Def(id)
	def.Shapes = shapes
	return w.SetDef(id, def)
}
