package fixed

import "math/bits"

// Sqrt returns √a rounded down, or 0 if a is not above zero.
func (a Num) Sqrt() Num {
	if a <= 0 {
		return 0
	}
	return wide{uint64(a) >> FracBits, uint64(a) << FracBits}.sqrt()
}

// wide is an unsigned 128-bit number. Lengths are summed in it, so that they
// neither overflow nor vanish where their squares would.
type wide struct{ hi, lo uint64 }

func square(n uint64) wide {
	hi, lo := bits.Mul64(n, n)
	return wide{hi, lo}
}

func (w wide) plus(v wide) wide {
	lo, carry := bits.Add64(w.lo, v.lo, 0)
	return wide{w.hi + v.hi + carry, lo}
}

func (w wide) less(v wide) bool {
	_, borrow := bits.Sub64(w.lo, v.lo, 0)
	_, borrow = bits.Sub64(w.hi, v.hi, borrow)
	return borrow != 0
}

// sqrt returns ⌊√w⌋ as a raw count, at most MaxNum.
func (w wide) sqrt() Num {
	if w.hi >= 1<<62 {
		return MaxNum
	}
	if w == (wide{}) {
		return 0
	}
	mantissa, halfShift := w.normalize()
	root := mulHigh(mantissa, inverseRoot(mantissa)) << 1 >> (halfShift - 1)
	for w.less(square(root)) {
		root--
	}
	for !w.less(square(root + 1)) {
		root++
	}
	return Num(root)
}

// normalize returns the top 64 bits of w × 4^halfShift, of which one of the
// first two is set. w is not zero.
func (w wide) normalize() (mantissa uint64, halfShift uint) {
	if w.hi == 0 {
		shift := uint(bits.LeadingZeros64(w.lo)) &^ 1
		return w.lo << shift, 32 + shift/2
	}
	shift := uint(bits.LeadingZeros64(w.hi)) &^ 1
	return w.hi<<shift | w.lo>>(64-shift), shift / 2
}

// inverseRoot returns 1/√m in Q2.62, good to 57 bits, for m in Q0.64 from ¼ up.
// Newton's method needs no division in this form.
func inverseRoot(m uint64) uint64 {
	y := uint64(inverseRootSeeds[m>>55]) << 48
	y = mulHigh(y, 3<<60-mulHigh(m, mulHigh(y, y))) << 3
	y = mulHigh(y, 3<<60-mulHigh(m, mulHigh(y, y))) << 3
	return mulHigh(y, 3<<60-mulHigh(m, mulHigh(y, y))) << 3
}

// inverseRootSeeds[i] is 1/√((i+½)/512) in Q2.14.
var inverseRootSeeds = func() (seeds [512]uint16) {
	y := uint64(1 << 15)
	for i := uint64(128); i < 512; i++ {
		for y*y*(2*i+1) > 1<<38 {
			y--
		}
		seeds[i] = uint16(y)
	}
	return seeds
}()

func mulHigh(a, b uint64) uint64 {
	hi, _ := bits.Mul64(a, b)
	return hi
}

// unitScale divides the parts of a vector by its length.
type unitScale struct {
	inverse   uint64
	halfShift uint
}

// scaleToUnit takes a vector's squared length, which is not zero.
func scaleToUnit(lengthSquared wide) unitScale {
	mantissa, halfShift := lengthSquared.normalize()
	return unitScale{inverseRoot(mantissa), halfShift}
}

// of rounds to nearest, so that an axis normalises to exactly One.
func (s unitScale) of(part Num) Num {
	size := Num(mulHigh(part.magnitude()<<s.halfShift, s.inverse)+1<<29) >> 30
	sign := part >> 63
	return size ^ sign - sign
}
