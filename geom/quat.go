package geom

import "math"

// Quat is a rotation, as a unit quaternion: x, y, z, w.
type Quat [4]float64

// Identity returns the rotation that turns nothing.
func Identity() Quat { return Quat{0, 0, 0, 1} }

// Rotation returns the turn about v by v's length in radians.
func Rotation(v Vec3) Quat {
	angle := v.Len()
	if angle == 0 {
		return Identity()
	}
	sin, cos := math.Sincos(angle / 2)
	axis := v.Scale(sin / angle)
	return Quat{axis[0], axis[1], axis[2], cos}
}

// Vector is the inverse of Rotation. It takes the short way, so its length is
// at most π.
func (q Quat) Vector() Vec3 {
	axis := Vec3{q[0], q[1], q[2]}
	sin := axis.Len()
	if sin == 0 {
		return Vec3{}
	}
	return axis.Scale(math.Copysign(2*math.Atan2(sin, math.Abs(q[3])), q[3]) / sin)
}

// Mul returns the rotation r followed by q.
func (q Quat) Mul(r Quat) Quat {
	return Quat{
		q[3]*r[0] + q[0]*r[3] + q[1]*r[2] - q[2]*r[1],
		q[3]*r[1] - q[0]*r[2] + q[1]*r[3] + q[2]*r[0],
		q[3]*r[2] + q[0]*r[1] - q[1]*r[0] + q[2]*r[3],
		q[3]*r[3] - q[0]*r[0] - q[1]*r[1] - q[2]*r[2],
	}
}

// Inverse returns the rotation that undoes q.
func (q Quat) Inverse() Quat { return Quat{-q[0], -q[1], -q[2], q[3]} }

// Normalize returns q at unit length. The zero Quat gives the identity.
func (q Quat) Normalize() Quat {
	length := math.Sqrt(q[0]*q[0] + q[1]*q[1] + q[2]*q[2] + q[3]*q[3])
	if length == 0 {
		return Identity()
	}
	return Quat{q[0] / length, q[1] / length, q[2] / length, q[3] / length}
}

// Rotate returns v turned by q.
func (q Quat) Rotate(v Vec3) Vec3 {
	axis := Vec3{q[0], q[1], q[2]}
	twice := axis.Cross(v).Scale(2)
	return v.Add(twice.Scale(q[3])).Add(axis.Cross(twice))
}

// Angle returns the smallest turn between q and r, in radians.
func (q Quat) Angle(r Quat) float64 { return r.Mul(q.Inverse()).Vector().Len() }

// Slerp returns the rotation that is the share t of the short way from q to r.
func (q Quat) Slerp(r Quat, t float64) Quat {
	return Rotation(r.Mul(q.Inverse()).Vector().Scale(t)).Mul(q)
}
