// Package display keeps each object's recent path, and says where to draw it.
package display

import (
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/jitter"
)

// Display is the paths of all objects, and the timelines on which they are shown.
type Display struct {
	clock  *clock.Clock
	roster *presence.Roster
	// delay is fixed for every peer if pinned, and otherwise adapts to each link.
	delay  time.Duration
	pinned bool

	// local draws this peer's objects between the last two ticks.
	local     *jitter.Playout
	timelines presence.PerPeer[timeline]
	paths     world.Table[Path]
	listed    []*world.Object // near, or attached
	riders    []*world.Object
}

type timeline struct {
	playout *jitter.Playout
	visit   int // of the peer; each starts a new playout
	// far shows what comes through the hubs of a sparse room. Peers cannot
	// share one, since a track tells its owners apart by their playouts.
	far *jitter.Playout
}

// Path is one object's way. It outlasts the object.
type Path struct {
	Track jitter.Track
	ride  *ride
	near  bool

	parent  *world.Object
	carrier *Path // the parent's
	place   geom.Pose
	glide   jitter.Offset // hides a change of those
}

// New returns a display. If pinned, it shows every other peer's objects a fixed delay behind.
func New(delay time.Duration, pinned bool, c *clock.Clock, roster *presence.Roster) *Display {
	return &Display{clock: c, roster: roster, delay: delay, pinned: pinned, timelines: presence.NewPerPeer[timeline](roster)}
}

// Retime follows a change of the tick rate.
func (d *Display) Retime() { d.local = jitter.NewPinnedPlayout(d.clock.TickLength()) }

// Playout returns the timeline on which a peer's objects are shown.
func (d *Display) Playout(p *presence.Peer) *jitter.Playout {
	t := d.timelines.Of(p)
	if p.Far && !d.pinned {
		if t.far == nil {
			t.far = jitter.NewPinnedPlayout(presence.FarDelay)
		}
		return t.far
	}
	if t.playout == nil || t.visit != p.Departures {
		t.playout, t.visit = jitter.NewPlayout(0), p.Departures
		if d.pinned {
			t.playout = jitter.NewPinnedPlayout(d.delay)
		}
	}
	return t.playout
}

// NoteArrival adapts a peer's timeline to when its packet for a tick arrived.
func (d *Display) NoteArrival(p *presence.Peer, tick uint64, arrived clock.Uptime, hasSnapshot bool) {
	playout := d.Playout(p)
	playout.SetInterval(p.Status.Interval)
	if hasSnapshot {
		playout.Observe(d.clock.TimeOf(tick), d.clock.RoomAt(arrived))
	} else {
		playout.Heartbeat(d.clock.TimeOf(tick), d.clock.RoomAt(arrived))
	}
}

// Path returns an object's path.
func (d *Display) Path(o *world.Object) *Path { return d.paths.Of(o) }

// Track returns the samples of an object's path.
func (d *Display) Track(o *world.Object) *jitter.Track { return &d.paths.Of(o).Track }

// Follow shows an object on a peer's timeline, if that peer is known.
func (d *Display) Follow(o *world.Object, owner authority.PeerID) {
	if playout := d.timelineOf(owner); playout != nil {
		d.Track(o).Follow(d.clock.Frame(), playout)
	}
}

func (d *Display) timelineOf(id authority.PeerID) *jitter.Playout {
	if id == d.roster.Self {
		return d.local
	}
	if p := d.roster.Known(id); p != nil {
		return d.Playout(p)
	}
	return nil
}

// AddOwn adds an owned object's logic state to its path.
func (d *Display) AddOwn(o *world.Object) {
	d.Track(o).Add(d.clock.Frame(), jitter.Sample{Time: d.clock.Time(), Motion: o.State.Motion, Asleep: o.State.Asleep, Teleports: o.Teleports})
}

// Restart forgets an object's path, and shows it where its logic state is.
func (d *Display) Restart(o *world.Object) {
	d.Track(o).Reset()
	d.AddOwn(o)
}

// Shown returns the pose to draw at a room time, and the moment that it depicts.
func (d *Display) Shown(path *Path, t time.Duration) (pose geom.Pose, moment time.Duration) {
	if path.parent != nil {
		pose, moment = d.shownOnParent(path, t)
	} else {
		pose, moment = path.Track.Shown(t)
	}
	return path.glide.Apply(t, pose), moment
}
