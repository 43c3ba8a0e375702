package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

// farthestMove runs for some seconds and returns how far any of the bodies ever got.
func (l lab) farthestMove(seconds float64, bodies []physics.BodyID) (farthest float64) {
	var starts []fixed.Vec3
	for _, id := range bodies {
		starts = append(starts, l.at(id))
	}
	l.run(seconds, func() {
		for i, id := range bodies {
			farthest = max(farthest, l.at(id).Dist(starts[i]).Float())
		}
	})
	return farthest
}

func TestStacksStand(t *testing.T) {
	l := newLab(t, restless(1))
	l.near("the pyramid's move", l.farthestMove(10, l.pyramid(20)), 0, 0.03)

	home, far := newLab(t, restless(1)), newLab(t, restless(1))
	moved := home.farthestMove(20, home.tower(20, fixed.Vec3{}))
	l.near("the tower's move", moved, 0, 0.08)
	l.near("its move 1,900 km out", far.farthestMove(20, far.tower(20, vec(1.9e6, 0, -1.9e6))), moved, 0)

	finer := restless(1)
	finer.Substeps = 8
	l = newLab(t, finer)
	l.near("the move of a taller one, with more substeps,", l.farthestMove(10, l.tower(30, fixed.Vec3{})), 0, 0.05)

	l = newLab(t, restless(1), floor(), body(box(1, 1, 1), 1, vec(0, 0.5, 0)))
	l.near("the move of 100 kg on 1 kg", l.farthestMove(10, []physics.BodyID{l.add(body(box(1, 1, 1), 100, vec(0.01, 1.5, 0)))}), 0, 0.04)
}

func TestEveryShapeRestsOnEveryGround(t *testing.T) {
	grounds := map[string]physics.BodyDef{
		"box": floor(), "hull": body(prism(8, 30, 1), 0, vec(0, -0.5, 0)), "mesh": body(terrain(30, 1, flat), 0, fixed.Vec3{}),
	}
	shapes := map[string]physics.Geometry{"box": box(1, 1, 1), "sphere": sphere(0.5), "capsule": capsule(0.5, 1), "hull": prism(4, math.Sqrt(0.5), 1)}
	for groundName, ground := range grounds {
		for name, geometry := range shapes {
			t.Run(name+" on "+groundName, func(t *testing.T) {
				for seed := range uint64(4) {
					l := onEarth(t, ground)
					def := turned(body(geometry, 2, vec(0.3, 3, 0)), newDice(seed).rotation())
					def.AngularDamping = fixed.Two
					id := l.add(def)
					l.run(10, func() { l.expect("it never sinks", l.at(id).Y > num(0.48)) })
					l.near("the height", l.at(id).Y.Float(), 0.5, 0.001)
					l.expect("it sleeps", l.state(id).Asleep)
				}
			})
		}
	}
}

func TestTheEndsOfTheWorkingRange(t *testing.T) {
	for _, c := range []struct{ size, mass float64 }{{0.01, 0.001}, {0.01, 1e6}, {100, 0.001}, {100, 1e6}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			l := onEarth(t, floor())
			lower := l.add(turned(body(box(c.size, c.size, c.size), c.mass, vec(0, 0.6*c.size, 0)), turn(1, 0, 1, 0.05)))
			upper := l.add(body(box(c.size, c.size, c.size), c.mass, vec(0, 1.7*c.size, 0)))
			l.run(30)
			l.near("the lower height", l.at(lower).Y.Float(), c.size/2, 0.0005)
			l.near("the upper height", l.at(upper).Y.Float(), c.size*1.5, 0.0005)
			l.expect("both sleep", l.Stats().Awake == 0)
		})
	}
}

func TestAPitHoldsMixedShapes(t *testing.T) {
	l := onEarth(t)
	bodies := l.pit(120, 3, anyGeometry)
	l.run(6)
	for _, id := range bodies {
		p := l.at(id)
		l.expect("a body is in the heap", max(p.X.Abs(), p.Z.Abs()) < num(2.8) && p.Y > num(0.2) && p.Y < num(5))
		l.near("its speed", l.speed(id), 0, 1)
	}
}

func TestABodyWithMoreContactsThanColours(t *testing.T) {
	l := onEarth(t, floor(), body(box(20, 1, 20), 500, vec(0, 0.5, 0)))
	var crates []physics.BodyID
	for i := range 64 {
		crates = append(crates, l.add(crate(float64(i%8*2-7), 1.5, float64(i/8*2-7))))
	}
	l.near("the crates' move", l.farthestMove(2, crates), 0, 0.002)
}

func TestFreeFall(t *testing.T) {
	l := onEarth(t)
	id := l.add(physics.BodyDef{})
	l.run(2)
	l.near("the speed", l.speed(id), 2*gravity, 0.001)
	l.near("the drop", l.at(id).Y.Float(), -2*gravity, 0.05)
}

func TestFrictionIsTheSameInEveryDirection(t *testing.T) {
	for _, heading := range []float64{0, 0.4, math.Pi / 4, 2} {
		sin, cos := math.Sincos(heading)
		l := onEarth(t, floor())
		id := l.add(moving(crate(0, 0.5, 0), 6*cos, 0, 6*sin))
		l.run(2)
		distance := 6 * 6 / (2 * 0.6 * gravity)
		l.nearVec("the end of a slide", l.at(id), vec(distance*cos, 0.5, distance*sin), 0.05)

		for tilt, holds := range map[float64]bool{0.52: true, 0.56: false} { // atan 0.6 is 0.54
			l = newLab(t, physics.Config{Gravity: vec(math.Sin(tilt)*cos, -math.Cos(tilt), math.Sin(tilt)*sin).Scale(num(gravity)), NoSleep: true}, floor())
			slab := l.add(body(box(1, 0.2, 1), 1, vec(0, 0.1, 0)))
			l.run(1)
			l.expect(fmt.Sprint("holding at a tilt of ", tilt, " is ", holds), l.farthestMove(3, []physics.BodyID{slab}) < 0.001 == holds)
		}
	}
}

func TestASlideAcrossASlopeCurvesDownhill(t *testing.T) {
	const friction, down, across = 0.6, 9.0, 3.0
	l := newLab(t, physics.Config{Gravity: vec(0, -down, across)}, floor())
	id := l.add(moving(body(box(1, 0.2, 1), 10, vec(0, 0.1, 0)), 8, 0, 0))
	l.run(3)

	const dt = 1e-4
	x, z, vx, vz := 0.0, 0.0, 8.0, 0.0
	for speed := vx; speed > 0.01; speed = math.Hypot(vx, vz) {
		vx, vz = vx-friction*down*vx/speed*dt, vz+(across-friction*down*vz/speed)*dt
		x, z = x+vx*dt, z+vz*dt
	}
	l.nearVec("where it stops", l.at(id), vec(x, 0.1, z), 0.15)
}

func TestACreepingCrateTurnsToItsPush(t *testing.T) {
	l := newLab(t, physics.Config{Gravity: vec(0, -9, 5.7), NoSleep: true}, floor())
	id := l.add(moving(body(box(1, 0.2, 1), 10, vec(0, 0.1, 0)), 0.06, 0, 0.06))
	l.run(2)
	l.nearVec("its velocity", l.state(id).Velocity, vec(0, 0, 0.06+2*(5.7-0.6*9)), 0.06)
}

func TestASlidingBallComesToRoll(t *testing.T) {
	l := onEarth(t, floor())
	id := l.add(moving(body(sphere(0.5), 3, vec(0, 0.5, 0)), 7, 0, 0))
	l.run(10)
	l.nearVec("the velocity", l.state(id).Velocity, vec(5, 0, 0), 0.01)
	l.nearVec("the spin", l.state(id).Spin, vec(0, 0, -10), 0.02)
}

func TestASpinningBoxStops(t *testing.T) {
	l := onEarth(t, floor())
	def := crate(0, 0.5, 0)
	def.Spin = vec(0, 10, 0)
	id := l.add(def)
	l.run(0.3)
	l.near("the spin", l.state(id).Spin.Y.Float(), 5.5, 1.5)
	l.run(2)
	l.expect("it sleeps", l.state(id).Asleep)
}

func TestCollisionsKeepMomentum(t *testing.T) {
	for seed := range uint64(30) {
		l, d := inSpace(t), newDice(seed)
		a := l.add(turned(moving(body(anyGeometry(d), 2, vec(-2, 0.1, 0)), 9, 0, 0), d.rotation()))
		b := l.add(turned(body(anyGeometry(d), 7, fixed.Vec3{}), d.rotation()))
		l.run(0.5)
		l.nearVec("the momentum", l.state(a).Velocity.Scale(num(2)).Add(l.state(b).Velocity.Scale(num(7))), vec(18, 0, 0), 0.001)
		l.expect("they met", l.speed(b) > 0.5)
	}
}

func TestForcesAndInertia(t *testing.T) {
	l := inSpace(t)
	id := l.add(turned(body(box(1, 2, 3), 12, fixed.Vec3{}), turn(0, 0, 1, math.Pi/2))) // moments 10, 13 and 5 about the world's axes
	l.ok(l.ApplyAngularImpulse(id, vec(10, 26, 15)))
	l.nearVec("the spin", l.state(id).Spin, vec(1, 2, 3), 1e-4)

	id = l.add(body(sphere(1), 5, vec(10, 0, 0))) // moment 2
	l.ok(l.ApplyImpulseAt(id, vec(0, 10, 0), vec(11, 0, 0)))
	l.nearVec("the velocity", l.state(id).Velocity, vec(0, 2, 0), 1e-5)
	l.nearVec("the spin", l.state(id).Spin, vec(0, 0, 5), 1e-4)
	l.ok(l.ApplyForce(id, vec(300, 0, 0)))
	l.ok(l.ApplyForceAt(id, vec(0, -600, 0), vec(11, 0, 0)))
	l.ok(l.ApplyTorque(id, vec(120, 0, 0)))
	l.run(0.5)
	l.nearVec("the velocity after a step of force", l.state(id).Velocity, vec(1, 0, 0), 1e-4)
	l.nearVec("the spin after it", l.state(id).Spin, vec(1, 0, 0), 1e-4)

	def := moving(body(sphere(1), 1, vec(-10, 0, 0)), 0, 0, 1)
	def.Spin, def.LinearDamping, def.AngularDamping = vec(1, 0, 0), fixed.One, fixed.Two
	id = l.add(def)
	l.run(1)
	l.near("the damped speed", l.speed(id), math.Exp(-1), 0.005)
	l.near("the damped spin", l.state(id).Spin.X.Float(), math.Exp(-2), 0.005)
}

func TestInertiaOfShapes(t *testing.T) {
	halves := []physics.Shape{
		{Geometry: box(1, 1, 3), Offset: physics.Pose{Position: vec(5, 0.5, 0)}},
		{Geometry: box(3, 1, 1), Offset: physics.Pose{Position: vec(5, -0.5, 0), Rotation: turn(0, 1, 0, math.Pi/2)}},
	}
	tensor := fixed.Mat3{X: vec(2, 1, 0), Y: vec(1, 2, 0), Z: vec(0, 0, 1)}
	for name, c := range map[string]struct {
		def  physics.BodyDef
		spin fixed.Vec3 // from a unit angular impulse about each axis
	}{
		"two halves of a box": {physics.BodyDef{Shapes: halves, Mass: num(12)}, vec(1.0/13, 1.0/10, 1.0/5)},
		"a hull":              {body(prism(4, math.Sqrt(0.5), 2), 12, fixed.Vec3{}), vec(1.0/5, 1.0/2, 1.0/5)},
		"a capsule":           {body(capsule(1, 2), 10, fixed.Vec3{}), vec(1/12.1, 1/4.6, 1/12.1)},
		"a given tensor":      {physics.BodyDef{Inertia: &tensor}, vec(1.0/3, 1.0/3, 1)},
	} {
		l := inSpace(t)
		id := l.add(c.def)
		l.ok(l.ApplyAngularImpulse(id, vec(1, 1, 1)))
		l.nearVec(name, l.state(id).Spin, c.spin, 1e-5)
	}
}

func TestABodyTurnsAboutItsCentreOfMass(t *testing.T) {
	l := inSpace(t)
	def := moving(body(sphere(1), 1, fixed.Vec3{}), 0, -2*math.Pi, 0)
	def.Shapes[0].Offset.Position, def.Spin = vec(2, 0, 0), vec(0, 0, math.Pi)
	id := l.add(def)
	l.run(1)
	l.nearVec("the origin after half a turn", l.at(id), vec(4, 0, 0), 1e-4)
	l.nearVec("its velocity", l.state(id).Velocity, vec(0, 2*math.Pi, 0), 1e-4)
}

func TestAGyroscopicBodyKeepsItsAngularMomentum(t *testing.T) {
	l := inSpace(t)
	def := body(box(1, 2, 3), 12, fixed.Vec3{})
	def.Spin, def.Gyroscopic = vec(0.1, 5, 0), true
	id, flipped := l.add(def), false
	l.run(10, func() { flipped = flipped || l.upright(id) < -0.9 })
	s := l.state(id)
	momentum := s.Rotation.Rotate(s.Rotation.Inverse().Rotate(s.Spin).Mul(vec(13, 10, 5)))
	l.nearVec("the angular momentum", momentum, vec(1.3, 50, 0), 1.5)
	l.expect("it flips about its middle axis", flipped)
}

func TestAKinematicPlatformCarriesACrate(t *testing.T) {
	l := onEarth(t)
	def := moving(body(box(10, 1, 10), 1, vec(0, -0.5, 0)), 1, 0.01, 0)
	def.Kind = physics.Kinematic
	platform, id := l.add(def), l.add(moving(crate(0, 0.5, 0), 1, 0, 0))
	l.run(5)
	l.nearVec("the platform", l.at(platform), vec(5, -0.45, 0), 1e-4)
	l.nearVec("the crate", l.at(id), vec(5, 0.55, 0), 0.005)
	l.ok(l.SetState(platform, physics.State{Position: l.at(platform)}))
	l.run(2)
	l.expect("both sleep once it stops", l.Stats().Awake == 0)
}
