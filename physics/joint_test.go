package physics_test

import (
	"math"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

func anchor(x, y, z float64) physics.Pose { return physics.Pose{Position: vec(x, y, z)} }

func (l lab) post() physics.BodyID { return l.add(physics.BodyDef{Kind: physics.Static}) }

func TestPendulumsKeepTime(t *testing.T) {
	const length, angle = 2, 0.1
	for _, def := range []physics.JointDef{
		{Kind: physics.BallJoint, FrameB: anchor(0, length, 0)},
		{Kind: physics.HingeJoint, FrameB: anchor(0, length, 0)},
		{Kind: physics.DistanceJoint, Min: num(length), Max: num(length)},
		{Kind: physics.DistanceJoint, Max: num(length)},
	} {
		l := onEarth(t)
		start := turn(1, 0, 0, angle).Rotate(vec(0, -length, 0))
		def.A, def.B = l.post(), l.add(turned(body(sphere(0.1), 1, start), turn(1, 0, 0, angle)))
		l.join(def)
		l.run(2 * 2 * math.Pi * math.Sqrt(length/gravity))
		l.nearVec("the bob after two periods", l.at(def.B), start, 0.005)
	}
}

func TestARopeGoesSlackAndAStrutDoesNot(t *testing.T) {
	for least, want := range map[float64]float64{0: -3, 1: 1} {
		l := onEarth(t)
		id := l.add(body(sphere(0.1), 1, vec(0, 2, 0)))
		l.join(physics.JointDef{Kind: physics.DistanceJoint, A: l.post(), B: id, Min: num(least), Max: num(3)})
		l.run(2)
		l.nearVec("the weight", l.at(id), vec(0, want, 0), 0.002)
	}
}

func TestHingeMotorAndLimits(t *testing.T) {
	l := inSpace(t)
	door := l.add(body(box(2, 0.1, 1), 30, vec(0, 0, 0.5))) // a moment of 10.025 about the hinge
	hinge := l.join(physics.JointDef{
		Kind: physics.HingeJoint, A: l.post(), B: door, FrameB: anchor(0, 0, -0.5),
		Limited: true, Min: num(-3), Max: num(2), Motor: physics.Motor{Speed: fixed.One, MaxTorque: num(10.025)},
	})
	angle := func() float64 { a, _ := l.HingeAngle(hinge); return a.Float() }
	l.run(0.5)
	l.nearVec("the spin while the torque limits it", l.state(door).Spin, vec(0.5, 0, 0), 0.01)
	l.run(1)
	l.nearVec("the spin at the motor's speed", l.state(door).Spin, vec(1, 0, 0), 0.001)
	l.run(3)
	l.near("the angle at the upper limit", angle(), 2, 0.002)
	l.ok(l.SetMotor(hinge, physics.Motor{Speed: num(-20), MaxTorque: num(1000)}))
	l.run(2, func() { l.expect("it never passes the limit", angle() > -3.02) })
	l.near("the angle at the lower limit", angle(), -3, 0.005)
	l.near("the distance from the hinge", l.at(door).Len().Float(), 0.5, 0.001)
}

func TestAFixedJointHoldsABeamOut(t *testing.T) {
	l := onEarth(t)
	rotation := turn(0, 1, 0, 1)
	beam := l.add(body(box(4, 0.2, 0.2), 50, vec(3, 1, 1))) // out of place
	id := l.join(physics.JointDef{Kind: physics.FixedJoint, A: l.post(), B: beam, FrameA: physics.Pose{Rotation: rotation}, FrameB: anchor(-2, 0, 0)})
	l.run(3)
	l.nearVec("the beam", l.at(beam), rotation.Rotate(vec(2, 0, 0)), 0.002)
	l.expect("it sleeps", l.state(beam).Asleep)
	l.ok(l.RemoveJoint(id))
	l.run(1)
	l.expect("it falls once freed", l.at(beam).Y < num(-4))
}

func TestAChainHoldsAWeightAndGainsNoEnergy(t *testing.T) {
	for weight, stretch := range map[float64]float64{1: 0.25, 10: 0.5, 100: 1.2} {
		l := onEarth(t)
		links := l.chain(20, weight, 0)
		longest, most := 0.0, 0.0
		l.run(10, func() {
			longest = max(longest, l.at(links[len(links)-1]).Len().Float())
			energy := 0.0
			for _, id := range links {
				energy += l.Mass(id).Float() * (gravity*l.at(id).Y.Float() + l.speed(id)*l.speed(id)/2)
			}
			most = max(most, energy)
		})
		l.near("the greatest length", longest, 9.75, stretch)
		l.near("the most energy, in joules,", most, 0, 0)
	}
}

func TestJoinedBodiesCollideOnlyIfAsked(t *testing.T) {
	for _, collide := range []bool{false, true} {
		l := inSpace(t)
		a, b := l.add(crate(0, 0, 0)), l.add(crate(0.9, 0, 0))
		id := l.join(physics.JointDef{Kind: physics.DistanceJoint, A: a, B: b, Max: num(5), Collide: collide})
		l.run(1)
		l.expect("they part just when they collide", l.at(a).Dist(l.at(b)) > num(0.99) == collide)
		l.ok(l.RemoveJoint(id))
		l.run(1)
		l.expect("they part without the joint", l.at(a).Dist(l.at(b)) > num(0.99))
	}
}

func TestJointsShareWakingAndGoWithTheirBodies(t *testing.T) {
	l := inSpace(t)
	asleep := func(def physics.BodyDef) physics.BodyDef { def.Asleep = true; return def }
	a, b := l.add(asleep(crate(0, 0, 0))), l.add(asleep(crate(3, 0, 0)))
	id := l.join(physics.JointDef{Kind: physics.BallJoint, A: a, B: b, FrameA: anchor(3, 0, 0)})
	l.Step()
	l.expect("a joint that is met wakes nothing", len(l.AppendActive(nil)) == 0)
	l.ok(l.ApplyImpulse(a, vec(-20, 0, 0)))
	l.Step()
	l.near("the towed speed", l.speed(b), 1, 0.01)
	l.ok(l.RemoveBody(a))
	_, exists := l.Joint(id)
	l.expect("the joint is gone", !exists && len(l.AppendJoints(nil)) == 0)
}

func TestAWeldedBeamStopsSwaying(t *testing.T) {
	l := onEarth(t)
	last, frame := l.post(), physics.Pose{}
	for i := range 5 {
		piece := l.add(body(box(1, 0.3, 0.3), 5, vec(0.5+float64(i), 0, 0)))
		l.join(physics.JointDef{Kind: physics.FixedJoint, A: last, B: piece, FrameA: frame, FrameB: anchor(-0.5, 0, 0)})
		last, frame = piece, anchor(0.5, 0, 0)
	}
	l.run(5)
	l.near("the sag of its end", l.at(last).Y.Float(), 0, 0.15)
	l.expect("it sleeps", l.state(last).Asleep)
}

func TestACartOnMotorsRunsStraight(t *testing.T) {
	l := onEarth(t, floor())
	cart := l.add(body(box(1.2, 0.3, 3), 300, vec(0, 0.4, 0)))
	for i := range 4 {
		x, z := float64(i%2)*2-1, float64(i/2)*2.4-1.2
		wheel := l.add(body(sphere(0.4), 15, vec(x, 0.4, z)))
		l.join(physics.JointDef{Kind: physics.HingeJoint, A: cart, B: wheel, FrameA: anchor(x, 0, z), Motor: physics.Motor{Speed: num(100), MaxTorque: num(150)}})
	}
	l.run(12)
	l.nearVec("the velocity", l.state(cart).Velocity, vec(0, 0, 40), 0.05)
}

func TestARagDollFallsAndSleeps(t *testing.T) {
	for seed := range uint64(4) {
		l, d := onEarth(t, floor()), newDice(seed)
		torso := l.add(body(box(0.4, 0.6, 0.2), 30, vec(0, 2, 0)))
		for i := range 4 {
			x, y := float64(i%2)*0.6-0.3, float64(i/2)*0.6-0.3
			def := body(capsule(0.06, 0.3), 3, vec(x, 1.8+y, 0))
			def.Velocity = d.vec(-3, 3)
			upper, lower := l.add(def), l.add(body(capsule(0.05, 0.3), 1.5, vec(x, 1.4+y, 0)))
			l.join(physics.JointDef{Kind: physics.BallJoint, A: torso, B: upper, FrameA: anchor(x, y, 0), FrameB: anchor(0, 0.2, 0)})
			l.join(physics.JointDef{
				Kind: physics.HingeJoint, A: upper, B: lower, FrameA: anchor(0, -0.2, 0), FrameB: anchor(0, 0.2, 0), Limited: true, Max: num(2.3),
			})
		}
		l.run(20)
		l.expect("it lies asleep", l.Stats().Awake == 0 && l.at(torso).Y < num(0.4))
	}
}
