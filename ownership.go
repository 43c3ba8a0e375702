package baton

import (
	"fmt"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/scene"
)

// restingRank is the rank at which a peer owns an object that it has just made or let go.
func (o *Object) restingRank() authority.Rank {
	if o.body.Transient || o.body.Policy == scene.Locked {
		return authority.Kept
	}
	return authority.Touched
}

// introduce tells the room of an object made here, with its first claim.
func (s *Session) introduce(o *Object, claim authority.Claim) {
	if !o.static {
		s.show(o)
		s.register.Merge(o.id, claim)
		s.applyClaim(o, keepState)
	}
	for _, p := range s.roster.members {
		if p.room == s.room {
			p.sendRecord(o)
		}
	}
}

// hold seizes an object, or asks for it if its policy says so.
func (s *Session) hold(o *Object, seated bool) error {
	if err := s.mayTake(o); err != nil {
		return err
	}
	if locked := o.inGroup((*Object).lockedAway); locked != nil {
		return locked.locked()
	}
	if o.inGroup((*Object).needsAsking) != nil {
		o.seated = seated
		s.ask(o)
		return nil
	}
	if held := o.inGroup(func(member *Object) bool { return member.Held() && !member.mine }); held != nil {
		return held.taken("held by")
	}
	o.seated = seated
	if !o.mine || !o.Held() {
		s.propose(o, o.claim.Seize(s.self, authority.Held))
		s.takeMates(o, authority.Touched)
		s.spreadTouch(runForward) // cargo comes along at once
	}
	return nil
}

func (s *Session) release(o *Object) {
	rank := o.restingRank()
	if o.seated {
		rank = authority.Kept
	}
	o.guide = nil
	s.propose(o, o.claim.Pass(s.self, rank))
}

func (s *Session) tellOwner(o *Object, message packet.Message) error {
	owner := s.roster.member(o.claim.Owner)
	if owner == nil || owner.congested() {
		return fmt.Errorf("%w: the owner of %q cannot be reached at present", ErrBusy, o.Name())
	}
	owner.tell(message)
	return nil
}

// takeover says where a new owner starts from.
type takeover bool

const (
	runForward takeover = false // the newest snapshot, run forward to the present
	keepState  takeover = true  // the logic state as it is
)

func (s *Session) propose(o *Object, claim authority.Claim) { s.proposeFrom(o, claim, runForward) }

// proposeFrom makes a claim, for this peer or on another's behalf, and tells the room.
func (s *Session) proposeFrom(o *Object, claim authority.Claim, start takeover) {
	s.register.Propose(o.id, claim)
	if len(s.roster.members) == 0 && !s.standing.alone {
		s.register.Merge(o.id, claim) // there is nobody to ack it, or to disagree
	}
	s.applyClaim(o, start)
	for _, p := range s.roster.members {
		if p.room == s.room {
			p.sendClaim(o)
		}
	}
}

// merge takes a claim that another peer has. If it makes this peer the owner,
// parting is the sender's latest state of the object.
func (s *Session) merge(o *Object, claim authority.Claim, parting *packet.Stamped) {
	old := o.claim
	if o.static || claim.Owner == 0 || !s.register.Merge(o.id, claim) {
		return
	}
	// Only a new hold displaces a live holder. Anything less was made by peers
	// who could not hear this one.
	if o.mine && !o.loose() && claim.Hold == old.Hold && claim.Rank < old.Rank && s.mayInsist() {
		s.propose(o, claim.Seize(s.self, old.Rank))
		return
	}
	switch {
	case claim.Owner != s.self || parting == nil:
	case !o.mine && parting.Tick >= o.latest().Tick:
		s.hear(o, *parting)
	case o.mine && claim.Rank < authority.Kept && !follows(claim, old):
		// Others have had it meanwhile, unknown to this peer.
		o.word, o.data = parting.Word, parting.Data
		if !s.Rules().any() { // where there are rules, this peer would answer for the jump
			s.resume(o, *parting, Vec3{})
		}
	}
	if s.yieldTo(o); o.mine && o.Held() && old.Owner != s.self && o.inGroup((*Object).guarded) != nil {
		s.takeGrant(o)
	}
}

// yieldTo applies a change of claim that this peer did not ask for.
func (s *Session) yieldTo(o *Object) {
	held := o.mine && o.Held()
	s.applyClaim(o, runForward)
	if held && (!o.mine || !o.Held()) {
		s.revoked(o)
	}
}

// giveUp makes a claim on another peer's behalf, and tells the game if that ends its hold.
func (s *Session) giveUp(o *Object, claim authority.Claim) {
	held := o.mine && o.Held()
	if s.propose(o, claim); held {
		s.revoked(o)
	}
}

func (s *Session) revoked(o *Object) {
	err := fmt.Errorf("%q is %w: it went to %s", o.Name(), ErrTaken, o.ownerForErrors())
	s.emit(Event{Kind: Revoked, Object: o.Name(), Peer: o.Owner(), Err: err})
}

// applyClaim brings an object into line with the register.
func (s *Session) applyClaim(o *Object, start takeover) {
	old, wasMine, wasHeld := o.claim, o.mine, o.Held()
	if wasMine {
		o.parting = o.latest()
	}
	delete(s.world.byTag, o.tag)
	o.claim, o.claimedAt = s.register.Claim(o.id), s.uptime
	o.tag, o.mine = o.claim.Tag(o.id), o.claim.Owner == s.self
	s.world.byTag[o.tag] = o
	s.noteClaim(o, old)

	if o.claim.Owner != old.Owner {
		o.pusher, o.hitUntil, o.bumpedAt = nil, 0, 0
		s.inherit(o, old, start)
		if o.mine {
			s.takeOver(o, start)
		} else {
			s.followOwner(o)
		}
	}
	if !o.Held() || o.claim.Owner != old.Owner {
		s.steer(o, Controls{})
	}
	if o.mine {
		s.simulator.markChanged(o)
	} else if owner := s.roster.member(o.claim.Owner); owner != nil {
		if state, ok := owner.early.take(o.tag); ok {
			s.hear(o, state)
		}
	}
	if o.claim.Owner != old.Owner || o.Held() != wasHeld {
		s.announceOwner(o)
	}
}

func (s *Session) announceOwner(o *Object) {
	owner := o.Owner()
	if o.untold = owner == "" && s.ready; !o.untold {
		s.emit(Event{Kind: OwnerChanged, Object: o.Name(), Peer: owner, Held: o.Held()})
	}
}

// withdraw takes back this peer's claims on an object, as far as no other peer
// has them, along with whatever it simulated under them.
func (s *Session) withdraw(o *Object) {
	if !s.register.Withdraw(o.id) {
		return
	}
	heard := o.heard
	s.yieldTo(o)
	if o.parting = (packet.Stamped{}); !o.mine && o.heard == heard && heard.Tag != 0 {
		s.revert(o)
	}
}
