package physics_test

import (
	"errors"
	"fmt"
	"math"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

// xDown is a joint's frame whose x axis points down.
func xDown(x, y, z float64) physics.Pose {
	return physics.Pose{Position: vec(x, y, z), Rotation: fixed.Quat{Z: -fixed.One, W: fixed.One}}
}

func TestASliderKeepsToItsRail(t *testing.T) {
	l, slope := onEarth(t), turn(0, 0, 1, -30*degree)
	cart := l.add(turned(body(box(1, 0.2, 3), 20, vec(0, 0, 1)), slope))
	id := l.join(physics.JointDef{
		Kind: physics.SliderJoint, A: l.post(), B: cart, FrameA: physics.Pose{Rotation: slope}, FrameB: anchor(0, 0, -1), Limited: true, Min: num(-1), Max: num(4),
	})
	offset := func() float64 { x, _ := l.SliderOffset(id); return x.Float() }
	l.run(1)
	l.near("the offset after a second", offset(), gravity/4, 0.015)
	l.run(2)
	l.nearVec("the cart at the stop", l.at(cart), slope.Rotate(vec(4, 0, 1)), 0.002)
	l.expect("it sleeps", l.state(cart).Asleep)
	l.ok(l.SetMotor(id, physics.Motor{Speed: num(-2), MaxTorque: num(20*gravity/2 - 1)}))
	l.run(1)
	l.near("the offset with a weak motor", offset(), 4, 0.002)
	l.ok(l.SetMotor(id, physics.Motor{Speed: num(-2), MaxTorque: num(5000)}))
	l.run(1)
	l.near("the offset with a strong one", offset(), 2, 0.02)
	def, _ := l.Joint(id)
	def.Min = fixed.One
	l.ok(l.SetJoint(id, def))
	l.run(2)
	l.near("the offset at a new stop", offset(), 1, 0.002)
}

func TestASliderBetweenFreeBodiesKeepsTheirMomentum(t *testing.T) {
	l := inSpace(t)
	a, b := l.add(crate(0, 0, 0)), l.add(moving(crate(2, 0, 0), 1, 2, 0))
	l.join(physics.JointDef{Kind: physics.SliderJoint, A: a, B: b})
	l.run(3)
	var linear, angular fixed.Vec3
	for _, s := range []physics.State{l.state(a), l.state(b)} {
		linear, angular = linear.Add(s.Velocity), angular.Add(s.Position.Cross(s.Velocity)).Add(s.Spin.Div(num(6)))
	}
	l.nearVec("the momentum", linear, vec(1, 2, 0), 0.002)
	l.nearVec("the angular momentum", angular, vec(0, 0, 4), 0.05)
	l.nearVec("B's place across the rail", l.within(a, b).Mul(vec(0, 1, 1)), fixed.Vec3{}, 0.001)
}

func TestAConeTwistJointKeepsWithinItsLimits(t *testing.T) {
	for seed := range uint64(10) {
		l, d := inSpace(t), newDice(seed)
		cone := d.between(0.2, 2)
		arm := l.add(body(box(1, 0.2, 0.2), 3, vec(0.5, 0, 0)))
		l.join(physics.JointDef{Kind: physics.ConeTwistJoint, A: l.post(), B: arm, FrameB: anchor(-0.5, 0, 0), Cone: cone, Limited: true, Min: num(-0.3), Max: num(0.6)})
		swing, least, most := 0.0, 0.0, 0.0
		for range 30 {
			torque := d.vec(-6, 6).Mul(vec(0.1, 1, 1))
			l.run(0.5, func() {
				l.ok(l.ApplyTorque(arm, l.state(arm).Rotation.Rotate(torque)))
				q := l.state(arm).Rotation
				twist := 2 * math.Atan(q.X.Float()/q.W.Float())
				swing, least, most = max(swing, math.Acos(q.Rotate(vec(1, 0, 0)).X.Float())), min(least, twist), max(most, twist)
			})
		}
		what := fmt.Sprintf("seed %d: ", seed)
		l.near(what+"the greatest swing", swing, cone.Float(), 0.02)
		l.near(what+"the least twist", least, -0.3, 0.05)
		l.near(what+"the greatest twist", most, 0.6, 0.05)
	}
}

func TestSpringsKeepTimeAndSagAsTheyShould(t *testing.T) {
	for _, def := range []physics.JointDef{
		{Kind: physics.DistanceJoint, Max: num(9)}, {Kind: physics.SliderJoint, FrameA: xDown(0, 0, 0), FrameB: xDown(0, 0, 0)},
	} {
		for _, mass := range []float64{0.01, 5000} {
			l := onEarth(t)
			def.A, def.B, def.Spring = l.post(), l.add(body(sphere(0.2), mass, vec(0, -2, 0))), physics.Spring{Frequency: fixed.One, Rest: fixed.Two}
			id, sag := l.join(def), gravity/(4*math.Pi*math.Pi)
			l.run(2.5)
			l.near("the bottom of the third bounce", l.at(def.B).Y.Float(), -2-2*sag, 0.005)
			def.Spring.Damping = fixed.One
			l.ok(l.SetJoint(id, def))
			l.run(4)
			l.near("the rest", l.at(def.B).Y.Float(), -2-sag, 0.001)
			l.expect("it sleeps", l.state(def.B).Asleep)
		}
	}
}

func TestSpringsTurnJointsBack(t *testing.T) {
	for _, def := range []physics.JointDef{{Kind: physics.HingeJoint}, {Kind: physics.ConeTwistJoint, Cone: fixed.Two}} {
		for _, frequency := range []float64{1, 100} {
			l := inSpace(t)
			def.A, def.B = l.post(), l.add(body(box(1, 0.5, 0.5), 3, vec(0.5, 0, 0)))
			def.FrameB, def.Spring = anchor(-0.5, 0, 0), physics.Spring{Frequency: num(frequency), Damping: fixed.One, Rest: fixed.Half}
			l.join(def)
			l.ok(l.ApplyImpulseAt(def.B, vec(0, 4, 3), vec(1, 0.2, 0)))
			l.run(4)
			l.near("the turn from its rest", 1-l.state(def.B).Rotation.Dot(turn(1, 0, 0, 0.5)).Abs().Float(), 0, 1e-6)
			l.expect("it sleeps", l.state(def.B).Asleep)
		}
	}
}

// breaks runs a world, and returns the JointBroke events.
func (l lab) breaks(seconds float64) (events []physics.Event) {
	l.run(seconds, func() {
		for _, e := range l.Events() {
			if e.Kind == physics.JointBroke {
				events = append(events, e)
			}
		}
	})
	return events
}

func TestAJointBreaksAtItsLoad(t *testing.T) {
	const weight = 10 * gravity
	for name, def := range map[string]physics.JointDef{
		"ball":   {Kind: physics.BallJoint, FrameB: anchor(0, 1, 0), BreakForce: num(weight)},
		"rope":   {Kind: physics.DistanceJoint, Max: fixed.One, BreakForce: num(weight)},
		"slider": {Kind: physics.SliderJoint, FrameA: xDown(0, 0, 0), FrameB: xDown(0, 0, 0), Limited: true, Max: fixed.One, BreakForce: num(weight)},
		"beam":   {Kind: physics.FixedJoint, FrameA: anchor(2, -1, 0), FrameB: anchor(2, 0, 0), BreakTorque: num(2 * weight)},
		"hinge":  {Kind: physics.HingeJoint, FrameA: anchor(0, -1, 2), FrameB: anchor(0, 0, 2), Limited: true, Max: fixed.One, BreakTorque: num(2 * weight)},
	} {
		for mass, holds := range map[float64]bool{9.5: true, 10.5: false} {
			l := onEarth(t)
			def.A, def.B = l.post(), l.add(body(box(1, 1, 1), mass, vec(0, -1, 0)))
			id := l.join(def)
			events := l.breaks(1)
			_, exists := l.Joint(id)
			l.expect(fmt.Sprintf("the %s holds %v kg: %v", name, mass, holds), exists == holds && (len(events) == 0) == holds)
			if len(events) > 0 {
				l.expect("one event names it", len(events) == 1 && events[0].Joint == id && events[0].A == def.A && events[0].B == def.B)
			}
		}
	}
}

func TestWhatSmashesAJointGoesOnItsWay(t *testing.T) {
	l := inSpace(t)
	plank, ball := l.add(body(box(2, 2, 0.1), 10, fixed.Vec3{})), l.add(moving(body(sphere(0.5), 90, vec(0, 0, -3)), 0, 0, 20))
	l.join(physics.JointDef{Kind: physics.FixedJoint, A: l.post(), B: plank, BreakForce: num(1000)})
	l.expect("it breaks", len(l.breaks(0.5)) == 1)
	l.near("the ball's speed", l.speed(ball), 18, 0.2)
}

// ragdoll adds a person of eleven parts, standing with its feet at a point.
func (l lab) ragdoll(at, velocity fixed.Vec3) (parts []physics.BodyID) {
	part := func(geometry physics.Geometry, mass, x, y float64) physics.BodyID {
		def := body(geometry, mass, at.Add(vec(x, y, 0)))
		def.Velocity = velocity
		parts = append(parts, l.add(def))
		return parts[len(parts)-1]
	}
	link := func(def physics.JointDef, a, b physics.BodyID, x, y float64) {
		frame := func(id physics.BodyID) physics.Pose {
			pose := physics.Pose{Position: at.Add(vec(x, y, 0)).Sub(l.at(id))}
			if def.Kind == physics.ConeTwistJoint {
				pose.Rotation = xDown(0, 0, 0).Rotation
			}
			return pose
		}
		def.A, def.B, def.FrameA, def.FrameB, def.Limited, def.Motor.MaxTorque = a, b, frame(a), frame(b), true, fixed.One
		l.join(def)
	}
	socket := func(cone float64) physics.JointDef {
		return physics.JointDef{Kind: physics.ConeTwistJoint, Cone: num(cone), Min: -fixed.Half, Max: fixed.Half}
	}
	knee := physics.JointDef{Kind: physics.HingeJoint, Max: num(2.3)}
	hips, chest := part(box(0.32, 0.2, 0.2), 14, 0, 1.02), part(box(0.36, 0.36, 0.2), 22, 0, 1.32)
	link(socket(0.5), hips, chest, 0, 1.13)
	link(socket(0.7), chest, part(sphere(0.11), 5, 0, 1.65), 0, 1.52)
	for _, side := range []float64{-1, 1} {
		thigh, arm := part(capsule(0.07, 0.3), 8, 0.1*side, 0.7), part(capsule(0.045, 0.2), 2.5, 0.25*side, 1.32)
		link(socket(1.2), hips, thigh, 0.1*side, 0.92)
		link(knee, thigh, part(capsule(0.055, 0.35), 5, 0.1*side, 0.24), 0.1*side, 0.47)
		link(socket(1.6), chest, arm, 0.25*side, 1.46)
		link(knee, arm, part(capsule(0.04, 0.22), 1.5, 0.25*side, 1.02), 0.25*side, 1.17)
	}
	return parts
}

// widestJoint returns the greatest distance between the two ends of a joint.
func (l lab) widestJoint() (widest float64) {
	for _, id := range l.AppendJoints(nil) {
		def, _ := l.Joint(id)
		end := func(id physics.BodyID, frame physics.Pose) fixed.Vec3 {
			return l.at(id).Add(l.state(id).Rotation.Rotate(frame.Position))
		}
		widest = max(widest, end(def.A, def.FrameA).Dist(end(def.B, def.FrameB)).Float())
	}
	return widest
}

func TestARagdollFallsDownStairsAndSleeps(t *testing.T) {
	for seed := range seedCount(12) {
		l, d := onEarth(t, stairs(14, 0.22, 0.25, seed%2 == 0)...), newDice(seed)
		parts, widest := l.ragdoll(vec(0, 3.1, 5.3), d.vec(-1, 1).Add(vec(0, 1, -3))), 0.0
		l.ok(l.ApplyImpulse(parts[1], d.vec(-30, 30)))
		l.run(3, func() { widest = max(widest, l.widestJoint()) })
		what := fmt.Sprintf("seed %d: ", seed)
		l.near(what+"the widest joint on the way", widest, 0, 0.04)
		l.expect(what+"it sleeps", l.sleepsWithin(12))
		l.expect(what+"it lies far down the stairs", l.at(parts[0]).Y < fixed.Two && l.at(parts[0]).Y > 0)
		l.near(what+"the widest joint at rest", l.widestJoint(), 0, 0.005)
	}
}

// A ball joint that could break is solved by the general rows, and one that cannot by a quicker way.
func TestBothWaysOfSolvingABallJointAgree(t *testing.T) {
	for seed := range uint64(30) {
		var ends [2]physics.State
		for i, strength := range []fixed.Num{0, physics.MaxForce} {
			l, d := onEarth(t), newDice(seed)
			var ids [2]physics.BodyID
			for k := range ids {
				def := turned(body(anyGeometry(d), d.between(1, 100).Float(), d.vec(-0.2, 0.2)), d.rotation())
				def.Velocity, def.Spin = d.vec(-2, 2), d.vec(-2, 2)
				ids[k] = l.add(def)
			}
			at := func(id physics.BodyID) physics.Pose {
				return physics.Pose{Position: l.state(id).Rotation.Inverse().Rotate(vec(0.5, 0.2, 0).Sub(l.at(id)))}
			}
			l.join(physics.JointDef{Kind: physics.BallJoint, A: ids[0], B: ids[1], FrameA: at(ids[0]), FrameB: at(ids[1]), BreakForce: strength})
			l.run(1)
			ends[i] = l.state(ids[1])
		}
		onEarth(t).nearVec(fmt.Sprintf("seed %d: the body", seed), ends[0].Position, ends[1].Position, 0.001)
	}
}

func TestNewJointsAreChecked(t *testing.T) {
	l, old := inSpace(t, floor(), crate(0, 1, 0)), newLab(t, physics.Config{Revision: 1}, floor(), crate(0, 1, 0))
	ids, spring := l.AppendBodies(nil), physics.Spring{Frequency: fixed.One}
	for i, c := range []struct {
		world lab
		def   physics.JointDef
		want  error
	}{
		{l, physics.JointDef{Kind: physics.ConeTwistJoint}, physics.ErrInvalid},
		{l, physics.JointDef{Kind: physics.ConeTwistJoint, Cone: fixed.Pi}, physics.ErrRange},
		{l, physics.JointDef{Kind: physics.HingeJoint, Cone: fixed.One}, physics.ErrInvalid},
		{l, physics.JointDef{Kind: physics.BallJoint, Spring: spring}, physics.ErrInvalid},
		{l, physics.JointDef{Kind: physics.SliderJoint, Limited: true, Min: fixed.One}, physics.ErrRange},
		{l, physics.JointDef{Kind: physics.FixedJoint, BreakForce: -fixed.One}, physics.ErrRange},
		{old, physics.JointDef{Kind: physics.SliderJoint}, physics.ErrInvalid},
		{old, physics.JointDef{Kind: physics.HingeJoint, Spring: spring}, physics.ErrInvalid},
	} {
		c.def.A, c.def.B = ids[0], ids[1]
		if _, err := c.world.AddJoint(c.def); !errors.Is(err, c.want) {
			t.Errorf("joint %d gives %v, want %v", i, err, c.want)
		}
	}
}
