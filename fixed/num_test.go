package fixed

import (
	"math"
	"math/big"
	"testing"
)

func raw(a Num) *big.Int { return big.NewInt(int64(a)) }

func wrapped(n *big.Int) Num {
	return Num(new(big.Int).And(n, new(big.Int).SetUint64(math.MaxUint64)).Uint64())
}

func TestArithmeticMatchesBig(t *testing.T) {
	pairs(50_000, func(a, b Num) {
		check := func(op string, plain Num, checked func(Num) (Num, bool), want Num, fits bool) {
			if got, ok := checked(b); got != want || plain != want || ok != fits {
				t.Fatalf("%d %s %d = %d, or checked %d, %t; want %d, %t", a, op, b, plain, got, ok, want, fits)
			}
		}
		n := new(big.Int).Add(raw(a), raw(b))
		check("+", a.Add(b), a.AddChecked, wrapped(n), n.IsInt64())
		n.Sub(raw(a), raw(b))
		check("-", a.Sub(b), a.SubChecked, wrapped(n), n.IsInt64())
		n.Quo(n.Mul(raw(a), raw(b)), raw(One))
		check("×", a.Mul(b), a.MulChecked, wrapped(n), n.IsInt64())

		saturated := map[int]Num{-1: MinNum, 1: MaxNum}
		if b == 0 {
			check("÷", a.Div(b), a.DivChecked, saturated[raw(a).Sign()], false)
		} else if n.Quo(n.Mul(raw(a), raw(One)), raw(b)); n.IsInt64() {
			check("÷", a.Div(b), a.DivChecked, wrapped(n), true)
		} else {
			check("÷", a.Div(b), a.DivChecked, saturated[n.Sign()], false)
		}
	})
}

func TestSqrtIsExact(t *testing.T) {
	for _, a := range samples(50_000, 3) {
		want := new(big.Int)
		if a > 0 {
			want.Sqrt(want.Lsh(raw(a), FracBits))
		}
		if got := a.Sqrt(); got != wrapped(want) {
			t.Fatalf("√%d = %d, want %d", a, got, want)
		}
	}
}

func TestRoundingToWholeNumbers(t *testing.T) {
	for _, f := range []float64{0, 0.25, 0.5, 0.75, 1, 1.5, 2.5, 1e6 + 0.5, 0x1p-32, 0.5 - 0x1p-32} {
		for _, f := range []float64{f, -f} {
			a := FromFloat(f)
			got := [...]float64{a.Floor().Float(), a.Ceil().Float(), a.Round().Float(), float64(a.Int()), a.Abs().Float()}
			if want := [...]float64{math.Floor(f), math.Ceil(f), math.Round(f), math.Trunc(f), math.Abs(f)}; got != want {
				t.Errorf("floor, ceil, round, int and abs of %v = %v, want %v", f, got, want)
			}
		}
	}
}

func TestFromFloatIsDefinedEverywhere(t *testing.T) {
	for _, c := range []struct {
		f    float64
		want Num
		ok   bool
	}{
		{math.Pi, Pi, true}, {2 * math.Pi, TwoPi, true}, {math.Pi / 2, HalfPi, true}, {math.E, E, true},
		{-0x1p31, MinNum, true}, {0x1p31, MaxNum, false}, {math.Inf(-1), MinNum, false}, {math.NaN(), 0, false},
	} {
		if got, ok := FromFloatChecked(c.f); got != c.want || ok != c.ok {
			t.Errorf("FromFloatChecked(%v) = %v, %t; want %v, %t", c.f, got, ok, c.want, c.ok)
		}
	}
}

func TestLerpSpansTheWholeRange(t *testing.T) {
	const far = 2_000_000_000 * One
	for _, c := range [][4]Num{{-far, far, Half, 0}, {far, -far, One / 4, far / 2}, {MinNum, MaxNum, One, MaxNum}, {One, Two, -Two, -One}, {0, -3, Half, -1}} {
		a, b, share, want := c[0], c[1], c[2], c[3]
		got := [...]Num{a.Lerp(b, share), Vec2{Y: a}.Lerp(Vec2{Y: b}, share).Y, Vec3{Z: a}.Lerp(Vec3{Z: b}, share).Z, Vec4{W: a}.Lerp(Vec4{W: b}, share).W}
		if got != [...]Num{want, want, want, want} {
			t.Errorf("%v of the way from %v to %v is %v, want %v", share, a, b, got, want)
		}
	}
}

func TestComparisonsAndLerp(t *testing.T) {
	got := [...]Num{One.Min(Two), One.Max(Two), Pi.Clamp(0, Two), (-Pi).Clamp(0, Two), One.Lerp(3*One, Half), MinNum.Sign(), Epsilon.Sign(), Ratio(-3, 2)}
	if want := [...]Num{One, Two, Two, 0, Two, -One, One, -3 * Half}; got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTrigonometryIsWithinItsBounds(t *testing.T) {
	for _, a := range samples(3000, 4) {
		sin, cos := bigSinCos(exact(a))
		within(t, a.Sin(), sin, 0, "Sin", a)
		within(t, a.Cos(), cos, 0, "Cos", a)
		share := 0.0
		if a.Tan().magnitude() > uint64(10_000*One) {
			share = 0x1p-28
		}
		within(t, a.Tan(), divide(sin, cos), share, "Tan", a)
	}
}

func TestInverseTrigonometryIsWithinOneULP(t *testing.T) {
	pairs(1500, func(y, x Num) { within(t, y.Atan2(x), bigAtan2(exact(y), exact(x)), 0, "Atan2", y, x) })
	for _, sample := range samples(500, 5) {
		within(t, sample.Atan(), bigAtan(exact(sample)), 0, "Atan", sample)
		for _, a := range []Num{sample, One - sample} {
			x := exact(a.Clamp(-One, One))
			other := root(subtract(whole(1), multiply(x, x)))
			within(t, a.Asin(), bigAtan2(x, other), 0, "Asin", a)
			within(t, a.Acos(), bigAtan2(other, x), 0, "Acos", a)
		}
	}
}

func TestExpLogAndPowAreWithinTheirBounds(t *testing.T) {
	pairs(1500, func(a, b Num) {
		for _, a := range []Num{a, a % (24 * One)} {
			within(t, a.Exp(), bigExp(exact(a)), 0x1p-51, "Exp", a)
		}
		if a <= 0 {
			return
		}
		log := bigLog(exact(a))
		within(t, a.Log(), log, 0, "Log", a)
		within(t, a.Pow(b), bigExp(multiply(log, exact(b))), (1+math.Abs(b.Float()))*0x1p-51, "Pow", a, b)
	})
}

func TestPowAndLogAtTheirEdges(t *testing.T) {
	for _, c := range [][3]Num{
		{0, 0, One}, {0, Two, 0}, {0, -One, MaxNum}, {-Two, Half, 0}, {-Two, 3 * One, -8 * One}, {-Two, -Two, One / 4},
		{-Two, 99 * One, MinNum}, {-Two, 98 * One, MaxNum}, {Two, 30 * One, 1 << 62}, {10 * One, 4 * One, 10_000 * One},
	} {
		if got := c[0].Pow(c[1]); got != c[2] {
			t.Errorf("%v to the %v = %v, want %v", c[0], c[1], got, c[2])
		}
	}
	if Num(0).Log() != MinNum || (-One).Log() != MinNum || One.Log() != 0 {
		t.Error("Log of 0, -1 or 1 is not as documented")
	}
}

var sink Num

func TestNothingAllocates(t *testing.T) {
	buffer := make([]byte, 0, 64)
	allocations := testing.AllocsPerRun(10, func() {
		r := NewRand(1)
		a, q := r.Num(), r.Rotation()
		m3, _ := q.Slerp(r.Rotation(), a).Mat3().Inverse()
		m4, _ := Mat4Rotate(q).Inverse()
		text, _ := a.AppendText(buffer)
		_ = sink.UnmarshalText(text)
		parsed, _ := Parse("1.5e3")
		sink += a.Tan() + a.Pow(a) + a.Acos() + m3.Det() + m4.X.Len() + parsed
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkNum(b *testing.B) {
	inputs := samples(1024, 6)
	for _, op := range []struct {
		name string
		run  func(a, b Num) Num
	}{
		{"Mul", Num.Mul}, {"Div", Num.Div}, {"Atan2", Num.Atan2},
		{"Pow", func(a, b Num) Num { return a.Abs().Pow(b) }},
		{"Sqrt", func(a, _ Num) Num { return a.Abs().Sqrt() }},
		{"Sin", func(a, _ Num) Num { return a.Sin() }},
		{"Normalize", func(a, b Num) Num { return Vec3{a, b, One}.Normalize().X }},
	} {
		b.Run(op.name, func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				sink = op.run(inputs[i&1023], inputs[(i+7)&1023])
			}
		})
	}
}
