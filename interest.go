package baton

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/internal/room/packet"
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
)

// area is a set of cells. The nil area is everywhere.
type area map[packet.Cell]struct{}

func (a area) has(cell packet.Cell) bool {
	_, ok := a[cell]
	return ok || a == nil
}

// interest is what this peer wants streamed to it.
type interest struct {
	focused   bool
	focus     Vec3
	centre    packet.Cell
	area      area
	spare     area
	widenedAt time.Duration

	message packet.Interest
	version uint64
}

// widenedLately reports whether states that arrive may be of objects that were out of sight.
func (in *interest) widenedLately(now time.Duration) bool {
	return in.focused && now-in.widenedAt < 2*time.Second
}

// Focus centres this peer's area of interest: the nine cells round a point.
// Outside it, and outside the surroundings of what it owns, a peer knows what
// exists and who owns it but gets no stream. Until the first Focus, everything
// is of interest.
//
// Call it before the session is ready to get the nearest objects first.
func (s *Session) Focus(pos Vec3) error {
	if err := checkPosition(pos); err != nil {
		return err
	}
	in, size := &s.interest, s.CellSize()
	astray := func(x float64, cell int32) bool { return math.Abs(x/size-float64(cell)) > 0.5+borderMargin }
	if !in.focused || astray(pos[0], in.centre[0]) || astray(pos[2], in.centre[1]) {
		in.centre, s.hosting.urgent = s.cellOf(pos), true
	}
	in.focused, in.focus = true, pos
	return nil
}

func (s *Session) cellOf(pos Vec3) packet.Cell {
	index := func(x float64) int32 { return int32(math.Floor(x/s.CellSize() + 0.5)) }
	return packet.Cell{index(pos[0]), index(pos[2])}
}

func (s *Session) updateInterest() {
	in := &s.interest
	if !in.focused {
		return
	}
	next := s.wantedArea()
	same := (next == nil) == (in.area == nil) && maps.Equal(next, in.area)
	if same && in.focus.Dist(in.message.Focus) < focusStep {
		return
	}
	if !same {
		in.area, in.spare, in.widenedAt = next, in.area, s.uptime
	}
	cells := slices.SortedFunc(maps.Keys(next), func(a, b packet.Cell) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
	in.message, in.version = packet.Interest{Focus: in.focus, Cells: cells}, in.version+1
}

// wantedArea returns everywhere if the cells are too many to list.
func (s *Session) wantedArea() area {
	in := &s.interest
	if clear(in.spare); in.spare == nil {
		in.spare = area{}
	}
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
	for o := range s.world.all {
		if o.mine {
			reach := s.CellSize()*surroundings + reachOf(&o.body) + o.logic.Vel.Len()
			add(s.cellOf(o.logic.Pos.Sub(Vec3{reach, 0, reach})), s.cellOf(o.logic.Pos.Add(Vec3{reach, 0, reach})))
		}
	}
	if len(in.spare) > packet.MaxCells {
		return nil
	}
	return in.spare
}

func (s *Session) takeInterest(p *peer, message packet.Interest) {
	var next area
	if len(message.Cells) > 0 {
		next = make(area, len(message.Cells))
		for _, cell := range message.Cells {
			next[cell] = struct{}{}
		}
	}
	changed := !maps.Equal(next, p.area)
	if p.area, p.focus = next, message.Focus; changed {
		s.offerAll(p)
	}
}
