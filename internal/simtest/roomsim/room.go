// Package roomsim runs whole rooms of sessions in virtual time, for tests and benchmarks.
package roomsim

import (
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/netsim"
)

// Frame is the time between a room's updates.
const Frame = time.Second / 60

// Links of three qualities, one way.
var (
	Good = netsim.Conditions{Delay: 10 * time.Millisecond, Jitter: 2 * time.Millisecond}
	WiFi = netsim.Conditions{Delay: 40 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
	Bad  = netsim.Conditions{Delay: 80 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1}
)

// Room is a set of sessions on one simulated network.
type Room struct {
	Net *netsim.Network
	// Peers are those that have not crashed or quit.
	Peers []*Peer
	// Config is what peers join with.
	Config baton.Config
	// OnUpdate is called with each peer's new events.
	OnUpdate func(p *Peer, events []baton.Event)

	crashed map[string]bool
}

// Peer is one player's program.
type Peer struct {
	*baton.Session
	Node *netsim.Node
	// Frozen peers are not updated.
	Frozen bool
	// Events are all that it has had.
	Events []baton.Event

	quitting bool
}

// New returns an empty room on a good network.
func New(seed uint64, config baton.Config) *Room {
	r := &Room{Net: netsim.New(seed), Config: config, crashed: map[string]bool{}}
	r.Net.SetConditions(Good)
	r.Config.Stopwatch = r.Net.Now
	return r
}

// Join starts a peer, with any changes to the room's Config. It panics if they are invalid.
func (r *Room) Join(name string, changes ...func(*baton.Config)) *Peer {
	config := r.Config
	for _, change := range changes {
		change(&config)
	}
	p := &Peer{Node: r.Net.Join(name)}
	var err error
	if p.Session, err = baton.NewSession(p.Node, config); err != nil {
		panic(err)
	}
	r.Peers = append(r.Peers, p)
	return p
}

// Crash ends a peer without a word.
func (r *Room) Crash(p *Peer) {
	p.Node.Crash()
	r.crashed[p.Name()] = true
	r.remove(p)
}

// Quit makes a peer leave cleanly, which takes a few frames.
func (r *Room) Quit(p *Peer) {
	p.Leave()
	p.quitting, p.Frozen = true, false
}

func (r *Room) remove(p *Peer) {
	r.Peers = slices.DeleteFunc(slices.Clone(r.Peers), func(other *Peer) bool { return other == p })
}

// Step lets some time pass, and updates every peer once.
func (r *Room) Step(d time.Duration) {
	r.Net.Advance(d)
	for _, p := range r.Peers {
		if p.Frozen {
			continue
		}
		events := p.Update(p.Node.Now())
		p.Events = append(p.Events, events...)
		if r.OnUpdate != nil {
			r.OnUpdate(p, events)
		}
		if p.quitting && p.Departed() {
			_ = p.Close() // a simulated node cannot fail to close
			r.remove(p)
		}
	}
}

// Run lets some time pass, frame by frame.
func (r *Room) Run(d time.Duration) {
	for range d / Frame {
		r.Step(Frame)
	}
}

// Until runs until there is no obstacle, and returns how long that took. After
// the limit it returns the last one.
func (r *Room) Until(limit time.Duration, obstacle func() error) (time.Duration, error) {
	for start := r.Net.Elapsed(); ; r.Step(Frame) {
		took, err := r.Net.Elapsed()-start, obstacle()
		if err == nil {
			return took, nil
		}
		if took >= limit {
			return took, fmt.Errorf("after %v: %w", limit, err)
		}
	}
}

// Peer returns the peer of that name, or nil.
func (r *Room) Peer(name string) *Peer {
	for _, p := range r.Peers {
		if p.Name() == name {
			return p
		}
	}
	return nil
}

// Seen returns a peer's events of one kind.
func (p *Peer) Seen(kind baton.EventKind) (events []baton.Event) {
	for _, event := range p.Events {
		if event.Kind == kind {
			events = append(events, event)
		}
	}
	return events
}
