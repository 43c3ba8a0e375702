package sim

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/physics"
)

// massProperties are a body's centre of mass and its inertia tensor, in its own frame.
type massProperties struct {
	centre  geom.Vec3
	inertia [3]geom.Vec3
}

// TwistOf returns the angular impulse of an impulse at a point.
func (s *Sim) TwistOf(o *world.Object, impulse, at geom.Vec3) geom.Vec3 {
	return at.Sub(o.State.Pos.Add(o.State.Rot.Rotate(s.massOf(o).centre))).Cross(impulse)
}

// massOf weighs a body in a world of its own, so that it serves any engine.
func (s *Sim) massOf(o *world.Object) *massProperties {
	r := s.objects.Of(o)
	if r.mass == nil {
		// A body that exists has been validated.
		def, _ := o.Body.Def()
		w, _ := physics.NewWorld(physics.DefaultConfig())
		id, _ := w.AddBody(def)
		centre, gyration := w.MassProperties(id)
		r.mass = &massProperties{centre: centre.Floats()}
		for i, row := range [...]fixed.Vec3{gyration.X, gyration.Y, gyration.Z} {
			r.mass.inertia[i] = geom.Vec3(row.Floats()).Scale(o.Body.Mass)
		}
	}
	return r.mass
}

// spinFrom returns the spin that an angular impulse gives, both in the body's frame.
func (m *massProperties) spinFrom(twist geom.Vec3) geom.Vec3 {
	x, y, z := m.inertia[0], m.inertia[1], m.inertia[2]
	determinant := x.Dot(y.Cross(z))
	if determinant <= 0 {
		return geom.Vec3{}
	}
	return geom.Vec3{twist.Dot(y.Cross(z)), twist.Dot(z.Cross(x)), twist.Dot(x.Cross(y))}.Scale(1 / determinant)
}
