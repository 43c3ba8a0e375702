package solver

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
)

// Strut is a car and the ground under one of its wheels, or a character and its ground.
// Its rows are solved
// many times a step, so they work on the bodies in place, in 64-bit products.
type Strut struct {
	// InverseMassSum is the sum of the inverse masses. It turns an impulse into the solver's unit.
	InverseMassSum fixed.Num
	sides          [2]strutSide // the car, then the ground
	count          int          // of sides that can move
}

type strutSide struct {
	velocity       *Twist
	share          int64          // a measure
	inverseInertia InverseInertia // scaled by the share
	locked         Axes
}

// Set joins a car, which must yield, to its ground.
func (s *Strut) Set(car, ground Party) {
	s.InverseMassSum, s.count = car.Mass.Inverse+ground.Mass.Inverse, 1+int(min(ground.Index, 1))
	for i, party := range [2]*Party{&car, &ground} {
		side := &s.sides[i]
		side.velocity, side.share = &party.Body.Velocity, int64(party.Mass.Inverse)<<qmath.MeasureBits/int64(s.InverseMassSum)
		side.locked = party.Mass.Locked
		side.inverseInertia.setScaled(&party.Mass.InverseInertia, side.share)
	}
}

// StrutRow is one direction in which a Strut pushes the car, and the ground the other way.
type StrutRow struct {
	// InverseMass is the speed along the row that a unit impulse gives.
	InverseMass fixed.Num
	sides       [2]struct{ direction, lever, push, turn vec } // measures, but the direction is a ratio
}

// Aim sets a row along a direction, at an arm from each centre of mass.
func (s *Strut) Aim(r *StrutRow, direction, carArm, groundArm vec) {
	yield, arm := int64(qmath.Metre*qmath.Metre), carArm
	for i := range s.sides[:s.count] {
		side, row := &s.sides[i], &r.sides[i]
		row.direction, row.lever, row.push = direction, arm.Cross(direction), direction.Scale(side.share)
		row.turn = side.inverseInertia.apply(row.lever)
		if side.locked != 0 {
			free := side.locked.Drop(row.push)
			yield -= row.push.Sub(free).Dot(direction) << qmath.MeasureBits
			row.push = free
		}
		yield += row.turn.WideDot(row.lever)
		direction, arm = direction.Neg(), groundArm
	}
	r.InverseMass = max(fixed.Num(yield>>productGap), leastInverseMass)
}

// leastInverseMass keeps the mass of a row finite where locked axes leave it no freedom.
const leastInverseMass = fixed.One / 64

// productGap is how many fraction bits a product of two measures has more than a fixed.Num.
const productGap = 2*qmath.MeasureBits - fixed.FracBits

// Speed returns the speed along a row.
func (s *Strut) Speed(r *StrutRow) fixed.Num {
	var speed int64
	for i := range s.sides[:s.count] {
		v, row := s.sides[i].velocity, &r.sides[i]
		speed += row.direction.WideDot(v.Linear())>>(qmath.RatioBits-qmath.MeasureBits) + row.lever.WideDot(v.Angular())
	}
	return fixed.Num(speed >> productGap)
}

// Settle changes an accumulated impulse by as much of change as its bounds allow, and applies that.
func (s *Strut) Settle(r *StrutRow, impulse *fixed.Num, change, low, high fixed.Num) {
	change = change.Clamp(low-*impulse, high-*impulse)
	*impulse += change
	s.Apply(r, change)
}

// Apply applies an impulse along a row.
func (s *Strut) Apply(r *StrutRow, impulse fixed.Num) {
	// The impulse drops some bits, so that its products fit.
	const dropped = 8
	const kept = fixed.FracBits - dropped
	amount := (int64(impulse) + 1<<dropped>>1) >> dropped
	if amount == 0 {
		return
	}
	add := func(to int32, unit int64) int32 {
		return int32(qmath.Clamp(int64(to)+(unit*amount+1<<kept>>1)>>kept, maxPart))
	}
	for i := range s.sides[:s.count] {
		v, row := &s.sides[i].velocity.parts, &r.sides[i]
		v[0] = twin{add(v[0].a, row.push.X), add(v[0].b, row.turn.X)}
		v[1] = twin{add(v[1].a, row.push.Y), add(v[1].b, row.turn.Y)}
		v[2] = twin{add(v[2].a, row.push.Z), add(v[2].b, row.turn.Z)}
	}
}
