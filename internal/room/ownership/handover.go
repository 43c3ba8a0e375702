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
		w.handled, w.owners = w.handled[:0], w.owners[:0]
		w.unnamed = w.unnamed[:0]
		for o := range w.world.All {
			if w.objects.Of(o).eventDue {
				w.announce(o)
			}
			w.reclaim(o)
			switch {
			case o.Static:
			case o.Mine:
				w.tendOwn(o, backlog)
			default:
				if !slices.Contains(w.owners, o.Claim.Owner) {
					w.owners = append(w.owners, o.Claim.Owner)
				}
				if silence := w.roster.Silence(o.Claim.Owner); silence >= authority.LooseTimeout {
					if w.tendOrphan(o, silence) {
						yield(o)
					}
				}
			}
		}
		w.roster.WatchOwners(w.owners)
	}
}

func (w *Ownership) tendOwn(o *world.Object, backlog func(*presence.Peer) int) {
	leader := leaderOf(o)
	if leader == o {
		w.takeGroup(o)
	} else if !leader.Mine && w.roster.Reachable(leader.Claim.Owner) != nil {
		if claim, ok := member(o).Cede(leader.Claim, w.ClaimAge(o)); ok {
			w.giveUp(o, claim)
		}
	}
	if o.Mine && !o.Loose() {
		w.handled = append(w.handled, o)
	}
	if leader != o || w.roster.Alone() || w.clock.Before(o.GuessUntil) || !w.hosts.Owner().HandsOver(w.facts(o)) {
		return
	}
	host := w.hosts.Of(o.State.Pos)
	if host == w.roster.Self {
		if o.Claim.Rank != authority.Hosted {
			w.passGroup(o, host)
		}
	} else if p := w.roster.Reachable(host); p != nil && (backlog(p) <= maxGiftBacklog || w.roster.Leaving) {
		w.passGroup(o, host)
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
