// Package solver finds the impulses that keep bodies apart and joints together.
//
// It takes soft substeps, as Box2D v3 does. Contacts are solved four at a time
// in 32-bit lanes, by AVX2 or by Go code that gives the same bits.
//
// Masses span nine orders of magnitude, more than 32 bits can hold with any
// precision. So an impulse is stored divided by its pair's reduced mass, which
// makes it a speed, and each body takes its share of it: a number from 0 to 1.
package solver

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
)

type vec = qmath.Vec

// maxPart bounds each part of a velocity within a step, so that differences fit 32 bits.
const maxPart = 1000 * qmath.Metre

// twin is two numbers that share one 64-bit lane.
type twin struct{ a, b int32 }

// Twist is a linear and an angular velocity, in measures.
type Twist struct {
	parts [3]twin // a is linear, b angular
	_     twin
}

// Linear returns the linear velocity.
func (t *Twist) Linear() qmath.Vec {
	return vec{X: int64(t.parts[0].a), Y: int64(t.parts[1].a), Z: int64(t.parts[2].a)}
}

// Angular returns the angular velocity.
func (t *Twist) Angular() qmath.Vec {
	return vec{X: int64(t.parts[0].b), Y: int64(t.parts[1].b), Z: int64(t.parts[2].b)}
}

// Set sets both velocities.
func (t *Twist) Set(linear, angular vec) {
	t.parts[0] = twin{int32(qmath.Clamp(linear.X, maxPart)), int32(qmath.Clamp(angular.X, maxPart))}
	t.parts[1] = twin{int32(qmath.Clamp(linear.Y, maxPart)), int32(qmath.Clamp(angular.Y, maxPart))}
	t.parts[2] = twin{int32(qmath.Clamp(linear.Z, maxPart)), int32(qmath.Clamp(angular.Z, maxPart))}
}

// Body is what the solver changes of a body. It fills one cache line.
type Body struct {
	Velocity Twist // of the centre of mass
	moved    Twist // the velocity with which the last substep moved it
}

// Course is what a body gains in each substep, and how far it has gone.
type Course struct {
	Gain Twist
	// Linear and Angular sum the velocities of the substeps so far.
	Linear, Angular vec
}

func accelerateGo(bodies []Body, courses []Course) {
	add := func(v, gain twin) twin {
		return twin{max(-maxPart, min(v.a, maxPart)) + gain.a, max(-maxPart, min(v.b, maxPart)) + gain.b}
	}
	for i := range bodies {
		v, gain := &bodies[i].Velocity.parts, &courses[i].Gain.parts
		v[0], v[1], v[2] = add(v[0], gain[0]), add(v[1], gain[1]), add(v[2], gain[2])
	}
}

func advanceGo(bodies []Body, courses []Course) {
	for i := range bodies {
		b, c := &bodies[i], &courses[i]
		b.moved = b.Velocity
		c.Linear, c.Angular = c.Linear.Add(b.Velocity.Linear()), c.Angular.Add(b.Velocity.Angular())
	}
}

// InertiaBits is the number of fraction bits in an InverseInertia.
const InertiaBits = 24

// InverseInertia is a body's inverse inertia times its mass, in 1/m²: a symmetric matrix.
type InverseInertia struct{ XX, YY, ZZ, XY, XZ, YZ int64 }

func (g *InverseInertia) setScaled(from *InverseInertia, share int64) {
	g.XX, g.YY, g.ZZ = from.XX*share>>qmath.MeasureBits, from.YY*share>>qmath.MeasureBits, from.ZZ*share>>qmath.MeasureBits
	g.XY, g.XZ, g.YZ = from.XY*share>>qmath.MeasureBits, from.XZ*share>>qmath.MeasureBits, from.YZ*share>>qmath.MeasureBits
}

// apply returns the spin, for a unit of impulse over mass, that a lever gives.
func (g *InverseInertia) apply(lever vec) vec {
	return g.wideApply(lever).Add(qmath.Splat(1 << InertiaBits >> 1)).Shr(InertiaBits)
}

// wideApply is apply with the fraction bits of both.
func (g *InverseInertia) wideApply(v vec) vec {
	return vec{X: g.XX*v.X + g.XY*v.Y + g.XZ*v.Z, Y: g.XY*v.X + g.YY*v.Y + g.YZ*v.Z, Z: g.XZ*v.X + g.YZ*v.Y + g.ZZ*v.Z}
}

// Mat3 widens g.
func (g *InverseInertia) Mat3() fixed.Mat3 {
	column := func(x, y, z int64) fixed.Vec3 {
		const gap = fixed.FracBits - InertiaBits
		return fixed.Vec3{X: fixed.Num(x << gap), Y: fixed.Num(y << gap), Z: fixed.Num(z << gap)}
	}
	return fixed.Mat3{X: column(g.XX, g.XY, g.XZ), Y: column(g.XY, g.YY, g.YZ), Z: column(g.XZ, g.YZ, g.ZZ)}
}

// Mass says how a body yields to impulses. The zero value does not yield.
type Mass struct {
	Inverse        fixed.Num
	InverseInertia InverseInertia // in the world's axes
	Locked         Axes           // those that it cannot move along
}

// Softness makes a constraint act as a damped spring.
type Softness struct {
	// Recovery is the part of an error that is mended in one substep.
	Recovery fixed.Num
	// Firmness scales each impulse, and the rest of the accumulated impulse leaks away.
	Firmness fixed.Num
}

// NewSoftness returns the spring that makes the given part of a cycle in one substep.
func NewSoftness(cycles, dampingRatio fixed.Num) Softness {
	angle := fixed.TwoPi.Mul(cycles)
	damped := 2*dampingRatio + angle
	stiffness := angle.Mul(damped)
	return Softness{Recovery: angle.Div(damped), Firmness: stiffness.Div(fixed.One + stiffness)}
}
