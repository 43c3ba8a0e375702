package collide

import (
	"math"
	"math/bits"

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
		if height := b.bottom(f.Normal); best == nil || height-f.Offset > gap {
			best, gap = f, height-f.Offset
		}
	}
	return best, gap
}

// crossing is an edge of each of two polytopes, and their gap along the axis at right angles to both.
type crossing struct {
	a, b *Edge
	axis vec
	gap  int64
}

// try takes two edges if they lie farther apart than the best so far. It may pass over those that are not as far as floor.
func (best *crossing) try(a, b *Edge, sign int64, apart vec, floor int64) {
	// Most lose without a square root. A sine is from four fifths of its Bound to all of it.
	const rounding = 64
	across := a.Direction.Cross(b.Direction).Times(sign)
	if least := qmath.Mul(max(floor, best.gap)>>2, across.Bound()) << 2; across.Dot(apart) < min(least, least-least>>2)-rounding {
		return
	}
	if axis, sine := across.Normalize(); sine > minEdgeSine && axis.Dot(apart) > best.gap {
		*best = crossing{a, b, axis, axis.Dot(apart)}
	}
}

// bestEdges finds the crossing edges that lie farthest apart, if any lie as far as floor.
func (c *Collider) bestEdges(a, b *Polytope, floor int64, best *crossing) {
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
			if sign := facing(leans[ea.Left], leans[ea.Right]); sign != 0 && sign == b.facing(eb, ea.Direction) {
				best.try(ea, eb, sign, b.Vertices[eb.From].Sub(a.Vertices[ea.From]), floor)
			}
		}
	}
}

// sides has a bit for each edge of a triangle: whether a face leans along it, and whether against it.
type sides struct{ along, against uint8 }

// bestTriangleEdges does what bestEdges does for a triangle, with its three edges at once.
func (c *Collider) bestTriangleEdges(a, b *Polytope, floor int64, best *crossing) {
	edges, front, faces := a.Edges[:3], a.Faces[0].Normal, c.sides[:0]
	negative := func(x int64) uint8 { return uint8(uint64(x) >> 63) }
	for i := range b.Faces {
		normal := b.Faces[i].Normal
		x, y, z := normal.WideDot(edges[0].Direction), normal.WideDot(edges[1].Direction), normal.WideDot(edges[2].Direction)
		faces = append(faces, sides{7 ^ (negative(x) | negative(y)<<1 | negative(z)<<2), 7 ^ (negative(-x) | negative(-y)<<1 | negative(-z)<<2)})
	}
	c.sides = faces
	for j := range b.Edges {
		eb := &b.Edges[j]
		left, right, sign := faces[eb.Left], faces[eb.Right], front.WideDot(eb.Direction)>>63|1
		matches := left.along & right.against
		if sign < 0 {
			matches = left.against & right.along &^ matches
		}
		for ; matches != 0; matches &= matches - 1 {
			i := bits.TrailingZeros8(matches)
			best.try(&edges[i], eb, sign, b.Vertices[eb.From].Sub(a.Vertices[i]), floor)
		}
	}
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
	edges := crossing{gap: math.MinInt64}
	if a == &c.triangle {
		c.bestTriangleEdges(a, b, m.Gap-edgeBias, &edges)
	} else {
		c.bestEdges(a, b, m.Gap-edgeBias, &edges)
	}
	if m.separate(edges.axis, edges.gap, margin) {
		return
	}
	switch c.reference(edges.axis, faceA.Normal, faceB.Normal.Neg(), edges.gap, gapA, gapB) {
	case onEdges:
	case onFaceB:
		c.faceAndHull(b, faceB, a, margin, m)
		m.swapFace()
	default:
		c.faceAndHull(a, faceA, b, margin, m)
	}
	if m.Count == 0 && edges.gap >= m.Gap-edgeBias {
		edgeA, edgeB := a.segment(edges.a), b.segment(edges.b)
		m.cross(&edgeA, &edgeB, edges.axis, edges.gap)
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
	deepest := b.lowest(face.Normal)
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
