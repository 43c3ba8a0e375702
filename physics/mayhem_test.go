package physics_test

import (
	"slices"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

// These tests use at random all that came with revision 2.

func oneOf(d dice, values ...float64) fixed.Num { return num(values[d.intn(len(values))]) }

// wildCharacter returns a character from anywhere in the working range.
func wildCharacter(d dice) physics.BodyDef {
	def := person(0, 0, 0)
	def.Position, def.Velocity, def.Mass = d.vec(-4, 4), d.vec(-1, 1).Scale(oneOf(d, 0, 5, 280)), oneOf(d, 0.001, 80, 1e6)
	def.Shapes[0].Geometry = physics.Capsule{Radius: oneOf(d, 0.006, 0.3, 0.3, 30), Length: oneOf(d, 0, 1.2, 1.2, 60)}
	*def.Character = physics.CharacterDef{
		StepHeight: oneOf(d, 0, 0.35, 100), MaxSlope: oneOf(d, 0, 0.9, 1.3), Acceleration: oneOf(d, 0, 30, 1000), AirAcceleration: oneOf(d, 0, 1000),
		Strength: oneOf(d, 0, 500, 1e9), CrouchHeight: oneOf(d, 0, 0.5, 1), ToppleSpeed: oneOf(d, 0, 0.1, 4),
	}
	return def
}

func wildJoint(d dice) physics.JointDef {
	def := physics.JointDef{Kind: physics.JointKind(1 + d.intn(6)), BreakForce: oneOf(d, 0, 0, 1e3, 1e9), BreakTorque: oneOf(d, 0, 0, 1e3)}
	def.FrameA = physics.Pose{Position: d.vec(-1, 1).Scale(oneOf(d, 0, 1, 50)), Rotation: d.rotation()}
	if def.Kind == physics.BallJoint || def.Kind == physics.FixedJoint {
		return def
	}
	def.Limited, def.Min, def.Max = d.intn(2) == 0, oneOf(d, 0, 1), oneOf(d, 1, 3)
	def.Spring = physics.Spring{Frequency: oneOf(d, 0, 2, 100), Damping: oneOf(d, 0, 1, 100), Rest: d.between(0, 3)}
	if def.Kind != physics.DistanceJoint {
		def.Motor = physics.Motor{Speed: oneOf(d, 0, -500, 1), MaxTorque: oneOf(d, 0, 10, 1e7)}
	}
	if def.Kind == physics.ConeTwistJoint {
		def.Cone = oneOf(d, 0.001, 1, 2.5)
	}
	return def
}

// mayhem makes a random call before each step, and returns the hashes on the way. Many calls are refused.
func (l lab) mayhem(seed uint64, steps int) (hashes []uint64) {
	d := newDice(seed)
	for range steps {
		bodies, joints := l.AppendBodies(nil), l.AppendJoints(nil)
		id := bodies[d.intn(len(bodies))]
		switch d.intn(9) {
		case 0:
			l.add(wildCharacter(d))
		case 1:
			_, _ = l.AddBody(locked(wildBody(d), physics.Axes(d.intn(8)), physics.Axes(d.intn(8))))
		case 2:
			def := wildJoint(d)
			def.A, def.B = id, bodies[d.intn(len(bodies))]
			_, _ = l.AddJoint(def)
		case 3:
			_ = l.SetDef(id, [...]physics.BodyDef{wildBody(d), wildCharacter(d)}[d.intn(2)])
		case 4:
			_, _ = l.Jump(id, oneOf(d, 4, 500))
		case 5:
			if len(joints) > 0 {
				_ = l.SetJoint(joints[d.intn(len(joints))], wildJoint(d))
			}
		case 6:
			_ = l.SetKind(id, physics.BodyKind(d.intn(2)))
		default:
			controls := physics.CharacterControls{Velocity: d.vec(-1, 1).Scale(oneOf(d, 4, 350)), Turn: oneOf(d, 0, 500), Crouch: d.intn(2) == 0}
			_ = l.SetCharacterControls(id, controls)
		}
		l.Character(id)
		l.Step()
		hashes = append(hashes, l.Hash())
	}
	return hashes
}

func TestMayhemStaysInRangeAndRepeats(t *testing.T) {
	for seed := range seedCount(24) {
		d := newDice(seed)
		config := physics.Config{Gravity: vec(0, -9.81, 0), StepRate: []int{20, 60, 480}[d.intn(3)], Substeps: []int{0, 1, 16}[d.intn(3)]}
		l, loaded := newLab(t, config, body(terrain(4, 20, hills), 0, vec(0, -5, 0))), inSpace(t)
		l.mayhem(seed, 80)
		if err := loaded.UnmarshalBinary(must(l.MarshalBinary())); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		var snapshot physics.Snapshot
		l.Save(&snapshot)
		want := l.mayhem(seed+1000, 20)
		l.ok(l.Restore(&snapshot))
		if !slices.Equal(l.mayhem(seed+1000, 20), want) || !slices.Equal(loaded.mayhem(seed+1000, 20), want) {
			t.Fatalf("seed %d: a copy has another future", seed)
		}
		for _, id := range l.AppendBodies(nil) {
			if err := l.state(id).Validate(); err != nil {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
}

// workshop has a small one of each thing that revision 2 added.
func (l lab) workshop() {
	l.add(block(20, -1, -9, 40, 0, 9))
	l.ragdoll(vec(25, 0.1, 0), vec(0, 0, 2))
	l.ok(l.SetCharacterControls(l.add(person(30, 0, 0)), physics.CharacterControls{Velocity: vec(1, 0, 0), Crouch: true}))
	cart := l.add(planar(crate(35, 3, 0)))
	l.join(physics.JointDef{Kind: physics.SliderJoint, A: l.post(), B: cart, FrameA: xDown(35, 3, 0), FrameB: xDown(0, 0, 0), Spring: physics.Spring{Frequency: fixed.One}, BreakForce: num(500)})
}
