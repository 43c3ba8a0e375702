package baton

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/room/packet"
)

const (
	// promptEvery is the least time between packets sent early to ask or answer
	// about a silent peer.
	promptEvery = 50 * time.Millisecond
	// A snapshot waits for the budget to allow this many bytes for each object,
	// up to worthwhile, so that headers do not eat a small budget.
	bytesPerObject, worthwhile = 16, 400
	// busyFrame is how many states are coded in a frame before the other links'
	// snapshots wait a tick. That spreads the links over the ticks between snapshots.
	busyFrame = 500
)

// scratch is storage that every frame uses again.
type scratch struct {
	in, out packet.Packet
	payload []byte
	claimed []*Object
	ranked  []ranked
	entries []compress.Entry
	links   []*link.Link
	hosts   authority.Hosts
	trips   []time.Duration
	losses  []float64

	objectsBefore int // this frame's datagrams
}

// sentPacket is what to do when a packet is acked.
type sentPacket struct {
	seq    uint64
	claims []sentClaim
	far    []sentFar
}

type sentClaim struct {
	object *Object
	claim  authority.Claim
}

type sentFar struct {
	object *Object
	cell   packet.Cell
	asleep bool
}

func (s *Session) send(ticked bool) {
	if s.config.UploadLimit != 0 {
		links := s.scratch.links[:0]
		for _, p := range s.roster.members {
			links = append(links, p.link)
		}
		s.scratch.links = links
		link.Share(s.config.UploadLimit*1000, links)
	}
	status, states := s.status(), 0
	for _, p := range s.roster.members {
		if p.broken {
			s.relink(p)
		}
		p.link.SetRoute(s.net.Route(p.Peer))
		for outcome := range p.link.Outcomes(s.now) {
			s.settle(p, outcome)
		}
		s.keepInformed(p, status)
		s.sendNews(p)
		states += s.sendPackets(p, ticked && s.snapshotDue(p, states > busyFrame))
	}
}

// keepInformed tells a peer what has changed about this one.
func (s *Session) keepInformed(p *peer, status packet.Status) {
	if p.congested() {
		return
	}
	if welcome := s.welcome(); s.ready && welcome != p.toldWelcome {
		p.toldWelcome, welcome.Objects = welcome, len(s.world.byID)
		p.tell(welcome)
	}
	if status != p.toldStatus {
		p.toldStatus = status
		p.tell(status)
	}
	if p.toldInterest != s.interest.version {
		p.toldInterest = s.interest.version
		p.tell(s.interest.message)
	}
	if !p.streaming && s.ready && p.greeted && s.inRoom(p) {
		s.startStreaming(p)
	}
	s.tellVerdicts(p)
	// Until then the world is all that it needs.
	share := 1.0
	if p.streaming {
		share = 0.5
	}
	p.link.SetBulkShare(share)
}

func (s *Session) startStreaming(p *peer) {
	p.streaming, p.repair.compareAt = true, s.uptime+compareAfter
	p.encoder, _ = compress.NewEncoder(s.rules.Format) // the format was checked on entering the room
	s.offerAll(p)
	if !p.newcomer {
		p.tell(packet.Summary{Sums: s.register.Summary(), Reunion: true})
	}
}

func (s *Session) snapshotDue(p *peer, busy bool) bool {
	// Half a tick early, so that rounding never makes it a whole one late.
	late := s.Time() + s.timeOf(1)/2 - p.nextSnapshot
	return len(p.pending) > 0 && late >= 0 && (!busy || late+s.timeOf(1) >= s.snapshotInterval())
}

// sendPackets returns how many states it sent.
func (s *Session) sendPackets(p *peer, snapshot bool) (states int) {
	var due []ranked
	if snapshot {
		due = s.rank(p)
	}
	for range maxPacketsPerFrame {
		claims, pressing := s.dueClaims(p)
		pressing = pressing || p.prompt && s.uptime-p.promptAt >= promptEvery || p.link.Due(s.now)
		if !pressing && len(due) == 0 {
			break
		}
		room, ok := p.link.Room(s.now)
		if !ok || !pressing && room < min(packet.MaxHeader+bytesPerObject*len(due), worthwhile) {
			break
		}
		n := s.sendPacket(p, room, claims, due)
		if n == 0 && !pressing {
			break
		}
		if interval := s.snapshotInterval(); n > 0 && p.nextSnapshot <= s.Time()+s.timeOf(1)/2 {
			p.nextSnapshot = max(p.nextSnapshot, s.Time()-s.timeOf(1)/2) + interval
		}
		due, states = due[n:], states+n
	}
	return states
}

// sendPacket sends as many claims and then states as fit, and returns how many states.
func (s *Session) sendPacket(p *peer, room int, claimed []*Object, due []ranked) (states int) {
	out := &s.scratch.out
	out.Flags, out.Room, out.Clock, out.Tick, out.Digest = s.flagsFor(p), s.room, s.frame, uint16(s.tick), s.register.Digest()
	s.appendWord(p, out)
	if p.prompt {
		p.prompt, p.promptAt = false, s.uptime
	}
	out.Claims = out.Claims[:0]
	for _, o := range claimed {
		claim := packet.Claim{Object: o.id, Claim: o.claim}
		if claim.Owner == p.id {
			claim.State = o.latest()
		}
		out.Claims = append(out.Claims, claim)
	}

	sent := sentPacket{seq: p.link.NextSeq()}
	payload, n := out.Append(s.scratch.payload[:0], packet.Ends{Sender: s.self, Receiver: p.id}, room)
	for _, o := range claimed[:n] {
		p.stream(o).claimSentAt, sent.claims = s.uptime, append(sent.claims, sentClaim{o, o.claim})
	}
	if len(due) > 0 {
		payload, states = s.appendSnapshot(p, payload, room-len(payload), due, &sent)
	}
	if sent.claims != nil || sent.far != nil {
		p.inFlight = append(p.inFlight, sent)
	}
	s.scratch.payload = payload
	s.net.Send(p.Peer, p.link.Pack(s.now, payload))
	return states
}

// settle follows up the fate of a packet.
func (s *Session) settle(p *peer, outcome link.Outcome) {
	if outcome.Acked && p.encoder != nil {
		p.encoder.Acked(outcome.Seq)
	}
	i := slices.IndexFunc(p.inFlight, func(sent sentPacket) bool { return sent.seq == outcome.Seq })
	if i < 0 {
		return
	}
	sent := p.inFlight[i]
	if p.inFlight = slices.Delete(p.inFlight, i, i+1); !outcome.Acked {
		return
	}
	for _, c := range sent.claims {
		if o := c.object; !o.gone {
			if s.merge(o, c.claim, nil); o.claim == c.claim {
				p.stream(o).claimAcked = o.tag
			}
		}
	}
	for _, far := range sent.far {
		if o := far.object; !o.gone && p.stream(o).insideSeq < sent.seq {
			st := p.stream(o)
			st.outside, st.lastCell, st.lastAsleep = true, far.cell, far.asleep
		}
	}
}
