package rollback

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/transport"
)

// The first byte of a reliable message.
const (
	msgInput byte = iota + 1
	msgFrame
	msgHashes
	msgAccusation
	msgWelcome
	msgAskRepair
	msgRepair
	msgText
)

func (s *Session) receive() {
	for event, ok := s.net.Poll(); ok; event, ok = s.net.Poll() {
		p := s.find(event.Peer)
		switch {
		case event.Kind == transport.Joined:
			s.connect(event.Peer)
		case p == nil:
		case event.Kind == transport.Left:
			p.connected, p.changed = false, s.awake
		default:
			if err := s.receivePacket(p, event); err != nil {
				s.fault(p, err)
			}
		}
	}
	s.peers = slices.DeleteFunc(s.peers, func(p *peer) bool {
		return !p.connected && s.awake-p.changed > forgetAfter
	})
}

func (s *Session) receivePacket(p *peer, event transport.Event) error {
	packet, err := p.link.Receive(s.now, event.Data, event.Waited)
	switch _, mismatch := errors.AsType[*link.MismatchError](err); {
	case mismatch:
		return fmt.Errorf("%w: %w", ErrMismatch, err)
	case errors.Is(err, link.ErrStale):
		return nil
	case err != nil:
		return err
	}
	if packet.HasRTT {
		p.latency.add(packet.RTT, s.config.Timeout)
	}
	if packet.Reset {
		p.statusSeq = 0
	}
	if len(packet.Payload) > 0 && packet.Seq > p.statusSeq {
		err = s.receiveStatus(p, packet)
	}
	for _, message := range p.link.Messages() {
		err = errors.Join(err, s.receiveMessage(p, wire.NewReader(message)))
	}
	if p.inputs.end() >= p.status.end {
		p.inputs.promised = p.status.promised
	}
	return err
}

func (s *Session) receiveStatus(p *peer, packet link.Packet) error {
	st, err := parseStatus(packet.Payload)
	if err != nil {
		return fmt.Errorf("status: %w", err)
	}
	if st.tickRate != s.config.TickRate {
		return fmt.Errorf("%w: it ticks at %d Hz, and this peer at %d Hz", ErrMismatch, st.tickRate, s.config.TickRate)
	}
	if st.version != s.version {
		own := versionOf(s.timeline.game)
		if st.versionName == "" {
			return fmt.Errorf("%w: its game is not of this peer's version, %q", ErrMismatch, own)
		}
		return fmt.Errorf("%w: its game has the version %q, and this peer's %q", ErrMismatch, st.versionName, own)
	}
	p.status, p.statusSeq, p.arrived, p.heard = st, packet.Seq, packet.Arrived, s.awake
	p.mismatch = nil // a garbled packet can look like one
	p.inputs.forget(st.first)
	s.highestTerm = max(s.highestTerm, st.term.number)
	return nil
}

func (s *Session) receiveMessage(p *peer, r *wire.Reader) error {
	switch kind := r.Byte(); kind {
	case msgInput:
		seq, tick, data := r.Uvarint(), r.Count(maxTick), r.Rest()
		if len(data) > MaxInput {
			return fmt.Errorf("its input is %w", ErrTooLarge)
		}
		if r.Err() != nil {
			break
		}
		if s.checkLateInput(p, seq, timedInput{tick, data}); seq == p.inputs.end() {
			p.inputs.add(timedInput{tick, bytes.Clone(data)})
		}
	case msgFrame:
		return s.receiveFrame(p, r)
	case msgHashes:
		p.receiveHashes(r)
	case msgAccusation:
		s.receiveAccusation(p, r)
	case msgWelcome:
		return s.receiveWelcome(p, r)
	case msgAskRepair:
		p.receiveAskRepair(r)
	case msgRepair:
		return s.receiveRepair(p, r)
	case msgText:
		s.emit(Message{p.id.Name, bytes.Clone(r.Rest())})
	default:
		return fmt.Errorf("unknown message type %d", kind)
	}
	return r.Err()
}

// receiveFrame extends the log. A frame names the end of the digest that it
// follows, since the link may deliver it long after this peer has moved on.
func (s *Session) receiveFrame(p *peer, r *wire.Reader) error {
	number, tick, follows := r.Count(maxTick), r.Count(maxTick), r.Uint32()
	l := s.ledger
	if r.Err() != nil || l == nil || s.term != (term{number, p.id.Instance}) || s.term == s.distrusted ||
		tick != l.matched || tick-s.timeline.confirmed >= maxKeptFrames {
		return r.Err()
	}
	before := l.at(tick)
	if uint32(before.chain) != follows {
		return nil
	}
	encoded := bytes.Clone(r.Rest())
	d, err := parseDraft(encoded, before.roster)
	if err != nil {
		s.distrust()
		return fmt.Errorf("frame %d: %w", tick, err)
	}
	if s.checkInputs(p, d, before); s.term != s.distrusted {
		l.extend(d, encoded)
		s.synced = true
	}
	return nil
}
