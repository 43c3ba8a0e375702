package baton

import (
	"cmp"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/backbone"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/transport"
)

const (
	// maxPolls is the transport events read in a frame; the rest wait.
	maxPolls = 8192
	// maxArrivals is the new objects in a frame after which a world's further batches wait.
	maxArrivals = 1024
)

func (s *Session) receive() {
	objectLimit := s.world.Len() + maxArrivals
	s.backbone.Start()
	s.inbox.Release(s.takeMessage)
	for range maxPolls {
		e, ok := s.net.Poll()
		if !ok {
			return
		}
		p := s.roster.Known(authority.PeerID(e.Peer.Instance))
		switch {
		case e.Kind == transport.Joined:
			s.backbone.Joined(e.Peer)
		case p == nil || p.Peer != e.Peer:
		case e.Kind == transport.Left && p.Linked:
			s.backbone.Left(p)
		case e.Kind == transport.Received && (p.Linked || p.Quit):
			for d := range s.backbone.Receive(p, e.Data) {
				s.receiveDatagram(d, e.Waited, objectLimit)
			}
		}
	}
}

func (s *Session) dismiss(p *presence.Peer) {
	s.drain(p)
	s.roster.Dismiss(p)
}

func (s *Session) receiveDatagram(d backbone.Datagram, waited time.Duration, objectLimit int) {
	p := d.From
	p.Wake()
	datagram, err := p.Link.Receive(s.clock.Wall(), d.Data, waited)
	if err != nil {
		fatal := s.join.NoteMismatch(p, err)
		s.err = cmp.Or(fatal, s.err)
		return
	}
	if datagram.Reset {
		s.roster.Restart(p, p.Link.Abandoned())
	}
	in := &s.in
	malformed := in.Parse(datagram.Payload, packet.Ends{Sender: p.ID, Receiver: s.roster.Self})
	if malformed == nil {
		p.TakeHeader(datagram.Seq, in)
	}
	if reunion := s.roster.NoteContact(p); reunion != nil {
		s.owners.Reunite(*reunion)
	}
	for lane, data := range p.Link.Messages() {
		if message, err := packet.Decode(data); err == nil {
			s.receiveMessage(p, message)
		}
		if lane == link.Bulk && s.world.Len() >= objectLimit {
			break // the rest is read with its next datagram
		}
	}

	taken := false
	switch {
	case malformed != nil:
	case in.Room == s.roster.Room && in.Room != 0:
		if !d.Forwarded {
			s.join.SyncClock(p, in.Clock, datagram)
		}
		taken = s.receivePacket(p, in, datagram)
	default:
		s.join.MeetOtherRoom(p, in, datagram)
	}
	if !taken {
		p.Link.Decline(datagram.Seq)
	}
	if malformed == nil && in.Flags&packet.Goodbye != 0 {
		s.drain(p)
		s.roster.DismissForGood(p)
	}
}

// drain takes the messages that a peer has waiting, so that none comes after it has left.
func (s *Session) drain(p *presence.Peer) {
	for _, message := range s.inbox.Drain(p) {
		s.takeMessage(p, message)
	}
}

func (s *Session) receiveMessage(p *presence.Peer, message packet.Message) {
	if news, ok := message.(packet.News); ok {
		wanted := s.news.Take(p, news)
		if !wanted {
			return
		}
		if author := s.roster.Member(news.Author); author == p {
			message = news.Message
		} else if author != nil && author.Room == p.Room {
			p = author // on whose timeline it happens
		}
	} else if s.roster.Forwards && p.Room == s.roster.Room {
		s.spread.PassOn(p, message)
		s.values.PassOn(p, message)
	}
	held := s.inbox.Hold(p, message)
	if !held {
		s.takeMessage(p, message)
	}
}

func (s *Session) takeMessage(p *presence.Peer, message packet.Message) {
	switch m := message.(type) {
	case packet.Welcome:
		s.join.TakeWelcome(p, m)
	case packet.Status:
		p.TakeStatus(m)
		s.tendSoon = true
	case packet.Interest:
		changed := s.interest.Take(p, m)
		if changed {
			s.streams.OfferAll(p)
		}
	case packet.Role, packet.Reach:
		s.backbone.Take(p, m)
	case packet.Text:
		fresh, whole := p.NoteText(m), s.news.Complete(p, &m)
		if fresh && whole {
			s.calls.Take(p, m)
		}
	case packet.Receipt:
		s.news.TakeReceipt(p, m)
	default:
		if p.Room == s.roster.Room && p.Room != 0 {
			s.takeWorldMessage(p, message)
		}
	}
}

func (s *Session) takeWorldMessage(p *presence.Peer, message packet.Message) {
	switch m := message.(type) {
	case packet.News:
		taken := s.lifecycle.TakeHearsay(p, m.Message)
		if !taken {
			s.takeWorldMessage(p, m.Message)
		}
	case packet.Fetch:
		s.join.AnswerFetch(p, m)
	case packet.Fetched:
		s.join.TakeFetched(p, m.Round)
	case packet.Records:
		s.lifecycle.TakeRecords(p, m)
	case packet.Despawns:
		s.lifecycle.TakeDespawns(p, m)
	case packet.Buried:
		s.lifecycle.TakeTombstones(m)
	case packet.Want:
		s.spread.AnswerWant(p, m)
	case packet.Summary:
		allowed := s.referee.ChargeSurvey(p)
		if allowed {
			s.spread.Compare(p, m)
		}
	case packet.Vote:
		s.referee.TakeVote(p, m)
	default:
		s.takeGame(p, message)
	}
}

// receivePacket takes a packet from a peer in the same room, and reports whether
// all of it was taken.
func (s *Session) receivePacket(p *presence.Peer, in *packet.Packet, datagram link.Packet) bool {
	arrived := s.clock.UptimeAt(datagram.Arrived)
	s.roster.TakeProbes(p, in, arrived)
	p.Digest = in.Digest
	whole := s.lifecycle.TakeClaims(p, in.Claims)

	tick := packet.UnwrapTick(in.Tick, s.clock.TickAt(in.Clock))
	s.display.NoteArrival(p, tick, arrived, len(in.Snapshot) > 0)
	if len(in.Snapshot) == 0 {
		return whole
	}
	taken := s.referee.AdmitSnapshot(p, tick)
	if taken {
		taken = s.streams.Receive(p, datagram.Seq, tick, in, s.referee.TakeState)
	}
	return whole && taken
}
