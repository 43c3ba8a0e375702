package fixed

// Vec2 is a vector or a point in two dimensions.
type Vec2 struct{ X, Y Num }

// Vec2FromFloats converts each part with FromFloat.
func Vec2FromFloats(f [2]float64) Vec2 {
	return Vec2{FromFloat(f[0]), FromFloat(f[1])}
}

// Floats converts each part with Float.
func (v Vec2) Floats() [2]float64 {
	return [2]float64{v.X.Float(), v.Y.Float()}
}

// Add returns v + w.
func (v Vec2) Add(w Vec2) Vec2 { return Vec2{v.X + w.X, v.Y + w.Y} }

// Sub returns v − w.
func (v Vec2) Sub(w Vec2) Vec2 { return Vec2{v.X - w.X, v.Y - w.Y} }

// Neg returns −v.
func (v Vec2) Neg() Vec2 { return Vec2{-v.X, -v.Y} }

// Scale returns v × s.
func (v Vec2) Scale(s Num) Vec2 { return Vec2{v.X.Mul(s), v.Y.Mul(s)} }

// Div returns v ÷ s.
func (v Vec2) Div(s Num) Vec2 { return Vec2{v.X.Div(s), v.Y.Div(s)} }

// Mul returns the product part by part.
func (v Vec2) Mul(w Vec2) Vec2 { return Vec2{v.X.Mul(w.X), v.Y.Mul(w.Y)} }

// Dot returns the dot product.
func (v Vec2) Dot(w Vec2) Num { return v.X.Mul(w.X) + v.Y.Mul(w.Y) }

// Cross returns the signed area that v and w span.
func (v Vec2) Cross(w Vec2) Num { return v.X.Mul(w.Y) - v.Y.Mul(w.X) }

// Perp returns v turned a quarter turn anticlockwise.
func (v Vec2) Perp() Vec2 { return Vec2{-v.Y, v.X} }

// Rotate returns v turned anticlockwise by an angle in radians.
func (v Vec2) Rotate(angle Num) Vec2 {
	sin, cos := angle.SinCos()
	return v.Scale(cos).Add(v.Perp().Scale(sin))
}

// LenSq returns the squared length, which wraps for lengths over 46,340.
func (v Vec2) LenSq() Num { return v.Dot(v) }

// Len returns the length, rounded down. It is right however short or long v is,
// up to MaxNum.
func (v Vec2) Len() Num { return v.squares().sqrt() }

// Dist returns the distance between two points.
func (v Vec2) Dist(w Vec2) Num { return v.Sub(w).Len() }

// Lerp returns the point that is the share t of the way from v to w.
func (v Vec2) Lerp(w Vec2, t Num) Vec2 {
	return Vec2{v.X.Lerp(w.X, t), v.Y.Lerp(w.Y, t)}
}

// Abs returns the size of each part.
func (v Vec2) Abs() Vec2 { return Vec2{v.X.Abs(), v.Y.Abs()} }

// Min returns the lesser of each pair of parts.
func (v Vec2) Min(w Vec2) Vec2 { return Vec2{min(v.X, w.X), min(v.Y, w.Y)} }

// Max returns the greater of each pair of parts.
func (v Vec2) Max(w Vec2) Vec2 { return Vec2{max(v.X, w.X), max(v.Y, w.Y)} }

// Normalize returns v at unit length, each part within 1 ULP. The zero vector
// stays zero.
func (v Vec2) Normalize() Vec2 {
	if v == (Vec2{}) {
		return v
	}
	unit := scaleToUnit(v.squares())
	return Vec2{unit.of(v.X), unit.of(v.Y)}
}

func (v Vec2) squares() wide { return square(v.X.magnitude()).plus(square(v.Y.magnitude())) }
