package baton

import "time"

// When a touch cannot take what it hits, two machines each compute half of one
// collision, against a copy of the other's object.

const (
	// bumpAllowance is how long a collision with another peer's object may play
	// out here before that peer's snapshots show it.
	bumpAllowance = 500 * time.Millisecond
	// Two objects lean on each other once they have touched for leanAfter ticks
	// in all, slower than leanSpeed.
	leanAfter, leanSpeed = 60, 0.5
	// leanMetres and leanRadians are how far the copy of a leaning object may stray.
	leanMetres, leanRadians = 0.03, 0.05
)

// noteBump lets an object that a touch could not take recoil here. Put back on
// its old course every tick, it would hit again and again.
func (s *Session) noteBump(a, b *Object) {
	if !a.mine || b.mine || b.body.Kinematic {
		return
	}
	if !a.logic.Asleep && b.touchedAt != s.tick {
		b.touchedAt, b.leaning = s.tick, min(b.leaning+1, leanAfter)
	}
	if b.bumpedAt == 0 && (a.moving() || b.moving()) {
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

// leans reports whether the engine's copy of another peer's object is best left
// to settle. If each machine kept correcting its copy, they would shake each
// other for ever.
func (s *Session) leans(o *Object) bool {
	if o.logic.Vel.Len() > leanSpeed {
		o.leaning = 0
	}
	if o.leaning < leanAfter {
		return false
	}
	copied := s.simulator.engine.state(o)
	return copied.Pos.Dist(o.logic.Pos) < leanMetres && copied.Rot.Angle(o.logic.Rot) < leanRadians
}
