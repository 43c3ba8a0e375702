package stream

import (
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
)

// Claims and snapshots travel separately, so a state can overtake the claim that
// it was made under. It has been acked by then and will not come again, so it waits here.

const (
	// maxEarly is how many states from one peer may wait. Packets with more are not acked.
	maxEarly = 1 << 14
	// earlyLife is how long they wait.
	earlyLife = 20 * time.Second
	// maxStrays of the latest are listed for the referee.
	maxStrays = 16
)

// receiver is the stream from one peer.
type receiver struct {
	decoder *compress.Decoder
	early   earlyStates
	strays  []earlyState
}

// earlyStates are listed by tag.
type earlyStates map[uint64]earlyState

type earlyState struct {
	packet.Stamped
	keptAt clock.Uptime
}

// Receive decodes a snapshot, and calls take for each state of an object that its
// sender owns. It reports whether all of it was taken or kept for later.
func (s *Streams) Receive(p *presence.Peer, seq, tick uint64, from *packet.Packet, take func(*world.Object, packet.Stamped)) bool {
	in := s.inbound.Of(p)
	if in.decoder == nil {
		in.decoder, _ = compress.NewDecoder(s.world.Rules.Format) // the format was checked on entering the room
	}
	in.decoder.LimitObjects(s.world.Len())
	entries, err := in.decoder.Decode(seq, tick, from.Snapshot)
	if err == nil && from.Flags&packet.Relayed != 0 {
		return s.receiveRelayed(p, tick, entries, from.Ages, take)
	}
	whole := err == nil
	for _, entry := range entries {
		state := packet.Stamped{State: *entry.State, Tick: tick}
		if o := s.world.ByTag(state.Tag); o == nil {
			in.noteStray(earlyState{state, s.clock.Now()})
			kept := s.KeepEarly(p, state)
			whole = whole && kept
		} else if o.Claim.Owner == p.ID {
			take(o, state)
			s.relay(o)
		}
	}
	return whole
}

// KeepEarly keeps a state under a claim that is not in force here, and reports whether there was room.
func (s *Streams) KeepEarly(p *presence.Peer, state packet.Stamped) bool {
	return s.keep(&s.inbound.Of(p).early, state)
}

func (s *Streams) keep(early *earlyStates, state packet.Stamped) bool {
	old, known := (*early)[state.Tag]
	if !known && len(*early) == maxEarly {
		return false
	}
	if *early == nil {
		*early = earlyStates{}
	}
	if state.Tick >= old.Tick {
		(*early)[state.Tag] = earlyState{state, s.clock.Now()}
	}
	return true
}

// TakeEarly returns the owner's state that has waited for an object's present
// claim, if one has. One that came through a hub is taken here.
func (s *Streams) TakeEarly(o *world.Object) (packet.Stamped, bool) {
	if state, ok := s.relayed[o.Tag]; ok {
		delete(s.relayed, o.Tag)
		s.takeRelayed(o, state.Stamped)
	}
	owner := s.roster.Member(o.Claim.Owner)
	if owner == nil {
		return packet.Stamped{}, false
	}
	early := s.inbound.Of(owner).early
	state, ok := early[o.Tag]
	delete(early, o.Tag)
	s.relay(o)
	return state.Stamped, ok
}

// Strays yields some of the states that a peer has sent within a time, under claims that are not in force here.
func (s *Streams) Strays(p *presence.Peer, within time.Duration) iter.Seq[packet.Stamped] {
	return func(yield func(packet.Stamped) bool) {
		for _, state := range s.inbound.Of(p).strays {
			if s.clock.Since(state.keptAt) < within && s.world.ByTag(state.Tag) == nil && !yield(state.Stamped) {
				return
			}
		}
	}
}

func (in *receiver) noteStray(state earlyState) {
	in.strays = slices.DeleteFunc(in.strays, func(old earlyState) bool { return old.Tag == state.Tag })
	in.strays = append(slices.Delete(in.strays, 0, max(len(in.strays)+1-maxStrays, 0)), state)
}

// ExpireEarly drops the states that have waited too long.
func (s *Streams) ExpireEarly() {
	expired := func(_ uint64, state earlyState) bool { return s.clock.Since(state.keptAt) > earlyLife }
	maps.DeleteFunc(s.relayed, expired)
	for _, p := range s.roster.Members() {
		maps.DeleteFunc(s.inbound.Of(p).early, expired)
	}
}
