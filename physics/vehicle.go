package physics

import (
	"fmt"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
)

// wheels is the number of a car's wheels: front left, front right, rear left, rear right.
const wheels = 4

// VehicleDef makes a body a four-wheeled car that faces +z, with all wheels
// driven. Start from [DefaultVehicle].
//
// A car's motion depends on nothing but its pose, velocities and controls, so
// another world can take it over from those. The one exception is a wheel that
// hangs beside an edge while the car stands: there it may climb on. Its wheels are rays that meet what
// its first shape collides with.
type VehicleDef struct {
	Track, Wheelbase fixed.Num // m between the wheels, across and along
	MountHeight      fixed.Num // y of a fully raised wheel's centre, in the body's frame
	WheelRadius      fixed.Num // m
	Travel           fixed.Num // m of suspension
	SpringRate       fixed.Num // Hz at which the car would bounce
	SpringDamping    fixed.Num // ratio to critical damping
	Acceleration     fixed.Num // m/s² at full throttle from rest
	TopSpeed         fixed.Num // m/s; a third of it in reverse
	Braking          fixed.Num // m/s² at full brake
	Coasting         fixed.Num // m/s² lost with no throttle
	MaxSteer         fixed.Num // rad
	// Grip is the tyres' friction coefficient. It falls in proportion on ground whose own is below 0.5.
	Grip fixed.Num
}

// DefaultVehicle returns a car that suits a box of the given size.
func DefaultVehicle(size fixed.Vec3) VehicleDef {
	percent := func(n fixed.Num, part int64) fixed.Num { return n.Mul(fixed.Ratio(part, 100)) }
	radius := min(size.Z*7/80, size.X/4)
	travel := radius * 9 / 7
	// Under Earth's gravity, a spring of 1 Hz sinks by this much. This one sinks by a quarter of its travel.
	sag := fixed.Ratio(2485, 10000)
	return VehicleDef{
		Track: percent(size.X, 90), Wheelbase: percent(size.Z, 70), MountHeight: radius*6/7 - size.Y/2,
		WheelRadius: radius, Travel: travel, SpringRate: min((4 * sag).Div(travel).Sqrt(), maxSpringRate), SpringDamping: fixed.Ratio(6, 10),
		Acceleration: 7 * fixed.One, TopSpeed: 40 * fixed.One, Braking: 9 * fixed.One, Coasting: fixed.Ratio(3, 2),
		MaxSteer: fixed.Half, Grip: fixed.Ratio(12, 10),
	}
}

const maxSpringRate = 20 * fixed.One

func (v *VehicleDef) validate() error {
	const least, most = fixed.One / 10_000, 100 * fixed.One
	return first(
		within("track", v.Track, least, 2*most), within("wheelbase", v.Wheelbase, least, 2*most),
		within("mount height", v.MountHeight, -most, most), within("wheel radius", v.WheelRadius, least, most/4),
		within("travel", v.Travel, least, most/4), within("spring rate", v.SpringRate, fixed.One/10, maxSpringRate),
		within("spring damping", v.SpringDamping, 0, 10*fixed.One), within("acceleration", v.Acceleration, 0, most),
		within("top speed", v.TopSpeed, fixed.One/10, MaxSpeed), within("braking", v.Braking, 0, most),
		within("coasting", v.Coasting, 0, most), within("greatest steer", v.MaxSteer, 0, fixed.HalfPi), within("grip", v.Grip, 0, MaxFriction))
}

func (m *model) checkVehicle() error {
	if m.def.Vehicle == nil {
		return nil
	}
	if len(m.parts) == 0 || m.parts[0].sensor {
		return invalid("a vehicle's first shape must be solid")
	}
	if err := m.def.Vehicle.validate(); err != nil {
		return fmt.Errorf("vehicle: %w", err)
	}
	return nil
}

// mount returns the top of a wheel's travel, in the body's frame.
func (v *VehicleDef) mount(wheel int) qmath.Vec {
	return qmath.Measures(fixed.Vec3{X: v.Track / 2 * fixed.Num(1-wheel%2*2), Y: v.MountHeight, Z: v.Wheelbase / 2 * fixed.Num(1-wheel/2*2)})
}

func (v *VehicleDef) rayLength() int64 { return qmath.Measure(v.Travel + v.WheelRadius) }

// steering returns the sine and cosine of a wheel's turn about the car's y axis.
func (v *VehicleDef) steering(wheel int, controls Controls) (sin, cos fixed.Num) {
	if wheel >= 2 || controls.Steer == 0 {
		return 0, fixed.One
	}
	// The inner wheel turns by the full angle, and the outer less, so that both circle one point.
	sin, cos = controls.Steer.Mul(v.MaxSteer).SinCos()
	if inner := (wheel == 0) == (sin > 0); inner {
		return sin, cos
	}
	outer := fixed.Vec2{X: cos + sin.Abs().Mul(v.Track.Div(v.Wheelbase)), Y: sin}.Normalize()
	return outer.Y, outer.X
}

// Controls are a car's inputs.
type Controls struct {
	Throttle fixed.Num // −1 to 1
	Steer    fixed.Num // −1 to 1, positive to the left
	Brake    fixed.Num // 0 to 1
}

// Validate reports which control is out of range.
func (c Controls) Validate() error {
	return first(within("throttle", c.Throttle, -fixed.One, fixed.One), within("steer", c.Steer, -fixed.One, fixed.One),
		within("brake", c.Brake, 0, fixed.One))
}

func (b *body) wideControls() Controls {
	v := b.controls.Vec().RatioVec3()
	return Controls{v.X, v.Y, v.Z}
}

// SetControls sets a car's controls, which hold until the next call. Any
// throttle, or an easing of the brake, wakes the car.
func (w *World) SetControls(id BodyID, controls Controls) error {
	b, slot, err := w.find(id)
	if err = first(err, controls.Validate()); err != nil {
		return err
	}
	if b.model.def.Vehicle == nil {
		return invalid("body %v is not a vehicle", id)
	}
	before := b.controls
	b.controls = qmath.Vec{X: qmath.Ratio(controls.Throttle), Y: qmath.Ratio(controls.Steer), Z: qmath.Ratio(controls.Brake)}.Pack()
	if b.controls.X != 0 || b.controls.Z < before.Z {
		w.wake(slot)
	}
	return nil
}

// Controls returns a car's controls, or false if the body is not a car.
func (w *World) Controls(id BodyID) (Controls, bool) {
	if b := w.lookup(id); b != nil && b.model.def.Vehicle != nil {
		return b.wideControls(), true
	}
	return Controls{}, false
}

// Wheel is one wheel, for drawing.
type Wheel struct {
	Pose   // in the car's frame; the axle is the x axis
	Radius fixed.Num
	Ground BodyID    // zero in the air
	Slip   fixed.Num // m/s at which it slides to its left over the ground
}

// Wheels returns a car's wheels: front left, front right, rear left and rear
// right. It returns false if the body is not a car.
func (w *World) Wheels(id BodyID) (all [4]Wheel, ok bool) {
	b := w.lookup(id)
	if b == nil || b.model.def.Vehicle == nil {
		return all, false
	}
	v := b.model.def.Vehicle
	roll := fixed.QuatFromAxisAngle(worldAxes[0], qmath.MeasureNum(int64(b.roll)))
	for i := range all {
		sin, cos := v.steering(i, b.wideControls())
		steering, drop := fixed.QuatFromAxisAngle(worldAxes[1], sin.Atan2(cos)), v.Travel
		if f := w.footingOf(int32(id.slot), i); f.body >= 0 {
			drop = max(qmath.MeasureNum(f.distance)-v.WheelRadius, 0)
			slide := b.velocityAt(f.spot).Sub(w.bodies[f.body].velocityAt(f.spot))
			all[i].Ground, all[i].Slip = w.idOf(f.body), slide.Dot(b.rotation.Wide().Mul(steering).Rotate(worldAxes[0]))
		}
		all[i].Pose, all[i].Radius = Pose{v.mount(i).MeasureVec3().Sub(fixed.Vec3{Y: drop}), steering.Mul(roll)}, v.WheelRadius
	}
	return all, true
}

func (b *body) velocityAt(point fixed.Vec3) fixed.Vec3 {
	return b.velocity.Vec().MeasureVec3().Add(b.spin.Vec().MeasureVec3().Cross(point.Sub(b.centre())))
}
