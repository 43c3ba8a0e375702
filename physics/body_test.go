package physics_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

func second[T any](_ T, err error) error { return err }

func TestBadInputIsRefusedAndChangesNothing(t *testing.T) {
	l := onEarth(t)
	ground, id, gone, driven := l.add(floor()), l.add(crate(0, 1, 0)), l.add(crate(5, 1, 0)), l.add(car(9, 1, 0))
	l.ok(l.RemoveBody(gone))
	before := l.Hash()
	add := func(change func(def *physics.BodyDef)) error {
		def := crate(0, 5, 0)
		change(&def)
		if err := def.Validate(); err == nil {
			t.Error("Validate accepts what AddBody should refuse")
		}
		return second(l.AddBody(def))
	}
	shaped := func(g physics.Geometry) error { return add(func(d *physics.BodyDef) { d.Shapes[0].Geometry = g }) }
	square := []fixed.Vec3{vec(0, 0, 0), vec(1, 0, 0), vec(0, 0, 1), vec(1, 0, 1)}
	for _, c := range []struct {
		err, kind error
		says      string
	}{
		{add(func(d *physics.BodyDef) { d.Position.X = fixed.MinNum }), physics.ErrRange, "position"},
		{add(func(d *physics.BodyDef) { d.Velocity = vec(400, 400, 0) }), physics.ErrRange, "speed 565.6854"},
		{add(func(d *physics.BodyDef) { d.Spin.Y = fixed.MaxNum }), physics.ErrRange, "spin"},
		{add(func(d *physics.BodyDef) { d.Mass = -1 }), physics.ErrRange, "mass"},
		{add(func(d *physics.BodyDef) { d.Kind = 9 }), physics.ErrInvalid, "kind"},
		{add(func(d *physics.BodyDef) { d.Inertia = &fixed.Mat3{} }), physics.ErrInvalid, "inertia"},
		{add(func(d *physics.BodyDef) { d.Vehicle = &physics.VehicleDef{} }), physics.ErrRange, "vehicle: track"},
		{add(func(d *physics.BodyDef) { d.Shapes[0].Friction = num(5) }), physics.ErrRange, "shape 0: friction"},
		{add(func(d *physics.BodyDef) { d.Shapes = make([]physics.Shape, 33) }), physics.ErrRange, "33 shapes"},
		{shaped(nil), physics.ErrInvalid, "geometry"},
		{shaped(&physics.Hull{}), physics.ErrInvalid, "NewHull"},
		{shaped(box(1, 0.001, 1)), physics.ErrRange, "box edge"},
		{shaped(sphere(101)), physics.ErrRange, "reach"},
		{shaped(terrain(2, 1, flat)), physics.ErrInvalid, "static"},
		{second(physics.NewHull(square)), physics.ErrInvalid, "plane"},
		{second(physics.NewHull(append(square, vec(0, 0.001, 0)))), physics.ErrRange, "thinner"},
		{second(physics.NewMesh(square, [][3]int{{0, 1, 4}})), physics.ErrInvalid, "vertex 4"},
		{second(physics.NewMesh(square, [][3]int{{0, 1, 1}})), physics.ErrInvalid, "area"},
		{second(physics.NewWorld(physics.Config{StepRate: 5})), physics.ErrRange, "step rate"},
		{l.SetState(gone, physics.State{}), physics.ErrNotFound, "body 2.1"},
		{l.RemoveBody(physics.BodyID{}), physics.ErrNotFound, "body"},
		{l.SetKind(ground, physics.Dynamic), physics.ErrInvalid, "switch"},
		{l.ApplyImpulse(id, vec(6000, 0, 0)), physics.ErrRange, "speed"},
		{l.ApplyForce(id, vec(2e9, 0, 0)), physics.ErrRange, "speed"},
		{l.ApplyAngularImpulse(id, vec(0, 2e9, 0)), physics.ErrRange, "angular"},
		{l.ApplyImpulseAt(id, vec(1, 0, 0), vec(0, 900, 0)), physics.ErrRange, "point"},
		{l.SetControls(id, physics.Controls{}), physics.ErrInvalid, "not a vehicle"},
		{l.SetControls(driven, physics.Controls{Brake: -1}), physics.ErrRange, "brake"},
		{second(l.AddJoint(physics.JointDef{Kind: physics.BallJoint, A: id, B: id})), physics.ErrInvalid, "two bodies"},
		{second(l.AddJoint(physics.JointDef{Kind: physics.DistanceJoint, A: id, B: ground})), physics.ErrRange, "length"},
		{l.RemoveJoint(physics.JointID{}), physics.ErrNotFound, "joint"},
		{second(l.CastRay(fixed.Vec3{}, vec(5000, 0, 0), physics.Filter{})), physics.ErrRange, "cast length"},
		{l.Restore(&physics.Snapshot{}), physics.ErrInvalid, "nothing was saved"},
		{l.Restore(nil), physics.ErrInvalid, "nothing was saved"},
	} {
		if !errors.Is(c.err, c.kind) || !strings.Contains(c.err.Error(), c.says) {
			t.Errorf("got %q, want %q that mentions %q", c.err, c.kind, c.says)
		}
	}
	l.expect("the world is as it was", l.Hash() == before)
}

func TestAZeroHullIsEmpty(t *testing.T) {
	var hull physics.Hull
	if hull.Vertices() != nil || hull.Faces() != nil {
		t.Errorf("it has %v and %v", hull.Vertices(), hull.Faces())
	}
}

func TestHandlesOutliveNothing(t *testing.T) {
	l := inSpace(t)
	old := l.add(crate(0, 0, 0))
	l.ok(l.RemoveBody(old))
	def := crate(1, 2, 3)
	def.UserData = 7
	id := l.add(def)
	l.expect("the slot is reused under a new handle", id.Index() == old.Index() && !l.Has(old) && l.Has(physics.BodyIDFromBits(id.Bits())))
	kept, _ := l.Def(id)
	l.expect("the body keeps its definition", kept.Shapes[0] == def.Shapes[0] && kept.Position == def.Position && l.UserData(id) == 7 && l.Mass(id) == def.Mass)
}

func TestAStateReadBackIsSetExactly(t *testing.T) {
	l, d := inSpace(t), newDice(7)
	def := crate(0, 0, 0)
	def.CenterOfMass = new(vec(0.3, -0.2, 0.1))
	id := l.add(def)
	for range 1000 {
		given := physics.State{Position: d.vec(-1e6, 1e6), Rotation: d.rotation(), Velocity: d.vec(-99, 99), Spin: d.vec(-99, 99)}
		l.ok(l.SetState(id, given))
		l.nearVec("the velocity", l.state(id).Velocity, given.Velocity, 1e-6)
		l.Step()
		read := l.state(id)
		l.ok(l.SetState(id, read))
		if l.state(id) != read {
			t.Fatalf("set %+v, got %+v", read, l.state(id))
		}
	}
}

func TestAHullKeepsItsCornersAndMergesItsFaces(t *testing.T) {
	points := append(prism(8, 1, 2).Vertices(), vec(0, 0, 0), vec(0.1, 0.5, 0))
	hull := must(physics.NewHull(points))
	if v, f := len(hull.Vertices()), len(hull.Faces()); v != 16 || f != 10 {
		t.Errorf("an eight-sided prism has %d vertices and %d faces", v, f)
	}
}
