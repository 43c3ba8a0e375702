package physics_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

const degree = math.Pi / 180

// person is 1.8 m tall, with its feet at the given point.
func person(x, y, z float64) physics.BodyDef {
	def := body(capsule(0.3, 1.2), 80, vec(x, y+0.9, z))
	def.Character = new(physics.DefaultCharacter())
	return def
}

func (l lab) walk(id physics.BodyID, x, z float64) {
	l.ok(l.SetCharacterControls(id, physics.CharacterControls{Velocity: vec(x, 0, z)}))
}

func (l lab) stance(id physics.BodyID) physics.CharacterState {
	s, ok := l.Character(id)
	l.expect("it is a character", ok)
	return s
}

func (l lab) feet(id physics.BodyID) fixed.Vec3 { return l.at(id).Sub(vec(0, 0.9, 0)) }

// keepsItsFooting returns a watcher that fails once if a character is ever in the air.
func (l lab) keepsItsFooting(what string, id physics.BodyID) func() {
	failed := false
	return func() {
		if !failed && !l.stance(id).Grounded() {
			failed = true
			l.t.Errorf("%s: it leaves the ground at %.3f", what, l.feet(id).Floats())
		}
	}
}

// block is a static box from one corner to the other.
func block(x0, y0, z0, x1, y1, z1 float64) physics.BodyDef {
	return body(box(x1-x0, y1-y0, z1-z0), 0, vec((x0+x1)/2, (y0+y1)/2, (z0+z1)/2))
}

// profile is a static mesh 40 m wide whose section goes through points of z and y.
func profile(points ...[2]float64) physics.BodyDef {
	var vertices []fixed.Vec3
	var triangles [][3]int
	for i, p := range points {
		if vertices = append(vertices, vec(-20, p[1], p[0]), vec(20, p[1], p[0])); i > 0 {
			triangles = append(triangles, [3]int{2*i - 2, 2 * i, 2*i - 1}, [3]int{2*i - 1, 2 * i, 2*i + 1})
		}
	}
	return body(must(physics.NewMesh(vertices, triangles)), 0, fixed.Vec3{})
}

// stairs rise along z from z = 2, to a landing that ends at z = 30.
func stairs(count int, rise, run float64, asMesh bool) (defs []physics.BodyDef) {
	points := [][2]float64{{-30, 0}}
	for i := range count {
		y, z := rise*float64(i), 2+run*float64(i)
		defs, points = append(defs, block(-20, 0, z, 20, y+rise, 30)), append(points, [2]float64{z, y}, [2]float64{z, y + rise})
	}
	if asMesh {
		return []physics.BodyDef{profile(append(points, [2]float64{30, rise * float64(count)})...)}
	}
	return append(defs, floor())
}

func TestACharacterWalksStopsAndSleeps(t *testing.T) {
	l := onEarth(t)
	ground, id := l.add(floor()), l.add(person(0, 0.5, 0))
	l.expect("it starts in the air", !l.stance(id).Grounded())
	l.run(1)
	s := l.stance(id)
	l.expect("it sleeps on the floor", s.Ground == ground && l.state(id).Asleep && len(l.AppendContactsOf(nil, id)) == 1)
	l.nearVec("its ground", s.Point.Add(s.Normal), vec(0, 1, 0), 0.001)
	l.walk(id, 3, 4)
	l.Step()
	l.near("the speed after one step", l.speed(id), 0.5, 0.001)
	l.run(1)
	l.nearVec("the velocity", l.state(id).Velocity, vec(3, 0, 4), 0.001)
	l.walk(id, 0, 0)
	l.run(1)
	l.expect("it sleeps upright", l.state(id).Asleep && l.upright(id) == 1)
	l.ok(l.RemoveBody(ground))
	l.run(1)
	l.expect("it falls without the floor", l.at(id).Y < num(-3))
}

func TestACharacterTakesStairsUpAndDown(t *testing.T) {
	for _, size := range [][2]float64{{0.1, 0.4}, {0.18, 0.28}, {0.25, 0.3}, {0.3, 0.25}, {0.35, 0.5}} {
		for i, velocity := range [][2]float64{{0, 0.5}, {0, 3}, {0, 9}, {3, 1.5}, {0, 0.5}, {0, 3}, {0, 9}, {3, 1.5}} {
			what := fmt.Sprintf("steps of %v at %v, mesh %v", size, velocity, i >= 4)
			l := onEarth(t, stairs(6, size[0], size[1], i >= 4)...)
			id, seconds := l.add(person(-10, 0, 1)), 5/velocity[1]
			l.walk(id, velocity[0], velocity[1])
			l.run(seconds+0.2, l.keepsItsFooting(what, id), func() { l.near(what+": the upward speed", l.state(id).Velocity.Y.Float(), 0, 0.01) })
			l.near(what+": the height at the top", l.feet(id).Y.Float(), 6*size[0], 0.001)
			l.expect(what+": the stairs do not slow it", l.at(id).Z > num(6))
			l.walk(id, -velocity[0], -velocity[1])
			l.run(seconds+1, l.keepsItsFooting(what+", down", id))
			l.near(what+": the height at the bottom", l.feet(id).Y.Float(), 0, 0.001)
		}
	}
}

func TestACharacterIsStoppedByWhatItCannotClimb(t *testing.T) {
	var bricks []physics.BodyDef
	for i := range 12 {
		bricks = append(bricks, block(-20, 0.165*float64(i), 2, 20, 0.165*float64(i+1), 2.2))
	}
	for name, defs := range map[string][]physics.BodyDef{
		"a high step":         stairs(1, 0.37, 1, false),
		"a high mesh step":    stairs(1, 0.37, 1, true),
		"a ladder":            stairs(9, 0.3, 0.05, false),
		"a brick wall":        append(bricks, floor()),
		"a steep slope":       {profile([2]float64{-9, 0}, [2]float64{2, 0}, [2]float64{6, 4 * math.Tan(52*degree)})},
		"a cliff":             {profile([2]float64{-9, 0}, [2]float64{2, 0}, [2]float64{3, 6})},
		"a step under a roof": append(stairs(1, 0.2, 1, false), block(-20, 1.9, -9, 20, 2, 9)),
		"a boulder":           {floor(), body(sphere(3), 0, vec(0, 0, 5))},
	} {
		for _, speed := range []float64{1, 8} {
			l := onEarth(t, defs...)
			id := l.add(person(0, 0, 0))
			l.walk(id, 0, speed)
			l.run(3, l.keepsItsFooting(name, id), func() { l.near(name+": the height", l.feet(id).Y.Float(), 0, 0.11) })
			l.near(name+": where it stops", l.at(id).Z.Float(), 1.8, 0.11)
			l.near(name+": the speed", l.speed(id), 0, 0.01)
		}
	}
}

func TestACharacterCrossesARailAndABevelledKerb(t *testing.T) {
	l := onEarth(t, block(-9, 0, 1, 9, 0.3, 1.03), profile([2]float64{-9, 0}, [2]float64{3, 0}, [2]float64{3.15, 0.3}, [2]float64{9, 0.3}))
	id := l.add(person(0, 0, 0))
	l.walk(id, 0, 2)
	l.run(3)
	l.nearVec("the feet", l.feet(id), vec(0, 0.3, 5.93), 0.02)
}

func TestACharacterKeepsToSlopes(t *testing.T) {
	for _, angle := range []float64{10, 30, 50} {
		for _, speed := range []float64{1, 8} {
			what, height := fmt.Sprintf("%v° at %v m/s", angle, speed), 4*math.Tan(angle*degree)
			l := onEarth(t, profile([2]float64{-9, 0}, [2]float64{1, 0}, [2]float64{5, height}, [2]float64{9, 0}, [2]float64{30, 0}))
			id := l.add(person(0, 0, 0))
			l.walk(id, 0, speed)
			l.run(2.5/speed, l.keepsItsFooting(what, id))
			l.walk(id, 0, 0)
			l.run(0.5, l.keepsItsFooting(what, id))
			stopped := l.at(id)
			l.near(what+": the ground's normal", l.stance(id).Normal.Y.Float(), math.Cos(angle*degree), 0.001)
			l.run(2, func() { l.ok(l.Wake(id)) })
			l.nearVec(what+": where it stands", l.at(id), stopped, 0.0001)
			l.walk(id, 0, speed)
			l.run(9/speed, l.keepsItsFooting(what, id))
			l.expect(what+": it is over the crest and down", l.at(id).Z > num(10) && l.feet(id).Y < num(0.001))
		}
	}
}

func TestACharacterLandsOnASlopeAndSlidesOffASteepOne(t *testing.T) {
	for angle, slides := range map[float64]bool{45: false, 55: true} {
		l := onEarth(t, floor(), turned(body(box(20, 1, 20), 0, fixed.Vec3{}), turn(1, 0, 0, -angle*degree)))
		id := l.add(person(0, 8, 2))
		if l.run(1); slides {
			l.walk(id, 0, 5)
		}
		l.run(3)
		if slides {
			l.near("the height", l.feet(id).Y.Float(), 0, 0.001)
		} else {
			l.near("where it landed", l.at(id).Z.Float(), 2, 0.001)
		}
	}
}

func TestACharacterCanJumpOutOfAGroove(t *testing.T) {
	l := onEarth(t, profile([2]float64{-2, 4}, [2]float64{0, 0}, [2]float64{2, 4}))
	id := l.add(person(0, 2, 0.5))
	l.run(3)
	l.expect("it sleeps, and can jump", l.state(id).Asleep && must(l.Jump(id, num(4))))
}

func TestACharacterSlidesAlongSeams(t *testing.T) {
	tiles := []physics.BodyDef{}
	for i := range 30 {
		x := float64(i)
		tiles = append(tiles, block(x, 0, 1, x+1, 3, 2), block(x, -1, -2, x+1, 0, 1))
	}
	wall := turned(body(terrain(60, 1, flat), 0, vec(0, 0, 1)), turn(1, 0, 0, -math.Pi/2))
	for name, defs := range map[string][]physics.BodyDef{"boxes": tiles, "meshes": {wall, body(terrain(60, 1, flat), 0, fixed.Vec3{})}} {
		l := onEarth(t, defs...)
		id := l.add(person(0.5, 0, 0.7))
		l.walk(id, 4, 3)
		l.run(1)
		l.run(5, l.keepsItsFooting(name, id), func() { l.nearVec(name+": the velocity", l.state(id).Velocity, vec(4, 0, 0), 0.04) })
	}
}

func TestACharacterJumps(t *testing.T) {
	for roof, want := range map[float64]float64{9: 25 / (2 * gravity), 2.3: 0.5} {
		l := onEarth(t, floor(), block(-9, roof, -9, 9, 10, 9))
		id, highest := l.add(person(0, 0, 0)), 0.0
		l.expect("it jumps once, even before a step", must(l.Jump(id, num(5))) && !must(l.Jump(id, num(5))))
		l.run(1.5, func() { highest = max(highest, l.feet(id).Y.Float()) })
		l.near("the top of the jump", highest, want, 0.015)
		l.expect("it lands", l.stance(id).Grounded())
	}
}

func TestACharacterFallsOffALedgeAndSteersInTheAir(t *testing.T) {
	l := onEarth(t, floor(), block(-9, 0, -9, 9, 20, 0))
	id := l.add(person(0, 20, -1))
	l.walk(id, 0, 3)
	l.run(0.7)
	l.expect("it is falling", !l.stance(id).Grounded())
	l.walk(id, 3, 3)
	l.run(0.25)
	l.near("the speed gained sideways", l.state(id).Velocity.X.Float(), 1.5, 0.01)
	l.run(3, func() { l.expect("it never sinks in", l.feet(id).Y > num(-0.001)) })
}

func TestAForceLiftsACharacter(t *testing.T) {
	l := onEarth(t, floor())
	id := l.add(person(0, 0, 0))
	l.run(2, func() { l.ok(l.ApplyForce(id, vec(0, 80*(gravity+0.5), 0))) })
	l.near("the height", l.feet(id).Y.Float(), 1, 0.02)
}

func TestACharacterCrouchesThroughATunnel(t *testing.T) {
	l := onEarth(t, floor(), block(-9, 1.2, 2, 9, 3, 6))
	id := l.add(person(0, 0, 0))
	l.walk(id, 0, 2)
	l.run(2)
	l.near("where the roof stops it", l.at(id).Z.Float(), 1.7, 0.002)
	l.ok(l.SetCharacterControls(id, physics.CharacterControls{Velocity: vec(0, 0, 2), Crouch: true}))
	l.expect("a ray passes over it at once", !must(l.CastRay(vec(-5, 1.1, 1.7), vec(9, 0, 0), physics.Filter{})).Found())
	l.run(1)
	l.walk(id, 0, 2)
	l.run(0.5)
	l.expect("it cannot stand in the tunnel", l.stance(id).Crouched)
	l.run(1.5)
	l.expect("it stands up beyond", !l.stance(id).Crouched)
	l.nearVec("the feet", l.feet(id), vec(0, 0, 7.63), 0.02)
}

func TestASleepingCharacterStandsUpWhenItsRoofLifts(t *testing.T) {
	l := onEarth(t, floor())
	id, gate := l.add(person(0, 0, 0)), body(box(2, 0.2, 2), 1, vec(0, 1.5, 0))
	gate.Kind = physics.Kinematic
	l.ok(l.SetCharacterControls(id, physics.CharacterControls{Crouch: true}))
	roof := l.add(gate)
	l.walk(id, 0, 0)
	l.run(4)
	l.expect("it sleeps crouched", l.stance(id).Crouched && l.state(id).Asleep)
	l.ok(l.SetState(roof, physics.State{Position: gate.Position, Velocity: vec(0, 1, 0)}))
	l.run(0.5)
	l.expect("it stands up", !l.stance(id).Crouched)
}

func TestAWishAlongALockedAxisDoesNotSlowACharacter(t *testing.T) {
	l := onEarth(t, floor())
	free, flat := l.add(person(0, 0, 5)), l.add(locked(person(0, 0, 0), physics.AxisZ, 0))
	l.walk(free, 3, 0)
	l.walk(flat, 3, 1)
	l.run(1)
	l.nearVec("the feet", l.feet(flat), l.feet(free).Sub(vec(0, 0, 5)), 0.001)
}

func TestALoweringRoofWedgesACharacter(t *testing.T) {
	l := onEarth(t, profile([2]float64{-9, 0}, [2]float64{1, 0}, [2]float64{11, 3}), block(-9, 2.4, -9, 9, 3, 12))
	id := l.add(person(0, 0, 0))
	l.walk(id, 0, 4)
	l.run(3)
	l.nearVec("the feet", l.feet(id), vec(0, 0.6, 2.96), 0.03)
	l.near("the speed", l.speed(id), 0, 0.01)
}

func TestCharacterCallsAreChecked(t *testing.T) {
	l := onEarth(t)
	id, thing := l.add(person(0, 0, 0)), l.add(crate(5, 0, 0))
	boxy, steep := person(0, 0, 0), person(0, 0, 0)
	boxy.Shapes[0].Geometry, steep.Character.MaxSlope = box(1, 1, 1), fixed.HalfPi
	old := newLab(t, physics.Config{Revision: 1})
	for i, c := range [][2]error{
		{l.SetCharacterControls(thing, physics.CharacterControls{}), physics.ErrInvalid},
		{l.SetCharacterControls(id, physics.CharacterControls{Velocity: vec(400, 0, 400)}), physics.ErrRange},
		{second(l.Jump(id, -fixed.One)), physics.ErrRange},
		{second(l.Jump(physics.BodyID{}, fixed.One)), physics.ErrNotFound},
		{l.SetControls(id, physics.Controls{}), physics.ErrInvalid},
		{boxy.Validate(), physics.ErrInvalid},
		{steep.Validate(), physics.ErrRange},
		{second(old.AddBody(person(0, 0, 0))), physics.ErrInvalid},
	} {
		if !errors.Is(c[0], c[1]) {
			t.Errorf("call %d gives %v, want %v", i, c[0], c[1])
		}
	}
	old.Upgrade()
	old.add(person(0, 0, 0))
}
