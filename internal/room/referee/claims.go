package referee

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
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
	// handsLife is how long a list of a peer's hands is used.
	handsLife = 100 * time.Millisecond
)

// doubt is the best claim on an object that has been refused.
type doubt struct {
	offer
	since, pressedAt, askAt clock.Uptime
	inherited               bool // it began with another peer's offer, on which this one may honestly build
}

// offer is a claim that beats the one in force, as a peer sent it.
type offer struct {
	from    *presence.Peer
	claim   authority.Claim
	parting packet.Stamped
}

// TakeClaim merges a claim that a peer sent, if it may. It reports false if the
// peer should send it again.
func (r *Referee) TakeClaim(p *presence.Peer, o *world.Object, claim authority.Claim, parting packet.Stamped) bool {
	if !claim.Beats(o.Claim) || o.Static {
		r.owners.Merge(o, claim, nil)
		return true
	}
	admitted := r.admitCounters(p, o.Name(), claim)
	if admitted {
		admitted = r.chargeClaim(p, o, claim)
	}
	if !admitted {
		return false
	}
	c := offer{p, claim, r.Confine(parting)}
	if rule := r.objection(o, &c); rule != "" && !r.seconded(o, &c, rule) {
		r.doubt(o, &c)
		return true
	}
	// The owner as this peer knows it may only be repeating the gift of a later one, or a rival's state.
	if claim.Owner == r.roster.Self && p.ID == o.Claim.Owner && claim.Follows(o.Claim) && !r.unsettled(p) {
		last := c.parting
		last.Tag = o.Tag
		r.observe(o, last)
	}
	// An owner that was cut off may have given way, and now gets the object as a gift from elsewhere.
	regifted := claim.Owner == o.Claim.Owner && claim.Rank == authority.Hosted && o.Claim.Rank > authority.Hosted
	if owner := r.roster.Known(claim.Owner); regifted && owner != nil && owner != p && r.excuses(r.peers.Of(owner).split) {
		r.objects.Of(o).trail = nil
	}
	r.owners.Merge(o, claim, &c.parting)
	r.reconsider(o)
	return true
}

// Confine brings a state that came outside a snapshot within the ranges of one.
func (r *Referee) Confine(state packet.Stamped) packet.Stamped {
	state.Motion, _ = r.world.Rules.Format.Quantise(r.world.Restore(&state.State))
	state.Tick = min(state.Tick, r.clock.TickAt(r.clock.Room()+MaxLead))
	return state
}

// chargeClaim counts a claim against its sender's rate, and reports whether it is within it.
func (r *Referee) chargeClaim(p *presence.Peer, o *world.Object, claim authority.Claim) bool {
	// Housekeeping is free: each of these uses up an object that its owner had.
	if claim.Rank == authority.Hosted && claim.Owner != o.Claim.Owner && (p.ID == o.Claim.Owner || r.vacant(o)) {
		return true
	}
	rate := float64(cmp.Or(r.rules().ClaimRate, defaultRate))
	within := r.charge(&r.payer(p, claim.Owner, false).claims, 1, rate)
	if !within && claim.Owner == p.ID {
		r.complain(p, o.Name(), &event.Evidence{Rule: RuleClaimRate, Limit: rate})
	}
	return within
}

// payer returns the rates that a claim or a record counts against. A hub speaks for the
// whole room, but must not use up what a peer may say for itself.
func (r *Referee) payer(sender *presence.Peer, maker authority.PeerID, hearsay bool) *rates {
	if hearsay {
		return &r.peers.Of(sender).hearsay
	}
	if p := r.roster.Member(maker); p != nil && p != sender && r.roster.Relays(sender) {
		return &r.peers.Of(p).hearsay
	}
	return &r.peers.Of(sender).own
}

func (r *Referee) charge(a *audit.Allowance, cost, rate float64) bool {
	if !r.roster.Ready {
		return true
	}
	return r.spend(a, cost, rate, rate*burstSeconds)
}

// ChargeRecord counts a new object against its sender's rate, and reports whether
// it may be made now. If not, comparing digests will bring it again.
func (r *Referee) ChargeRecord(p *presence.Peer, record *packet.Record) bool {
	if record.Hearsay && max(record.Claim.Hold, record.Claim.Touch) > ceiling(r.clock.Room()) {
		return false
	}
	admitted := r.admitCounters(p, record.Name, record.Claim)
	if !admitted {
		return false
	}
	rate := float64(cmp.Or(r.rules().SpawnRate, defaultRate))
	within := r.charge(&r.payer(p, record.Birth.Spawner, record.Hearsay).spawns, float64(1+len(record.Body)/spawnBytes), rate)
	if !within && record.Birth.Spawner == p.ID && !record.Hearsay {
		r.complain(p, record.Name, &event.Evidence{Rule: RuleSpawnRate, Limit: rate})
	}
	return within
}

// ChargeSurvey counts a message that costs a pass over the world, and reports whether it may be answered.
func (r *Referee) ChargeSurvey(p *presence.Peer) bool {
	return r.spend(&r.peers.Of(p).surveys, 1, surveyRate, surveyBurst)
}

// admitCounters holds a claim under a ceiling that rises every microsecond of the
// room clock. So whatever was accepted can be outbid a moment later.
func (r *Referee) admitCounters(p *presence.Peer, object string, claim authority.Claim) bool {
	counter, now := max(claim.Hold, claim.Touch), r.clock.Room()
	if counter > ceiling(now+time.Minute) {
		r.complain(p, object, &event.Evidence{Rule: RuleCounter, Measured: float64(counter), Limit: float64(ceiling(now))})
	}
	return counter <= ceiling(now)
}

func ceiling(t time.Duration) uint64 { return 1<<32 + uint64(max(t.Microseconds(), 0)) }

// objection returns the rule that an offer breaks, as far as this peer knows.
func (r *Referee) objection(o *world.Object, c *offer) string {
	old, claim, e := o.Claim, c.claim, r.objects.Of(o)
	racing := r.clock.Before(e.raceUntil)
	var (
		unowned        = !r.roster.Ready || old.Hold == 0 || r.owners.Barred(old.Owner, o) || r.vacant(o)
		byRight        = c.from.ID == old.Owner || o.LockedTo(claim.Owner)
		changesNothing = claim.Owner == old.Owner && claim.Rank == old.Rank
		// A gift comes with a state, which must be an owner's.
		strangersGift = claim.Owner == r.roster.Self && !o.Mine && !r.couldHaveHad(o, c)
		outbidAtOnce  = o.Mine && !claim.Displaces(old)
		// The former holder is outbidding an adoption.
		holderReturns = claim.Owner == r.owners.Former(o) && !claim.Loose() && old.Rank == authority.Hosted && racing
		free          = old.Loose() || old.Rank == authority.Kept && claim.Hold > old.Hold
		// It had a driver on each side of a split, and the higher claim wins.
		twoDrivers = r.excuses(r.peers.Of(c.from).split)
		// Its owner here has only adopted it, as somebody else may have, and in another place.
		twoHeirs = old.Rank == authority.Hosted && r.excuses(e.split)
		// A hub repeats a gift to itself as its own word.
		repeatedGift = claim.Rank == authority.Hosted && r.roster.Relays(c.from)
	)
	switch {
	case r.owners.Barred(claim.Owner, o):
		return ruleBarred
	case unowned, twoHeirs, twoDrivers && r.unsecondable(o, c.from):
		return ""
	case claim.Owner == c.from.ID && !repeatedGift && !o.LockedTo(claim.Owner) && !r.inReach(o, c):
		return RuleReach
	case byRight, changesNothing, r.unsecondable(o, c.from):
		return ""
	case strangersGift:
		return RulePolicy
	case outbidAtOnce, holderReturns, !o.Guarded() && (free || racing || twoDrivers):
		return ""
	}
	return RulePolicy
}

// vacant reports whether the room may have taken an object's owner for gone.
func (r *Referee) vacant(o *world.Object) bool {
	if o.Mine {
		return !r.roster.MayOverrule()
	}
	owner := r.roster.Known(o.Claim.Owner)
	return owner == nil || r.roster.Silence(owner.ID) >= authority.LooseTimeout || r.clock.Before(r.peers.Of(owner).lostUntil)
}

// couldHaveHad reports whether the sender of a gift may have been the object's
// owner, by a claim that never came here.
func (r *Referee) couldHaveHad(o *world.Object, c *offer) bool {
	return !c.claim.Follows(o.Claim) && (r.rules().MaxSpeed == 0 || !r.leap(r.replicas.Latest(o), c.parting).Over())
}

// unsecondable reports whether a peer insists on a claim that there is nobody to
// second. Two who both thought themselves right would outbid each other for ever.
func (r *Referee) unsecondable(o *world.Object, p *presence.Peer) bool {
	d := r.objects.Of(o).doubt
	return d != nil && d.from == p && d.pressedAt.Sub(d.since) > overruleAfter/3 && !r.roster.InCompany(p)
}

// inReach reports whether a peer has something near enough to take an object.
func (r *Referee) inReach(o *world.Object, c *offer) bool {
	const lag, leeway = 0.5, 2 // seconds and metres
	reach, taker, rank := r.rules().Reach, c.from.ID, c.claim.Rank
	has := o.Claim.Owner == taker && (o.Claim.Rank > authority.Hosted || rank == authority.Hosted)
	justHad := r.owners.Former(o) == taker && r.clock.Before(r.objects.Of(o).raceUntil)
	joined := slices.ContainsFunc(o.Joined, func(other *world.Object) bool { return !other.Static && other.Claim.Owner == taker })
	if reach == 0 || has || justHad || joined || !r.interest.Covers(o) {
		return true
	}
	e := r.peers.Of(c.from)
	if !r.clock.Before(e.handsUntil) {
		clear(e.hands)
		e.hands, e.handsUntil = e.hands[:0], r.clock.In(handsLife)
		for hand := range r.world.OwnedBy(taker) {
			if hand.Claim.Rank > authority.Hosted || !hand.State.Asleep {
				e.hands = append(e.hands, hand)
			}
		}
	}
	placed := false
	for _, hand := range e.hands {
		if hand.Gone || hand.Claim.Owner != taker || hand.Claim.Rank < min(rank, authority.Kept) && rank != authority.Hosted {
			continue
		}
		placed = placed || !hand.Loose()
		if !r.interest.Covers(hand) || hand.Gap(o) <= reach+leeway+lag*(hand.State.Vel.Len()+o.State.Vel.Len()) {
			e.hands = append(e.hands, o) // a touch spreads through a pile in one tick
			return true
		}
	}
	return !placed
}

// seconded reports whether another peer has sent a claim for the same owner.
func (r *Referee) seconded(o *world.Object, c *offer, rule string) bool {
	d := r.objects.Of(o).doubt
	return d != nil && d.from != c.from && d.claim.Owner == c.claim.Owner && d.claim.Beats(o.Claim) && rule != ruleBarred
}

func (r *Referee) doubt(o *world.Object, c *offer) {
	e := r.objects.Of(o)
	if e.doubt == nil {
		e.doubt, r.doubted = &doubt{}, append(r.doubted, o)
	}
	d := e.doubt
	r.peers.Of(c.from).doubtedUntil, d.pressedAt = r.clock.In(UnsettledFor), r.clock.Now()
	if !d.claim.Beats(o.Claim) {
		d.since, d.from, d.inherited = r.clock.Now(), c.from, false
	}
	if c.claim.Beats(d.claim) {
		d.offer, d.inherited = *c, d.inherited || d.from != c.from
	}
}

// reconsider settles a doubt if it can, and reports whether none is left.
func (r *Referee) reconsider(o *world.Object) bool {
	e := r.objects.Of(o)
	d := e.doubt
	if d == nil || o.Gone || !d.claim.Beats(o.Claim) || r.clock.Since(d.pressedAt) > doubtLife {
		return true
	}
	rule := r.objection(o, &d.offer)
	if rule == "" {
		r.owners.Merge(o, d.claim, &d.parting)
		r.spread.Relay(d.from, &packet.Claim{Object: o.ID, Claim: d.claim})
		return true
	}
	// In a sparse room few compare with this peer, so nobody might second the claim unasked.
	if owner := r.roster.Reachable(o.Claim.Owner); owner != nil && r.roster.Sparse && !r.clock.Before(d.askAt) && !owner.Congested() {
		d.askAt = r.clock.In(overruleAfter / 3)
		owner.Tell(packet.Want{o.ID})
	}
	pressed, patience := d.pressedAt.Sub(d.since), overruleAfter
	if d.claim.Rank == authority.Hosted && r.excuses(r.peers.Of(d.from).split) {
		patience /= 2 // no player loses anything, and nobody is accused
	}
	if due := o.Mine && pressed > patience || r.roster.Reachable(o.Claim.Owner) != nil && pressed > 2*patience; !due {
		return false
	}
	// In a sparse room, the hubs hide from this peer whom the other could hear.
	if d.claim.Owner == d.from.ID && !d.inherited && rule != ruleBarred && !r.roster.Sparse && !r.excuses(max(r.peers.Of(d.from).split, r.peers.Of(d.from).gap, e.split)) {
		r.complain(d.from, o.Name(), &event.Evidence{Rule: rule})
	}
	r.owners.Propose(o, d.claim.Seize(o.Claim.Owner, o.Claim.Rank))
	return true
}
