package baton

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
)

// A peer sends its own claims to everybody, as state: each packet carries the
// claim that is in force as it leaves, until one is acked. Nothing queues behind
// a loss, and a claim that was withdrawn is never sent late. Where a claim's
// maker could not finish the job, peers find out by comparing digests.

const (
	// maxClaimsAtOnce is more than a packet holds.
	maxClaimsAtOnce = 100
	// fewClaims can ride in every packet until they are acked.
	fewClaims = 8

	// compareAfter is how long two digests differ before it is more than news on its way.
	compareAfter = time.Second
	compareEvery = 500 * time.Millisecond
	// stubbornRounds is when a part that never stops changing is sent regardless.
	stubbornRounds = 10
)

// repair is the state of comparing registers with one peer.
type repair struct {
	digest       uint32
	compareAt    time.Duration
	mine, theirs authority.Summary // at the previous comparison
	rounds       [authority.Buckets]uint8
}

func (p *peer) sendClaim(o *Object) {
	st := p.stream(o)
	if !st.claimDue {
		st.claimDue, p.claims = true, append(p.claims, o)
	}
	st.claimSentAt = never
}

// dueClaims returns the objects whose claims the next packet should carry, and
// whether they are worth a packet of their own.
func (s *Session) dueClaims(p *peer) (due []*Object, pressing bool) {
	if len(p.claims) == 0 || s.standing.alone {
		return nil, false
	}
	p.claims = slices.DeleteFunc(p.claims, func(o *Object) bool {
		if o.gone {
			return true
		}
		st := p.stream(o)
		st.claimDue = st.claimDue && st.claimAcked != o.tag
		return !st.claimDue
	})
	due = s.scratch.claimed[:0]
	overdue := s.uptime - p.patience()
	for _, o := range p.claims {
		late := p.stream(o).claimSentAt < overdue
		if pressing = pressing || late; late || len(p.claims) <= fewClaims {
			if due = append(due, o); len(due) == maxClaimsAtOnce {
				break
			}
		}
	}
	s.scratch.claimed = due
	return due, pressing
}

// patience is how long an ack can take.
func (p *peer) patience() time.Duration {
	const ackDelay = 100 * time.Millisecond
	stats := p.link.Stats()
	return stats.RTT + 2*stats.Jitter + ackDelay
}

// takeClaim reports whether the claim could be taken or kept for later.
func (s *Session) takeClaim(p *peer, claim *packet.Claim) bool {
	claim.State.Tag = claim.Tag(claim.Object)
	switch o := s.world.byID[claim.Object]; {
	case o != nil:
		return s.admitClaim(p, o, claim.Claim, &claim.State)
	case s.world.buried(claim.Object):
		p.obituaries = append(p.obituaries, claim.Object)
	default:
		return s.early.keep(claim, p.id, s.uptime)
	}
	return true
}

// watchDigest starts a comparison when the registers have differed for a while.
func (s *Session) watchDigest(p *peer) {
	busy := len(p.claims) > maxClaimsAtOnce || len(p.records) > 0 || p.congested()
	if p.repair.digest == s.register.Digest() || busy || !s.hears(p) {
		p.repair.compareAt = s.uptime + compareAfter
	} else if s.uptime >= p.repair.compareAt {
		p.repair.compareAt = s.uptime + compareEvery
		p.tell(packet.Summary{Sums: s.register.Summary()})
	}
}

// compare sends the claims in those parts of the register where a peer differs.
func (s *Session) compare(p *peer, theirs packet.Summary) {
	if !s.admitSurvey(p) {
		return
	}
	r, mine := &p.repair, s.register.Summary()
	var send [authority.Buckets]bool
	for i := range send {
		if mine[i] == theirs.Sums[i] {
			r.rounds[i] = 0
			continue
		}
		r.rounds[i]++
		stuck := mine[i] == r.mine[i] && theirs.Sums[i] == r.theirs[i]
		if send[i] = theirs.Reunion || stuck || r.rounds[i] >= stubbornRounds; send[i] {
			r.rounds[i] = 0
		}
	}
	r.mine, r.theirs = mine, theirs.Sums
	for o := range s.world.all {
		if !send[o.id.Bucket()] {
			continue
		}
		if st := p.stream(o); !st.claimDue {
			st.claimAcked = ^o.tag // not zero, which is a static object's
			p.sendClaim(o)
		}
	}
}
