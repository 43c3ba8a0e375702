// Package interest keeps the area that this peer wants streamed to it, and the
// areas that the others want.
package interest

import (
	"maps"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
)

const (
	// borderMargin is the share of a cell by which the focus must cross a border
	// before the area moves.
	borderMargin = 1.0 / 16
	// surroundings is the share of a cell that is watched round an owned object,
	// besides what it covers in a second.
	surroundings = 1.0 / 8
	// focusStep is how far the focus moves, in metres, before the others are told.
	focusStep = 16
	// fillTime is how long the states of a newly added cell may take to arrive.
	fillTime = 2 * time.Second
)

// Area is a set of cells. The nil Area is everywhere.
type Area map[packet.Cell]struct{}

// Has reports whether a cell is in the area.
func (a Area) Has(cell packet.Cell) bool {
	_, ok := a[cell]
	return ok || a == nil
}

// View is what another peer wants.
type View struct {
	Area  Area
	Focus geom.Vec3

	told      uint64 // the version of this peer's interest that it has
	toldFocus geom.Vec3
}

// Interest is what each peer wants streamed.
type Interest struct {
	clock  *clock.Clock
	world  *world.World
	roster *presence.Roster
	views  presence.PerLink[View]

	focused     bool
	focus       geom.Vec3
	centre      packet.Cell
	area, spare Area
	widenedAt   clock.Uptime
	watched     []geom.Vec3
	message     packet.Interest
	// version counts the changes of message, and areaVersion is the latest that changed the cells.
	version, areaVersion uint64
}

// New returns an interest in everything.
func New(c *clock.Clock, w *world.World, roster *presence.Roster) *Interest {
	return &Interest{clock: c, world: w, roster: roster, views: presence.NewPerLink[View](roster)}
}

// CellOf returns the cell that a point is in.
func (in *Interest) CellOf(pos geom.Vec3) packet.Cell {
	index := func(x float64) int32 { return int32(math.Floor(x/in.world.Rules.CellSize + 0.5)) }
	return packet.Cell{index(pos[0]), index(pos[2])}
}

// Has reports whether a point is in this peer's area.
func (in *Interest) Has(pos geom.Vec3) bool { return in.area == nil || in.area.Has(in.CellOf(pos)) }

// Covers reports whether an object's state is kept up to date here.
func (in *Interest) Covers(o *world.Object) bool { return o.Mine || o.Static || in.Has(o.State.Pos) }

// Watched reports whether a point has been in this peer's area for long enough
// that whatever moved there was streamed to it.
func (in *Interest) Watched(pos geom.Vec3) bool {
	return in.Has(pos) && (!in.focused || in.clock.Since(in.widenedAt) >= fillTime)
}

// Focus returns the centre of this peer's area.
func (in *Interest) Focus() geom.Vec3 { return in.focus }

// Focused reports whether the game has given a focus.
func (in *Interest) Focused() bool { return in.focused }

// SetFocus centres the area on a point, and reports whether that moves it to another cell.
func (in *Interest) SetFocus(pos geom.Vec3) (moved bool) {
	astray := func(x float64, cell int32) bool {
		return math.Abs(x/in.world.Rules.CellSize-float64(cell)) > 0.5+borderMargin
	}
	moved = !in.focused || astray(pos[0], in.centre[0]) || astray(pos[2], in.centre[1])
	if moved {
		in.centre = in.CellOf(pos)
	}
	in.focused, in.focus = true, pos
	return moved
}

// Watch has the area also cover the surroundings of some points, in place of the last.
func (in *Interest) Watch(points []geom.Vec3) { in.watched = points }

// Update makes the area follow the focus and this peer's objects.
func (in *Interest) Update() {
	if !in.focused {
		return
	}
	next := in.wanted()
	same := (next == nil) == (in.area == nil) && maps.Equal(next, in.area)
	if same && in.focus.Dist(in.message.Focus) < focusStep {
		return
	}
	if !same {
		in.area, in.spare, in.widenedAt, in.areaVersion = next, in.area, in.clock.Now(), in.version+1
	}
	cells := slices.SortedFunc(maps.Keys(next), func(a, b packet.Cell) int { return slices.Compare(a[:], b[:]) })
	in.message, in.version = packet.Interest{Focus: in.focus, Cells: cells}, in.version+1
}

// wanted returns everywhere if the cells are too many to list.
func (in *Interest) wanted() Area {
	if in.spare == nil {
		in.spare = Area{}
	}
	clear(in.spare)
	var last [2]packet.Cell
	add := func(from, to packet.Cell) {
		if [2]packet.Cell{from, to} == last && len(in.spare) > 0 {
			return
		}
		last = [2]packet.Cell{from, to}
		for x := from[0]; x <= to[0] && len(in.spare) <= packet.MaxCells; x++ {
			for z := from[1]; z <= to[1] && len(in.spare) <= packet.MaxCells; z++ {
				in.spare[packet.Cell{x, z}] = struct{}{}
			}
		}
	}
	add(packet.Cell{in.centre[0] - 1, in.centre[1] - 1}, packet.Cell{in.centre[0] + 1, in.centre[1] + 1})
	addRound := func(pos geom.Vec3, reach float64) {
		reach += in.world.Rules.CellSize * surroundings
		corner := geom.Vec3{reach, 0, reach}
		add(in.CellOf(pos.Sub(corner)), in.CellOf(pos.Add(corner)))
	}
	for _, pos := range in.watched {
		addRound(pos, in.world.Rules.CellSize/2)
	}
	for o := range in.world.OwnedBy(in.roster.Self) {
		if in.roster.Sparse && o.Loose() && o.State.Asleep {
			continue // a host would watch the whole map
		}
		addRound(o.State.Pos, o.Reach+o.State.Vel.Len())
	}
	if len(in.spare) > packet.MaxCells {
		return nil
	}
	return in.spare
}

// Tell sends a peer this one's area, if that has changed. Only a near one hears
// of every step of the focus, and the hub of every few.
func (in *Interest) Tell(p *presence.Peer) {
	if !p.Linked {
		return
	}
	view := in.views.Of(p)
	follows := !p.Far || p == in.roster.Uplink && p.BeatDue && view.toldFocus.Dist(in.message.Focus) > 4*focusStep
	if view.told < in.areaVersion || view.told != in.version && follows {
		view.toldFocus = in.message.Focus
		view.told = in.version
		p.Tell(in.message)
	}
}

// Of returns what a peer wants.
func (in *Interest) Of(p *presence.Peer) *View { return in.views.Of(p) }

// Take notes what a peer wants, and reports whether its area has changed.
func (in *Interest) Take(p *presence.Peer, message packet.Interest) (changed bool) {
	var next Area
	if len(message.Cells) > 0 {
		next = make(Area, len(message.Cells))
		for _, cell := range message.Cells {
			next[cell] = struct{}{}
		}
	}
	view := in.views.Of(p)
	changed = !maps.Equal(next, view.Area)
	view.Area, view.Focus = next, message.Focus
	return changed
}
