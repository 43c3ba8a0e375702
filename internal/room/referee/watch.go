package referee

import (
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
)

// In a sparse room, only a peer's hub and those near it have its states at first hand.
// One of them that sees a breach tells the hosts. That is no vote: each host links to
// the suspect, watches the object for a while, and votes on what it then sees.

const (
	// watchFor is how long a host watches after the last accusation.
	watchFor = 15 * time.Second
	// maxWatches is how many objects it watches at once. Each accuser gets one.
	maxWatches = 4
)

// watch is an object that this peer follows as a juror.
type watch struct {
	accuser, suspect *presence.Peer
	object           *world.Object
	// The accuser saw it there, which serves until this peer has a later state.
	seen  packet.Stamped
	until clock.Uptime
}

// summon tells the jurors of a breach that most of them cannot have seen.
func (r *Referee) summon(vote packet.Vote) {
	for _, p := range r.roster.Members() {
		if p.Streaming && !p.Congested() && r.onJury(p.ID, vote.Suspect) {
			p.Tell(vote)
		}
	}
}

// takeSummons starts to watch what another peer's vote is about.
func (r *Referee) takeSummons(accuser *presence.Peer, vote *packet.Vote) {
	o := r.world.ByID(vote.Object)
	if o == nil || !r.roster.Sparse || !r.onJury(r.roster.Self, vote.Suspect) || r.verdicts.Convicted(accuser.Name) {
		return
	}
	suspect := r.roster.Member(o.Claim.Owner)
	if suspect == nil || suspect.Name != vote.Suspect {
		return
	}
	next := watch{accuser, suspect, o, r.Confine(vote.To), r.clock.In(watchFor)}
	next.seen.Tick = min(next.seen.Tick, r.clock.Tick())
	i := slices.IndexFunc(r.watches, func(w watch) bool { return w.object == o || w.accuser == accuser })
	switch {
	case i < 0 && len(r.watches) < maxWatches:
		r.watches = append(r.watches, next)
	case i >= 0 && r.watches[i].object == o:
		r.watches[i] = next
	}
}

// keepWatches has the suspects linked, and their objects streamed with all that is round them.
func (r *Referee) keepWatches() {
	r.watches = slices.DeleteFunc(r.watches, func(w watch) bool {
		return w.object.Gone || !r.clock.Before(w.until) || r.verdicts.Barred(w.suspect.Name, w.object.ID)
	})
	var points []geom.Vec3
	for _, w := range r.watches {
		w.suspect.WatchedUntil = r.clock.In(time.Second)
		if r.replicas.Heard(w.object).Tick > w.seen.Tick {
			points = append(points, w.object.State.Pos)
		} else {
			points = append(points, r.world.Restore(&w.seen.State).Pos)
		}
	}
	r.interest.Watch(points)
}
