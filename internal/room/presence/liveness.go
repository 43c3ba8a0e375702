package presence

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/packet"
)

// Packets leave only from Update, so a game that is paused falls silent although
// its connection stays up. Every peer that runs sends at least ten a second, or one
// a beat where it is far.

const (
	// lapseAfter is when a silent peer counts as having left, although the transport still has it.
	lapseAfter = 6 * time.Second
	// AckAllowance is how much longer than its packets a peer's acks may stay
	// away, since they need both directions.
	AckAllowance = 600 * time.Millisecond
	// yieldFor is how long a peer that was away gives way to the room.
	yieldFor = 2 * time.Second
)

// liveness is who can be heard, and whether this peer can trust its own view.
type liveness struct {
	// vouched is when others last heard the peers that this one does not.
	vouched map[authority.PeerID]clock.Uptime
	asking  []authority.PeerID
	// unlinked peers own objects, and the transport does not reach them.
	unlinked   []authority.PeerID
	timekeeper *Peer

	alone      bool
	aloneSince clock.Uptime
	pauses     int
	yieldUntil clock.Uptime
	// trustedAt is when this peer's view of who is silent began to count.
	trustedAt     clock.Uptime
	unsteadyUntil clock.Uptime
}

// Alone reports whether this peer hears nobody, and so suspects itself. It plays
// on, but keeps its claims to itself until it knows who was cut off.
func (r *Roster) Alone() bool { return r.alone }

// Pauses counts this peer's pauses since it was last in steady company.
func (r *Roster) Pauses() int { return r.pauses }

// Yielding reports whether this peer was away a moment ago, and gives way to the room.
func (r *Roster) Yielding() bool { return r.clock.Before(r.yieldUntil) }

// MayOverrule reports whether this peer may outbid those who took it for gone.
func (r *Roster) MayOverrule() bool { return !r.alone && !r.Yielding() && !r.Leaving }

// Timekeeper returns the peer whose clock to follow, or nil if it is this one's.
func (r *Roster) Timekeeper() *Peer { return r.timekeeper }

// LinkAlive reports whether the link to a peer works both ways.
func (r *Roster) LinkAlive(p *Peer) bool { return r.clock.Since(p.ContactAt) < authority.LooseTimeout }

// Reachable returns a peer if the link to it is alive, or nil.
func (r *Roster) Reachable(id authority.PeerID) *Peer {
	if p := r.Member(id); p != nil && r.LinkAlive(p) {
		return p
	}
	return nil
}

// Playing reports whether a peer is in this room, on a link that is alive.
func (r *Roster) Playing(p *Peer) bool { return r.InRoom(p) && r.LinkAlive(p) }

// Silence returns how long nobody has heard a peer.
func (r *Roster) Silence(id authority.PeerID) time.Duration {
	heard := max(r.trustedAt, r.vouched[id])
	p := r.known[id]
	if p != nil {
		if p.Quit {
			return r.clock.Since(p.ContactAt)
		}
		heard = max(heard, p.ContactAt)
	}
	if r.Sparse && (p == nil || p.Far || !p.Linked) {
		heard = max(heard, min(r.trustedAt.Add(meetWithin), r.clock.Now()))
	}
	return r.clock.Since(heard)
}

// BecomeReady notes that this peer has the room's world, from now on.
func (r *Roster) BecomeReady() {
	r.Ready, r.ReadyAt, r.trustedAt, r.changed = true, r.clock.Room(), r.clock.Now(), true
}

// ForgetLiveness starts again in another room.
func (r *Roster) ForgetLiveness() {
	r.ReadyAt, r.liveness = r.clock.Room(), liveness{trustedAt: r.clock.Now()}
}

// NoteContact follows up a datagram from a peer. If this one was alone until
// then, it returns what the two know of the time apart.
func (r *Roster) NoteContact(p *Peer) *authority.Reunion {
	ackedAt, sentAt := p.Link.LastAck()
	if ackedAt.IsZero() {
		return nil
	}
	r.changed = r.changed || !r.LinkAlive(p)
	p.lapsed = false
	p.ContactAt = max(p.ContactAt, min(r.clock.UptimeAt(p.Link.LastHeard()), r.clock.UptimeAt(ackedAt).Add(AckAllowance)))
	if !r.alone || r.clock.UptimeAt(sentAt) < r.aloneSince {
		return nil
	}

	reunion := &authority.Reunion{
		Other: p.ID, SameRoom: p.Room == r.Room, Paused: r.pauses > 0,
		OtherPaused: p.flags&packet.Woke != 0, OtherHadCompany: p.flags&packet.InCompany != 0,
		OtherIsNew: !p.Status.Ready || r.clock.Room()-p.Status.ReadyAt < r.clock.Since(r.aloneSince),
	}
	r.alone, r.trustedAt, r.changed = false, r.clock.Now(), true
	if reunion.Yields() || reunion.Paused {
		r.yieldUntil = r.clock.In(yieldFor)
	}
	return reunion
}

// Watch updates who is here, and whom to ask about. It is called once a frame.
func (r *Roster) Watch() {
	r.dropLapsed()
	company := false
	for _, p := range r.members {
		company = company || p.Direct && r.LinkAlive(p)
		if r.Ready && !p.Announced && !p.lapsed && r.InRoom(p) {
			p.Announced = true
			r.events.Add(event.Event{Kind: event.Joined, Peer: p.Name})
		}
	}
	r.listSuspects()
	r.timekeeper = r.longestStanding()
	if !company {
		r.suspectSelf()
	}
	if since := r.clock.Since(r.yieldUntil); company && !r.alone && since > 0 || since > lapseAfter {
		r.pauses = 0
	}
	for _, peers := range [...][]*Peer{r.members, r.absent} {
		for _, p := range peers {
			gone := p.ContactAt != clock.Never && r.clock.Since(p.ContactAt) > authority.HoldTimeout
			if gone && (company || r.clock.Before(p.outlivedUntil)) {
				p.outlivedUntil = r.clock.In(yieldFor)
			}
		}
	}
}

// dropLapsed treats a peer that stays silent on a live connection as if it had
// left and come again. That also empties its queues.
func (r *Roster) dropLapsed() {
	lapsed := func(p *Peer) bool {
		silence := r.clock.Since(max(p.ContactAt, p.linkedAt))
		return silence > lapseAfter || !p.Linked && silence > lapseAfter-rerouteWithin
	}
	for i := slices.IndexFunc(r.members, lapsed); i >= 0; i = slices.IndexFunc(r.members, lapsed) {
		p := r.members[i]
		way := p.Way
		r.Dismiss(p)
		if way.Linked {
			r.Admit(p.Peer)
		}
		if p.Link != nil {
			p.Way, p.lapsed = way, true
		}
	}
}

// longestStanding chooses among the peers that are heard at first hand. On a
// backbone, time goes from the longest-standing hub to the others, and on to their clients.
func (r *Roster) longestStanding() *Peer {
	if r.Uplink != nil {
		return r.Uplink
	}
	var first *Peer
	since, id := r.ReadyAt, r.Self
	if !r.Ready {
		since = packet.MaxClock
	}
	for _, p := range r.members {
		if !p.Direct || r.Forwards && p.Tie != Fellow {
			continue
		}
		if at := p.Status.ReadyAt; r.Playing(p) && (at < since || at == since && p.ID < id) {
			first, since, id = p, at, p.ID
		}
	}
	return first
}

// suspectSelf marks this peer as alone, unless there is nobody to miss.
func (r *Roster) suspectSelf() {
	missed := func(p *Peer) bool { return !p.Quit && r.InRoom(p) && p.ContactAt != clock.Never }
	if r.Ready && !r.alone && r.anyKnown(missed) {
		r.alone, r.aloneSince = true, r.clock.Now()
	}
}

// NoteGap follows up a stretch of room time in which this peer did not run. After
// a long one, the room may have gone on without it.
func (r *Roster) NoteGap(gap time.Duration) {
	if gap <= authority.LooseTimeout {
		return
	}
	r.suspectSelf()
	if r.alone {
		r.pauses++
		r.trustedAt, r.yieldUntil, r.changed = r.clock.Now(), r.clock.In(yieldFor), true
	}
}

// InCompany reports whether this peer hears others than one, or did while that one was gone.
func (r *Roster) InCompany(besides *Peer) bool {
	other := func(p *Peer) bool { return p != besides && p.Direct && r.Playing(p) }
	return r.Ready && (!r.alone && slices.ContainsFunc(r.members, other) || r.clock.Before(besides.outlivedUntil))
}

func (r *Roster) flagsFor(receiver *Peer) (flags packet.Flags) {
	if r.InCompany(receiver) {
		flags |= packet.InCompany
	}
	if r.pauses > 0 {
		flags |= packet.Woke
	}
	if r.Probing() {
		flags |= packet.Probing
	}
	switch {
	case r.Closed && r.clock.Before(r.WinnerUntil) && receiver.Link.Backlog(link.Urgent) > 0:
		flags |= packet.Unfinished
	case r.Closed:
		flags |= packet.Goodbye
	case receiver.Younger && receiver.Room != r.Room:
		flags |= packet.Elder
	}
	return flags
}
