package rollback

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/transport"
)

// peer is what this session knows of another. Its durations are on the clock
// Session.awake.
type peer struct {
	id        transport.Peer
	link      *link.Link
	latency   latency
	connected bool
	changed   time.Duration // when connected last changed
	faulted   bool          // a Fault has named it
	mismatch  error         // why this peer cannot play with it, or nil

	status    status
	statusSeq uint64    // zero until a status has come
	arrived   time.Time // when status did
	heard     time.Duration
	lastSent  time.Time

	inputs                 stream
	sentInputs, sentFrames cursor
	worldAfter             time.Duration // no saved world is sent to it before this

	// passedOver is when it was last not a sealer to prefer to the present one.
	passedOver time.Duration

	// acked is how much of this term's log it is known to hold. claim is a
	// longer log that it reported, kept until this peer can check it.
	acked int
	claim position

	hashes   []hashBatch
	desynced bool
	// repairFrom is the least tick of the world that it has asked for, or zero.
	repairFrom int
	// unchecked are its sealed inputs of which its own copy has not yet come.
	unchecked []sealedInput
	// accuseAfter spaces out this peer's accusations of it.
	accuseAfter time.Duration
}

func (p *peer) gone() bool { return !p.connected || p.status.leaving || p.mismatch != nil }

// lost reports whether p is gone for good. The transport's word is not enough,
// since it says the same of a cut cable.
func (s *Session) lost(p *peer) bool {
	if p.connected || p.status.leaving {
		return p.gone()
	}
	return s.awake-p.heard > s.config.patience() || slices.ContainsFunc(s.peers, func(restarted *peer) bool {
		return restarted.connected && restarted.id.Name == p.id.Name
	})
}

// leads reports whether it acts as a sealer.
func (p *peer) leads() bool { return p.status.room != 0 && p.status.term.sealer == p.id.Instance }

// find returns nil for a peer that is unknown, or is this one.
func (s *Session) find(id transport.Peer) *peer {
	for _, p := range s.peers {
		if p.id == id {
			return p
		}
	}
	return nil
}

// alive reports whether p, which may be nil, has been heard lately.
func (s *Session) alive(p *peer) bool {
	return p != nil && !p.gone() && p.statusSeq != 0 && s.awake-p.heard <= s.config.silence()
}

// inRoom reports whether p is alive and descends from the same founding.
func (s *Session) inRoom(p *peer) bool {
	return s.alive(p) && s.ledger != nil && p.status.room == s.ledger.room.id
}

// streamOf returns nil for a player that this peer has never met.
func (s *Session) streamOf(id transport.Peer) *stream {
	if id == s.self {
		return &s.own
	}
	if p := s.find(id); p != nil {
		return &p.inputs
	}
	return nil
}

func (s *Session) connect(id transport.Peer) {
	p := s.find(id)
	if p == nil {
		if len(s.peers) >= maxPeers {
			s.peers = slices.DeleteFunc(s.peers, (*peer).gone)
		}
		if len(s.peers) >= maxPeers || len(id.Name) > maxName {
			s.emit(Fault{fmt.Errorf("ignoring %.40q: the limits are %d peers and names of %d bytes", id.Name, maxPeers, maxName)})
			return
		}
		s.generation++
		p = &peer{id: id, passedOver: s.awake, link: link.New(s.now, link.Config{
			Mode: s.config.Mode.onLink(), Generation: s.generation, Budget: s.config.Budget,
		})}
		s.peers = append(s.peers, p)
	}
	p.connected, p.changed = true, s.awake
}

// fault reports the first problem with each peer, since a second is most often
// the same again.
func (s *Session) fault(p *peer, err error) {
	err = fmt.Errorf("peer %q: %w", p.id.Name, err)
	if errors.Is(err, ErrMismatch) {
		p.mismatch = err
	}
	if !p.faulted {
		p.faulted = true
		s.emit(Fault{err})
	}
}
