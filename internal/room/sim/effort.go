package sim

import (
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/world"
)

// An object's effort is the acceleration that its owner's game keeps giving it.
// It travels with its state, so that other peers can play a contest with it.

// maxPushGap is the longest time between impulses that are one effort.
const maxPushGap = 110 * time.Millisecond

// pushing is the impulses that the game has lately given an object.
type pushing struct {
	listed bool
	fresh  bool      // there has been one since the last tick
	gain   geom.Vec3 // the velocity that those added
	rate   geom.Vec3 // m/s², as of the last tick that had any
	tick   uint64    // which that was
	gap    uint64    // the ticks since the one before
}

// NoteEffort notes the velocity that the game has just added to an owned object.
func (s *Sim) NoteEffort(o *world.Object, gain geom.Vec3) {
	if o.Body.Vehicle != nil || o.Body.Character != nil {
		return // its effort is its controls
	}
	p := &s.objects.Of(o).pushing
	if !p.listed {
		*p, s.pushed = pushing{listed: true}, append(s.pushed, o)
	}
	p.fresh, p.gain = true, p.gain.Add(gain)
}

// measureEfforts finds the steady part of the impulses, before a tick.
func (s *Sim) measureEfforts() {
	now := s.clock.Tick()
	s.pushed = slices.DeleteFunc(s.pushed, func(o *world.Object) bool {
		p, effort := &s.objects.Of(o).pushing, o.Effort
		switch {
		case !o.Mine:
			p.listed = false
			return true
		case p.fresh:
			gap := now - p.tick
			if s.clock.TimeOf(gap) > maxPushGap {
				gap, p.rate = 1, geom.Vec3{}
			}
			rate := p.gain.Scale(1 / s.clock.TimeOf(max(gap, 1)).Seconds())
			effort = CommonPart(rate, p.rate)
			*p = pushing{listed: true, rate: rate, tick: now, gap: gap}
		case now-p.tick > p.gap: // a frame may miss one tick
			effort, p.listed = geom.Vec3{}, s.clock.TimeOf(now-p.tick) <= maxPushGap
		}
		if effort != o.Effort {
			o.Effort = effort
			s.MarkChanged(o)
		}
		return !p.listed
	})
}

// CommonPart returns what two vectors share on each axis. Of two in a row, that leaves out a single spike.
func CommonPart(a, b geom.Vec3) (common geom.Vec3) {
	for i := range common {
		common[i] = min(max(a[i], min(b[i], 0)), max(b[i], 0))
	}
	return common
}
