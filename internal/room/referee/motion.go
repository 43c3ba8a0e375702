package referee

import (
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/verdict"
	"github.com/baton/baton/internal/room/world"
)

// An owner answers only for the way between two of its own snapshots. Where an
// object was when it got it is another peer's word, and so is never evidence.

const (
	// gainWindow is the least time over which acceleration is measured.
	gainWindow = 250 * time.Millisecond
	// How long the news that an object woke may take, beyond two snapshots. A
	// loose one may have to wait for room in the budget.
	wakeHeld, wakeLoose = 400 * time.Millisecond, 3 * time.Second
	// keepEvery is how often a sample is put by, to return the object to.
	keepEvery = 400 * time.Millisecond
	// taintFor is how long after a violation the next owner returns it there.
	taintFor = 3 * time.Second
	// reportEvery is the least time between violations of one object.
	reportEvery = time.Second
)

// trail is what one owner has said about an object.
type trail struct {
	owner  *presence.Peer
	last   audit.Sample
	seenAt clock.Uptime // when last came
	// interrupted says that another peer may have had the object since last.
	interrupted bool
	pace        audit.Pace
	gainFrom    audit.Sample
	handled     bool          // it was held or kept as of last
	jostledAt   time.Duration // the latest sample that says so
	reports     audit.Allowance
	examination

	kept         [2]audit.Sample // the older first
	lawful       geom.Pose
	taintedUntil clock.Uptime
}

// finding is a stretch, and the rule that it breaks if any.
type finding struct {
	*audit.Stretch
	audit.Excess
	rule string
}

func (f finding) evidence() *event.Evidence {
	return &event.Evidence{Rule: f.rule, Measured: f.Measured, Limit: f.Limit, From: new(f.From.Sent), To: new(f.To.Sent)}
}

// AdmitSnapshot reports whether a peer's snapshot may be read. It complains of
// one that is under other rules, which means that one of the two was lied to.
func (r *Referee) AdmitSnapshot(p *presence.Peer, tick uint64) bool {
	switch {
	case !r.rules().Any():
		return true
	case r.roster.Ready && tick > r.clock.TickAt(r.clock.Room()+MaxLead):
		return false // a fast clock would give it more time than the others have
	case p.Welcome.Room != r.roster.Room || p.Welcome.Rules == r.world.Rules:
		return true
	case r.roster.Ready:
		r.complain(p, "", &event.Evidence{Rule: RuleWorld})
	}
	return false
}

// TakeState judges a state of another peer's object, and passes it on to its replica.
func (r *Referee) TakeState(o *world.Object, state packet.Stamped) {
	r.observe(o, state)
	r.replicas.Take(o, state)
}

// observe checks a state against the last one from the same owner.
func (r *Referee) observe(o *world.Object, state packet.Stamped) {
	if r.rules().MaxSpeed == 0 && !r.rules().JudgesForces() && r.validator == nil {
		return
	}
	owner, t := r.roster.Member(o.Claim.Owner), r.objects.Of(o).trail
	if !r.roster.Ready || owner == nil || state.Tag != o.Tag {
		return
	}
	if t != nil && t.seenAt <= r.peers.Of(t.owner).unlinkedAt {
		t, r.objects.Of(o).trail = nil, nil // it has had no need to tell this peer everything since
	}
	if t != nil && t.owner == owner && (state.Tick < t.last.Sent.Tick || state == t.last.Sent) {
		return
	}
	if world.CarriedIn(&state.State) {
		o.CarriedAt = r.clock.Now() // the attachment itself may come later
	}
	sample := r.sampleOf(state)
	if t == nil || t.owner != owner || t.interrupted && sample.Time-t.last.Time > recentOwner {
		r.startTrail(o, owner, sample)
		return
	}
	t.noteJostling(&sample)
	stretch := &r.stretch
	*stretch = audit.Stretch{From: t.last, To: sample}
	if stretch.Teleports() > 0 {
		r.NoteJump(o, t.last.Motion)
	}
	if t.interrupted {
		t.gainFrom = sample
		t.restart(sample)
	}
	found := r.checkSpeed(o, t, stretch)
	if found.rule == "" && !t.interrupted {
		found = r.checkWalls(o, t, stretch)
	}
	if found.rule == "" {
		found = r.checkGain(o, t, stretch)
	}
	if found.rule != "" || !t.interrupted {
		r.judge(o, t, found)
	}
	t.last, t.seenAt, t.interrupted = sample, r.clock.Now(), false
	if sample.Time-t.kept[1].Time >= keepEvery {
		t.kept = [2]audit.Sample{t.kept[1], sample}
	}
	r.offerForAudit(o, t)
}

func (t *trail) noteJostling(sample *audit.Sample) {
	if world.JostledIn(&sample.Sent.State) {
		t.jostledAt = sample.Time
	}
}

func (r *Referee) sampleOf(state packet.Stamped) audit.Sample {
	return audit.Sample{
		Motion: r.world.Restore(&state.State), Time: r.clock.TimeOf(state.Tick), Sent: state,
		Controls: world.ControlsIn(&state.State).Fixed(),
	}
}

func (r *Referee) startTrail(o *world.Object, owner *presence.Peer, sample audit.Sample) {
	e := r.objects.Of(o)
	first := e.trail == nil
	// The old owner may go on with it there, until it hears of the new one.
	if !first && e.trail.last.Pos.Dist(sample.Pos) > 2*o.Reach+2 {
		r.NoteJump(o, e.trail.last.Motion)
	}
	t := &trail{owner: owner, last: sample, seenAt: r.clock.Now(), gainFrom: sample, kept: [2]audit.Sample{sample, sample}}
	t.restart(sample)
	t.noteJostling(&sample)
	e.trail = t

	// Only the previous owner knows where the object really was, so only it can object.
	if !first || e.mayJump || r.owners.Former(o) != r.roster.Self || r.rules().MaxSpeed == 0 || !r.clock.Before(e.raceUntil) {
		return
	}
	left := r.replicas.LastOwn(o)
	knewWhere := !left.Awake && r.streams.HasHad(owner, o, &left.State, raceWindow)
	if leap := r.leap(*left, sample.Sent); leap.Over() && knewWhere && !r.unsettled(owner) && !r.owners.Barred(r.roster.Self, o) {
		stretch := audit.Stretch{From: r.sampleOf(*left), To: sample}
		r.complain(owner, o.Name(), finding{&stretch, leap, RuleHandover}.evidence())
		t.lawful, t.taintedUntil = stretch.From.Pose(), r.clock.In(taintFor)
		r.reclaims = append(r.reclaims, o)
	}
}

// leap compares the distance between two owners' states with what a change of owner can explain.
func (r *Referee) leap(from, to packet.Stamped) audit.Excess {
	stretch := audit.Stretch{From: r.sampleOf(from), To: r.sampleOf(to)}
	travel := time.Second/2 + min(stretch.Duration().Abs(), wakeLoose)
	return audit.Excess{Measured: stretch.Length(), Limit: r.rules().MaxTeleport + r.rules().MaxSpeed*travel.Seconds()}
}

func (r *Referee) checkSpeed(o *world.Object, t *trail, stretch *audit.Stretch) finding {
	limit, format := r.rules().MaxSpeed, &r.world.Rules.Format
	found := finding{Stretch: stretch}
	if limit == 0 {
		return found
	}
	slack := 0.25 + 4*format.PositionStep + 2*limit*r.clock.TickLength().Seconds()
	excess := t.pace.Add(stretch, r.travelTime(o, t, stretch), audit.Limits{Speed: limit, Teleport: r.rules().MaxTeleport, Slack: slack})
	switch claimed := min(stretch.From.Vel.Len(), stretch.To.Vel.Len()); {
	case excess.Over() && (stretch.Teleports() > 0 || excess.Measured > 5*excess.Limit):
		found.rule, found.Excess = RuleTeleport, excess
	case excess.Over():
		found.rule, found.Excess = RuleSpeed, audit.Excess{Measured: excess.Measured / excess.Limit * limit * audit.Tolerance, Limit: limit}
	case claimed > limit*audit.Tolerance+2*format.VelocityStep && !t.interrupted:
		found.rule, found.Excess = RuleSpeed, audit.Excess{Measured: claimed, Limit: limit}
	}
	return found
}

// travelTime returns how much of a stretch the object may have spent moving. An
// hour's sleep must not buy an hour's distance.
func (r *Referee) travelTime(o *world.Object, t *trail, stretch *audit.Stretch) time.Duration {
	unseen := !r.interest.Watched(stretch.From.Pos) || r.clock.Before(r.peers.Of(t.owner).quietUntil) || !r.roster.MayOverrule()
	if stretch.From.Sent.Awake || t.interrupted || unseen {
		return stretch.Duration()
	}
	wake := wakeLoose
	if !o.Loose() && r.owners.ClaimAge(o) > wakeLoose {
		wake = wakeHeld
	}
	return min(stretch.Duration(), wake+2*t.owner.Status.Interval+t.owner.AckTimeout())
}

func (r *Referee) checkGain(o *world.Object, t *trail, last *audit.Stretch) finding {
	limit, handledThroughout := r.rules().MaxAcceleration, t.handled && !o.Loose()
	t.handled = !o.Loose()
	if limit == 0 || !handledThroughout || !last.From.Sent.Awake || last.Teleports() > 0 || last.Duration() > maxStretch {
		t.gainFrom = last.To
	}
	if last.To.Time-t.gainFrom.Time < gainWindow {
		return finding{Stretch: last}
	}
	stretch := audit.Stretch{From: t.gainFrom, To: last.To}
	t.gainFrom = last.To
	gain := stretch.Gain(r.world.Setting.Gravity) - 4*r.world.Rules.Format.VelocityStep
	excess := audit.Excess{Measured: gain / stretch.Duration().Seconds(), Limit: limit}
	if !excess.Over() || len(o.Joined) > 0 || r.objects.Of(o).hearsay || r.carried(o) || r.unsettled(t.owner) || r.mayHaveBeenHit(o, &stretch) {
		return finding{Stretch: last}
	}
	return finding{new(stretch), excess, RuleAcceleration}
}

// judge gives the game the last word on a stretch, and acts on it.
func (r *Referee) judge(o *world.Object, t *trail, found finding) {
	if r.validator != nil {
		if rule := r.validator(o, found.evidence()); rule != found.rule {
			found.rule, found.Excess = rule[:min(len(rule), packet.MaxRule)], audit.Excess{}
		}
	}
	if found.rule == "" || o.Gone {
		return
	}
	aboutForces := found.rule == RulePhysics || found.rule == RuleWall || found.rule == RuleAcceleration
	switch {
	case aboutForces && (!r.hadTimeToAgree(t.owner) || r.clock.Before(r.peers.Of(t.owner).racedUntil) || r.unknownAround(o, t.owner, found.Stretch)):
		// This peer may merely lack what pushed it, or have that elsewhere. That passes, and is no evidence.
	case aboutForces && !r.hasSameScene(t.owner):
		found.rule = RuleWorld
		r.complain(t.owner, o.Name(), found.evidence())
	case aboutForces && t.jostledAt >= found.From.Time && (r.mayHaveLateCopies(t.owner) || r.othersAround(o, found.Stretch)):
		// What touched it is another peer's, which its owner may hear sooner or later than this one does.
	case aboutForces && (t.jostledAt >= found.From.Time || r.clock.Before(r.forgottenUntil)):
		found.rule = RuleContact
		r.complain(t.owner, o.Name(), found.evidence())
	default:
		r.accuse(o, t, found)
	}
}

func (r *Referee) accuse(o *world.Object, t *trail, found finding) {
	if !r.clock.Before(t.taintedUntil) {
		t.lawful = t.kept[0].Pose()
	}
	t.taintedUntil = r.clock.In(taintFor)
	due := r.spend(&t.reports, 1, 1/reportEvery.Seconds(), 1)
	if !due {
		return
	}
	r.events.Add(event.Event{Kind: event.Violation, Peer: t.owner.Name, Object: o.Name(), Evidence: found.evidence()})
	vote := packet.Vote{
		Suspect: t.owner.Name, Object: o.ID, Rule: found.rule, Measured: found.Measured, Limit: found.Limit,
		From: found.From.Sent, To: found.To.Sent,
	}
	r.objects.Of(o).finding = &verdict.Verdict{Vote: vote, At: r.clock.Now()}
	if r.onJury(r.roster.Self, t.owner.Name) {
		r.vote(vote)
	} else if r.roster.Sparse {
		r.summon(vote)
	}
}
