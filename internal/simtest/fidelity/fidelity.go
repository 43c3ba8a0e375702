// Package fidelity measures how near players who meet over a network come to what
// one machine would give them. Each script is played by a single session, and then
// by one for each player.
package fidelity

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

// Link is a network to play over. The zero Link is one machine that plays every role.
type Link struct {
	Name string
	netsim.Conditions
}

// Links are the networks that are measured.
var Links = []Link{
	{"15 ms", netsim.Conditions{Delay: 15 * time.Millisecond, Jitter: 2 * time.Millisecond}},
	{"Wi-Fi", roomsim.WiFi},
	{"bad", roomsim.Bad},
}

// Script is a meeting of players, and one number that says how it went.
type Script struct {
	Name, Unit string
	// Tolerance is the error that tests allow, on any link.
	Tolerance float64
	play      func(*stage) float64
}

// Play returns the script's number over a link. The seed varies the losses, and in
// some scripts the angles and speeds. The config is every peer's, but for its scene.
func (s Script) Play(link Link, seed uint64, config baton.Config) (result float64, err error) {
	st := &stage{link: link, seed: seed, config: config, random: rand.New(rand.NewPCG(seed, 0))}
	result = s.play(st)
	for _, p := range st.Peers {
		for _, e := range p.Seen(baton.Violation) {
			st.do(fmt.Errorf("%s accuses %s: %v", p.Name(), e.Peer, e.Evidence))
		}
	}
	if st.err != nil {
		return 0, fmt.Errorf("%s, on link %q with seed %d: %w", s.Name, link.Name, seed, st.err)
	}
	return result, nil
}

// Errors returns the script's number on one machine, and how far from it each of Links ends.
func (s Script) Errors(seed uint64, config baton.Config) (solo float64, errs []float64, err error) {
	if solo, err = s.Play(Link{}, seed, config); err != nil {
		return 0, nil, err
	}
	for _, link := range Links {
		got, err := s.Play(link, seed, config)
		if err != nil {
			return 0, nil, err
		}
		errs = append(errs, math.Abs(got-solo))
	}
	return solo, errs, nil
}

// stage is one playing of a script.
type stage struct {
	*roomsim.Room
	link   Link
	seed   uint64
	config baton.Config
	random *rand.Rand
	err    error
}

// open starts a settled room with bodies on a floor, and returns its players.
func (s *stage) open(players int, bodies ...baton.Body) (roles []*roomsim.Peer) {
	s.config.Scene = &scene.Scene{Bodies: append(bodies, scene.Floor("floor", 2000))}
	s.Room = roomsim.New(s.seed, s.config)
	s.Net.SetConditions(s.link.Conditions)
	for i := range players {
		if i == 0 || s.link != (Link{}) {
			s.Join(fmt.Sprint("p", i))
			s.Step(roomsim.Frame)
		}
		roles = append(roles, s.Peers[len(s.Peers)-1])
	}
	_, err := s.Until(10*time.Second, s.Strangers)
	s.do(err)
	s.run(3, nil)
	return roles
}

func (s *stage) do(errs ...error) { s.err = cmp.Or(s.err, errors.Join(errs...)) }

// run plays for some seconds, and calls each after every frame with the time so far.
func (s *stage) run(seconds float64, each func(t float64)) {
	for frame := 0; frame < int(seconds*60) && s.err == nil; frame++ {
		s.Step(roomsim.Frame)
		if each != nil {
			each(float64(frame) / 60)
		}
	}
}

// truth returns an object's state on the peer that simulates it.
func (s *stage) truth(name string) baton.State {
	for _, p := range s.Peers {
		if o := p.Object(name); o != nil && o.Mine() {
			return o.State()
		}
	}
	return s.Peers[0].Object(name).State()
}

func (s *stage) between(low, high float64) float64 { return low + (high-low)*s.random.Float64() }

const personMass = 80

// person returns an upright avatar that slides freely, for [stage.walk].
func person(name string, x, z float64) baton.Body {
	body := scene.Capsule(name, 0.3, 1.2, personMass).At(x, 0.9, z)
	body.Policy, body.Transient, body.Friction = scene.Locked, true, 0
	body.Inertia = &[3]baton.Vec3{{1e5, 0, 0}, {0, 1e5, 0}, {0, 0, 1e5}}
	return body
}

// walk pushes a person towards a velocity for one frame, with at most a force in newtons.
func (s *stage) walk(p *roomsim.Peer, name string, vel baton.Vec3, force float64) {
	impulse := vel.Sub(p.Object(name).State().Vel).Scale(personMass)
	impulse[1] = 0
	s.do(p.Impulse(name, impulse.Scale(min(1, force/60/impulse.Len()))))
}

// launch gives a held object a velocity.
func (s *stage) launch(p *roomsim.Peer, name string, vel baton.Vec3) {
	state := p.Object(name).State()
	state.Vel = vel
	s.do(p.Set(name, state))
}

// within returns a point in the frame of a pose.
func within(frame baton.Pose, point baton.Vec3) baton.Vec3 {
	return frame.Rot.Inverse().Rotate(point.Sub(frame.Pos))
}
