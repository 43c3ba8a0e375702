package collide

import (
	"slices"
	"sync"

	"github.com/baton/baton/physics/internal/bvh"
	"github.com/baton/baton/physics/internal/qmath"
)

// Mesh is an immutable set of one-sided triangles that know their neighbours.
type Mesh struct {
	Vertices  []vec
	Triangles [][3]int32

	// The rest is there after Prepare.
	prepared sync.Once
	Tree     bvh.Tree
	// AtRim tells the triangles with a corner on an edge that has no neighbour.
	AtRim []bool
	// opposite holds, for each edge, the far corner of the triangle across it, or -1.
	opposite [][3]int32
	// ring holds, for each vertex, those that share an edge with it.
	ring [][]int32
	data []triangleData
}

// NewMesh joins vertices that coincide and leaves out triangles with no area.
// The indices must be valid.
func NewMesh(vertices []vec, triangles [][3]int32) *Mesh {
	m := &Mesh{}
	known := make(map[vec]int32, len(vertices))
	for _, triangle := range triangles {
		a, b, c := vertices[triangle[0]], vertices[triangle[1]], vertices[triangle[2]]
		if isSliver(a, b, c) {
			continue
		}
		for i, v := range [3]vec{a, b, c} {
			index, met := known[v]
			if !met {
				index = int32(len(m.Vertices))
				known[v], m.Vertices = index, append(m.Vertices, v)
			}
			triangle[i] = index
		}
		m.Triangles = append(m.Triangles, triangle)
	}
	return m
}

// Prepare readies the mesh for collisions. That is most of its cost, which one that is only validated is spared.
func (m *Mesh) Prepare() {
	m.prepared.Do(func() {
		boxes := make([]bvh.Box, len(m.Triangles))
		m.data = make([]triangleData, len(m.Triangles))
		for i := range m.Triangles {
			c := m.Corners(int32(i))
			m.data[i], boxes[i] = newTriangleData(c), bvh.Around(c[0].Min(c[1]).Min(c[2]), c[0].Max(c[1]).Max(c[2]))
		}
		m.Tree = bvh.Build(boxes)
		m.link()
		m.measureTilts()
	})
}

// isSliver reports whether a triangle is too thin to have a reliable normal.
func isSliver(a, b, c vec) bool {
	const minSine = qmath.Unit / 100_000
	u, _ := b.Sub(a).Normalize()
	v, _ := c.Sub(b).Normalize()
	return u.Cross(v).Len() < minSine
}

func (m *Mesh) link() {
	farCorner := make(map[[2]int32]int32, 3*len(m.Triangles))
	m.ring = make([][]int32, len(m.Vertices))
	for _, t := range m.Triangles {
		for i := range 3 {
			farCorner[[2]int32{t[i], t[(i+1)%3]}] = t[(i+2)%3]
			m.ring[t[i]] = append(m.ring[t[i]], t[(i+1)%3], t[(i+2)%3])
		}
	}
	for i, ring := range m.ring {
		slices.Sort(ring)
		m.ring[i] = slices.Compact(ring)
	}
	rim := make([]bool, len(m.Vertices))
	m.opposite = make([][3]int32, len(m.Triangles))
	for index, t := range m.Triangles {
		for i := range 3 {
			corner, shared := farCorner[[2]int32{t[(i+1)%3], t[i]}]
			if !shared {
				corner, rim[t[i]], rim[t[(i+1)%3]] = -1, true, true
			}
			m.opposite[index][i] = corner
		}
	}
	for _, t := range m.Triangles {
		m.AtRim = append(m.AtRim, rim[t[0]] || rim[t[1]] || rim[t[2]])
	}
}

// Corners returns the corners of one triangle.
func (m *Mesh) Corners(triangle int32) [3]qmath.Vec {
	t := m.Triangles[triangle]
	return [3]vec{m.Vertices[t[0]], m.Vertices[t[1]], m.Vertices[t[2]]}
}

// accepts reports whether a triangle's contact with a shape centred at centre is
// a contact with the mesh too. It is not if the shape is behind the triangle,
// or if the mesh goes on past the edge or corner toward the shape: such a
// contact is what makes a body bump on a flat floor.
func (c *Convex) accepts(centre vec, m *Manifold) bool {
	mesh, front := c.Mesh, c.Mesh.data[c.Triangle].normal.Vec()
	if m.Count == 0 || front.Dot(centre) < 0 || front.Dot(m.Normal) < -nearlyParallel {
		return false
	}
	corners := mesh.Corners(c.Triangle)
	// rises reports whether the way from one point to another leads toward the shape.
	rises := func(from, to vec) bool {
		way := to.Sub(from)
		return m.Normal.Dot(way) > way.Bound()>>12+2
	}
	top := 0
	for i := range corners {
		if m.Normal.Dot(corners[i].Sub(corners[top])) > 0 {
			top = i
		}
	}
	next, last := (top+1)%3, (top+2)%3
	edge := top
	switch nextLevel, lastLevel := !rises(corners[next], corners[top]), !rises(corners[last], corners[top]); {
	case nextLevel && lastLevel:
		return m.Normal == front
	case lastLevel:
		edge = last
	case !nextLevel:
		return !slices.ContainsFunc(mesh.ring[mesh.Triangles[c.Triangle][top]], func(vertex int32) bool {
			return rises(corners[top], mesh.Vertices[vertex])
		})
	}
	far := mesh.opposite[c.Triangle][edge]
	return far < 0 || !rises(corners[top], mesh.Vertices[far])
}

// keepShallow thins out the points that were found on a triangle's face in place
// of a contact it did not accept. Those far deeper than the true overlap belong
// to a shape that is beside the triangle, not on it.
func keepShallow(centre vec, triangle *Polytope, m *Manifold) {
	const slack = 10 * qmath.Millimetre
	points := m.Points[:m.Count]
	m.Count = 0
	if triangle.Faces[0].distance(centre) < 0 {
		return
	}
	for _, p := range points {
		if p.Separation >= min(m.Gap, 0)-slack {
			m.add(p.Position, p.Separation)
		}
	}
}
