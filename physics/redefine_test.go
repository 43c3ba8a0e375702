package physics_test

import (
	"errors"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

func shapes(geometries ...physics.Geometry) (all []physics.Shape) {
	for _, g := range geometries {
		all = append(all, physics.Shape{Geometry: g, Friction: fixed.Half})
	}
	return all
}

func TestChangingMassKeepsContactsAndJoints(t *testing.T) {
	l := onEarth(t, floor())
	a, b := l.add(crate(0, 0.5, 0)), l.add(crate(3, 0.5, 0))
	rope := l.join(physics.JointDef{Kind: physics.DistanceJoint, A: a, B: b, Max: num(5)})
	l.run(1)
	l.ok(l.SetMass(a, num(300)))
	l.run(1, func() { l.expect("there is no event", len(l.Events()) == 0) })
	l.near("the weight on the floor", l.AppendContactsOf(nil, a)[0].Impulse.Float()*60, 300*gravity, 10)
	_, joined := l.Joint(rope)
	l.expect("it has its mass and its joint", l.Mass(a) == num(300) && joined)
}

func TestChangingMassScalesAGivenInertia(t *testing.T) {
	l, def := inSpace(t), moving(crate(0, 0, 0), 1, 0, 0)
	def.Inertia = new(fixed.Mat3Diagonal(vec(5, 5, 5)))
	id := l.add(def)
	l.ok(l.SetMass(id, num(20)))
	l.ok(l.ApplyAngularImpulse(id, vec(0, 10, 0)))
	l.nearVec("the velocity and spin", l.state(id).Velocity.Add(l.state(id).Spin), vec(1, 1, 0), 1e-5)
}

func TestChangingShapesMovesWhatRestsOnThem(t *testing.T) {
	l := onEarth(t)
	ground, lower, upper := l.add(floor()), l.add(crate(0, 0.5, 0)), l.add(crate(0, 1.5, 0))
	for _, c := range []struct {
		id     physics.BodyID
		shapes []physics.Shape
		height float64
	}{
		{lower, shapes(box(1, 0.4, 1)), 0.9},
		{lower, shapes(sphere(0.1), box(2, 0.8, 2)), 1.3},
		{ground, shapes(terrain(4, 4, flat)), 0.8},
		{ground, shapes(terrain(8, 1, flat)), 0.8},
		{lower, nil, 0},
	} {
		l.run(1)
		l.ok(l.SetShapes(c.id, c.shapes))
		l.ok(l.UnmarshalBinary(must(l.MarshalBinary())))
		l.run(2)
		l.near("the height of the upper crate", l.at(upper).Y.Float(), c.height, 0.002)
	}
}

func TestABodyBecomesACharacterAndThenARagdollPart(t *testing.T) {
	l, def := onEarth(t, floor()), person(0, 0, 0)
	id := l.add(crate(0, 0.9, 0))
	l.ok(l.SetDef(id, def))
	l.walk(id, 0, 4)
	l.run(1)
	l.near("its speed", l.speed(id), 4, 0.001)
	def.Character = nil
	l.ok(l.SetDef(id, def))
	l.run(2)
	l.expect("it has tripped", l.upright(id) < 0.1)
}

func TestARefusedChangeChangesNothing(t *testing.T) {
	l := onEarth(t)
	ground, id := l.add(floor()), l.add(crate(0, 0.5, 0))
	l.run(1)
	before := l.Hash()
	l.ok(l.SetMass(id, num(10)))
	for i, c := range [][2]error{
		{l.SetMass(id, 0), physics.ErrRange},
		{l.SetMass(ground, fixed.One), physics.ErrInvalid},
		{l.SetShapes(id, shapes(terrain(2, 1, flat))), physics.ErrInvalid},
		{l.SetShapes(physics.BodyID{}, nil), physics.ErrNotFound},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("call %d gives %v, want %v", i, c[0], c[1])
		}
	}
	l.expect("the world is as it was", l.Hash() == before)
}

func TestAHeightFieldHasItsHeights(t *testing.T) {
	heights := [][]fixed.Num{{0, num(1), num(2)}, {num(3), num(4), num(7)}}
	l := onEarth(t, body(must(physics.NewHeightField(heights, fixed.Vec2{X: num(2), Y: num(4)})), 0, fixed.Vec3{}))
	for _, p := range []fixed.Vec3{vec(-2, 0, -2), vec(2, 2, -2), vec(0, 4, 2), vec(1, 3, 0), vec(-1, 2, 0)} {
		l.nearVec("the ground", must(l.CastRay(fixed.Vec3{X: p.X, Y: num(9), Z: p.Z}, vec(0, -20, 0), physics.Filter{})).Point, p, 1e-4)
	}
	for _, bad := range [][][]fixed.Num{nil, {{0, 0}}, {{0, 0}, {0}}, {{0, 0}, {0, fixed.MaxNum}}} {
		_, err := physics.NewHeightField(bad, fixed.Vec2{X: fixed.One, Y: fixed.One})
		l.expect("a wrong grid is refused", err != nil)
	}
}
