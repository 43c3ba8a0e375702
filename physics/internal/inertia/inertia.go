// Package inertia finds how mass is spread in shapes of even density.
//
// Lengths are divided by a size that the caller chooses, so that a pebble and a
// ship are worked out with the same precision.
package inertia

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/qmath"
)

// Lump is a solid's volume, and the mean of r·rᵀ over it about its centre.
type Lump struct {
	Volume fixed.Num
	Centre fixed.Vec3
	Spread fixed.Mat3
}

// Of returns the lump of a convex shape, with lengths in the given unit.
func Of(shape *collide.Convex, unit fixed.Num) Lump {
	radius, half := qmath.MeasureNum(shape.Radius).Div(unit), shape.Half.MeasureVec3().Div(unit)
	switch shape.Kind {
	case collide.Box:
		return Lump{Volume: 8 * half.X.Mul(half.Y).Mul(half.Z), Spread: fixed.Mat3Diagonal(half.Mul(half).Div(3 * fixed.One))}
	case collide.Hull:
		return ofHull(shape.Hull, unit)
	}
	// A capsule is a cylinder and a ball cut in two; a sphere is one with no cylinder.
	square, length := radius.Mul(radius), 2*half.Y+4*radius/3
	inCylinder := (2 * half.Y).Div(length)
	across := (square / 5).Lerp(square/4, inCylinder)
	along := (square/5 + half.Y.Mul(half.Y+3*radius/4)).Lerp(half.Y.Mul(half.Y)/3, inCylinder)
	return Lump{Volume: fixed.Pi.Mul(square).Mul(length), Spread: fixed.Mat3Diagonal(fixed.Vec3{X: across, Y: along, Z: across})}
}

func outer(v fixed.Vec3) fixed.Mat3 {
	return fixed.Mat3{X: v.Scale(v.X), Y: v.Scale(v.Y), Z: v.Scale(v.Z)}
}

// ofHull sums the tetrahedra between the hull's first vertex and its faces.
func ofHull(hull *collide.Polytope, unit fixed.Num) Lump {
	at := func(corner collide.Corner) fixed.Vec3 {
		return hull.Vertices[corner.Vertex].Sub(hull.Vertices[0]).MeasureVec3().Div(unit)
	}
	var lumps []Lump
	for _, face := range hull.Faces {
		for i := 2; i < len(face.Loop); i++ {
			a, b, c := at(face.Loop[0]), at(face.Loop[i-1]), at(face.Loop[i])
			centre := a.Add(b).Add(c).Scale(fixed.One / 4)
			spread := outer(centre).Add(outer(a.Sub(centre))).Add(outer(b.Sub(centre))).Add(outer(c.Sub(centre)))
			lumps = append(lumps, Lump{a.Dot(b.Cross(c)) / 6, centre, spread.Scale(fixed.One / 20)})
		}
	}
	return Sum(lumps)
}

// Centroid returns a hull's centre of volume.
func Centroid(hull *collide.Polytope) qmath.Vec {
	var size int64
	for _, v := range hull.Vertices {
		size = max(size, v.Sub(hull.Vertices[0]).Bound())
	}
	unit := UnitFor(size)
	return hull.Vertices[0].Add(qmath.Measures(ofHull(hull, unit).Centre.Scale(unit)))
}

// UnitFor returns a unit of length that suits solids of about the given size, a measure.
func UnitFor(size int64) fixed.Num { return qmath.MeasureNum(size) / 128 }

// Placed returns the lump turned about its centre, which is then put at a point.
func (l Lump) Placed(centre fixed.Vec3, axes fixed.Mat3) Lump {
	return Lump{l.Volume, centre, axes.Mul(l.Spread).Mul(axes.Transpose())}
}

// Sum returns the lump that several make together.
func Sum(lumps []Lump) (sum Lump) {
	weight := func(l *Lump) fixed.Num { return max(l.Volume, fixed.Epsilon) }
	for i := range lumps {
		sum.Volume += weight(&lumps[i])
	}
	for i := range lumps {
		sum.Centre = sum.Centre.Add(lumps[i].Centre.Scale(weight(&lumps[i]).Div(sum.Volume)))
	}
	for i := range lumps {
		sum.Spread = sum.Spread.Add(lumps[i].about(sum.Centre).Scale(weight(&lumps[i]).Div(sum.Volume)))
	}
	return sum
}

func (l *Lump) about(point fixed.Vec3) fixed.Mat3 { return l.Spread.Add(outer(l.Centre.Sub(point))) }

// Gyration returns the inertia tensor about the lump's centre, for a mass of 1.
func (l *Lump) Gyration() fixed.Mat3 { return Uniform(Trace(l.Spread)).Sub(l.Spread) }

// Uniform returns the tensor with the same moment about every axis.
func Uniform(moment fixed.Num) fixed.Mat3 {
	return fixed.Mat3Diagonal(fixed.Vec3{X: moment, Y: moment, Z: moment})
}

// Trace returns the sum of the diagonal.
func Trace(m fixed.Mat3) fixed.Num { return m.X.X + m.Y.Y + m.Z.Z }

// IsTensor reports whether m is symmetric and positive definite, as an inertia tensor is.
func IsTensor(m fixed.Mat3) bool {
	const unit, tolerance = 256 * fixed.One, fixed.One / 256
	largest := max(m.X.X, m.Y.Y, m.Z.Z)
	for _, column := range [3]*fixed.Vec3{&m.X, &m.Y, &m.Z} {
		if largest <= 0 || max(column.X, column.Y, column.Z) > largest || min(column.X, column.Y, column.Z) < -largest {
			return false
		}
		*column = column.Div(largest).Scale(unit)
	}
	symmetric := max((m.X.Y-m.Y.X).Abs(), (m.X.Z-m.Z.X).Abs(), (m.Y.Z-m.Z.Y).Abs()) <= tolerance
	return symmetric && m.X.X > 0 && m.X.X.Mul(m.Y.Y) > m.X.Y.Mul(m.X.Y) && m.Det() > 0
}
