package compress

import (
	"math"

	"github.com/baton/baton/compress/internal/entropy"
)

// fraction is the number of fractional bits in a predicted number of steps.
const fraction = entropy.Fraction

// rateBits is the number of fractional bits in the conversions of units.
const rateBits = 16

// units is a Format in the integers that prediction uses.
type units struct {
	posesOnly bool
	longest   int64 // the most ticks that motion is extrapolated over

	up     vec   // a signed unit vector along the axis that gravity mostly opposes
	upAxis uint8 // that axis

	fall, pull vec   // gravity in position steps a tick², and velocity steps a tick
	travel     int64 // position steps a tick at one velocity step
	twist      int64 // the turn in a tick at one spin step, with 8 more fractional bits
	roll       int64 // velocity steps at one spin step, one position step from the axis, with 8 more

	rotationStep int64 // with unitBits + 20 fractional bits
	rotationOne  int64 // steps in 1, with 8 fractional bits
}

// newUnits only multiplies and divides floats. Those round alike everywhere.
func newUnits(f Format) units {
	integer := func(value float64, bits int) int64 {
		rounded, _ := roundWithin(math.Ldexp(value, bits), 1<<52)
		return rounded
	}
	rate, one := float64(f.TickRate), float64(f.rotations().top())*math.Sqrt2
	u := units{
		posesOnly: f.PosesOnly, longest: 2 * int64(f.TickRate), upAxis: 1,
		rotationStep: integer(1/one, unitBits+20), rotationOne: integer(one, 8),
	}
	var up, fall, pull [3]int64
	for axis, g := range f.Gravity {
		if math.Abs(g) > math.Abs(f.Gravity[u.upAxis]) {
			u.upAxis = uint8(axis)
		}
		fall[axis] = integer(g/rate/rate/f.PositionStep, rateBits)
		if !f.PosesOnly {
			pull[axis] = integer(g/rate/f.VelocityStep, rateBits)
		}
	}
	up[u.upAxis] = 1 - 2*int64(index(f.Gravity[u.upAxis] > 0))
	u.up, u.fall, u.pull = vecOf(&up), vecOf(&fall), vecOf(&pull)
	if !f.PosesOnly {
		u.travel = integer(f.VelocityStep/rate/f.PositionStep, rateBits+8)
		u.twist = integer(f.SpinStep/rate, unitBits-1+8)
		u.roll = integer(f.SpinStep*f.PositionStep/f.VelocityStep, rateBits+8)
	}
	return u
}

// depth returns how many baselines prediction uses. Without velocities, it takes
// several to tell motion from rounding noise.
func (u *units) depth() int {
	if u.posesOnly {
		return 7
	}
	return 2
}

// ticks returns the time from one record to a later one, within bounds.
func (u *units) ticks(from, to *record) int64 {
	return min(max(int64(to.tick-from.tick), 0), u.longest)
}

// level returns the horizontal part of v.
func (u *units) level(v vec) vec { return v.sub(u.up.scale(v.dot(u.up), 0)) }

// quat returns the quaternion that r stands for.
func (u *units) quat(r *Rotation) quat {
	v := vecOf(&r.Others).scale(u.rotationStep, 20)
	largest := isqrt(min(max(unit*unit-v.dot(v), 0), unit*unit))
	switch r.Largest {
	case 0:
		return quat{largest, v.x, v.y, v.z}
	case 1:
		return quat{v.x, largest, v.y, v.z}
	case 2:
		return quat{v.x, v.y, largest, v.z}
	}
	return quat{v.x, v.y, v.z, largest}
}

// rotationSteps converts from unitBits to steps with fraction bits.
func (u *units) rotationSteps(v vec) vec { return v.scale(u.rotationOne, unitBits+8-fraction) }
