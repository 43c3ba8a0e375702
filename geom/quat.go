package geom

import "math"

// Quat is a rotation, as a unit quaternion: x, y, z, w.
type Quat [4]float64

// Identity returns the rotation that turns nothing.
func Identity() Quat { return Quat{0, 0, 0, 1} }

// Rotation returns the turn about v by v's length in radians.
func Rotation(v Vec3) Quat { return rotation(v[0], v[1], v[2]).array() }

// quat is a Quat that the compiler keeps in registers, which it never does with an array.
type quat struct{ x, y, z, w float64 }

func (q *Quat) fields() quat { return quat{q[0], q[1], q[2], q[3]} }
func (q quat) array() Quat   { return Quat{q.x, q.y, q.z, q.w} }

func rotation(x, y, z float64) quat {
	angle := math.Sqrt(x*x + y*y + z*z)
	if angle == 0 {
		return quat{w: 1}
	}
	sin, cos := math.Sincos(angle / 2)
	scale := sin / angle
	return quat{x * scale, y * scale, z * scale, cos}
}

func (q quat) mul(r quat) quat {
	return quat{
		q.w*r.x + q.x*r.w + q.y*r.z - q.z*r.y,
		q.w*r.y - q.x*r.z + q.y*r.w + q.z*r.x,
		q.w*r.z + q.x*r.y - q.y*r.x + q.z*r.w,
		q.w*r.w - q.x*r.x - q.y*r.y - q.z*r.z,
	}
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
func (q Quat) Mul(r Quat) Quat { return q.fields().mul(r.fields()).array() }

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
	x, y, z := 2*(q[1]*v[2]-q[2]*v[1]), 2*(q[2]*v[0]-q[0]*v[2]), 2*(q[0]*v[1]-q[1]*v[0])
	return Vec3{v[0] + x*q[3] + (q[1]*z - q[2]*y), v[1] + y*q[3] + (q[2]*x - q[0]*z), v[2] + z*q[3] + (q[0]*y - q[1]*x)}
}

// Angle returns the smallest turn between q and r, in radians.
func (q Quat) Angle(r Quat) float64 { return r.Mul(q.Inverse()).Vector().Len() }

// Slerp returns the rotation that is the share t of the short way from q to r.
func (q Quat) Slerp(r Quat, t float64) Quat {
	return Rotation(r.Mul(q.Inverse()).Vector().Scale(t)).Mul(q)
}
