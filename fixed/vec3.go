package fixed

// Vec3 is a vector or a point in three dimensions.
type Vec3 struct{ X, Y, Z Num }

// Vec3FromFloats converts each part with FromFloat.
func Vec3FromFloats(f [3]float64) Vec3 {
	return Vec3{FromFloat(f[0]), FromFloat(f[1]), FromFloat(f[2])}
}

// Floats converts each part with Float.
func (v Vec3) Floats() [3]float64 {
	return [3]float64{v.X.Float(), v.Y.Float(), v.Z.Float()}
}

// Add returns v + w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v.X + w.X, v.Y + w.Y, v.Z + w.Z} }

// Sub returns v − w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v.X - w.X, v.Y - w.Y, v.Z - w.Z} }

// Neg returns −v.
func (v Vec3) Neg() Vec3 { return Vec3{-v.X, -v.Y, -v.Z} }

// Scale returns v × s.
func (v Vec3) Scale(s Num) Vec3 { return Vec3{v.X.Mul(s), v.Y.Mul(s), v.Z.Mul(s)} }

// Div returns v ÷ s.
func (v Vec3) Div(s Num) Vec3 { return Vec3{v.X.Div(s), v.Y.Div(s), v.Z.Div(s)} }

// Mul returns the product part by part.
func (v Vec3) Mul(w Vec3) Vec3 { return Vec3{v.X.Mul(w.X), v.Y.Mul(w.Y), v.Z.Mul(w.Z)} }

// Dot returns the dot product.
func (v Vec3) Dot(w Vec3) Num { return v.X.Mul(w.X) + v.Y.Mul(w.Y) + v.Z.Mul(w.Z) }

// Cross returns the cross product.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{
		v.Y.Mul(w.Z) - v.Z.Mul(w.Y),
		v.Z.Mul(w.X) - v.X.Mul(w.Z),
		v.X.Mul(w.Y) - v.Y.Mul(w.X),
	}
}

// LenSq returns the squared length, which wraps for lengths over 46,340.
func (v Vec3) LenSq() Num { return v.Dot(v) }

// Len returns the length, rounded down. It is right however short or long v is,
// up to MaxNum.
func (v Vec3) Len() Num { return v.squares().sqrt() }

// Dist returns the distance between two points.
func (v Vec3) Dist(w Vec3) Num { return v.Sub(w).Len() }

// Lerp returns the point that is the share t of the way from v to w.
func (v Vec3) Lerp(w Vec3, t Num) Vec3 {
	return Vec3{v.X.Lerp(w.X, t), v.Y.Lerp(w.Y, t), v.Z.Lerp(w.Z, t)}
}

// Abs returns the size of each part.
func (v Vec3) Abs() Vec3 { return Vec3{v.X.Abs(), v.Y.Abs(), v.Z.Abs()} }

// Min returns the lesser of each pair of parts.
func (v Vec3) Min(w Vec3) Vec3 { return Vec3{min(v.X, w.X), min(v.Y, w.Y), min(v.Z, w.Z)} }

// Max returns the greater of each pair of parts.
func (v Vec3) Max(w Vec3) Vec3 { return Vec3{max(v.X, w.X), max(v.Y, w.Y), max(v.Z, w.Z)} }

// Normalize returns v at unit length, each part within 1 ULP. The zero vector
// stays zero.
func (v Vec3) Normalize() Vec3 {
	if v == (Vec3{}) {
		return v
	}
	unit := scaleToUnit(v.squares())
	return Vec3{unit.of(v.X), unit.of(v.Y), unit.of(v.Z)}
}

func (v Vec3) squares() wide { return Vec2{v.X, v.Y}.squares().plus(square(v.Z.magnitude())) }
