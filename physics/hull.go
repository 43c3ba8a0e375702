package physics

import (
	"fmt"
	"slices"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/inertia"
	"github.com/baton/baton/physics/internal/qmath"
)

// Hull is a convex polyhedron. It never changes, so bodies and worlds may share it.
type Hull struct {
	solid  solid
	source polyhedron
}

// Mesh is a surface of one-sided triangles, for static bodies. It never
// changes, so bodies and worlds may share it.
type Mesh struct {
	solid  solid
	source polyhedron
}

// polyhedron is what a Hull or Mesh was made from, which is how it is stored.
type polyhedron struct {
	points    []qmath.Vec
	triangles [][3]int32 // none for a hull
	digest    digest
}

// NewHull returns the convex hull of 4 to [MaxHullPoints] points.
func NewHull(points []fixed.Vec3) (*Hull, error) {
	measures, err := measuresOf(points)
	if err != nil {
		return nil, err
	}
	return newHull(polyhedron{points: measures})
}

func newHull(source polyhedron) (*Hull, error) {
	if n := len(source.points); n < 4 || n > MaxHullPoints {
		return nil, fmt.Errorf("a hull of %d points is %w: use 4 to %d", n, ErrRange, MaxHullPoints)
	}
	polytope := collide.Wrap(source.points)
	if polytope == nil {
		return nil, invalid("the points of a hull lie in one plane")
	}
	s := solid{Convex: collide.Convex{Kind: collide.Hull, Hull: polytope}, centre: inertia.Centroid(polytope)}
	polytope.Translate(s.centre.Neg())
	s.enclose(polytope.Vertices)
	s.inner = s.outer
	for _, face := range polytope.Faces {
		s.inner = min(s.inner, face.Offset)
	}
	// The centroid of a convex body lies at least a quarter of its thickness from any face.
	if qmath.MeasureNum(s.inner+2) < MinSize/4 {
		return nil, fmt.Errorf("a hull thinner than %s m is %w", decimal(MinSize), ErrRange)
	}
	source.seal()
	return &Hull{s, source}, nil
}

// Vertices returns the corners of the hull.
func (h *Hull) Vertices() (vertices []fixed.Vec3) {
	if h.solid.Hull == nil {
		return nil
	}
	for _, v := range h.solid.Hull.Vertices {
		vertices = append(vertices, v.Add(h.solid.centre).MeasureVec3())
	}
	return vertices
}

// Faces returns each face as indices of Vertices, anticlockwise from outside.
func (h *Hull) Faces() [][]int {
	if h.solid.Hull == nil {
		return nil
	}
	faces := make([][]int, len(h.solid.Hull.Faces))
	for i, face := range h.solid.Hull.Faces {
		for _, corner := range face.Loop {
			faces[i] = append(faces[i], int(corner.Vertex))
		}
	}
	return faces
}

// NewMesh returns a mesh. A triangle is solid from the side on which its
// corners run anticlockwise. Triangles that meet at equal vertices are joined,
// so that nothing bumps on the edge between them. Those with no area are left out.
func NewMesh(vertices []fixed.Vec3, triangles [][3]int) (*Mesh, error) {
	if n := max(len(vertices), len(triangles)); n > MaxMeshTriangles {
		return nil, fmt.Errorf("a mesh of %d triangles or vertices is %w: the most is %d", n, ErrRange, MaxMeshTriangles)
	}
	points, err := measuresOf(vertices)
	if err != nil {
		return nil, err
	}
	source := polyhedron{points: points, triangles: make([][3]int32, len(triangles))}
	for i, triangle := range triangles {
		for k, corner := range triangle {
			if corner < 0 || corner >= len(vertices) {
				return nil, invalid("triangle %d names vertex %d of %d", i, corner, len(vertices))
			}
			source.triangles[i][k] = int32(corner)
		}
	}
	return newMesh(source)
}

func newMesh(source polyhedron) (*Mesh, error) {
	mesh := collide.NewMesh(source.points, source.triangles)
	if len(mesh.Triangles) == 0 {
		return nil, invalid("a mesh needs a triangle with some area")
	}
	s := solid{Convex: collide.Convex{Kind: collide.Triangle, Mesh: mesh}}
	s.enclose(mesh.Vertices)
	s.inner = s.outer
	source.seal()
	return &Mesh{s, source}, nil
}

func measuresOf(points []fixed.Vec3) ([]qmath.Vec, error) {
	measures := slices.Grow([]qmath.Vec(nil), len(points))
	for i, point := range points {
		if err := atMost("distance from the origin", point, MaxStaticReach); err != nil {
			return nil, fmt.Errorf("point %d: %w", i, err)
		}
		measures = append(measures, qmath.Measures(point))
	}
	return measures, nil
}

// enclose sets the solid's bounds from its vertices.
func (s *solid) enclose(vertices []qmath.Vec) {
	for _, v := range vertices {
		s.half, s.outer = s.half.Max(v.Abs()), max(s.outer, v.Len())
	}
}
