package scene

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/physics"
)

// Vehicle tunes a car. What is nil takes a value that suits the car's shape, so
// &Vehicle{TopSpeed: new(20.0)} changes one thing.
type Vehicle struct {
	// Track is the distance between left and right wheels.
	Track *float64 `json:"track" range:"span"`
	// Wheelbase is the distance between front and rear wheels.
	Wheelbase *float64 `json:"wheelbase" range:"span"`
	// MountHeight is the y of a fully raised wheel's centre, in the body's frame.
	MountHeight *float64 `json:"mount_height" range:"anchor"`
	// WheelRadius is the radius of each wheel.
	WheelRadius *float64 `json:"wheel_radius" range:"span"`
	// Travel is the length of the suspension.
	Travel *float64 `json:"travel" range:"span"`
	// SpringRate is the suspension's natural frequency in Hz.
	SpringRate *float64 `json:"spring_rate" range:"tuning"`
	// SpringDamping is the suspension's damping ratio.
	SpringDamping *float64 `json:"spring_damping" range:"tuning"`
	// Acceleration is in m/s² at full throttle.
	Acceleration *float64 `json:"acceleration" range:"tuning"`
	// TopSpeed is in m/s.
	TopSpeed *float64 `json:"top_speed" range:"tuning"`
	// Braking is in m/s² at full brake.
	Braking *float64 `json:"braking" range:"tuning"`
	// Coasting is the m/s² lost with no throttle.
	Coasting *float64 `json:"coasting" range:"tuning"`
	// MaxSteer is the angle of the front wheels at full lock.
	MaxSteer *float64 `json:"max_steer" range:"steer"`
	// Grip is the tyres' coefficient of friction.
	Grip *float64 `json:"grip" range:"friction"`
	// Seats are the passengers' places, in the body's frame.
	Seats *[]geom.Vec3 `json:"seats" range:"anchor" count:"seats"`
}

// chassis returns the size of a box, or of the box about the origin that holds a hull. Other shapes give zero.
func (s *Shape) chassis() fixed.Vec3 {
	size := vec(s.Box)
	for _, point := range s.Hull {
		size = size.Max(vec(point).Abs().Scale(fixed.Two))
	}
	return size
}

func (v *Vehicle) def(size fixed.Vec3) *physics.VehicleDef {
	def := physics.DefaultVehicle(size)
	override(&def.Track, v.Track)
	override(&def.Wheelbase, v.Wheelbase)
	override(&def.MountHeight, v.MountHeight)
	override(&def.WheelRadius, v.WheelRadius)
	override(&def.Travel, v.Travel)
	override(&def.SpringRate, v.SpringRate)
	override(&def.SpringDamping, v.SpringDamping)
	override(&def.Acceleration, v.Acceleration)
	override(&def.TopSpeed, v.TopSpeed)
	override(&def.Braking, v.Braking)
	override(&def.Coasting, v.Coasting)
	override(&def.MaxSteer, v.MaxSteer)
	override(&def.Grip, v.Grip)
	return &def
}

func override(target *fixed.Num, value *float64) {
	if value != nil {
		*target = fixed.FromFloat(*value)
	}
}
