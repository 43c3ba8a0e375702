package referee

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/replica"
	"github.com/baton/baton/internal/room/world"
)

const (
	// maxCluster objects in the air together are judged. More might hold each other up.
	maxCluster = 6
	// maxTraces are remembered, for traceLife.
	maxTraces, traceLife = 256, 2 * time.Second
	// nearMargin, in metres, is added to every object's reach.
	nearMargin = 0.2
)

// trace is a place from which an object jumped or was despawned. It may have pushed others until then.
type trace struct {
	of     authority.ObjectID
	centre geom.Vec3
	radius float64
	until  clock.Uptime
}

// NoteJump remembers for a while where an object has vanished from.
func (r *Referee) NoteJump(o *world.Object, from geom.Motion) { r.addTrace(o, from, traceLife) }

// NoteAbandoned does so for an avatar whose owner has left. Others may find that out much later.
func (r *Referee) NoteAbandoned(o *world.Object) { r.addTrace(o, o.State.Motion, splitFor) }

func (r *Referee) addTrace(o *world.Object, from geom.Motion, life time.Duration) {
	if o.Static || !r.rules().JudgesForces() {
		return
	}
	if len(r.traces) == maxTraces {
		r.traces = slices.DeleteFunc(r.traces, func(t trace) bool { return !r.clock.Before(t.until) })
	}
	if len(r.traces) == maxTraces {
		r.forgottenUntil = max(r.forgottenUntil, r.traces[0].until)
		r.traces = slices.Delete(r.traces, 0, 1)
	}
	r.traces = append(r.traces, trace{o.ID, from.Pos, o.Reach + from.Vel.Len()*maxStretch.Seconds(), r.clock.In(life)})
}

// sweep returns a sphere that holds an object throughout a stretch.
func (r *Referee) sweep(o *world.Object, stretch *audit.Stretch) (centre geom.Vec3, radius float64) {
	const wheels = 1 // metres that they may hang below a car
	radius = o.Reach + stretch.Length()/2 + 2*stretch.Detour(r.world.Setting.Gravity)
	if o.Body.Vehicle != nil {
		radius += wheels
	}
	return stretch.From.Pos.Lerp(stretch.To.Pos, 0.5), radius
}

// neighbours returns the moving objects that may have touched one during a stretch,
// in a slice that the next call reuses, and whether one that has vanished may have.
func (r *Referee) neighbours(o *world.Object, stretch *audit.Stretch) (near []*world.Object, traced bool) {
	centre, radius := r.sweep(o, stretch)
	return r.objectsNear(o, centre, radius, stretch.From.Time)
}

func (r *Referee) objectsNear(o *world.Object, centre geom.Vec3, radius float64, since time.Duration) (near []*world.Object, traced bool) {
	r.near = r.near[:0]
	consider := func(other *world.Object) {
		if other != nil && other != o && !other.Static && !other.Gone && other.State.Pos.Dist(centre) < radius+r.uncertaintyRadius(other, since) {
			r.near = append(r.near, other)
		}
	}
	if r.sim.Physics() == nil {
		for other := range r.world.All {
			consider(other)
		}
	} else {
		found, _ := r.sim.Overlaps(centre, radius+2, false) // out of the world there is nothing
		for _, id := range found {
			consider(r.sim.ObjectOf(id))
		}
		for _, moving := range [][]*world.Object{r.replicas.Followed(), r.sim.Active()} {
			for _, other := range moving {
				consider(other)
			}
		}
	}
	return r.near, slices.ContainsFunc(r.traces, func(t trace) bool {
		return t.of != o.ID && r.clock.Before(t.until) && t.centre.Dist(centre) < radius+t.radius+nearMargin
	})
}

// uncertaintyRadius returns how far from its present position any part of an object may have been since a time.
func (r *Referee) uncertaintyRadius(o *world.Object, since time.Duration) float64 {
	const swerve = 3 // m/s
	reach := o.Reach + nearMargin + r.replicas.Misplacement(o)
	switch heard := r.replicas.Heard(o); {
	case !o.Mine && heard.Tag != o.Tag:
		since = min(since, r.clock.Time()-r.owners.ClaimAge(o))
	case !o.Mine && heard.Awake:
		since = min(since, r.clock.TimeOf(heard.Tick))
	case o.State.Asleep:
		return reach
	}
	// After a stall, snapshots are ahead of the ticks here.
	span := max(r.clock.Time()-since, r.clock.Room()-r.clock.Time(), 0)
	return reach + (o.State.Vel.Len()+swerve)*min(span, replica.StaleAfter).Seconds()
}

// mayHaveBeenHit reports whether anything was near that could give an object speed.
func (r *Referee) mayHaveBeenHit(o *world.Object, stretch *audit.Stretch) bool {
	near, traced := r.neighbours(o, stretch)
	return traced || slices.ContainsFunc(near, func(other *world.Object) bool {
		return other.Claim.Owner != o.Claim.Owner || other.Body.Kinematic || other.Body.Mass > o.Body.Mass/10
	})
}

// othersAround reports whether another peer's object is so near that a late copy of it could have touched one.
func (r *Referee) othersAround(o *world.Object, stretch *audit.Stretch) bool {
	const late = 2 // metres
	centre, radius := r.sweep(o, stretch)
	near, _ := r.objectsNear(o, centre, radius+late, stretch.From.Time)
	return slices.ContainsFunc(near, func(other *world.Object) bool { return other.Claim.Owner != o.Claim.Owner })
}

// mayHaveLateCopies reports whether an owner may have missed other peers' states that this one has had, or the reverse.
func (r *Referee) mayHaveLateCopies(owner *presence.Peer) bool {
	return r.excuses(r.anySplit) || r.roster.Probing() || r.clock.Since(owner.ProbedAt) < UnsettledFor
}

// unknownAround reports whether an owner has sent a state beside a stretch under a claim
// that is not in force here. It simulates something there that this peer lacks, or takes for another's.
func (r *Referee) unknownAround(o *world.Object, owner *presence.Peer, stretch *audit.Stretch) bool {
	const reach = 4 // metres, as of a lorry
	centre, radius := r.sweep(o, stretch)
	for state := range r.streams.Strays(owner, 2*UnsettledFor) {
		other := r.sampleOf(state)
		meanwhile := !state.Awake || other.Time >= stretch.From.Time
		atTheEnd := other.Advance(min(max(stretch.To.Time-other.Time, -maxStretch), maxStretch).Seconds())
		if meanwhile && atTheEnd.Pos.Dist(centre) < radius+reach {
			return true
		}
	}
	return false
}

// mayBeSupported reports whether other objects could have pushed or carried one.
// Those of the same owner that hang in the air with it cannot.
func (r *Referee) mayBeSupported(o *world.Object, stretch *audit.Stretch) bool {
	cluster, since := []*world.Object{o}, stretch.From.Time
	near, traced := r.neighbours(o, stretch)
	for next := 1; ; next++ {
		for _, other := range near {
			if !slices.Contains(cluster, other) {
				cluster = append(cluster, other)
			}
			if len(cluster) > maxCluster {
				return true
			}
		}
		if traced || next == len(cluster) {
			return traced
		}
		other := cluster[next]
		if other.Claim.Owner != o.Claim.Owner || other.Body.Kinematic || other.Body.NoGravity || len(other.Joined) > 0 {
			return true
		}
		radius := r.uncertaintyRadius(other, since)
		if ground, err := r.sim.Overlaps(other.State.Pos, radius, true); err != nil || len(ground) > 0 {
			return true
		}
		near, traced = r.objectsNear(other, other.State.Pos, radius, since)
	}
}
