package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/physics"
)

// eachSeed runs a subtest, named for its seed, for each of count seeds, or a fifth of them with -short.
func eachSeed(t *testing.T, count uint64, test func(t *testing.T, d dice)) {
	if testing.Short() {
		count = (count + 4) / 5
	}
	for seed := range count {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { test(t, newDice(seed)) })
	}
}

// totals is what the laws of motion keep.
type totals struct {
	energy                    float64
	momentum, angularMomentum geom.Vec3
}

// totals sums over the dynamic bodies, which must be boxes and spheres.
func (l lab) totals() (sum totals) {
	config := l.Config()
	pull := geom.Vec3(config.Gravity.Floats())
	for _, id := range l.AppendBodies(nil) {
		def, _ := l.Def(id)
		if def.Kind != physics.Dynamic {
			continue
		}
		var gyration geom.Vec3
		switch g := def.Shapes[0].Geometry.(type) {
		case physics.Sphere:
			gyration = geom.Vec3{1, 1, 1}.Scale(0.4 * g.Radius.Mul(g.Radius).Float())
		case physics.Box:
			s := g.Size.Mul(g.Size).Floats()
			gyration = geom.Vec3{s[1] + s[2], s[0] + s[2], s[0] + s[1]}.Scale(1.0 / 12)
		}
		mass, at, rotation := def.Mass.Float(), geom.Vec3(def.Position.Floats()), geom.Quat(def.Rotation.Floats())
		// A body's velocity is that of the middle of its last substep.
		velocity := geom.Vec3(def.Velocity.Floats()).Add(pull.Scale(0.5 / float64(config.StepRate*config.Substeps)))
		spin := rotation.Inverse().Rotate(def.Spin.Floats())
		turning := geom.Vec3{spin[0] * gyration[0], spin[1] * gyration[1], spin[2] * gyration[2]}
		sum.energy += mass * (velocity.Dot(velocity)/2 + spin.Dot(turning)/2 - pull.Dot(at))
		sum.momentum = sum.momentum.Add(velocity.Scale(mass))
		sum.angularMomentum = sum.angularMomentum.Add(at.Cross(velocity).Add(rotation.Rotate(turning)).Scale(mass))
	}
	return sum
}

// room adds the walls of a cube, 6 m wide, that stands on the origin.
func (l lab) room(friction float64) {
	for _, side := range []float64{-3.5, 3.5} {
		l.add(surfaced(body(box(1, 8, 8), 0, vec(side, 3, 0)), friction, 0))
		l.add(surfaced(body(box(8, 1, 8), 0, vec(0, 3+side, 0)), friction, 0))
		l.add(surfaced(body(box(8, 8, 1), 0, vec(0, 3, side)), friction, 0))
	}
}

// swarm adds twelve bodies, of masses from 1 to 10 kg, that head for the middle of the room.
func (l lab) swarm(d dice, geometry func(d dice) physics.Geometry, friction, restitution float64) {
	for i := range 12 {
		off := vec(float64(i%3-1)*1.9, float64(i/3%2*2-1), float64(i/6*2-1)).Add(d.vec(-0.1, 0.1))
		def := turned(body(geometry(d), 1, off.Add(vec(0, 3, 0))), d.rotation())
		def.Mass, def.Velocity, def.Spin = d.between(1, 10), d.vec(-3, 3).Sub(off.Scale(fixed.Two)), d.vec(-3, 3)
		l.add(surfaced(def, friction, restitution))
	}
}

func anyBall(d dice) physics.Geometry { return physics.Sphere{Radius: d.between(0.2, 0.5)} }

func anyBallOrBox(d dice) physics.Geometry {
	return [...]physics.Geometry{anyBall(d), anyBox(d)}[d.intn(2)]
}

func anyConfig(d dice) physics.Config {
	return physics.Config{Gravity: vec(0, -gravity*float64(d.intn(2)), 0), StepRate: []int{30, 60, 60, 120}[d.intn(4)]}
}

func TestElasticBodiesKeepTheirEnergy(t *testing.T) {
	// A box turns within a step while its contacts do not, so each blow errs a little either way.
	for name, c := range map[string]struct {
		geometry  func(dice) physics.Geometry
		tolerance float64
	}{"balls": {anyBall, 0.0001}, "mixed": {anyBallOrBox, 0.03}} {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, 20, func(t *testing.T, d dice) {
				l := newLab(t, anyConfig(d))
				l.room(0)
				l.swarm(d, c.geometry, 0, 1)
				before := l.totals().energy
				l.run(10)
				l.near("the energy over that of the start", l.totals().energy/before, 1, c.tolerance)
			})
		})
	}
}

func TestContactsAddNoEnergy(t *testing.T) {
	eachSeed(t, 60, func(t *testing.T, d dice) {
		l := newLab(t, anyConfig(d))
		friction := []float64{0, 0.3, 1.5}[d.intn(3)]
		l.room(friction)
		l.swarm(d, anyBallOrBox, friction, []float64{0, 0.5, 0.9}[d.intn(3)])
		start := l.totals().energy
		least, rise := start, 0.0
		l.run(5, func() {
			energy := l.totals().energy
			least, rise = min(least, energy), max(rise, energy-least)
		})
		l.near("the greatest rise, over the energy of the start,", rise/start, 0, 0.01)
	})
}

func TestASwarmKeepsItsMomentum(t *testing.T) {
	eachSeed(t, 40, func(t *testing.T, d dice) {
		l := inSpace(t)
		// Only a ball's inertia is the same however it turns.
		geometry, balls := anyBallOrBox, d.intn(2) == 0
		if balls {
			geometry = anyBall
		}
		l.swarm(d, geometry, d.between(0, 1).Float(), d.between(0, 1).Float())
		before := l.totals()
		l.run(2)
		after := l.totals()
		l.expect("some collide", after.energy < 0.99*before.energy)
		l.near("the change of momentum", after.momentum.Dist(before.momentum), 0, 0.01)
		if balls {
			l.near("the change of angular momentum", after.angularMomentum.Dist(before.angularMomentum), 0, 5)
		}
	})
}

// rebound drops a body whose centre rests 0.5 m up, and returns the top of its first bounce over the drop.
func (l lab) rebound(geometry physics.Geometry, drop, restitution float64) float64 {
	id := l.add(surfaced(body(geometry, 1, vec(0.3, 0.5+drop, 0.1)), 0.6, restitution))
	bounced, top := false, 0.0
	l.run(2.5*math.Sqrt(2*drop/gravity), func() {
		if bounced = bounced || l.state(id).Velocity.Y > 0; bounced {
			top = max(top, l.at(id).Y.Float()-0.5)
		}
	})
	return top / drop
}

func TestABounceReachesTheSquareOfItsRestitution(t *testing.T) {
	sunk := floor()
	sunk.Position.Y = num(-1.5)
	for name, ground := range map[string][]physics.BodyDef{
		"box": {floor()}, "mesh": {body(terrain(4, 1, flat), 0, fixed.Vec3{})}, "crate": {sunk, body(box(3, 1, 3), 20, vec(0, -0.5, 0))},
	} {
		tolerance := 0.005
		if name == "crate" {
			tolerance = 0.04 // the floor is a spring, and gives under it
		}
		t.Run(name, func(t *testing.T) {
			eachSeed(t, 20, func(t *testing.T, d dice) {
				l, restitution := onEarth(t, ground...), d.between(0.3, 1).Float()
				geometry := [...]physics.Geometry{sphere(0.5), box(1, 1, 1)}[d.intn(2)]
				l.near(fmt.Sprintf("the rebound of a %T", geometry), l.rebound(geometry, d.between(0.2, 8).Float(), restitution), restitution*restitution, tolerance)
			})
		})
	}
}

func TestABlowPassesAlongARowOfBalls(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, d dice) {
		l, speed := inSpace(t), []float64{0.2, 1, 8}[d.intn(3)]
		spacing, sign := 0.2+0.005*float64(d.intn(3)), float64(d.intn(2)*2-1)
		var row []physics.BodyID
		for i := range 5 {
			row = append(row, l.add(surfaced(body(sphere(0.1), 1, vec(sign*spacing*float64(i), 0, 0)), 0, 1)))
		}
		cue := l.add(surfaced(moving(body(sphere(0.1), 1, vec(-sign*d.between(0.25, 0.4).Float(), 0, 0)), sign*speed, 0, 0), 0, 1))
		l.run(2)
		l.near("the speed of the last", l.speed(row[4]), speed, 0.001)
		for _, id := range append(row[:4], cue) {
			l.near("the speed of another", l.speed(id), 0, 0.001)
		}
	})
}

func TestABounceIsAContact(t *testing.T) {
	l := inSpace(t, floor(), surfaced(moving(body(sphere(0.5), 2, vec(0, 0.52, 0)), 0, -10, 0), 0, 0.5))
	l.Step()
	if events := l.Events(); len(events) != 1 || events[0].Kind != physics.ContactBegan {
		t.Fatalf("the events are %v", events)
	}
	l.near("its impulse", l.Events()[0].Impulse.Float(), 30, 0.01)
}

func TestASlidingCrateLandsFlat(t *testing.T) {
	l := onEarth(t, floor())
	id := l.add(surfaced(moving(crate(0, 2, 0), 9, 0, 0), 0.6, 0.3))
	l.run(3, func() { l.near("its uprightness", l.upright(id), 1, 0.001) })
}

func TestBouncyBodiesComeToRest(t *testing.T) {
	eachSeed(t, 15, func(t *testing.T, d dice) {
		l := onEarth(t)
		l.room(0.6)
		l.swarm(d, anyBox, 0.6, d.between(0.2, 0.9).Float())
		l.run(20)
		l.expect("all sleep", l.Stats().Awake == 0)
	})
}

func TestABodyIsRigidAlongALockedAxis(t *testing.T) {
	eachSeed(t, 40, func(t *testing.T, d dice) {
		paddle := body(box(0.2, 4, 4), 1, fixed.Vec3{})
		paddle.LockPosition, paddle.LockRotation = physics.AxisX, physics.AllAxes
		restitution, speed := 0.8*float64(d.intn(2)), d.between(1, 8).Float()
		ball := surfaced(moving(body(sphere(0.2), []float64{0.1, 1, 10, 100}[d.intn(4)], vec(-0.5, 0, 0)), speed, 1, 0), 0, restitution)
		defs := []physics.BodyDef{paddle, ball}
		first := d.intn(2)
		l := inSpace(t)
		ids := [2]physics.BodyID{l.add(defs[first]), l.add(defs[1-first])}
		l.run(0.5, func() { l.expect("the ball does not sink in", l.at(ids[1-first]).X < num(-0.297)) })
		l.nearVec("its velocity", l.state(ids[1-first]).Velocity, vec(-restitution*speed, 1, 0), 0.01)
		l.nearVec("the paddle", l.at(ids[first]), fixed.Vec3{}, 0)
	})
}
