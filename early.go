package baton

import (
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
)

// Records, claims and snapshots travel separately, so each can overtake what it
// refers to. It has been acked by then and will not come again, so it waits here.

const (
	// wantAfter is how long a claim waits for its object before the object is asked for.
	wantAfter = 200 * time.Millisecond
	wantAgain = 2 * time.Second
)

// earlyStates are one peer's snapshots under claims that are not in force here.
type earlyStates map[uint64]earlyState

type earlyState struct {
	packet.Stamped
	keptAt time.Duration
}

func (e *earlyStates) keep(state packet.Stamped, now time.Duration) bool {
	old, known := (*e)[state.Tag]
	if !known && len(*e) == maxEarly {
		return false
	}
	if *e == nil {
		*e = earlyStates{}
	}
	if state.Tick >= old.Tick {
		(*e)[state.Tag] = earlyState{state, now}
	}
	return true
}

func (e earlyStates) take(tag uint64) (packet.Stamped, bool) {
	state, ok := e[tag]
	delete(e, tag)
	return state.Stamped, ok
}

func (e earlyStates) expire(now time.Duration) {
	maps.DeleteFunc(e, func(_ uint64, state earlyState) bool { return now-state.keptAt > earlyLife })
}

// earlyClaims are claims on objects that have not arrived.
type earlyClaims struct {
	list []*earlyClaim
	byID map[authority.ObjectID]*earlyClaim
}

type earlyClaim struct {
	packet.Claim
	from           authority.PeerID // who sent this claim
	witness        authority.PeerID // who last showed that it has the object
	keptAt, wantAt time.Duration
}

func (e *earlyClaims) keep(claim *packet.Claim, from authority.PeerID, now time.Duration) bool {
	early := e.byID[claim.Object]
	if early == nil {
		if len(e.list) == maxEarly {
			return false
		}
		if e.byID == nil {
			e.byID = map[authority.ObjectID]*earlyClaim{}
		}
		early = &earlyClaim{Claim: *claim, wantAt: now + wantAfter}
		e.list, e.byID[claim.Object] = append(e.list, early), early
	} else if claim.Beats(early.Claim.Claim) {
		early.Claim = *claim
	}
	if early.keptAt, early.witness = now, from; early.Claim.Claim == claim.Claim {
		early.from = from
	}
	return true
}

func (e *earlyClaims) take(id authority.ObjectID) *earlyClaim {
	early := e.byID[id]
	delete(e.byID, id)
	return early
}

// chaseEarly asks for the objects that claims are waiting for, and drops what
// has waited too long.
func (s *Session) chaseEarly() {
	var wants map[authority.PeerID]packet.Want
	// Static objects come first, or what stands on them would fall.
	static := func(early *earlyClaim) bool { return early.Owner == 0 }
	lacksScenery := slices.ContainsFunc(s.early.list, static)
	s.early.list = slices.DeleteFunc(s.early.list, func(early *earlyClaim) bool {
		if s.early.byID[early.Object] != early {
			return true
		}
		if s.uptime-early.keptAt > earlyLife || s.world.buried(early.Object) {
			s.early.take(early.Object)
			return true
		}
		if s.uptime >= early.wantAt && static(early) == lacksScenery && len(wants[early.witness]) < packet.MaxIDs {
			if wants == nil {
				wants = map[authority.PeerID]packet.Want{}
			}
			early.wantAt, wants[early.witness] = s.uptime+wantAgain, append(wants[early.witness], early.Object)
		}
		return false
	})
	for _, p := range s.roster.members {
		if want := wants[p.id]; want != nil && !p.congested() {
			p.tell(want)
		}
		p.early.expire(s.uptime)
	}
}
