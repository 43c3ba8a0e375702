// Package presence knows who is here: the peers, the links to them, who has
// fallen silent, and whether it is this peer that was cut off.
package presence

import (
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/verdict"
	"github.com/baton/baton/transport"
)

// keptAbsent is how many peers are remembered for more than a minute after they left.
const keptAbsent = 32

// Roster is this peer, and every other that it has met.
type Roster struct {
	// Self and Name identify this peer.
	Self authority.PeerID
	Name string
	// Room is zero until this peer has founded or found one.
	Room uint32
	// Ready says that it has had the room's world since the room time ReadyAt.
	Ready   bool
	ReadyAt time.Duration
	// Leaving says that it is handing over what it owns, and Closed that it has gone.
	Leaving, Closed bool
	// Until WinnerUntil, others may have yet to hear of loot that it has won.
	WinnerUntil clock.Uptime

	// Package backbone writes these. Sparse says that this peer links to only some of
	// the Listed others. It is then a Hub, or has one as its Uplink. A hub Forwards
	// until a moment after it retires.
	Sparse, Hub, Forwards bool
	Listed                int
	Uplink                *Peer

	clock    *clock.Clock
	verdicts *verdict.List
	events   *event.Queue
	budget   int // bit/s to each peer

	members    []*Peer // linked or not
	absent     []*Peer // the others, longest gone first
	known      map[authority.PeerID]*Peer
	generation uint64
	keys       int
	lastText   uint64
	changed    bool

	liveness
}

// New returns the roster of a peer that has met nobody. The budget is in bit/s.
func New(self transport.Peer, budget int, c *clock.Clock, verdicts *verdict.List, events *event.Queue) *Roster {
	return &Roster{
		Self: authority.PeerID(self.Instance), Name: self.Name,
		clock: c, verdicts: verdicts, events: events, budget: budget, known: map[authority.PeerID]*Peer{},
	}
}

func (r *Roster) newKey() int {
	r.keys++
	return r.keys - 1
}

// Members returns the peers that can be sent messages, linked or not.
func (r *Roster) Members() []*Peer { return r.members }

// Member returns one of the members, or nil.
func (r *Roster) Member(id authority.PeerID) *Peer {
	if p := r.known[id]; p != nil && p.Link != nil {
		return p
	}
	return nil
}

// Known returns a peer that this one has met, or nil.
func (r *Roster) Known(id authority.PeerID) *Peer { return r.known[id] }

// HasMet reports whether any known peer has a name.
func (r *Roster) HasMet(name string) bool {
	return r.anyKnown(func(p *Peer) bool { return p.Name == name })
}

func (r *Roster) anyKnown(holds func(*Peer) bool) bool {
	return slices.ContainsFunc(r.members, holds) || slices.ContainsFunc(r.absent, holds)
}

// Present reports whether another peer is in the room, as far as this one knows.
func (r *Roster) Present(id authority.PeerID) bool {
	p := r.Member(id)
	return p != nil && !p.lapsed
}

// NameOf returns a peer's name, or nothing if this one has not met it.
func (r *Roster) NameOf(id authority.PeerID) string {
	if id == r.Self {
		return r.Name
	}
	if p := r.known[id]; p != nil {
		return p.Name
	}
	return ""
}

// InRoom reports whether a peer plays in the same room as this one.
func (r *Roster) InRoom(p *Peer) bool { return p.Room == r.Room && p.Status.Ready }

// TakeChanged reports whether anybody has gone or come back since the last call.
func (r *Roster) TakeChanged() bool {
	changed := r.changed
	r.changed = false
	return changed
}

// Admit makes a member of a peer that can be reached.
func (r *Roster) Admit(who transport.Peer) {
	id := authority.PeerID(who.Instance)
	p := r.known[id]
	switch {
	case id == r.Self, id == 0, p != nil && (p.Quit || p.Link != nil), len(r.members) == packet.MaxPeers, r.verdicts.Removed(who.Name):
		return
	case p == nil:
		p = &Peer{Peer: who, ID: id, ContactAt: clock.Never}
		r.known[id] = p
	}
	r.members, r.absent = append(r.members, p), without(r.absent, p)
	r.Relink(p)
	for len(r.known) > packet.MaxPeers || len(r.absent) > keptAbsent && r.clock.Since(r.absent[0].ContactAt) > time.Minute {
		delete(r.known, r.absent[0].ID)
		r.absent = slices.Delete(r.absent, 0, 1)
	}
}

// Dismiss drops the link to a peer.
func (r *Roster) Dismiss(p *Peer) {
	r.members, r.absent = without(r.members, p), append(r.absent, p)
	p.Link, p.Way, p.conversation, r.changed = nil, Way{Bequeaths: p.Bequeaths}, conversation{}, true
	p.Departures, p.Withheld = p.Departures+1, 0
	if p.Announced {
		p.Announced = false
		r.events.Add(event.Event{Kind: event.Left, Peer: p.Name})
	}
}

// DismissForGood follows a goodbye: the peer's objects need not wait out its silence.
func (r *Roster) DismissForGood(p *Peer) {
	p.Quit, p.ContactAt = true, r.clock.In(-authority.HoldTimeout)
	r.Dismiss(p)
}

// Relink starts afresh with a peer, and makes it do the same.
func (r *Roster) Relink(p *Peer) {
	var unacked []link.Message
	if p.Link != nil {
		unacked = p.Link.Unacked()
	}
	r.generation++
	p.linkedAt = r.clock.Now()
	p.Link = link.New(r.clock.Wall(), link.Config{Mode: link.State, Generation: r.generation, Budget: r.budget})
	r.Restart(p, unacked)
}

// RelinkAll starts afresh with everybody.
func (r *Roster) RelinkAll() {
	for _, p := range r.members {
		r.Relink(p)
	}
}

// Restart begins a new conversation. The game's messages carry over; all else
// is state, which the two compare anew.
func (r *Roster) Restart(p *Peer, unacked []link.Message) {
	p.conversation = conversation{Newcomer: !r.Ready}
	p.Wake()
	for _, m := range unacked {
		message, _ := packet.Decode(m.Data)
		if text, ok := message.(packet.Text); ok {
			p.Tell(text)
		}
	}
}

// Receivers returns the peer that a game's message is for, or all the others if to is empty.
func (r *Roster) Receivers(to string) ([]*Peer, error) {
	var receivers []*Peer
	for _, p := range r.members {
		if !p.lapsed && (p.Name == to || to == "" && (p.Room == r.Room || p.Announced)) {
			if p.Busy() {
				return nil, fmt.Errorf("%w to go to %s", check.ErrBusy, p.Name)
			}
			receivers = append(receivers, p)
		}
	}
	if to != "" && receivers == nil {
		return nil, fmt.Errorf("peer %q is %w", to, check.ErrUnknown)
	}
	return receivers, nil
}

// NewText numbers a game's message.
func (r *Roster) NewText(data []byte) packet.Text {
	r.lastText++
	return packet.Text{Number: r.lastText, Data: data}
}

// NoteText notes a game's message, and reports whether it is new.
func (p *Peer) NoteText(text packet.Text) (fresh bool) {
	fresh = text.Number > p.lastText
	p.lastText = max(p.lastText, text.Number)
	return fresh
}

func without(list []*Peer, p *Peer) []*Peer {
	return slices.DeleteFunc(list, func(other *Peer) bool { return other == p })
}
