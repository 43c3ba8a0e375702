// Package loot gives an object to exactly one of the peers who ask for it.
//
// Each host has one vote for each object, and lends it to the earliest bidder.
// A bidder that holds the votes of a majority has won, and tells the room. One
// that does not yet gives a vote back when asked, so ties cannot last. It is
// Maekawa's mutual exclusion, with a lock that is never released.
package loot

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/hosts"
	"github.com/baton/baton/internal/room/lifecycle"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/spread"
	"github.com/baton/baton/internal/room/values"
	"github.com/baton/baton/internal/room/world"
)

const (
	// Patience is how long a silent peer may still be playing, on the other side of
	// a split. After it, the room does without that peer's votes.
	Patience = 15 * time.Second
	// giveUpAfter is when a bid is refused. It outlasts a crashed host.
	giveUpAfter = Patience + 10*time.Second
	// repeatEvery is the time between bids, and between recalls.
	repeatEvery = time.Second
	// voteLife is how long after it was asked for a vote counts. A bidder that
	// wakes from a pause must not use one that its host has given up.
	voteLife = 5 * time.Second
	// handOver is how long a former set of hosts counts at least.
	handOver = 2 * time.Second
	// MaxBids is the most objects that a peer can be asking for.
	MaxBids = 256
)

// Loot is this peer's part as a bidder and as a host.
type Loot struct {
	clock     *clock.Clock
	world     *world.World
	roster    *presence.Roster
	values    *values.Store
	hosts     *hosts.Hosts
	spread    *spread.Spread
	lifecycle *lifecycle.Lifecycle
	events    *event.Queue

	juries  []jury
	bids    []*bid
	polls   []*poll
	serial  uint64
	toSelf  []packet.Message
	scratch []authority.PeerID
}

// bid is this peer's wish to take an object.
type bid struct {
	object  *world.Object
	since   time.Duration
	started clock.Uptime
	asked   map[authority.PeerID]clock.Uptime
	votes   []vote
}

type vote struct {
	host authority.PeerID
	packet.Grant
}

// New returns the Loot of a peer that has asked for nothing.
func New(c *clock.Clock, w *world.World, roster *presence.Roster, v *values.Store, h *hosts.Hosts,
	out *spread.Spread, life *lifecycle.Lifecycle, events *event.Queue,
) *Loot {
	return &Loot{clock: c, world: w, roster: roster, values: v, hosts: h, spread: out, lifecycle: life, events: events}
}

// Ask starts to bid for an object, unless this peer already does.
func (l *Loot) Ask(o *world.Object) error {
	switch {
	case l.bidFor(o.ID) != nil:
	case len(l.bids) >= MaxBids:
		return fmt.Errorf("%w: this peer is already taking %d objects", check.ErrBusy, MaxBids)
	default:
		l.bids = append(l.bids, &bid{object: o, since: l.clock.Room(), started: l.clock.Now(), asked: map[authority.PeerID]clock.Uptime{}})
	}
	return nil
}

func (l *Loot) bidFor(id authority.ObjectID) *bid {
	if i := slices.IndexFunc(l.bids, func(b *bid) bool { return b.object.ID == id }); i >= 0 {
		return l.bids[i]
	}
	return nil
}

// Take takes a message about loot.
func (l *Loot) Take(from authority.PeerID, message packet.Message) {
	switch m := message.(type) {
	case packet.Bid:
		l.takeBid(from, m)
	case packet.Yield:
		l.takeYield(from, m)
	case packet.Grant:
		if b := l.bidFor(m.Object); b != nil {
			b.votes = append(withoutVote(b.votes, from), vote{from, m})
		} else {
			l.yield(from, m.Ticket)
		}
	case packet.Recall:
		l.yield(from, packet.Ticket(m))
	case packet.Jury:
		l.takeJury(m)
	}
}

func withoutVote(votes []vote, host authority.PeerID) []vote {
	return slices.DeleteFunc(votes, func(v vote) bool { return v.host == host })
}

// yield gives a vote back, unless the object is gone: this peer may have won it with that vote.
func (l *Loot) yield(host authority.PeerID, ticket packet.Ticket) {
	if l.world.Despawned(ticket.Object) {
		l.tellGone(host, ticket.Object)
		return
	}
	b := l.bidFor(ticket.Object)
	if b != nil {
		b.votes = withoutVote(b.votes, host)
	}
	l.tell(host, packet.Yield{Ticket: ticket, Bidding: b != nil})
}

func (l *Loot) tellGone(to authority.PeerID, id authority.ObjectID) {
	if p := l.roster.Member(to); p != nil {
		taken := l.values.RepeatOutcome(p, id)
		if !taken {
			l.spread.SendDespawn(p, id)
		}
	}
}

// tell may drop a message, since each is repeated.
func (l *Loot) tell(to authority.PeerID, message packet.Message) {
	if to == l.roster.Self {
		l.toSelf = append(l.toSelf, message)
	} else if p := l.roster.Member(to); p != nil && !p.Congested() {
		p.Tell(message)
	}
}

// Step moves every bid and poll on. It is called once a frame.
func (l *Loot) Step() {
	l.takeOutcomes()
	if !l.roster.Ready {
		return
	}
	l.noteJury()
	for again := true; again; again = len(l.toSelf) > 0 {
		messages := l.toSelf
		l.toSelf = nil
		for _, message := range messages {
			l.Take(l.roster.Self, message)
		}
		for _, b := range slices.Clone(l.bids) {
			l.press(b)
		}
		l.polls = slices.DeleteFunc(l.polls, l.closed)
		for _, p := range l.polls {
			l.lend(p)
		}
	}
}

// press wins a bid, gives it up, or asks for the votes that are due.
func (l *Loot) press(b *bid) {
	b.votes = slices.DeleteFunc(b.votes, func(v vote) bool { return l.clock.Since(clock.Uptime(v.Sent)) > voteLife })
	juries := l.recentJuries()
	for _, v := range b.votes {
		juries = append(juries, v.Juries...)
	}
	switch o := b.object; {
	case o.Gone:
		l.refuse(b, fmt.Errorf("it is %w any more", check.ErrUnknown))
	case l.roster.Leaving:
		l.refuse(b, check.ErrClosed)
	case l.clock.Since(b.started) > giveUpAfter:
		l.refuse(b, fmt.Errorf("%w: most hosts did not agree within %v", check.ErrTimeout, giveUpAfter))
	case l.carried(b.votes, juries):
		// An object's name has no NUL.
		if err := l.values.SetOutcome(o.ID, o.Name()+"\x00"+l.roster.Name); err != nil {
			l.refuse(b, err)
		}
		l.roster.WinnerUntil = l.clock.In(Patience)
		l.takeOutcomes()
	default:
		for _, host := range slices.Concat(juries...) {
			if at, ok := b.asked[host]; !ok || l.clock.Since(at) >= repeatEvery {
				b.asked[host] = l.clock.Now()
				l.tell(host, packet.Bid{Object: o.ID, Since: b.since, Sent: l.clock.Since(0)})
			}
		}
	}
}

func (l *Loot) refuse(b *bid, why error) {
	l.endBid(b.object.ID)
	for _, v := range b.votes {
		l.yield(v.host, v.Ticket)
	}
	name := b.object.Name()
	l.events.Add(event.Event{Kind: event.Refused, Object: name, Err: fmt.Errorf("cannot take %q: %w", name, why)})
}

func (l *Loot) endBid(id authority.ObjectID) {
	l.bids = slices.DeleteFunc(l.bids, func(b *bid) bool { return b.object.ID == id })
}

// takeOutcomes removes the objects that have been won, here or elsewhere.
func (l *Loot) takeOutcomes() {
	for _, outcome := range l.values.Outcomes() {
		name, winner, _ := strings.Cut(outcome.Value, "\x00")
		e := event.Event{Kind: event.Taken, Object: name, Peer: winner}
		if outcome.Replaces != 0 {
			e.Kind, e.Err = event.Problem, fmt.Errorf("%q was %w on both sides of a lasting split, last by %s", name, check.ErrTaken, winner)
		} else if o := l.world.ByID(outcome.Object); o != nil {
			e.Data = append(e.Data, o.Data...)
		}
		l.events.Add(e)
		l.endBid(outcome.Object)
		l.lifecycle.TakeDespawn(outcome.Object)
	}
}
