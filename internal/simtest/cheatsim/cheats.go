package cheatsim

import (
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

const (
	tick = 1.0 / 60
	// wallAt is the z of a wall's near face, and nose how far a car reaches ahead.
	wallAt, nose = 40, 2
)

// Cheat is a way to overwrite one object's motion after every tick.
type Cheat struct {
	Name   string
	Object string
	// Rules are those that it may be convicted under.
	Rules []baton.Rule
	// move gets the state that the last tick was left with, and that physics made of it.
	move func(tick int, before, after baton.Motion) baton.Motion
	// startsAt delays the cheat until the car is this far.
	startsAt float64
}

func glide(vel baton.Vec3) func(int, baton.Motion, baton.Motion) baton.Motion {
	return func(_ int, before, _ baton.Motion) baton.Motion {
		return baton.Motion{Pos: before.Pos.Add(vel.Scale(tick)), Rot: before.Rot, Vel: vel}
	}
}

// Cheats are all that are measured.
var Cheats = []Cheat{
	{Name: "speed hack", Object: "car", Rules: []baton.Rule{baton.RuleSpeed, baton.RuleAcceleration}, move: glide(baton.Vec3{2: -1.25 * Rules.MaxSpeed})},
	{Name: "speed hack under the limit", Object: "car", Rules: []baton.Rule{baton.RulePhysics},
		move: func(_ int, _, after baton.Motion) baton.Motion {
			after.Pos = after.Pos.Add(after.Vel.Scale(tick / 2))
			return after
		}},
	{Name: "boost", Object: "car", Rules: []baton.Rule{baton.RuleAcceleration, baton.RuleSpeed},
		move: func(_ int, _, after baton.Motion) baton.Motion {
			after.Vel[2] += 20 * tick
			return after
		}},
	{Name: "teleport", Object: "car", Rules: []baton.Rule{baton.RuleTeleport, baton.RuleSpeed},
		move: func(tick int, _, after baton.Motion) baton.Motion {
			if tick == 0 {
				after.Pos[0] += 15
			}
			return after
		}},
	{Name: "flight", Object: "car", Rules: []baton.Rule{baton.RulePhysics},
		move: func(tick int, before, after baton.Motion) baton.Motion {
			return glide(baton.Vec3{0, 2, before.Vel[2]})(tick, before, after)
		}},
	{Name: "hovering crate", Object: "crate", Rules: []baton.Rule{baton.RulePhysics},
		move: func(_ int, before, _ baton.Motion) baton.Motion {
			return baton.Motion{Pos: baton.Vec3{before.Pos[0], min(before.Pos[1]+4*tick, 2), before.Pos[2]}, Spin: baton.Vec3{1: 1}, Rot: before.Advance(tick).Rot}
		}},
	{Name: "through a wall", Object: "car", Rules: []baton.Rule{baton.RuleWall, baton.RulePhysics}, startsAt: wallAt - nose - 0.5, move: glide(baton.Vec3{2: 12})},
}

// Run has peer b cheat in a room of some size. It returns the time from the
// cheat's first tick until every other peer has convicted it and sees the object
// with another owner.
func (c Cheat) Run(seed uint64, peers int, links netsim.Conditions) (time.Duration, error) {
	room, cheat, start, err := c.Stage(seed, peers, links)
	if err != nil {
		return 0, err
	}
	start()
	return room.Until(5*time.Second, func() error {
		for _, p := range room.Peers {
			verdicts := p.Seen(baton.Convicted)
			switch {
			case p == cheat:
			case len(verdicts) != 1 || p.Object(c.Object).Owner() == cheat.Name():
				return fmt.Errorf("%s has %d verdicts, and %s with %s", p.Name(), len(verdicts), c.Object, p.Object(c.Object).Owner())
			case verdicts[0].Peer != cheat.Name() || verdicts[0].Object != c.Object || !slices.Contains(c.Rules, verdicts[0].Evidence.Rule):
				return fmt.Errorf("%s has the wrong verdict: %+v, %+v", p.Name(), verdicts[0], *verdicts[0].Evidence)
			}
		}
		return nil
	})
}

// Stage returns a room in which peer b drives a car and holds a crate, and what sets it cheating.
func (c Cheat) Stage(seed uint64, peers int, links netsim.Conditions) (room *roomsim.Room, cheat *roomsim.Peer, start func(), err error) {
	ticks, before := -1, baton.Motion{}
	onTick := func() {
		if cheat == nil {
			return
		}
		o := cheat.Object(c.Object)
		if ticks >= 0 && o.Mine() {
			_ = cheat.Set(c.Object, baton.State{Motion: c.move(ticks, before, o.State().Motion)}) // it is in range
			ticks++
		}
		before = o.State().Motion
	}
	bodies := []baton.Body{
		scene.Floor("floor", 2000), scene.Car("car"), roomsim.Crate("crate", 5, 0.5, -2), wall("wall", baton.Vec3{40, 4, 0.5}, 0, wallAt+0.25),
	}
	room, err = gather(seed, bodies, peers, func(name string, config *baton.Config) {
		if name == "b" {
			config.OnTick = onTick
		}
	})
	if err != nil {
		return nil, nil, nil, err
	}
	room.Net.SetConditions(links)
	cheat = room.Peer("b")
	for _, err := range []error{cheat.Enter("car"), cheat.Grab("crate"), cheat.Drive("car", baton.Controls{Throttle: 1})} {
		if err != nil {
			return nil, nil, nil, err
		}
	}
	room.Run(time.Second + time.Duration(seed%16)*roomsim.Frame)
	for cheat.Object("car").State().Pos[2] < c.startsAt {
		room.Step(roomsim.Frame)
	}
	return room, cheat, func() { ticks = 0 }, nil
}
