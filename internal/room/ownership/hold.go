package ownership

import (
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

// askAgain is when a request is repeated, since a link's reset can lose it or its answer.
const askAgain = 2 * time.Second

// request is this peer's wish to hold an object that it must ask for.
type request struct {
	object  *world.Object
	owner   authority.PeerID // who was last asked
	askedAt clock.Uptime
}

// Hold seizes an object, or asks for it if its policy says so.
func (w *Ownership) Hold(o *world.Object, seated bool) error {
	if err := w.mayTake(o); err != nil {
		return err
	}
	if locked := o.FindInGroup(w.lockedOut); locked != nil {
		return w.lockError(locked)
	}
	if o.FindInGroup(needsAsking) != nil {
		w.objects.Of(o).seated = seated
		w.ask(o)
		return nil
	}
	// Only a driver stays the owner beside another, as in a tow.
	inTheWay := func(member *world.Object) bool {
		return member.Held() && !member.Mine && (member == o || !seated || member.Body.Vehicle == nil)
	}
	if held := o.FindInGroup(inTheWay); held != nil {
		return w.takenError(held, "held by")
	}
	w.objects.Of(o).seated = seated
	if !holding(o) {
		w.Propose(o, o.Claim.Seize(w.roster.Self, authority.Held))
		w.takeGroup(o)
		w.spreadTouch(FromSnapshot) // cargo comes along at once
	}
	return nil
}

// Release lets go of a held object.
func (w *Ownership) Release(o *world.Object) {
	rank := restingRank(o)
	if w.objects.Of(o).seated {
		rank = authority.Kept
	}
	w.Propose(o, o.Claim.Pass(w.roster.Self, rank))
}

// mayTake reports why the room would refuse this peer's claim on an object.
func (w *Ownership) mayTake(o *world.Object) error {
	if w.Barred(w.roster.Self, o) {
		return fmt.Errorf("%q is %w: the hosts took it from this peer for breaking the rules", o.Name(), check.ErrTaken)
	}
	reach := w.world.Rules.Conduct.Reach
	if reach == 0 || o.Mine && o.Claim.Rank > authority.Hosted {
		return nil
	}
	placed := false
	for hand := range w.world.OwnedBy(w.roster.Self) {
		if !hand.Loose() && hand.Gap(o) <= reach {
			return nil
		}
		placed = placed || !hand.Loose()
	}
	if !placed {
		return nil
	}
	return fmt.Errorf("%q is %w: the room allows a reach of %g m from what a peer holds or keeps", o.Name(), check.ErrRange, reach)
}

// MayDespawn reports why this peer may not remove an object.
func (w *Ownership) MayDespawn(o *world.Object) error {
	if w.lockedOut(o) && (!o.Loose() || w.roster.Present(o.Birth.Spawner)) {
		return w.lockError(o)
	}
	return nil
}

// lockedOut reports whether the object's lock shuts this peer out. A host that
// looks after it for its spawner is shut out too.
func (w *Ownership) lockedOut(o *world.Object) bool {
	spawner := o.Birth.Spawner
	return o.Body.Policy == scene.Locked && spawner != w.roster.Self && (!o.Mine || spawner != 0)
}

func (w *Ownership) lockError(o *world.Object) error {
	spawner := w.roster.NameOf(o.Birth.Spawner)
	switch {
	case spawner == "":
		return w.takenError(o, "locked to")
	case !w.roster.Present(o.Birth.Spawner):
		spawner += ", who has left or restarted: despawn it and spawn it anew"
	}
	return fmt.Errorf("%q is %w: it is locked to %s", o.Name(), check.ErrTaken, spawner)
}

func (w *Ownership) takenError(o *world.Object, how string) error {
	return fmt.Errorf("%q is %w: it is %s %s", o.Name(), check.ErrTaken, how, w.OwnerName(o))
}

// reclaim takes back a locked object that a host looked after while this peer was away.
func (w *Ownership) reclaim(o *world.Object) {
	self := w.roster.Self
	if o.LockedTo(self) && !o.Static && (!o.Mine || o.Loose()) && w.roster.MayOverrule() && w.roster.Pauses() == 0 && !w.Barred(self, o) {
		w.Propose(o, o.Claim.Seize(self, authority.Kept))
	}
}

// TellOwner sends a message to an object's owner.
func (w *Ownership) TellOwner(o *world.Object, message packet.Message) error {
	owner := w.roster.Member(o.Claim.Owner)
	if owner == nil || owner.Congested() {
		return fmt.Errorf("%w: the owner of %q cannot be reached at present", check.ErrBusy, o.Name())
	}
	owner.Tell(message)
	return nil
}

func needsAsking(o *world.Object) bool { return o.Body.Policy == scene.Request && !o.Mine }

// ask starts to ask for an object, until it is had or refused.
func (w *Ownership) ask(o *world.Object) {
	if !w.Asking(o) {
		w.requests = append(w.requests, request{object: o})
		w.PressRequests()
	}
}

// Asking reports whether this peer has asked for an object, and has no answer yet.
func (w *Ownership) Asking(o *world.Object) bool {
	return slices.ContainsFunc(w.requests, func(r request) bool { return r.object == o })
}

// StopAsking ends a request.
func (w *Ownership) StopAsking(o *world.Object) {
	w.requests = slices.DeleteFunc(w.requests, func(r request) bool { return r.object == o })
}

// PressRequests follows each object that is asked for from owner to owner.
func (w *Ownership) PressRequests() {
	for i := len(w.requests) - 1; i >= 0; i-- {
		r := &w.requests[i]
		switch o := r.object; {
		case o.Gone:
			w.StopAsking(o)
		case o.FindInGroup(needsAsking) == nil:
			w.StopAsking(o)
			if err := w.Hold(o, w.objects.Of(o).seated); err != nil {
				w.revoke(o, err)
			}
		case r.owner != o.Claim.Owner || w.clock.Since(r.askedAt) > askAgain:
			if err := w.TellOwner(o, packet.Request{Object: o.ID}); err == nil {
				r.owner, r.askedAt = o.Claim.Owner, w.clock.Now()
			}
		}
	}
}

// AnswerRequest gives a peer an object that it has asked for, if the game grants it.
func (w *Ownership) AnswerRequest(p *presence.Peer, id authority.ObjectID, grant func(*world.Object) bool) {
	o := w.world.ByID(id)
	if o == nil || !o.Mine {
		return // the asker will hear of that, and ask on
	}
	withheld := o.FindInGroup(func(member *world.Object) bool {
		if member.Body.Policy == scene.Request {
			return !grant(member)
		}
		return member.Guarded() || member.Held()
	})
	// The game may have despawned the object while it decided.
	if withheld != nil || !o.Mine {
		p.Tell(packet.Refusal{Object: id})
		return
	}
	for _, member := range o.Group() {
		if member == o {
			w.giveUp(o, o.Claim.Seize(p.ID, authority.Held))
		} else if member.Mine {
			w.giveUp(member, member.Claim.Seize(p.ID, authority.Touched))
		}
	}
}

// takeGrant follows up a hold that another peer has given this one.
func (w *Ownership) takeGrant(o *world.Object) {
	if w.Asking(o) {
		w.StopAsking(o)
	} else {
		w.Release(o) // the game no longer wants it
	}
}

// TakeRefusal ends a request that an object's owner has turned down.
func (w *Ownership) TakeRefusal(p *presence.Peer, id authority.ObjectID) {
	if o := w.world.ByID(id); o != nil && o.Claim.Owner == p.ID && w.Asking(o) {
		w.StopAsking(o)
		w.revoke(o, fmt.Errorf("%q is %w: %s refused it", o.Name(), check.ErrTaken, p.Name))
	}
}
