package baton

import (
	"math"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/physics"
)

// A replay has one object and the scenery. When it ends elsewhere than the owner
// says, the object may just have been kicked or hit. So it takes several failures
// in a row, with nothing near that could explain them.

const (
	// A stretch is replayed once gravity would have added fallSpeed, in m/s, within these bounds.
	minStretch, maxStretch = 90 * time.Millisecond, 500 * time.Millisecond
	fallSpeed              = 0.9
	// restStretch is how long an object that fell asleep is given to fall.
	restStretch = 250 * time.Millisecond
	// strikes is how many failures in a row make a violation.
	strikes = 3
	// auditSteps is the steps of one body that a host replays in a tick, on average.
	auditSteps = 6
	// maxDue objects wait for a replay; others get their turn later.
	maxDue = 256
	// maxScenery bodies are copied for one replay. Among more, there is none.
	maxScenery = 32
	// maxCluster objects in the air together are judged. More might hold each other up.
	maxCluster = 6
	// maxTraces places are remembered, for traceLife, from which an object jumped or was despawned.
	maxTraces, traceLife = 256, 2 * time.Second
	// sceneryAge is when a spawned static body counts although the digests never matched.
	sceneryAge = time.Minute
)

// examination is the audit's part of a trail.
type examination struct {
	from    audit.Sample  // where the next stretch starts
	next    audit.Stretch // the newest whole one
	due     bool          // it is on the list
	dueAt   time.Duration
	strikes int
	failed  audit.Stretch // from the first strike to the last
	moved   bool          // it has been awake under this owner
}

func (e *examination) restart(from audit.Sample) {
	e.from, e.next, e.strikes, e.moved = from, audit.Stretch{}, 0, false
}

type dueTrail struct {
	object *Object
	trail  *trail
}

// audits reports whether this peer checks the physics of an object's owner.
func (s *Session) audits(o *Object, t *trail) bool {
	body := &o.body
	return s.rules.Conduct.Audit && s.Physics() != nil && !body.Kinematic && !body.Point && !o.scrutiny.hearsay && !o.gone &&
		s.onJury(s.self, t.owner.Name)
}

func (s *Session) offerForAudit(o *Object, t *trail) {
	if len(o.mates) > 0 || !s.audits(o, t) {
		return
	}
	stretch := audit.Stretch{From: t.from, To: t.last}
	switch {
	case !t.last.Sent.Awake && t.moved:
		// It says no more from here on, which is to say that it stays.
		stretch.From, t.moved = t.last, false
		stretch.To.Time += restStretch
	case !t.last.Sent.Awake || !t.from.Sent.Awake || stretch.Duration() > maxStretch:
		t.from = t.last
		return
	case stretch.Duration() < minStretch, stretch.Duration() < maxStretch*3/4 && stretch.Duration().Seconds()*s.setting.Gravity.Len() < fallSpeed:
		return
	default:
		t.moved = true
	}
	t.from, t.next = t.last, stretch
	if !t.due && (len(s.police.due) < maxDue || t.urgency(o) > 1 && len(s.police.due) < 2*maxDue) {
		t.due, t.dueAt, s.police.due = true, s.uptime, append(s.police.due, dueTrail{o, t})
	}
}

func (t *trail) urgency(o *Object) time.Duration {
	switch {
	case t.strikes > 0:
		return 256
	case !o.loose():
		return 32
	}
	return 1
}

// audit replays the most urgent stretch, if the tick's budget allows.
func (s *Session) audit() {
	police := &s.police
	if police.steps = min(police.steps+auditSteps, auditSteps); police.steps <= 0 || len(police.due) == 0 {
		return
	}
	best, longest := 0, never
	for i, due := range police.due {
		if wait := (s.uptime - due.trail.dueAt + s.timeOf(1)) * due.trail.urgency(due.object); wait > longest {
			best, longest = i, wait
		}
	}
	o, t := police.due[best].object, police.due[best].trail
	police.due, t.due = slices.Delete(police.due, best, best+1), false
	if o.scrutiny.trail == t && o.claim.Owner == t.owner.id && t.next.Duration() > 0 && s.audits(o, t) {
		s.examine(o, t)
	}
}

func (s *Session) examine(o *Object, t *trail) {
	stretch := &t.next
	teleported := stretch.Teleports() > 0 && s.rules.Conduct.MaxTeleport != 0 // which its pace has judged
	if teleported || s.unsettled(t.owner) || s.mayBeSupported(o, stretch) {
		t.strikes = 0
		return
	}
	scenery, known := s.sceneryRound(o, t.owner, stretch)
	// How a whirling body bounces depends on more digits than a snapshot has.
	if whirling := stretch.From.Spin.Len()*stretch.Duration().Seconds() > math.Pi; !known || whirling && len(scenery) > 0 {
		t.strikes = 0
		return
	}
	replay, err := s.police.lab.Replay(s.Physics(), o.PhysicsID(), scenery, stretch, s.rules.Conduct.MaxSpeed)
	s.police.steps -= replay.Steps
	resting := !stretch.To.Sent.Awake
	if err != nil || !replay.Over() || resting && !s.fell(stretch, replay.End) {
		t.strikes = 0
		return
	}
	if t.strikes == 0 || stretch.From.Time-t.failed.To.Time > minStretch {
		t.strikes, t.failed.From = 0, stretch.From
	}
	if t.strikes, t.failed.To = t.strikes+1, stretch.To; t.strikes >= strikes || resting {
		t.strikes = 0
		s.judge(o, t, finding{&t.failed, replay.Excess, RulePhysics})
	}
}

// fell tells a drop from the toppling of something that was finely balanced.
func (s *Session) fell(stretch *audit.Stretch, end Motion) bool {
	g, t := s.setting.Gravity, stretch.Duration().Seconds()
	return end.Pos.Sub(stretch.From.Pos).Dot(g) > 0.8*g.Dot(g)*t*t/2
}

// sweep returns a sphere that holds an object throughout a stretch.
func (s *Session) sweep(o *Object, stretch *audit.Stretch) (centre Vec3, radius float64) {
	const wheels = 1 // metres that they may hang below a car
	radius = reachOf(&o.body) + stretch.Length()/2 + 2*stretch.Detour(s.setting.Gravity)
	if o.body.Vehicle != nil {
		radius += wheels
	}
	return stretch.From.Pos.Lerp(stretch.To.Pos, 0.5), radius
}

// overlaps returns the bodies in a sphere, in a slice that the next call reuses.
func (s *Session) overlaps(centre Vec3, radius float64, staticOnly bool) ([]physics.BodyID, error) {
	if err := checkPosition(centre); err != nil {
		return nil, err
	}
	var err error
	sphere := physics.Sphere{Radius: fixed.FromFloat(min(radius, physics.MaxMovingReach.Float()/2))}
	s.police.found, err = s.Physics().AppendOverlaps(s.police.found[:0], sphere, physics.Pose{Position: fixed.Vec3FromFloats(centre)}, physics.Filter{StaticOnly: staticOnly})
	return s.police.found, err
}

// sceneryRound returns the static bodies near a stretch, and whether its owner surely has the same.
func (s *Session) sceneryRound(o *Object, owner *peer, stretch *audit.Stretch) ([]physics.BodyID, bool) {
	centre, radius := s.sweep(o, stretch)
	scenery, err := s.overlaps(centre, radius+0.5, true)
	return scenery, err == nil && len(scenery) <= maxScenery && s.uptime >= s.police.demolishedUntil &&
		!slices.ContainsFunc(scenery, func(id physics.BodyID) bool { return !s.surelyHas(owner, s.ObjectOf(id)) })
}

func (s *Session) surelyHas(p *peer, static *Object) bool {
	since := static.scrutiny.arrivedAt
	return !static.scrutiny.hearsay &&
		(since == 0 || s.uptime-since > sceneryAge || p.conduct.agreedAt > since && s.uptime-since > unsettledFor)
}

// checkWalls notices an object whose centre passed into a static body.
func (s *Session) checkWalls(o *Object, t *trail, stretch *audit.Stretch) finding {
	found, r := finding{Stretch: stretch}, &s.rules.Conduct
	jumped := stretch.Teleports() > 0 && (r.MaxSpeed == 0 || r.MaxTeleport != 0)
	if jumped || stretch.Duration() > maxStretch || stretch.Length() == 0 || !s.audits(o, t) {
		return found
	}
	point, _, hit := o.track.Body.Scenery.Cast(stretch.From.Pos, stretch.To.Pos)
	if !hit {
		return found
	}
	// The straight line may cut a corner that the object went round.
	solid := &o.track.Body
	if stretch.Detour(s.setting.Gravity) >= solid.Radius+min(solid.HalfSize[0], solid.HalfSize[1], solid.HalfSize[2]) || len(o.body.Shapes) > 0 {
		return found
	}
	scenery, known := s.sceneryRound(o, t.owner, stretch)
	if !known || slices.ContainsFunc(scenery, func(id physics.BodyID) bool { return s.ObjectOf(id).body.Mask != nil }) || s.unsettled(t.owner) {
		return found
	}
	// Something heavy can squeeze it through.
	heavy := func(other *Object) bool { return other.body.Kinematic || other.body.Mass > o.body.Mass/2 }
	if !slices.ContainsFunc(s.neighbours(o, stretch), heavy) {
		found.rule, found.Measured = RuleWall, point.Dist(stretch.To.Pos)
	}
	return found
}

// neighbours returns the moving objects that may have touched one during a
// stretch, in a slice that the next call reuses.
func (s *Session) neighbours(o *Object, stretch *audit.Stretch) []*Object {
	centre, radius := s.sweep(o, stretch)
	return s.objectsNear(o, centre, radius, stretch.From.Time)
}

func (s *Session) objectsNear(o *Object, centre Vec3, radius float64, since time.Duration) []*Object {
	near := s.police.near[:0]
	consider := func(other *Object) {
		if other != nil && other != o && !other.static && !other.gone && other.logic.Pos.Dist(centre) < radius+s.haze(other, since) {
			near = append(near, other)
		}
	}
	if s.Physics() == nil {
		for other := range s.world.all {
			consider(other)
		}
	} else {
		found, _ := s.overlaps(centre, radius+2, false) // out of the world there is nothing
		for _, id := range found {
			consider(s.ObjectOf(id))
		}
		for _, moving := range [][]*Object{s.simulator.followed, s.simulator.own} {
			for _, other := range moving {
				consider(other)
			}
		}
	}
	for _, t := range s.police.traces {
		if t.of != o.id && s.uptime < t.until {
			consider(t.standIn)
		}
	}
	s.police.near = near
	return near
}

// trace stands in for an object that has vanished from a place, and may have pushed others until then.
type trace struct {
	of      authority.ObjectID
	standIn *Object
	until   time.Duration
}

func (s *Session) leaveTrace(o *Object, from Motion) {
	if r := &s.rules.Conduct; o.static || !r.Audit && r.MaxAcceleration == 0 {
		return
	}
	standIn := &Object{logic: BodyState{Motion: from, Asleep: true}}
	standIn.body.Kinematic, standIn.body.Sphere = true, reachOf(&o.body)+from.Vel.Len()*maxStretch.Seconds()
	if traces := &s.police.traces; len(*traces) == maxTraces {
		s.police.forgottenUntil, *traces = (*traces)[0].until, slices.Delete(*traces, 0, 1)
	}
	s.police.traces = append(s.police.traces, trace{o.id, standIn, s.uptime + traceLife})
}

// haze returns how far from its present position any part of an object may have been since a time.
func (s *Session) haze(o *Object, since time.Duration) float64 {
	const margin, swerve = 0.2, 3 // metres, and m/s
	reach := reachOf(&o.body) + margin
	if !o.mine && (o.heard.Awake || o.heard.Tag != o.tag) {
		if o.heard.Tag == o.tag {
			since = min(since, s.timeOf(o.heard.Tick))
		} else {
			since = min(since, s.Time()-(s.uptime-o.claimedAt))
		}
	} else if o.logic.Asleep {
		return reach
	}
	return reach + (o.logic.Vel.Len()+swerve)*min(s.Time()-since, staleAfter).Seconds()
}

// mayHaveBeenHit reports whether anything was near that could give an object speed.
func (s *Session) mayHaveBeenHit(o *Object, stretch *audit.Stretch) bool {
	return slices.ContainsFunc(s.neighbours(o, stretch), func(other *Object) bool {
		return other.claim.Owner != o.claim.Owner || other.body.Kinematic || other.body.Mass > o.body.Mass/10
	})
}

// mayBeSupported reports whether other objects could have pushed or carried one.
// Those of the same owner that hang in the air with it cannot.
func (s *Session) mayBeSupported(o *Object, stretch *audit.Stretch) bool {
	cluster, since := []*Object{o}, stretch.From.Time
	near := s.neighbours(o, stretch)
	for next := 1; ; next++ {
		for _, other := range near {
			if !slices.Contains(cluster, other) {
				if cluster = append(cluster, other); len(cluster) > maxCluster {
					return true
				}
			}
		}
		if next == len(cluster) {
			return false
		}
		other := cluster[next]
		if other.claim.Owner != o.claim.Owner || other.body.Kinematic || other.body.NoGravity || len(other.mates) > 0 {
			return true
		}
		radius := s.haze(other, since)
		if ground, err := s.overlaps(other.logic.Pos, radius, true); err != nil || len(ground) > 0 {
			return true
		}
		near = s.objectsNear(other, other.logic.Pos, radius, since)
	}
}
