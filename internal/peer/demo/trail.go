package demo

import (
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/protocol"
)

// trail holds where one peer has lately had the objects that it simulates. Others
// show a moving object as it was a moment ago, so only its trail can judge them.
type trail struct {
	mu    sync.Mutex
	ticks []trailTick
}

type trailTick struct {
	at    time.Duration
	poses map[string]geom.Pose
}

// add takes a state's objects that are the peer's, or nobody's.
func (t *trail) add(peer string, state *protocol.State) {
	tick := trailTick{state.Time, map[string]geom.Pose{}}
	for _, object := range state.Objects {
		if object.Owner == peer || object.Owner == "" {
			tick.poses[object.Name] = object.Pose()
		}
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.ticks = slices.DeleteFunc(t.ticks, func(old trailTick) bool { return old.at < tick.at-trailLength || old.at >= tick.at })
	t.ticks = append(t.ticks, tick)
}

// at returns an object's pose at a time, or false if the trail lacks that.
func (t *trail) at(object string, when time.Duration) (geom.Pose, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	next := slices.IndexFunc(t.ticks, func(tick trailTick) bool { return tick.at >= when })
	if next < 1 {
		return geom.Pose{}, false
	}
	before, after := t.ticks[next-1], t.ticks[next]
	from, had := before.poses[object]
	to, has := after.poses[object]
	share := float64(when-before.at) / float64(after.at-before.at)
	return geom.Pose{Pos: from.Pos.Lerp(to.Pos, share), Rot: from.Rot.Slerp(to.Rot, share)}, had && has
}

// tracer adds each of a room's ticks to a trail.
type tracer struct {
	trail *trail
	room  protocol.Room
	state protocol.State
}

func (t *tracer) Event(protocol.Event) {}

func (t *tracer) Ticked(time.Duration) {
	t.room.State(&t.state, nil, time.Now())
	t.trail.add(t.room.Name(), &t.state)
}

// trace starts a member's trail.
func (m *Member) trace() (_ *trail, stop func()) {
	t := &tracer{trail: &trail{}}
	if err := m.With(func(room protocol.Room) error { t.room = room; return nil }); err != nil {
		return t.trail, func() {} // It has left.
	}
	return t.trail, m.Observe(t)
}
