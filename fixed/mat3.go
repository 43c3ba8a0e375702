package fixed

import "math/bits"

// Mat3 is a 3×3 matrix, by columns: where it takes the x, y and z axes.
type Mat3 struct{ X, Y, Z Vec3 }

// Mat3Identity returns the matrix that changes nothing.
func Mat3Identity() Mat3 { return Mat3Diagonal(Vec3{One, One, One}) }

// Mat3Diagonal returns the matrix that scales each axis by its part of d.
func Mat3Diagonal(d Vec3) Mat3 { return Mat3{Vec3{X: d.X}, Vec3{Y: d.Y}, Vec3{Z: d.Z}} }

// Add returns m + n.
func (m Mat3) Add(n Mat3) Mat3 { return Mat3{m.X.Add(n.X), m.Y.Add(n.Y), m.Z.Add(n.Z)} }

// Sub returns m − n.
func (m Mat3) Sub(n Mat3) Mat3 { return Mat3{m.X.Sub(n.X), m.Y.Sub(n.Y), m.Z.Sub(n.Z)} }

// Scale returns m × s.
func (m Mat3) Scale(s Num) Mat3 { return Mat3{m.X.Scale(s), m.Y.Scale(s), m.Z.Scale(s)} }

// MulVec returns m × v.
func (m Mat3) MulVec(v Vec3) Vec3 {
	return Vec3{
		m.X.X.Mul(v.X) + m.Y.X.Mul(v.Y) + m.Z.X.Mul(v.Z),
		m.X.Y.Mul(v.X) + m.Y.Y.Mul(v.Y) + m.Z.Y.Mul(v.Z),
		m.X.Z.Mul(v.X) + m.Y.Z.Mul(v.Y) + m.Z.Z.Mul(v.Z),
	}
}

// Mul returns m × n: n followed by m.
func (m Mat3) Mul(n Mat3) Mat3 { return Mat3{m.MulVec(n.X), m.MulVec(n.Y), m.MulVec(n.Z)} }

// Transpose returns m with rows for columns, which for a rotation is its inverse.
func (m Mat3) Transpose() Mat3 {
	return Mat3{Vec3{m.X.X, m.Y.X, m.Z.X}, Vec3{m.X.Y, m.Y.Y, m.Z.Y}, Vec3{m.X.Z, m.Y.Z, m.Z.Z}}
}

// Det returns the determinant.
func (m Mat3) Det() Num { return m.X.Dot(m.Y.Cross(m.Z)) }

// Inverse returns the matrix that undoes m, or zero and false if m is singular
// or its inverse does not fit. m's own determinant need not fit.
func (m Mat3) Inverse() (inverse Mat3, ok bool) {
	// Each column is first brought to about 2⁹ by a power of two: as large as
	// it can be without overflowing the determinant.
	x, xShift := m.X.rescale()
	y, yShift := m.Y.rescale()
	z, zShift := m.Z.rescale()
	det := Mat3{x, y, z}.Det()
	ok = det.Abs() > 1<<14 // anything less is the rounding of a zero
	row := func(cofactors Vec3, shift int) Vec3 {
		part := func(cofactor Num) Num {
			quotient, fits := divShifted(cofactor, det, FracBits+shift)
			ok = ok && fits
			return quotient
		}
		return Vec3{part(cofactors.X), part(cofactors.Y), part(cofactors.Z)}
	}
	inverse = Mat3{row(y.Cross(z), xShift), row(z.Cross(x), yShift), row(x.Cross(y), zShift)}
	if !ok {
		return Mat3{}, false
	}
	return inverse.Transpose(), true
}

// rescale returns v × 2^shift, whose largest part is from 2⁸ to 2⁹.
func (v Vec3) rescale() (scaled Vec3, shift int) {
	shift = FracBits + 9 - bits.Len64(v.X.magnitude()|v.Y.magnitude()|v.Z.magnitude())
	if shift < 0 {
		return Vec3{v.X >> -shift, v.Y >> -shift, v.Z >> -shift}, shift
	}
	return Vec3{v.X << shift, v.Y << shift, v.Z << shift}, shift
}

// divShifted returns a × 2^shift ÷ b in raw counts, if a × 2^shift fits 128 bits.
func divShifted(a, b Num, shift int) (quotient Num, ok bool) {
	hi, lo := a.magnitude()>>max(64-shift, 0)<<max(shift-64, 0), a.magnitude()<<shift
	if hi >= b.magnitude() {
		return 0, false
	}
	q, _ := bits.Div64(hi, lo, b.magnitude())
	return signed(q, a^b < 0)
}
