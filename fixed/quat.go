package fixed

// Quat is a rotation, as a unit quaternion.
type Quat struct{ X, Y, Z, W Num }

// QuatIdentity returns the rotation that turns nothing.
func QuatIdentity() Quat { return Quat{W: One} }

// QuatFromFloats converts x, y, z and w with FromFloat. It does not normalise.
func QuatFromFloats(f [4]float64) Quat { return Quat(Vec4FromFloats(f)) }

// Floats converts x, y, z and w with Float.
func (q Quat) Floats() [4]float64 { return Vec4(q).Floats() }

// QuatFromAxisAngle returns a turn in radians about an axis of any length. A
// zero axis gives the identity.
func QuatFromAxisAngle(axis Vec3, angle Num) Quat {
	if axis == (Vec3{}) {
		return QuatIdentity()
	}
	sin, cos := (angle / 2).SinCos()
	v := axis.Normalize().Scale(sin)
	return Quat{v.X, v.Y, v.Z, cos}
}

// AxisAngle returns a unit axis and the turn about it, from 0 to π. The
// identity has a zero axis.
func (q Quat) AxisAngle() (axis Vec3, angle Num) {
	if q.W < 0 {
		q = q.Neg()
	}
	return q.Vec().Normalize(), 2 * q.Vec().Len().Atan2(q.W)
}

// QuatFromEuler returns a roll about z, then a pitch about x, then a yaw about y.
func QuatFromEuler(pitch, yaw, roll Num) Quat {
	return QuatFromAxisAngle(Vec3{Y: One}, yaw).
		Mul(QuatFromAxisAngle(Vec3{X: One}, pitch)).
		Mul(QuatFromAxisAngle(Vec3{Z: One}, roll))
}

// Euler is the inverse of QuatFromEuler, with pitch from −π/2 to π/2. Straight
// up or down, where yaw and roll are one, roll is 0.
func (q Quat) Euler() (pitch, yaw, roll Num) {
	const vertical = One >> 16 // below this, rounding swamps the two angles
	m := q.Mat3()
	level := Vec2{m.Z.X, m.Z.Z}.Len()
	pitch = (-m.Z.Y).Atan2(level)
	if level < vertical {
		return pitch, (-m.X.Z).Atan2(m.X.X), 0
	}
	return pitch, m.Z.X.Atan2(m.Z.Z), m.X.Y.Atan2(m.Y.Y)
}

// Vec returns the vector part.
func (q Quat) Vec() Vec3 { return Vec3{q.X, q.Y, q.Z} }

// Mul returns the rotation r followed by q.
func (q Quat) Mul(r Quat) Quat {
	return Quat{
		q.W.Mul(r.X) + q.X.Mul(r.W) + q.Y.Mul(r.Z) - q.Z.Mul(r.Y),
		q.W.Mul(r.Y) - q.X.Mul(r.Z) + q.Y.Mul(r.W) + q.Z.Mul(r.X),
		q.W.Mul(r.Z) + q.X.Mul(r.Y) - q.Y.Mul(r.X) + q.Z.Mul(r.W),
		q.W.Mul(r.W) - q.X.Mul(r.X) - q.Y.Mul(r.Y) - q.Z.Mul(r.Z),
	}
}

// Inverse returns the conjugate, which undoes q.
func (q Quat) Inverse() Quat { return Quat{-q.X, -q.Y, -q.Z, q.W} }

// Neg returns the other quaternion of the same rotation.
func (q Quat) Neg() Quat { return Quat(Vec4(q).Neg()) }

// Dot returns the dot product: the cosine of half the turn between q and r.
func (q Quat) Dot(r Quat) Num { return Vec4(q).Dot(Vec4(r)) }

// Normalize returns q at unit length. The zero Quat gives the identity.
func (q Quat) Normalize() Quat {
	if q == (Quat{}) {
		return QuatIdentity()
	}
	return Quat(Vec4(q).Normalize())
}

// Rotate returns v turned by q.
func (q Quat) Rotate(v Vec3) Vec3 {
	axis := q.Vec()
	twice := axis.Cross(v)
	twice = twice.Add(twice)
	return v.Add(twice.Scale(q.W)).Add(axis.Cross(twice))
}

// Slerp returns the rotation that is the share t of the short way from q to r.
func (q Quat) Slerp(r Quat, t Num) Quat {
	axis, angle := r.Mul(q.Inverse()).AxisAngle()
	return QuatFromAxisAngle(axis, angle.Mul(t)).Mul(q).Normalize()
}

// Mat3 returns the same rotation as a matrix.
func (q Quat) Mat3() Mat3 {
	x, y, z := 2*q.X, 2*q.Y, 2*q.Z
	xx, yy, zz := x.Mul(q.X), y.Mul(q.Y), z.Mul(q.Z)
	xy, xz, yz := x.Mul(q.Y), x.Mul(q.Z), y.Mul(q.Z)
	wx, wy, wz := x.Mul(q.W), y.Mul(q.W), z.Mul(q.W)
	return Mat3{
		Vec3{One - yy - zz, xy + wz, xz - wy},
		Vec3{xy - wz, One - xx - zz, yz + wx},
		Vec3{xz + wy, yz - wx, One - xx - yy},
	}
}
