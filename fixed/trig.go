package fixed

import "math/bits"

// The series below run in unsigned Q0.64 and round once, at the end.
const (
	turnsPerRadianHigh = 0x28be60db9391054a // 1/2π, to 128 bits
	turnsPerRadianLow  = 0x7f09d5f47d4d3770
	quarterPi64        = 0xc90fdaa22168c234
	almostOne64        = 1<<64 - 1
)

// Sin returns the sine of a radians, within 1 ULP for every a.
func (a Num) Sin() Num {
	sin, _ := a.SinCos()
	return sin
}

// Cos returns the cosine of a radians, within 1 ULP for every a.
func (a Num) Cos() Num {
	_, cos := a.SinCos()
	return cos
}

// SinCos returns Sin and Cos for the price of one.
func (a Num) SinCos() (sin, cos Num) {
	s, c, sinSign, cosSign := a.sinCos64()
	return round64(s) * sinSign, round64(c) * cosSign
}

// Tan returns the tangent of a radians. It is within 1 ULP up to 10,000 in
// size, and within 2⁻²⁸ of its own size beyond. Overflow saturates.
func (a Num) Tan() Num {
	s, c, sinSign, cosSign := a.sinCos64()
	size := uint64(almostOne64)
	if s>>FracBits < c {
		var rest uint64
		size, rest = bits.Div64(s>>FracBits, s<<FracBits, c)
		if rest > c/2 && size < almostOne64 {
			size++
		}
	}
	tan, _ := signed(size, sinSign != cosSign)
	return tan
}

func round64(x uint64) Num { return Num(x>>31+1) >> 1 }

// sinCos64 returns the sizes of the sine and cosine in Q0.64, and their signs as ±1.
func (a Num) sinCos64() (sin, cos uint64, sinSign, cosSign Num) {
	// Counting in turns makes the reduction exact: whole turns overflow away.
	hi, lo := bits.Mul64(a.magnitude(), turnsPerRadianHigh)
	turns := wide{hi, lo}.plus(wide{0, mulHigh(a.magnitude(), turnsPerRadianLow)})
	octant := turns.hi >> 29 & 7
	within := turns.hi<<35 | turns.lo>>29
	if octant&1 != 0 {
		within = ^within
	}
	x := mulHigh(within, quarterPi64)
	xx := mulHigh(x, x)
	sin = x - mulHigh(x, alternating(xx, sinTerms[:]))
	cos = almostOne64 - alternating(xx, cosTerms[:])
	if (octant+1)&2 != 0 {
		sin, cos = cos, sin
	}
	return sin, cos, (1 - Num(octant&4)/2) * (a>>63 | 1), 1 - Num((octant+2)&4)/2
}

// alternating returns t₀x − t₁x² + t₂x³ − … in Q0.64, for shrinking terms.
func alternating(x uint64, terms []uint64) (sum uint64) {
	for i := len(terms) - 1; i >= 0; i-- {
		sum = mulHigh(x, terms[i]-sum)
	}
	return sum
}

var (
	sinTerms = [...]uint64{ // 1/3!, 1/5!, …
		1 << 64 / 6, 1 << 64 / 120, 1 << 64 / 5040, 1 << 64 / 362880, 1 << 64 / 39916800,
		1 << 64 / 6227020800, 1 << 64 / 1307674368000,
	}
	cosTerms = [...]uint64{ // 1/2!, 1/4!, …
		1 << 64 / 2, 1 << 64 / 24, 1 << 64 / 720, 1 << 64 / 40320, 1 << 64 / 3628800,
		1 << 64 / 479001600, 1 << 64 / 87178291200,
	}
	atanTerms = [...]uint64{
		1 << 64 / 3, 1 << 64 / 5, 1 << 64 / 7, 1 << 64 / 9, 1 << 64 / 11, 1 << 64 / 13,
		1 << 64 / 15, 1 << 64 / 17, 1 << 64 / 19, 1 << 64 / 21, 1 << 64 / 23, 1 << 64 / 25,
	}
)

// Atan2 returns the angle of the point (x, a) from the x axis, from −π to π and
// within 1 ULP. The origin gives 0.
func (a Num) Atan2(x Num) Num {
	if a == 0 && x == 0 {
		return 0
	}
	const quarterPi = quarterPi64 >> 2 // angles here are in Q2.62
	rise, run := a.magnitude(), x.magnitude()
	var angle uint64
	if rise <= run {
		angle = atan64(rise, run) >> 2
	} else {
		angle = 2*quarterPi - atan64(run, rise)>>2
	}
	if x < 0 {
		angle = 4*quarterPi - angle
	}
	return Num((angle+1<<29)>>30) * (a>>63 | 1)
}

// atan64 returns atan(rise/run) in Q0.64, for rise ≤ run.
func atan64(rise, run uint64) uint64 {
	if rise == run {
		return quarterPi64
	}
	const tanEighthPi = 0x6a09e667f3bcc908
	x, _ := bits.Div64(rise, 0, run)
	folded := x > tanEighthPi // where the series gets slow, measure back from π/4
	if folded {
		x, _ = bits.Div64(run-rise, 0, run+rise)
	}
	angle := x - mulHigh(x, alternating(mulHigh(x, x), atanTerms[:]))
	if folded {
		return quarterPi64 - angle
	}
	return angle
}

// Atan returns the angle whose tangent is a, within 1 ULP.
func (a Num) Atan() Num { return a.Atan2(One) }

// Asin returns the angle whose sine is a, within 1 ULP. a is clamped to ±1.
func (a Num) Asin() Num {
	given, other := a.legs()
	return given.Atan2(other)
}

// Acos returns the angle whose cosine is a, within 1 ULP. a is clamped to ±1.
func (a Num) Acos() Num {
	given, other := a.legs()
	return other.Atan2(given)
}

// legs returns a and √(1−a²), both times 2¹⁶ for the sake of precision.
func (a Num) legs() (given, other Num) {
	a = a.Clamp(-One, One)
	hi, lo := bits.Mul64(uint64(One-a)<<16, uint64(One+a)<<16)
	return a << 16, wide{hi, lo}.sqrt()
}
