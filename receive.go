package baton

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/transport"
)

func (s *Session) receive() {
	s.scratch.objectsBefore = len(s.world.byID)
	for range maxPolls {
		event, ok := s.net.Poll()
		if !ok {
			return
		}
		p := s.roster.member(authority.PeerID(event.Peer.Instance))
		switch {
		case event.Kind == transport.Joined:
			s.admit(event.Peer)
		case p == nil || p.Peer != event.Peer:
		case event.Kind == transport.Left:
			s.dismiss(p)
		case event.Kind == transport.Received:
			s.receiveDatagram(p, event)
		}
	}
}

func (s *Session) receiveDatagram(p *peer, event transport.Event) {
	datagram, err := p.link.Receive(s.now, event.Data, event.Waited)
	if err != nil {
		s.noteMismatch(p, err)
		return
	}
	if datagram.Reset {
		s.restart(p, p.link.Abandoned())
	}
	in := &s.scratch.in
	parsed := in.Parse(datagram.Payload, packet.Ends{Sender: p.id, Receiver: s.self}) == nil
	if parsed && datagram.Seq > p.newestSeq {
		p.newestSeq, p.room, p.flags = datagram.Seq, in.Room, in.Flags
	}
	arrived := s.uptime - event.Waited
	s.noteContact(p)
	for lane, data := range p.link.Messages() {
		if message, err := packet.Decode(data); err == nil {
			s.receiveMessage(p, message)
		}
		if lane == link.Bulk && len(s.world.byID) >= s.scratch.objectsBefore+maxArrivals {
			break // the rest is read with its next datagram
		}
	}
	switch {
	case !parsed:
		p.link.Decline(datagram.Seq)
	case in.Room != s.room || s.room == 0:
		p.link.Decline(datagram.Seq)
		s.meetOtherRoom(p, in, datagram, arrived)
	case !s.receivePacket(p, in, datagram, arrived):
		p.link.Decline(datagram.Seq)
	}
	if parsed && in.Flags&packet.Goodbye != 0 {
		s.farewell(p)
	}
}

func (s *Session) noteMismatch(p *peer, err error) {
	if _, mismatch := errors.AsType[*link.MismatchError](err); !mismatch || p.refused {
		return
	}
	p.refused, err = true, fmt.Errorf("cannot play with %s: %w", p.Name, err)
	s.emit(Event{Kind: Problem, Peer: p.Name, Err: err})
	if !s.ready && !slices.ContainsFunc(s.roster.members, func(p *peer) bool { return !p.refused }) {
		s.err = err
	}
}

func (s *Session) receiveMessage(p *peer, message packet.Message) {
	switch m := message.(type) {
	case packet.Welcome:
		s.takeWelcome(p, m)
	case packet.Status:
		p.status, p.greeted, p.newcomer = m, true, p.newcomer || !m.Ready
		p.playout.SetInterval(m.Interval)
		s.hosting.urgent = true
	case packet.Interest:
		s.takeInterest(p, m)
	case packet.Text:
		if m.Number > p.lastText {
			p.lastText = m.Number
			s.emit(Event{Kind: Message, Peer: p.Name, Data: m.Data})
		}
	default:
		if p.room == s.room && s.room != 0 {
			s.receiveAboutWorld(p, message)
		}
	}
}

func (s *Session) receiveAboutWorld(p *peer, message packet.Message) {
	switch m := message.(type) {
	case packet.Fetch:
		s.answerFetch(p, m)
	case packet.Records:
		s.takeRecords(p, m)
	case packet.Fetched:
		s.joining.finish(p, m.Round)
	case packet.Buried:
		for _, id := range m {
			s.bury(id)
		}
	case packet.Want:
		s.answerWant(p, m)
	case packet.Summary:
		s.compare(p, m)
	case packet.Request:
		s.answerRequest(p, m.Object)
	case packet.Refusal:
		s.takeRefusal(p, m.Object)
	case packet.Push:
		if o := s.world.byID[m.Object]; o != nil && o.mine && o.pushable() == nil {
			s.pushFor(o, m.Impulse)
		}
	case packet.Vote:
		s.takeVote(p, m)
	}
}

// receivePacket takes a packet from a peer in the same room, and reports whether
// all of it was taken.
func (s *Session) receivePacket(p *peer, in *packet.Packet, datagram link.Packet, arrived time.Duration) bool {
	s.syncClock(p, in.Clock, datagram, arrived)
	s.takeWord(p, in, arrived)
	p.repair.digest = in.Digest
	whole := true
	for i := range in.Claims {
		whole = s.takeClaim(p, &in.Claims[i]) && whole
	}

	tick, arrivedInRoom := packet.UnwrapTick(in.Tick, s.tickAt(in.Clock)), s.frame-(s.uptime-arrived)
	if len(in.Snapshot) == 0 {
		p.playout.Heartbeat(s.timeOf(tick), arrivedInRoom)
		return whole
	}
	p.playout.Observe(s.timeOf(tick), arrivedInRoom)
	return s.takeSnapshot(p, datagram.Seq, tick, in.Snapshot) && whole
}

func (s *Session) takeSnapshot(p *peer, seq, tick uint64, snapshot []byte) bool {
	if s.tooEarly(tick) || s.playsByOtherRules(p) {
		return false
	}
	if p.decoder == nil {
		p.decoder, _ = compress.NewDecoder(s.rules.Format) // the format was checked on entering the room
	}
	entries, err := p.decoder.Decode(seq, tick, snapshot)
	if err != nil {
		return false
	}
	whole := true
	for _, entry := range entries {
		state := packet.Stamped{State: *entry.State, Tick: tick}
		if o := s.world.byTag[state.Tag]; o == nil {
			whole = p.early.keep(state, s.uptime) && whole
		} else if o.claim.Owner == p.id {
			s.hear(o, state)
		}
	}
	return whole
}
