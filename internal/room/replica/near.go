package replica

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/world"
)

// This peer's bodies are in the present, and others' are shown in the past, so at
// speed they are metres from where they are met. What a player is about to touch
// is therefore simulated here, and shown at the player's own time.

const (
	// An object is near if, within nearTime seconds, it will come within nearGap
	// metres of one of this peer's hands. That leaves time to change timeline.
	nearTime, nearGap = 1.0, 1.0
	// nearEvery is the ticks between searches, which read every object that moves.
	nearEvery = 4
	// maxHands are searched round: avatars and driven cars first.
	maxHands = 8
	// linger is how long an object is simulated and shown so after that. One that
	// has come to rest is let go after restLinger.
	linger, restLinger = 600 * time.Millisecond, 300 * time.Millisecond
	// maxContests is how many objects are simulated that touch this peer's, and
	// maxSecondHand how many of those for any other reason.
	maxContests, maxSecondHand = 256, 64
)

// Meet finds the objects of others that this peer's have touched in a tick, or soon will.
func (r *Replicas) Meet(contacts []world.Contact) {
	r.meetAll(contacts)
	for _, pair := range contacts {
		if a, b := pair[0], pair[1]; a.Mine && !b.Mine {
			r.noteImpulse(a, b)
		} else if b.Mine && !a.Mine {
			r.noteImpulse(b, a)
		}
	}
	for _, o := range r.sim.Active() {
		for _, other := range o.Joined {
			r.meet(o, other)
		}
	}
	search := r.clock.Tick()%nearEvery == 0
	if search {
		r.listHands()
	}
	now := r.clock.Time()
	for i := 0; i < len(r.followed); i++ { //nolint:intrange // the list grows
		o := r.followed[i]
		for _, other := range o.Joined {
			r.meet(other, o)
			r.meet(o, other)
			r.display.NoteRide(o, other)
		}
		if search && len(r.hands) > 0 && r.approaches(o) {
			r.need(o, now, now, maxSecondHand)
		}
	}
	r.near = slices.DeleteFunc(r.near, func(o *world.Object) bool {
		rec := r.objects.Of(o)
		rec.near = !o.Gone && !o.Mine && now-rec.nearAt <= linger
		if !rec.near {
			r.display.SetNear(o, false)
			r.display.Track(o).EndSteps()
		}
		return !rec.near
	})
}

// meetAll follows up contacts, and those of the objects that thereby enter a contest. One that
// was left for the next tick would be put back, and deal or take its part of a blow again.
func (r *Replicas) meetAll(contacts []world.Contact) {
	const maxRounds = 8
	for range maxRounds {
		before := len(r.contested)
		for _, pair := range contacts {
			r.meet(pair[0], pair[1])
			r.meet(pair[1], pair[0])
		}
		if len(r.contested) == before {
			return
		}
	}
}

// meet follows up a contact or a joint from a to b.
func (r *Replicas) meet(a, b *world.Object) {
	if b.Mine || b.Static || a.Static || !a.State.Moving() && !b.State.Moving() && a.Effort == (geom.Vec3{}) && b.Effort == (geom.Vec3{}) {
		return
	}
	now := r.clock.Time()
	if !a.Mine {
		// It is needed for as long as the other is, so two cannot keep each other going.
		if from := r.objects.Of(a); from.contest != nil || from.near {
			r.readImpact(b)
			r.need(b, from.neededAt, from.nearAt, maxSecondHand)
		}
		return
	}
	rec, nearAt := r.objects.Of(b), -packet.MaxClock
	if a.Claim.Rank >= authority.Touched && len(r.hands) > 0 || !a.Loose() {
		nearAt = now
	}
	r.readImpact(b)
	r.need(b, now, nearAt, maxContests)
	if rec.contest != nil {
		rec.contest.touchedAt = now
		r.damp(a, &rec.contest.sway)
	}
}

// readImpact has a contest start from the collision that an object has just felt.
func (r *Replicas) readImpact(o *world.Object) {
	if r.objects.Of(o).contest == nil && contestable(o) {
		o.State = r.sim.Engine().State(o)
	}
}

// contestable reports whether an object's motion follows from forces.
func contestable(o *world.Object) bool { return !o.Guided && !o.Body.Kinematic && o.Parent == nil }

// need has an object simulated, and shown at this peer's time, for a while after these moments.
func (r *Replicas) need(o *world.Object, neededAt, nearAt time.Duration, limit int) {
	rec, now := r.objects.Of(o), r.clock.Time()
	if o.Mine || o.Gone || o.Parent != nil || rec.contest == nil && len(r.contested) >= limit {
		return
	}
	rec.neededAt, rec.nearAt = max(rec.neededAt, neededAt), max(rec.nearAt, nearAt)
	if !rec.near && now-nearAt < linger {
		rec.near, r.near = true, append(r.near, o)
		r.display.SetNear(o, true)
	}
	if rec.contest == nil && contestable(o) && now-neededAt < linger {
		r.startContest(o, rec)
		r.showContest(o, rec)
	}
}

func (r *Replicas) listHands() {
	r.hands = r.hands[:0]
	for _, players := range [...]bool{true, false} {
		for _, o := range r.owners.Handled() {
			if len(r.hands) < maxHands && o.Mine && solid(o) && players == (o.Avatar() || r.owners.Driving(o)) && (players || o.Held()) {
				r.hands = append(r.hands, o)
			}
		}
	}
}

func solid(o *world.Object) bool { return !o.Body.Point && !o.Body.Sensor }

// approaches reports whether a moving object is about to be within reach of a hand.
func (r *Replicas) approaches(o *world.Object) bool {
	if !solid(o) || !o.State.Moving() {
		return false
	}
	return slices.ContainsFunc(r.hands, func(hand *world.Object) bool {
		apart, closing := o.State.Pos.Sub(hand.State.Pos), hand.State.Vel.Sub(o.State.Vel)
		if rate := closing.Dot(closing); rate > 0 {
			apart = apart.Sub(closing.Scale(min(max(apart.Dot(closing)/rate, 0), nearTime)))
		}
		reach := o.Reach + hand.Reach + nearGap
		return apart.Dot(apart) < reach*reach
	})
}
