package fixed

import (
	"math/big"
	"testing"
)

// The oracles work in math/big with 256 bits, by plain series.

func exact(a Num) *big.Float {
	f := new(big.Float).SetPrec(256).SetInt64(int64(a))
	return f.SetMantExp(f, -FracBits)
}

func whole(n int) *big.Float              { return exact(FromInt(n)) }
func add(a, b *big.Float) *big.Float      { return new(big.Float).Add(a, b) }
func subtract(a, b *big.Float) *big.Float { return new(big.Float).Sub(a, b) }
func multiply(a, b *big.Float) *big.Float { return new(big.Float).Mul(a, b) }
func divide(a, b *big.Float) *big.Float   { return new(big.Float).Quo(a, b) }
func root(a *big.Float) *big.Float        { return new(big.Float).Sqrt(a) }
func size(a *big.Float) *big.Float        { return new(big.Float).Abs(a) }
func scaled(a *big.Float, n int) *big.Float {
	return new(big.Float).SetMantExp(a, n)
}

func negligible(term *big.Float) bool { return term.Sign() == 0 || term.MantExp(nil) < -200 }

// oddSeries returns x + ratio·x³/3 + ratio²·x⁵/5 + …: atan for −1, atanh for 1.
func oddSeries(x *big.Float, ratio int) *big.Float {
	sum, step := whole(0), multiply(multiply(x, x), whole(ratio))
	for n, power := 1, x; !negligible(power); n, power = n+2, multiply(power, step) {
		sum = add(sum, divide(power, whole(n)))
	}
	return sum
}

func bigAtan(x *big.Float) *big.Float {
	for range 3 {
		x = divide(x, add(whole(1), root(add(whole(1), multiply(x, x)))))
	}
	return scaled(oddSeries(x, -1), 3)
}

var (
	bigPi  = scaled(bigAtan(whole(1)), 2)
	bigLn2 = scaled(oddSeries(divide(whole(1), whole(3)), 1), 1)
)

func bigAtan2(y, x *big.Float) *big.Float {
	switch {
	case x.Sign() == 0:
		return multiply(scaled(bigPi, -1), whole(y.Sign()))
	case x.Sign() > 0:
		return bigAtan(divide(y, x))
	case y.Sign() < 0:
		return subtract(bigAtan(divide(y, x)), bigPi)
	default:
		return add(bigAtan(divide(y, x)), bigPi)
	}
}

// taylor returns the sums of xⁿ/n! for n mod 4 = 0, 1, 2 and 3.
func taylor(x *big.Float) [4]*big.Float {
	sums := [4]*big.Float{whole(0), whole(0), whole(0), whole(0)}
	for n, term := 0, whole(1); !negligible(term); n, term = n+1, divide(multiply(term, x), whole(n+1)) {
		sums[n%4] = add(sums[n%4], term)
	}
	return sums
}

func bigSinCos(x *big.Float) (sin, cos *big.Float) {
	turns, _ := divide(x, scaled(bigPi, 1)).Int64()
	sums := taylor(subtract(x, multiply(scaled(bigPi, 1), whole(int(turns)))))
	return subtract(sums[1], sums[3]), subtract(sums[0], sums[2])
}

func bigExp(x *big.Float) *big.Float {
	if size(x).Cmp(whole(40)) > 0 {
		x = whole(40 * x.Sign())
	}
	sums := taylor(x)
	return add(add(sums[0], sums[1]), add(sums[2], sums[3]))
}

func bigLog(x *big.Float) *big.Float {
	m := new(big.Float)
	doublings := x.MantExp(m)
	series := oddSeries(divide(subtract(m, whole(1)), add(m, whole(1))), 1)
	return add(scaled(series, 1), multiply(bigLn2, whole(doublings)))
}

// within fails unless got is less than 1 ULP, plus a share of its size, from
// the true value saturated.
func within(t *testing.T, got Num, want *big.Float, share float64, call ...any) {
	t.Helper()
	if want.Cmp(exact(MaxNum)) > 0 {
		want = exact(MaxNum)
	} else if want.Cmp(exact(MinNum)) < 0 {
		want = exact(MinNum)
	}
	bound := add(exact(Epsilon), multiply(size(want), big.NewFloat(share)))
	if size(subtract(exact(got), want)).Cmp(bound) >= 0 {
		t.Fatalf("%v = %s, want %.34f", call, got.ExactString(), want)
	}
}

var edges = []Num{
	0, 1, -1, 2, 3, Half, -Half, One - 1, One, One + 1, -One, 1 - One, Two, -Two, 3 * One, HalfPi / 2,
	HalfPi, HalfPi + 1, -HalfPi, Pi, -Pi, TwoPi, E, 21*One + Half, 31 * One, 46341 * One,
	1 << 62, MaxNum - 1, MaxNum, MinNum + 1, MinNum,
}

// samples returns the edge cases, and n seeded numbers of every magnitude.
func samples(n int, seed uint64) []Num {
	r := NewRand(seed)
	all := append([]Num(nil), edges...)
	for range n {
		all = append(all, Num(r.Uint64())>>r.IntN(64))
	}
	return all
}

// pairs calls f with every two edge cases, and n more pairs.
func pairs(n int, f func(a, b Num)) {
	for _, a := range edges {
		for _, b := range edges {
			f(a, b)
		}
	}
	others := samples(n, 2)
	for i, a := range samples(n, 1) {
		f(a, others[i])
	}
}
