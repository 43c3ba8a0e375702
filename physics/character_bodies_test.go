package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

// These tests have characters meet things that move.

func kinematic(def physics.BodyDef) physics.BodyDef {
	def.Kind = physics.Kinematic
	return def
}

// within returns where a body is in the frame of another.
func (l lab) within(carrier, id physics.BodyID) fixed.Vec3 {
	return l.state(carrier).Rotation.Inverse().Rotate(l.at(id).Sub(l.at(carrier)))
}

func TestACharacterRidesPlatforms(t *testing.T) {
	for name, motion := range map[string]physics.State{
		"up": {Velocity: vec(0, 3, 0)}, "down": {Velocity: vec(0, -3, 0)}, "fast": {Velocity: vec(30, 0, 10)},
		"turning": {Spin: vec(0, 0.8, 0)}, "all": {Velocity: vec(2, 1, 0), Spin: vec(0, -2, 0)},
	} {
		l, deck, def := onEarth(t), kinematic(body(box(20, 1, 20), 1, fixed.Vec3{})), person(3, 0.5, 0)
		deck.State, def.Velocity = motion, motion.Velocity.Add(motion.Spin.Cross(def.Position))
		platform, id := l.add(deck), l.add(def)
		l.run(30, l.keepsItsFooting(name, id))
		l.nearVec(name+": its place", l.within(platform, id), vec(3, 1.4, 0), 0.04)
		l.nearVec(name+": its facing", l.state(id).Rotation.Rotate(vec(0, 0, 1)), l.state(platform).Rotation.Rotate(vec(0, 0, 1)), 0.001)
		l.nearVec(name+": its ground's velocity", l.stance(id).GroundVelocity, l.state(id).Velocity, 0.03)
	}
}

func TestACharacterRunsAndJumpsOnAMovingDeck(t *testing.T) {
	l := onEarth(t, floor())
	deck, id := l.add(moving(kinematic(body(box(20, 1, 20), 1, vec(0, 1, 0))), 0, 0, 20)), l.add(moving(person(0, 1.5, 0), 0, 0, 17))
	l.walk(id, 0, -3)
	l.expect("it jumps", must(l.Jump(id, num(5))))
	l.run(2)
	l.nearVec("its place", l.within(deck, id), vec(0, 1.4, -6), 0.01)
}

func TestACharacterTurns(t *testing.T) {
	l := onEarth(t, floor())
	id := l.add(turned(person(0, 0, 0), turn(1, 0, 0, 0.3)))
	l.ok(l.SetCharacterControls(id, physics.CharacterControls{Turn: fixed.HalfPi}))
	l.run(1)
	l.nearVec("its facing", l.state(id).Rotation.Rotate(vec(0, 0, 1)), vec(1, 0, 0), 0.001)
}

func TestAPassengerLeavesACarOnCourse(t *testing.T) {
	for name, pace := range map[string]float64{"stands": 0, "paces": 1, "leans on the cab": 3} {
		l, def := onEarth(t, floor()), car(0, 0.69, 0)
		def.Shapes = append(def.Shapes, physics.Shape{Geometry: box(1.8, 1.5, 0.1), Offset: anchor(0, 1, 1.9)})
		def.CenterOfMass = &fixed.Vec3{}
		truck, id := l.add(def), l.add(person(0.6, 1, 0))
		l.walk(id, 0, pace)
		l.run(2)
		l.near(name+": the move of the parked car", l.at(truck).Z.Float(), 0, 0.03)
		l.drive(truck, 1, 0, 0)
		for i := range 5 {
			if pace == 1 {
				l.walk(id, 0, float64(i%2*2-1))
			}
			l.run(1, l.keepsItsFooting(name, id))
		}
		l.expect(name+": it is carried far", l.stance(id).Ground == truck && l.at(truck).Z > num(65))
		// One who leans on the car is a load like any other, and that pulls to its side.
		l.near(name+": the car's drift", l.at(truck).X.Float(), 0, map[bool]float64{false: 0.15, true: 2}[pace == 3])
	}
}

func TestAParkedCarSleepsUnderPassengersOnOneSide(t *testing.T) {
	for _, places := range [][]float64{{0.8}, {-1, -0.3, 0.4}, {0.2, 0.85}} {
		l := onEarth(t, floor())
		truck := l.add(car(0, 0.69, 0))
		for _, x := range places {
			l.add(person(x, 1, 0))
		}
		l.run(2)
		settled := l.at(truck)
		l.run(4)
		l.near("its creep", l.at(truck).Sub(settled).Len().Float(), 0, 0.0005)
		l.expect("it sleeps", l.state(truck).Asleep)
	}
}

func TestCharactersWhoStandOnEachOtherRest(t *testing.T) {
	for _, order := range [][]float64{{0, 1}, {1, 0}, {1, 2, 0}} {
		for _, onCar := range []bool{false, true} {
			l, base := onEarth(t, floor()), 0.0
			if onCar {
				l.add(car(0, 0.69, 0))
				base = 1
			}
			var top physics.BodyID
			for _, storey := range order {
				if id := l.add(person(0.3*storey, base+1.8*storey, 0)); int(storey) == len(order)-1 {
					top = id
				}
			}
			l.run(2)
			l.near("the speed of the top one", l.state(top).Velocity.Len().Float(), 0, 0.002)
			l.run(4)
			l.expect("it sleeps up there", l.state(top).Asleep && l.at(top).Y > num(2))
		}
	}
}

func TestACharacterPushesWithItsStrength(t *testing.T) {
	// 500 N overcome the friction of 85 kg.
	for mass, moves := range map[float64]bool{1: true, 60: true, 100: false, 5000: false} {
		l := onEarth(t, floor())
		load, id := l.add(body(box(2, 1, 2), mass, vec(0, 0.5, 1.4))), l.add(person(0, 0, 0))
		l.walk(id, 0, 2)
		l.run(2)
		from := l.at(load)
		l.run(2, l.keepsItsFooting("pushing", id))
		l.near(fmt.Sprintf("the move of %v kg", mass), l.at(load).Dist(from).Float(), map[bool]float64{true: 4}[moves], 0.01)
	}
}

func TestTwoCharactersPushWhatOneCannot(t *testing.T) {
	l := onEarth(t, floor())
	load := l.add(body(box(3, 1, 2), 120, vec(0, 0.5, 1.4)))
	l.walk(l.add(person(-0.5, 0, 0)), 0, 1)
	l.walk(l.add(person(0.5, 0, 0)), 0, 1)
	l.run(3)
	l.near("the speed", l.speed(load), 1, 0.01)
}

func TestACharacterKicksBallsAndStandsOnCrates(t *testing.T) {
	l := onEarth(t, floor())
	football, id := l.add(body(sphere(0.11), 0.4, vec(0, 0.11, 1))), l.add(person(0, 0, 0))
	l.walk(id, 0, 3)
	l.run(1, func() { l.near("the height", l.feet(id).Y.Float(), 0, 0.001) })
	l.expect("the ball runs ahead", l.at(football).Z > l.at(id).Z)
	for _, mass := range []float64{0.1, 1, 10, 1000} {
		l := onEarth(t, floor())
		stand, id := l.add(body(box(1, 1, 1), mass, vec(0, 0.5, 0))), l.add(person(0.3, 1.5, 0.2))
		l.run(4)
		l.expect(fmt.Sprintf("it sleeps on %v kg", mass), l.stance(id).Ground == stand && l.Stats().Awake == 0)
		l.nearVec("the feet", l.feet(id), vec(0.3, 1, 0.2), 0.02)
		l.walk(id, 0, -2)
		l.run(2)
		l.near("the move of the crate", l.at(stand).Dist(vec(0, 0.5, 0)).Float(), 0, 0.1)
	}
}

func TestACharacterTipsASeesaw(t *testing.T) {
	l := onEarth(t, floor())
	plank := l.add(body(box(1, 0.1, 6), 40, vec(0, 0.5, 0)))
	hinge := l.join(physics.JointDef{Kind: physics.HingeJoint, A: l.post(), B: plank, FrameA: anchor(0, 0.5, 0)})
	id := l.add(person(0, 0.55, 2))
	l.run(4)
	angle, _ := l.HingeAngle(hinge)
	l.near("the tilt", angle.Float(), math.Asin(0.45/3), 0.01)
	l.expect("it sleeps there", l.stance(id).Ground == plank && l.Stats().Awake == 0)
}

func TestCharactersBlockEachOther(t *testing.T) {
	for _, other := range []float64{0, -3} {
		l := onEarth(t, floor())
		a, b := l.add(person(0, 0, -1)), l.add(person(0, 0, 0))
		l.walk(a, 0, 3)
		l.walk(b, 0, other)
		l.run(1)
		from := l.at(b)
		l.run(3)
		l.near("their distance", l.at(a).Dist(l.at(b)).Float(), 0.6, 0.002)
		l.nearVec("the one who is pushed", l.at(b), from, 0.01)
	}
}

func TestAMovingWallPushesACharacter(t *testing.T) {
	l := onEarth(t, floor(), moving(kinematic(body(box(4, 3, 1), 1, vec(0, 1.5, -2))), 0, 0, 1))
	id := l.add(person(0, 0, 0))
	l.run(4)
	l.nearVec("the feet", l.feet(id), vec(0, 0, 2.8), 0.003)
}

func TestACarThrowsACharacterOrKnocksItOver(t *testing.T) {
	for _, toppleSpeed := range []float64{0, 4} {
		l, def := onEarth(t, floor()), person(0, 0, 5)
		def.Character.ToppleSpeed = num(toppleSpeed)
		id, truck := l.add(def), l.add(moving(car(0, 0.69, 0), 0, 0, 10))
		l.run(0.4)
		l.expect("it is thrown", l.at(id).Z > num(5.5))
		l.ok(l.RemoveBody(truck))
		l.run(8)
		l.expect("it is down just if it can topple", l.stance(id).Down == (toppleSpeed > 0) && (l.upright(id) < 0.1) == (toppleSpeed > 0))
		l.expect("it sleeps", l.state(id).Asleep)
		l.walk(id, 6, 0)
		l.add(body(box(2, 2, 2), 2000, l.at(id).Mul(vec(1, 0, 1)).Add(vec(5, 1, 0))))
		l.run(2, l.keepsItsFooting("up again, it runs into a load", id))
		l.near("the height", l.feet(id).Y.Float(), 0, 0.001)
	}
}

// A peer's copy is kinematic for a while, and is then set from a snapshot and given the same controls.
func TestACharacterCanBeTakenOverFromItsState(t *testing.T) {
	for ticks := 20; ticks < 200; ticks += 9 {
		scene := append(stairs(6, 0.2, 0.3, false), person(0, 0, 0))
		owner, peer := onEarth(t, scene...), onEarth(t, scene...)
		id := owner.AppendBodies(nil)[len(scene)-1]
		owner.walk(id, 0.5, 2)
		peer.ok(peer.SetKind(id, physics.Kinematic))
		for tick := range ticks {
			if tick == 100 {
				owner.expect("it jumps", must(owner.Jump(id, num(4))))
			}
			owner.Step()
			peer.Step()
			peer.ok(peer.SetState(id, owner.state(id)))
			peer.expect("a kinematic copy knows its ground", peer.stance(id) == owner.stance(id))
		}
		controls, _ := owner.CharacterControls(id)
		peer.ok(peer.SetCharacterControls(id, controls))
		peer.ok(peer.SetKind(id, physics.Dynamic))
		owner.run(1)
		peer.run(1)
		owner.expect("both move it alike, bit for bit", owner.state(id) == peer.state(id))
	}
}

func TestACharacterIsUnmovedByTheRoundingOfSnapshots(t *testing.T) {
	l, d, def := onEarth(t, body(terrain(40, 1, hills), 0, fixed.Vec3{})), newDice(1), person(0, 0, 0)
	def.Character.ToppleSpeed = num(4)
	id := l.add(def)
	l.walk(id, 3, 1)
	l.run(0.5)
	l.run(4, l.keepsItsFooting("on hills", id), func() {
		s := l.state(id)
		s.Position, s.Velocity, s.Spin = s.Position.Add(d.vec(-0.002, 0.002)), s.Velocity.Add(d.vec(-0.02, 0.02)), d.vec(-0.02, 0.02)
		s.Rotation = fixed.QuatFromAxisAngle(d.vec(-1, 1), num(0.005)).Mul(s.Rotation)
		l.ok(l.SetState(id, s))
	})
	l.near("the way it went", l.at(id).X.Float(), 13.35, 0.1)
}

// crowd has characters mill about on hills among crates, so that they crouch, jump and fall over.
func (l lab) crowd() {
	l.add(body(terrain(16, 2, hills), 0, fixed.Vec3{}))
	l.add(block(-2, -1, -2, 2, 0.2, 2))
	l.add(moving(car(0, 1, -14), 0, 0, 15))
	d := newDice(6)
	for i := range 140 {
		def := person(float64(i%12-6), 1, float64(i/12-6))
		if def.Character.ToppleSpeed = fixed.FromInt(i % 2 * 3); i%7 == 0 {
			def.Character, def.Shapes[0].Geometry, def.Mass = nil, anyGeometry(d), num(20)
			def.LockPosition, def.LockRotation = physics.Axes(i%2), physics.Axes(i/7%8)
			l.add(def)
			continue
		}
		l.ok(l.SetCharacterControls(l.add(def), physics.CharacterControls{Velocity: d.vec(-3, 3), Turn: d.between(-1, 1), Crouch: i%5 == 0}))
	}
}

// BenchmarkCrowd steps 100 characters, or 100 cars, that go round circles on hills.
func BenchmarkCrowd(b *testing.B) {
	for _, name := range []string{"characters", "cars"} {
		b.Run(name, func(b *testing.B) {
			l := onEarth(b, body(terrain(200, 1, hills), 0, fixed.Vec3{}))
			var walkers []physics.BodyID
			for i := range 100 {
				x, z := float64(i%10*16-72), float64(i/10*16-72)
				if name == "cars" {
					l.drive(l.add(car(x, 2, z)), 0.25, 1, 0)
				} else {
					walkers = append(walkers, l.add(person(x, 1, z)))
				}
			}
			step := func() {
				sin, cos := fixed.Ratio(int64(l.Stats().Steps), 60).SinCos()
				for _, id := range walkers {
					_ = l.SetCharacterControls(id, physics.CharacterControls{Velocity: fixed.Vec3{X: 5 * sin, Z: 5 * cos}})
				}
				l.Step()
			}
			for range 120 {
				step()
			}
			for b.Loop() {
				step()
			}
		})
	}
}

// TestWanderersNeverSinkOrStick sends characters of all sizes, at all step rates, at random over hills strewn with blocks.
func TestWanderersNeverSinkOrStick(t *testing.T) {
	ground := body(terrain(40, 2, hills), 0, fixed.Vec3{})
	for seed := range seedCount(30) {
		d, config := newDice(seed), physics.DefaultConfig()
		config.StepRate = []int{30, 60, 120}[seed%3]
		l, def := newLab(t, config, ground), person(0, 4, 0)
		for range 60 {
			rock := body(physics.Box{Size: d.vec(0.2, 2.5)}, 0, d.vec(-8, 8).Mul(vec(1, 0, 1)))
			rock.Position.Y, rock.Rotation = hills(rock.Position.X, rock.Position.Z), [...]fixed.Quat{{}, d.rotation()}[d.intn(2)]
			l.add(rock)
		}
		shape := physics.Capsule{Radius: d.between(0.2, 0.5), Length: d.between(0.4, 1.4)}
		def.Shapes[0].Geometry = shape
		id, inner := l.add(def), physics.Capsule{Radius: shape.Radius / 2, Length: shape.Length}
		l.run(1.5)
		for range 25 {
			l.ok(l.SetCharacterControls(id, physics.CharacterControls{Velocity: d.vec(-5, 5).Sub(l.at(id).Scale(fixed.Half))}))
			if d.intn(4) == 0 {
				must(l.Jump(id, num(5)))
			}
			l.run(0.6, func() {
				if in := must(l.AppendOverlaps(nil, inner, physics.Pose{Position: l.at(id)}, physics.Filter{Ignore: id})); len(in) > 0 || l.speed(id) > 20 {
					t.Fatalf("seed %d, step %d: it is deep in %v, at %.1f m/s", seed, l.Stats().Steps, in, l.speed(id))
				}
			})
		}
		l.walk(id, 0, 0)
		l.expect(fmt.Sprintf("seed %d: it ends asleep on its feet", seed), l.sleepsWithin(5) && l.stance(id).Grounded())
	}
}

func TestABallBouncesOffACharacter(t *testing.T) {
	l := onEarth(t, floor(), person(0, 0, 0))
	ball := l.add(surfaced(moving(body(sphere(0.11), 0.4, vec(-2, 1, 0)), 10, 0, 0), 0.6, 0.8))
	l.run(0.3)
	l.near("its speed back", l.state(ball).Velocity.X.Float(), -8, 0.2)
}

func TestACharacterRollsASmallBallAtItsOwnSpeed(t *testing.T) {
	l := onEarth(t, floor())
	ball := l.add(body(sphere(0.11), 0.4, vec(1, 0.11, 0)))
	l.walk(l.add(person(0, 0, 0)), 3, 0)
	l.run(1.5)
	l.near("the ball's speed", l.speed(ball), 3, 0.1)
}
