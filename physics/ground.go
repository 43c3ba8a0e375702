package physics

import (
	"cmp"
	"math"
	"slices"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/qmath"
)

// This file finds a character's ground, by lowering the ball that is the bottom of its capsule.

const (
	// groundTolerance is the gap within which a character stands on something,
	// unless it is leaving faster than liftOffSpeed.
	groundTolerance = contactMargin
	liftOffSpeed    = qmath.Metre / 2
	// minSupport is the least y of a normal that can bear a character or stop its
	// head. Below it are the seams of a wall that it has sunk into by a hair.
	minSupport = qmath.Unit / 4
	// maxTread bounds how deep a step must be for a character to stand on it.
	maxTread = 150 * qmath.Millimetre
)

var up, down = qmath.Vec{Y: qmath.Unit}, qmath.Vec{Y: -qmath.Unit}

// level returns the horizontal part of v.
func level(v qmath.Vec) qmath.Vec { return qmath.Vec{X: v.X, Z: v.Z} }

func raised(point fixed.Vec3, height int64) fixed.Vec3 {
	return point.Add(fixed.Vec3{Y: qmath.MeasureNum(height)})
}

// foot and head return the centres of an upright character's caps.
func (b *body) foot() fixed.Vec3 { return raised(b.capsuleCentre(), -b.model.parts[0].Half.Y) }
func (b *body) head() fixed.Vec3 { return raised(b.capsuleCentre(), b.model.parts[0].Half.Y) }

func (b *body) capsuleCentre() fixed.Vec3 {
	return b.position.Add(b.rotation.Rotate(b.model.parts[0].frame.Origin).MeasureVec3())
}

func (b *body) pointVelocity(point fixed.Vec3) qmath.Vec {
	if b.kind == Static {
		return qmath.Vec{}
	}
	return qmath.Measures(b.velocityAt(point)).Limit(2 * speedLimit)
}

// outweighs reports whether another body is so light that a character shoves it aside,
// rather than stepping on it or being held down by it.
func (b *body) outweighs(other *body) bool {
	return other.kind == Dynamic && 2*other.model.def.Mass < b.model.def.Mass
}

// rise returns how fast a level velocity climbs the ground.
func (f *footing) rise(velocity qmath.Vec) int64 {
	return -f.normal.WideDot(level(velocity)) / f.normal.Y
}

// ownRay returns a ray that finds what a character's capsule collides with.
func (w *World) ownRay(slot int32, origin fixed.Vec3, direction qmath.Vec, length int64) cast {
	capsule := &w.bodies[slot].model.parts[0]
	return cast{
		origin: origin, direction: direction, length: length, ray: true,
		filter: Filter{Mask: capsule.mask, Layers: capsule.layers, Ignore: w.idOf(slot)},
	}
}

// sweepCap moves a ball of a character's radius up or down, and returns what it
// meets other than walls, nearest first. The next call reuses the storage.
func (w *World) sweepCap(slot int32, centre fixed.Vec3, direction qmath.Vec, length int64) []footing {
	b, h, c := &w.bodies[slot], &w.querier, w.ownRay(slot, centre, direction, length)
	radius := b.model.parts[0].Radius
	c.ray, c.shape, c.extent, c.outer = false, collide.Convex{Radius: radius}, qmath.Splat(radius), radius
	hits := w.footings[:0]
	w.candidates(h, &c, func(other int32, part int) {
		s := strike{body: other, part: part, triangle: h.a.Triangle}
		if length < h.skipped || !h.strikes(&c, length-h.skipped, &s) {
			return
		}
		facing := -s.normal.Dot(direction)
		if facing < minSupport || w.exemptFrom(h, b, other) {
			return
		}
		s.distance += h.skipped
		hits = append(hits, footing{s, centre.Add(s.point.Add(direction.Scale(h.skipped)).MeasureVec3())})
		if direction == down && facing >= b.model.posture.minUp {
			length = min(length, s.distance) // nothing under walkable ground matters
		}
	})
	slices.SortStableFunc(hits, func(a, b footing) int { return cmp.Compare(a.distance, b.distance) })
	w.footings = hits
	return hits
}

// hasHeadroom reports whether a character's head could rise by a height from a point.
func (w *World) hasHeadroom(slot int32, head fixed.Vec3, height int64) bool {
	return !slices.ContainsFunc(w.sweepCap(slot, head, up, max(height-touchDistance, 0)), func(f footing) bool {
		return !w.bodies[slot].outweighs(&w.bodies[f.body])
	})
}

// groundOf returns what a character stands on between steps. Its body is -1 if there is nothing.
func (w *World) groundOf(slot int32) footing {
	if b := &w.bodies[slot]; !b.isDown() {
		f := w.findFoothold(slot, groundTolerance, groundTolerance, anyHeight)
		if f.body >= 0 && w.separation(b, &f) <= liftOffSpeed {
			return f
		}
	}
	return footing{strike: strike{body: -1}}
}

// separation returns how fast a character rises from a footing.
func (w *World) separation(b *body, f *footing) int64 {
	relative := b.velocity.Vec().Sub(w.bodies[f.body].pointVelocity(f.spot))
	return relative.Y - f.rise(relative)
}

// anyHeight puts no bound on the height of a foothold.
const anyHeight = math.MaxInt32

// findFoothold returns the highest ground that a character could stand on, from
// lift above its place to drop below. An edge counts if it is at most highest
// above the centre of its foot. The distance is the gap, and the normal that of the surface.
func (w *World) findFoothold(slot int32, lift, drop, highest int64) footing {
	b := &w.bodies[slot]
	foot, none := b.foot(), footing{strike: strike{body: -1}}
	steep, wedged := none, none
	for _, f := range w.sweepCap(slot, raised(foot, lift), down, lift+drop) {
		f.distance -= lift
		if steep.body >= 0 && f.distance > max(steep.distance, 0)+groundTolerance {
			break // it would slide down that, not stand on this
		}
		ceiling := min(highest, qmath.Measure(f.spot.Y-foot.Y)+b.model.posture.step)
		switch {
		case f.normal.Y >= b.model.posture.minUp, w.isStep(slot, foot, &f, ceiling):
			f.normal = w.surfaceNormal(slot, &f)
			return f
		case steep.body < 0:
			steep = f
		case opposed(steep.normal, f.normal) && steep.distance >= -groundTolerance:
			// Two steep faces hold it between them. It must be able to jump out.
			wedged, wedged.normal = steep, up
		}
	}
	return wedged
}

func opposed(a, b qmath.Vec) bool {
	a, _ = level(a).Normalize()
	b, _ = level(b).Normalize()
	return a.Dot(b) < -qmath.Unit/3
}

// isStep reports whether a point that a character touches at a steep angle is
// the edge of a tread, no higher than ceiling above the centre of its foot.
func (w *World) isStep(slot int32, foot fixed.Vec3, edge *footing, ceiling int64) bool {
	b, offset := &w.bodies[slot], qmath.Measures(edge.spot.Sub(foot))
	if ceiling += touchDistance; offset.Y > ceiling || b.outweighs(&w.bodies[edge.body]) {
		return false
	}
	inward, distance := level(offset).Normalize()
	across := w.ownRay(slot, raised(foot, ceiling), inward, distance+min(b.model.parts[0].Radius*2/3, maxTread))
	if w.cast(&w.querier, &across).body >= 0 {
		return false
	}
	onto := w.ownRay(slot, across.origin.Add(inward.Scale(across.length).MeasureVec3()), down, ceiling-offset.Y)
	tread := w.cast(&w.querier, &onto)
	return tread.body < 0 || tread.normal.Y >= b.model.posture.minUp
}

// surfaceNormal returns the normal of the ground just inside a point of contact.
// On an edge the contact's own normal leans, and would make stairs a bumpy slope.
func (w *World) surfaceNormal(slot int32, f *footing) qmath.Vec {
	const inset, reach = 2 * qmath.Millimetre, 10 * qmath.Millimetre
	if f.normal == up {
		return up
	}
	outward, _ := level(f.normal).Normalize()
	origin := raised(f.spot.Sub(outward.Scale(inset).MeasureVec3()), reach)
	// The shape that was touched nearly always has the answer, and is far cheaper to ask than the world.
	ground, h := &w.bodies[f.body], &w.querier
	ground.place(&ground.model.parts[f.part], f.triangle, origin, &h.a)
	_, normal, hit := h.collider.Ray(&h.a, down, 2*reach)
	if !hit {
		c := w.ownRay(slot, origin, down, 2*reach)
		normal = w.cast(h, &c).normal
	}
	if normal.Y < w.bodies[slot].model.posture.minUp {
		return up
	}
	return normal
}
