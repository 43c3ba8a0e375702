package qmath

import "github.com/baton/baton/fixed"

// Quat is a rotation, in ratios.
type Quat struct{ X, Y, Z, W int32 }

// Identity is the rotation that changes nothing.
var Identity = Quat{W: Unit}

// Rotation rounds q, which must not be zero, to a unit Quat. It gives back
// exactly the Quat that q was widened from.
func Rotation(q fixed.Quat) Quat {
	const tolerance = 64
	huge := max(q.X, q.Y, q.Z, q.W) > fixed.Two || min(q.X, q.Y, q.Z, q.W) < -fixed.Two
	if huge || (q.Dot(q)-fixed.One).Abs() > tolerance {
		q = q.Normalize()
	}
	return Quat{int32(Ratio(q.X)), int32(Ratio(q.Y)), int32(Ratio(q.Z)), int32(Ratio(q.W))}
}

// Wide widens q.
func (q Quat) Wide() fixed.Quat {
	v := q.Vec().RatioVec3()
	return fixed.Quat{X: v.X, Y: v.Y, Z: v.Z, W: RatioNum(int64(q.W))}
}

// Vec returns the vector part of q.
func (q Quat) Vec() Vec { return Vec{int64(q.X), int64(q.Y), int64(q.Z)} }

// Inverse returns the opposite rotation.
func (q Quat) Inverse() Quat { return Quat{-q.X, -q.Y, -q.Z, q.W} }

// Mul returns the rotation r followed by q.
func (q Quat) Mul(r Quat) Quat {
	u, v, s, t := q.Vec(), r.Vec(), int64(q.W), int64(r.W)
	p := u.WideCross(v).Add(v.Times(s)).Add(u.Times(t)).Add(Splat(half)).Shr(RatioBits).Pack()
	return Quat{p.X, p.Y, p.Z, int32((s*t - u.WideDot(v) + half) >> RatioBits)}
}

// Turn returns q followed by a turn about angles, by its length in radians.
// The angles are ratios, and may be far above 1.
func (q Quat) Turn(angles Vec) Quat {
	if angles == (Vec{}) {
		return q
	}
	halvings := 0
	for ; angles.Bound() > Unit/4; halvings++ {
		angles = angles.Shr(1)
	}
	square := angles.Dot(angles)
	fourth := Mul(square, square)
	v := angles.Scale(half - square/48 + fourth/3840).Pack()
	turn := Quat{v.X, v.Y, v.Z, int32(Unit - square/8 + fourth/384)}
	for range halvings {
		turn = turn.Mul(turn).renormalize()
	}
	return turn.Mul(q).renormalize()
}

// renormalize takes one Newton step toward length 1.
func (q Quat) renormalize() Quat {
	v, w := q.Vec(), int64(q.W)
	factor := (3<<60 - v.WideDot(v) - w*w + Unit) >> (RatioBits + 1)
	p := v.Scale(factor).Pack()
	return Quat{p.X, p.Y, p.Z, int32(Mul(w, factor))}
}

// Mat is a matrix of ratios, by columns. A rotation's columns are its axes.
type Mat struct{ X, Y, Z Vec }

// SetRotation makes m the matrix of q.
func (m *Mat) SetRotation(q Quat) {
	const shift, round = RatioBits - 1, half / 2
	x, y, z, w := int64(q.X), int64(q.Y), int64(q.Z), int64(q.W)
	m.X = Vec{Unit - (y*y+z*z+round)>>shift, (x*y + z*w + round) >> shift, (x*z - y*w + round) >> shift}
	m.Y = Vec{(x*y - z*w + round) >> shift, Unit - (x*x+z*z+round)>>shift, (y*z + x*w + round) >> shift}
	m.Z = Vec{(x*z + y*w + round) >> shift, (y*z - x*w + round) >> shift, Unit - (x*x+y*y+round)>>shift}
}

// Mat returns the matrix of q.
func (q Quat) Mat() (m Mat) {
	m.SetRotation(q)
	return m
}

// Rotate returns v turned by q.
func (q Quat) Rotate(v Vec) Vec {
	if v == (Vec{}) {
		return v
	}
	var m Mat
	m.SetRotation(q)
	return m.Apply(v)
}

// IsIdentity reports whether m changes nothing.
func (m *Mat) IsIdentity() bool {
	return (m.X.X^Unit)|(m.Y.Y^Unit)|(m.Z.Z^Unit)|m.X.Y|m.X.Z|m.Y.X|m.Y.Z|m.Z.X|m.Z.Y == 0
}

// Apply returns m × v.
func (m *Mat) Apply(v Vec) Vec {
	return Vec{
		(m.X.X*v.X + m.Y.X*v.Y + m.Z.X*v.Z + half) >> RatioBits,
		(m.X.Y*v.X + m.Y.Y*v.Y + m.Z.Y*v.Z + half) >> RatioBits,
		(m.X.Z*v.X + m.Y.Z*v.Y + m.Z.Z*v.Z + half) >> RatioBits,
	}
}

// Unapply returns mᵀ × v, which undoes a rotation.
func (m *Mat) Unapply(v Vec) Vec { return Vec{m.X.Dot(v), m.Y.Dot(v), m.Z.Dot(v)} }

// Extent returns the half-size of the upright box round a box that m has turned.
func (m *Mat) Extent(halfSize Vec) Vec {
	abs := Mat{m.X.Abs(), m.Y.Abs(), m.Z.Abs()}
	return abs.Apply(halfSize)
}

// Col returns column 0, 1 or 2.
func (m *Mat) Col(i int) Vec {
	switch i {
	case 0:
		return m.X
	case 1:
		return m.Y
	}
	return m.Z
}

// Frame places one space in another.
type Frame struct {
	Origin   Vec
	Rotation Quat
}

// Mul returns the frame g, given within f, in f's outer space.
func (f Frame) Mul(g Frame) Frame {
	if f.Rotation == Identity {
		return Frame{f.Origin.Add(g.Origin), g.Rotation}
	}
	return Frame{f.Origin.Add(f.Rotation.Rotate(g.Origin)), f.Rotation.Mul(g.Rotation)}
}
