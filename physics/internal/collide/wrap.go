package collide

import (
	"math/bits"
	"slices"

	"github.com/baton/baton/physics/internal/qmath"
)

// gridBits is the size of the grid that a hull's points are snapped to. On it
// the volume of any four points is exact in 64 bits, so wrapping cannot go wrong.
const gridBits = 19

// facet is a triangle of a hull that is being built.
type facet struct {
	corners [3]uint8
	normal  vec // not normalised
}

func newFacet(points []vec, a, b, c uint8) facet {
	return facet{[3]uint8{a, b, c}, points[b].Sub(points[a]).WideCross(points[c].Sub(points[a]))}
}

func (f *facet) height(points []vec, p vec) int64 {
	return f.normal.WideDot(p.Sub(points[f.corners[0]]))
}

func (f *facet) edge(i int) [2]uint8 { return [2]uint8{f.corners[i], f.corners[(i+1)%3]} }

// Wrap returns the convex hull of 4 to 64 points, or nil if they lie in a plane.
func Wrap(points []vec) *Polytope {
	low, high := points[0], points[0]
	for _, p := range points {
		low, high = low.Min(p), high.Max(p)
	}
	_, span := greatest(high.Sub(low))
	shift := uint(max(bits.Len64(uint64(span))-gridBits, 0))
	grid := make([]vec, len(points))
	for i, p := range points {
		grid[i] = p.Sub(low).Add(qmath.Splat(1 << shift >> 1)).Shr(shift)
	}
	facets := tetrahedron(grid)
	if facets == nil {
		return nil
	}
	for i := range grid {
		facets = engulf(facets, grid, uint8(i))
	}
	for _, merge := range []bool{true, false} {
		if hull := assemble(facets, points, merge); hull.connect() {
			return hull
		}
	}
	return nil
}

// tetrahedron returns the facets round four points that lie far apart.
func tetrahedron(points []vec) []facet {
	best := func(score func(p vec) int64) (index uint8) {
		for i, p := range points {
			if score(p) > score(points[index]) {
				index = uint8(i)
			}
		}
		return index
	}
	a := best(func(p vec) int64 { return p.WideDot(p) })
	b := best(func(p vec) int64 { return p.Sub(points[a]).Bound() })
	c := best(func(p vec) int64 { return p.Sub(points[a]).WideCross(points[b].Sub(points[a])).Bound() })
	base := newFacet(points, a, b, c)
	d := best(func(p vec) int64 { return qmath.Abs(base.height(points, p)) })
	switch height := base.height(points, points[d]); {
	case height == 0:
		return nil
	case height > 0:
		b, c = c, b
	}
	return []facet{newFacet(points, a, b, c), newFacet(points, b, a, d), newFacet(points, c, b, d), newFacet(points, a, c, d)}
}

// engulf replaces the facets that see a point with a cone from their outline to it.
func engulf(facets []facet, points []vec, point uint8) []facet {
	var seen, kept []facet
	for _, f := range facets {
		if f.height(points, points[point]) > 0 {
			seen = append(seen, f)
		} else {
			kept = append(kept, f)
		}
	}
	for _, edge := range outline(seen) {
		kept = append(kept, newFacet(points, edge[0], edge[1], point))
	}
	return kept
}

// outline returns the edges that only one of the facets has.
func outline(facets []facet) (edges [][2]uint8) {
	for _, f := range facets {
		for i := range 3 {
			edge := f.edge(i)
			if twin := slices.Index(edges, [2]uint8{edge[1], edge[0]}); twin >= 0 {
				edges = slices.Delete(edges, twin, twin+1)
			} else {
				edges = append(edges, edge)
			}
		}
	}
	return edges
}

// assemble makes faces of the facets, merging those that lie in one plane if asked.
func assemble(facets []facet, points []vec, merge bool) *Polytope {
	hull := &Polytope{}
	var used []uint8
	rest := slices.Clone(facets)
	// The largest facet of a face has the most reliable normal.
	slices.SortStableFunc(rest, func(a, b facet) int { return int(qmath.Clamp(b.normal.Bound()-a.normal.Bound(), 1)) })
	for len(rest) > 0 {
		normal, _ := rest[0].normal.Normalize()
		group := []facet{rest[0]}
		rest = rest[1:]
		for i := 0; merge && i < len(rest); i++ {
			if joins(group, &rest[i], normal, points) {
				group, rest, i = append(group, rest[i]), slices.Delete(rest, i, i+1), -1
			}
		}
		loop := trace(outline(group))
		for i, point := range loop {
			if !slices.Contains(used, point) {
				used, hull.Vertices = append(used, point), append(hull.Vertices, points[point])
			}
			loop[i] = uint8(slices.Index(used, point))
		}
		hull.Faces = append(hull.Faces, Face{Normal: normal, Loop: loopOf(loop)})
	}
	for i := range hull.Faces {
		height := hull.bottom(hull.Faces[i].Normal.Neg())
		hull.Faces[i].Offset = -height
	}
	return hull
}

// joins reports whether a facet borders on a group and lies in its plane.
func joins(group []facet, f *facet, normal vec, points []vec) bool {
	if f.normal.Shr(8).WideDot(normal.Shr(10)) < 0 {
		return false
	}
	for _, corner := range f.corners {
		way := points[corner].Sub(points[group[0].corners[0]])
		if qmath.Abs(normal.Dot(way)) > way.Bound()>>13+4 {
			return false
		}
	}
	edges := outline(group)
	return len(outline(append(slices.Clip(group), *f))) < len(edges)+3
}

// trace follows edges round from the first, and returns the points it passes.
func trace(edges [][2]uint8) (loop []uint8) {
	for next := 0; next >= 0 && next < len(edges); {
		edge := edges[next]
		loop, edges = append(loop, edge[0]), slices.Delete(edges, next, next+1)
		next = slices.IndexFunc(edges, func(e [2]uint8) bool { return e[0] == edge[1] })
	}
	return loop
}

// Translate moves the polytope.
func (p *Polytope) Translate(by vec) {
	for i := range p.Vertices {
		p.Vertices[i] = p.Vertices[i].Add(by)
	}
	for i := range p.Faces {
		p.Faces[i].Offset += p.Faces[i].Normal.Dot(by)
	}
}
