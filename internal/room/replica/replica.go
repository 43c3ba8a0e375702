// Package replica keeps the logic state of other peers' objects: it takes their
// snapshots, predicts the present from them, and hands the result to the engine.
package replica

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/display"
	"github.com/baton/baton/internal/room/interest"
	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/sim"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/jitter"
)

const (
	// StaleAfter is when a moving object that is no longer streamed is put to sleep here.
	StaleAfter = 2500 * time.Millisecond
	// longestReplay is how far back samples are kept for ticks that run late.
	longestReplay = time.Second
)

// Replicas are this peer's copies of what others simulate.
type Replicas struct {
	clock    *clock.Clock
	world    *world.World
	roster   *presence.Roster
	owners   *ownership.Ownership
	interest *interest.Interest
	display  *display.Display
	sim      *sim.Sim
	// predict says that the engine carries objects on between snapshots.
	predict bool

	objects     world.Table[record]
	followed    []*world.Object // to be placed before the next step
	placing     []*world.Object
	near, hands []*world.Object
	pushed      []*world.Object
	forces      []forced
	balances    []*balance
	contested   []*world.Object
	guessed     []*world.Object // taken from out of sight, and not yet asked about
}

type record struct {
	followed bool // it is in Replicas.followed
	revised  bool // heard is newer than the logic state
	far      bool // heard is from a far peer
	// It is simulated here for a while after neededAt, and shown at this peer's time after nearAt.
	neededAt, nearAt time.Duration
	near             bool // it is in Replicas.near
	contest          *contest
	heard            packet.Stamped // the newest from an owner
	lastOwn          packet.Stamped // as this peer let it go
	pushes
	handoff
}

// New returns Replicas that follow nothing yet.
func New(predict bool, c *clock.Clock, w *world.World, roster *presence.Roster, owners *ownership.Ownership,
	in *interest.Interest, d *display.Display, s *sim.Sim,
) *Replicas {
	return &Replicas{clock: c, world: w, roster: roster, owners: owners, interest: in, display: d, sim: s, predict: predict}
}

// Heard returns the newest state of an object that came from another peer.
func (r *Replicas) Heard(o *world.Object) *packet.Stamped { return &r.objects.Of(o).heard }

// LastOwn returns an object's state as this peer let it go. Its Tag is zero if there is none.
func (r *Replicas) LastOwn(o *world.Object) *packet.Stamped { return &r.objects.Of(o).lastOwn }

// Latest returns the newest state that this peer has from an owner, itself included.
func (r *Replicas) Latest(o *world.Object) packet.Stamped {
	if o.Mine {
		return r.present(o)
	}
	return r.objects.Of(o).latest()
}

func (r *Replicas) present(o *world.Object) packet.Stamped {
	state, _ := r.world.Quantise(o)
	return packet.Stamped{State: state, Tick: r.clock.Tick()}
}

func (c *record) latest() packet.Stamped {
	if c.lastOwn.Tag != 0 && c.lastOwn.Tick >= c.heard.Tick {
		return c.lastOwn
	}
	return c.heard
}

// Followed returns the objects of others that are awake here.
func (r *Replicas) Followed() []*world.Object { return r.followed }

// Reformat follows a change of the snapshots' format, in which the states that were kept mean nothing.
func (r *Replicas) Reformat() {
	for o := range r.world.All {
		c := r.objects.Of(o)
		c.heard, c.lastOwn, c.neededAt, c.nearAt = r.present(o), packet.Stamped{}, 0, 0
		o.PredictAt = 0
		r.endContest(o, c)
	}
}

// Take takes a state of an object that another peer owns. States may come in any order.
func (r *Replicas) Take(o *world.Object, state packet.Stamped) { r.take(o, state, o.Claim.Owner) }

func (r *Replicas) take(o *world.Object, state packet.Stamped, owner authority.PeerID) {
	c, track, sample := r.objects.Of(o), r.display.Track(o), r.sampleOf(state)
	if c.heard.Tag == 0 && o.Claim.Owner == 0 && r.display.BesideOwnTime(o.Birth.Spawner, sample.Pos) {
		r.need(o, -packet.MaxClock, r.clock.Time(), maxSecondHand)
	}
	if state.Tag != c.heard.Tag && state.Tag == o.Tag {
		r.owners.Settle(o) // were a gift withdrawn now, this state would be lost when the claim came back
	}
	if state.Tag != c.heard.Tag || state.Tick >= c.heard.Tick {
		if r.reappears(o, sample) {
			track.Reset()
		}
		from := r.roster.Member(owner)
		c.heard, c.revised, c.far = state, true, from != nil && from.Far
		o.PredictAt = 0
		o.Word, o.Data, o.Teleports = state.Word, state.Data, state.Teleports
		o.Guided = world.GuidedIn(&state.State)
		switch {
		case o.Body.Vehicle != nil:
			r.sim.Steer(o, world.ControlsIn(&state.State))
		case o.Body.Character != nil:
			r.sim.Walk(o, audit.Capped(world.EffortIn(&state.State), cmp.Or(r.world.Rules.Conduct.MaxSpeed, math.Inf(1))), world.CrouchIn(&state.State))
		default:
			o.Effort = world.EffortIn(&state.State)
		}
	}
	r.display.Follow(o, owner)
	r.follow(o)
	track.Body.Gravity = r.sim.GravityOn(o)
	// After a stall, the ticks that catch up need the samples of their own time.
	now := max(r.clock.Time(), r.clock.Frame()-longestReplay)
	track.AddFrom(now, sample, state.Tag)
}

func (r *Replicas) sampleOf(state packet.Stamped) jitter.Sample {
	return jitter.Sample{Time: r.clock.TimeOf(state.Tick), Motion: r.world.Restore(&state.State), Asleep: !state.Awake, Teleports: state.Teleports}
}

// reappears reports whether an object has been out of sight, so that it should
// appear where it is now instead of gliding there.
func (r *Replicas) reappears(o *world.Object, next jitter.Sample) bool {
	track := r.display.Track(o)
	newest, ok := track.Newest()
	if !ok || next.Time-newest.Time <= time.Second || r.interest.Watched(o.State.Pos) {
		return false
	}
	// One that has only just woken was silent too, but is about where it was.
	const unheard = 0.3 // seconds of travel
	return next.Pos.Dist(track.Predict(next.Time).Pos) >= next.Vel.Len()*unheard
}

func (r *Replicas) follow(o *world.Object) {
	if c := r.objects.Of(o); !c.followed {
		c.followed, r.followed = true, append(r.followed, o)
	}
}

// Place puts other peers' objects where they are predicted to be, before a step.
func (r *Replicas) Place() {
	r.applyForces()
	r.exchangePushes()
	r.settleBalances()
	if r.roster.Sparse {
		r.sim.Survey(r.roster.Self, r.followed)
	}
	r.placing, r.contested = r.placing[:0], r.contested[:0]
	r.followed = slices.DeleteFunc(r.followed, func(o *world.Object) bool {
		if r.coasts(o) {
			return false
		}
		c := r.objects.Of(o)
		if c.contest != nil && (o.Gone || o.Mine || r.contestOver(o, c)) {
			r.endContest(o, c)
		}
		switch {
		case o.Gone, o.Mine:
			c.followed = false
		case c.contest != nil:
			r.contested = append(r.contested, o)
			r.steerContest(o, c)
		default:
			r.revise(o, c)
			c.followed = !o.State.Asleep
		}
		return !c.followed
	})
	r.sim.Engine().Follow(r.placing, r.sim.Active(), r.contested)
}

// revise brings a logic state up to date with what has arrived, and lists it for the engine.
func (r *Replicas) revise(o *world.Object, c *record) {
	revised := c.revised
	c.revised, o.PredictAt = revised && c.heard.Tick > r.clock.Tick(), 0
	if revised {
		r.predictState(o)
	}
	if revised || !r.extrapolates(o) {
		r.placing = append(r.placing, o)
	}
	// A game's engine is promised a state before every step.
	mayCoast := r.roster.Sparse && !c.revised && !r.predict && r.sim.Physics() != nil && o.State.Moving() && contestable(o)
	if mayCoast && (c.far || r.sim.MayPark(o)) {
		o.PredictAt = r.clock.TickAt(r.clock.Time() + sim.CarryFor)
	}
}

func (r *Replicas) coast(o *world.Object) {
	if o.Parked {
		o.State.Motion = o.State.Advance(r.clock.TickLength().Seconds())
	} else {
		o.State.Motion = r.sim.Engine().State(o).Motion
	}
}

// coasts reports whether a far object can do without a prediction.
func (r *Replicas) coasts(o *world.Object) bool {
	return r.clock.Tick() < o.PredictAt && !o.Mine && !o.Gone
}

// Advance moves the logic states on to the tick just stepped, in which the engine
// may have disturbed some that were asleep.
func (r *Replicas) Advance(disturbed []*world.Object) {
	engine := r.sim.Engine()
	for _, o := range disturbed {
		if r.coasts(o) || r.objects.Of(o).followed {
			continue
		}
		if state := engine.State(o); !state.Asleep || state != o.State {
			r.follow(o)
		}
	}
	for _, o := range r.followed {
		if r.coasts(o) {
			r.coast(o)
			continue
		}
		if c := r.objects.Of(o); c.contest != nil {
			r.advanceContest(o, c)
			continue
		}
		if r.extrapolates(o) {
			o.State.Motion = engine.State(o).Motion
		} else {
			r.predictState(o)
		}
		if r.predict && !o.State.Asleep {
			r.display.Track(o).Simulated(r.clock.Time(), o.State.Motion)
		}
	}
}

// extrapolates reports whether the engine carries an object on between snapshots.
func (r *Replicas) extrapolates(o *world.Object) bool {
	if !r.predict || o.State.Asleep {
		return false
	}
	newest, _ := r.display.Track(o).Newest()
	// The engine would put a slow body to sleep.
	return !r.stale(newest.Time) && (&world.State{Motion: newest.Motion}).Moving()
}

func (r *Replicas) stale(sampled time.Duration) bool { return r.clock.Time()-sampled > StaleAfter }

// guess returns the present state of an object that is known from its samples.
// When they are stale, or the floor is missing, the last known state is better than a guess.
func (r *Replicas) guess(o *world.Object, newest jitter.Sample) world.State {
	// A resting state is final, even if the ticks here have yet to reach its time.
	if newest.Asleep || r.stale(newest.Time) || r.world.LacksScenery() {
		return world.State{Motion: newest.Motion, Asleep: newest.Asleep}
	}
	return world.State{Motion: r.display.Track(o).Predict(r.clock.Time())}
}

func (r *Replicas) predictState(o *world.Object) {
	track := r.display.Track(o)
	switch newest, ok := track.Newest(); {
	case !ok:
	case r.stale(newest.Time):
		o.State = world.State{Motion: geom.Motion{Pos: newest.Pos, Rot: newest.Rot}, Asleep: true}
	case newest.Asleep:
		o.State = r.guess(o, newest)
	default:
		o.State.Motion, o.State.Asleep = track.Predict(r.clock.Time()), false
	}
}
