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

// lowest returns the vertex that lies least far along a direction, and how far.
func (p *Polytope) lowest(direction vec) (vertex uint8, height int64) {
	height = math.MaxInt64
	for i, v := range p.Vertices {
		if h := direction.Dot(v); h < height {
			vertex, height = uint8(i), h
		}
	}
	return vertex, height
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

func (p *Polytope) copyFrom(from *Polytope) {
	p.Vertices = append(p.Vertices[:0], from.Vertices...)
	p.Faces = append(p.Faces[:0], from.Faces...)
	p.Edges = append(p.Edges[:0], from.Edges...)
}

// of returns the polytope of a shape that is not round, built in p if need be.
func (p *Polytope) of(shape *Convex) *Polytope {
	switch shape.Kind {
	case Box:
		p.setBox(shape.Half)
	case Triangle:
		p.setTriangle(shape.Mesh.Corners(shape.Triangle))
	default:
		return shape.Hull
	}
	return p
}

// placed builds in p the polytope of a shape that has been turned and moved.
func (p *Polytope) placed(shape *Convex, origin vec, axes *qmath.Mat) *Polytope {
	if source := p.of(shape); source != p {
		p.copyFrom(source)
	}
	for i, v := range p.Vertices {
		p.Vertices[i] = axes.Apply(v).Add(origin)
	}
	for i := range p.Faces {
		f := &p.Faces[i]
		f.Normal = axes.Apply(f.Normal)
		f.Offset += f.Normal.Dot(origin)
	}
	for i := range p.Edges {
		p.Edges[i].Direction = axes.Apply(p.Edges[i].Direction)
	}
	return p
}

func (p *Polytope) setBox(half vec) {
	p.copyFrom(boxTemplate)
	for i, v := range p.Vertices {
		p.Vertices[i] = vec{X: v.X * half.X, Y: v.Y * half.Y, Z: v.Z * half.Z}
	}
	p.setBoxFaces(half)
	for i := range p.Edges {
		p.Edges[i].Length = 2 * p.Edges[i].Direction.Abs().Dot(half)
	}
}

// setBoxFaces sets only the faces, and returns them.
func (p *Polytope) setBoxFaces(half vec) []Face {
	p.Faces = append(p.Faces[:0], boxTemplate.Faces...)
	for i := range p.Faces {
		p.Faces[i].Offset = half.At(i / 2)
	}
	return p.Faces
}

func (p *Polytope) setTriangle(corners [3]vec) {
	p.copyFrom(triangleTemplate)
	for i := range 3 {
		p.Vertices[i] = corners[i].Sub(corners[0])
		p.Edges[i].Direction, p.Edges[i].Length = corners[(i+1)%3].Sub(corners[i]).Normalize()
	}
	p.Faces[0].Normal, _ = p.Edges[0].Direction.WideCross(p.Edges[1].Direction).Normalize()
	p.Faces[1].Normal = p.Faces[0].Normal.Neg()
}
