package baton

import (
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/scene"
)

// askAgain is when a request is repeated, since a link's reset can lose it or its answer.
const askAgain = 2 * time.Second

// request is this peer's wish to hold an object that it must ask for.
type request struct {
	object  *Object
	owner   authority.PeerID // who was last asked
	askedAt time.Duration
}

// lockedAway reports whether the object's lock shuts this peer out. A host that
// looks after it for its spawner has no key.
func (o *Object) lockedAway() bool {
	spawner := o.birth.Spawner
	return o.body.Policy == scene.Locked && spawner != o.session.self && (!o.mine || spawner != 0)
}

func (o *Object) locked() error {
	if spawner := o.birth.Spawner; o.session.present(spawner) {
		return fmt.Errorf("%q is %w: it is locked to %s", o.Name(), ErrTaken, o.session.nameOf(spawner))
	}
	return o.taken("locked to")
}

// lockedTo reports whether a peer may always have the object back.
func (o *Object) lockedTo(id authority.PeerID) bool {
	return o.body.Policy == scene.Locked && o.birth.Spawner == id
}

// reclaim takes back a locked object that a host looked after while this peer was away.
func (s *Session) reclaim(o *Object) {
	if o.lockedTo(s.self) && !o.static && (!o.mine || o.loose()) && s.mayInsist() && s.standing.naps == 0 && !s.barred(s.self, o) {
		s.propose(o, o.claim.Seize(s.self, authority.Kept))
	}
}

func (o *Object) needsAsking() bool { return o.body.Policy == scene.Request && !o.mine }

// ask starts to ask for an object, until it is had or refused.
func (s *Session) ask(o *Object) {
	if s.requestFor(o) < 0 {
		s.requests = append(s.requests, request{object: o})
		s.pressRequests()
	}
}

func (s *Session) requestFor(o *Object) int {
	return slices.IndexFunc(s.requests, func(r request) bool { return r.object == o })
}

// endRequest reports whether there was one.
func (s *Session) endRequest(o *Object) bool {
	i := s.requestFor(o)
	if i >= 0 {
		s.requests = slices.Delete(s.requests, i, i+1)
	}
	return i >= 0
}

// pressRequests follows each object from owner to owner.
func (s *Session) pressRequests() {
	for i := len(s.requests) - 1; i >= 0; i-- {
		r := &s.requests[i]
		switch o := r.object; {
		case o.gone:
			s.endRequest(o)
		case o.inGroup((*Object).needsAsking) == nil:
			s.endRequest(o)
			if err := s.hold(o, o.seated); err != nil {
				s.emit(Event{Kind: Revoked, Object: o.Name(), Peer: o.Owner(), Err: err})
			}
		case r.owner != o.claim.Owner || s.uptime-r.askedAt > askAgain:
			if s.tellOwner(o, packet.Request{Object: o.id}) == nil {
				r.owner, r.askedAt = o.claim.Owner, s.uptime
			}
		}
	}
}

func (s *Session) answerRequest(p *peer, id authority.ObjectID) {
	o := s.world.byID[id]
	if o == nil || !o.mine {
		return // the asker will hear of that, and ask on
	}
	refuses := func(member *Object) bool {
		if member.body.Policy == scene.Request {
			return !s.config.Grant(member, p.Name)
		}
		return member.guarded() || member.Held()
	}
	// The game may despawn the object while it decides.
	if o.inGroup(refuses) != nil || !o.mine {
		p.tell(packet.Refusal{Object: id})
		return
	}
	for _, member := range o.group() {
		if !member.mine {
			continue
		}
		rank := authority.Touched
		if member == o {
			rank = authority.Held
		}
		s.giveUp(member, member.claim.Seize(p.id, rank))
	}
}

// takeGrant follows up a hold that another peer has given this one.
func (s *Session) takeGrant(o *Object) {
	if !s.endRequest(o) {
		s.release(o) // the game no longer wants it
	}
}

func (s *Session) takeRefusal(p *peer, id authority.ObjectID) {
	if o := s.world.byID[id]; o != nil && o.claim.Owner == p.id && s.endRequest(o) {
		err := fmt.Errorf("%q is %w: %s refused it", o.Name(), ErrTaken, p.Name)
		s.emit(Event{Kind: Revoked, Object: o.Name(), Peer: p.Name, Err: err})
	}
}
