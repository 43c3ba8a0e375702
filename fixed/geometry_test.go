package fixed

import (
	"math"
	"testing"
)

func parts(m Mat4) []Num {
	var all []Num
	for _, c := range []Vec4{m.X, m.Y, m.Z, m.W} {
		all = append(all, c.X, c.Y, c.Z, c.W)
	}
	return all
}

func nearMat4(t *testing.T, what string, got, want Mat4, tolerance float64) {
	t.Helper()
	for i, part := range parts(got) {
		if (part - parts(want)[i]).Abs() > FromFloat(tolerance) {
			t.Fatalf("%s = %v, want %v", what, got, want)
		}
	}
}

func nearVec3(t *testing.T, what string, got, want Vec3) {
	t.Helper()
	if got.Dist(want) > FromFloat(1e-7) {
		t.Fatalf("%s = %v, want %v", what, got, want)
	}
}

func TestLengthAndNormalizeAtEveryScale(t *testing.T) {
	pairs(3000, func(a, b Num) {
		v := Vec4{a, b, a ^ b, a}
		if v == (Vec4{}) {
			return
		}
		sum := whole(0)
		for _, part := range []Num{v.X, v.Y, v.Z, v.W} {
			sum = add(sum, multiply(exact(part), exact(part)))
		}
		within(t, v.Len(), root(sum), 0, "Len", v)
		within(t, v.Normalize().X, divide(exact(a), root(sum)), 0, "Normalize", v)
		within(t, v.Normalize().Y, divide(exact(b), root(sum)), 0, "Normalize", v)
		if flat := (Vec2{a, b}); (Vec3{a, b, 0}).Normalize() != (Vec3{flat.Normalize().X, flat.Normalize().Y, 0}) {
			t.Fatalf("%v normalises differently in three dimensions", flat)
		}
		if got := (Vec3{Y: a}).Normalize(); got != (Vec3{Y: a.Sign()}) {
			t.Fatalf("an axis of length %v normalises to %v", a, got)
		}
	})
	if (Vec2{}).Normalize() != (Vec2{}) || (Vec4{}).Normalize() != (Vec4{}) || (Quat{}).Normalize() != QuatIdentity() {
		t.Error("zero does not normalise as documented")
	}
	if got := (Vec4{MinNum, MinNum, MinNum, MinNum}).Normalize(); got != (Vec4{-Half, -Half, -Half, -Half}) {
		t.Errorf("the longest vector normalises to %v", got)
	}
}

func TestVectorAlgebra(t *testing.T) {
	v, w := Vec4FromFloats([4]float64{1, -2, 3, 4}), Vec4FromFloats([4]float64{2, 4, -6, 8})
	v3, w3, v2, w2 := v.XYZ(), w.XYZ(), Vec2FromFloats([2]float64{1, -2}), Vec2{w.X, w.Y}
	got4 := []Vec4{v.Add(w), v.Sub(w), v.Neg(), v.Scale(Two), v.Div(Two), v.Mul(w), v.Lerp(w, Half), v.Abs(), v.Min(w), v.Max(w)}
	got3 := []Vec3{v3.Add(w3), v3.Sub(w3), v3.Neg(), v3.Scale(Two), v3.Div(Two), v3.Mul(w3), v3.Lerp(w3, Half), v3.Abs(), v3.Min(w3), v3.Max(w3)}
	got2 := []Vec2{v2.Add(w2), v2.Sub(w2), v2.Neg(), v2.Scale(Two), v2.Div(Two), v2.Mul(w2), v2.Lerp(w2, Half), v2.Abs(), v2.Min(w2), v2.Max(w2)}
	for i, want := range [][4]float64{
		{3, 2, -3, 12}, {-1, -6, 9, -4}, {-1, 2, -3, -4}, {2, -4, 6, 8}, {0.5, -1, 1.5, 2},
		{2, -8, -18, 32}, {1.5, 1, -1.5, 6}, {1, 2, 3, 4}, {1, -2, -6, 4}, {2, 4, 3, 8},
	} {
		if got4[i].Floats() != want || got3[i].Floats() != [3]float64(want[:]) || got2[i].Floats() != [2]float64(want[:]) {
			t.Errorf("operation %d gives %v, %v and %v, want %v", i, got4[i], got3[i], got2[i], want)
		}
	}
	scalars := [...]int{v.Dot(w).Int(), v.LenSq().Int(), v3.LenSq().Int(), v2.LenSq().Int(), v2.Cross(w2).Int()}
	if scalars != [...]int{8, 30, 14, 5, 8} || v3.Cross(w3) != Vec3FromFloats([3]float64{0, 12, 8}) {
		t.Errorf("products are %v and %v", scalars, v3.Cross(w3))
	}
}

func TestRotationsAgree(t *testing.T) {
	nearVec3(t, "x turned about z", QuatFromAxisAngle(Vec3{Z: Two}, HalfPi).Rotate(Vec3{X: One}), Vec3{Y: One})
	nearVec3(t, "z after a yaw", QuatFromEuler(0, HalfPi, 0).Rotate(Vec3{Z: One}), Vec3{X: One})
	r := NewRand(8)
	for i := range 500 {
		p, q, v := r.Rotation(), r.Rotation(), r.Direction()
		if i < 20 {
			q = QuatFromEuler(HalfPi*Num(1-i%2*2), r.Range(-Pi, Pi), r.Range(-Pi, Pi))
		}
		want := q.Rotate(v)
		nearVec3(t, "by matrix", q.Mat3().MulVec(v), want)
		nearVec3(t, "by axis and angle", QuatFromAxisAngle(q.AxisAngle()).Rotate(v), want)
		nearVec3(t, "by Euler angles", QuatFromEuler(q.Euler()).Rotate(v), want)
		nearVec3(t, "by a product", p.Mul(q).Rotate(v), p.Rotate(want))
		nearVec3(t, "back", q.Mat3().Transpose().MulVec(want), v)
		nearVec3(t, "at the end of a slerp", p.Slerp(q.Neg(), One).Rotate(v), want)
		quarter, full := p.Dot(p.Slerp(q, One/4)).Abs().Acos(), p.Dot(q).Abs().Acos()
		if (4*quarter - full).Abs() > FromFloat(1e-6) {
			t.Fatalf("a quarter of %v is %v", full, quarter)
		}
	}
}

func TestInversesUndo(t *testing.T) {
	r := NewRand(9)
	for range 500 {
		scale := Vec3{r.Range(One/10, 10*One), r.Range(One/10, 10*One), -r.Range(One/10, 10*One)}
		m := Mat4Translate(r.Direction().Scale(1000 * One)).Mul(Mat4Rotate(r.Rotation())).Mul(Mat4Scale(scale))
		inverse, _ := m.Inverse()
		nearMat4(t, "a transform times its inverse", m.Mul(inverse), Mat4Identity(), 1e-4)
		linear, _ := m.Mat3().Inverse()
		nearMat4(t, "Mat3's inverse", affine(linear, inverse.W.XYZ()), inverse, 1e-6)
	}
	projection := Mat4{Vec4{X: Two}, Vec4{Y: Two}, Vec4{Z: -One, W: -One}, Vec4{Z: -Half}}
	inverse, _ := projection.Inverse()
	point := Vec3{One, Two, -5 * One}
	nearVec3(t, "a projected point, back", inverse.MulPoint(projection.MulPoint(point)), point)
	nearMat4(t, "transposed twice", projection.Transpose().Transpose(), projection, 0)

	huge, ok := Mat3Diagonal(Vec3{1 << 52, 1 << 52, 1 << 12}).Inverse()
	if !ok || huge != Mat3Diagonal(Vec3{1 << 12, 1 << 12, 1 << 52}) {
		t.Errorf("an inverse across scales is %v, %t", huge, ok)
	}
	a, b := r.Direction(), r.Direction()
	for _, singular := range []Mat3{{}, {a, b, a.Add(b)}, Mat3Diagonal(Vec3{One, One, 1})} {
		_, ok3 := singular.Inverse()
		if _, ok4 := affine(singular, a).Inverse(); ok3 || ok4 {
			t.Errorf("%v has an inverse: %t, %t", singular, ok3, ok4)
		}
	}
}

func TestRandIsPinnedEvenAndSavable(t *testing.T) {
	r := NewRand(0)
	if got := r.Uint64(); got != 0xe220a8397b1dcdaf {
		t.Errorf("the sequence starts with %#x", got)
	}
	if saved := r; r.Rotation() != saved.Rotation() {
		t.Error("a copy goes another way")
	}
	const draws = 60_000
	var counts [6]float64
	var sum Vec3
	for range draws {
		counts[r.IntN(6)]++
		sum = sum.Add(r.Direction()).Add(r.Rotation().Rotate(Vec3{X: One}))
		if n := r.Range(MinNum, -One); n >= -One {
			t.Fatalf("%v is out of range", n)
		}
	}
	for _, count := range counts {
		if math.Abs(count/draws*6-1) > 0.04 || sum.Len() > draws/60*One {
			t.Fatalf("dice fall %v, and directions sum to %v", counts, sum)
		}
	}
	if r.IntN(0) != 0 || r.Range(One, One) != One {
		t.Error("an empty range is not as documented")
	}
}
