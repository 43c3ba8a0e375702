// Package geom has the float64 vectors and rotations that sessions speak.
//
// Units are metres, seconds and radians, y is up, and axes are right-handed.
// Both types are arrays, so that JSON spells them [x,y,z] and [x,y,z,w].
package geom

import "math"

// Vec3 is a vector or a point: x, y, z.
type Vec3 [3]float64

// Add returns v + w.
func (v Vec3) Add(w Vec3) Vec3 { return Vec3{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }

// Sub returns v − w.
func (v Vec3) Sub(w Vec3) Vec3 { return Vec3{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }

// Scale returns v × s.
func (v Vec3) Scale(s float64) Vec3 { return Vec3{v[0] * s, v[1] * s, v[2] * s} }

// Dot returns the dot product.
func (v Vec3) Dot(w Vec3) float64 { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }

// Cross returns the cross product.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

// Len returns the length.
func (v Vec3) Len() float64 { return math.Sqrt(v[0]*v[0] + v[1]*v[1] + v[2]*v[2]) }

// Dist returns the distance between two points.
func (v Vec3) Dist(w Vec3) float64 {
	x, y, z := v[0]-w[0], v[1]-w[1], v[2]-w[2]
	return math.Sqrt(x*x + y*y + z*z)
}

// Lerp returns the point that is the share t of the way from v to w.
func (v Vec3) Lerp(w Vec3, t float64) Vec3 { return v.Add(w.Sub(v).Scale(t)) }
