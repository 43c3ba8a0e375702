package baton

import (
	"fmt"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/audit"
)

// An honest peer stays within the rules, whatever other
// peers do to its objects. That is what makes a breach its owner's own fault.

const (
	// favourEvery is the least time between pushes for other peers. An audit bears one kick.
	favourEvery = time.Second
	// recentOwner is how long after parting with an object a peer still answers for where it is.
	recentOwner = 2 * time.Second

	// jostledBit, in a snapshot's input, says that another peer's object has
	// touched this one within jostledFor, which outlasts any stretch that is judged.
	jostledBit = 1 << 24
	jostledFor = maxStretch + 100*time.Millisecond
	// strangeFor is how long other peers may be without an object that arrived here.
	strangeFor = 5 * time.Second
)

// govern holds an owned object's new state to the speed limit.
func (s *Session) govern(o *Object, before Vec3) {
	if limit := s.rules.Conduct.MaxSpeed; limit != 0 && audit.Govern(&o.logic.Motion, before, limit, s.timeOf(1).Seconds()) {
		s.simulator.engine.place(o)
	}
}

// noteJostling marks the owned objects that another peer's have touched or
// pulled, directly or not. That peer may have shown its object there to nobody else.
func (s *Session) noteJostling() {
	if r := &s.rules.Conduct; !r.Audit && r.MaxAcceleration == 0 {
		return
	}
	now := s.Time()
	strange := func(o *Object) bool {
		return o.scrutiny.arrivedAt != 0 && o.birth.Spawner != s.self && s.uptime-o.scrutiny.arrivedAt < strangeFor
	}
	jostle := func(o, by *Object) {
		until := by.scrutiny.jostledUntil
		if !by.mine || strange(by) {
			until = now + jostledFor
		}
		if o.mine {
			o.scrutiny.jostledUntil = max(o.scrutiny.jostledUntil, until)
		}
	}
	for _, pair := range s.simulator.contacts {
		jostle(pair[0], pair[1])
		jostle(pair[1], pair[0])
	}
	for _, o := range s.simulator.own {
		if !o.logic.Asleep {
			for _, mate := range o.mates {
				if !mate.static || strange(mate) {
					jostle(o, mate)
				}
			}
			if o.scrutiny.jostled = 0; now < o.scrutiny.jostledUntil {
				o.scrutiny.jostled = jostledBit
			}
		}
	}
}

// noteUpheaval marks the owned objects that a static body from another peer may
// have appeared in, and so throw out.
func (s *Session) noteUpheaval(arrival *Object) {
	if r := &s.rules.Conduct; !arrival.static || !r.Audit && r.MaxAcceleration == 0 {
		return
	}
	for _, o := range s.objectsNear(arrival, arrival.logic.Pos, reachOf(&arrival.body), s.Time()) {
		if o.mine {
			o.scrutiny.jostledUntil = max(o.scrutiny.jostledUntil, s.Time()+unsettledFor)
		}
	}
}

// rectify corrects the state that a takeover starts from, if the object got
// there by breaking the rules.
func (s *Session) rectify(o *Object) {
	if t := o.scrutiny.trail; t != nil && s.uptime < t.taintedUntil {
		o.logic = BodyState{Motion: Motion{Pos: t.lawful.Pos, Rot: t.lawful.Rot}}
		o.teleports++
	}
	o.scrutiny.trail = nil
	limit := s.rules.Conduct.MaxSpeed
	if limit == 0 {
		return
	}
	o.logic.Vel = audit.Capped(o.logic.Vel, limit)
	// Hosts that missed the other owner would see one unbroken path, and blame this peer for it.
	if away := s.Time() - s.timeOf(o.parting.Tick); o.parting.Tag != 0 && away < 2*recentOwner {
		left := s.rules.Format.Restore(o.parting.Motion).Pos
		o.logic.Pos = left.Add(audit.Capped(o.logic.Pos.Sub(left), limit*max(away, 0).Seconds()))
	}
}

// pushFor applies another peer's impulse, as far as the rules allow.
func (s *Session) pushFor(o *Object, impulse Vec3) {
	if r := s.Rules(); r.Audit || r.MaxAcceleration != 0 {
		if !o.scrutiny.favours.Take(s.uptime, 1, 1/favourEvery.Seconds(), 1) {
			return
		}
		if r.MaxAcceleration != 0 && !o.loose() {
			impulse = audit.Capped(impulse, o.body.Mass*r.MaxAcceleration*gainWindow.Seconds()/2)
		}
	}
	s.push(o, impulse)
}

// mayTake reports why the room would refuse this peer's claim on an object.
func (s *Session) mayTake(o *Object) error {
	if s.barred(s.self, o) {
		return fmt.Errorf("%q is %w: the hosts took it from this peer for breaking the rules", o.Name(), ErrTaken)
	}
	reach := s.rules.Conduct.Reach
	if reach == 0 || o.mine && o.claim.Rank > authority.Hosted {
		return nil
	}
	var err error
	for hand := range s.world.all {
		if hand.mine && !hand.loose() {
			if gapBetween(hand, o) <= reach {
				return nil
			}
			err = ErrRange
		}
	}
	if err != nil {
		err = fmt.Errorf("%q is %w: the room allows a reach of %g m from what a peer holds or keeps", o.Name(), err, reach)
	}
	return err
}

// gapBetween returns the distance between two objects' bounding spheres.
func gapBetween(a, b *Object) float64 {
	return a.logic.Pos.Dist(b.logic.Pos) - reachOf(&a.body) - reachOf(&b.body)
}
