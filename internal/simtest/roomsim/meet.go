package roomsim

import (
	"fmt"
	"math/rand/v2"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

// meetings has players shove, pull and ride each other during a storm.
type meetings struct {
	*storm
	random  *rand.Rand // its own, so that it leaves the faults of a seed alone
	walkers map[*Peer]string
	pulling map[*Peer]string
}

func newMeetings(s *storm) *meetings {
	return &meetings{storm: s, random: rand.New(rand.NewPCG(s.Seed, 3)), walkers: map[*Peer]string{}, pulling: map[*Peer]string{}}
}

// play may make a peer do something, which it may well be refused. It is called once a frame.
func (m *meetings) play() {
	p := pick(m.random, m.Room.Peers...)
	if p.Frozen || !p.Ready() || p.Object("floor") == nil {
		return
	}
	switch me := p.Object(m.walkers[p]); m.random.IntN(60) {
	case 0, 1, 2:
		if me == nil {
			m.appear(p)
		} else if other := p.Object(m.walkers[pick(m.random, m.Room.Peers...)]); other != nil && other != me {
			way := other.State().Pos.Sub(me.State().Pos)
			m.did(p, "runs at "+other.Name(), p.Walk(me.Name(), baton.Walk{Vel: way.Scale(3 / max(way.Len(), 1))}))
		}
	case 3:
		// An audit would take a steady force for a cheat.
		if !m.hasRules() && m.pulling[p] == "" {
			m.pulling[p] = pick(m.random, "side", "tug")
			force := baton.Force{Force: baton.Vec3{pick(m.random, -45.0, 45), 0, 0}}
			m.did(p, "pulls "+m.pulling[p], p.Force(m.pulling[p], force))
		} else {
			m.letGo(p)
		}
	}
}

// appear gives a peer a walker, beside the others' or on a car.
func (m *meetings) appear(p *Peer) {
	m.spawns++
	body := scene.Person(fmt.Sprint("walker", m.spawns)).At(-4+m.random.Float64()*3, 0.9, -3-m.random.Float64()*3)
	body.Policy, body.Transient, body.Character.Acceleration = scene.Locked, true, new(rules.MaxAcceleration/2)
	if car := p.Object(pick(m.random, m.cars...)); car != nil && m.random.IntN(3) == 0 {
		body.Pos, body.Vel = car.State().Pos.Add(baton.Vec3{0, 1.3, 0}), car.State().Vel
	}
	m.walkers[p] = body.Name
	m.did(p, "appears as "+body.Name, p.Spawn(body))
}

func (m *meetings) did(p *Peer, act string, err error) {
	if err == nil {
		m.logf("%s %s", p.Name(), act)
	}
}

func (m *meetings) letGo(p *Peer) {
	_ = p.Force(m.pulling[p], baton.Force{}) // refused unless it pulls
	delete(m.pulling, p)
}

// watch has everybody let go if a crate of a peer's has got so fast that it could slide off the floor.
func (m *meetings) watch(p *Peer) {
	const fastest = 60 // m/s
	for _, name := range [...]string{"side", "tug"} {
		if o := p.Object(name); o != nil && o.Mine() && o.State().Vel.Len() > fastest {
			for _, puller := range m.Room.Peers {
				m.letGo(puller)
			}
		}
	}
}

// stop makes everybody stand still.
func (m *meetings) stop() {
	for _, p := range m.Room.Peers {
		m.letGo(p)
		_ = p.Walk(m.walkers[p], baton.Walk{}) // refused unless it has a walker
	}
}
