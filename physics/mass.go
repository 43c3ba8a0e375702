package physics

import "github.com/baton/baton/fixed"

// MassProperties returns a body's centre of mass, and its inertia tensor about
// that for each kilogram, both in its own frame. They are zero for an unknown body.
func (w *World) MassProperties(id BodyID) (centre fixed.Vec3, gyration fixed.Mat3) {
	if b := w.lookup(id); b != nil {
		return b.model.centre.MeasureVec3(), b.model.gyration
	}
	return centre, gyration
}
