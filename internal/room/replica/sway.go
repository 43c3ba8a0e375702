package replica

import (
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/world"
)

// A stack of several players' objects sways in its own phase on each machine. Corrections
// come late, so they would keep it swinging. Left alone, each machine brings it to rest.

const (
	// A body sways while nothing drives it and it stays within swayRadius metres of one place.
	swayRadius = 0.25
	// It is not corrected while it is slower than swaySpeed m/s, and within swayGap metres
	// of the truth. Both grow by as much each second, to maxSwayGrowth times their size.
	swaySpeed, swayGap, maxSwayGrowth = 0.3, 0.03, 6
	// settleTime is how long a copy that has stopped swaying waits for its owner's to sleep.
	settleTime = 3 * time.Second
	// After swaying for as long, a body of this peer's loses dampRate times its velocity a second.
	dampRate = 12
)

// sway is where the truth about a contested object has lately stayed.
type sway struct {
	about geom.Vec3
	since time.Duration
	slow  bool // both the truth and the copy were, when last compared
}

// note takes a comparison of a copy with the truth, and reports whether they differ only by swaying.
func (s *sway) note(o *world.Object, had, truth geom.Motion, now time.Duration) bool {
	if driven(o) || truth.Pos.Dist(s.about) > swayRadius {
		s.about, s.since = truth.Pos, now
	}
	growth := min(1+(now-s.since).Seconds(), maxSwayGrowth)
	s.slow = !driven(o) && max(topSpeed(o, had), topSpeed(o, truth)) < swaySpeed*growth
	return s.slow && had.Pos.Dist(truth.Pos)+had.Rot.Angle(truth.Rot)*o.Reach < swayGap*growth
}

func driven(o *world.Object) bool { return o.Effort != geom.Vec3{} || o.Controls.Throttle != 0 }

// topSpeed bounds the speed of any point of an object.
func topSpeed(o *world.Object, m geom.Motion) float64 { return m.Vel.Len() + m.Spin.Len()*o.Reach }

// damp slows a body of this peer's that touches a copy that goes on swaying. Each
// machine has the pile a little differently, which can feed its swing for ever.
func (r *Replicas) damp(own *world.Object, other *sway) {
	lasting := other.slow && r.clock.Time()-other.since > settleTime
	if lasting && contestable(own) && !driven(own) && own.State.Moving() && topSpeed(own, own.State.Motion) < 2*swaySpeed {
		keep := max(1-dampRate*r.clock.TickLength().Seconds(), 0)
		own.State.Vel, own.State.Spin = own.State.Vel.Scale(keep), own.State.Spin.Scale(keep)
		r.sim.Engine().Place(own)
	}
}
