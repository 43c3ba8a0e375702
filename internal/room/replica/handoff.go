package replica

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
)

// A peer takes an object without waiting, so its last owner may know what it
// does not: the game's data, set a moment ago, or where a far object really is.
// The last owner passes that on in a record.

const (
	// freshData is how long data that was set may not have reached everybody.
	freshData = 3 * time.Second
	// guessFor is how long the taker of a far object waits to hear where it is.
	guessFor = 1500 * time.Millisecond
	// streamGap is the longest time between the snapshots of an object in sight.
	streamGap = 500 * time.Millisecond
)

// handoff is what an object's new owner may yet learn from its last.
type handoff struct {
	dataUntil clock.Uptime // the data is fresh until then
	ownData   bool         // it was set here, under the present ownership
	takenAt   clock.Uptime
	askOf     authority.PeerID
	guess     geom.Vec3 // where it was taken to be
	kick      geom.Vec3 // the velocity that impulses have added meanwhile
}

// Hand follows a change of claim. It sets the logic state that this peer would
// take over from, and reports whether the new owner needs a record from it.
func (r *Replicas) Hand(change ownership.Change) (recordDue bool) {
	o, c := change.Object, r.objects.Of(change.Object)
	wasMine := change.Old.Owner == r.roster.Self
	if change.Parting != nil {
		r.takeParting(change, wasMine)
	}
	if wasMine {
		c.lastOwn = r.present(o)
		c.lastOwn.Tag = change.Old.Tag(o.ID)
	}
	if !change.NewOwner() {
		if change.Old.Rank == authority.Hosted {
			c.takenAt, c.kick = r.clock.Now(), geom.Vec3{} // a host that pushes its own object is in the race too
		}
		return false
	}

	fresh := r.clock.Before(c.dataUntil)
	// Whoever won a race for the object still gets this peer's pushes.
	if wasMine && !change.Withdrawn && !change.New.Follows(change.Old) && r.clock.Since(c.takenAt) < raceLength && c.kick != (geom.Vec3{}) {
		r.queuePush(o, c.kick.Scale(o.Body.Mass), geom.Vec3{})
	}
	c.handoff, o.GuessUntil, o.PredictAt = handoff{takenAt: r.clock.Now()}, 0, 0
	switch {
	case !o.Mine:
		r.sim.Walk(o, geom.Vec3{}, false)
		r.display.Follow(o, o.Claim.Owner)
		r.follow(o)
		return fresh
	case change.Start == ownership.FromEngine, c.contest != nil:
		o.State = r.sim.Engine().State(o)
		r.endContest(o, c)
	case change.Start == ownership.FromSnapshot:
		if r.outOfSight(o, change.Old) {
			c.guess, c.askOf, o.GuessUntil = o.State.Pos, change.Old.Owner, r.clock.In(guessFor)
			r.guessed = append(r.guessed, o)
			r.ask(o)
		}
		// Under prediction, the engine's state is the best unless a sample is newer.
		if newest, ok := r.display.Track(o).Newest(); ok && (!r.predict || c.revised || r.stale(newest.Time)) {
			o.State = r.guess(o, newest)
		}
		// The last owner's word counts, even if this peer went on with the object for a moment.
		last := c.latest()
		if c.heard.Tag == change.Old.Tag(o.ID) {
			last = c.heard
		}
		r.stopIfGuided(o, &o.State.Motion, last)
	}
	return false
}

// takeParting takes the state that came with an object that was given to this peer.
func (r *Replicas) takeParting(change ownership.Change, wasMine bool) {
	o, parting := change.Object, *change.Parting
	switch {
	case !wasMine && parting.Tick >= r.objects.Of(o).latest().Tick:
		r.take(o, parting, change.Old.Owner)
	case wasMine && change.New.Loose() && !change.New.Follows(change.Old):
		// Others have had it meanwhile, unknown to this peer.
		o.Word, o.Data = parting.Word, parting.Data
		if !r.world.Rules.Conduct.Any() { // where there are rules, this peer would answer for the jump
			r.resume(o, parting, geom.Vec3{})
		}
	}
}

// Revert drops what this peer simulated of an object under a claim that it has
// withdrawn, for what its owner last said.
func (r *Replicas) Revert(o *world.Object) {
	c := r.objects.Of(o)
	c.lastOwn = packet.Stamped{}
	r.endContest(o, c)
	if !o.Mine && c.heard.Tag != 0 {
		r.display.Track(o).Reset()
		r.Take(o, c.heard)
	}
}

// outOfSight reports whether an object's stream may have passed this peer by.
func (r *Replicas) outOfSight(o *world.Object, old authority.Claim) bool {
	heard := r.Heard(o)
	if r.clock.Time()-r.clock.TimeOf(heard.Tick) < streamGap || old.Owner == 0 {
		return false
	}
	if r.roster.Yielding() && heard.Tag != old.Tag(o.ID) {
		return true // it was this peer that was away
	}
	return r.roster.Reachable(old.Owner) != nil && !r.interest.Watched(o.State.Pos)
}

// AskFormerOwners asks where the objects are that were taken from out of sight,
// as soon as their last owners can be reached.
func (r *Replicas) AskFormerOwners() {
	r.guessed = slices.DeleteFunc(r.guessed, func(o *world.Object) bool {
		r.ask(o)
		return r.objects.Of(o).askOf == 0 || !r.clock.Before(o.GuessUntil)
	})
}

func (r *Replicas) ask(o *world.Object) {
	c := r.objects.Of(o)
	if from := r.roster.Member(c.askOf); o.Mine && r.clock.Before(o.GuessUntil) && from != nil && !from.Congested() {
		from.Tell(packet.Want{o.ID})
		c.askOf, o.GuessUntil = 0, r.clock.In(guessFor)
	}
}

// TakeHandoff takes a peer's record of an owned object, if that peer had it last.
// It reports whether the object goes on from the state in that record.
func (r *Replicas) TakeHandoff(p *presence.Peer, o *world.Object, state packet.Stamped) (resumed bool) {
	if p.ID != r.owners.Former(o) || r.owners.ClaimAge(o) > freshData {
		return false
	}
	c := r.objects.Of(o)
	if !c.ownData && (o.Word != state.Word || o.Data != state.Data) {
		o.Word, o.Data, c.dataUntil = state.Word, state.Data, r.clock.In(freshData)
		r.sim.MarkChanged(o)
	}
	if !r.clock.Before(o.GuessUntil) {
		return false
	}
	o.GuessUntil = 0
	if sample := r.sampleOf(state); sample.Asleep && sample.Pos.Dist(c.guess) <= 0.01 {
		return false
	}
	r.resume(o, state, c.kick)
	return true
}

// resume drops what this peer has simulated of an object, for another owner's state.
func (r *Replicas) resume(o *world.Object, state packet.Stamped, kick geom.Vec3) {
	track, sample := r.display.Track(o), r.sampleOf(state)
	track.Reset()
	track.Add(r.clock.Frame(), sample)
	motion := r.guess(o, sample).Motion
	if sample.Time > r.clock.Time() {
		track.Reset() // it would stay the path's end, if the object slept before the ticks caught up
	}
	r.stopIfGuided(o, &motion, state)
	motion.Vel = motion.Vel.Add(kick)
	if check.Motion(motion) == nil {
		o.Teleports = state.Teleports
		r.sim.SetMotion(o, motion)
	}
}

// stopIfGuided stops a kinematic object where its last owner's game had moved it. Nothing else would.
func (r *Replicas) stopIfGuided(o *world.Object, motion *geom.Motion, last packet.Stamped) {
	if o.Body.Kinematic && world.GuidedIn(&last.State) {
		at := r.world.Restore(&last.State)
		*motion = geom.Motion{Pos: at.Pos, Rot: at.Rot}
	}
}

// SetData sets the game's data on an owned object, so that a handoff does not undo it.
func (r *Replicas) SetData(o *world.Object, word uint16, data []byte) {
	if o.Word != word || o.Data != string(data) {
		c := r.objects.Of(o)
		o.Word, o.Data, c.ownData, c.dataUntil = word, string(data), true, r.clock.In(freshData)
		r.sim.MarkChanged(o)
	}
}
