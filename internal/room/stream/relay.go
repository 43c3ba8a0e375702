package stream

import (
	"cmp"
	"slices"

	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/room/interest"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/replica"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/internal/wire"
)

// In a sparse room, a hub streams other peers' objects as it does its own: those of
// its clients to the other hubs, and all of them to its clients. Such states keep
// the ticks that their owners gave them, as ages after the snapshot. They are the
// hub's word, and so are never evidence against an owner.

// shape is all that decides which objects a link carries.
type shape struct {
	linked bool
	tie    presence.Tie
}

// reshape reconsiders what a peer is due, if its place on the backbone has changed.
func (s *Streams) reshape(p *presence.Peer) {
	out, now := s.links.Of(p), shape{p.Linked, p.Tie}
	if out.shape == now {
		return
	}
	out.shape = now
	s.OfferAll(p)
	if p.Tie == presence.Client {
		for o := range s.world.OwnedBy(p.ID) {
			s.relay(o)
		}
	}
}

// relays reports whether it is for this peer to pass another's object on to a third.
func (s *Streams) relays(to *presence.Peer, o *world.Object) bool {
	switch {
	case o.Mine, o.Static, o.Gone, o.Claim.Owner == to.ID:
		return false
	case to.Tie == presence.Fellow:
		owner := s.roster.Member(o.Claim.Owner)
		return owner != nil && owner.Tie == presence.Client
	}
	return to.Tie == presence.Client
}

// relay offers a new state of another peer's object to those who have it from this one.
func (s *Streams) relay(o *world.Object) {
	if !s.roster.Forwards {
		return
	}
	for _, p := range s.tied {
		if p.Streaming && s.relays(p, o) {
			s.links.Of(p).offer(o)
		}
	}
}

// refresh brings the published state of another peer's object up to date, and
// reports whether there is one under its present claim.
func (s *Streams) refresh(o *world.Object, pub *published) bool {
	heard := s.replicas.Heard(o)
	if heard.Tag != o.Tag {
		return false
	}
	if pub.state != heard.State {
		pub.state = heard.State
		pub.version++
	}
	pub.tick = heard.Tick
	return true
}

// areaOf returns what a peer is streamed. A hub gets everything, for its clients' sake.
func (s *Streams) areaOf(p *presence.Peer) interest.Area {
	if p.Tie == presence.Hub || p.Tie == presence.Fellow {
		return nil
	}
	return s.interest.Of(p).Area
}

// Relayed reports whether any of the objects is another peer's.
func Relayed(due []Due) bool {
	return slices.ContainsFunc(due, func(d Due) bool { return !d.object.Mine })
}

func (s *Streams) appendAge(b []byte, d Due) []byte {
	if d.object.Mine {
		return wire.AppendVarint(b, 0)
	}
	return wire.AppendVarint(b, int64(s.clock.Tick()-d.published.tick))
}

// fitAges returns the leading objects whose ages take a fair share of a limit, and what is left of that.
func (s *Streams) fitAges(due []Due, limit int) (fitting []Due, left int) {
	s.ages = s.ages[:0]
	for i, d := range due {
		if i > 0 && len(s.ages) > limit/8 {
			due = due[:i]
			break
		}
		s.ages = s.appendAge(s.ages, d)
	}
	return due, max(limit-len(s.ages)-packet.AgesOverhead, 0)
}

// appendAges appends the ages of a snapshot's states, in the order of their slots.
func (s *Streams) appendAges(payload []byte, sent []Due) []byte {
	slices.SortFunc(sent, func(a, b Due) int { return cmp.Compare(a.object.Slot, b.object.Slot) })
	s.ages = s.ages[:0]
	for _, d := range sent {
		s.ages = s.appendAge(s.ages, d)
	}
	return packet.AppendAges(payload, s.ages)
}

// receiveRelayed takes a hub's snapshot, and reports whether all of it was taken or kept for later.
func (s *Streams) receiveRelayed(p *presence.Peer, tick uint64, entries []compress.Entry, ages []byte, take func(*world.Object, packet.Stamped)) bool {
	if !s.roster.Relays(p) {
		return false
	}
	slices.SortFunc(entries, func(a, b compress.Entry) int { return cmp.Compare(a.Slot, b.Slot) })
	whole, r := true, wire.NewReader(ages)
	for _, entry := range entries {
		age := r.Varint()
		if r.Err() != nil || age > int64(tick) || age < -int64(s.clock.TickAt(presence.FarDelay)) {
			return false
		}
		state := packet.Stamped{State: *entry.State, Tick: tick - uint64(age)}
		switch o := s.world.ByTag(state.Tag); {
		case o == nil:
			kept := s.keep(&s.relayed, state)
			if kept && age == 0 {
				kept = s.KeepEarly(p, state) // the claim may turn out to be the hub's own
			}
			whole = whole && kept
		case o.Claim.Owner == p.ID:
			take(o, state)
			s.relay(o)
		default:
			taken := s.takeRelayed(o, state)
			whole = whole && taken
		}
	}
	return whole
}

// takeRelayed reports false if the hub should send a state again.
func (s *Streams) takeRelayed(o *world.Object, state packet.Stamped) bool {
	if o.Mine {
		return true
	}
	s.relay(o)
	owner, heard := s.roster.Member(o.Claim.Owner), s.replicas.Heard(o)
	// An object can stir and settle as it was, unnoticed by a new hub, which then has nothing newer to tell.
	if !state.Awake && heard.Awake && heard.Tag == state.Tag && heard.Tick > state.Tick {
		if s.clock.Time()-s.clock.TimeOf(heard.Tick) < replica.StaleAfter {
			return false
		}
		state.Tick = heard.Tick + 1
	}
	if owner == nil || !owner.Direct || owner.Tie != presence.Client && (owner.Far || !s.interest.Covers(o)) {
		s.replicas.Take(o, state)
		return true
	}
	// The owner's own stream counts. But its link may end before it brings a last state.
	return state.Awake || heard.State == state.State || heard.Tag == state.Tag && heard.Tick >= state.Tick
}
