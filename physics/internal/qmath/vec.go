// Package qmath is the engine's working arithmetic: integers narrow enough
// that a product fits 64 bits, so a multiplication is one instruction.
//
// There are two scales. A measure (a length, speed or spin) has 20 fraction
// bits and stays below 8,192. A ratio (part of a direction or rotation) has 30.
// Multiplying anything by a ratio keeps its scale. Products round to nearest,
// because a bias would push every body the same way.
package qmath

import (
	"math/bits"

	"github.com/baton/baton/fixed"
)

// The two scales.
const (
	MeasureBits = 20
	RatioBits   = 30

	Metre      = 1 << MeasureBits
	Millimetre = Metre / 1000
	Unit       = 1 << RatioBits

	half       = Unit / 2
	measureGap = fixed.FracBits - MeasureBits
	ratioGap   = fixed.FracBits - RatioBits
)

// Mul multiplies x by a ratio.
func Mul(x, ratio int64) int64 { return (x*ratio + half) >> RatioBits }

// MulMeasure multiplies x by a measure.
func MulMeasure(x, measure int64) int64 { return (x*measure + Metre/2) >> MeasureBits }

// Fraction returns part/whole as a ratio held within 0 and 1.
func Fraction(part, whole int64) int64 {
	if whole < 0 {
		part, whole = -part, -whole
	}
	if part <= 0 {
		return 0
	}
	if part >= whole {
		return Unit
	}
	excess := max(bits.Len64(uint64(whole))-33, 0)
	return Div(part>>excess<<RatioBits, whole>>excess)
}

// ShortDiv returns n ÷ d, for n within ±2⁵³ and d not zero. Such a float64 quotient truncates to the
// exact one on every machine. It is several times quicker on many, and needs no call in WebAssembly.
func ShortDiv(n, d int64) int64 { return int64(float64(n) / float64(d)) }

// Div returns n ÷ d, for any n, and d above zero. It is exact for quotients within ±2⁵⁰.
func Div(n, d int64) int64 {
	sign := n >> 63
	n = n ^ sign - sign
	q := ShortDiv(n, d) // off by at most 1
	rest := n - q*d
	return (q + rest>>63 - (d-1-rest)>>63) ^ sign - sign
}

// Abs returns the magnitude of x.
func Abs(x int64) int64 { return max(x, -x) }

// Clamp holds x within ±limit.
func Clamp(x, limit int64) int64 { return max(-limit, min(x, limit)) }

// Measure rounds n to a measure.
func Measure(n fixed.Num) int64 { return (int64(n) + 1<<(measureGap-1)) >> measureGap }

// Ratio rounds n to a ratio.
func Ratio(n fixed.Num) int64 { return (int64(n) + 1<<(ratioGap-1)) >> ratioGap }

// MeasureNum widens a measure.
func MeasureNum(measure int64) fixed.Num { return fixed.Num(measure << measureGap) }

// RatioNum widens a ratio.
func RatioNum(ratio int64) fixed.Num { return fixed.Num(ratio << ratioGap) }

// Vec is a vector of measures or of ratios.
type Vec struct{ X, Y, Z int64 }

// Vec32 is a Vec packed for storage.
type Vec32 struct{ X, Y, Z int32 }

// Measures rounds v to measures.
func Measures(v fixed.Vec3) Vec { return Vec{Measure(v.X), Measure(v.Y), Measure(v.Z)} }

// MeasureVec3 widens a vector of measures.
func (v Vec) MeasureVec3() fixed.Vec3 {
	return fixed.Vec3{X: MeasureNum(v.X), Y: MeasureNum(v.Y), Z: MeasureNum(v.Z)}
}

// RatioVec3 widens a vector of ratios.
func (v Vec) RatioVec3() fixed.Vec3 {
	return fixed.Vec3{X: RatioNum(v.X), Y: RatioNum(v.Y), Z: RatioNum(v.Z)}
}

// Pack narrows v, whose parts must fit.
func (v Vec) Pack() Vec32 { return Vec32{int32(v.X), int32(v.Y), int32(v.Z)} }

// Vec unpacks v.
func (v Vec32) Vec() Vec { return Vec{int64(v.X), int64(v.Y), int64(v.Z)} }

// Add returns v + w.
func (v Vec) Add(w Vec) Vec { return Vec{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v − w.
func (v Vec) Sub(w Vec) Vec { return Vec{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Neg returns −v.
func (v Vec) Neg() Vec { return Vec{-v.X, -v.Y, -v.Z} }

// Abs returns the magnitude of each part.
func (v Vec) Abs() Vec { return Vec{max(v.X, -v.X), max(v.Y, -v.Y), max(v.Z, -v.Z)} }

// Min returns the lesser of each part.
func (v Vec) Min(w Vec) Vec { return Vec{min(v.X, w.X), min(v.Y, w.Y), min(v.Z, w.Z)} }

// Max returns the greater of each part.
func (v Vec) Max(w Vec) Vec { return Vec{max(v.X, w.X), max(v.Y, w.Y), max(v.Z, w.Z)} }

// Splat returns the vector whose parts are all x.
func Splat(x int64) Vec { return Vec{x, x, x} }

// Over divides v by a whole number.
func (v Vec) Over(n int64) Vec { return Vec{v.X / n, v.Y / n, v.Z / n} }

// Times multiplies v by a whole number.
func (v Vec) Times(n int64) Vec { return Vec{v.X * n, v.Y * n, v.Z * n} }

// Shr divides v by 2ⁿ, rounding down.
func (v Vec) Shr(n uint) Vec { return Vec{v.X >> n, v.Y >> n, v.Z >> n} }

// Scale returns v × s, where one of them holds ratios.
func (v Vec) Scale(s int64) Vec {
	return Vec{(v.X*s + half) >> RatioBits, (v.Y*s + half) >> RatioBits, (v.Z*s + half) >> RatioBits}
}

// ScaleMeasure returns v times a measure.
func (v Vec) ScaleMeasure(s int64) Vec {
	return Vec{MulMeasure(v.X, s), MulMeasure(v.Y, s), MulMeasure(v.Z, s)}
}

// Dot returns v · w, where one of them holds ratios.
func (v Vec) Dot(w Vec) int64 { return (v.X*w.X + v.Y*w.Y + v.Z*w.Z + half) >> RatioBits }

// WideDot returns v · w with the fraction bits of both.
func (v Vec) WideDot(w Vec) int64 { return v.X*w.X + v.Y*w.Y + v.Z*w.Z }

// Cross returns v × w, where one of them holds ratios.
func (v Vec) Cross(w Vec) Vec {
	return Vec{
		(v.Y*w.Z - v.Z*w.Y + half) >> RatioBits,
		(v.Z*w.X - v.X*w.Z + half) >> RatioBits,
		(v.X*w.Y - v.Y*w.X + half) >> RatioBits,
	}
}

// WideCross returns v × w with the fraction bits of both.
func (v Vec) WideCross(w Vec) Vec {
	return Vec{v.Y*w.Z - v.Z*w.Y, v.Z*w.X - v.X*w.Z, v.X*w.Y - v.Y*w.X}
}

// CrossMeasure returns v × w for two vectors of measures.
func (v Vec) CrossMeasure(w Vec) Vec { return v.WideCross(w).Add(Splat(Metre / 2)).Shr(MeasureBits) }

// Lerp returns the point that lies the ratio t of the way from v to w.
func (v Vec) Lerp(w Vec, t int64) Vec { return v.Add(w.Sub(v).Scale(t)) }

// At returns part 0, 1 or 2.
func (v Vec) At(axis int) int64 {
	switch axis {
	case 0:
		return v.X
	case 1:
		return v.Y
	}
	return v.Z
}

// Along returns the vector whose only part, on the given axis, is x.
func Along(axis int, x int64) Vec {
	switch axis {
	case 0:
		return Vec{X: x}
	case 1:
		return Vec{Y: x}
	}
	return Vec{Z: x}
}

// Bound is a quick estimate of the length: never less, and at most 23% more.
func (v Vec) Bound() int64 {
	x, y, z := max(v.X, -v.X), max(v.Y, -v.Y), max(v.Z, -v.Z)
	return (x + y + z + max(x, y, z) + 1) >> 1
}

// Len returns the length of v.
func (v Vec) Len() int64 {
	_, length := v.Normalize()
	return length
}

// Limit shortens v to the given length if it is longer.
func (v Vec) Limit(length int64) Vec {
	if v.Bound() <= length {
		return v
	}
	direction, actual := v.Normalize()
	if actual <= length {
		return v
	}
	return direction.Scale(length)
}

// Perpendicular returns a direction at right angles to the direction v.
func (v Vec) Perpendicular() Vec {
	// Duff et al., "Building an Orthonormal Basis, Revisited", with y as the pole.
	if v.Y < 0 {
		v = v.Neg()
	}
	k := Div(v.X<<RatioBits, Unit+v.Y&(2*Unit-1))
	return Vec{Unit - Mul(v.X, k), -v.X, -Mul(v.Z, k)}
}
