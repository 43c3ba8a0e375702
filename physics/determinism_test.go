package physics_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

// meddle makes one random call, the same in any world that has the same bodies. It may be refused.
func (l lab) meddle(d dice) error {
	bodies, joints := l.AppendBodies(nil), l.AppendJoints(nil)
	pick := func() physics.BodyID { return bodies[1+d.intn(len(bodies)-1)] }
	state := physics.State{Position: d.vec(-3, 3).Add(vec(0, 4, 0)), Rotation: d.rotation(), Velocity: d.vec(-9, 9), Asleep: d.intn(3) == 0}
	switch d.intn(10) {
	case 0, 1:
		def := body(anyGeometry(d), float64(d.intn(5)), fixed.Vec3{})
		def.State = state
		return second(l.AddBody(def))
	case 2:
		return l.RemoveBody(pick())
	case 3:
		return l.SetState(pick(), state)
	case 4:
		return l.SetKind(pick(), physics.BodyKind(d.intn(2)))
	case 5:
		return l.ApplyImpulseAt(pick(), d.vec(-20, 20), d.vec(-1, 1))
	case 6:
		return l.ApplyForce(pick(), d.vec(-200, 200))
	case 7:
		return second(l.AddJoint(physics.JointDef{Kind: physics.JointKind(1 + d.intn(4)), A: pick(), B: pick(), FrameA: anchor(0, 1, 0), Max: fixed.Two}))
	case 8:
		if len(joints) > 0 {
			return l.RemoveJoint(joints[d.intn(len(joints))])
		}
	}
	return l.Wake(pick())
}

// play meddles and steps, and returns all that a caller could see on the way.
func (l lab) play(seed uint64, steps int) (seen []string) {
	d := newDice(seed)
	for range steps {
		l.Step()
		var refusal error
		if d.intn(2) == 0 {
			refusal = l.meddle(d)
		}
		hit := must(l.CastRay(d.vec(-2, 2).Add(vec(0, 9, 0)), vec(0, -20, 0), physics.Filter{}))
		contacts := l.AppendContacts(nil)
		seen = append(seen, fmt.Sprint(l.Hash(), refusal, l.Events(), hit, len(l.AppendActive(nil)), len(contacts), contacts[:min(len(contacts), 2)]))
	}
	return seen
}

func TestEveryCopyOfAWorldHasTheSameFuture(t *testing.T) {
	var snapshot physics.Snapshot
	for seed := range seedCount(12) {
		l, loaded, other := onEarth(t), newLab(t, restless(4)), lab{new(physics.World), t}
		l.fairground()
		if seed%6 == 0 {
			l.pit(200, 7, anyGeometry)
		}
		l.play(seed, 10+10*int(seed))
		l.Save(&snapshot)
		data := must(l.MarshalBinary())
		want := l.play(seed+100, 40)

		loaded.pyramid(3)
		loaded.Step()
		l.ok(loaded.UnmarshalBinary(data))
		l.expect("loading and storing gives the same bytes", bytes.Equal(must(loaded.MarshalBinary()), data))
		l.ok(l.Restore(&snapshot))
		l.ok(other.Restore(&snapshot))
		for name, twin := range map[string]lab{"restored": l, "loaded": loaded, "restored elsewhere": other} {
			if got := twin.play(seed+100, 40); !slices.Equal(got, want) {
				t.Fatalf("seed %d: the %s world has another future", seed, name)
			}
		}
	}
}

func TestFirstDifference(t *testing.T) {
	a, b := onEarth(t), onEarth(t)
	stack := a.tower(4, fixed.Vec3{})
	b.tower(4, fixed.Vec3{})
	check := func(wantID physics.BodyID, want string) {
		t.Helper()
		if id, what := physics.FirstDifference(a.World, b.World); id != wantID || what != want {
			t.Errorf("got %v %q, want %v %q", id, what, wantID, want)
		}
	}
	check(physics.BodyID{}, "")
	extra := b.add(crate(9, 9, 9))
	check(extra, "existence")
	b.ok(b.RemoveBody(extra))
	check(physics.BodyID{}, "history of additions and removals")
	a.ok(a.ApplyImpulse(stack[2], vec(1e-6, 0, 0)))
	check(stack[2], "velocity")
}

func TestASteadyWorldAllocatesNothing(t *testing.T) {
	for _, workers := range []int{1, 2} {
		l := newLab(t, restless(workers))
		l.fairground()
		l.workshop()
		bodies := l.pit(150, 7, anyGeometry)
		l.run(1)
		var start, snapshot physics.Snapshot
		var active []physics.BodyID
		var contacts []physics.Contact
		l.Save(&start)
		frames := func() {
			_ = l.Restore(&start)
			for range 10 {
				_ = l.SetState(bodies[0], l.state(bodies[0]))
				l.Step()
				active, contacts = l.AppendActive(active[:0]), l.AppendContactsOf(l.AppendContacts(contacts[:0]), bodies[0])
				_, _ = l.CastRay(vec(0, 9, 0), vec(0, -20, 0), physics.Filter{})
				l.Save(&snapshot)
				l.Hash()
			}
		}
		// The count is the whole process's, and the runtime may allocate for a helper's thread at first.
		count := func() float64 { return testing.AllocsPerRun(10, frames) }
		if allocations := min(count(), count(), count()); allocations != 0 {
			t.Errorf("ten frames with %d workers allocate %v times", workers, allocations)
		}
	}
}

// wildBody returns a body from anywhere in the working range.
func wildBody(d dice) physics.BodyDef {
	pick := func(values ...float64) float64 { return values[d.intn(len(values))] }
	size := func() float64 { return pick(0.011, 0.1, 1, 1, 10, 60) }
	geometry := [...]physics.Geometry{box(size(), size(), size()), sphere(size()), capsule(size(), size()), hexagon}[d.intn(4)]
	def := surfaced(body(geometry, pick(0, 0.001, 1, 1e3, 1e6), d.vec(-5, 5)), pick(0, 0.6, 4), pick(0, 0, 1))
	def.Rotation, def.Gyroscopic = d.rotation(), d.intn(2) == 0
	def.Velocity, def.Spin = d.vec(-1, 1).Scale(num(pick(0, 10, 280))), d.vec(-1, 1).Scale(num(pick(0, 10, 280)))
	if def.Kind == physics.Dynamic && d.intn(4) == 0 {
		def.Vehicle = new(physics.DefaultVehicle(vec(size(), size(), size())))
	}
	return def
}

// wild adds bodies and joints that ask the impossible of each other.
func (l lab) wild(seed uint64) {
	d := newDice(seed)
	l.add(body(terrain(4, 20, hills), 0, vec(0, -6, 0)))
	for range 10 {
		if id, def := l.add(wildBody(d)), wildBody(d); d.intn(2) == 0 {
			// Two static bodies cannot be joined, and only a car has controls.
			_, _ = l.AddJoint(physics.JointDef{Kind: physics.JointKind(1 + d.intn(4)), A: id, B: l.add(def), FrameA: physics.Pose{Position: d.vec(-50, 50)}, Max: fixed.One})
			_ = l.SetControls(id, physics.Controls{Throttle: fixed.One, Steer: fixed.One})
		}
	}
}

func TestTheWildestWorldsStayInRange(t *testing.T) {
	for seed := range seedCount(60) {
		d := newDice(seed)
		l := newLab(t, physics.Config{Gravity: d.vec(-500, 500), StepRate: []int{20, 60, 480}[d.intn(3)], Substeps: []int{0, 1, 16}[d.intn(3)]})
		l.wild(seed)
		for step := range 30 {
			l.Step()
			for _, id := range l.AppendBodies(nil) {
				if err := l.state(id).Validate(); err != nil {
					t.Fatalf("seed %d, step %d: %v", seed, step, err)
				}
			}
		}
		if err := new(physics.World).UnmarshalBinary(must(l.MarshalBinary())); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}
