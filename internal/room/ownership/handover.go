package ownership

import (
	"iter"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

// maxGiftBacklog is the unacked claims beyond which a host is given no more.
const maxGiftBacklog = 128

// Handled returns what this peer held or kept at the last Tend.
func (w *Ownership) Handled() []*world.Object { return w.handled }

// Tend gives objects to their hosts, and adopts those of silent owners. It yields
// the avatars that have left with their owners, for the caller to drop. The
// backlog is how many claims a peer has yet to ack.
func (w *Ownership) Tend(backlog func(*presence.Peer) int) iter.Seq[*world.Object] {
	return func(yield func(*world.Object) bool) {
		w.unnamed = slices.DeleteFunc(w.unnamed, func(o *world.Object) bool {
			r := w.objects.Of(o)
			if r.eventDue && !o.Gone {
				w.announce(o)
			}
			return !r.eventDue || o.Gone
		})
		w.tendMarked(backlog)

		w.owners = w.world.AppendOwners(w.owners[:0])
		w.roster.WatchOwners(w.owners)
		for _, owner := range w.owners {
			silence := w.roster.Silence(owner)
			if owner == w.roster.Self || silence < authority.LooseTimeout {
				continue
			}
			for o := range w.world.OwnedBy(owner) {
				abandoned := w.tendOrphan(o, silence)
				if abandoned && !yield(o) {
					return
				}
			}
		}
	}
}

// tendMarked looks at the objects that are untended, each with its group. They
// stay so until nothing but a change to them, or to the hosts, could make them move on.
func (w *Ownership) tendMarked(backlog func(*presence.Peer) int) {
	if w.hosts.Owner().HostsAge == 0 {
		for o := range w.world.OwnedBy(w.roster.Self) {
			w.world.MarkUntended(o)
		}
	}
	w.handled = w.handled[:0]
	var grouped world.SlotSet // tended already, with another member
	for o := range w.world.Untended {
		switch {
		case o.Static:
			w.world.MarkTended(o)
		case len(o.Joined) == 0:
			w.tendGroup([]*world.Object{o}, backlog)
		case !grouped.Has(o.Slot):
			group := o.Group()
			for _, other := range group {
				grouped.Add(other.Slot)
			}
			w.tendGroup(group, backlog)
		}
	}
}

func (w *Ownership) tendGroup(group []*world.Object, backlog func(*presence.Peer) int) {
	for _, o := range group {
		w.world.MarkTended(o)
		w.reclaim(o)
	}
	leader := leaderOf(group[0])
	if leader.Mine {
		w.takeGroup(leader)
		w.handOver(leader, backlog)
	}
	for _, o := range group {
		if o.Mine && !leader.Mine && w.roster.Reachable(leader.Claim.Owner) != nil {
			if claim, ok := member(o).Cede(leader.Claim, w.ClaimAge(o)); ok {
				w.giveUp(o, claim)
			}
		}
		handled := o.Mine && !o.Loose()
		if handled {
			w.handled = append(w.handled, o)
		}
		if handled || o.Mine && !w.hostedHere(leader) || o.LockedTo(w.roster.Self) {
			w.world.MarkUntended(o)
		}
	}
}

// hostedHere reports whether this peer has an object as the host of its place.
func (w *Ownership) hostedHere(o *world.Object) bool {
	return o.Mine && o.Claim.Rank == authority.Hosted && w.hosts.Of(o.State.Pos) == w.roster.Self
}

// handOver gives a group to the host of its leader's place, if it is time.
func (w *Ownership) handOver(leader *world.Object, backlog func(*presence.Peer) int) {
	if w.hostedHere(leader) || w.roster.Alone() || w.clock.Before(leader.GuessUntil) || !w.hosts.Owner().HandsOver(w.facts(leader)) {
		return
	}
	host := w.hosts.Of(leader.State.Pos)
	p := w.roster.Reachable(host)
	if host == w.roster.Self || p != nil && (backlog(p) <= maxGiftBacklog || w.roster.Leaving) {
		w.passGroup(leader, host)
	}
}

// passGroup gives a host an object, and what is joined to it and has the same owner.
func (w *Ownership) passGroup(o *world.Object, host authority.PeerID) {
	owner := o.Claim.Owner
	for _, other := range o.Group() {
		if other != o && (other.Claim.Owner != owner || !other.Loose()) {
			continue
		}
		if claim := other.Claim.Pass(host, authority.Hosted); w.roster.Leaving {
			w.Propose(other, claim) // the game asked for this, so it is no loss
		} else {
			w.giveUp(other, claim)
		}
	}
}

// tendOrphan adopts a silent owner's object when this peer's turn has come.
func (w *Ownership) tendOrphan(o *world.Object, silence time.Duration) (abandoned bool) {
	// Whoever sent a fresh claim had reason to think its owner alive.
	if owner := w.roster.Known(o.Claim.Owner); owner == nil || !owner.Quit {
		silence = min(silence, w.ClaimAge(o))
	}
	overdue := silence - leaderOf(o).Claim.Timeout()
	switch {
	case overdue < 0, w.hosts.AwaitingScenery():
	case o.Avatar():
		return w.Abandoned(&o.Body, o.Claim)
	case w.hosts.Succession(o.Claim.Owner).Adopts(overdue):
		w.passGroup(o, w.roster.Self)
	}
	return false
}

// Abandoned reports whether an object has left with its owner. It gets no
// tombstone, so that it comes back if its owner does.
func (w *Ownership) Abandoned(body *scene.Body, claim authority.Claim) bool {
	return body.Transient && !claim.Loose() && claim.Owner != w.roster.Self && !w.roster.Present(claim.Owner)
}
