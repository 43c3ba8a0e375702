package baton

import (
	"slices"
	"time"

	"github.com/baton/baton/geom"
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
	carrier   *Object
	touchedAt time.Duration // on the room clock
	vel, spin Vec3          // of the carrier where the rider is, smoothed
	// share of the way to the carrier's timeline, at the last two ticks.
	share, shareBefore float64
}

// noteRide follows up a contact.
func (s *Session) noteRide(rider, carrier *Object) {
	if rider.claim.Owner == carrier.claim.Owner || rider.loose() && !rider.guarded() || !carrier.moving() ||
		2*rider.body.Mass > carrier.body.Mass && !carrier.body.Kinematic || rider.logic.Vel.Dist(carrier.logic.Vel) > rideSlip {
		return
	}
	if rider.ride == nil {
		rider.ride, s.screen.riders = &ride{carrier: carrier}, append(s.screen.riders, rider)
	}
	if rider.ride.carrier == carrier {
		rider.ride.touchedAt = s.Time()
	}
}

// advanceRides moves every ride on by a tick.
func (s *Session) advanceRides() {
	const smoothing = 0.3
	step := s.timeOf(1).Seconds() / rideBlend.Seconds()
	s.screen.riders = slices.DeleteFunc(s.screen.riders, func(o *Object) bool {
		r, carrier := o.ride, &o.ride.carrier.logic
		r.shareBefore, r.share = r.share, max(r.share-step, 0)
		if s.Time()-r.touchedAt < rideGap {
			r.share = min(r.shareBefore+step, 1)
			r.vel = r.vel.Lerp(carrier.Vel.Add(carrier.Spin.Cross(o.logic.Pos.Sub(carrier.Pos))), smoothing)
			r.spin = r.spin.Lerp(carrier.Spin, smoothing)
		}
		if o.gone || r.carrier.gone || r.shareBefore+r.share == 0 {
			o.ride = nil
		}
		return o.ride == nil
	})
}

// carry moves a rider's shown pose to its carrier's moment.
func (s *Session) carry(r *ride, pose Pose, moment, t time.Duration) (Pose, time.Duration) {
	_, theirs := r.carrier.track.Shown(t)
	share := r.shareBefore + (r.share-r.shareBefore)*min(max((t-s.Time()).Seconds()/s.timeOf(1).Seconds(), 0), 1)
	lead := (theirs - moment).Seconds() * share * share * (3 - 2*share)
	pose.Pos, pose.Rot = pose.Pos.Add(r.vel.Scale(lead)), geom.Rotation(r.spin.Scale(lead)).Mul(pose.Rot)
	return pose, moment + time.Duration(lead*float64(time.Second))
}
