package query

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

// A victim's peer knows where its body truly was, and so can check a shooter's claim.

const (
	// historyLength is how far back a hit can be checked.
	historyLength = 2 * time.Second
	// maxHistories is how many of a peer's held and kept objects have a history.
	maxHistories = 64
)

// path is an object's pose at each recent tick.
type path struct {
	poses       []geom.Pose
	first, last uint64
}

// Record notes where this peer's held and kept objects are, after a tick.
func (x *Index) Record(handled []*world.Object) {
	tick, length := x.clock.Tick(), x.clock.TickAt(historyLength)
	for _, o := range handled[:min(len(handled), maxHistories)] {
		if !o.Mine {
			continue
		}
		p := x.paths.Of(o)
		if p.last+1 != tick || uint64(len(p.poses)) != length {
			*p = path{poses: make([]geom.Pose, length), first: tick}
		}
		p.poses[tick%length], p.last = o.State.Pose(), tick
		p.first = max(p.first, tick+1-min(tick+1, length))
	}
}

// WasAt reports whether some part of an owned object was within a distance of a point at a room time.
func (x *Index) WasAt(o *world.Object, point geom.Vec3, at time.Duration, within float64) (bool, error) {
	if err := cmp.Or(check.Position(point), check.Within("the tolerance", within, 0.01, 10)); err != nil {
		return false, err
	}
	// The shooter's clock may be a tick or two ahead.
	const ahead = 100 * time.Millisecond
	p := x.paths.Of(o)
	if p.poses == nil || at < x.clock.TimeOf(p.first) || at > x.clock.TimeOf(p.last)+ahead {
		return false, fmt.Errorf("the time is %w: a peer knows the last %v of what it holds or keeps", check.ErrRange, historyLength)
	}
	tick, length := min(x.clock.TickAt(at), p.last), uint64(len(p.poses))
	before, after := p.poses[tick%length], p.poses[min(tick+1, p.last)%length]
	share := min((at-x.clock.TimeOf(tick)).Seconds()/x.clock.TickLength().Seconds(), 1)
	local := before.Rot.Slerp(after.Rot, share).Inverse().Rotate(point.Sub(before.Pos.Lerp(after.Pos, share)))
	if local.Len() > o.Reach+within {
		return false, nil
	}

	// The same point of the body as it is in the index.
	shown, _ := x.display.Shown(x.display.Path(o), x.clock.Frame())
	touched, err := x.Overlaps(&scene.Shape{Sphere: within}, geom.Pose{Pos: shown.Pos.Add(shown.Rot.Rotate(local))}, nil)
	return slices.Contains(touched, o), err
}
