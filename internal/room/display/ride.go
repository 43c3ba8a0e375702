package display

import (
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/jitter"
)

// A passenger whose avatar stays their own is on another timeline than the
// vehicle, and would be shown metres off it at speed. So a rider is shown
// carried on to its carrier's moment.

const (
	// rideBlend is how long the change of timeline takes.
	rideBlend = 600 * time.Millisecond
	// rideGap is how long a rider may bounce clear of its carrier.
	rideGap = 400 * time.Millisecond
	// rideSlip is the fastest that a rider moves over its carrier, in m/s.
	rideSlip = 3
)

// ride is an object's stay on another peer's.
type ride struct {
	carrier   *world.Object
	track     *jitter.Track // the carrier's
	touchedAt time.Duration
	vel, spin geom.Vec3 // of the carrier where the rider is, smoothed
	// share of the way to the carrier's timeline, at the last two ticks.
	share, shareBefore float64
}

func (d *Display) noteRide(rider, carrier *world.Object) {
	if rider.Claim.Owner == carrier.Claim.Owner || rider.Loose() && !rider.Guarded() || !carrier.State.Moving() ||
		2*rider.Body.Mass > carrier.Body.Mass && !carrier.Body.Kinematic || rider.State.Vel.Dist(carrier.State.Vel) > rideSlip {
		return
	}
	path := d.Path(rider)
	if path.ride == nil {
		path.ride, d.riders = &ride{carrier: carrier, track: d.Track(carrier)}, append(d.riders, rider)
	}
	if path.ride.carrier == carrier {
		path.ride.touchedAt = d.clock.Time()
	}
}

// AdvanceRides moves every ride on by a tick that had these contacts.
func (d *Display) AdvanceRides(contacts []world.Contact) {
	const smoothing = 0.3
	for _, pair := range contacts {
		d.noteRide(pair[0], pair[1])
		d.noteRide(pair[1], pair[0])
	}
	step := d.clock.TickLength().Seconds() / rideBlend.Seconds()
	d.riders = slices.DeleteFunc(d.riders, func(o *world.Object) bool {
		path := d.Path(o)
		if o.Gone {
			path.ride = nil
			return true
		}
		r, carrier := path.ride, &path.ride.carrier.State
		r.shareBefore, r.share = r.share, max(r.share-step, 0)
		if d.clock.Time()-r.touchedAt < rideGap {
			r.share = min(r.shareBefore+step, 1)
			r.vel = r.vel.Lerp(carrier.Vel.Add(carrier.Spin.Cross(o.State.Pos.Sub(carrier.Pos))), smoothing)
			r.spin = r.spin.Lerp(carrier.Spin, smoothing)
		}
		if r.carrier.Gone || r.shareBefore+r.share == 0 {
			path.ride = nil
		}
		return path.ride == nil
	})
}

// carry moves a rider's shown pose to its carrier's moment.
func (d *Display) carry(r *ride, pose geom.Pose, moment, t time.Duration) (geom.Pose, time.Duration) {
	_, theirs := r.track.Shown(t)
	share := r.shareBefore + (r.share-r.shareBefore)*min(max((t-d.clock.Time()).Seconds()/d.clock.TickLength().Seconds(), 0), 1)
	lead := (theirs - moment).Seconds() * share * share * (3 - 2*share)
	pose.Pos, pose.Rot = pose.Pos.Add(r.vel.Scale(lead)), geom.Rotation(r.spin.Scale(lead)).Mul(pose.Rot)
	return pose, moment + time.Duration(lead*float64(time.Second))
}
