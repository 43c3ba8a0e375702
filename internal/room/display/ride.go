package display

import (
	"slices"
	"time"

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
	carries := carrier.Body.Kinematic || 2*rider.Body.Mass <= carrier.Body.Mass
	if path.ride == nil && carries && rider.State.Vel.Dist(carrier.State.Vel) <= rideSlip {
		path.ride, d.riders = &ride{carrier: carrier}, append(d.riders, rider)
	}
	if path.ride != nil && path.ride.carrier == carrier {
		path.ride.touchedAt = d.clock.Time()
	}
}

// AdvanceRides moves every ride on by a tick that had these contacts.
func (d *Display) AdvanceRides(contacts []world.Contact) {
	for _, pair := range contacts {
		d.NoteRide(pair[0], pair[1])
		d.NoteRide(pair[1], pair[0])
	}
	d.riders = slices.DeleteFunc(d.riders, func(o *world.Object) bool {
		path := d.Path(o)
		if r := path.ride; o.Gone || o.Mine || r.carrier.Gone || o.Gap(r.carrier) > rideGap || d.clock.Time()-r.touchedAt > rideAir {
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
