package collide

import (
	"math"

	"github.com/baton/baton/physics/internal/qmath"
)

// Polytope is a convex polyhedron.
type Polytope struct {
	Vertices []vec
	Faces    []Face
	Edges    []Edge

	like *Polytope // of one that is working storage: whose corners, faces and edges it has
}

// Face is one flat side of a Polytope.
type Face struct {
	Normal vec
	Offset int64
	Loop   []Corner // anticlockwise from outside; never changed, so it is shared
}

// Corner is a vertex of a face, and the edge that leaves it.
type Corner struct{ Vertex, Edge uint8 }

// Edge runs From one vertex To another, with the face Left on its left.
type Edge struct {
	From, To, Left, Right uint8
	Direction             vec
	Length                int64
}

func (f *Face) distance(p vec) int64 { return f.Normal.Dot(p) - f.Offset }

// side returns the plane that bounds a face at one of its edges, facing out.
func (p *Polytope) side(f *Face, corner Corner) (normal vec, offset int64) {
	edge := &p.Edges[corner.Edge]
	normal = edge.Direction.Cross(f.Normal)
	if edge.From != corner.Vertex {
		normal = normal.Neg()
	}
	return normal, normal.Dot(p.Vertices[corner.Vertex])
}

// covers reports whether a point lies over a face, or within slack of that.
func (p *Polytope) covers(f *Face, point vec, slack int64) bool {
	for _, corner := range f.Loop {
		if normal, offset := p.side(f, corner); normal.Dot(point)-offset > slack {
			return false
		}
	}
	return true
}

// lowest returns the vertex that lies least far along a direction.
func (p *Polytope) lowest(direction vec) (vertex uint8) {
	height := int64(math.MaxInt64)
	for i, v := range p.Vertices {
		if h := direction.Dot(v); h < height {
			vertex, height = uint8(i), h
		}
	}
	return vertex
}

// bottom returns how far along a direction the polytope begins.
func (p *Polytope) bottom(direction vec) int64 {
	least := int64(math.MaxInt64)
	for _, v := range p.Vertices {
		least = min(least, direction.WideDot(v))
	}
	return (least + qmath.Unit/2) >> qmath.RatioBits
}

func (p *Polytope) segment(e *Edge) segment {
	return segment{p.Vertices[e.From], e.Direction, e.Length}
}

// facing returns the sign that makes e.Direction × d point out of the polytope
// at that edge, or 0 if the edge is extreme in neither sense.
func (p *Polytope) facing(e *Edge, d vec) int64 {
	return facing(p.Faces[e.Left].Normal.WideDot(d), p.Faces[e.Right].Normal.WideDot(d))
}

// facing does the same from how far the normals on each side of the edge lean toward d.
func facing(left, right int64) int64 {
	switch {
	case left >= 0 && right <= 0:
		return 1
	case left <= 0 && right >= 0:
		return -1
	}
	return 0
}

// connect builds the edges of faces whose loops name only vertices. It reports
// whether the faces close a surface.
func (p *Polytope) connect() bool {
	open := map[[2]uint8]uint8{}
	for f := range p.Faces {
		loop := p.Faces[f].Loop
		for i := range loop {
			from, to := loop[i].Vertex, loop[(i+1)%len(loop)].Vertex
			edge, met := open[[2]uint8{to, from}]
			if met {
				p.Edges[edge].Right = uint8(f)
				delete(open, [2]uint8{to, from})
			} else {
				edge = uint8(len(p.Edges))
				open[[2]uint8{from, to}] = edge
				direction, length := p.Vertices[to].Sub(p.Vertices[from]).Normalize()
				p.Edges = append(p.Edges, Edge{From: from, To: to, Left: uint8(f), Direction: direction, Length: length})
			}
			loop[i].Edge = edge
		}
	}
	return len(open) == 0
}

func template(vertices []vec, normals []vec, loops [][]uint8) *Polytope {
	p := &Polytope{Vertices: vertices}
	for f, indices := range loops {
		p.Faces = append(p.Faces, Face{Normal: normals[f], Loop: loopOf(indices)})
	}
	p.connect()
	return p
}

func loopOf(vertices []uint8) []Corner {
	loop := make([]Corner, len(vertices))
	for i, vertex := range vertices {
		loop[i].Vertex = vertex
	}
	return loop
}

var (
	boxTemplate = template(
		[]vec{
			{X: -1, Y: -1, Z: -1}, {X: 1, Y: -1, Z: -1}, {X: -1, Y: 1, Z: -1}, {X: 1, Y: 1, Z: -1},
			{X: -1, Y: -1, Z: 1}, {X: 1, Y: -1, Z: 1}, {X: -1, Y: 1, Z: 1}, {X: 1, Y: 1, Z: 1},
		},
		[]vec{{X: -qmath.Unit}, {X: qmath.Unit}, {Y: -qmath.Unit}, {Y: qmath.Unit}, {Z: -qmath.Unit}, {Z: qmath.Unit}},
		[][]uint8{{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}},
	)
	// A triangle is a flat polytope with a front, which is face 0, and a back.
	triangleTemplate = template([]vec{{}, {X: 1}, {Y: 1}}, make([]vec, 2), [][]uint8{{0, 1, 2}, {2, 1, 0}})
)

// shapeLike gives p the corners, faces and edges of another. Their places are for the caller to set.
func (p *Polytope) shapeLike(other *Polytope) {
	if p.like != other {
		p.like = other
		p.Vertices = append(p.Vertices[:0], other.Vertices...)
		p.Faces = append(p.Faces[:0], other.Faces...)
		p.Edges = append(p.Edges[:0], other.Edges...)
	}
}

var upright = qmath.Identity.Mat()

// polytopeOf returns the polytope of a shape that is not round.
func (c *Collider) polytopeOf(shape *Convex) *Polytope {
	switch shape.Kind {
	case Box:
		return c.box.setBox(shape.Half, vec{}, &upright)
	case Triangle:
		return c.triangle.setTriangle(shape.Mesh, shape.Triangle)
	}
	return shape.Hull
}

// placed returns the polytope of a box or hull that has been turned and moved.
func (c *Collider) placed(shape *Convex, origin vec, axes *qmath.Mat) *Polytope {
	if shape.Kind == Box {
		return c.box.setBox(shape.Half, origin, axes)
	}
	p, source := &c.hull, shape.Hull
	p.shapeLike(source)
	for i, v := range source.Vertices {
		p.Vertices[i] = axes.Apply(v).Add(origin)
	}
	for i := range source.Faces {
		normal := axes.Apply(source.Faces[i].Normal)
		p.Faces[i].Normal, p.Faces[i].Offset = normal, source.Faces[i].Offset+normal.Dot(origin)
	}
	for i := range source.Edges {
		p.Edges[i].Direction = axes.Apply(source.Edges[i].Direction)
	}
	return p
}

// setBox makes p a box that has been turned and moved.
func (p *Polytope) setBox(half, origin vec, axes *qmath.Mat) *Polytope {
	p.shapeLike(boxTemplate)
	x, y, z := axes.X.Times(half.X), axes.Y.Times(half.Y), axes.Z.Times(half.Z)
	vertices, faces := p.Vertices[:8], p.Faces[:6]
	for i, v := range [4]vec{x.Add(y).Neg(), x.Sub(y), y.Sub(x), x.Add(y)} {
		v = v.Add(qmath.Splat(qmath.Unit / 2))
		vertices[i], vertices[i+4] = v.Sub(z).Shr(qmath.RatioBits).Add(origin), v.Add(z).Shr(qmath.RatioBits).Add(origin)
	}
	for axis := range 3 {
		out, size := axes.Col(axis), half.At(axis)
		faces[2*axis].Normal, faces[2*axis].Offset = out.Neg(), size+out.Neg().Dot(origin)
		faces[2*axis+1].Normal, faces[2*axis+1].Offset = out, size+out.Dot(origin)
	}
	sizes := [3]int64{half.X, half.Y, half.Z}
	for i, edge := range &boxEdges {
		p.Edges[i].Direction, p.Edges[i].Length = faces[2*edge.axis+1].Normal.Scale(edge.part), 2*qmath.Mul(sizes[edge.axis], qmath.Abs(edge.part))
	}
	return p
}

// boxEdge is the axis of an edge of a box, and that part of its direction, which is about ±1.
type boxEdge struct {
	axis int
	part int64
}

var boxEdges = func() (edges [12]boxEdge) {
	for i, edge := range boxTemplate.Edges {
		edges[i].axis, _ = greatest(edge.Direction.Abs())
		edges[i].part = edge.Direction.At(edges[i].axis)
	}
	return edges
}()

// boxFaces returns the faces of an upright box.
func (c *Collider) boxFaces(half vec) []Face {
	c.box.shapeLike(boxTemplate)
	for i := range c.box.Faces {
		c.box.Faces[i].Normal, c.box.Faces[i].Offset = boxTemplate.Faces[i].Normal, half.At(i/2)
	}
	return c.box.Faces
}
