package sim

import (
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/world"
)

// maxMoveGap is the longest time between two poses that are one movement.
const maxMoveGap = 250 * time.Millisecond

// guide is the last two poses that the game gave an object.
type guide struct {
	object   *world.Object
	from, to waypoint
}

type waypoint struct {
	geom.Pose
	at time.Duration
}

// Move puts an owned object where the game has it in this frame. Its velocity
// and spin follow from the last pose.
func (s *Sim) Move(o *world.Object, pose geom.Pose) {
	r, next := s.objects.Of(o), waypoint{pose, s.clock.Frame()}
	caught := r.guide == nil && o.State.Moving()
	if r.guide == nil {
		r.guide = &guide{object: o, to: waypoint{at: -packet.MaxClock}}
		s.guided = append(s.guided, r.guide)
	}
	g := r.guide
	if next.at > g.to.at {
		g.from = g.to
	}
	g.to, o.Guided = next, true
	s.SetMotion(o, s.guidedMotion(g))
	if caught {
		s.display.Track(o).Cut(s.clock.Frame())
	}
}

// EndMove leaves an object that the game has moved to the engine, at the speed that it has.
func (s *Sim) EndMove(o *world.Object) {
	s.objects.Of(o).guide = nil
	if o.Mine {
		o.Guided = false
	}
}

// guidedMotion returns the motion at the latest tick. While the ticks catch up, it goes
// no further back than the pose before, or a slight step would count as a leap.
func (s *Sim) guidedMotion(g *guide) geom.Motion {
	back := max(g.to.at-g.from.at, s.clock.TickLength())
	return g.motion().Advance(max(s.clock.Time()-g.to.at, -back).Seconds())
}

func (g *guide) motion() geom.Motion {
	still := geom.Motion{Pos: g.to.Pos, Rot: g.to.Rot}
	gap := g.to.at - g.from.at
	if gap > maxMoveGap {
		return still
	}
	moving := still
	moving.Vel = g.to.Pos.Sub(g.from.Pos).Scale(1 / gap.Seconds())
	if g.to.Rot != g.from.Rot { // rounding would keep it from ever sleeping
		moving.Spin = g.to.Rot.Mul(g.from.Rot.Inverse()).Vector().Scale(1 / gap.Seconds())
	}
	if check.Motion(moving) != nil {
		return still
	}
	return moving
}

// StopUnmoved stops the objects that the game has ceased to move. It judges by
// the last frame, so that a long frame is not taken for a stop.
func (s *Sim) StopUnmoved() {
	s.guided = slices.DeleteFunc(s.guided, func(g *guide) bool {
		o := g.object
		if s.objects.Of(o).guide != g {
			return true
		}
		if o.Mine && s.clock.Frame()-g.to.at <= min(g.to.at-g.from.at, maxMoveGap)*3/2 {
			return false
		}
		s.EndMove(o)
		if o.Mine {
			s.SetMotion(o, geom.Motion{Pos: g.to.Pos, Rot: g.to.Rot})
		}
		return true
	})
}
