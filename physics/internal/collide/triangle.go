package collide

import (
	"math"

	"github.com/baton/baton/physics/internal/qmath"
)

// triangleData is what collision needs of a triangle, and would take square roots to find.
type triangleData struct {
	lengths    [3]int64 // of the edges
	directions [3]qmath.Vec32
	normal     qmath.Vec32
	// tilt is a ratio: at least the tangent between the normal and that of any contact that the triangle accepts.
	tilt int32
}

// sharp is the tilt of a triangle at the rim, or beside a sharp bend.
const sharp = qmath.Unit

func newTriangleData(corners [3]vec) (f triangleData) {
	for i := range 3 {
		direction, length := corners[(i+1)%3].Sub(corners[i]).Normalize()
		f.directions[i], f.lengths[i] = direction.Pack(), length
	}
	normal, _ := f.directions[0].Vec().WideCross(f.directions[1].Vec()).Normalize()
	f.normal = normal.Pack()
	return f
}

// measureTilts bounds, for each triangle, how far the normals round its corners are from its own.
func (m *Mesh) measureTilts() {
	// The box that holds a vertex's normals takes one pass, however many triangles share it.
	low, high := make([]vec, len(m.Vertices)), make([]vec, len(m.Vertices))
	for i := range low {
		low[i], high[i] = qmath.Splat(qmath.Unit), qmath.Splat(-qmath.Unit)
	}
	for i, t := range m.Triangles {
		for _, v := range t {
			low[v], high[v] = low[v].Min(m.data[i].normal.Vec()), high[v].Max(m.data[i].normal.Vec())
		}
	}
	for i, t := range m.Triangles {
		f, chord := &m.data[i], int64(0)
		for _, v := range t {
			chord = max(chord, high[v].Sub(f.normal.Vec()).Max(f.normal.Vec().Sub(low[v])).Len())
		}
		// Up to this chord, the tangent is less than a quarter more.
		if f.tilt = sharp; chord < qmath.Unit/2 && !m.AtRim[i] {
			f.tilt = int32(chord*5/4 + qmath.Unit/256)
		}
	}
}

// setTriangle makes p one triangle of a mesh, with its first corner at the origin.
func (p *Polytope) setTriangle(mesh *Mesh, triangle int32) *Polytope {
	p.shapeLike(triangleTemplate)
	t, f := &mesh.Triangles[triangle], &mesh.data[triangle]
	vertices, edges, faces := p.Vertices[:3], p.Edges[:3], p.Faces[:2]
	first := mesh.Vertices[t[0]]
	vertices[1], vertices[2] = mesh.Vertices[t[1]].Sub(first), mesh.Vertices[t[2]].Sub(first)
	for i := range edges {
		edges[i].Direction, edges[i].Length = f.directions[i].Vec(), f.lengths[i]
	}
	faces[0].Normal, faces[1].Normal = f.normal.Vec(), f.normal.Vec().Neg()
	return p
}

// Clearance returns how far a sphere or capsule must move, at least, before a triangle can have a
// contact with it within margin. It is not above zero if that is unknown, or for any other shape.
//
// On smooth ground this is far more than their gap: the triangle under the shape's core has the contact.
func Clearance(triangle, round *Placed, margin int64) int64 {
	if triangle.Kind != Triangle || !round.isRound() {
		return 0
	}
	mesh := triangle.Mesh
	t, f := &mesh.Triangles[triangle.Triangle], &mesh.data[triangle.Triangle]
	if f.tilt == sharp {
		return 0
	}
	centre, half := round.Origin.Sub(triangle.Origin), round.Axes.Y.Scale(round.Half.Y)
	if !triangle.Axes.IsIdentity() {
		centre, half = triangle.Axes.Unapply(centre), triangle.Axes.Unapply(half)
	}
	normal := f.normal.Vec()
	above := normal.Dot(centre) - qmath.Abs(normal.Dot(half)) - round.Radius - margin
	centre = centre.Add(mesh.Vertices[t[0]])
	beside := int64(math.MinInt64)
	for i := range t {
		side := f.directions[i].Vec().Cross(normal)
		beside = max(beside, side.Dot(centre.Sub(mesh.Vertices[t[i]]))-qmath.Abs(side.Dot(half)))
	}
	return max(above, beside-qmath.Mul(round.Radius+margin, int64(f.tilt)))
}
