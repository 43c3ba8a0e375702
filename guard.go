package baton

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/packet"
)

// Peers agree because the highest claim wins everywhere, so no refusal may be
// final. A claim that is too frequent or too high is only put off. One that breaks
// a rule is doubted, since this peer may just have missed what made it right. The
// doubt ends when the owner or a second peer backs the claim, or the owner outbids it.

const (
	defaultRate = 2000
	// burstSeconds of a rate may be used at once.
	burstSeconds = 20
	// spawnBytes of description count as one more spawn.
	spawnBytes = 1024
	// Messages that cost a pass over the world are dropped beyond these.
	surveyRate, surveyBurst = 10, 50

	// raceWindow is how long after taking hold a peer can still lose the race for it.
	raceWindow = 1500 * time.Millisecond
	// overruleAfter is how long a doubted claim is pressed before its object's
	// owner outbids it. Other peers wait twice as long.
	overruleAfter = 3 * time.Second
	doubtLife     = 10 * time.Second
	// complainEvery is the least time between events about one peer's refused claims.
	complainEvery = time.Second
	// unsettledFor is how long views may differ after a peer was out of touch.
	unsettledFor = 2 * time.Second
	// partedFor is how long after a split the claims made on its far side may still arrive.
	partedFor = 10 * time.Second
	// maxLead is how far ahead of the room clock a peer may be, in a room with rules.
	maxLead = 1500 * time.Millisecond
)

// conduct is what has been noted of another peer. It outlasts the link.
type conduct struct {
	claims, spawns, surveys audit.Allowance
	complaints              audit.Allowance
	votes                   audit.Votes

	// Until these, it was lately unheard here, and by everybody.
	quietUntil, lostUntil time.Duration
	partedUntil           time.Duration // it was unheard for long enough to have played on apart
	doubtedUntil          time.Duration
	agreedAt              time.Duration // when its digest last matched

	room      uint32
	enteredAt time.Duration // when it came to that room
	lead      time.Duration // of its clock

	// hands are its objects that could take others, as listed until handsUntil.
	hands      []*Object
	handsUntil time.Duration
}

// scrutiny is what has been noted of an object.
type scrutiny struct {
	arrivedAt    time.Duration // zero if it came with the world
	hearsay      bool          // other peers may have another description of it
	raceUntil    time.Duration
	former       authority.PeerID // its previous owner
	orphanUntil  time.Duration    // it was adopted lately
	jostled      uint32           // jostledBit or zero, while this peer owns it
	jostledUntil time.Duration    // on the room clock
	favours      audit.Allowance
	doubt        *doubt
	trail        *trail
}

// doubt is the best claim on an object that has been refused.
type doubt struct {
	claim            authority.Claim
	parting          packet.Stamped
	from             *peer
	since, pressedAt time.Duration
}

// ruleBarred is the objection to a convicted peer's claim.
const ruleBarred Rule = "barred"

// admitClaim merges a claim that a peer sent, if it may. It reports false if the
// peer should send it again.
func (s *Session) admitClaim(p *peer, o *Object, claim authority.Claim, parting *packet.Stamped) bool {
	if !claim.Beats(o.claim) || o.static {
		s.merge(o, claim, nil)
		return true
	}
	if s.tooHigh(p, o.Name(), claim) {
		return false
	}
	// Housekeeping is free: each of these uses up an object that its owner had.
	tidying := claim.Rank == authority.Hosted && claim.Owner != o.claim.Owner && (p.id == o.claim.Owner || s.vacant(o))
	if rate := s.rules.Conduct.ClaimRate; !tidying && !s.allow(&p.conduct.claims, 1, rate) {
		if claim.Owner == p.id {
			s.complain(p, o.Name(), Evidence{Rule: RuleClaimRate, Limit: float64(cmp.Or(rate, defaultRate))})
		}
		return false
	}
	s.confine(parting)
	if rule := s.objection(p, o, claim, parting); rule != "" && !s.seconded(p, o, claim, rule) {
		s.doubt(p, o, claim, parting)
		return true
	}
	if claim.Owner == s.self && p.id == o.claim.Owner {
		last := *parting
		last.Tag = o.tag
		s.observe(o, last)
	}
	s.merge(o, claim, parting)
	s.reconsider(o)
	return true
}

// confine brings a state that came outside a snapshot within the ranges of one.
func (s *Session) confine(state *packet.Stamped) {
	format := &s.rules.Format
	state.Motion, _ = format.Quantise(format.Restore(state.Motion))
	state.Tick = min(state.Tick, s.tickAt(s.frame+maxLead))
}

func (s *Session) allow(allowance *audit.Allowance, cost float64, rate int) bool {
	perSecond := float64(cmp.Or(rate, defaultRate))
	return !s.ready || allowance.Take(s.uptime, cost, perSecond, perSecond*burstSeconds)
}

// admitRecord reports whether a new object may be made now. If not, comparing
// digests will bring it again.
func (s *Session) admitRecord(p *peer, record *packet.Record) bool {
	if s.tooHigh(p, record.Name, record.Claim) {
		return false
	}
	rate := s.rules.Conduct.SpawnRate
	if s.allow(&p.conduct.spawns, float64(1+len(record.Body)/spawnBytes), rate) {
		return true
	}
	if record.Birth.Spawner == p.id {
		s.complain(p, record.Name, Evidence{Rule: RuleSpawnRate, Limit: float64(cmp.Or(rate, defaultRate))})
	}
	return false
}

// admitSurvey reports whether a peer may have this one read the whole world.
func (s *Session) admitSurvey(p *peer) bool {
	return p.conduct.surveys.Take(s.uptime, 1, surveyRate, surveyBurst)
}

// tooHigh holds the counters under a ceiling that rises every microsecond of the
// room clock. So whatever was accepted can be outbid a moment later.
func (s *Session) tooHigh(p *peer, object string, claim authority.Claim) bool {
	ceiling := func(t time.Duration) uint64 { return 1<<32 + uint64(max(t.Microseconds(), 0)) }
	counter := max(claim.Hold, claim.Touch)
	if counter > ceiling(s.frame+time.Minute) {
		s.complain(p, object, Evidence{Rule: RuleCounter, Measured: float64(counter), Limit: float64(ceiling(s.frame))})
	}
	return counter > ceiling(s.frame)
}

// couldHaveHad reports whether the sender of a gift may have been the object's
// owner, by a claim that never came here.
func (s *Session) couldHaveHad(o *Object, claim authority.Claim, parting *packet.Stamped) bool {
	return !follows(claim, o.claim) && (s.rules.Conduct.MaxSpeed == 0 || !s.leap(o.latest(), *parting).Over())
}

// follows reports whether a claim was made directly from another.
func follows(claim, old authority.Claim) bool {
	return claim == old.Pass(claim.Owner, claim.Rank) || claim == old.Seize(claim.Owner, claim.Rank)
}

// vacant reports whether the room may have taken an object's owner for gone.
func (s *Session) vacant(o *Object) bool {
	if o.mine {
		return !s.mayInsist()
	}
	owner := s.roster.known[o.claim.Owner]
	return s.silence(o.claim.Owner) >= looseTimeout || owner == nil || s.uptime < owner.conduct.lostUntil
}

// objection returns the rule that a winning claim breaks, as far as this peer knows.
func (s *Session) objection(p *peer, o *Object, claim authority.Claim, parting *packet.Stamped) Rule {
	old := o.claim
	switch {
	case s.barred(claim.Owner, o):
		return ruleBarred
	case !s.ready, old.Hold == 0, s.barred(old.Owner, o), s.vacant(o):
		return ""
	case claim.Owner == p.id && !s.inReach(p, o, claim):
		return RuleReach
	case p.id == old.Owner, o.lockedTo(claim.Owner), claim.Owner == old.Owner && claim.Rank == old.Rank:
		return ""
	case s.rivalAdoption(o, claim), s.wordAgainstWord(p, o):
		return ""
	case claim.Owner == s.self && !o.mine && !s.couldHaveHad(o, claim, parting):
		return RulePolicy // the state that comes with it must be an owner's
	case o.mine && !o.loose() && claim.Hold == old.Hold && claim.Rank < old.Rank:
		return "" // merge outbids it at once
	case claim.Owner == o.scrutiny.former && claim.Rank >= authority.Kept && old.Rank == authority.Hosted && s.uptime < o.scrutiny.raceUntil:
		return "" // and this is that answer
	case o.guarded():
		return RulePolicy
	case o.loose(), old.Rank == authority.Kept && claim.Hold > old.Hold, s.uptime < o.scrutiny.raceUntil:
		return ""
	case s.uptime < p.conduct.partedUntil:
		return "" // it had a driver on each side of a split, and the higher claim wins
	}
	return RulePolicy
}

// rivalAdoption reports whether two hosts may both have adopted an orphan.
func (s *Session) rivalAdoption(o *Object, claim authority.Claim) bool {
	old := o.claim
	return s.uptime < o.scrutiny.orphanUntil && old.Rank == authority.Hosted &&
		claim.Rank == authority.Hosted && claim.Hold == old.Hold && claim.Touch <= old.Touch+2
}

// wordAgainstWord reports whether a peer insists on a claim that there is nobody
// to second. Two who both thought themselves right would outbid each other for ever.
func (s *Session) wordAgainstWord(p *peer, o *Object) bool {
	d := o.scrutiny.doubt
	return d != nil && d.from == p && d.pressedAt-d.since > overruleAfter/3 && s.flagsFor(p)&packet.InCompany == 0
}

// inReach reports whether a peer has something near enough to take an object.
func (s *Session) inReach(p *peer, o *Object, claim authority.Claim) bool {
	const lag, leeway = 0.5, 2 // seconds and metres
	reach, c := s.rules.Conduct.Reach, &p.conduct
	had := o.claim.Owner == p.id && (o.claim.Rank > authority.Hosted || claim.Rank == authority.Hosted)
	if reach == 0 || had || !o.InInterest() || o.scrutiny.former == p.id && s.uptime < o.scrutiny.raceUntil {
		return true
	}
	if s.uptime >= c.handsUntil {
		clear(c.hands)
		c.hands, c.handsUntil = c.hands[:0], s.uptime+tendEvery
		for hand := range s.world.all {
			if hand.claim.Owner == p.id && (hand.claim.Rank > authority.Hosted || !hand.logic.Asleep) {
				c.hands = append(c.hands, hand)
			}
		}
	}
	placed := false
	for _, hand := range c.hands {
		if hand.gone || hand.claim.Owner != p.id || hand.claim.Rank < min(claim.Rank, authority.Kept) && claim.Rank != authority.Hosted {
			continue
		}
		placed = placed || !hand.loose()
		if !hand.InInterest() || gapBetween(hand, o) <= reach+leeway+lag*(hand.logic.Vel.Len()+o.logic.Vel.Len()) {
			c.hands = append(c.hands, o) // a touch spreads through a pile in one tick
			return true
		}
	}
	return !placed
}

// seconded reports whether another peer has sent a claim for the same owner.
func (s *Session) seconded(p *peer, o *Object, claim authority.Claim, rule Rule) bool {
	d := o.scrutiny.doubt
	return d != nil && d.from != p && d.claim.Owner == claim.Owner && d.claim.Beats(o.claim) && rule != ruleBarred
}

func (s *Session) doubt(p *peer, o *Object, claim authority.Claim, parting *packet.Stamped) {
	d := o.scrutiny.doubt
	if d == nil {
		d = &doubt{}
		o.scrutiny.doubt, s.police.doubted = d, append(s.police.doubted, o)
	}
	p.conduct.doubtedUntil = s.uptime + unsettledFor
	if !d.claim.Beats(o.claim) {
		d.since = s.uptime
	}
	if d.pressedAt = s.uptime; claim.Beats(d.claim) {
		d.claim, d.parting, d.from = claim, *parting, p
	}
}

// reconsider settles a doubt if it can, and reports whether none is left.
func (s *Session) reconsider(o *Object) bool {
	d := o.scrutiny.doubt
	if d == nil || o.gone || !d.claim.Beats(o.claim) || s.uptime-d.pressedAt > doubtLife {
		return true
	}
	rule := s.objection(d.from, o, d.claim, &d.parting)
	if rule == "" {
		s.merge(o, d.claim, &d.parting)
		return true
	}
	pressed, owner := d.pressedAt-d.since, s.roster.member(o.claim.Owner)
	if due := o.mine && pressed > overruleAfter || owner != nil && s.hears(owner) && pressed > 2*overruleAfter; !due {
		return false
	}
	// While anybody is unheard, the claim may be honest on the other side of a split.
	split := slices.ContainsFunc(s.roster.members, func(p *peer) bool { return p.announced && !s.hears(p) })
	if d.claim.Owner == d.from.id && rule != ruleBarred && !split && s.uptime >= max(d.from.conduct.partedUntil, o.scrutiny.orphanUntil) {
		s.complain(d.from, o.Name(), Evidence{Rule: rule})
	}
	s.propose(o, d.claim.Seize(o.claim.Owner, o.claim.Rank))
	return true
}

// noteClaim follows up a change of claim.
func (s *Session) noteClaim(o *Object, old authority.Claim) {
	sc := &o.scrutiny
	if o.claim.Owner != old.Owner {
		sc.former = old.Owner
	}
	if old.Owner != 0 && old.Owner != s.self && s.silence(old.Owner) >= looseTimeout {
		sc.orphanUntil = s.uptime + earlyLife
	}
	if o.claim.Owner != old.Owner || o.claim.Rank > old.Rank {
		sc.raceUntil = s.uptime + raceWindow
	}
	if t := sc.trail; t != nil && (o.claim.Owner != old.Owner || !follows(o.claim, old)) {
		t.interrupted = true
	}
}

// tendGuard is the guard's part of a round of housekeeping.
func (s *Session) tendGuard() {
	for _, p := range s.roster.members {
		c := &p.conduct
		if p.contactAt != never && !s.hears(p) {
			c.quietUntil = s.uptime + unsettledFor
		}
		if p.contactAt != never && s.uptime-p.contactAt >= holdTimeout-ackAllowance {
			c.partedUntil = s.uptime + partedFor
		}
		if s.silence(p.id) >= looseTimeout {
			c.lostUntil = s.uptime + unsettledFor
		}
		if p.streaming && p.repair.digest == s.register.Digest() {
			c.agreedAt = s.uptime
		}
	}
	s.police.doubted = slices.DeleteFunc(s.police.doubted, func(o *Object) bool {
		if s.reconsider(o) {
			o.scrutiny.doubt = nil
		}
		return o.scrutiny.doubt == nil
	})
	s.enforceVerdicts()
}

// unsettled reports whether an owner may see other objects in other places than
// this peer does: one of its claims is in doubt, or somebody has just fallen silent or come back.
func (s *Session) unsettled(owner *peer) bool {
	return !s.mayInsist() || s.uptime < owner.conduct.doubtedUntil || slices.ContainsFunc(s.roster.members, func(p *peer) bool {
		return s.uptime < p.conduct.quietUntil && s.uptime-p.contactAt < holdTimeout+unsettledFor
	})
}

// complain reports a refusal to the game.
func (s *Session) complain(p *peer, object string, evidence Evidence) {
	if p.conduct.complaints.Take(s.uptime, 1, 1/complainEvery.Seconds(), 1) {
		s.emit(Event{Kind: Violation, Peer: p.Name, Object: object, Evidence: &evidence})
	}
}
