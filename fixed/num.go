package fixed

import (
	"math"
	"math/bits"
	"runtime"
)

// Num is a Q32.32 number: a count of 2⁻³². Go's own +, -, and comparisons work
// on it, and so do * and / with a plain integer on the right. A bare constant
// is a raw count: write 2*One, not 2.
type Num int64

// FracBits is the number of bits after the binary point.
const FracBits = 32

// Common values, each the nearest Num.
const (
	Epsilon Num = 1 // the step between neighbours, or one ULP
	One     Num = 1 << FracBits
	Half        = One / 2
	Two         = One * 2

	Pi     Num = 13493037705
	TwoPi  Num = 26986075409
	HalfPi Num = 6746518852
	E      Num = 11674931555

	MaxNum Num = math.MaxInt64 // just under 2,147,483,648
	MinNum Num = math.MinInt64 // −2,147,483,648
)

// FromInt returns n, which wraps if it does not fit 32 bits.
func FromInt(n int) Num { return Num(n) << FracBits }

// Ratio returns numerator ÷ denominator, as Div does.
func Ratio(numerator, denominator int64) Num { return Num(numerator).Div(Num(denominator)) }

// FromFloat returns the Num nearest to f, the same on every platform. NaN gives
// 0, and what is out of range gives MaxNum or MinNum.
func FromFloat(f float64) Num {
	n, _ := FromFloatChecked(f)
	return n
}

// FromFloatChecked is FromFloat, and reports whether f was in range.
func FromFloatChecked(f float64) (n Num, ok bool) {
	switch scaled := math.Round(f * (1 << FracBits)); {
	case math.IsNaN(scaled):
		return 0, false
	case scaled >= 1<<63:
		return MaxNum, false
	case scaled < -1<<63:
		return MinNum, false
	default:
		return Num(scaled), true
	}
}

// Float returns the nearest float64, which is exact below 2²¹ in size.
func (a Num) Float() float64 {
	// The outer conversion keeps the scaling from being fused with a caller's sum.
	return float64(float64(a) / (1 << FracBits))
}

// Int returns the whole part, truncated toward zero.
func (a Num) Int() int { return int(a / One) }

// Add returns a + b, wrapping on overflow.
func (a Num) Add(b Num) Num { return a + b }

// Sub returns a − b, wrapping on overflow.
func (a Num) Sub(b Num) Num { return a - b }

// Mul returns a × b, truncated toward zero and wrapping on overflow.
func (a Num) Mul(b Num) Num {
	x, y, sign := uint64(max(a, -a)), uint64(max(b, -b)), (a^b)>>63
	if noWideArithmetic {
		const low = 1<<FracBits - 1
		return Num((x>>FracBits)*y+(x&low)*(y>>FracBits)+(x&low)*(y&low)>>FracBits) ^ sign - sign
	}
	hi, lo := bits.Mul64(x, y)
	return Num(hi<<FracBits|lo>>FracBits) ^ sign - sign
}

// noWideArithmetic is set where 128-bit products and quotients are slow library calls.
// Mul and Div then reach the same bits by other means.
const noWideArithmetic = runtime.GOARCH == "wasm"

// Div returns a ÷ b, truncated toward zero. Overflow and division by zero give
// MaxNum or MinNum by the result's sign, and 0 ÷ 0 gives 0.
func (a Num) Div(b Num) Num {
	if noWideArithmetic {
		return a.divByEstimate(b)
	}
	quotient, _ := a.DivChecked(b)
	return quotient
}

// divByEstimate is Div. For all but huge numbers, a float64 quotient is within 1 of the true one, and the remainder tells which.
func (a Num) divByEstimate(b Num) Num {
	n, d, sign := int64(a.Abs()), int64(b.Abs()), (a^b)>>63
	if n < 0 || d>>62 != 0 || n>>(50-FracBits) >= d {
		quotient, _ := a.DivChecked(b)
		return quotient
	}
	q := int64(float64(n) / float64(d) * (1 << FracBits))
	rest := n<<FracBits - q*d
	return Num(q+rest>>63-(d-1-rest)>>63) ^ sign - sign
}

// AddChecked is Add, and reports whether the sum fitted.
func (a Num) AddChecked(b Num) (sum Num, ok bool) {
	sum = a + b
	return sum, (sum^a)&(sum^b) >= 0
}

// SubChecked is Sub, and reports whether the difference fitted.
func (a Num) SubChecked(b Num) (difference Num, ok bool) {
	difference = a - b
	return difference, (a^b)&(a^difference) >= 0
}

// MulChecked is Mul, and reports whether the product fitted.
func (a Num) MulChecked(b Num) (product Num, ok bool) {
	hi, lo := bits.Mul64(a.magnitude(), b.magnitude())
	_, ok = signed(hi<<FracBits|lo>>FracBits, a^b < 0)
	return a.Mul(b), ok && hi>>FracBits == 0
}

// DivChecked is Div, and reports whether b was not zero and the quotient fitted.
func (a Num) DivChecked(b Num) (quotient Num, ok bool) {
	n, d := a.magnitude(), b.magnitude()
	q := uint64(math.MaxUint64)
	if n>>FracBits < d {
		q, _ = bits.Div64(n>>FracBits, n<<FracBits, d)
	} else if n == 0 {
		return 0, false
	}
	return signed(q, a^b < 0)
}

// magnitude is |a|, which unlike Abs holds that of MinNum.
func (a Num) magnitude() uint64 { return uint64(max(a, -a)) }

// signed gives a magnitude its sign, saturating if it does not fit.
func signed(magnitude uint64, negative bool) (n Num, ok bool) {
	if negative {
		return -Num(min(magnitude, 1<<63)), magnitude <= 1<<63
	}
	return Num(min(magnitude, 1<<63-1)), magnitude < 1<<63
}

// Abs returns |a|. Like -a, it wraps at MinNum.
func (a Num) Abs() Num { return max(a, -a) }

// Sign returns -One, 0 or One.
func (a Num) Sign() Num { return a.Clamp(-1, 1) * One }

// Min returns the lesser of a and b.
func (a Num) Min(b Num) Num { return min(a, b) }

// Max returns the greater of a and b.
func (a Num) Max(b Num) Num { return max(a, b) }

// Clamp returns the value nearest to a from low to high.
func (a Num) Clamp(low, high Num) Num { return min(max(a, low), high) }

// Lerp returns the value that is the share t of the way from a to b, however far
// apart they are. It wraps only if that value does not fit.
func (a Num) Lerp(b, t Num) Num {
	hi, lo := bits.Mul64(uint64(max(a, b)-min(a, b)), t.magnitude())
	step := Num(hi<<FracBits | lo>>FracBits)
	if (b < a) != (t < 0) {
		return a - step
	}
	return a + step
}

// Floor returns the greatest whole number that is at most a.
func (a Num) Floor() Num { return a &^ (One - 1) }

// Ceil returns the least whole number that is at least a, wrapping on overflow.
func (a Num) Ceil() Num { return (a + One - 1).Floor() }

// Round returns the nearest whole number, with halves away from zero, wrapping
// on overflow.
func (a Num) Round() Num { return (a + Half + a>>63).Floor() }
