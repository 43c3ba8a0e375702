package referee

import (
	"math"
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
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
	// sceneryAge is when a spawned static body counts although the digests never matched.
	sceneryAge = time.Minute
)

// auditor is the referee's state for replays.
type auditor struct {
	lab             audit.Lab
	due             []dueTrail
	steps           int // left of the budget
	traces          []trace
	demolishedUntil clock.Uptime
	forgottenUntil  clock.Uptime // a trace had to go before its time

	stretch audit.Stretch
	near    []*world.Object
}

// examination is the audit's part of a trail.
type examination struct {
	from    audit.Sample  // where the next stretch starts
	next    audit.Stretch // the newest whole one
	due     bool          // it is on the list
	dueAt   clock.Uptime
	strikes int
	failed  audit.Stretch // from the first strike to the last
	moved   bool          // it has been awake under this owner
}

func (e *examination) restart(from audit.Sample) {
	e.from, e.next, e.strikes, e.moved = from, audit.Stretch{}, 0, false
}

type dueTrail struct {
	object *world.Object
	trail  *trail
}

// audits reports whether this peer checks the physics of an object's owner.
func (r *Referee) audits(o *world.Object, t *trail) bool {
	return r.rules().Audit && r.sim.Physics() != nil && !o.Body.Kinematic && !o.Body.Point && !r.objects.Of(o).hearsay && !o.Gone &&
		!r.carried(o) &&
		r.onJury(r.roster.Self, t.owner.Name)
}

func (r *Referee) offerForAudit(o *world.Object, t *trail) {
	if len(o.Joined) > 0 || o.Body.Character != nil || !r.audits(o, t) {
		return
	}
	stretch := audit.Stretch{From: t.from, To: t.last}
	switch length := stretch.Duration(); {
	case !t.last.Sent.Awake && t.moved:
		// No more snapshots will come, which is to say that it stays.
		stretch.From, t.moved = t.last, false
		stretch.To.Time += restStretch
	case !t.last.Sent.Awake || !t.from.Sent.Awake || length > maxStretch:
		t.from = t.last
		return
	case length < minStretch, length < maxStretch*3/4 && length.Seconds()*r.world.Setting.Gravity.Len() < fallSpeed:
		return
	default:
		t.moved = true
	}
	t.from, t.next = t.last, stretch
	if !t.due && (len(r.due) < maxDue || t.urgency(o) > 1 && len(r.due) < 2*maxDue) {
		t.due, t.dueAt, r.due = true, r.clock.Now(), append(r.due, dueTrail{o, t})
	}
}

func (t *trail) urgency(o *world.Object) time.Duration {
	switch {
	case t.strikes > 0:
		return 256
	case !o.Loose():
		return 32
	}
	return 1
}

// Audit replays the most urgent stretch, if the tick's budget allows.
func (r *Referee) Audit() {
	r.steps = min(r.steps+auditSteps, auditSteps)
	if r.steps <= 0 || len(r.due) == 0 {
		return
	}
	best, longest := 0, time.Duration(0)
	for i, due := range r.due {
		if wait := (r.clock.Since(due.trail.dueAt) + r.clock.TickLength()) * due.trail.urgency(due.object); wait > longest {
			best, longest = i, wait
		}
	}
	o, t := r.due[best].object, r.due[best].trail
	r.due, t.due = slices.Delete(r.due, best, best+1), false
	if r.objects.Of(o).trail == t && o.Claim.Owner == t.owner.ID && t.next.Duration() > 0 && r.audits(o, t) {
		r.examine(o, t)
	}
}

func (r *Referee) examine(o *world.Object, t *trail) {
	stretch := &t.next
	excess, failed := r.replay(o, t.owner, stretch)
	if !failed {
		t.strikes = 0
		return
	}
	if t.strikes == 0 || stretch.From.Time-t.failed.To.Time > minStretch {
		t.strikes, t.failed.From = 0, stretch.From
	}
	t.strikes, t.failed.To = t.strikes+1, stretch.To
	if t.strikes >= strikes || !stretch.To.Sent.Awake {
		t.strikes = 0
		r.judge(o, t, finding{&t.failed, excess, RulePhysics})
	}
}

// replay simulates a stretch if nothing could excuse it, and reports whether it ends elsewhere.
func (r *Referee) replay(o *world.Object, owner *presence.Peer, stretch *audit.Stretch) (audit.Excess, bool) {
	teleported := stretch.Teleports() > 0 && r.rules().MaxTeleport != 0 // which its pace has judged
	if teleported || r.unsettled(owner) || r.mayBeSupported(o, stretch) {
		return audit.Excess{}, false
	}
	scenery, known := r.sceneryRound(o, owner, stretch)
	// How a whirling body bounces depends on more digits than a snapshot has.
	if whirling := stretch.From.Spin.Len()*stretch.Duration().Seconds() > math.Pi; !known || whirling && len(scenery) > 0 {
		return audit.Excess{}, false
	}
	replay, err := r.lab.Replay(r.sim.Physics(), r.sim.BodyOf(o), scenery, stretch, r.rules().MaxSpeed)
	r.steps -= replay.Steps
	return replay.Excess, err == nil && replay.Over() && (stretch.To.Sent.Awake || r.fell(stretch, replay.End))
}

// fell tells a drop from the toppling of something that was finely balanced.
func (r *Referee) fell(stretch *audit.Stretch, end geom.Motion) bool {
	g, t := r.world.Setting.Gravity, stretch.Duration().Seconds()
	return end.Pos.Sub(stretch.From.Pos).Dot(g) > 0.8*g.Dot(g)*t*t/2
}

// sceneryRound returns the static bodies near a stretch, and whether its owner surely has the same.
func (r *Referee) sceneryRound(o *world.Object, owner *presence.Peer, stretch *audit.Stretch) ([]physics.BodyID, bool) {
	centre, radius := r.sweep(o, stretch)
	scenery, err := r.sim.Overlaps(centre, radius+0.5, true)
	return scenery, err == nil && len(scenery) <= maxScenery && !r.clock.Before(r.demolishedUntil) &&
		!slices.ContainsFunc(scenery, func(id physics.BodyID) bool { return !r.surelyHas(owner, r.sim.ObjectOf(id)) })
}

func (r *Referee) surelyHas(p *presence.Peer, static *world.Object) bool {
	e := r.objects.Of(static)
	age := r.clock.Since(e.arrivedAt)
	return !e.hearsay && (e.arrivedAt == 0 || age > sceneryAge || r.peers.Of(p).agreedAt > e.arrivedAt && age > UnsettledFor)
}

// checkWalls notices an object whose centre passed into a static body.
func (r *Referee) checkWalls(o *world.Object, t *trail, stretch *audit.Stretch) finding {
	found := finding{Stretch: stretch}
	jumped := stretch.Teleports() > 0 && (r.rules().MaxSpeed == 0 || r.rules().MaxTeleport != 0)
	if jumped || stretch.Duration() > maxStretch || stretch.Length() == 0 || !r.audits(o, t) {
		return found
	}
	solid := &r.display.Track(o).Body
	point, _, hit := solid.Scenery.Cast(stretch.From.Pos, stretch.To.Pos)
	if !hit {
		return found
	}
	// The straight line may cut a corner that the object went round.
	if stretch.Detour(r.world.Setting.Gravity) >= solid.Radius+slices.Min(solid.HalfSize[:]) || len(o.Body.Shapes) > 0 {
		return found
	}
	scenery, known := r.sceneryRound(o, t.owner, stretch)
	masked := func(id physics.BodyID) bool { return r.sim.ObjectOf(id).Body.Mask != nil }
	if !known || slices.ContainsFunc(scenery, masked) || r.unsettled(t.owner) {
		return found
	}
	// Something heavy can squeeze it through.
	heavy := func(other *world.Object) bool { return other.Body.Kinematic || other.Body.Mass > o.Body.Mass/2 }
	if near, traced := r.neighbours(o, stretch); !traced && !slices.ContainsFunc(near, heavy) {
		found.rule, found.Measured = RuleWall, point.Dist(stretch.To.Pos)
	}
	return found
}
