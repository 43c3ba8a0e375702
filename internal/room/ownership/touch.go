package ownership

import (
	"fmt"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

const (
	// maxTouchRounds is how many bodies deep a touch can spread in a tick.
	maxTouchRounds = 16
	// touchingFor is how long a contact counts, since one can lapse for a tick. Sleeping bodies have none.
	touchingFor = 100 * time.Millisecond
)

// SpreadTouch passes ownership along a tick's contacts. It keeps the slice until the next call.
func (w *Ownership) SpreadTouch(contacts []world.Contact) {
	w.contacts = contacts
	w.spreadTouch(FromEngine)
}

func (w *Ownership) spreadTouch(start Start) {
	for range maxTouchRounds {
		spread := false
		for _, pair := range w.contacts {
			a, b := pair[0], pair[1]
			if a.Gone || b.Gone {
				continue
			}
			claimed := w.touch(a, b, start)
			if !claimed {
				claimed = w.touch(b, a, start)
			}
			spread = spread || claimed
		}
		if !spread {
			return
		}
	}
}

// touch lets a act on b, and reports whether that made a claim.
func (w *Ownership) touch(a, b *world.Object, start Start) bool {
	if a.Claim.Owner == b.Claim.Owner {
		w.passPush(a, b)
	}
	if !a.Mine || a.Claim.Covers(b.Claim) {
		return false
	}
	target := w.facts(b)
	target.Untouchable, target.Towed = !touchable(b) || w.Barred(w.roster.Self, b), towed(b)
	claim, ok := authority.Touch(w.facts(a), target)
	if ok {
		w.propose(b, claim, start)
		w.passPush(a, b)
		w.takeGroup(b)
	}
	return ok
}

// facts describes an object to the rules, without what takes a search of its group.
func (w *Ownership) facts(o *world.Object) authority.Object {
	r := w.objects.Of(o)
	pushedAt, hitAt := clock.Never, r.hitAt
	if by := r.pusher; by != nil && !by.Gone && !by.Loose() && by.Claim.Owner == o.Claim.Owner {
		pushedAt = r.pushedAt
	}
	if o.Effort != (geom.Vec3{}) {
		pushedAt, hitAt = w.clock.Now(), w.clock.Now()
	}
	return authority.Object{
		Claim: o.Claim, ClaimAge: w.clock.Since(r.claimedAt), Transient: o.Body.Transient,
		Moving: o.State.Moving(), RestAge: w.clock.Since(o.MovedAt),
		PushAge: w.clock.Since(pushedAt), HitAge: w.clock.Since(hitAt), Cargo: r.pusher != nil && r.pusher.Mine,
		Piled: w.clock.Before(r.piledUntil),
	}
}

func (w *Ownership) passPush(a, b *world.Object) {
	from, to := w.objects.Of(a), w.objects.Of(b)
	to.piledUntil = w.clock.In(touchingFor)
	if !a.Loose() {
		to.pusher, to.pushedAt, to.hitAt = a, w.clock.Now(), w.clock.Now()
	} else if from.pusher != nil && from.pushedAt > to.pushedAt {
		to.pusher, to.pushedAt = from.pusher, from.pushedAt
	}
}

// touchable reports whether an object is of a kind that a touch can take.
func touchable(o *world.Object) bool {
	return o.Loose() && !o.Body.Kinematic && o.Parent == nil && o.FindInGroup((*world.Object).Guarded) == nil
}

// MayPush reports why this peer may not push an object.
func (w *Ownership) MayPush(o *world.Object) error {
	err := w.mayTake(o)
	switch {
	case err != nil:
		return err
	case o.Body.Kinematic:
		return fmt.Errorf("%q is %w: it is kinematic", o.Name(), check.ErrUnsuitable)
	case o.Parent != nil:
		return fmt.Errorf("%q is %w: it is attached to %q", o.Name(), check.ErrUnsuitable, o.Parent.Name())
	}
	return w.MayJoin(o)
}

// MayJoin reports why this peer may not push an object, or put a joint on it, by its policy.
func (w *Ownership) MayJoin(o *world.Object) error {
	if w.lockedOut(o) && !OpenToPush(o) {
		return w.lockError(o)
	}
	return nil
}

// OpenToPush reports whether others than its owner may push an object.
func OpenToPush(o *world.Object) bool { return o.Body.Policy != scene.Locked || o.Body.Pushable }

// PushTakes reports whether an object is this peer's once it has pushed it.
func (w *Ownership) PushTakes(o *world.Object) bool {
	if o.Mine || !touchable(o) || towed(o) {
		return o.Mine
	}
	return !w.facts(o).Contested() || w.roster.Silence(o.Claim.Owner) >= authority.LooseTimeout
}

// Touch takes an object as a contact would.
func (w *Ownership) Touch(o *world.Object) {
	if !o.Mine || o.Claim.Rank < authority.Touched {
		w.Propose(o, o.Claim.Pass(w.roster.Self, authority.Touched))
		w.takeGroup(o)
	}
}

func member(o *world.Object) authority.Member {
	return authority.Member{ID: o.ID, Claim: o.Claim, Guarded: o.Guarded(), Personal: restingRank(o) == authority.Kept, Driven: o.Held() && o.Body.Vehicle != nil}
}

// leaderOf returns the member of an object's group whose owner should own it all.
func leaderOf(o *world.Object) *world.Object {
	if len(o.Joined) == 0 {
		return o
	}
	leader := o
	for _, other := range o.Group() {
		if member(other).Leads(member(leader)) {
			leader = other
		}
	}
	return leader
}

// towed reports whether an object is joined to something that another peer holds or keeps.
func towed(o *world.Object) bool {
	leader := leaderOf(o)
	return !leader.Loose() && !leader.Mine
}

// takeGroup claims what is joined to an object of this peer's, and free to take.
func (w *Ownership) takeGroup(o *world.Object) {
	if len(o.Joined) == 0 {
		return
	}
	for _, other := range o.Group() {
		if claim, ok := member(other).Follow(o.Claim); ok {
			w.Propose(other, claim)
		}
	}
}
