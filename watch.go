package baton

import (
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/packet"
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
	owner *peer
	last  audit.Sample
	// interrupted says that another peer may have had the object since last.
	interrupted bool
	pace        audit.Pace
	gainFrom    audit.Sample
	handled     bool          // it was held or kept as of last
	jostledAt   time.Duration // the latest sample that says so
	reports     audit.Allowance
	examination

	kept         [2]audit.Sample // the older first
	lawful       Pose
	taintedUntil time.Duration
}

// finding is a stretch, and the rule that it breaks if any.
type finding struct {
	*audit.Stretch
	audit.Excess
	rule Rule
}

// tooEarly reports whether a snapshot is from the future, which would give a
// peer with a fast clock more time than the others have.
func (s *Session) tooEarly(tick uint64) bool {
	return s.ready && s.Rules().any() && tick > s.tickAt(s.frame+maxLead)
}

// observe checks a state against the last one from the same owner.
func (s *Session) observe(o *Object, state packet.Stamped) {
	r := &s.rules.Conduct
	if r.MaxSpeed == 0 && r.MaxAcceleration == 0 && !r.Audit && s.config.Validator == nil {
		return
	}
	owner, t := s.roster.member(o.claim.Owner), o.scrutiny.trail
	if !s.ready || owner == nil || state.Tag != o.tag {
		return
	}
	if t != nil && t.owner == owner && (state.Tick < t.last.Sent.Tick || state == t.last.Sent) {
		return
	}
	sample := s.sampleOf(state)
	if t == nil || t.owner != owner || t.interrupted && sample.Time-t.last.Time > recentOwner {
		s.startTrail(o, owner, sample)
		return
	}
	t.noteJostling(&sample)
	stretch := &s.police.stretch
	*stretch = audit.Stretch{From: t.last, To: sample}
	if stretch.Teleports() > 0 {
		s.leaveTrace(o, t.last.Motion)
	}
	if t.interrupted {
		t.gainFrom = sample
		t.restart(sample)
	}
	found := s.checkSpeed(o, t, stretch)
	if found.rule == "" && !t.interrupted {
		found = s.checkWalls(o, t, stretch)
	}
	if found.rule == "" {
		found = s.checkGain(o, t, stretch)
	}
	if found.rule != "" || !t.interrupted {
		s.judge(o, t, found)
	}
	if t.last, t.interrupted = sample, false; sample.Time-t.kept[1].Time >= keepEvery {
		t.kept = [2]audit.Sample{t.kept[1], sample}
	}
	s.offerForAudit(o, t)
}

func (t *trail) noteJostling(sample *audit.Sample) {
	if sample.Sent.Input&jostledBit != 0 {
		t.jostledAt = sample.Time
	}
}

func (s *Session) sampleOf(state packet.Stamped) audit.Sample {
	return audit.Sample{
		Motion: s.rules.Format.Restore(state.Motion), Time: s.timeOf(state.Tick), Sent: state,
		Controls: unpackControls(state.Input).forPhysics(),
	}
}

func (s *Session) startTrail(o *Object, owner *peer, sample audit.Sample) {
	first := o.scrutiny.trail == nil
	// The old owner may go on with it there, until it hears of the new one.
	if !first && o.scrutiny.trail.last.Pos.Dist(sample.Pos) > 2*reachOf(&o.body)+2 {
		s.leaveTrace(o, o.scrutiny.trail.last.Motion)
	}
	t := &trail{owner: owner, last: sample, gainFrom: sample, kept: [2]audit.Sample{sample, sample}}
	t.restart(sample)
	t.noteJostling(&sample)
	o.scrutiny.trail = t

	// Only the previous owner knows where the object really was, so only it can object.
	if !first || o.scrutiny.former != s.self || s.rules.Conduct.MaxSpeed == 0 || s.uptime >= o.scrutiny.raceUntil {
		return
	}
	stretch := audit.Stretch{From: s.sampleOf(o.parting), To: sample}
	if leap := s.leap(o.parting, sample.Sent); leap.Over() && s.knewWhere(owner, o) && !s.unsettled(owner) && !s.barred(s.self, o) {
		s.complain(owner, o.Name(), s.evidence(finding{&stretch, leap, RuleHandover}.vote()))
		t.lawful, t.taintedUntil = stretch.From.Pose(), s.uptime+taintFor
		s.police.reclaims, s.hosting.urgent = append(s.police.reclaims, o), true
	}
}

// knewWhere reports whether a peer had long had the pose in which this one left an object resting.
func (s *Session) knewWhere(p *peer, o *Object) bool {
	st := p.stream(o)
	if o.parting.Awake || !p.streaming || o.published != o.parting.State {
		return false
	}
	return st.recorded == o.version || p.encoder.Delivered(uint16(o.slot), &o.published) && s.Time()-st.sentAt > raceWindow+p.patience()
}

// leap compares the distance between two owners' states with what a change of owner can explain.
func (s *Session) leap(from, to packet.Stamped) audit.Excess {
	r, stretch := &s.rules.Conduct, audit.Stretch{From: s.sampleOf(from), To: s.sampleOf(to)}
	travel := time.Second/2 + min(stretch.Duration().Abs(), wakeLoose)
	return audit.Excess{Measured: stretch.Length(), Limit: r.MaxTeleport + r.MaxSpeed*travel.Seconds()}
}

func (s *Session) checkSpeed(o *Object, t *trail, stretch *audit.Stretch) finding {
	r, format := &s.rules.Conduct, &s.rules.Format
	found := finding{Stretch: stretch}
	if r.MaxSpeed == 0 {
		return found
	}
	limits := audit.Limits{Speed: r.MaxSpeed, Teleport: r.MaxTeleport, Slack: 0.25 + 4*format.PositionStep + 2*r.MaxSpeed*s.timeOf(1).Seconds()}
	excess := t.pace.Add(stretch, s.travelTime(o, t, stretch), limits)
	switch claimed := min(stretch.From.Vel.Len(), stretch.To.Vel.Len()); {
	case excess.Over() && (stretch.Teleports() > 0 || excess.Measured > 5*excess.Limit):
		found.rule, found.Excess = RuleTeleport, excess
	case excess.Over():
		found.rule, found.Excess = RuleSpeed, audit.Excess{Measured: excess.Measured / excess.Limit * r.MaxSpeed * audit.Tolerance, Limit: r.MaxSpeed}
	case claimed > r.MaxSpeed*audit.Tolerance+2*format.VelocityStep && !t.interrupted:
		found.rule, found.Excess = RuleSpeed, audit.Excess{Measured: claimed, Limit: r.MaxSpeed}
	}
	return found
}

// travelTime returns how much of a stretch the object may have spent moving. An
// hour's sleep must not buy an hour's distance.
func (s *Session) travelTime(o *Object, t *trail, stretch *audit.Stretch) time.Duration {
	unseen := !s.interest.area.has(s.cellOf(stretch.From.Pos)) || s.interest.widenedLately(s.uptime)
	if stretch.From.Sent.Awake || t.interrupted || unseen || s.uptime < t.owner.conduct.quietUntil || !s.mayInsist() {
		return stretch.Duration()
	}
	wake := wakeLoose
	if o.claim.Rank >= authority.Kept && o.claimedAt < s.uptime-wakeLoose {
		wake = wakeHeld
	}
	return min(stretch.Duration(), wake+2*t.owner.status.Interval+t.owner.patience())
}

func (s *Session) checkGain(o *Object, t *trail, last *audit.Stretch) finding {
	limit := s.rules.Conduct.MaxAcceleration
	handled := t.handled
	if t.handled = !o.loose(); limit == 0 || !handled || !t.handled || !last.From.Sent.Awake || last.Teleports() > 0 || last.Duration() > maxStretch {
		t.gainFrom = last.To
	}
	if last.To.Time-t.gainFrom.Time < gainWindow {
		return finding{Stretch: last}
	}
	stretch := audit.Stretch{From: t.gainFrom, To: last.To}
	t.gainFrom = last.To
	gain := stretch.Gain(s.setting.Gravity) - 4*s.rules.Format.VelocityStep
	excess := audit.Excess{Measured: gain / stretch.Duration().Seconds(), Limit: limit}
	if !excess.Over() || len(o.mates) > 0 || o.scrutiny.hearsay || s.unsettled(t.owner) || s.mayHaveBeenHit(o, &stretch) {
		return finding{Stretch: last}
	}
	return finding{new(stretch), excess, RuleAcceleration}
}

// judge gives the game the last word on a stretch, and acts on it.
func (s *Session) judge(o *Object, t *trail, found finding) {
	if validator := s.config.Validator; validator != nil {
		if rule := validator(o, s.evidence(found.vote())); rule != found.rule {
			found.rule, found.Excess = rule[:min(len(rule), packet.MaxRule)], audit.Excess{}
		}
	}
	if found.rule == "" || o.gone {
		return
	}
	forced := found.rule == RulePhysics || found.rule == RuleWall || found.rule == RuleAcceleration
	if shared := s.sharesWorld(t.owner); forced && (!shared || t.jostledAt >= found.From.Time || s.uptime < s.police.forgottenUntil) {
		if found.rule = RuleContact; !shared {
			found.rule = RuleWorld
		}
		// A newcomer may merely lack what pushed it. That passes, and is no evidence.
		if shared || t.owner.welcome.Setting != s.setting {
			s.complain(t.owner, o.Name(), s.evidence(found.vote()))
		}
		return
	}
	if s.uptime >= t.taintedUntil {
		t.lawful = t.kept[0].Pose()
	}
	if t.taintedUntil = s.uptime + taintFor; !t.reports.Take(s.uptime, 1, 1/reportEvery.Seconds(), 1) {
		return
	}
	vote := found.vote()
	vote.Suspect, vote.Object = t.owner.Name, o.id
	s.emit(Event{Kind: Violation, Peer: vote.Suspect, Object: o.Name(), Evidence: new(s.evidence(vote))})
	if s.onJury(s.self, vote.Suspect) {
		s.vote(vote)
	}
}

func (f finding) vote() packet.Vote {
	return packet.Vote{Rule: string(f.rule), Measured: f.Measured, Limit: f.Limit, From: f.From.Sent, To: f.To.Sent}
}

func (s *Session) evidence(vote packet.Vote) Evidence {
	state := func(sent *packet.Stamped) State {
		state := State{Motion: s.rules.Format.Restore(sent.Motion), Asleep: !sent.Awake, Word: sent.Word}
		if sent.Data != "" {
			state.Data = []byte(sent.Data)
		}
		return state
	}
	return Evidence{
		Rule: Rule(vote.Rule), Measured: vote.Measured, Limit: vote.Limit,
		From: state(&vote.From), To: state(&vote.To), Start: s.timeOf(vote.From.Tick), End: s.timeOf(vote.To.Tick),
	}
}
