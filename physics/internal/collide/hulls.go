package collide

import (
	"math"

	"github.com/baton/baton/physics/internal/qmath"
)

const (
	// minEdgeSine is the angle below which two edges count as parallel and give no axis.
	minEdgeSine = qmath.Unit / 256
	// faceBias and edgeBias are how much better an axis must be than the first
	// shape's face, so that a resting pair keeps one and rests on several points.
	faceBias = qmath.Millimetre / 4
	edgeBias = qmath.Millimetre
)

// bestFace returns the face of a that b lies farthest outside of.
func bestFace(a, b *Polytope) (best *Face, gap int64) {
	gap = math.MinInt64
	for i := range a.Faces {
		f := &a.Faces[i]
		if _, height := b.lowest(f.Normal); best == nil || height-f.Offset > gap {
			best, gap = f, height-f.Offset
		}
	}
	return best, gap
}

// bestEdges returns the crossing edges that lie farthest apart.
func (c *Collider) bestEdges(a, b *Polytope) (edgeA, edgeB segment, axis vec, gap int64) {
	gap = math.MinInt64
	for j := range b.Edges {
		eb := &b.Edges[j]
		// Each face is met by several edges, so its lean is found once.
		leans := c.leans[:0]
		for i := range a.Faces {
			leans = append(leans, a.Faces[i].Normal.WideDot(eb.Direction))
		}
		c.leans = leans
		for i := range a.Edges {
			ea := &a.Edges[i]
			sign := facing(leans[ea.Left], leans[ea.Right])
			if sign == 0 || sign != b.facing(eb, ea.Direction) {
				continue
			}
			normal, sine := ea.Direction.Cross(eb.Direction).Times(sign).Normalize()
			if d := normal.Dot(b.Vertices[eb.From].Sub(a.Vertices[ea.From])); sine > minEdgeSine && d > gap {
				edgeA, edgeB, axis, gap = a.segment(ea), b.segment(eb), normal, d
			}
		}
	}
	return edgeA, edgeB, axis, gap
}

// separate notes an axis if it is the best so far, and reports whether the gap exceeds margin.
func (m *Manifold) separate(axis vec, gap, margin int64) bool {
	if gap > m.Gap {
		m.Axis, m.Gap = axis, gap
	}
	return m.Gap > margin
}

// hulls collides two polytopes by separating axes.
func (c *Collider) hulls(a, b *Polytope, margin int64, m *Manifold) {
	faceA, gapA := bestFace(a, b)
	if m.Axis, m.Gap = faceA.Normal, gapA; gapA > margin {
		return
	}
	faceB, gapB := bestFace(b, a)
	if m.separate(faceB.Normal.Neg(), gapB, margin) {
		return
	}
	edgeA, edgeB, axis, gapEdges := c.bestEdges(a, b)
	if m.separate(axis, gapEdges, margin) {
		return
	}
	switch c.reference(axis, faceA.Normal, faceB.Normal.Neg(), gapEdges, gapA, gapB) {
	case onEdges:
	case onFaceB:
		c.faceAndHull(b, faceB, a, margin, m)
		m.swapFace()
	default:
		c.faceAndHull(a, faceA, b, margin, m)
	}
	if m.Count == 0 && gapEdges >= m.Gap-edgeBias {
		m.cross(&edgeA, &edgeB, axis, gapEdges)
	}
}

// swapFace mends points that were found with the second shape's face as the plane.
func (m *Manifold) swapFace() {
	m.flip()
	m.Axis = m.Axis.Neg()
}

// cross makes m the single contact of two crossing edges.
func (m *Manifold) cross(a, b *segment, axis vec, gap int64) {
	_, onB := nearest(a, b)
	m.Normal, m.Count = axis, 0
	m.add(onB, gap)
}

// faceAndHull finds the points where the polytope b lies over one face of a.
func (c *Collider) faceAndHull(a *Polytope, face *Face, b *Polytope, margin int64, m *Manifold) {
	deepest, _ := b.lowest(face.Normal)
	var incident []Corner
	least := int64(math.MaxInt64)
	for i := range b.Faces {
		f := &b.Faces[i]
		for _, corner := range f.Loop {
			if corner.Vertex == deepest && f.Normal.Dot(face.Normal) < least {
				incident, least = f.Loop, f.Normal.Dot(face.Normal)
			}
		}
	}
	p := &c.polygon
	p.corners = p.corners[:0]
	for _, corner := range incident {
		p.corners = append(p.corners, b.Vertices[corner.Vertex])
	}
	for _, corner := range face.Loop {
		p.clip(a.side(face, corner))
	}
	p.rest(face.Normal, face.Offset, margin, m)
}
