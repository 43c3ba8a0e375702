package physics_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

// slowScenes each have a body that is slow for long, and yet on its way somewhere else.
var slowScenes = map[string]func(l lab, d dice){
	"a ball on a gentle slope": func(l lab, d dice) {
		l.add(turned(floor(), turn(0, 0, 1, d.between(0.002, 0.02).Float())))
		l.add(moving(body(sphere(0.2), 1, vec(0, 0.2, 0)), d.between(0, 0.1).Float(), 0, 0))
	},
	"a crate on ice": func(l lab, d dice) {
		l.add(turned(floor(), turn(0, 0, 1, d.between(0.0005, 0.005).Float())))
		l.add(surfaced(crate(0, 0.5, 0), 0, 0))
	},
	"a drifter": func(l lab, d dice) {
		def := moving(body(anyGeometry(d), 1, fixed.Vec3{}), d.between(0.001, 0.01).Float(), 0, 0)
		def.NoGravity = true
		l.add(def)
	},
	"two drifters that touch": func(l lab, d dice) {
		speed := d.between(0.01, 0.02).Float()
		for y := range 2 {
			def := moving(crate(0, float64(y), 0), speed, 0, 0)
			def.NoGravity = true
			l.add(def)
		}
	},
	"a long pendulum": func(l lab, d dice) {
		length := d.between(5, 50)
		bob := l.add(moving(body(sphere(0.1), 1, fixed.Vec3{Y: -length}), d.between(0.02, 0.2).Float(), 0, 0))
		l.join(physics.JointDef{Kind: physics.DistanceJoint, A: l.post(), B: bob, Min: length, Max: length})
	},
	"a mast near its balance": func(l lab, d dice) {
		lean := turn(1, 0, 0, d.between(0.0002, 0.002).Float())
		def := turned(body(box(0.2, 10, 0.2), 50, lean.Rotate(vec(0, 5, 0))), lean)
		l.join(physics.JointDef{Kind: physics.HingeJoint, A: l.post(), B: l.add(def), FrameB: anchor(0, -5, 0), Limited: true, Min: -fixed.One, Max: fixed.One})
	},
	"a slow motor": func(l lab, d dice) {
		door := l.add(body(box(0.1, 0.1, 2), 10, vec(0, 0, 1)))
		motor := physics.Motor{Speed: d.between(0.001, 0.01), MaxTorque: num(1000)}
		l.join(physics.JointDef{Kind: physics.HingeJoint, A: l.post(), B: door, FrameB: anchor(0, 0, -1), Motor: motor})
	},
	"boxes thrown on the floor": func(l lab, d dice) {
		l.add(floor())
		for i := range 4 {
			def := turned(body(anyBox(d), 5, vec(float64(20*i), 1.5, 0)), d.rotation())
			def.Velocity, def.Spin = d.vec(-2, 2), d.vec(-3, 3)
			l.add(def)
		}
	},
}

func TestSleepDoesNotChangeWhereABodyEndsUp(t *testing.T) {
	for name, build := range slowScenes {
		for seed := range seedCount(8) {
			sleepy, awake := onEarth(t), newLab(t, restless(1))
			for _, l := range []lab{sleepy, awake} {
				build(l, newDice(seed))
				l.run(15)
			}
			for _, id := range awake.AppendBodies(nil) {
				awake.nearVec(fmt.Sprintf("%s, seed %d: body %v", name, seed, id), sleepy.at(id), awake.at(id), 0.002)
			}
		}
	}
}

func TestABodyFallsInWeakGravity(t *testing.T) {
	l := newLab(t, physics.Config{Gravity: vec(0, -0.005, 0)}, floor())
	id := l.add(crate(0, 1, 0))
	l.run(20)
	l.near("the height", l.at(id).Y.Float(), 0.5, 0.001)
	l.expect("it sleeps there", l.state(id).Asleep)
}

func TestAStalledMotorSleeps(t *testing.T) {
	l := onEarth(t)
	door := l.add(body(box(0.1, 0.1, 2), 10, vec(0, 0, 1)))
	motor := physics.Motor{Speed: fixed.One, MaxTorque: num(1000)}
	l.join(physics.JointDef{Kind: physics.HingeJoint, A: l.post(), B: door, FrameB: anchor(0, 0, -1), Motor: motor, Limited: true, Max: fixed.One})
	l.expect("it sleeps at its limit", l.sleepsWithin(10))
}

func (l lab) sleepsWithin(seconds int) bool {
	for range seconds * l.Config().StepRate {
		if l.Step(); l.Stats().Awake == 0 {
			return true
		}
	}
	return false
}

// In one world a chassis rocks between two points of a crate's edge, and in the other a wheel on and off an edge.
func TestUpgradingCuresACarThatTrembles(t *testing.T) {
	for _, name := range []string{"car-on-crate", "wheel-on-edge"} {
		l := inSpace(t)
		l.ok(l.UnmarshalBinary(must(os.ReadFile("testdata/" + name + "-v1.world"))))
		l.expect(name+" trembles in revision 1", !l.sleepsWithin(15))
		bodies, before := l.AppendBodies(nil), l.Stats()
		l.Upgrade()
		l.ok(l.UnmarshalBinary(must(l.MarshalBinary())))
		l.expect(name+" is upgraded whole", l.Config().Revision == physics.Revision && l.Stats() == before && l.Has(bodies[len(bodies)-1]))
		l.expect(name+" sleeps once upgraded", l.sleepsWithin(15))
	}
}

func TestCarsDroppedOnCratesComeToRest(t *testing.T) {
	var restless []uint64
	for seed := range seedCount(200) {
		d, l := newDice(seed), onEarth(t, floor())
		for i := range 1 + d.intn(3) {
			def := crate(0, 0.5+1.01*float64(i), 0)
			def.Position.X, def.Position.Z = d.between(-1.5, 1.5), d.between(-2.5, 2.5)
			l.add(turned(def, turn(0, 1, 0, d.between(0, 3).Float())))
		}
		l.drive(l.add(moving(car(0, 4, 0), 0, 0, d.between(-1, 1).Float())), 0, 0, float64(d.intn(2)))
		if !l.sleepsWithin(40) {
			restless = append(restless, seed)
		}
	}
	// About one in a thousand is still creeping off its crate by then.
	if len(restless) > 1 {
		t.Errorf("seeds %v are still awake", restless)
	}
}

func TestTwoCarsInAPileDoNotCreep(t *testing.T) {
	var restless []uint64
	for seed := range seedCount(200) {
		d, l := newDice(seed), onEarth(t, floor())
		for level := range 2 {
			def := crate(0, 0.5+float64(level), 0)
			def.Position.X, def.Position.Z = d.between(-1.5, 1.5), d.between(-2.5, 2.5)
			l.add(def)
		}
		for level := range 2 {
			def := car(0, 2.8+1.2*float64(level), 0)
			def.Position.X, def.Position.Z = d.between(-1, 1), d.between(-2, 2)
			l.drive(l.add(turned(def, turn(0, 1, 0, d.between(-3, 3).Float()))), 0, 0, float64(d.intn(2)))
		}
		if !l.sleepsWithin(25) {
			restless = append(restless, seed)
		}
	}
	// About one pile in a hundred still rocks by then.
	if len(restless) > 3 {
		t.Errorf("seeds %v are still awake", restless)
	}
}
