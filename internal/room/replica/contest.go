package replica

import (
	"cmp"
	"math"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/world"
)

// When two players are in one contact, neither can take the other. So each peer
// simulates the other's body too, with its mass and its effort. Both compute the
// same contest, and each stays the authority on its own body.
//
// A snapshot is older than the contest here, so it does not overwrite the copy.
// It corrects it, by the difference from what this peer had for the same tick.

const (
	// pastLength is how late a snapshot may be and still correct a copy.
	pastLength = 750 * time.Millisecond
	// velocityGain is the share of a difference in velocity that one snapshot
	// corrects. Friction may have removed it already, and all of it would then ring.
	// A difference as large as a blow is corrected whole.
	velocityGain = 0.6
	// A blow changes a velocity by leastBlow m/s or more. Two machines may compute it blowTicks apart.
	leastBlow, blowTicks = 3.0, 2
	// A difference in pose is made up at this share a second, but at no more than
	// maxShift m/s within touchLinger of touching something of this peer's. The engine
	// can then part the two, so that they keep their sides.
	shiftRate, maxShift, touchLinger = 15, 1.5, 100 * time.Millisecond
	// A copy that stays tangleGap metres from the truth for tangleTime is on the wrong side
	// of something, and jumps.
	tangleGap, tangleTime = 0.05, time.Second
	// One that is astrayGap metres clear of the truth has no side to keep, and jumps at once.
	astrayGap = 1
	// Differences below these are rounding. Two round bodies that press on each other
	// would slip past by them.
	noiseSteps, noiseRadians = 1.5, 0.002
)

// contest is the simulation here of another peer's object.
type contest struct {
	// past holds a motion for each recent tick, with all corrections in it, even
	// those that are still to be made.
	past       []geom.Motion
	shift      geom.Vec3 // still to be made
	turn       geom.Vec3
	comparedAt uint64 // the tick of the last snapshot that counted
	teleports  uint8
	sway       sway
	prolonged  bool          // for a blow that came as it was about to end
	buried     bool          // its corrections lead through the scenery
	touchedAt  time.Duration // when it last touched something of this peer's
	startedAt  time.Duration
	movedAt    time.Duration
	agreedAt   time.Duration // when its shift was last small
}

func (c *contest) at(tick uint64) *geom.Motion { return &c.past[tick%uint64(len(c.past))] }

// Simulates reports whether another peer's object is in a contest here.
func (r *Replicas) Simulates(o *world.Object) bool { return r.objects.Of(o).contest != nil }

// Misplacement returns how many metres a logic state is known to be from the truth.
func (r *Replicas) Misplacement(o *world.Object) float64 {
	if c := r.objects.Of(o).contest; c != nil {
		return c.shift.Len()
	}
	return 0
}

// startContest hands an object to the engine, from its logic state.
func (r *Replicas) startContest(o *world.Object, rec *record) {
	now, t, track := r.clock.Tick(), r.clock.Time(), r.display.Track(o)
	c := &contest{
		past: make([]geom.Motion, r.clock.TickAt(pastLength)), comparedAt: rec.heard.Tick, teleports: o.Teleports,
		startedAt: t, movedAt: t, agreedAt: t, sway: sway{about: o.State.Pos, since: t},
	}
	newest, known := track.Newest()
	for tick := now - min(now, uint64(len(c.past)-1)); tick < now; tick++ {
		switch {
		case !known:
			*c.at(tick) = geom.Motion{Pos: o.State.Pos, Rot: o.State.Rot}
		case r.stale(newest.Time):
			*c.at(tick) = geom.Motion{Pos: newest.Pos, Rot: newest.Rot} // as its logic state was
		case tick > c.comparedAt:
			*c.at(tick) = track.Predict(r.clock.TimeOf(tick))
		}
	}
	*c.at(now) = o.State.Motion
	rec.contest, r.contested, o.PredictAt = c, append(r.contested, o), 0
	r.follow(o)
	r.sim.Engine().Place(o)
}

func (r *Replicas) endContest(o *world.Object, rec *record) {
	if rec.contest != nil {
		rec.contest, rec.revised = nil, true
		r.display.Track(o).EndSteps()
	}
}

// contestOver reports whether the owner's snapshots say all that there is to say again.
func (r *Replicas) contestOver(o *world.Object, rec *record) bool {
	c, now, heardAt := rec.contest, r.clock.Time(), r.clock.TimeOf(rec.heard.Tick)
	// An owner is silent about a body that stands still, even if it is awake.
	rests := !rec.heard.Awake || r.stale(heardAt) && !(&world.State{Motion: r.world.Restore(&rec.heard.State)}).Moving()
	atRest := rests && now-c.movedAt > restLinger && rec.heard.Tick <= r.clock.Tick()
	stale := !rests && r.stale(heardAt)
	// Placing it by its snapshots would jolt a stack that is still settling.
	settling := !rests && c.sway.slow && now-c.movedAt < settleTime
	// A copy may rock for ever while the truth sleeps. All such end in one tick, or each would start the others again.
	restless := rests && now-max(c.startedAt, heardAt) > settleTime && r.clock.Tick()%r.clock.TickAt(2*settleTime) == 0
	return atRest || restless || stale || c.buried || now-rec.neededAt > linger && !settling || o.Teleports != c.teleports || !contestable(o)
}

// steerContest corrects a copy and applies its effort, before a step.
func (r *Replicas) steerContest(o *world.Object, rec *record) {
	c, before, dt := rec.contest, o.State.Motion, r.clock.TickLength().Seconds()
	if tick, now := rec.heard.Tick, r.clock.Tick(); tick > c.comparedAt && tick <= now && now-tick < uint64(len(c.past)) {
		r.correct(o, c, tick, r.world.Restore(&rec.heard.State))
	}
	// Also without news, since a copy may fall by itself as far as it is still to be shifted.
	last := rec.latest()
	if c.buried = r.walledOff(o, r.world.Restore(&last.State).Pos, o.State.Pos.Add(c.shift)); c.buried {
		return
	}

	share := min(shiftRate*dt, 1)
	shift, turn := c.shift.Scale(share), c.turn.Scale(share)
	if c.shift.Len() < tangleGap {
		c.agreedAt = r.clock.Time()
	}
	if r.clock.Time()-c.agreedAt > tangleTime || c.shift.Len() > 2*o.Reach+astrayGap {
		shift, turn, c.agreedAt = c.shift, c.turn, r.clock.Time()
		r.makeWay(o, o.State.Pos.Add(shift))
	} else if r.clock.Time()-c.touchedAt < touchLinger {
		shift = audit.Capped(shift, maxShift*dt)
	}
	if c.shift.Len()+c.turn.Len() > 1e-4 {
		o.State.Pos, o.State.Rot = o.State.Pos.Add(shift), geom.Rotation(turn).Mul(o.State.Rot)
		c.shift, c.turn = c.shift.Sub(shift), c.turn.Sub(turn)
	}
	o.State.Vel = o.State.Vel.Add(r.effortOn(o).Scale(dt))
	if o.State.Motion != before {
		o.State.Asleep = false
		r.sim.Engine().Place(o)
	}
}

// walledOff reports whether a static body is between two places of an object.
func (r *Replicas) walledOff(o *world.Object, from, to geom.Vec3) bool {
	scenery := r.display.Track(o).Body.Scenery
	if scenery == nil {
		return false
	}
	const depth = 0.1 // metres; an origin may lie in the ground's surface
	point, normal, hit := scenery.Cast(from, to)
	return hit && point.Sub(to).Dot(normal) > depth
}

// makeWay nudges this peer's bodies aside if another's truly is in the same place. Each
// machine would otherwise go on lifting the other's copy onto its own body.
func (r *Replicas) makeWay(other *world.Object, pos geom.Vec3) {
	const speed = 2 // m/s
	for _, own := range r.owners.Handled() {
		way := own.State.Pos.Sub(pos)
		if !balanced(own, other) || !solid(own) || way.Len() > min(own.Reach, other.Reach)/2 {
			continue
		}
		if way = r.level(way); way.Len() < r.world.Rules.Format.PositionStep {
			way = geom.Vec3{1, 0, 1}.Scale(float64(cmp.Compare(own.ID, other.ID)))
		}
		r.applyPush(own, way.Scale(own.Body.Mass*speed/way.Len()), geom.Vec3{})
	}
}

// level returns the part of a vector that is across gravity.
func (r *Replicas) level(v geom.Vec3) geom.Vec3 {
	if down := r.world.Setting.Gravity; down != (geom.Vec3{}) {
		return v.Sub(down.Scale(v.Dot(down) / down.Dot(down)))
	}
	return v
}

// effortOn returns the acceleration that an object's owner says that it has, as far as the rules allow it.
func (r *Replicas) effortOn(o *world.Object) geom.Vec3 {
	if o.Body.Character != nil {
		return geom.Vec3{} // the engine walks it
	}
	if limit := r.world.Rules.Conduct.MaxAcceleration; limit != 0 {
		return audit.Capped(o.Effort, limit)
	}
	return o.Effort
}

// correct changes a copy, and its past from a tick on, by how far it was then from the truth.
func (r *Replicas) correct(o *world.Object, c *contest, tick uint64, truth geom.Motion) {
	had, format := *c.at(tick), &r.world.Rules.Format
	if negligible := c.sway.note(o, had, truth, r.clock.Time()); negligible {
		c.comparedAt = tick
		return
	}
	pos := denoise(truth.Pos.Sub(had.Pos), noiseSteps*format.PositionStep)
	turn := denoise(truth.Rot.Mul(had.Rot.Inverse()).Vector(), noiseRadians)
	vel, spin := c.unexplained(truth, tick, r.clock.Tick())
	vel, spin = denoise(vel, noiseSteps*format.VelocityStep), denoise(spin, noiseSteps*format.SpinStep)
	if vel.Len() <= leastBlow {
		vel, spin = vel.Scale(velocityGain), spin.Scale(velocityGain)
	}

	dt := r.clock.TickLength().Seconds()
	for t := tick; t <= r.clock.Tick(); t++ {
		if t > tick {
			pos, turn = pos.Add(vel.Scale(dt)), turn.Add(spin.Scale(dt))
		}
		m := c.at(t)
		m.Pos, m.Rot, m.Vel, m.Spin = m.Pos.Add(pos), geom.Rotation(turn).Mul(m.Rot), m.Vel.Add(vel), m.Spin.Add(spin)
	}
	c.comparedAt, c.shift, c.turn = tick, c.shift.Add(pos), c.turn.Add(turn)
	o.State.Vel, o.State.Spin = o.State.Vel.Add(vel), o.State.Spin.Add(spin)
}

// unexplained returns how a copy's velocity and spin at a tick differed from the truth, but for a
// blow that it felt a moment sooner or later. Correcting for that would deal the blow twice, or undo it.
func (c *contest) unexplained(truth geom.Motion, tick, now uint64) (vel, spin geom.Vec3) {
	had := c.at(tick)
	vel, spin = truth.Vel.Sub(had.Vel), truth.Spin.Sub(had.Spin)
	sooner := tick - min(blowTicks, tick-c.comparedAt-1, uint64(len(c.past))-1-(now-tick))
	for _, other := range [...]*geom.Motion{c.at(sooner), c.at(min(tick+blowTicks, now))} {
		if blow := other.Vel.Sub(had.Vel); blow.Len() > leastBlow {
			share := min(max(vel.Dot(blow)/blow.Dot(blow), 0), 1)
			vel, spin = vel.Sub(blow.Scale(share)), spin.Sub(other.Spin.Sub(had.Spin).Scale(share))
		}
	}
	return vel, spin
}

func denoise(v geom.Vec3, noise float64) geom.Vec3 {
	for i, x := range v {
		if math.Abs(x) < noise {
			v[i] = 0
		}
	}
	return v
}

// advanceContest reads a copy back, after a step.
func (r *Replicas) advanceContest(o *world.Object, rec *record) {
	c, before, lately := rec.contest, o.State.Vel, r.clock.Time()-linger/2
	o.State = r.sim.Engine().State(o)
	// Going back to the snapshots before they show a blow would undo it for a moment.
	// Once is enough, or a body that is struck all the time would never be let go.
	if !c.prolonged && rec.neededAt < lately && o.State.Vel.Dist(before) > leastBlow {
		c.prolonged, rec.neededAt = true, lately
		if rec.near {
			rec.nearAt = lately
		}
	}
	m := c.at(r.clock.Tick())
	*m = o.State.Motion
	m.Pos, m.Rot = m.Pos.Add(c.shift), geom.Rotation(c.turn).Mul(m.Rot)
	if o.State.Moving() {
		c.movedAt = r.clock.Time()
	}
	r.showContest(o, rec)
}

func (r *Replicas) showContest(o *world.Object, rec *record) {
	if rec.near || r.predict {
		r.display.Track(o).Step(r.clock.Time(), o.State.Motion)
	}
}
