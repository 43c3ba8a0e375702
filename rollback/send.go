package rollback

import (
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/wire"
)

// Send sends a message to the named peer, or to all the others if to is empty.
// Each gets it once, in order, as a Message event. It is no part of the game's
// world or of a recording.
func (s *Session) Send(to string, data []byte) error {
	if s.leaving {
		return ErrClosed
	}
	if len(data) > MaxMessage {
		return fmt.Errorf("a message of %d bytes is %w: the limit is %d", len(data), ErrTooLarge, MaxMessage)
	}
	var receivers []*peer
	for _, p := range s.peers {
		if p.gone() || to != "" && to != p.id.Name {
			continue
		}
		if p.link.Backlog(link.Bulk)+len(data) > 2*MaxMessage {
			return fmt.Errorf("%w to %q", ErrBacklog, p.id.Name)
		}
		receivers = append(receivers, p)
	}
	if to != "" && receivers == nil {
		return fmt.Errorf("%w: %q", ErrNoPeer, to)
	}
	var failed error
	message := append([]byte{msgText}, data...)
	for _, p := range receivers {
		if err := p.link.Queue(link.Bulk, message); err != nil {
			failed = errors.Join(failed, fmt.Errorf("%w to %q: %w", ErrBacklog, p.id.Name, err))
		}
	}
	return failed
}

func (s *Session) send() {
	st := s.status()
	for _, p := range s.peers {
		for range p.link.Outcomes(s.now) {
			continue // a lost status is simply outdated
		}
		if !p.connected {
			continue
		}
		s.queueInputs(p)
		s.serveRepair(p)
		if s.sealer != nil {
			s.serve(p)
		}
		p.link.SetRoute(s.net.Route(p.id))
		if st.versionName = ""; p.statusSeq == 0 {
			name := versionOf(s.timeline.game)
			st.versionName = name[:min(len(name), maxVersion)]
		}
		if s.now.Sub(p.lastSent) >= s.sendInterval(p) {
			s.sendPackets(p, s.statusFor(p, st))
		}
	}
}

// sendInterval gives players a packet a tick, and allows for frames that come a
// little early. On a long link it gives fewer: the wait is small beside the round
// trip, and there each packet in flight adds to what SCTP spends on a loss. A
// spectator needs that rate only from the sealer.
func (s *Session) sendInterval(p *peer) time.Duration {
	watching := s.config.Spectator || p.status.spectator && s.sealer == nil
	if watching || !s.alive(p) {
		return min(50*time.Millisecond, s.config.silence()/8)
	}
	return s.packetInterval(p)
}

func (s *Session) packetInterval(p *peer) time.Duration {
	const longest = 28 * time.Millisecond // two frames at 60 Hz
	tick := time.Second / time.Duration(s.config.TickRate)
	return min(max(tick*2/3, min(p.roundTrip()/6, longest)), s.config.silence()/8)
}

// statusFor completes a status for one receiver. The result is valid until
// Session.scratch is next used.
func (s *Session) statusFor(p *peer, st status) []byte {
	st.seatsYou = s.ledger != nil && s.ledger.roster().has(p.id)
	st.wanted = p.inputs.end()
	s.scratch = st.append(s.scratch[:0])
	return s.scratch
}

// sendPackets sends what the budget allows. Every packet carries the status,
// and the link takes that out of the room for messages.
func (s *Session) sendPackets(p *peer, payload []byte) {
	room, ok := p.link.Room(s.now)
	for due := ok && room >= len(payload); due || p.link.Due(s.now); due = false {
		s.net.Send(p.id, p.link.Pack(s.now, payload))
		p.lastSent = s.now
	}
}

// queueInputs passes this player's inputs to a peer that seals or predicts.
func (s *Session) queueInputs(p *peer) {
	if !s.inRoom(p) || p.status.spectator || s.config.Mode == Optimistic && !p.leads() {
		return
	}
	c := &p.sentInputs
	c.follow(max(p.status.wanted, s.own.first), s.awake, p.roundTrip(), p.link.Backlog(link.Urgent))
	for in, ok := s.own.get(c.next); ok; in, ok = s.own.get(c.next) {
		b := wire.AppendCount(wire.AppendUvarint(append(s.scratch[:0], msgInput), c.next), in.tick)
		if s.scratch = append(b, in.data...); !p.offer(s.scratch) {
			return
		}
		c.next++
	}
}

// queueFrames passes the log to a follower.
func (s *Session) queueFrames(p *peer) {
	c := &p.sentFrames
	c.follow(uint64(p.status.matched.tick), s.awake, p.roundTrip(), p.link.Backlog(link.Urgent))
	for tick := int(c.next); tick < s.ledger.end(); tick++ {
		b := wire.AppendCount(wire.AppendCount(append(s.scratch[:0], msgFrame), s.term.number), tick)
		b = wire.AppendUint32(b, uint32(s.ledger.at(tick).chain))
		if s.scratch = append(b, s.ledger.entry(tick).encoded...); !p.offer(s.scratch) {
			return
		}
		c.next++
	}
}

// offer queues an urgent message, unless the link is behind.
func (p *peer) offer(message []byte) bool {
	return p.link.Backlog(link.Urgent) < maxUrgentBacklog && p.link.Queue(link.Urgent, message) == nil
}

// broadcast queues a message for everyone in the room.
func (s *Session) broadcast(lane link.Lane, message []byte) {
	for _, p := range s.peers {
		if s.inRoom(p) {
			_ = p.link.Queue(lane, message) // a peer so far behind has no use for it
		}
	}
}
