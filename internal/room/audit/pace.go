package audit

import (
	"math"
	"time"

	"github.com/baton/baton/geom"
)

const (
	// Tolerance is the factor by which a speed may pass its limit, for rounding.
	Tolerance = 1.01
	// An object may teleport once a second. Loss can make two seem closer than that.
	teleportRate, teleportBurst = 1, 2
)

// Govern holds the outcome of one step, which began at before, to a speed limit.
// It reports whether that changed anything. A limit of zero is none.
func Govern(m *geom.Motion, before geom.Vec3, limit, seconds float64) bool {
	step := m.Pos.Sub(before)
	if limit == 0 || m.Vel.Len() <= limit && step.Len() <= limit*seconds*Tolerance {
		return false
	}
	m.Pos, m.Vel = before.Add(Capped(step, limit*seconds)), Capped(m.Vel, limit)
	return true
}

// Capped returns v, shortened to a length if it is longer.
func Capped(v geom.Vec3, length float64) geom.Vec3 {
	if v.Len() <= length {
		return v
	}
	return v.Scale(length / v.Len())
}

// Pace checks one object against a speed limit. It keeps a running account, so that
// many small gains are caught as surely as one large one.
type Pace struct {
	lead      float64 // metres ahead of the limit
	teleports Allowance
}

// Limits are what a Pace allows.
type Limits struct {
	Speed    float64 // m/s
	Teleport float64 // metres in one declared jump
	Slack    float64 // metres of lead that rounding could explain
}

// Add takes the next stretch, for which the object had the time given. If the
// object is then too far ahead, it returns the metres gone and allowed, and starts afresh.
func (p *Pace) Add(s *Stretch, travel time.Duration, limits Limits) Excess {
	allowed := limits.Speed * Tolerance * travel.Seconds()
	for range min(s.Teleports(), teleportBurst) {
		if p.teleports.Take(s.To.Time, 1, teleportRate, teleportBurst) {
			allowed += limits.Teleport
		}
	}
	if p.lead = max(p.lead+s.Length()-allowed, 0); p.lead <= limits.Slack {
		return Excess{}
	}
	p.lead = 0
	return Excess{s.Length(), allowed}
}

// Gain returns the speed that the object gained beyond what falling gave it.
// Turning, braking and bouncing gain none.
func (s *Stretch) Gain(gravity geom.Vec3) float64 {
	coasted := s.From.Vel.Dot(s.From.Vel) + 2*max(gravity.Dot(s.To.Pos.Sub(s.From.Pos)), 0)
	return s.To.Vel.Len() - math.Sqrt(coasted)
}
