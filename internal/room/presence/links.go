package presence

import (
	"time"

	"github.com/baton/baton/internal/room/clock"
)

// In a sparse room, being a member is not being linked. Every pair still has a
// [link.Link], whose packets hubs forward where the transport has no link. It is
// silent while it has nothing to say, so the hubs' word stands for its heartbeat.
// Package backbone decides all this, and writes it here for the other parts.

const (
	// Beat is the time between the packets of a link whose ends are not near.
	Beat = 250 * time.Millisecond
	// FarDelay is how far behind the room clock the objects of far peers are shown:
	// one beat for the way through two hubs, and one to interpolate over.
	FarDelay = 2 * Beat

	// rerouteWithin is how long a peer whose hub is lost has to find another.
	rerouteWithin = 1500 * time.Millisecond
	// meetWithin is how long it may take to hear of every member, after joining or an outage.
	meetWithin = 3 * time.Second
	// steadyAfter covers news that passed a peer by as it changed hubs, and two comparisons.
	steadyAfter = 3 * time.Second
)

// Tie is what another peer is to this one on the backbone.
type Tie uint8

// The ties.
const (
	Untied Tie = iota
	Hub        // it is a hub, and this peer is not
	Client     // this peer is its hub
	Fellow     // both are hubs
)

// Way is how a peer is reached. In a full mesh it is always Linked and Direct.
type Way struct {
	// Linked says that the transport has a link to it, and Direct that packets take that.
	Linked, Direct bool
	// Routed says that a hub can forward to it.
	Routed bool
	// Far says that it does not stream to this peer at the full rate.
	Far bool
	// Apart says that upload is short, and its player is well away from this peer's objects.
	Apart bool
	Tie   Tie
	// Bequeaths says that this peer is the first in line to adopt its objects.
	Bequeaths bool
	// BeatDue says that the present beat has yet to go to it in full, and BeatBegun that a
	// packet has, with BeatBytes of states so far.
	BeatDue, BeatBegun bool
	BeatBytes          int

	routedUntil, idleUntil clock.Uptime
}

// Steady reports whether the backbone can have lost no news lately: this peer's
// ties have held, and nobody has gone out of reach.
func (r *Roster) Steady() bool { return !r.clock.Before(r.unsteadyUntil) }

// SetTie notes what a peer now is to this one.
func (r *Roster) SetTie(p *Peer, tie Tie) {
	// A client that comes or goes over a working link takes no news from the others.
	clientMoved := p.Direct && (tie == Client && p.Tie == Untied || tie == Untied && p.Tie == Client)
	if tie != p.Tie && !clientMoved {
		r.unsteadyUntil = r.clock.In(steadyAfter)
	}
	p.Tie = tie
}

// Relays reports whether a peer is a hub that passes the room's news on to this one.
func (r *Roster) Relays(p *Peer) bool { return p == r.Uplink || p.Tie == Fellow }

// Onward reports whether a hub passes on to one peer what it has from another.
// A hub that tells this one tells all the other hubs.
func Onward(from, to *Peer) bool {
	return to != from && (to.Tie == Client || to.Tie == Fellow && from.Tie != Fellow)
}

// Paced reports whether a link carries only a packet a beat.
func (w *Way) Paced() bool { return w.Far && w.Direct }

// NoteRoute takes the hubs' word on whether a peer can be reached.
func (r *Roster) NoteRoute(p *Peer, routed bool) {
	if p.Routed && !routed && !p.Direct {
		r.unsteadyUntil = r.clock.In(steadyAfter)
	}
	p.Routed = routed
	if routed {
		p.routedUntil = r.clock.In(rerouteWithin)
	}
	// A link that is silent too needs no time to show that it is not just the hub.
	if routed || !p.Linked && r.LatelyRouted(p) {
		r.changed = r.changed || !r.LinkAlive(p)
		p.ContactAt, p.lapsed = r.clock.Now(), false
	}
}

// LatelyRouted reports whether a peer would stay in the room without a link.
func (r *Roster) LatelyRouted(p *Peer) bool { return r.clock.Before(p.routedUntil) }

// Prompt has a packet go to a peer soon, although it may have nothing to say.
func (p *Peer) Prompt() {
	p.prompt = true
	p.Wake()
}

// Idle reports whether a member needs no look in this frame. Most have no link and
// nothing to be told, and looking at each in every frame would cost more than the physics.
func (r *Roster) Idle(p *Peer) bool { return !p.Linked && !r.Leaving && r.clock.Before(p.idleUntil) }

// SetIdle leaves a member alone for a beat, or until it is woken.
func (r *Roster) SetIdle(p *Peer) { p.idleUntil = r.clock.In(Beat) }

// Wake ends a member's idleness, since there is something for it that should not wait a beat.
func (p *Peer) Wake() { p.idleUntil = 0 }
