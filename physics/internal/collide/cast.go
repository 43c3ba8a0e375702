package collide

import "github.com/baton/baton/physics/internal/qmath"

// castTolerance is how near a cast comes to its target before it stops.
const castTolerance = 8

// Sweep moves b along a direction, by at most length, until its gap from a is
// down to target. If that happens it returns how far b went, and leaves in m the
// points within margin there. It does not put b back.
func (c *Collider) Sweep(a, b *Placed, direction vec, length, target, margin int64, m *Manifold) (distance int64, hit bool) {
	// Each round is a Newton step on a convex function, so a few are enough.
	const maxRounds = 32
	start := b.Origin
	for round := 0; ; round++ {
		c.Collide(a, b, margin, m)
		if m.Gap <= target+castTolerance || round == maxRounds {
			return distance, true
		}
		closing := -m.Axis.Dot(direction)
		if closing <= 0 || m.Gap-target > qmath.Mul(length-distance, closing) {
			return 0, false
		}
		distance += (m.Gap - target) << qmath.RatioBits / closing
		b.Origin = start.Add(direction.Scale(distance))
	}
}

// Ray returns where a ray from the origin enters a shape, and the normal there.
// It misses a shape that it starts in, and the back of a triangle.
func (c *Collider) Ray(shape *Placed, direction vec, length int64) (distance int64, normal qmath.Vec, hit bool) {
	if shape.isRound() {
		var point Placed
		var m Manifold
		if c.Collide(shape, &point, 0, &m); m.Gap < 0 {
			return 0, vec{}, false
		}
		distance, hit = c.Sweep(shape, &point, direction, length, 0, 0, &m)
		return distance, m.Axis, hit
	}
	start, direction := shape.Axes.Unapply(shape.Origin.Neg()), shape.Axes.Unapply(direction)
	var faces []Face
	switch shape.Kind {
	case Box:
		faces = c.boxFaces(shape.Half)
	case Triangle:
		faces = c.polytopeOf(&shape.Convex).Faces[:1]
	default:
		faces = shape.Hull.Faces
	}
	var entered *Face
	for i := range faces {
		height, closing := faces[i].distance(start), -faces[i].Normal.Dot(direction)
		switch {
		case closing > 0 && height >= 0:
			if d := height << qmath.RatioBits / closing; d >= distance {
				entered, distance = &faces[i], d
			}
		case height > 0:
			return 0, vec{}, false
		case closing < 0:
			length = min(length, height<<qmath.RatioBits/closing)
		}
	}
	if entered == nil || distance > length {
		return 0, vec{}, false
	}
	if shape.Kind == Triangle && !c.triangle.covers(entered, start.Add(direction.Scale(distance)), castTolerance) {
		return 0, vec{}, false
	}
	return distance, shape.Axes.Apply(entered.Normal), true
}
