package lifecycle

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
)

// Records and claims travel separately, so a claim can overtake its object. It
// has been acked by then and will not come again, so it waits here.

const (
	// maxEarly is how many claims may wait. Packets with more are not acked.
	maxEarly = 1 << 14
	// earlyLife is how long they wait.
	earlyLife = 20 * time.Second
	// wantAfter is how long a claim waits before its object is asked for.
	wantAfter = 200 * time.Millisecond
	wantAgain = 2 * time.Second
)

// earlyClaims are claims on objects that have not arrived.
type earlyClaims struct {
	list []*earlyClaim
	byID map[authority.ObjectID]*earlyClaim
}

type earlyClaim struct {
	packet.Claim
	from           *presence.Peer // who sent this claim
	witness        *presence.Peer // who last showed that it has the object
	keptAt, wantAt clock.Uptime
}

func (e *earlyClaims) keep(claim *packet.Claim, from *presence.Peer, now clock.Uptime) bool {
	early := e.byID[claim.Object]
	if early == nil {
		if len(e.list) == maxEarly {
			return false
		}
		if e.byID == nil {
			e.byID = map[authority.ObjectID]*earlyClaim{}
		}
		early = &earlyClaim{Claim: *claim, wantAt: now.Add(wantAfter)}
		e.list, e.byID[claim.Object] = append(e.list, early), early
	}
	if !early.Beats(claim.Claim) {
		early.from = from
	}
	if claim.Beats(early.Claim.Claim) {
		early.Claim = *claim
	}
	early.keptAt, early.witness = now, from
	return true
}

func (e *earlyClaims) take(id authority.ObjectID) *earlyClaim {
	early := e.byID[id]
	delete(e.byID, id)
	return early
}

// TakeClaims takes those of a packet, and reports whether it could take them all.
func (l *Lifecycle) TakeClaims(p *presence.Peer, claims []packet.Claim) (whole bool) {
	whole = true
	for i := range claims {
		taken := l.takeClaim(p, &claims[i])
		whole = whole && taken
		l.spread.Relay(p, &claims[i])
	}
	if len(claims) > 0 && !p.Linked {
		p.Prompt() // no heartbeat will carry the ack
	}
	return whole
}

// takeClaim reports whether a claim could be taken, or kept until its object comes.
func (l *Lifecycle) takeClaim(p *presence.Peer, claim *packet.Claim) bool {
	claim.State.Tag = claim.Tag(claim.Object)
	if o := l.world.ByID(claim.Object); o != nil {
		return l.referee.TakeClaim(p, o, claim.Claim, claim.State)
	}
	if l.world.Despawned(claim.Object) {
		l.spread.SendDespawn(p, claim.Object)
		return true
	}
	return l.early.keep(claim, p, l.clock.Now())
}

// AskForMissing asks for the objects that claims are waiting for, and drops the
// claims that have waited too long.
func (l *Lifecycle) AskForMissing() {
	var wants map[*presence.Peer]packet.Want
	l.early.list = slices.DeleteFunc(l.early.list, func(early *earlyClaim) bool {
		if l.early.byID[early.Object] != early {
			return true
		}
		if l.clock.Since(early.keptAt) > earlyLife || l.world.Despawned(early.Object) {
			l.early.take(early.Object)
			return true
		}
		if !l.clock.Before(early.wantAt) && len(wants[early.witness]) < packet.MaxIDs {
			if wants == nil {
				wants = map[*presence.Peer]packet.Want{}
			}
			early.wantAt, wants[early.witness] = l.clock.In(wantAgain), append(wants[early.witness], early.Object)
		}
		return false
	})
	for _, p := range l.roster.Members() {
		if want := wants[p]; want != nil && !p.Congested() {
			p.Tell(want)
		}
	}
}
