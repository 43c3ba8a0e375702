package display

import (
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/jitter"
)

// A passenger whose avatar stays their own is on another timeline than the
// vehicle, and would be shown metres off it at speed. So a rider is shown on its
// carrier's timeline.

const (
	// rideSlip is the fastest that a rider moves over its carrier as it boards, in m/s.
	rideSlip = 3
	// A ride lasts, through runs and jumps, until the rider is rideGap metres clear or
	// has not touched its carrier for rideAir.
	rideGap, rideAir = 2, 2 * time.Second
)

// ride is an object's stay on another peer's.
type ride struct {
	carrier   *world.Object
	touchedAt time.Duration
}

// NoteRide follows up a contact or a joint between two objects.
func (d *Display) NoteRide(rider, carrier *world.Object) {
	if rider.Mine || rider.Claim.Owner == carrier.Claim.Owner || rider.Loose() && !rider.Guarded() || !carrier.State.Moving() {
		return
	}
	path := d.Path(rider)
	if path.ride == nil && carries(carrier, rider) && rider.State.Vel.Dist(carrier.State.Vel) <= rideSlip {
		d.board(rider, carrier)
	}
	if path.ride != nil && path.ride.carrier == carrier {
		path.ride.touchedAt = d.clock.Time()
	}
}

// carries reports whether one of two objects that touch or are joined sets the time for both.
func carries(carrier, rider *world.Object) bool {
	switch heavy, light := carrier.Body.Mass, rider.Body.Mass; {
	case carrier.Body.Kinematic, heavy >= 2*light:
		return true
	case 2*heavy > light && !rider.Body.Kinematic:
		return carrier.ID < rider.ID && slices.Contains(rider.Joined, carrier) // as in a tow
	}
	return false
}

func (d *Display) board(rider, carrier *world.Object) {
	path := d.Path(rider)
	if path.ride == nil {
		d.riders = append(d.riders, rider)
	}
	path.ride = &ride{carrier, d.clock.Time()}
	d.retime(path)
}

// AdvanceRides moves every ride on by a tick that had these contacts.
func (d *Display) AdvanceRides(contacts []world.Contact) {
	for _, pair := range contacts {
		d.NoteRide(pair[0], pair[1])
		d.NoteRide(pair[1], pair[0])
	}
	d.riders = slices.DeleteFunc(d.riders, func(o *world.Object) bool {
		path := d.Path(o)
		if o.Gone {
			return true
		}
		r := path.ride
		apart := o.Gap(r.carrier) > rideGap && !slices.Contains(o.Joined, r.carrier)
		if o.Mine || r.carrier.Gone || apart || d.clock.Time()-r.touchedAt > rideAir {
			path.ride = nil
		}
		d.retime(path)
		return path.ride == nil
	})
}

// SetNear shows another peer's object at this peer's own time, or no longer.
func (d *Display) SetNear(o *world.Object, near bool) {
	path := d.Path(o)
	path.near = near
	d.list(o)
	d.retime(path)
}

// retime puts a path on the timeline that it needs.
func (d *Display) retime(path *Path) {
	var playout *jitter.Playout
	switch r := path.ride; {
	case path.near, r != nil && d.Path(r.carrier).near:
		playout = d.local
	case r != nil:
		playout = d.timelineOf(r.carrier.Claim.Owner)
	}
	path.Track.Borrow(d.clock.Frame(), playout)
}

// list notes an object that may be shown at this peer's own time.
func (d *Display) list(o *world.Object) {
	d.listed = slices.DeleteFunc(d.listed, func(other *world.Object) bool {
		return other == o || other.Gone || other.Parent == nil && !d.Path(other).near
	})
	d.listed = append(d.listed, o)
}

// AtOwnTime reports whether an object is shown at this peer's own time.
func (d *Display) AtOwnTime(o *world.Object) bool {
	for o.Parent != nil {
		o = o.Parent
	}
	return o.Mine || d.Path(o).near
}

// BesideOwnTime reports whether a point is beside an object of a peer's that is shown at this
// one's own time. What that peer spawns there, such as a shot, belongs on that timeline too.
func (d *Display) BesideOwnTime(owner authority.PeerID, pos geom.Vec3) bool {
	const gap, transit = 2, 0.3 // metres and seconds
	return slices.ContainsFunc(d.listed, func(o *world.Object) bool {
		return o.Claim.Owner == owner && !o.Gone && d.AtOwnTime(o) && o.State.Pos.Dist(pos) < o.Reach+gap+transit*o.State.Vel.Len()
	})
}
