package roomsim

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

// Crate returns a unit box of 10 kg.
func Crate(name string, x, y, z float64) baton.Body {
	return scene.Box(name, baton.Vec3{1, 1, 1}, 10).At(x, y, z)
}

// rules has every rule on. The reach spans the middle of the playground.
var rules = baton.Rules{MaxSpeed: 20, MaxTeleport: 20, MaxAcceleration: 15, Reach: 25, ClaimRate: 200, SpawnRate: 10, Audit: true}

// playground has one of everything that ownership treats differently, and a
// further car that faces a stack for every eight peers.
func playground(peers int) *scene.Scene {
	asked, cart, lift := Crate("asked", 6, 0.5, 3), Crate("cart", -41.5, 0.5, 0), Crate("lift", -8, 0.5, -8)
	asked.Policy, lift.Kinematic = scene.Request, true
	cart.Joints = []scene.Joint{{Type: scene.DistanceJoint, To: "tug", Limits: &[2]float64{0, 2}}}
	world := &scene.Scene{Bodies: []baton.Body{
		scene.Floor("floor", 4000), scene.Car("red"), scene.Car("blue").At(4, 1, 0),
		Crate("low", 0, 0.5, 5), Crate("high", 0, 1.5, 5), Crate("side", 3, 0.5, 6), asked,
		Crate("tug", -40, 0.5, 0), cart, lift, Crate("far", 300, 0.5, 300),
	}}
	for _, body := range Circuit(peers / 8).Bodies[1:] {
		body.Pos[0] += 40
		world.Bodies = append(world.Bodies, body)
	}
	return world
}

// play makes a peer do something, which it may well be refused.
func (s *storm) play(p *Peer) {
	objects := slices.Collect(p.Objects())
	objects = slices.DeleteFunc(objects, (*baton.Object).Static)
	if p.Frozen || !p.Ready() || len(objects) == 0 || p.Object("floor") == nil {
		return
	}
	o := pick(s.random, objects...)
	name, car := o.Name(), pick(s.random, s.cars...)
	var act string
	var err error
	switch s.random.IntN(18) {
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
		act, err = "pushes "+name, s.push(p, o)
	case 10:
		state := o.State()
		state.Word, state.Data = uint16(s.random.Uint32()), []byte(p.Name())
		act, err = "marks "+name, p.Set(name, state)
	case 11:
		act, err = "teleports "+name, s.teleport(p, o)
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
	case 16, 17:
		act, err = s.pickUp(p, o)
	}
	if err == nil && act != "" {
		s.logf("%s %s", p.Name(), act)
	}
}

// errUnfair is for an act that is left undone, since an honest game would not do it.
var errUnfair = errors.New("against the rules")

func (s *storm) hasRules() bool { return s.Config.Rules != baton.Rules{} }

// jump notes a sudden change to an object. Rules bear only one a second.
func (s *storm) jump(o *baton.Object) error {
	if s.hasRules() && s.Net.Elapsed()-s.jumpedAt[o.Name()] < 3*time.Second/2 {
		return errUnfair
	}
	s.jumpedAt[o.Name()] = s.Net.Elapsed()
	return nil
}

func (s *storm) push(p *Peer, o *baton.Object) error {
	impulse := baton.Vec3{s.spread(50), 30 * s.random.Float64(), s.spread(50)}
	if s.hasRules() && o.Mine() {
		impulse = impulse.Scale(0.4) // within MaxAcceleration, in case it is held or kept
	}
	if err := s.jump(o); err != nil {
		return err
	}
	return p.Impulse(o.Name(), impulse)
}

func (s *storm) teleport(p *Peer, o *baton.Object) error {
	to := s.place()
	if joined(o) || s.hasRules() && to.Dist(o.State().Pos) > rules.MaxTeleport {
		return errUnfair
	}
	if err := s.jump(o); err != nil {
		return err
	}
	delete(s.carried, p)
	return p.Teleport(o.Name(), baton.State{Motion: baton.Motion{Pos: to}})
}

func joined(o *baton.Object) bool { return o.Name() == "tug" || o.Name() == "cart" }

// carry is an object that a peer moves by poses for a while.
type carry struct {
	object *baton.Object
	pose   baton.Pose
	step   baton.Vec3 // each frame
	frames int
}

// pickUp grabs an object to carry it. To an audit, only a kinematic one may be carried.
func (s *storm) pickUp(p *Peer, o *baton.Object) (string, error) {
	if s.hasRules() || joined(o) || s.random.IntN(2) == 0 {
		o = p.Object("lift")
	}
	if o == nil {
		return "", nil
	}
	step := baton.Vec3{s.spread(1), 0, s.spread(1)}.Scale(Frame.Seconds())
	err := p.Grab(o.Name())
	if err == nil {
		s.carried[p] = &carry{o, o.State().Pose(), step, 1 + s.random.IntN(180)}
	}
	return "carries " + o.Name(), err
}

// carryOn moves what a peer carries, until that is over or the object is lost.
func (s *storm) carryOn(p *Peer) {
	c := s.carried[p]
	if c == nil {
		return
	}
	c.pose.Pos, c.frames = c.pose.Pos.Add(c.step), c.frames-1
	if err := p.Move(c.object.Name(), c.pose); err != nil || c.frames == 0 {
		delete(s.carried, p)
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
		for _, car := range s.cars {
			_ = p.Drive(car, baton.Controls{Brake: 1}) // refused unless it drives
		}
	}
}

// parkLift stops the lift in the air. Nothing else stops a kinematic body that was
// released in motion, or frees what it has pressed into the floor.
func (s *storm) parkLift() {
	const height = 10
	for _, p := range s.Room.Peers {
		if lift := p.Object("lift"); lift != nil && lift.Mine() && lift.State().Pos[1] < height/2 {
			pos := lift.State().Pos
			pos[1] = height
			s.logf("%s parks the lift: %v", p.Name(), p.Teleport("lift", baton.State{Motion: baton.Motion{Pos: pos}}))
		}
	}
}
