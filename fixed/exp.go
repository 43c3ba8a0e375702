package fixed

import "math/bits"

// A logarithm is held in Q7.57, which covers those of all positive Nums.
const (
	logBits  = 57
	logExtra = logBits - FracBits
	ln2      = 0x162e42fefa39ef3
	// Beyond ±logLimit, a power is out of range or rounds to zero.
	logLimit = 32 * One
)

// Log returns the natural logarithm, within 1 ULP, or MinNum if a is not above zero.
func (a Num) Log() Num {
	if a <= 0 {
		return MinNum
	}
	return Num(log57(uint64(a))+1<<(logExtra-1)) >> logExtra
}

// Exp returns e to the power a, within 1 ULP plus 2⁻⁵¹ of the result. Overflow
// saturates.
func (a Num) Exp() Num { return exp57(int64(a.Clamp(-logLimit, logLimit)) << logExtra) }

// Pow returns a to the power b, within 1 ULP plus (1+|b|)×2⁻⁵¹ of the result.
// Overflow saturates. Anything to the power 0 is One, 0 to a negative power is
// MaxNum, and a negative number to a fractional power is 0.
func (a Num) Pow(b Num) Num {
	switch {
	case b == 0:
		return One
	case a == 0 && b < 0:
		return MaxNum
	case a == 0, a < 0 && b != b.Floor():
		return 0
	}
	// Num's product drops 32 bits, which leaves this one in Q7.57 again.
	base := Num(log57(a.magnitude()))
	exponent, ok := base.MulChecked(b)
	if !ok {
		exponent = MaxNum * ((base^b)>>63 | 1)
	}
	power := exp57(int64(exponent.Clamp(-logLimit<<logExtra, logLimit<<logExtra)))
	switch {
	case a > 0 || b&One == 0:
		return power
	case power == MaxNum:
		return MinNum
	default:
		return -power
	}
}

// log57 returns the logarithm of a raw count that is not zero.
func log57(raw uint64) int64 {
	// With raw = m × 2ᵏ and z = (m−1)/(m+1), ln m = 2(z + z³/3 + z⁵/5 + …).
	const one = 1 << 62
	zeros := bits.LeadingZeros64(raw)
	m := raw << zeros >> 1
	z, _ := bits.Div64(m-one, 0, m+one)
	zz := mulHigh(z, z)
	var sum uint64
	for n := 37; n > 1; n -= 2 {
		sum = mulHigh(zz, reciprocals[n]+sum)
	}
	return int64(31-zeros)*ln2 + int64((z+mulHigh(z, sum))>>(64-logBits-1))
}

func exp57(x int64) Num {
	doublings, rest := x/ln2, x%ln2
	if rest < 0 {
		doublings, rest = doublings-1, rest+ln2
	}
	if doublings >= 31 {
		return MaxNum
	}
	// eʳ = 1 + r(1 + r/2(1 + r/3(…))), in Q2.62.
	const one = 1 << 62
	r := uint64(rest) << (64 - logBits)
	sum := uint64(one)
	for n := 17; n > 1; n-- {
		sum = one + mulHigh(mulHigh(r, reciprocals[n]), sum)
	}
	sum = one + mulHigh(r, sum)
	return Num(min((sum<<1>>(30-doublings)+1)>>1, uint64(MaxNum)))
}

// reciprocals[n] is 1/n in Q0.64.
var reciprocals = func() (table [38]uint64) {
	for n := 1; n < len(table); n++ {
		table[n] = almostOne64 / uint64(n)
	}
	return table
}()
