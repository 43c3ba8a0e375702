package baton

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
)

// Objects go to their hosts as gifts: the owner makes the claim, since it alone
// knows where the object is and whether it rests. So hosts never compete, even
// while they disagree on who the hosts are. Only a silent owner's objects are taken.

const (
	// restFor is how long an object lies still before it goes to a host.
	restFor = 500 * time.Millisecond
	// steadyFor is how long the hosts stay the same before objects follow a change.
	steadyFor = 300 * time.Millisecond
	// restlessFor is how long an object that never rests stays with the wrong host.
	restlessFor = 2 * time.Second
	// maxGiftBacklog is the unacked claims beyond which a host is given no more.
	maxGiftBacklog = 128

	// If a silent peer's heir does not act, any host does, and then anybody.
	anyHostAfter = 600 * time.Millisecond
	anyPeerAfter = 1500 * time.Millisecond
)

func (s *Session) tendObjects() {
	sim, st := &s.simulator, &s.standing
	sim.handled, st.strangers = sim.handled[:0], st.strangers[:0]
	var owner authority.PeerID
	var silence time.Duration
	for o := range s.world.all {
		if o.untold {
			s.announceOwner(o)
		}
		s.reclaim(o)
		switch {
		case o.static:
		case o.mine:
			s.tendOwn(o)
		default:
			if o.claim.Owner != owner {
				owner, silence = o.claim.Owner, s.silence(o.claim.Owner)
				if s.roster.member(owner) == nil && !slices.Contains(st.strangers, owner) && len(st.strangers) < maxPeers {
					st.strangers = append(st.strangers, owner)
				}
			}
			if silence >= looseTimeout {
				s.tendOrphan(o, silence)
			}
		}
	}
}

func (s *Session) tendOwn(o *Object) {
	s.askForLegacy(o)
	leader := o.leader()
	if leader == o {
		s.takeMates(o, min(o.claim.Rank, authority.Touched))
	} else if !leader.mine {
		s.followLeader(o, leader)
	}
	if o.mine && !o.loose() {
		s.simulator.handled = append(s.simulator.handled, o)
	}
	if leader != o || s.standing.alone || o.blind() || !s.wouldPartWith(o) {
		return
	}
	host := s.hostOf(o)
	if host == s.self && o.claim.Rank == authority.Hosted {
		return
	}
	if p := s.roster.member(host); host != s.self && (p == nil || !s.hears(p) || len(p.claims) > maxGiftBacklog && !s.hosting.leaving) {
		return
	}
	s.passGroup(o, host)
}

// passGroup gives a host an object, and what is joined to it and has the same owner.
func (s *Session) passGroup(o *Object, host authority.PeerID) {
	group, owner := []*Object{o}, o.claim.Owner
	if len(o.mates) > 0 {
		group = o.group()
	}
	for _, member := range group {
		if member == o || member.claim.Owner == owner && member.loose() {
			if claim := member.claim.Pass(host, authority.Hosted); s.hosting.leaving {
				s.propose(member, claim) // the game asked for this, so it is no loss
			} else {
				s.giveUp(member, claim)
			}
		}
	}
}

// wouldPartWith reports whether an owned object should be with its host.
func (s *Session) wouldPartWith(o *Object) bool {
	h := &s.hosting
	switch {
	case !o.loose():
		// One pause is a hiccup. A game that keeps pausing is not being played.
		return !o.body.Transient && (h.leaving || s.standing.naps > 1)
	case h.leaving || h.away || s.standing.naps > 1 || s.uptime < h.slowUntil:
		return true
	case s.uptime-h.changedAt < steadyFor || s.uptime-o.claimedAt < restFor:
		return false
	case s.uptime-o.movedAt >= restFor:
		return true
	case o.claim.Rank == authority.Touched:
		// A pile in motion stays on one machine, unless that one cannot keep up.
		return h.capacity < authority.FullCapacity && !s.pushedByOwner(o) && s.uptime-o.claimedAt > restlessFor
	default:
		return !h.sitting || o.claimedAt < h.changedAt && s.uptime-h.changedAt > restlessFor
	}
}

// tendOrphan adopts a silent owner's object when this peer's turn has come.
func (s *Session) tendOrphan(o *Object, silence time.Duration) {
	// Whoever sent a fresh claim had reason to think its owner alive.
	if owner := s.roster.known[o.claim.Owner]; owner == nil || !owner.quit {
		silence = min(silence, s.uptime-o.claimedAt)
	}
	overdue := silence - looseTimeout
	if !o.loose() || len(o.mates) > 0 && o.leader().claim.Rank >= authority.Kept {
		overdue = silence - holdTimeout
	}
	h := &s.hosting
	switch {
	case overdue < 0, s.lacksScenery():
	case o.body.Transient && !o.loose():
		if s.orphaned(&o.body, o.claim) {
			s.drop(o)
		}
	case len(h.able) == 0, h.able.Heir(o.claim.Owner) == s.self, h.sitting && overdue > anyHostAfter, !s.unfit() && overdue > anyPeerAfter:
		s.passGroup(o, s.self)
	}
}

// orphaned reports whether an object has left with its owner. It is dropped, not
// buried, so that it comes back if its owner does.
func (s *Session) orphaned(body *Body, claim authority.Claim) bool {
	return body.Transient && claim.Rank >= authority.Kept && claim.Owner != s.self && !s.present(claim.Owner)
}
