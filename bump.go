package baton

import "time"

// When a touch cannot take what it hits, two machines each compute half of one
// collision, against a copy of the other's object.

// bumpAllowance is how long such a collision may play out here before the other
// peer's snapshots show it.
const bumpAllowance = 500 * time.Millisecond

// noteBump lets an object that a touch could not take recoil here. Put back on
// its old course every tick, it would hit again and again.
func (s *Session) noteBump(a, b *Object) {
	if a.mine && !b.mine && b.bumpedAt == 0 && !b.body.Kinematic && (a.moving() || b.moving()) {
		b.bumpedAt = s.tick
		s.simulator.markFollowed(b)
	}
}

// recoiling reports whether the engine here knows better than the object's
// owner has yet said.
func (s *Session) recoiling(o *Object) bool {
	if o.bumpedAt != 0 && (o.heard.Tick > o.bumpedAt+1 || s.Time()-s.timeOf(o.bumpedAt) > bumpAllowance) {
		o.bumpedAt, o.revised = 0, true
	}
	return o.bumpedAt != 0
}
