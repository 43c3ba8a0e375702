package baton

import (
	"fmt"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/scene"
)

const (
	// claimGrace is how long a touch cannot take an object from its new owner.
	// With pushGrace, it keeps two who push one crate from trading it.
	claimGrace = 300 * time.Millisecond
	// pushGrace is the same after the owner's car or hand last pushed it.
	pushGrace = time.Second
	// maxTouchRounds is how many bodies deep a touch can spread in a tick.
	maxTouchRounds = 16
)

// touchable reports whether the object is of a kind that a touch can take.
func (o *Object) touchable() bool {
	return o.loose() && !o.body.Kinematic && o.inGroup((*Object).guarded) == nil
}

// pushedByOwner reports whether the object is, or was lately moved by, something
// that its owner holds or keeps.
func (s *Session) pushedByOwner(o *Object) bool {
	if !o.loose() {
		return true
	}
	by := o.pusher
	return by != nil && !by.gone && !by.loose() && by.claim.Owner == o.claim.Owner && s.uptime-o.pushedAt < pushGrace
}

// spreadTouch passes ownership along the last step's contacts, so that one
// machine computes each collision.
func (s *Session) spreadTouch(start takeover) {
	for range maxTouchRounds {
		spread := false
		for _, pair := range s.simulator.contacts {
			a, b := pair[0], pair[1]
			if !a.gone && !b.gone && (s.touch(a, b, start) || s.touch(b, a, start)) {
				spread = true
			}
		}
		if !spread {
			return
		}
	}
}

// touch lets a act on b, and reports whether that made a claim.
func (s *Session) touch(a, b *Object, start takeover) bool {
	if a.claim.Owner == b.claim.Owner {
		s.passPush(a, b)
	}
	if !a.mine || b.mine && b.claim.Rank >= min(a.claim.Rank, authority.Touched) {
		return false
	}
	if !a.moving() && !b.moving() || !b.touchable() || !b.mine && !s.outpushes(a, b) || s.barred(s.self, b) {
		return false
	}
	if start == keepState && !b.mine {
		b.logic = s.simulator.engine.state(b) // it has just felt the collision
	}
	rank := min(a.claim.Rank, authority.Touched)
	s.proposeFrom(b, b.claim.Pass(s.self, rank), start)
	s.passPush(a, b)
	s.takeMates(b, rank)
	return true
}

func (s *Session) passPush(from, to *Object) {
	if !from.loose() {
		to.pusher, to.pushedAt, to.hitUntil = from, s.uptime, s.uptime+pushGrace
	} else if from.pusher != nil && from.pushedAt > to.pushedAt {
		to.pusher, to.pushedAt = from.pusher, from.pushedAt
	}
}

// outpushes decides whether this peer's a takes another's b. The other peer sees
// the same contact, so the rule must not hold both ways.
func (s *Session) outpushes(a, b *Object) bool {
	if b.towedByOwner() {
		return false
	}
	if a.claim.Rank >= authority.Touched && b.claim.Rank < authority.Touched {
		return true
	}
	// What a player hits directly is theirs, unless its owner hit it directly too.
	if s.pushedByOwner(b) && (a.loose() || s.uptime < b.hitUntil) {
		return false
	}
	// Cargo whose vehicle has changed hands follows it without a pause.
	carried := b.pusher != nil && b.pusher.mine
	switch {
	case s.uptime-b.claimedAt < claimGrace && !carried, a.claim.Rank < b.claim.Rank:
		return false
	case s.pushedByOwner(a), !b.moving():
		return true
	default:
		return a.moving() && s.self > b.claim.Owner
	}
}

// pushable reports why only its owner may push the object.
func (o *Object) pushable() error {
	switch {
	case o.Held():
		return o.taken("held by")
	case o.body.Policy == scene.Locked:
		return o.locked()
	}
	return nil
}

// pushed returns the object's motion after an impulse.
func (o *Object) pushed(impulse Vec3) (Motion, error) {
	motion := o.logic.Motion
	if o.body.Kinematic {
		return motion, fmt.Errorf("%q is %w: it is kinematic", o.Name(), ErrUnsuitable)
	}
	motion.Vel = motion.Vel.Add(impulse.Scale(1 / o.body.Mass))
	return motion, checkMotion(motion)
}

// push takes an object as by a touch, and gives it an impulse.
func (s *Session) push(o *Object, impulse Vec3) {
	if !o.mine || o.claim.Rank < authority.Touched {
		s.propose(o, o.claim.Pass(s.self, authority.Touched))
		s.takeMates(o, authority.Touched)
	}
	if motion, err := o.pushed(impulse); err == nil {
		o.legacy.kick = o.legacy.kick.Add(motion.Vel.Sub(o.logic.Vel))
		s.overwrite(o, motion)
	}
}
