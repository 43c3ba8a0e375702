// Package ownership decides who simulates what. It keeps the register of claims,
// and applies the rules of package authority to the world.
package ownership

import (
	"cmp"
	"fmt"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/hosts"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/verdict"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

// Start says which state a new owner simulates on from.
type Start uint8

// The states to start from.
const (
	FromSnapshot Start = iota // the newest, run forward to the present
	FromEngine                // the engine's, which has just felt the collision that passed the object on
	FromLogic                 // the logic state as it is
)

// Change is a new claim on an object, already in force.
type Change struct {
	Object   *world.Object
	Old, New authority.Claim
	Start    Start
	// Parting is the sender's latest state of an object that it gives to this peer, or nil.
	Parting *packet.Stamped
	// Proposed says that this peer made the claim, so the others must be told.
	Proposed bool
	// Withdrawn says that this peer took back Old, and all that it simulated under it.
	Withdrawn bool
}

// NewOwner reports whether the object changed hands.
func (c Change) NewOwner() bool { return c.Old.Owner != c.New.Owner }

// Ownership is this peer's view of who owns each object.
type Ownership struct {
	clock    *clock.Clock
	world    *world.World
	roster   *presence.Roster
	hosts    *hosts.Hosts
	verdicts *verdict.List
	events   *event.Queue
	apply    func(Change)

	register authority.Register
	objects  world.Table[record]
	requests []request
	contacts []world.Contact // of the latest tick
	handled  []*world.Object
	unnamed  []*world.Object // their owners' names were unknown when they changed hands
	owners   []authority.PeerID
}

type record struct {
	claimedAt clock.Uptime
	former    authority.PeerID
	seated    bool // held as a driver, not by a grab
	eventDue  bool // it is in unnamed

	// The held or kept object of the same owner that last pushed it, directly or
	// not, and when a direct push last came.
	pusher          *world.Object
	pushedAt, hitAt clock.Uptime
	piledUntil      clock.Uptime // a moment after it last touched any object of that owner's
}

// New returns an Ownership that calls apply for each Change before it decides
// anything else. A touch spreads through a pile in one tick, and each step
// depends on the state that the last one left.
func New(c *clock.Clock, w *world.World, roster *presence.Roster, h *hosts.Hosts, verdicts *verdict.List, events *event.Queue, apply func(Change)) *Ownership {
	return &Ownership{clock: c, world: w, roster: roster, hosts: h, verdicts: verdicts, events: events, apply: apply}
}

// Add enters a new object in the register, unclaimed.
func (w *Ownership) Add(o *world.Object) {
	w.register.Merge(o.ID, authority.Claim{})
	w.objects.Of(o).hitAt = clock.Never
}

// Remove takes an object out of the register.
func (w *Ownership) Remove(o *world.Object) { w.register.Delete(o.ID) }

// Digest fingerprints all the objects and their claims.
func (w *Ownership) Digest() uint32 { return w.register.Digest() }

// Summary is Digest in parts.
func (w *Ownership) Summary() authority.Summary { return w.register.Summary() }

// Settled returns the best claim on an object that another peer is known to have.
func (w *Ownership) Settled(o *world.Object) authority.Claim { return w.register.Settled(o.ID) }

// Settle notes that another peer has an object's claim, although no ack has said so.
func (w *Ownership) Settle(o *world.Object) { w.register.Merge(o.ID, o.Claim) }

// ClaimAge returns how long an object's claim has been in force here.
func (w *Ownership) ClaimAge(o *world.Object) time.Duration {
	return w.clock.Since(w.objects.Of(o).claimedAt)
}

// Former returns an object's previous owner.
func (w *Ownership) Former(o *world.Object) authority.PeerID { return w.objects.Of(o).former }

// Driving reports whether this peer is in the object's driving seat.
func (w *Ownership) Driving(o *world.Object) bool { return holding(o) && w.objects.Of(o).seated }

// Barred reports whether the hosts have taken an object from a peer for good.
func (w *Ownership) Barred(id authority.PeerID, o *world.Object) bool {
	return w.verdicts.Barred(w.roster.NameOf(id), o.ID)
}

// OwnerName names an object's owner in an error.
func (w *Ownership) OwnerName(o *world.Object) string {
	return cmp.Or(w.roster.NameOf(o.Claim.Owner), "another peer")
}

func holding(o *world.Object) bool { return o.Mine && o.Held() }

// ClaimNew makes the first claim on an object that was made here. Its record will carry the claim.
func (w *Ownership) ClaimNew(o *world.Object) {
	rank := restingRank(o)
	if packet.FromScene(o.ID) {
		rank = authority.Hosted
	}
	w.register.Merge(o.ID, authority.Claim{}.Seize(w.roster.Self, rank))
	w.commit(Change{Object: o, Start: FromLogic})
}

// restingRank is the rank at which a peer owns an object that it has just made or let go.
func restingRank(o *world.Object) authority.Rank {
	if o.Body.Transient || o.Body.Policy == scene.Locked {
		return authority.Kept
	}
	return authority.Touched
}

// Propose makes a claim, for this peer or on another's behalf.
func (w *Ownership) Propose(o *world.Object, claim authority.Claim) {
	w.propose(o, claim, FromSnapshot)
}

func (w *Ownership) propose(o *world.Object, claim authority.Claim, start Start) {
	w.register.Propose(o.ID, claim)
	if len(w.roster.Members()) == 0 && !w.roster.Alone() {
		w.register.Merge(o.ID, claim) // there is nobody to ack it, or to disagree
	}
	w.commit(Change{Object: o, Start: start, Proposed: true})
}

// giveUp makes a claim on another peer's behalf, and tells the game if that ends its hold.
func (w *Ownership) giveUp(o *world.Object, claim authority.Claim) {
	held := holding(o)
	w.Propose(o, claim)
	if held {
		w.revokeHold(o)
	}
}

// Merge takes a claim that another peer has. If it makes this peer the owner,
// parting may be the sender's latest state of the object.
func (w *Ownership) Merge(o *world.Object, claim authority.Claim, parting *packet.Stamped) {
	if o.Static || claim.Owner == 0 {
		return
	}
	old, self := o.Claim, w.roster.Self
	won := w.register.Merge(o.ID, claim)
	if !won {
		return
	}
	if o.Mine && !claim.Displaces(old) && w.roster.MayOverrule() {
		w.Propose(o, claim.Seize(self, old.Rank))
		return
	}
	if claim.Owner != self {
		parting = nil
	}
	w.yield(Change{Object: o, Parting: parting})
	if holding(o) && old.Owner != self && o.FindInGroup((*world.Object).Guarded) != nil {
		w.takeGrant(o)
	}
}

// yield commits a change that the game did not ask for.
func (w *Ownership) yield(c Change) {
	held := holding(c.Object)
	w.commit(c)
	if held && !holding(c.Object) {
		w.revokeHold(c.Object)
	}
}

// commit brings an object into line with the register.
func (w *Ownership) commit(c Change) {
	o, r := c.Object, w.objects.Of(c.Object)
	c.Old, c.New, r.claimedAt = o.Claim, w.register.Claim(o.ID), w.clock.Now()
	w.world.SetClaim(o, c.New, w.roster.Self)
	if c.NewOwner() {
		r.former, r.pusher, r.hitAt = c.Old.Owner, nil, clock.Never
	}
	w.apply(c)
	if c.NewOwner() || o.Held() != (c.Old.Rank == authority.Held) {
		w.announce(o)
	}
}

// announce tells the game of an object's owner, as soon as that has a name.
func (w *Ownership) announce(o *world.Object) {
	r, owner := w.objects.Of(o), w.roster.NameOf(o.Claim.Owner)
	wasDue := r.eventDue
	r.eventDue = owner == "" && w.roster.Ready
	if !r.eventDue {
		w.events.Add(event.Event{Kind: event.OwnerChanged, Object: o.Name(), Peer: owner, Held: o.Held()})
	} else if !wasDue {
		w.unnamed = append(w.unnamed, o)
	}
}

func (w *Ownership) revokeHold(o *world.Object) {
	if o.Claim.Owner == w.roster.Self {
		w.revoke(o, fmt.Errorf("%q is %w: the room has undone this peer's hold on it", o.Name(), check.ErrTaken))
		return
	}
	w.revoke(o, fmt.Errorf("%q is %w: it went to %s", o.Name(), check.ErrTaken, w.OwnerName(o)))
}

func (w *Ownership) revoke(o *world.Object, err error) {
	w.events.Add(event.Event{Kind: event.Revoked, Object: o.Name(), Peer: w.roster.NameOf(o.Claim.Owner), Err: err})
}

// Reunite settles or takes back each claim that this peer made while it was alone.
func (w *Ownership) Reunite(reunion authority.Reunion) {
	for o := range w.world.All {
		settled := w.Settled(o)
		switch {
		case o.Claim == settled:
		case reunion.Withdraws(o.Claim, settled):
			w.register.Withdraw(o.ID)
			w.yield(Change{Object: o, Withdrawn: true})
		default:
			w.Settle(o)
		}
	}
}

// CedeScene replaces the claims on a scene's objects by the weakest there are,
// so that an elder room's copy of each wins, where it has one.
func (w *Ownership) CedeScene() {
	for o := range w.world.All {
		if !o.Static && packet.FromScene(o.ID) {
			w.register.Delete(o.ID)
			w.register.Merge(o.ID, authority.Claim{Rank: authority.Hosted, Owner: w.roster.Self})
			w.yield(Change{Object: o})
		}
	}
}
