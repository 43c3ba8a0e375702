// Package send fills each link's budget once a frame, from what the other parts have for its peer.
package send

import (
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/backbone"
	"github.com/baton/baton/internal/room/broadcast"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/hosts"
	"github.com/baton/baton/internal/room/join"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/referee"
	"github.com/baton/baton/internal/room/spread"
	"github.com/baton/baton/internal/room/stream"
	"github.com/baton/baton/internal/room/values"
	"github.com/baton/baton/internal/room/world"
)

const (
	// maxPacketsPerFrame to one peer.
	maxPacketsPerFrame = 6
	// A snapshot waits for the budget to allow this many bytes for each object,
	// up to worthwhile, so that headers do not eat a small budget.
	bytesPerObject, worthwhile = 16, 400
	// turnFrames is how long one member goes first.
	turnFrames = 4
	// goodbyes is how many copies of the last packet are sent, since none can be repeated.
	goodbyes = 3
)

// Sender assembles and sends packets.
type Sender struct {
	clock    *clock.Clock
	roster   *presence.Roster
	news     *broadcast.Broadcast
	values   *values.Store
	hosts    *hosts.Hosts
	backbone *backbone.Backbone
	streams  *stream.Streams
	spread   *spread.Spread
	referee  *referee.Referee
	join     *join.Join
	limit    int
	frames   int // sent so far
	ration   ration
	status   packet.Status // as of the last frame

	// Storage that every frame uses again.
	out              packet.Packet
	payload          []byte
	links, forwarded []*link.Link
}

// New returns a Sender that shares a limit among the links, in bit/s, unless that is zero.
func New(limit int, c *clock.Clock, roster *presence.Roster, news *broadcast.Broadcast, store *values.Store, h *hosts.Hosts, b *backbone.Backbone,
	streams *stream.Streams, out *spread.Spread, ref *referee.Referee, j *join.Join,
) *Sender {
	return &Sender{
		limit: limit, clock: c, roster: roster, news: news, values: store, hosts: h, backbone: b, streams: streams, spread: out, referee: ref, join: j,
	}
}

// Text sends a game's message, after the spawns and values that it may be about.
func (s *Sender) Text(text packet.Text, to ...*presence.Peer) {
	s.post(true)
	letter := s.news.Prepare(text, len(to) > 1)
	for _, p := range to {
		s.spread.Flush(p)
		s.values.Flush(p)
		s.news.Send(p, letter)
		if s.roster.Hub && !p.Far {
			p.Prompt()
		}
	}
}

func (s *Sender) post(pressing bool) {
	s.news.Expire()
	// In turns, so that neither starves the other.
	for more := true; more && s.news.Open(pressing); {
		objects, writes := s.spread.Post(), s.values.Post(pressing)
		more = objects || writes
	}
}

// Frame sends messages and claims first, and states if a tick has run.
func (s *Sender) Frame(ticked bool) {
	if s.roster.Closed {
		return
	}
	if s.limit != 0 {
		s.share()
	}
	s.adjustRation()
	status := s.backbone.Describe(s.hosts.Status())
	status.Interval, status.Bodies = s.streams.Interval(), s.referee.Bodies()
	// A new status goes to everybody at once, so that the hubs can bundle it.
	restated := status != s.status
	s.status = status
	s.streams.BeginFrame()
	s.post(s.roster.Leaving)
	s.frames++
	// In turns, since those without links share their hub's queue.
	members := s.roster.Members()
	for i := range members {
		if s.roster.Sparse {
			i = (i + s.frames/turnFrames) % len(members)
		}
		p := members[i]
		if s.roster.Idle(p) && !restated {
			continue
		}
		if p.Broken {
			s.roster.Relink(p)
		}
		open := s.backbone.Prepare(p)
		for outcome := range p.Link.Outcomes(s.clock.Wall()) {
			s.streams.Settle(p, outcome)
			s.spread.Settle(p, outcome)
		}
		if !p.Congested() && (p.Linked || s.roster.Ready) {
			s.backbone.Tell(p)
			s.join.Greet(p, status)
			s.referee.TellVerdicts(p)
		}
		s.spread.Flush(p)
		s.values.Flush(p)
		// A goodbye must not overtake the news, or a host would free a vote that has won loot.
		if p.Linked || s.roster.Leaving {
			s.news.Flush(p)
		}
		s.news.SendDue(p)
		if open {
			s.sendPackets(p, s.streams.Rank(p, ticked))
		}
		if !p.Linked && p.Link.Idle() && p.Withheld == 0 && !s.spread.Pending(p) {
			s.roster.SetIdle(p)
		}
	}
	s.backbone.Flush()
}

// share divides the upload limit among the links.
func (s *Sender) share() {
	s.links, s.forwarded = s.links[:0], s.forwarded[:0]
	for _, p := range s.roster.Members() {
		if p.Linked {
			s.links = append(s.links, p.Link)
		} else {
			s.forwarded = append(s.forwarded, p.Link)
		}
	}
	link.Share(s.limit, s.links, s.forwarded...)
}

func (s *Sender) sendPackets(p *presence.Peer, due []stream.Due) {
	for range maxPacketsPerFrame {
		claims, pressing := s.spread.DueClaims(p)
		pressing = pressing || p.Link.Due(s.clock.Wall())
		// A hub has no packets to spare, so a little may wait for the next snapshot.
		if s.roster.Hub && !s.roster.Leaving && s.streams.Flowing(p) && p.Link.Backlog(link.Urgent)+p.Link.Backlog(link.Bulk) < worthwhile {
			pressing = false
		}
		pressing = pressing || s.roster.ProbeDue(p) || p.BeatDue && p.Paced() && !p.BeatBegun
		if !pressing && len(due) == 0 {
			p.BeatDue = false
			return
		}
		room, ok := p.Link.Room(s.clock.Wall())
		if !ok || !pressing && room < min(packet.MaxHeader+bytesPerObject*len(due), worthwhile) {
			return
		}
		switch {
		case len(due) > 0 && s.roster.TakeCredit(p, presence.States):
			room, claims = max(room, presence.CreditRoom), nil
		case len(claims) > 0 && s.roster.TakeCredit(p, presence.Claims):
			room = max(room, presence.CreditRoom)
		}
		sent := s.sendPacket(p, room, claims, due)
		if left := s.allowance(p); left < worthwhile/2 || sent == 0 && left < presence.CreditRoom {
			p.BeatDue = false
			return
		}
		if sent == 0 && !pressing {
			return
		}
		due = due[sent:]
	}
}

// sendPacket sends as many claims and then states as fit, and returns how many states.
func (s *Sender) sendPacket(p *presence.Peer, room int, claims []*world.Object, due []stream.Due) (states int) {
	s.roster.FillHeader(p, &s.out)
	if stream.Relayed(due) {
		s.out.Flags |= packet.Relayed
	}
	s.spread.FillClaims(p, &s.out, claims)
	payload, fitted := s.out.Append(s.payload[:0], packet.Ends{Sender: s.roster.Self, Receiver: p.ID}, room)
	s.spread.NoteSent(p, claims[:fitted])
	if len(due) > 0 {
		before := len(payload)
		payload, states = s.streams.Append(p, payload, min(room-before, s.allowance(p)), due)
		p.BeatBytes += len(payload) - before
	}
	p.BeatBegun = true
	s.roster.NoteFit(p, presence.Claims, fitted, len(claims))
	s.roster.NoteFit(p, presence.States, states, len(due))
	s.payload = payload
	s.backbone.Send(p, p.Link.Pack(s.clock.Wall(), payload))
	return states
}

// Goodbye sends the last packets of a peer that has closed.
func (s *Sender) Goodbye() {
	for range goodbyes {
		for _, p := range s.roster.Members() {
			room, _ := p.Link.Room(s.clock.Wall())
			s.sendPacket(p, max(room, link.MinRoom), nil, nil)
		}
		s.backbone.Flush() // or one loss would take all the copies
	}
}
