package presence

import (
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
)

// Before a silent peer is given up, a few others are asked whether they still
// hear it. One bad link then costs nobody their objects.

const (
	// askAfter is the silence after which a peer is asked about.
	askAfter = 300 * time.Millisecond
	// maxAsks is the most peers that one packet asks about, and witnesses how
	// many peers are asked.
	maxAsks, witnesses = 8, 4
	// promptEvery is the least time between packets sent early to ask or answer.
	promptEvery = 50 * time.Millisecond
	// vouchLife is how long an answer is remembered.
	vouchLife = 20 * time.Second
)

// Probing reports whether any peer is being asked about.
func (r *Roster) Probing() bool { return len(r.asking) > 0 }

// WatchOwners has the owners that no link reaches asked about, and forgets old answers.
func (r *Roster) WatchOwners(owners []authority.PeerID) {
	r.unlinked = r.unlinked[:0]
	for _, id := range owners {
		if id != r.Self && r.Member(id) == nil && len(r.unlinked) < packet.MaxPeers {
			r.unlinked = append(r.unlinked, id)
		}
	}
	maps.DeleteFunc(r.vouched, func(_ authority.PeerID, at clock.Uptime) bool { return r.clock.Since(at) > vouchLife })
}

func (r *Roster) overdue(p *Peer) bool {
	if p.Far {
		return r.clock.Since(p.ContactAt) > askAfter+Beat/2
	}
	return r.clock.Since(p.ContactAt) > askAfter
}

// missedBeat reports whether a far peer should be asked about itself. Two lost beats
// would otherwise be silence enough to give it up.
func (r *Roster) missedBeat(p *Peer) bool {
	return p.Paced() && r.clock.Wall().Sub(p.Link.LastHeard()) > askAfter
}

func (r *Roster) listSuspects() {
	before := len(r.asking)
	r.asking = r.asking[:0]
	for _, p := range r.members {
		if p.Linked && r.InRoom(p) && r.overdue(p) {
			r.asking = append(r.asking, p.ID)
		}
	}
	r.asking = append(r.asking, r.unlinked...)
	if len(r.asking) > before {
		for p := range r.witnesses {
			p.prompt = true
		}
	}
}

// witnesses yields the peers that are asked about the silent.
func (r *Roster) witnesses(yield func(*Peer) bool) {
	left := witnesses
	for _, p := range r.members {
		if p.Direct && r.InRoom(p) && !r.overdue(p) {
			left--
			if !yield(p) || left == 0 {
				return
			}
		}
	}
}

// ProbeDue reports whether a question or an answer is worth a packet of its own.
func (r *Roster) ProbeDue(p *Peer) bool {
	return (p.prompt || r.missedBeat(p)) && r.clock.Since(p.promptAt) >= promptEvery
}

// FillHeader starts a packet to a peer: this one's standing and time, its
// questions about others, and its answers.
func (r *Roster) FillHeader(p *Peer, out *packet.Packet) {
	out.Flags, out.Room, out.Clock, out.Tick = r.flagsFor(p), r.Room, r.clock.Room(), uint16(r.clock.Tick())
	out.Asks, out.Vouches = r.appendAsks(out.Asks[:0], p), out.Vouches[:0]
	if r.missedBeat(p) {
		out.Asks, p.prompt = append(out.Asks, p.ID), true
	}
	for _, id := range p.asked {
		if other := r.Reachable(id); other != nil {
			out.Vouches = append(out.Vouches, packet.Vouch{Peer: id, Age: r.clock.Since(other.ContactAt)})
		}
	}
	p.asked = p.asked[:0]
	if p.prompt {
		p.prompt, p.promptAt = false, r.clock.Now()
	}
}

func (r *Roster) appendAsks(asks []authority.PeerID, p *Peer) []authority.PeerID {
	if len(r.asking) == 0 {
		return asks
	}
	for witness := range r.witnesses {
		if witness == p {
			// In turns, if there are many.
			first := int(p.Link.NextSeq() * maxAsks % uint64(len(r.asking)))
			for i := range min(len(r.asking), maxAsks) {
				asks = append(asks, r.asking[(first+i)%len(r.asking)])
			}
		}
	}
	return asks
}

// TakeProbes takes the questions and answers in a packet.
func (r *Roster) TakeProbes(p *Peer, in *packet.Packet, arrived clock.Uptime) {
	if in.Flags&packet.Probing != 0 {
		p.ProbedAt = r.clock.Now()
	}
	for _, id := range in.Asks {
		other := r.Member(id)
		p.prompt = p.prompt || id == r.Self
		if other != nil && other.Direct && !other.Routed && !r.overdue(other) && len(p.asked) < maxAsks && !slices.Contains(p.asked, id) {
			p.asked, p.prompt = append(p.asked, id), true
		}
	}
	for _, vouch := range in.Vouches {
		if slices.Contains(r.asking, vouch.Peer) {
			if r.vouched == nil {
				r.vouched = map[authority.PeerID]clock.Uptime{}
			}
			// The answer's transit is not counted, in the silent peer's favour.
			r.vouched[vouch.Peer] = max(r.vouched[vouch.Peer], arrived.Add(-vouch.Age))
		}
	}
}
