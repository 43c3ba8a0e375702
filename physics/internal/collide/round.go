package collide

import (
	"math"

	"github.com/baton/baton/physics/internal/qmath"
)

// nearlyParallel is the cosine of 2.5°, within which a capsule gets two points to lie on.
const nearlyParallel = qmath.Unit - qmath.Unit/1024

var up = vec{Y: qmath.Unit}

// segment is an edge, or the core of a round shape. A sphere's has no length.
type segment struct {
	start, direction vec
	length           int64
}

func newCore(centre, direction vec, half int64) segment {
	return segment{centre.Sub(direction.Scale(half)), direction, 2 * half}
}

func (s *segment) at(distance int64) vec { return s.start.Add(s.direction.Scale(distance)) }

func (s *segment) clamp(distance int64) int64 { return max(0, min(distance, s.length)) }

// nearest returns the point of each segment that lies nearest to the other.
func nearest(a, b *segment) (onA, onB vec) {
	const parallel = 64 // a squared sine below which every point is as good as another
	between := a.start.Sub(b.start)
	cosine, alongA, alongB := a.direction.Dot(b.direction), a.direction.Dot(between), b.direction.Dot(between)
	var s int64
	if sine2 := qmath.Unit - qmath.Mul(cosine, cosine); sine2 > parallel && a.length > 0 {
		s = a.clamp(qmath.Div(alongB*cosine-alongA<<qmath.RatioBits, sine2))
	}
	t := b.clamp(qmath.Mul(s, cosine) + alongB)
	return a.at(a.clamp(qmath.Mul(t, cosine) - alongA)), b.at(t)
}

func spheres(a, b vec, radiusA, radiusB, margin int64, m *Manifold) {
	normal, distance := b.Sub(a).Normalize()
	if distance == 0 {
		normal = up
	}
	m.touch(normal, b, distance-radiusA, radiusB, margin)
}

// touch makes m the single contact of a ball whose centre lies at a distance along normal.
func (m *Manifold) touch(normal, centre vec, distance, radius, margin int64) {
	m.Axis, m.Normal, m.Gap, m.Count = normal, normal, distance-radius, 0
	if m.Gap <= margin {
		m.add(centre.Sub(normal.Scale(radius)), m.Gap)
	}
}

// capsules collides a capsule with a capsule or sphere.
func capsules(a, b *Placed, margin int64, m *Manifold) {
	coreA, coreB := newCore(a.Origin, a.Axes.Y, a.Half.Y), newCore(b.Origin, b.Axes.Y, b.Half.Y)
	onA, onB := nearest(&coreA, &coreB)
	normal, distance := onB.Sub(onA).Normalize()
	if distance == 0 {
		normal = coreA.direction.Perpendicular()
	}
	m.touch(normal, onB, distance-a.Radius, b.Radius, margin)
	if m.Count == 0 || coreB.length == 0 || qmath.Abs(coreA.direction.Dot(coreB.direction)) < nearlyParallel {
		return
	}
	from := coreB.clamp(coreB.direction.Dot(coreA.start.Sub(coreB.start)))
	to := coreB.clamp(coreB.direction.Dot(coreA.at(coreA.length).Sub(coreB.start)))
	if qmath.Abs(to-from) > qmath.Millimetre {
		plane := Face{Normal: normal, Offset: normal.Dot(onA) + a.Radius}
		m.lieOn(&plane, &coreB, from, to, b.Radius, margin)
	}
}

// lieOn makes the points of m those where a stretch of a core, with its radius, meets a plane.
func (m *Manifold) lieOn(plane *Face, core *segment, from, to, radius, margin int64) {
	m.Normal, m.Count = plane.Normal, 0
	for _, distance := range [2]int64{from, to} {
		centre := core.at(distance)
		if separation := plane.distance(centre) - radius; separation <= margin {
			m.add(centre.Sub(plane.Normal.Scale(radius)), separation)
		}
		if from == to {
			return
		}
	}
}

func boxAndSphere(half, centre vec, radius, margin int64, m *Manifold) {
	normal, distance := centre.Sub(centre.Min(half).Max(half.Neg())).Normalize()
	if distance == 0 {
		axis, depth := greatest(centre.Abs().Sub(half))
		normal, distance = qmath.Along(axis, withSign(qmath.Unit, centre.At(axis))), depth
	}
	m.touch(normal, centre, distance, radius, margin)
}

// faceAndRound finds the points where a round shape lies over one face.
func faceAndRound(hull *Polytope, face *Face, core *segment, radius, margin int64, m *Manifold) {
	m.Count = 0
	from, to := int64(0), core.length
	for _, corner := range face.Loop {
		normal, offset := hull.side(face, corner)
		outFrom, outTo := normal.Dot(core.at(from))-offset, normal.Dot(core.at(to))-offset
		crossing := from + qmath.Mul(to-from, qmath.Fraction(outFrom, outFrom-outTo))
		switch {
		case outFrom > 0 && outTo > 0:
			return
		case outFrom > 0:
			from = crossing
		case outTo > 0:
			to = crossing
		}
	}
	m.lieOn(face, core, from, to, radius, margin)
}

// hullAndRound collides a polytope with a sphere or capsule.
func hullAndRound(hull *Polytope, core *segment, radius, margin int64, m *Manifold) {
	end := core.at(core.length)
	face, depth := &hull.Faces[0], int64(math.MinInt64)
	for i := range hull.Faces {
		f := &hull.Faces[i]
		if d := min(f.distance(core.start), f.distance(end)); d > depth {
			face, depth = f, d
		}
	}
	normal, centre := face.Normal, end
	if face.distance(core.start) == depth {
		centre = core.start
	}
	if depth-radius <= margin && (depth <= 0 || !hull.covers(face, centre, 0)) {
		normal, centre, depth = nearestFeature(hull, core, normal, centre, depth)
	}
	m.touch(normal, centre, depth, radius, margin)
	if m.Count > 0 && core.length > 0 && normal.Dot(face.Normal) > nearlyParallel {
		single := *m
		if faceAndRound(hull, face, core, radius, margin, m); m.Count < 2 {
			*m = single
		}
	}
}

// nearestFeature improves on a face's normal, point of the core and distance by trying the edges.
func nearestFeature(hull *Polytope, core *segment, normal, centre vec, depth int64) (vec, vec, int64) {
	for i := 0; i < len(hull.Edges) && core.length > 0 && depth <= 0; i++ {
		edge := hull.segment(&hull.Edges[i])
		axis, sine := edge.direction.Cross(core.direction).Times(hull.facing(&hull.Edges[i], core.direction)).Normalize()
		if d := axis.Dot(core.start.Sub(edge.start)); sine > minEdgeSine && d > depth {
			_, centre = nearest(&edge, core)
			normal, depth = axis, d
		}
	}
	if depth <= 0 {
		return normal, centre, depth
	}
	// The core lies outside, so its nearest feature is an edge, or a face under one end.
	depth = math.MaxInt64
	for i := range hull.Edges {
		edge := hull.segment(&hull.Edges[i])
		onEdge, onCore := nearest(&edge, core)
		if onCore.Sub(onEdge).Bound()*4/5 > depth {
			continue // farther, as even a rough length shows
		}
		if direction, d := onCore.Sub(onEdge).Normalize(); d < depth && d > 0 {
			normal, centre, depth = direction, onCore, d
		}
	}
	ends := [2]vec{core.start, core.at(core.length)}
	for _, end := range ends[:1+min(core.length, 1)] {
		for i := range hull.Faces {
			f := &hull.Faces[i]
			if d := f.distance(end); d > 0 && d < depth && hull.covers(f, end, 0) {
				normal, centre, depth = f.Normal, end, d
			}
		}
	}
	return normal, centre, depth
}
