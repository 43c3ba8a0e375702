package solver

import (
	"math/bits"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
)

// Pin holds two points together, as a Block with only its pinned rows does, in
// a fraction of the time. It works on the bodies in place, in 64-bit products,
// and so serves only bodies that [PinFits].
type Pin struct {
	impulse vec // accumulated on B, in the solver's unit
	sides   [2]pinSide
	mass    qmath.Mat // the inverse of the rows' coupling
	apart   vec
}

type pinSide struct {
	velocity *Twist
	share    int64 // a ratio; A's is negated
	arm      vec
	turn     [3]vec // the spin for a unit of impulse along each axis
}

// PinFits reports whether a Pin's numbers can hold a body, given the trace of its
// inverse inertia and the square of the joint's arm on it.
func PinFits(trace, armSquared fixed.Num) bool {
	const maxTrace, maxLeverage = 1 << 14 * fixed.One, 127 * fixed.One
	return trace <= maxTrace && trace.Mul(armSquared) <= maxLeverage
}

// Set joins two bodies, of which at least one must yield, and takes the impulse of the step before.
func (p *Pin) Set(a, b Party, impulse fixed.Vec3) {
	p.impulse = clampEach(qmath.Measures(impulse), maxPart)
	share := qmath.Fraction(int64(a.Mass.Inverse), int64(a.Mass.Inverse+b.Mass.Inverse))
	p.sides[0].velocity, p.sides[0].share = &a.Body.Velocity, -share
	p.sides[1].velocity, p.sides[1].share = &b.Body.Velocity, qmath.Unit-share
}

// Impulse returns the accumulated impulse.
func (p *Pin) Impulse() fixed.Vec3 { return p.impulse.MeasureVec3() }

// Aim builds the rows, given the arm from each centre of mass and the way from A's point to B's.
func (p *Pin) Aim(a, b *InverseInertia, armA, armB, apart vec) {
	p.apart = apart
	const one = qmath.Metre * qmath.Metre
	k := InverseInertia{XX: one, YY: one, ZZ: one}
	p.sides[0].aim(a, armA, &k, -1)
	p.sides[1].aim(b, armB, &k, 1)

	// The coupling is inverted by cofactors. It is at least 1 in every direction, so its inverse fits ratios.
	const fraction, cofactorShift = qmath.MeasureBits, 24
	xx, yy, zz, xy, xz, yz := k.XX>>fraction, k.YY>>fraction, k.ZZ>>fraction, k.XY>>fraction, k.XZ>>fraction, k.YZ>>fraction
	x := vec{X: yy*zz - yz*yz, Y: xz*yz - xy*zz, Z: xy*yz - xz*yy}.Shr(cofactorShift)
	y := vec{X: x.Y, Y: (xx*zz - xz*xz) >> cofactorShift, Z: (xy*xz - xx*yz) >> cofactorShift}
	z := vec{X: x.Z, Y: y.Z, Z: (xx*yy - xy*xy) >> cofactorShift}
	determinant := max(xx*x.X+xy*x.Y+xz*x.Z, 1<<(3*fraction-cofactorShift))
	excess := uint(bits.Len64(uint64(determinant)) - 31)
	reciprocal, shift := 1<<61/(determinant>>(excess%64)), (excess+61-qmath.RatioBits-fraction)%64
	p.mass = qmath.Mat{X: x.Times(reciprocal).Shr(shift), Y: y.Times(reciprocal).Shr(shift), Z: z.Times(reciprocal).Shr(shift)}
}

// aim adds one side's turning to the coupling, whose numbers are products of two measures.
func (s *pinSide) aim(g *InverseInertia, arm vec, k *InverseInertia, sign int64) {
	if s.arm = arm; s.share == 0 {
		return
	}
	const round = 1 << InertiaBits >> 1
	r := arm.Scale(s.share)
	x := vec{X: g.XY*r.Z - g.XZ*r.Y + round, Y: g.YY*r.Z - g.YZ*r.Y + round, Z: g.YZ*r.Z - g.ZZ*r.Y + round}.Shr(InertiaBits)
	y := vec{X: g.XZ*r.X - g.XX*r.Z + round, Y: g.YZ*r.X - g.XY*r.Z + round, Z: g.ZZ*r.X - g.XZ*r.Z + round}.Shr(InertiaBits)
	z := vec{X: g.XX*r.Y - g.XY*r.X + round, Y: g.XY*r.Y - g.YY*r.X + round, Z: g.XZ*r.Y - g.YZ*r.X + round}.Shr(InertiaBits)
	s.turn[0], s.turn[1], s.turn[2] = x, y, z
	r = arm.Times(sign)
	k.XX += x.Y*r.Z - x.Z*r.Y
	k.XY += x.Z*r.X - x.X*r.Z
	k.XZ += x.X*r.Y - x.Y*r.X
	k.YY += y.Z*r.X - y.X*r.Z
	k.YZ += y.X*r.Y - y.Y*r.X
	k.ZZ += z.X*r.Y - z.Y*r.X
}

// Warm applies the accumulated impulse.
func (p *Pin) Warm() {
	p.sides[0].apply(p.impulse)
	p.sides[1].apply(p.impulse)
}

// Solve makes one pass. It mends an error of up to maxError at the given rate, a measure in 1/s. The firmness is a ratio.
func (p *Pin) Solve(maxError, rate, firmness int64) {
	a, b := &p.sides[0], &p.sides[1]
	speed := b.speed().Sub(a.speed())
	if rate != 0 {
		speed = speed.Add(clampEach(p.apart, maxError).Times(rate).Add(qmath.Splat(qmath.Metre / 2)).Shr(qmath.MeasureBits))
	}
	total := clampEach(p.impulse.Sub(p.mass.Apply(clampEach(speed, 2*maxPart))).Scale(firmness), maxPart)
	change := total.Sub(p.impulse)
	p.impulse = total
	a.apply(change)
	b.apply(change)
}

func clampEach(v vec, limit int64) vec {
	return vec{X: qmath.Clamp(v.X, limit), Y: qmath.Clamp(v.Y, limit), Z: qmath.Clamp(v.Z, limit)}
}

// speed returns the velocity of the side's point.
func (s *pinSide) speed() vec {
	const round, shift = qmath.Metre / 2, qmath.MeasureBits
	v, w, r := s.velocity.Linear(), s.velocity.Angular(), &s.arm
	return vec{X: v.X + (w.Y*r.Z-w.Z*r.Y+round)>>shift, Y: v.Y + (w.Z*r.X-w.X*r.Z+round)>>shift, Z: v.Z + (w.X*r.Y-w.Y*r.X+round)>>shift}
}

func (s *pinSide) apply(impulse vec) {
	if s.share == 0 {
		return
	}
	const round, shift = qmath.Metre / 2, qmath.MeasureBits
	x, y, z, w := &s.turn[0], &s.turn[1], &s.turn[2], s.velocity.Angular()
	s.velocity.Set(s.velocity.Linear().Add(impulse.Scale(s.share)), vec{
		X: w.X + (x.X*impulse.X+y.X*impulse.Y+z.X*impulse.Z+round)>>shift,
		Y: w.Y + (x.Y*impulse.X+y.Y*impulse.Y+z.Y*impulse.Z+round)>>shift,
		Z: w.Z + (x.Z*impulse.X+y.Z*impulse.Y+z.Z*impulse.Z+round)>>shift,
	})
}
