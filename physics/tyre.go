package physics

import (
	"cmp"
	"slices"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

const (
	// steepestGround is the cosine between a car's up and the steepest ground that a wheel stands on.
	steepestGround = qmath.Unit * 3 / 10
	// leanRelief is how far tyre forces are raised from the ground toward the
	// centre of mass. The car still leans in a bend, but cannot roll over.
	leanRelief = qmath.Unit * 7 / 10
	// cornering is a tyre's sideways force, over its load, for each radian of slip.
	cornering = 14
	// rearGrip makes the front slide first, so that the car runs wide and does not spin.
	rearGrip = fixed.One * 6 / 5
	// tractionShare is the part of its grip that a tyre may spend on driving and braking. The rest always steers.
	tractionShare = fixed.One * 85 / 100
	// maxSpringAcceleration bounds the suspension's kick, in m/s².
	maxSpringAcceleration = 100 * fixed.One
	// lightestGround is how many times lighter than its car a wheel's ground seems, at most.
	// A car's whole weight would shoot a pebble through the floor. Ground that the chassis
	// touches keeps its true mass, or unequal forces would rock the two for ever.
	lightestGround = 16
	// creepSpeed is the speed below which a wheel does not climb onto an edge that it hangs beside.
	creepSpeed = qmath.Metre
	// tyreRounds is how often the four wheels are solved in each substep, so that none is favoured.
	tyreRounds = 3
)

// footing is where a wheel's ray meets the ground.
type footing struct {
	strike
	spot fixed.Vec3 // in the world
}

// car is a vehicle while it is being solved.
type car struct {
	slot  int32
	tyres [wheels]tyre
}

// tyre is a wheel while it is being solved. Impulses are in its strut's unit, and start from zero in each substep.
type tyre struct {
	footing
	groundMass solver.Mass
	strut      solver.Strut

	up, forward, side                solver.StrutRow
	springMass, forwardMass          fixed.Num
	load, traction, sideways, squash fixed.Num

	stiffness, damping, maxLoad, grip fixed.Num // impulses for each metre, and m/s, of the spring
	drive, resistance, slipSoftness   fixed.Num
	// forwardDrift and sideDrift correct the ground's speed along those rows for its turning.
	forwardDrift, sideDrift ramp
}

// ramp is a speed at the start of a step, and what it gains in each substep.
type ramp struct{ start, gain fixed.Num }

// during returns the speed in the middle of a substep, counted from 0.
func (r ramp) during(substep int) fixed.Num { return r.start + r.gain*fixed.Num(2*substep+1)/2 }

func (w *World) footingOf(slot int32, wheel int) footing {
	b := &w.bodies[slot]
	v, chassis, axes := b.model.def.Vehicle, &b.model.parts[0], b.rotation.Mat()
	c := cast{
		origin: b.position.Add(axes.Apply(v.mount(wheel)).MeasureVec3()), direction: axes.Y.Neg(), length: v.rayLength(), ray: true,
		filter: Filter{Mask: chassis.mask, Ignore: w.idOf(slot)}, mover: b, layers: chassis.layers,
	}
	s := w.cast(&w.querier, &c)
	f := footing{s, c.origin.Add(s.point.MeasureVec3())}
	if s.normal.Dot(axes.Y) < steepestGround || b.hanging>>wheel&1 != 0 && w.hangsBeside(b, &f, c.length) {
		f.body = -1
	}
	return f
}

// hangsBeside reports whether the ray of a wheel that was in the air has only crept in over an edge.
// The wheel does not leap up onto that: the car would be thrown off it again, and rock for ever.
func (w *World) hangsBeside(b *body, f *footing, rayLength int64) bool {
	speed := b.pointVelocity(f.spot).Sub(w.bodies[f.body].pointVelocity(f.spot)).Bound()
	return !b.isDriven() && speed < creepSpeed && rayLength-f.distance > w.creepDepth()
}

// creepDepth is how far a creeping wheel can sink into its ground in a step, with a margin.
func (s *settings) creepDepth() int64 { return qmath.Mul(3*creepSpeed, s.step) }

// findGround casts an awake car's wheels, marks their pairs, and returns the bodies they stand on, or -1.
func (w *World) findGround(slot int32) (grounds [wheels]int32) {
	w.unmarkWheels(slot)
	w.cars = resize(w.cars, len(w.cars)+1)
	c := &w.cars[len(w.cars)-1]
	c.slot = slot
	var hanging uint8
	for i := range c.tyres {
		f := w.footingOf(slot, i)
		c.tyres[i].footing, grounds[i] = f, f.body
		if f.body < 0 && w.revision >= 2 {
			hanging |= 1 << i
		}
	}
	w.bodies[slot].hanging = hanging
	return grounds
}

func (w *World) unmarkWheels(slot int32) {
	for edge := range w.pairGraph.Edges(slot) {
		w.pairs[edge].flags &^= w.pairs[edge].wheelFlag(slot)
	}
}

// markWheel flags the pair that stands for the contact of a wheel, or of a character's leg,
// and reports whether the car's own shapes meet that ground too.
func (w *World) markWheel(car int32, f *footing) (grounded bool) {
	key, normal := pairKey{a: f.body, b: car, triangle: f.triangle, partA: uint8(f.part)}, f.normal
	if a, _ := w.inPairOrder(f.body, car); a == car {
		key, normal = pairKey{a: car, b: f.body, partB: uint8(f.part)}, normal.Neg()
	}
	for edge, other := range w.pairGraph.Edges(car) {
		grounded = grounded || other == f.body && w.pairs[edge].points > 0
		if p, m := &w.pairs[edge], &w.manifolds[edge]; p.pairKey == key {
			if p.flags |= p.wheelFlag(car); p.points == 0 {
				m.Normal, m.Centre = normal.Pack(), qmath.Measures(f.spot.Sub(w.bodies[p.b].centre())).Pack()
			}
		}
	}
	return grounded
}

func (w *World) prepareCars() {
	if len(w.cars) > 1 {
		slices.SortFunc(w.cars, func(a, b car) int { return cmp.Compare(a.slot, b.slot) })
	}
	for i := range w.cars {
		c := &w.cars[i]
		for wheel := range c.tyres {
			if t := &c.tyres[wheel]; t.body >= 0 {
				w.prepareTyre(t, c.slot, wheel)
			}
		}
	}
}

// rollWheels turns a car's wheels through one step. They are only drawn, so a kinematic car's turn too.
func (s *settings) rollWheels(b *body) {
	speed := qmath.MeasureNum(b.velocity.Vec().Dot(b.rotation.Mat().Z))
	roll := qmath.MeasureNum(int64(b.roll)) + speed.Div(b.model.def.Vehicle.WheelRadius)/fixed.Num(s.config.StepRate)
	b.roll = int32(qmath.Measure(roll % fixed.TwoPi))
}

func (w *World) prepareTyre(t *tyre, slot int32, wheel int) {
	b, ground := &w.bodies[slot], &w.bodies[t.body]
	v, controls := b.model.def.Vehicle, b.wideControls()
	under := w.party(t.body)
	if grounded := w.markWheel(slot, &t.footing); !grounded {
		t.groundMass = *under.Mass
		t.groundMass.Inverse = min(under.Mass.Inverse, lightestGround*b.model.inverseMass)
		under.Mass = &t.groundMass
	}
	t.strut.Set(w.party(slot), under)

	var axes qmath.Mat
	axes.SetRotation(b.rotation)
	sin, cos := v.steering(wheel, controls)
	forward, _ := axes.X.Scale(qmath.Ratio(cos)).Sub(axes.Z.Scale(qmath.Ratio(sin))).Cross(t.normal).Normalize()
	groundArm, arm := qmath.Measures(t.spot.Sub(ground.centre())), qmath.Measures(t.spot.Sub(b.centre()))
	raised := arm.Sub(axes.Y.Scale(qmath.Mul(arm.Dot(axes.Y), leanRelief)))
	t.strut.Aim(&t.up, t.normal, arm, groundArm)
	t.strut.Aim(&t.forward, forward, raised, groundArm)
	t.strut.Aim(&t.side, t.normal.Cross(forward), raised, groundArm)
	t.forwardDrift, t.sideDrift = ramp{}, ramp{}
	if w.revision >= 2 && ground.spin != (qmath.Vec32{}) && !b.outweighs(ground) {
		// The rows compare the ground at the wheel with the car higher up, which turns on another circle.
		start, gain := ground.spin.Vec().CrossMeasure(raised.Sub(arm)).MeasureVec3(), w.swerveAt(ground, groundArm.Sub(arm))
		along := func(direction qmath.Vec) ramp {
			return ramp{start.Dot(direction.RatioVec3()), gain.Dot(direction.RatioVec3())}
		}
		t.forwardDrift, t.sideDrift = along(forward), along(t.normal.Cross(forward))
	}

	// quarter is the impulse that gives a quarter of the car 1 m/s² for a substep.
	quarter := b.model.def.Mass.Mul(t.strut.InverseMassSum).Mul(w.substep) / wheels
	frequency := fixed.TwoPi.Mul(v.SpringRate)
	t.squash = qmath.MeasureNum(v.rayLength() - t.distance)
	t.stiffness, t.maxLoad = quarter.Mul(frequency).Mul(frequency), quarter.Mul(maxSpringAcceleration)
	t.damping = quarter.Mul(frequency).Mul(2*v.SpringDamping) + t.stiffness.Mul(w.substep)
	t.springMass, t.forwardMass = fixed.One.Div(fixed.One+t.damping.Mul(t.up.InverseMass)), fixed.One.Div(t.forward.InverseMass)

	root := qmath.MeasureNum(ground.model.parts[t.part].grip)
	if t.grip = v.Grip.Mul(min(2*root.Mul(root), fixed.One)); wheel >= 2 {
		t.grip = t.grip.Mul(rearGrip)
	}
	speed := t.strut.Speed(&t.forward)
	t.slipSoftness = speed.Abs() / cornering
	if wheel >= 2 {
		t.slipSoftness = t.slipSoftness.Div(rearGrip)
	}
	push, drag := v.effort(controls, speed)
	t.drive, t.resistance = quarter.Mul(push), quarter.Mul(drag)
}

// swerveAt returns the change in one substep of the velocity of a point that turns with a body, at an arm
// from its centre of mass. Rows are aimed once a step, so without it a rider would leave along the tangent.
func (s *settings) swerveAt(b *body, arm qmath.Vec) fixed.Vec3 {
	spin := b.spin.Vec().MeasureVec3()
	return spin.Scale(s.substep).Cross(spin.Cross(arm.MeasureVec3()))
}

// effort returns the acceleration that the engine gives at a speed, and the most that brakes and drag take away.
func (v *VehicleDef) effort(controls Controls, speed fixed.Num) (push, drag fixed.Num) {
	const reverseGear, clutch = 3, 5
	ofTop := speed.Div(v.TopSpeed)
	if controls.Throttle < 0 {
		ofTop *= -reverseGear
	}
	ofTop = ofTop.Clamp(0, fixed.Two)
	push = controls.Throttle.Mul(v.Acceleration).Mul(fixed.One - ofTop.Mul(ofTop)).Mul(fixed.One - controls.Brake)
	coasting := v.Coasting.Mul(max(fixed.One-clutch*controls.Throttle.Abs(), 0))
	return push, max(coasting, coasting.Lerp(v.Braking, controls.Brake))
}

// driveCars applies the suspension and tyre forces of one substep, counted from 0.
func (w *World) driveCars(substep int) {
	if w.revision >= 2 {
		w.driveTogether(w.cars, substep) // or a car would creep under the weight of one that is solved after it
		return
	}
	for i := range w.cars {
		w.driveTogether(w.cars[i:i+1], substep)
	}
}

func (w *World) driveTogether(cars []car, substep int) {
	for round := range tyreRounds {
		for i := range cars {
			c := &cars[i]
			travel := w.bodies[c.slot].model.def.Vehicle.Travel
			for wheel := range c.tyres {
				if t := &c.tyres[wheel]; t.body >= 0 {
					if round == 0 {
						t.load, t.traction, t.sideways = 0, 0, 0
					}
					t.solve(travel, substep)
				}
			}
		}
	}
	for i := range cars {
		c := &cars[i]
		for wheel := range c.tyres {
			if t := &c.tyres[wheel]; t.body >= 0 {
				t.squash -= t.strut.Speed(&t.up).Mul(w.substep)
			}
		}
	}
}

func (t *tyre) solve(travel fixed.Num, substep int) {
	const bumpStop = 10 // times stiffer, past the end of the travel
	strut := &t.strut

	// The spring is implicit: it finds the load that agrees with the speed after that load.
	spring := t.stiffness.Mul(t.squash + bumpStop*max(t.squash-travel, 0))
	strut.Settle(&t.up, &t.load, (spring - t.damping.Mul(strut.Speed(&t.up)) - t.load).Mul(t.springMass), 0, t.maxLoad)

	grip := t.grip.Mul(t.load)
	most := grip.Mul(tractionShare)
	strut.Settle(&t.forward, &t.traction, (t.forwardDrift.during(substep) - strut.Speed(&t.forward)).Mul(t.forwardMass),
		(t.drive-t.resistance).Clamp(-most, most), (t.drive+t.resistance).Clamp(-most, most))

	// Sideways force grows with the angle of slip, which at a standstill makes the tyre rigid.
	slip := strut.Speed(&t.side) - t.sideDrift.during(substep)
	change := -(slip.Mul(t.load) + t.slipSoftness.Mul(t.sideways)).Div(t.side.InverseMass.Mul(t.load) + t.slipSoftness + fixed.Epsilon)
	left := grip - t.traction.Abs()
	if (t.sideways + change).Abs() > left {
		left = (grip.Mul(grip) - t.traction.Mul(t.traction)).Sqrt()
	}
	strut.Settle(&t.side, &t.sideways, change, -left, left)
}
