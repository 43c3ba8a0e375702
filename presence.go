package baton

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
)

// never is a time long before any other, that sums do not overflow.
const never = time.Duration(math.MinInt64 / 4)

const (
	// maxAsks is the most peers that one packet asks about, and witnesses how
	// many peers are asked.
	maxAsks, witnesses = 8, 4
	// humbleFor is how long a peer that was away gives way to the room.
	humbleFor = 2 * time.Second
)

// standing is who can be heard, and whether this peer can trust its own view.
//
// Packets leave only from Update, so a game that is paused falls silent although
// its connection stays up.
type standing struct {
	// vouched is when others last heard the peers that this one does not.
	vouched map[authority.PeerID]time.Duration
	asking  []authority.PeerID
	// strangers own objects, and the transport does not reach them.
	strangers  []authority.PeerID
	timekeeper *peer

	// alone says that this peer hears nobody, and so suspects itself. It plays
	// on, but keeps its claims to itself until it knows who was cut off.
	alone      bool
	aloneSince time.Time
	// naps counts the pauses since this peer was last in steady company.
	naps        int
	humbleUntil time.Duration
	// trustedAt is when this peer's view of who is silent began to count.
	trustedAt time.Duration
}

// hears reports whether the link to a peer works both ways.
func (s *Session) hears(p *peer) bool { return s.uptime-p.contactAt < looseTimeout }

// silence returns how long nobody has heard a peer.
func (s *Session) silence(id authority.PeerID) time.Duration {
	heard := max(s.standing.trustedAt, s.standing.vouched[id])
	if p := s.roster.known[id]; p != nil {
		if p.quit {
			return s.uptime - p.contactAt
		}
		heard = max(heard, p.contactAt)
	}
	return s.uptime - heard
}

// noteContact follows up a datagram from a peer.
func (s *Session) noteContact(p *peer) {
	ackedAt, sentAt := p.link.LastAck()
	if ackedAt.IsZero() {
		return
	}
	wasHeard := s.hears(p)
	p.lapsed = false
	p.contactAt = max(p.contactAt, min(p.link.LastHeard().Sub(s.started), ackedAt.Sub(s.started)+ackAllowance))
	s.hosting.urgent = s.hosting.urgent || !wasHeard
	if s.standing.alone && !sentAt.Before(s.standing.aloneSince) {
		s.reunite(p)
	}
}

// watchPeers updates who is here, and whom to ask about.
func (s *Session) watchPeers() {
	st := &s.standing
	s.dropLapsed()
	asked, company := len(st.asking), false
	st.asking = st.asking[:0]
	for _, p := range s.roster.members {
		company = company || s.hears(p)
		if s.inRoom(p) && s.uptime-p.contactAt > askAfter {
			st.asking = append(st.asking, p.id)
		}
		if s.ready && !p.announced && !p.lapsed && s.inRoom(p) {
			p.announced = true
			s.emit(Event{Kind: Joined, Peer: p.Name})
		}
	}
	st.asking = append(st.asking, st.strangers...)
	if len(st.asking) > asked {
		for _, p := range s.roster.members {
			p.prompt = p.prompt || s.isWitness(p)
		}
	}
	st.timekeeper = s.timekeeper()
	if !company {
		s.suspectSelf()
	}
	if since := s.uptime - st.humbleUntil; company && !st.alone && since > 0 || since > lapseAfter {
		st.naps = 0
	}
	for _, peers := range [...][]*peer{s.roster.members, s.roster.absent} {
		for _, p := range peers {
			if gone := s.uptime - p.contactAt; gone > holdTimeout && p.contactAt != never && (company || s.uptime < p.outlivedUntil) {
				p.outlivedUntil = s.uptime + humbleFor
			}
		}
	}
}

// dropLapsed treats a peer that stays silent on a live connection as if it had
// left and come again. That also empties its queues.
func (s *Session) dropLapsed() {
	lapsed := func(p *peer) bool { return s.uptime-max(p.contactAt, p.linkedAt) > lapseAfter }
	for i := slices.IndexFunc(s.roster.members, lapsed); i >= 0; i = slices.IndexFunc(s.roster.members, lapsed) {
		p := s.roster.members[i]
		s.dismiss(p)
		s.admit(p.Peer)
		p.lapsed = true
	}
}

// isWitness reports whether a peer is among those who are asked about the silent.
func (s *Session) isWitness(p *peer) bool {
	n := 0
	for _, other := range s.roster.members {
		if s.inRoom(other) && s.uptime-other.contactAt <= askAfter {
			if n++; other == p || n == witnesses {
				return other == p
			}
		}
	}
	return false
}

// appendWord adds to a packet this peer's questions about others, and its answers.
func (s *Session) appendWord(p *peer, out *packet.Packet) {
	out.Asks, out.Vouches = out.Asks[:0], out.Vouches[:0]
	if asking := s.standing.asking; len(asking) > 0 && s.isWitness(p) {
		// In turns, if there are many.
		first := int(p.link.NextSeq() * maxAsks % uint64(len(asking)))
		for i := range min(len(asking), maxAsks) {
			out.Asks = append(out.Asks, asking[(first+i)%len(asking)])
		}
	}
	for _, id := range p.asked {
		if other := s.roster.member(id); other != nil && s.hears(other) {
			out.Vouches = append(out.Vouches, packet.Vouch{Peer: id, Age: s.uptime - other.contactAt})
		}
	}
	p.asked = p.asked[:0]
}

func (s *Session) takeWord(p *peer, in *packet.Packet, arrived time.Duration) {
	for _, id := range in.Asks {
		other := s.roster.member(id)
		if other != nil && s.uptime-other.contactAt <= askAfter && len(p.asked) < maxAsks && !slices.Contains(p.asked, id) {
			p.asked, p.prompt = append(p.asked, id), true
		}
	}
	st := &s.standing
	for _, vouch := range in.Vouches {
		if slices.Contains(st.asking, vouch.Peer) {
			if st.vouched == nil {
				st.vouched = map[authority.PeerID]time.Duration{}
			}
			// The answer's transit is not counted, in the silent peer's favour.
			st.vouched[vouch.Peer] = max(st.vouched[vouch.Peer], arrived-vouch.Age)
		}
	}
}

func (st *standing) expire(now time.Duration) {
	maps.DeleteFunc(st.vouched, func(_ authority.PeerID, at time.Duration) bool { return now-at > earlyLife })
}

// suspectSelf marks this peer as alone, unless there is nobody to miss.
func (s *Session) suspectSelf() {
	missed := func(p *peer) bool { return !p.quit && s.inRoom(p) && p.contactAt != never }
	if s.ready && !s.standing.alone && (slices.ContainsFunc(s.roster.members, missed) || slices.ContainsFunc(s.roster.absent, missed)) {
		s.standing.alone, s.standing.aloneSince = true, s.now
	}
}

// wake follows a pause long enough for the room to have gone on without this peer.
func (s *Session) wake() {
	if s.suspectSelf(); s.standing.alone {
		s.standing.naps++
		s.standing.trustedAt, s.standing.humbleUntil, s.hosting.urgent = s.uptime, s.uptime+humbleFor, true
	}
}

// reunite ends this peer's solitude. If the peer that it has reached had the
// better view, what this one did alone is taken back.
func (s *Session) reunite(p *peer) {
	st := &s.standing
	slept, theySlept := st.naps > 0, p.flags&packet.Woke != 0
	stranger := !p.status.Ready || s.frame-p.status.ReadyAt < s.now.Sub(st.aloneSince)
	yield := p.room == s.room && (p.flags&packet.InCompany != 0 || slept && !theySlept && !stranger)

	st.alone, st.trustedAt, s.hosting.urgent = false, s.uptime, true
	if yield || slept {
		st.humbleUntil = s.uptime + humbleFor
	}
	for o := range s.world.all {
		// Neither was the room, so each has back what the other only looked after.
		borrowed := o.claim.Rank == authority.Hosted && s.register.Settled(o.id).Owner == p.id && (slept || !theySlept)
		if yield || borrowed {
			s.withdraw(o)
		} else {
			s.register.Merge(o.id, o.claim)
		}
	}
}

// mayInsist reports whether this peer may overrule those who took it for gone.
func (s *Session) mayInsist() bool {
	return !s.standing.alone && s.uptime >= s.standing.humbleUntil && !s.hosting.leaving
}

func (s *Session) flagsFor(receiver *peer) (flags packet.Flags) {
	other := func(p *peer) bool { return p != receiver && s.inRoom(p) && s.hears(p) }
	if s.ready && (!s.standing.alone && slices.ContainsFunc(s.roster.members, other) || s.uptime < receiver.outlivedUntil) {
		flags |= packet.InCompany
	}
	if s.standing.naps > 0 {
		flags |= packet.Woke
	}
	if receiver.elder && receiver.room != s.room {
		flags |= packet.Elder
	}
	if s.closed {
		flags |= packet.Goodbye
	}
	return flags
}

// farewell follows a goodbye: the peer's objects need not wait out its silence.
func (s *Session) farewell(p *peer) {
	p.quit, p.contactAt = true, s.uptime-holdTimeout
	s.dismiss(p)
}
