package stream

import (
	"maps"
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
)

// receiver is the stream from one peer.
type receiver struct {
	decoder *compress.Decoder
	early   map[uint64]earlyState // by tag
}

type earlyState struct {
	packet.Stamped
	keptAt clock.Uptime
}

// Receive decodes a snapshot, and calls take for each state of an object that its
// sender owns. It reports whether all of it was taken or kept for later.
func (s *Streams) Receive(p *presence.Peer, seq, tick uint64, snapshot []byte, take func(*world.Object, packet.Stamped)) bool {
	in := s.inbound.Of(p)
	if in.decoder == nil {
		in.decoder, _ = compress.NewDecoder(s.world.Rules.Format) // the format was checked on entering the room
	}
	entries, err := in.decoder.Decode(seq, tick, snapshot)
	whole := err == nil
	for _, entry := range entries {
		state := packet.Stamped{State: *entry.State, Tick: tick}
		if o := s.world.ByTag(state.Tag); o == nil {
			kept := s.KeepEarly(p, state)
			whole = whole && kept
		} else if o.Claim.Owner == p.ID {
			take(o, state)
		}
	}
	return whole
}

// KeepEarly keeps a state under a claim that is not in force here, and reports whether there was room.
func (s *Streams) KeepEarly(p *presence.Peer, state packet.Stamped) bool {
	in := s.inbound.Of(p)
	old, known := in.early[state.Tag]
	if !known && len(in.early) == maxEarly {
		return false
	}
	if in.early == nil {
		in.early = map[uint64]earlyState{}
	}
	if state.Tick >= old.Tick {
		in.early[state.Tag] = earlyState{state, s.clock.Now()}
	}
	return true
}

// TakeEarly returns the state that has waited for an object's present claim, if one has.
func (s *Streams) TakeEarly(o *world.Object) (packet.Stamped, bool) {
	owner := s.roster.Member(o.Claim.Owner)
	if owner == nil {
		return packet.Stamped{}, false
	}
	early := s.inbound.Of(owner).early
	state, ok := early[o.Tag]
	delete(early, o.Tag)
	return state.Stamped, ok
}

// ExpireEarly drops the states that have waited too long.
func (s *Streams) ExpireEarly() {
	for _, p := range s.roster.Members() {
		maps.DeleteFunc(s.inbound.Of(p).early, func(_ uint64, state earlyState) bool { return s.clock.Since(state.keptAt) > earlyLife })
	}
}
