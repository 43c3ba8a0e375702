package compress

import "math"

// The predictor's arithmetic. Absurd input may overflow it, but it then wraps
// alike on every platform, and a bad prediction only costs bytes.

// unitBits is the number of fractional bits in a quaternion or a turn.
const (
	unitBits = 28
	unit     = 1 << unitBits
)

// vec is a vector in some fixed-point unit. A turn is a vec along the axis of a
// rotation, as long as half its angle. It is a struct because the compiler keeps
// those in registers, unlike arrays.
type vec struct{ x, y, z int64 }

func vecOf[T int32 | int64](a *[3]T) vec { return vec{int64(a[0]), int64(a[1]), int64(a[2])} }

func (v vec) array() [3]int64  { return [3]int64{v.x, v.y, v.z} }
func (v vec) narrow() [3]int32 { return [3]int32{int32(v.x), int32(v.y), int32(v.z)} }

func (v *vec) at(axis uint8) int64 {
	component := v.x
	if axis == 1 {
		component = v.y
	}
	if axis == 2 {
		component = v.z
	}
	return component
}

func (v vec) add(w vec) vec   { return vec{v.x + w.x, v.y + w.y, v.z + w.z} }
func (v vec) sub(w vec) vec   { return vec{v.x - w.x, v.y - w.y, v.z - w.z} }
func (v vec) shl(n uint) vec  { return vec{v.x << n, v.y << n, v.z << n} }
func (v vec) shr(n uint) vec  { return vec{v.x >> n, v.y >> n, v.z >> n} }
func (v vec) dot(w vec) int64 { return v.x*w.x + v.y*w.y + v.z*w.z }

// scale returns v × factor, for a factor with that many fractional bits.
func (v vec) scale(factor int64, bits uint) vec {
	return vec{v.x * factor >> bits, v.y * factor >> bits, v.z * factor >> bits}
}

func (v vec) cross(w vec) vec { return vec{v.y*w.z - v.z*w.y, v.z*w.x - v.x*w.z, v.x*w.y - v.y*w.x} }

// size is a cheap length: the sum of the components' magnitudes.
func (v vec) size() int64 { return abs(v.x) + abs(v.y) + abs(v.z) }

// sweep returns how a small turn moves the end of an arm.
func sweep(turn, arm vec) vec { return turn.cross(arm).shr(unitBits - 1) }

// quat is a rotation, with unitBits fractional bits.
type quat struct{ x, y, z, w int64 }

func (q quat) axis() vec       { return vec{q.x, q.y, q.z} }
func (q quat) array() [4]int64 { return [4]int64{q.x, q.y, q.z, q.w} }
func (q quat) inverse() quat   { return quat{-q.x, -q.y, -q.z, q.w} }

// mul returns the rotation r followed by q.
func (q quat) mul(r quat) quat {
	return quat{
		(q.w*r.x + q.x*r.w + q.y*r.z - q.z*r.y) >> unitBits,
		(q.w*r.y - q.x*r.z + q.y*r.w + q.z*r.x) >> unitBits,
		(q.w*r.z + q.x*r.y - q.y*r.x + q.z*r.w) >> unitBits,
		(q.w*r.w - q.x*r.x - q.y*r.y - q.z*r.z) >> unitBits,
	}
}

// turn returns the shortest turn that makes the rotation.
func (q quat) turn() vec {
	factor := unit * unit / max(unit+abs(q.w), 1)
	if q.w < 0 {
		factor = -factor
	}
	// t is as long as the tangent of a quarter of the angle; a Padé fraction gives its arctangent.
	t := q.axis().scale(factor, unitBits)
	tt := t.dot(t) >> unitBits
	return t.scale((15*unit+4*tt)<<unitBits/max(15*unit+9*tt, 1), unitBits-1)
}

// turned returns q after a turn.
func (q quat) turned(turn vec) quat {
	halvings := 0
	for ; turn.size() > unit && halvings < 8; halvings++ {
		turn = turn.shr(1)
	}
	// Taylor series of cos(a) and sin(a)/a, in a².
	aa := turn.dot(turn) >> unitBits
	cos := unit - aa*(unit/2-aa*(unit/24-aa*(unit/733)>>unitBits)>>unitBits)>>unitBits
	sinc := unit - aa*(unit/6-aa*(unit/120-aa*(unit/5110)>>unitBits)>>unitBits)>>unitBits
	axis := turn.scale(sinc, unitBits)
	d := quat{axis.x, axis.y, axis.z, cos}
	for range halvings {
		d = d.mul(d)
	}
	return d.mul(q)
}

// inverseRotate returns a world direction in the frame of a body turned by q.
func (q quat) inverseRotate(v vec) vec {
	twice := v.cross(q.axis()).shr(unitBits - 1)
	return v.add(twice.scale(q.w, unitBits)).add(twice.cross(q.axis()).shr(unitBits))
}

// quotient returns a/b. Many processors divide floats several times faster, and
// for so small an a the result is the same.
func quotient(a, b int64) int64 {
	if uint64(a+1<<51) < 1<<52 {
		return int64(float64(a) / float64(b))
	}
	return a / b
}

// isqrt returns the square root rounded down, for v up to 2⁶². The float is only
// a first guess.
func isqrt(v int64) int64 {
	root := int64(math.Sqrt(float64(v)))
	for root*root > v {
		root--
	}
	for (root+1)*(root+1) <= v {
		root++
	}
	return root
}
