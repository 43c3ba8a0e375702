package physics_test

import (
	"slices"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

func sleepingStack(t *testing.T) (lab, []physics.BodyID) {
	l := onEarth(t)
	stack := l.tower(4, fixed.Vec3{})
	l.run(2)
	if l.Stats().Awake != 0 {
		t.Fatal("the stack is still awake")
	}
	return l, stack
}

func TestAStackSleepsAsOneAndSaysSoOnce(t *testing.T) {
	l := onEarth(t)
	stack := l.tower(4, fixed.Vec3{})
	for steps := 0; l.Stats().Awake == len(stack) && steps < 200; steps++ {
		l.Step()
	}
	l.expect("all fall asleep together", l.Stats().Awake == 0)
	l.expect("they are active in that step", slices.Equal(l.AppendActive(nil), stack) && len(l.AppendContacts(nil)) == 4)
	l.Step()
	l.expect("and not in the next", len(l.AppendActive(nil)) == 0 && len(l.AppendContacts(nil)) == 0)
	contacts := l.AppendContactsOf(nil, stack[0])
	l.expect("a sleeper still knows its contacts", len(contacts) == 2 && contacts[0].A == stack[0] && contacts[1].A == stack[0])
	l.nearVec("the normal to the floor", contacts[0].Normal, vec(0, -1, 0), 0.001)
	l.near("the weight on the floor", contacts[0].Impulse.Float()*60, 4*gravity, 0.3)
}

func TestTheTopFallsWhenTheBottomGoes(t *testing.T) {
	away := physics.State{Position: vec(9, 0.5, 0)}
	for name, pull := range map[string]func(l lab, id physics.BodyID) error{
		"removed": func(l lab, id physics.BodyID) error { return l.RemoveBody(id) },
		"moved":   func(l lab, id physics.BodyID) error { return l.SetState(id, away) },
		"placed asleep": func(l lab, id physics.BodyID) error {
			return l.SetState(id, physics.State{Position: away.Position, Asleep: true})
		},
		"woken, moved": func(l lab, id physics.BodyID) error { l.ok(l.Wake(id)); return l.SetState(id, away) },
		"knocked":      func(l lab, id physics.BodyID) error { return l.ApplyImpulse(id, vec(40, 0, 0)) },
		"made kinematic": func(l lab, id physics.BodyID) error {
			l.ok(l.SetKind(id, physics.Kinematic))
			return l.SetState(id, physics.State{Position: l.at(id), Velocity: vec(0, -1, 0)})
		},
	} {
		l, stack := sleepingStack(t)
		l.ok(pull(l, stack[0]))
		l.run(3)
		l.expect("the top has fallen when the bottom is "+name, l.at(stack[3]).Y < num(2.6))
	}
}

func TestBodiesAddedAsleepWakeWhenTheFloorGoes(t *testing.T) {
	l, def := onEarth(t), crate(0, 0.5, 0)
	def.Asleep = true
	lower := l.add(def)
	def.Position = vec(0, 1.5, 0)
	upper, ground := l.add(def), l.add(floor())
	l.Step()
	l.expect("they sleep, and touch", l.Stats().Awake == 0 && len(l.AppendContactsOf(nil, lower)) == 2)
	l.ok(l.RemoveBody(ground))
	l.run(1)
	l.expect("they fall", l.at(upper).Y < 0)
}

func TestQuantisedPosesLeaveAStackStill(t *testing.T) {
	for _, asleep := range []bool{true, false} {
		l, stack := sleepingStack(t)
		d := newDice(5)
		var states []physics.State
		for _, id := range stack {
			s := l.state(id)
			s.Position, s.Asleep = s.Position.Add(d.vec(-0.0005, 0.0005)), asleep
			s.Rotation = fixed.QuatFromAxisAngle(d.vec(-1, 1), num(0.001)).Mul(s.Rotation)
			states = append(states, s)
		}
		for range 30 {
			for i, id := range stack {
				l.ok(l.SetState(id, states[i]))
			}
			l.Step()
			l.expect("they sleep just when told to", (l.Stats().Awake == 0) == asleep)
		}
		l.ok(l.Wake(stack[3]))
		l.near("the move once let go", l.farthestMove(2, stack), 0, 0.004)
		l.expect("they sleep again", l.Stats().Awake == 0)
	}
}

func TestAWholeStackCanBePlacedAsleep(t *testing.T) {
	l, stack := sleepingStack(t)
	for _, id := range stack {
		s := l.state(id)
		s.Position.X, s.Asleep = s.Position.X+fixed.Half, true
		l.ok(l.SetState(id, s))
	}
	l.Step()
	l.expect("it sleeps", len(l.AppendActive(nil)) == 0)
}

func TestOnlyWhatIsHitWakes(t *testing.T) {
	l := onEarth(t, floor())
	hit, beside := l.add(crate(0, 0.5, 0)), l.add(crate(0, 0.5, 1.2))
	l.run(1)
	l.add(moving(body(sphere(0.5), 20, vec(-4, 0.5, 0)), 8, 0, 0))
	l.run(0.7, func() { l.expect("the crate beside sleeps on", l.state(beside).Asleep) })
	l.expect("the crate that is hit moves", l.at(hit).X > num(0.1))
}

func TestSwitchingKindKeepsMassAndMotion(t *testing.T) {
	l := onEarth(t, floor())
	id := l.add(moving(crate(0, 3, 0), 1, 0, 0))
	l.ok(l.SetKind(id, physics.Kinematic))
	l.run(1)
	l.nearVec("the kinematic crate", l.at(id), vec(1, 3, 0), 1e-5)
	l.ok(l.SetState(id, physics.State{Position: vec(0, 0.5, 0)}))
	l.Step()
	l.expect("it sleeps at once when still", l.state(id).Asleep)
	l.ok(l.SetKind(id, physics.Dynamic))
	l.ok(l.ApplyImpulse(id, vec(0, -10, 0)))
	l.near("the speed from 10 N·s", l.speed(id), 1, 1e-5)
	l.run(1)
	l.nearVec("the dynamic crate", l.at(id), vec(0, 0.5, 0), 0.001)
}
