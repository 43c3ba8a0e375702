package physics_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

func spinning(def physics.BodyDef, kind physics.BodyKind, spin fixed.Vec3) physics.BodyDef {
	def.Kind, def.Spin = kind, spin
	return def
}

// placeOn returns where a body is in another's frame.
func (l lab) placeOn(support, id physics.BodyID) fixed.Vec3 {
	s := l.state(support)
	return s.Rotation.Inverse().Rotate(l.at(id).Sub(s.Position))
}

func TestARiderKeepsItsPlaceOnATurningSupport(t *testing.T) {
	eachSeed(t, 30, func(t *testing.T, d dice) {
		l := newLab(t, physics.Config{Gravity: vec(0, -gravity, 0), StepRate: []int{30, 60, 120}[d.intn(3)]})
		spin, radius := fixed.Vec3{Y: d.between(-1, 1)}, d.between(0.5, 3)
		rider := spinning(body([...]physics.Geometry{box(1, 1, 1), prism(6, 0.6, 1)}[d.intn(2)], 10, fixed.Vec3{X: radius, Y: fixed.Half}), physics.Dynamic, spin)
		rider.Velocity = spin.Cross(rider.Position)
		// Either body may come first in the pair.
		var id physics.BodyID
		if d.intn(2) == 0 {
			id = l.add(rider)
		}
		kind := physics.BodyKind(d.intn(2))
		table := l.add(spinning(body(box(10, 1, 10), 200, vec(0, -0.5, 0)), kind, spin))
		if kind == physics.Dynamic {
			l.add(surfaced(body(box(20, 1, 20), 0, vec(0, -1.5, 0)), 0, 0))
		}
		if id == (physics.BodyID{}) {
			id = l.add(rider)
		}
		l.run(2)
		from, turning := l.placeOn(table, id), l.state(table).Spin
		l.run(30)
		l.nearVec("its place", l.placeOn(table, id), from, 0.02)
		l.nearVec("the table's spin", l.state(table).Spin, turning, 0.005)
	})
}

func TestASmallRiderKeepsItsPlaceOnAMotorisedTable(t *testing.T) {
	l, spin := onEarth(t), vec(0, 0.5, 0)
	table := l.add(spinning(body(box(30, 1, 30), 1000, vec(0, -0.5, 0)), physics.Dynamic, spin))
	hub := physics.Pose{Rotation: turn(0, 0, 1, math.Pi/2)}
	l.join(physics.JointDef{
		Kind: physics.HingeJoint, A: l.post(), B: table, FrameA: physics.Pose{Position: vec(0, -0.5, 0), Rotation: hub.Rotation}, FrameB: hub,
		Motor: physics.Motor{Speed: spin.Y, MaxTorque: num(1e6)},
	})
	id := l.add(spinning(moving(body(box(0.1, 0.1, 0.1), 0.1, vec(10, 0.05, 0)), 0, 0, -5), physics.Dynamic, spin))
	l.run(3)
	from := l.placeOn(table, id)
	l.run(20)
	l.nearVec("its place", l.placeOn(table, id), from, 0.02)
}

func TestARiderKeepsItsPlaceOnARockingDeck(t *testing.T) {
	l := onEarth(t)
	deck, id := l.add(spinning(body(box(20, 1, 20), 1, vec(0, -0.5, 0)), physics.Kinematic, fixed.Vec3{})), l.add(crate(4, 0.5, 2))
	l.run(1)
	from, time := l.placeOn(deck, id), 0.0
	l.run(60, func() {
		s := l.state(deck)
		time += 1.0 / 60
		s.Spin, s.Asleep = vec(0, 0, 0.25*math.Cos(time*1.5)*min(time/4, 1)), false
		l.ok(l.SetState(deck, s))
	})
	l.nearVec("its place", l.placeOn(deck, id), from, 0.02)
}

func TestARiderKeepsItsPlaceInADrum(t *testing.T) {
	wall := spinning(body(box(4, 1, 4), 1, fixed.Vec3{}), physics.Kinematic, vec(0, 0, 1))
	wall.Shapes[0].Offset.Position, wall.CenterOfMass = vec(0, -10.5, 0), &fixed.Vec3{}
	l := inSpace(t)
	drum, id := l.add(wall), l.add(spinning(moving(crate(0, -9.5, 0), 9.5, 0, 0), physics.Dynamic, wall.Spin))
	l.run(3)
	from := l.placeOn(drum, id)
	l.run(30)
	l.nearVec("its place", l.placeOn(drum, id), from, 0.03)
}

// swing makes a bat, 2 m long and 4 cm thick, that spins about y toward a small body in its way.
// It returns how long the bat takes to get there.
func (l lab) swing(d dice, spin float64, target physics.BodyDef) (bat, id physics.BodyID, radius, seconds float64) {
	angle, radius := d.between(0.5, 2.5).Float(), d.between(0.45, 0.9).Float()
	target.Position = turn(0, 1, 0, angle).Rotate(vec(radius, 0, 0))
	kind := physics.BodyKind(d.intn(2))
	if target.Kind == physics.Static {
		kind = physics.Dynamic
	}
	def := spinning(surfaced(body(box(2, 0.2, 0.04), 500, fixed.Vec3{}), 0, 0), kind, vec(0, spin, 0))
	if d.intn(2) == 0 {
		return l.add(def), l.add(target), radius, angle / spin
	}
	id = l.add(target)
	return l.add(def), id, radius, angle / spin
}

func TestASpinningBatStrikesWhatIsInItsWay(t *testing.T) {
	eachSeed(t, 300, func(t *testing.T, d dice) {
		l, spin, restitution := inSpace(t), d.between(10, 490).Float(), float64(d.intn(2))
		if restitution > 0 {
			spin /= 2 // or the ball would pass the speed limit
		}
		_, ball, radius, seconds := l.swing(d, spin, surfaced(body(sphere(0.05), 0.1, fixed.Vec3{}), 0, restitution))
		start := l.at(ball)
		l.run(seconds + 1.5/60)
		velocity, way := l.state(ball).Velocity, vec(0, 1, 0).Cross(start).Normalize()
		l.expect(fmt.Sprintf("at %.0f rad/s, the ball leaves at %.1f, ahead of the bat", spin, velocity.Floats()), velocity.Normalize().Dot(way) > num(0.3))
		ratio := l.speed(ball) / (spin * radius)
		if restitution > 0 {
			l.near("its speed over the bat's", ratio, 2, 0.1)
		} else {
			l.expect(fmt.Sprintf("at %.0f rad/s its speed over the bat's, %.2f, is at least 1", spin, ratio), ratio > 0.95 && ratio < 1.5/radius)
		}
	})
}

func TestAFlipperStrikesFromRest(t *testing.T) {
	eachSeed(t, 200, func(t *testing.T, d dice) {
		l, speed, angle := inSpace(t), d.between(10, 120).Float(), d.between(0.15, 2).Float()
		radius, aboutZ := d.between(0.4, 0.9).Float(), turn(0, 1, 0, -math.Pi/2)
		flipper := l.add(body(box(1, 0.04, 0.2), 10, vec(0.5, 0, 0)))
		ball := l.add(body(sphere(0.05), 0.1, turn(0, 0, 1, angle).Rotate(vec(radius, 0, 0))))
		hinge := l.join(physics.JointDef{
			Kind: physics.HingeJoint, A: l.post(), B: flipper,
			FrameA: physics.Pose{Rotation: aboutZ}, FrameB: physics.Pose{Position: vec(-0.5, 0, 0), Rotation: aboutZ},
		})
		l.run(1)
		l.ok(l.SetMotor(hinge, physics.Motor{Speed: num(speed), MaxTorque: num(1e5)}))
		l.run(angle/speed + 2.0/60)
		l.expect(fmt.Sprintf("at %.0f rad/s the ball leaves as fast as the flipper, not at %.1f m/s", speed, l.speed(ball)), l.speed(ball) > 0.8*speed*radius)
	})
}

func TestASpinningBatMissesWhatItPasses(t *testing.T) {
	eachSeed(t, 50, func(t *testing.T, d dice) {
		l := inSpace(t, spinning(body(box(2, 0.2, 0.04), 50, fixed.Vec3{}), physics.BodyKind(d.intn(2)), fixed.Vec3{Y: d.between(15, 490)}))
		beyond, above := l.add(body(sphere(0.05), 0.1, vec(0, 0, 1.06))), l.add(body(sphere(0.05), 0.1, vec(0, 0.155, -0.6)))
		l.run(0.5)
		l.near("the speed of a ball past the tip", l.speed(beyond), 0, 0)
		l.near("the speed of one above", l.speed(above), 0, 0)
	})
}

func TestAPostStopsASpinningBat(t *testing.T) {
	eachSeed(t, 100, func(t *testing.T, d dice) {
		l, spin := inSpace(t), d.between(10, 490).Float()
		bat, _, _, seconds := l.swing(d, spin, body(capsule(0.02, 2), 0, fixed.Vec3{}))
		before := l.totals().energy
		l.run(seconds + 1.5/60)
		l.expect(fmt.Sprintf("at %.0f rad/s, it is knocked aside", spin), l.speed(bat) > 0.05*spin)
		l.near(fmt.Sprintf("at %.0f rad/s, the share of its energy left", spin), l.totals().energy/before, 0.35, 0.35)
	})
}

func TestASensorNoticesASpinningBat(t *testing.T) {
	eachSeed(t, 50, func(t *testing.T, d dice) {
		l, gate := inSpace(t), body(sphere(0.05), 0, fixed.Vec3{})
		gate.Shapes[0].Sensor = true
		_, _, _, seconds := l.swing(d, d.between(10, 490).Float(), gate)
		_, kinds := l.eventsOver(seconds + 1.5/60)
		l.expect("it enters", slices.Contains(kinds, physics.SensorEntered))
	})
}

func TestASpinningPuckGlidesOverTiles(t *testing.T) {
	eachSeed(t, 10, func(t *testing.T, d dice) {
		l := onEarth(t)
		for i := range 12 {
			l.add(body(box(1, 1, 4), 0, vec(float64(i), -0.5, 0)))
		}
		def := surfaced(body(prism(8, 0.2, 0.04), 1, vec(0, 0.02, 0)), 0, 0)
		def.Velocity.X, def.Spin.Y = d.between(1, 10), d.between(30, 200)
		id := l.add(def)
		l.run(1)
		l.nearVec("its velocity", l.state(id).Velocity, def.Velocity, 0.05)
	})
}

// playground has a turntable with riders, a bat that spins among balls, and bouncing bodies.
func (l lab) playground() {
	d := newDice(6)
	l.room(0.5)
	l.swarm(d, anyBallOrBox, 0.5, 0.8)
	l.add(spinning(body(box(2, 0.2, 0.04), 50, vec(0, 3, 0)), physics.Dynamic, vec(20, 200, 0)))
	l.add(spinning(body(box(8, 1, 8), 1, vec(20, 0, 0)), physics.Kinematic, vec(0, 0.5, 0)))
	l.add(crate(22, 1, 0))
	l.add(body(sphere(0.5), 1, vec(19, 1, 0)))
}
