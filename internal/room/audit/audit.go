// Package audit judges how an object moved, from nothing but its owner's
// snapshots, and counts the hosts' votes on it. It has no clock or network.
package audit

import (
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/physics"
)

// Sample is one snapshot of an object.
type Sample struct {
	geom.Motion
	Time     time.Duration
	Controls physics.Controls
	Sent     packet.Stamped
}

// Stretch is an object's way between two samples.
type Stretch struct{ From, To Sample }

// Duration returns how long it took.
func (s *Stretch) Duration() time.Duration { return s.To.Time - s.From.Time }

// Length returns the distance between its ends.
func (s *Stretch) Length() float64 { return s.To.Pos.Dist(s.From.Pos) }

// Teleports returns how many jumps the owner declared on the way.
func (s *Stretch) Teleports() int { return int(s.To.Sent.Teleports - s.From.Sent.Teleports) }

// Detour estimates how far the real path may have strayed from the straight line.
func (s *Stretch) Detour(gravity geom.Vec3) float64 {
	t, line := s.Duration().Seconds(), s.To.Pos.Sub(s.From.Pos)
	return max(s.From.Vel.Scale(t).Dist(line), s.To.Vel.Scale(t).Dist(line))/2 + gravity.Len()*t*t/8
}

// Excess is a quantity and what was allowed of it.
type Excess struct{ Measured, Limit float64 }

// Over reports whether the limit was passed.
func (e Excess) Over() bool { return e.Measured > e.Limit }
