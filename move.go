package baton

import (
	"slices"
	"time"
)

// maxMoveGap is the longest time between two poses that are one movement.
const maxMoveGap = 250 * time.Millisecond

// guide is the last two poses that the game gave an object.
type guide struct {
	object   *Object
	from, to waypoint
}

type waypoint struct {
	Pose
	at time.Duration // on the room clock
}

// Move puts an object that this peer owns where the game has it in this frame.
// It is for what the game moves itself, such as an avatar, a cursor or a thing in
// a hand. Call it after Update, in every frame that the object moves.
//
// Velocity and spin follow from the poses, so the others see a smooth path, and
// an object that is released in motion flies on. When the calls stop, it stops
// at the last pose. For a jump, use [Session.Teleport].
func (s *Session) Move(name string, pose Pose) error {
	o, err := s.findOwned(name)
	if err != nil {
		return err
	}
	if err := checkMotion(Motion{Pos: pose.Pos, Rot: pose.Rot}); err != nil {
		return err
	}
	next := waypoint{Pose{Pos: pose.Pos, Rot: pose.Rot.Normalize()}, s.shownAt}
	g := o.guide
	if g == nil {
		g = &guide{object: o, to: waypoint{at: never}}
		o.guide, s.simulator.guides = g, append(s.simulator.guides, g)
	}
	if next.at > g.to.at {
		g.from = g.to
	}
	g.to, o.legacy.blindUntil = next, 0
	s.overwrite(o, g.motion().Advance((s.Time() - next.at).Seconds()))
	return nil
}

func (g *guide) motion() Motion {
	still := Motion{Pos: g.to.Pos, Rot: g.to.Rot}
	gap := g.to.at - g.from.at
	if gap > maxMoveGap {
		return still
	}
	moving := still
	moving.Vel = g.to.Pos.Sub(g.from.Pos).Scale(1 / gap.Seconds())
	if g.to.Rot != g.from.Rot { // rounding would keep it from ever sleeping
		moving.Spin = g.to.Rot.Mul(g.from.Rot.Inverse()).Vector().Scale(1 / gap.Seconds())
	}
	if checkMotion(moving) != nil {
		return still
	}
	return moving
}

// stopGuided stops the objects that the game has ceased to move. It judges by
// the last frame, so that a long frame is not taken for a stop.
func (s *Session) stopGuided() {
	s.simulator.guides = slices.DeleteFunc(s.simulator.guides, func(g *guide) bool {
		o := g.object
		if o.guide != g {
			return true
		}
		if o.mine && s.shownAt-g.to.at <= min(g.to.at-g.from.at, maxMoveGap)*3/2 {
			return false
		}
		if o.guide = nil; o.mine {
			s.overwrite(o, Motion{Pos: g.to.Pos, Rot: g.to.Rot})
		}
		return true
	})
}
