package physics

import (
	"slices"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/bvh"
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/qmath"
)

// Filter narrows a query. The zero value finds every solid shape.
type Filter struct {
	Mask       uint32 // the layers to find; 0 means all
	Layers     uint32 // find only shapes whose Mask has one of these; 0 means any shape
	StaticOnly bool
	Sensors    bool // find sensors too
	Ignore     BodyID
}

// Hit is where a cast first touches. Body is zero if it touches nothing.
type Hit struct {
	Body     BodyID
	Shape    int
	Fraction fixed.Num  // of the translation
	Point    fixed.Vec3 // on the shape that was hit
	Normal   fixed.Vec3 // out of it
}

// Found reports whether the cast hit anything.
func (h Hit) Found() bool { return h.Body != BodyID{} }

// CastRay finds the first shape on the way from origin to origin+translation.
// It passes out of a shape that it starts in, and through the back of a triangle.
func (w *World) CastRay(origin, translation fixed.Vec3, filter Filter) (Hit, error) {
	return w.castFor(&cast{origin: origin, ray: true, filter: filter}, translation)
}

// CastShape finds the first shape that a convex geometry meets as it moves
// without turning. One that it overlaps at the start is hit at Fraction 0.
func (w *World) CastShape(geometry Geometry, from Pose, translation fixed.Vec3, filter Filter) (Hit, error) {
	c, err := newCast(geometry, from, filter)
	if err != nil {
		return Hit{}, err
	}
	return w.castFor(&c, translation)
}

// AppendOverlaps appends the bodies that a convex geometry overlaps, in order of Index.
func (w *World) AppendOverlaps(dst []BodyID, geometry Geometry, at Pose, filter Filter) ([]BodyID, error) {
	c, err := newCast(geometry, at, filter)
	if err != nil {
		return dst, err
	}
	h, last := &w.querier, int32(-1)
	w.candidates(h, &c, func(slot int32, _ int) {
		if slot == last {
			return
		}
		c.place(&h.b)
		if h.collider.Collide(&h.a, &h.b, 0, &h.manifold); h.manifold.Gap < 0 {
			dst, last = append(dst, w.idOf(slot)), slot
		}
	})
	return dst, nil
}

// cast is a ray or a moving shape.
type cast struct {
	origin    fixed.Vec3
	direction qmath.Vec
	length    int64

	ray    bool
	shape  collide.Convex
	axes   qmath.Mat
	extent qmath.Vec
	outer  int64

	filter Filter
	// mover is set when the cast is a body's own, with those layers. It finds
	// only what the body collides with, and not what it skims.
	mover  *body
	layers uint32
}

func newCast(geometry Geometry, from Pose, filter Filter) (cast, error) {
	s, err := solidOf(geometry)
	if err == nil && s.Mesh != nil {
		err = invalid("a query needs a convex geometry, not a mesh")
	}
	err = first(err, checkPosition("position", from.Position), within("reach", qmath.MeasureNum(s.outer), 0, MaxMovingReach))
	if err != nil {
		return cast{}, err
	}
	axes := rotationOf(from.Rotation).Mat()
	return cast{
		origin: from.Position.Add(axes.Apply(s.centre).MeasureVec3()),
		shape:  s.Convex, axes: axes, extent: s.extent(&axes), outer: s.outer, filter: filter,
	}, nil
}

func (c *cast) place(into *collide.Placed) { *into = collide.Placed{Convex: c.shape, Axes: c.axes} }

// strike is a Hit in the engine's terms. Its body is -1 if there is none.
type strike struct {
	body, triangle int32
	part           int
	distance       int64
	point, normal  qmath.Vec // the point is from the cast's origin
}

func (w *World) castFor(c *cast, translation fixed.Vec3) (Hit, error) {
	if err := first(checkPosition("origin", c.origin), atMost("cast length", translation, MaxCastLength)); err != nil {
		return Hit{}, err
	}
	c.direction, c.length = qmath.Measures(translation).Normalize()
	s := w.cast(&w.querier, c)
	if s.body < 0 {
		return Hit{}, nil
	}
	fraction := qmath.RatioNum(qmath.Fraction(s.distance, c.length))
	return Hit{w.idOf(s.body), s.part, fraction, c.origin.Add(s.point.MeasureVec3()), s.normal.RatioVec3()}, nil
}

// cast returns the nearest strike. Of two as near, it is the one on the lower slot.
func (w *World) cast(h *hand, c *cast) strike {
	best := strike{body: -1, distance: c.length + 1}
	w.candidates(h, c, func(slot int32, part int) {
		s := strike{body: slot, part: part, triangle: h.a.Triangle}
		length := min(c.length, best.distance) - h.skipped
		if length < 0 || !h.strikes(c, length, &s) || c.mover != nil && w.exemptFrom(h, c.mover, slot) {
			return
		}
		s.distance += h.skipped
		s.point = s.point.Add(c.direction.Scale(h.skipped))
		if s.distance < best.distance {
			best = s
		}
	})
	return best
}

// exemptFrom reports whether a joint keeps a body from colliding with the one in a slot.
func (w *World) exemptFrom(h *hand, b *body, slot int32) bool {
	for _, other := range w.jointGraph.Edges(slot) {
		if &w.bodies[other] == b {
			return w.exempt(h, slot, other)
		}
	}
	return false
}

// strikes casts against the shape in h.a.
func (h *hand) strikes(c *cast, length int64, s *strike) (hit bool) {
	if c.ray {
		s.distance, s.normal, hit = h.collider.Ray(&h.a, c.direction, length)
		s.point = c.direction.Scale(s.distance)
		return hit
	}
	m := &h.manifold
	c.place(&h.b)
	s.distance, hit = h.collider.Sweep(&h.a, &h.b, c.direction, length, 0, qmath.Millimetre, m)
	if !hit || m.Count == 0 && h.a.Kind == collide.Triangle || c.mover != nil && skims(m, c.direction, c.length, c.outer) {
		return false
	}
	if s.normal, s.point = m.Axis, h.b.Origin; m.Count == 0 {
		return true
	}
	s.normal, s.point = m.Normal, qmath.Vec{}
	for _, p := range m.Points[:m.Count] {
		s.point = s.point.Add(p.Position.Sub(m.Normal.Scale(p.Separation)))
	}
	s.point = s.point.Over(int64(m.Count))
	return true
}

// candidates visits, in slot order, each convex shape that a cast may touch. The
// shape is in h.a, in a space whose origin lies h.skipped along the cast: starting
// near each shape keeps the numbers small however long the cast is.
func (w *World) candidates(h *hand, c *cast, visit func(slot int32, part int)) {
	start := qmath.Measures(c.origin)
	path := bvh.NewPath(start.Sub(c.extent), start.Add(c.extent), c.direction.Scale(c.length))
	h.found = w.staticTree.AppendAlong(h.found[:0], &path)
	if !c.filter.StaticOnly {
		h.found = w.movingTree.AppendAlong(h.found, &path)
	}
	slices.Sort(h.found)
	for _, slot := range h.found {
		b := &w.bodies[slot]
		if w.idOf(slot) == c.filter.Ignore {
			continue
		}
		for i := range b.model.parts {
			p := &b.model.parts[i]
			if !c.finds(p) {
				continue
			}
			frame := qmath.Frame{Origin: qmath.Measures(b.position.Sub(c.origin)), Rotation: b.rotation}.Mul(p.frame)
			if !c.approach(frame.Origin, p.outer, &h.skipped) {
				continue
			}
			origin := c.origin.Add(c.direction.Scale(h.skipped).MeasureVec3())
			h.triangles = append(h.triangles[:0], 0)
			if p.isMesh() {
				into := frame.Rotation.Inverse().Mat()
				from, extent := into.Apply(c.direction.Scale(h.skipped).Sub(frame.Origin)), into.Extent(c.extent).Add(qmath.Splat(qmath.Millimetre))
				path := bvh.NewPath(from.Sub(extent), from.Add(extent), into.Apply(c.direction).Scale(c.length-h.skipped))
				h.triangles = p.Mesh.Tree.AppendAlong(h.triangles[:0], &path)
				slices.Sort(h.triangles)
			}
			for _, triangle := range h.triangles {
				b.place(p, triangle, origin, &h.a)
				visit(slot, i)
			}
		}
	}
}

func (c *cast) finds(p *part) bool {
	return p.layers&maskOf(c.filter.Mask) != 0 && p.mask&maskOf(c.filter.Layers) != 0 &&
		(!p.sensor || c.filter.Sensors) && (c.mover == nil || p.mask&c.layers != 0)
}

// approach finds how far the cast can go before it may touch a ball, and reports whether it ever may.
func (c *cast) approach(centre qmath.Vec, radius int64, free *int64) bool {
	const coarse = 3 // bits dropped, since the ball may be farther than a measure can say
	radius += c.outer + qmath.Millimetre
	along := centre.Shr(coarse).Dot(c.direction) << coarse
	*free = max(along-radius, 0)
	nearest := c.direction.Scale(max(0, min(along, c.length)))
	return *free <= c.length && centre.Sub(nearest).Len() <= radius
}
