package fixed

// Mat4 is a 4×4 matrix, by columns. In a transform, W is the translation.
type Mat4 struct{ X, Y, Z, W Vec4 }

// Mat4Identity returns the matrix that changes nothing.
func Mat4Identity() Mat4 { return Mat4Translate(Vec3{}) }

// Mat4Translate returns the transform that moves points by an offset.
func Mat4Translate(offset Vec3) Mat4 { return affine(Mat3Identity(), offset) }

// Mat4Rotate returns the transform that turns about the origin.
func Mat4Rotate(q Quat) Mat4 { return affine(q.Mat3(), Vec3{}) }

// Mat4Scale returns the transform that scales each axis by its part of s.
func Mat4Scale(s Vec3) Mat4 { return affine(Mat3Diagonal(s), Vec3{}) }

func affine(m Mat3, offset Vec3) Mat4 {
	return Mat4{m.X.extend(0), m.Y.extend(0), m.Z.extend(0), offset.extend(One)}
}

func (v Vec3) extend(w Num) Vec4 { return Vec4{v.X, v.Y, v.Z, w} }

// XYZ returns v without its last part.
func (v Vec4) XYZ() Vec3 { return Vec3{v.X, v.Y, v.Z} }

// Mat3 returns the upper left part: a transform without its translation.
func (m Mat4) Mat3() Mat3 { return Mat3{m.X.XYZ(), m.Y.XYZ(), m.Z.XYZ()} }

// MulVec returns m × v.
func (m Mat4) MulVec(v Vec4) Vec4 {
	return m.X.Scale(v.X).Add(m.Y.Scale(v.Y)).Add(m.Z.Scale(v.Z)).Add(m.W.Scale(v.W))
}

// MulPoint returns where m takes a point. A projection's result is divided by its w.
func (m Mat4) MulPoint(p Vec3) Vec3 {
	v := m.MulVec(p.extend(One))
	if v.W == One {
		return v.XYZ()
	}
	return v.XYZ().Div(v.W)
}

// Mul returns m × n: n followed by m.
func (m Mat4) Mul(n Mat4) Mat4 {
	return Mat4{m.MulVec(n.X), m.MulVec(n.Y), m.MulVec(n.Z), m.MulVec(n.W)}
}

// Transpose returns m with rows for columns.
func (m Mat4) Transpose() Mat4 {
	return Mat4{
		Vec4{m.X.X, m.Y.X, m.Z.X, m.W.X},
		Vec4{m.X.Y, m.Y.Y, m.Z.Y, m.W.Y},
		Vec4{m.X.Z, m.Y.Z, m.Z.Z, m.W.Z},
		Vec4{m.X.W, m.Y.W, m.Z.W, m.W.W},
	}
}

// Inverse returns the matrix that undoes m, or zero and false if m is singular
// or its inverse does not fit. Projections are inverted too.
func (m Mat4) Inverse() (inverse Mat4, ok bool) {
	// Gauss–Jordan elimination on the columns of m stacked on the identity.
	one := Mat4Identity()
	columns := [4]stacked{stack(m.X, one.X), stack(m.Y, one.Y), stack(m.Z, one.Z), stack(m.W, one.W)}
	for row := range 4 {
		// A transform's translation is no pivot: its size says nothing of its precision.
		candidates := 4
		if m.X.W|m.Y.W|m.Z.W == 0 && row < 3 {
			candidates = 3
		}
		for i := row + 1; i < candidates; i++ {
			if columns[i][row].magnitude() > columns[row][row].magnitude() {
				columns[i], columns[row] = columns[row], columns[i]
			}
		}
		if !eliminate(&columns, row) {
			return Mat4{}, false
		}
	}
	return Mat4{columns[0].lower(), columns[1].lower(), columns[2].lower(), columns[3].lower()}, true
}

// stacked is a column of a matrix on top of a column of its inverse to be.
type stacked [8]Num

func stack(upper, lower Vec4) stacked {
	return stacked{upper.X, upper.Y, upper.Z, upper.W, lower.X, lower.Y, lower.Z, lower.W}
}

func (s stacked) lower() Vec4 { return Vec4{s[4], s[5], s[6], s[7]} }

// eliminate makes a row that of the identity, and reports whether it could.
func eliminate(columns *[4]stacked, row int) (ok bool) {
	const noise = 1 << 8 // a smaller pivot is the rounding of a zero
	pivot := columns[row][row]
	ok = pivot.magnitude() > noise
	check := func(n Num, fits bool) Num {
		ok = ok && fits
		return n
	}
	for i, part := range columns[row] {
		columns[row][i] = check(part.DivChecked(pivot))
	}
	for other := range columns {
		if other == row {
			continue
		}
		factor := columns[other][row]
		for i, part := range columns[row] {
			columns[other][i] = check(columns[other][i].SubChecked(check(part.MulChecked(factor))))
		}
	}
	return ok
}
