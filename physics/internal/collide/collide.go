// Package collide finds where two convex shapes touch, and how far apart they are.
//
// Lengths are qmath measures and directions are ratios. Both shapes are placed
// in one space whose origin lies near the smaller, so numbers stay small
// wherever in the world the pair is.
package collide

import "github.com/baton/baton/physics/internal/qmath"

type vec = qmath.Vec

// Kind says what a Convex is. Pairs are solved with the greater kind first.
type Kind uint8

// The kinds of Convex.
const (
	Sphere Kind = iota
	Capsule
	Box
	Hull
	Triangle
)

// Convex is a convex shape centred on its origin, or one triangle of a mesh
// with its first corner there.
type Convex struct {
	Kind     Kind
	Radius   int64     // of a sphere or capsule
	Half     vec       // half the edges of a box, or in Y half a capsule's core
	Hull     *Polytope // of a hull
	Mesh     *Mesh     // of a triangle
	Triangle int32
}

func (c *Convex) isRound() bool { return c.Kind <= Capsule }

// Placed is a Convex with a position and rotation.
type Placed struct {
	Convex
	Origin vec
	Axes   qmath.Mat
}

// MaxPoints is the most points in a Manifold.
const MaxPoints = 4

// Point is one point of contact.
type Point struct {
	Position   vec   // on the surface of the second shape
	Separation int64 // negative where the shapes overlap
}

// Manifold describes how two shapes meet. Directions point from the first to the second.
type Manifold struct {
	// Gap is the separation along Axis. It is never more than the true distance,
	// and is negative only if the shapes overlap.
	Gap  int64
	Axis vec

	Normal vec
	Count  int
	Points [MaxPoints]Point
}

func (m *Manifold) add(position vec, separation int64) {
	m.Points[m.Count] = Point{position, separation}
	m.Count++
}

// flip swaps the roles of the two shapes.
func (m *Manifold) flip() {
	for i := range m.Points[:m.Count] {
		p := &m.Points[i]
		p.Position = p.Position.Sub(m.Normal.Scale(p.Separation))
	}
	m.Axis, m.Normal = m.Axis.Neg(), m.Normal.Neg()
}

func (m *Manifold) turn(axes *qmath.Mat) {
	m.Axis = axes.Apply(m.Axis)
	if m.Count == 0 {
		return
	}
	m.Normal = axes.Apply(m.Normal)
	for i := range m.Points[:m.Count] {
		m.Points[i].Position = axes.Apply(m.Points[i].Position)
	}
}

// Collider is the working storage of one thread. The zero value is ready.
type Collider struct {
	// PreferFaces makes edges that cross almost in the plane of a face rest on that face.
	PreferFaces bool

	box, hull, triangle Polytope
	polygon             polygon
	leans               []int64
	sides               []sides
}

// Collide fills m with the gap between a and b, and with the points where they
// are at most margin apart.
func (c *Collider) Collide(a, b *Placed, margin int64, m *Manifold) {
	if a.Kind < b.Kind {
		c.Collide(b, a, margin, m)
		m.flip()
		return
	}
	m.Count = 0
	switch a.Kind {
	case Sphere:
		spheres(a.Origin, b.Origin, a.Radius, b.Radius, margin, m)
		return
	case Capsule:
		capsules(a, b, margin, m)
		return
	}
	// Floors, walls and meshes are mostly not turned.
	origin, axes, turned := b.Origin.Sub(a.Origin), &b.Axes, !a.Axes.IsIdentity()
	if turned {
		if origin = a.Axes.Unapply(origin); b.Kind != Sphere {
			axes = &qmath.Mat{X: a.Axes.Unapply(b.Axes.X), Y: a.Axes.Unapply(b.Axes.Y), Z: a.Axes.Unapply(b.Axes.Z)}
		}
	}
	switch {
	case a.Kind == Box && b.Kind == Sphere:
		boxAndSphere(a.Half, origin, b.Radius, margin, m)
	case b.isRound():
		core := newCore(origin, axes.Y, b.Half.Y)
		hull := c.polytopeOf(&a.Convex)
		hullAndRound(hull, &core, b.Radius, margin, m)
		if a.Kind == Triangle && m.Count > 0 && !a.accepts(origin, m) {
			faceAndRound(hull, &hull.Faces[0], &core, b.Radius, margin, m)
			keepShallow(origin, hull, m)
		}
	default:
		if a.Kind == Box {
			c.boxes(a.Half, b.Half, origin, axes, margin, m)
			break
		}
		hull, other := c.polytopeOf(&a.Convex), c.placed(&b.Convex, origin, axes)
		c.hulls(hull, other, margin, m)
		if a.Kind == Triangle && m.Gap <= margin && !a.accepts(origin, m) {
			c.faceAndHull(hull, &hull.Faces[0], other, margin, m)
			keepShallow(origin, hull, m)
		}
	}
	if turned {
		m.turn(&a.Axes)
	}
	for i := range m.Points[:m.Count] {
		m.Points[i].Position = m.Points[i].Position.Add(a.Origin)
	}
}
