package fixed

// Vec4 is a vector or a point in four dimensions.
type Vec4 struct{ X, Y, Z, W Num }

// Vec4FromFloats converts each part with FromFloat.
func Vec4FromFloats(f [4]float64) Vec4 {
	return Vec4{FromFloat(f[0]), FromFloat(f[1]), FromFloat(f[2]), FromFloat(f[3])}
}

// Floats converts each part with Float.
func (v Vec4) Floats() [4]float64 {
	return [4]float64{v.X.Float(), v.Y.Float(), v.Z.Float(), v.W.Float()}
}

// Add returns v + w.
func (v Vec4) Add(w Vec4) Vec4 { return Vec4{v.X + w.X, v.Y + w.Y, v.Z + w.Z, v.W + w.W} }

// Sub returns v − w.
func (v Vec4) Sub(w Vec4) Vec4 { return Vec4{v.X - w.X, v.Y - w.Y, v.Z - w.Z, v.W - w.W} }

// Neg returns −v.
func (v Vec4) Neg() Vec4 { return Vec4{-v.X, -v.Y, -v.Z, -v.W} }

// Scale returns v × s.
func (v Vec4) Scale(s Num) Vec4 { return Vec4{v.X.Mul(s), v.Y.Mul(s), v.Z.Mul(s), v.W.Mul(s)} }

// Div returns v ÷ s.
func (v Vec4) Div(s Num) Vec4 { return Vec4{v.X.Div(s), v.Y.Div(s), v.Z.Div(s), v.W.Div(s)} }

// Mul returns the product part by part.
func (v Vec4) Mul(w Vec4) Vec4 {
	return Vec4{v.X.Mul(w.X), v.Y.Mul(w.Y), v.Z.Mul(w.Z), v.W.Mul(w.W)}
}

// Dot returns the dot product.
func (v Vec4) Dot(w Vec4) Num { return v.X.Mul(w.X) + v.Y.Mul(w.Y) + v.Z.Mul(w.Z) + v.W.Mul(w.W) }

// LenSq returns the squared length, which wraps for lengths over 46,340.
func (v Vec4) LenSq() Num { return v.Dot(v) }

// Len returns the length, rounded down. It is right however short or long v is,
// up to MaxNum.
func (v Vec4) Len() Num { return v.squares().sqrt() }

// Dist returns the distance between two points.
func (v Vec4) Dist(w Vec4) Num { return v.Sub(w).Len() }

// Lerp returns the point that is the share t of the way from v to w.
func (v Vec4) Lerp(w Vec4, t Num) Vec4 {
	return Vec4{v.X.Lerp(w.X, t), v.Y.Lerp(w.Y, t), v.Z.Lerp(w.Z, t), v.W.Lerp(w.W, t)}
}

// Abs returns the size of each part.
func (v Vec4) Abs() Vec4 { return Vec4{v.X.Abs(), v.Y.Abs(), v.Z.Abs(), v.W.Abs()} }

// Min returns the lesser of each pair of parts.
func (v Vec4) Min(w Vec4) Vec4 {
	return Vec4{min(v.X, w.X), min(v.Y, w.Y), min(v.Z, w.Z), min(v.W, w.W)}
}

// Max returns the greater of each pair of parts.
func (v Vec4) Max(w Vec4) Vec4 {
	return Vec4{max(v.X, w.X), max(v.Y, w.Y), max(v.Z, w.Z), max(v.W, w.W)}
}

// Normalize returns v at unit length, each part within 1 ULP. The zero vector
// stays zero.
func (v Vec4) Normalize() Vec4 {
	if v == (Vec4{}) {
		return v
	}
	unit := scaleToUnit(v.squares())
	return Vec4{unit.of(v.X), unit.of(v.Y), unit.of(v.Z), unit.of(v.W)}
}

func (v Vec4) squares() wide {
	// Four times MinNum squared is the one sum that would not fit.
	return Vec3{v.X, v.Y, v.Z}.squares().plus(square(max(v.W, -MaxNum).magnitude()))
}
