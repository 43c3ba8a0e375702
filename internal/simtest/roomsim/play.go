package roomsim

import (
	"fmt"
	"slices"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

// Crate returns a unit box of 10 kg.
func Crate(name string, x, y, z float64) baton.Body {
	return scene.Box(name, baton.Vec3{1, 1, 1}, 10).At(x, y, z)
}

// playground has one of everything that ownership treats differently.
func playground() *scene.Scene {
	asked, cart := Crate("asked", 6, 0.5, 3), Crate("cart", -41.5, 0.5, 0)
	asked.Policy = scene.Request
	cart.Joints = []scene.Joint{{Type: scene.DistanceJoint, To: "tug", Limits: &[2]float64{0, 2}}}
	return &scene.Scene{Bodies: []baton.Body{
		scene.Floor("floor", 4000), scene.Car("red"), scene.Car("blue").At(4, 1, 0),
		Crate("low", 0, 0.5, 5), Crate("high", 0, 1.5, 5), Crate("side", 3, 0.5, 6), asked,
		Crate("tug", -40, 0.5, 0), cart, Crate("far", 300, 0.5, 300),
	}}
}

// play makes a peer do something, which it may well be refused.
func (s *storm) play(p *Peer) {
	objects := slices.Collect(p.Objects())
	objects = slices.DeleteFunc(objects, (*baton.Object).Static)
	if p.Frozen || !p.Ready() || len(objects) == 0 {
		return
	}
	o := pick(s.random, objects...)
	name, car := o.Name(), pick(s.random, "red", "blue")
	var act string
	var err error
	switch s.random.IntN(16) {
	case 0, 1, 2:
		act, err = "drives "+car, p.Enter(car)
		_ = p.Drive(car, baton.Controls{Throttle: s.random.Float64(), Steer: s.spread(1)}) // as refused as Enter
	case 3:
		act, err = "exits "+car, p.Exit(car)
		s.referee.released(p, car)
	case 4:
		act, err = "grabs "+name, p.Grab(name)
	case 5, 6:
		act, err = "releases "+name, p.Release(name)
		s.referee.released(p, name)
	case 7, 8, 9:
		act, err = "pushes "+name, p.Impulse(name, baton.Vec3{s.spread(50), 30 * s.random.Float64(), s.spread(50)})
	case 10:
		state := o.State()
		state.Word, state.Data = uint16(s.random.Uint32()), []byte(p.Name())
		act, err = "marks "+name, p.Set(name, state)
	case 11:
		if name != "tug" && name != "cart" {
			act, err = "teleports "+name, p.Teleport(name, baton.State{Motion: baton.Motion{Pos: s.place()}})
		}
	case 12:
		act, err = s.spawn(p)
	case 13:
		if s.random.IntN(2) == 0 {
			if act, err = "despawns "+name, p.Despawn(name); err == nil {
				s.referee.despawned(p, o)
			}
		}
	case 14:
		act, err = "looks elsewhere", p.Focus(s.place())
	case 15:
		act, err = "sends", s.referee.mail.broadcast(s.Room, p)
	}
	if err == nil && act != "" {
		s.logf("%s %s", p.Name(), act)
	}
}

func (s *storm) spawn(p *Peer) (string, error) {
	s.spawns++
	pos := s.place()
	body := Crate(pick(s.random, fmt.Sprint("new", s.spawns), fmt.Sprint("new", s.spawns), contested), pos[0], pos[1], pos[2])
	body.Policy = pick(s.random, scene.Free, scene.Free, scene.Free, scene.Request, scene.Locked)
	body.Transient = s.random.IntN(5) == 0
	if body.Policy == scene.Locked && !body.Transient && body.Name != contested {
		s.referee.locks[body.Name] = p
	}
	return fmt.Sprintf("spawns %s (%s, transient: %v)", body.Name, body.Policy, body.Transient), p.Spawn(body)
}

func (s *storm) place() baton.Vec3 {
	reach := pick(s.random, 10.0, 10, 300)
	return baton.Vec3{s.spread(reach), 3, s.spread(reach)}
}

func (s *storm) spread(limit float64) float64 { return (2*s.random.Float64() - 1) * limit }

// stopPlay brakes every car that is driven.
func (s *storm) stopPlay() {
	for _, p := range s.Room.Peers {
		for _, car := range []string{"red", "blue"} {
			_ = p.Drive(car, baton.Controls{Brake: 1}) // refused unless it drives
		}
	}
}
