package physics

import (
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/qmath"
)

// Contacts are found as far ahead as their bodies will move, which stops nearly
// all fast bodies. This file deals with what a contact found so gets wrong.

// foresee mends the contact of shapes that are closing at an angle. Their nearest
// points now may not be where they will meet, if they meet at all: a wheel rolls
// over the edge of the next tile. It returns how far b moves before they do.
func (h *hand) foresee(move qmath.Vec, graze, near int64) (ahead qmath.Vec) {
	found := &h.manifold
	direction, length := move.Normalize()
	distance, hit := h.collider.Sweep(&h.a, &h.b, direction, length, -graze, near+length, found)
	if !hit {
		found.Count = 0
		return qmath.Vec{}
	}
	ahead = direction.Scale(distance)
	for i := range found.Points[:found.Count] {
		point := &found.Points[i]
		point.Position, point.Separation = point.Position.Sub(ahead), point.Separation-found.Normal.Dot(ahead)
	}
	return ahead
}

// grazeOf returns how deep two parts may cut into each other in passing, without a collision.
func grazeOf(a, b *part) int64 { return min(grazeDepth, min(a.inner, b.inner)/8) }

// hasBrink reports whether a part, or a triangle of it, may end where another goes on.
func (p *part) hasBrink(triangle int32) bool { return !p.isMesh() || p.Mesh.AtRim[triangle] }

// atBrink reports whether the surface of a contact ends or curves away within
// b's move. The side of the next tile does, for a crate that has sunk by a hair.
func (h *hand) atBrink(move qmath.Vec, graze int64) bool {
	const tolerance = qmath.Millimetre / 20
	found, start := &h.manifold, h.b.Origin
	if found.Count == 0 {
		return false
	}
	if found.Axis.Dot(move) > -tolerance {
		move = qmath.Vec{} // b slides along the surface, which must bear it to the end
	}
	// If the surface were a plane, this would press b into it by twice the graze.
	h.b.Origin = start.Add(move).Sub(found.Axis.Scale(found.Axis.Dot(move) + found.Gap + 2*graze))
	h.collider.Collide(&h.a, &h.b, tolerance-2*graze, &h.probe)
	h.b.Origin = start
	return h.probe.Gap > tolerance-2*graze
}

// coreOf returns a ball that lies well inside a part, wherever the part has turned to.
func coreOf(p *part) collide.Convex { return collide.Convex{Radius: p.inner / 2} }

// skims reports whether a core that has met something would stay near its surface if it went on.
func skims(met *collide.Manifold, direction qmath.Vec, length, radius int64) bool {
	return qmath.Mul(length, -met.Axis.Dot(direction)) <= max(radius/2+met.Gap, 0)
}

// freeTravel returns how much of a shift a body can make before its core strikes
// something static. Contacts foresee only the velocity that a body starts the
// step with; this catches one that is knocked, deflected or pressed toward a wall.
func (w *World) freeTravel(h *hand, b *body, shift qmath.Vec) (free qmath.Vec, blocked bool) {
	thickest := &b.model.parts[b.model.core]
	core := coreOf(thickest)
	c := cast{
		origin: b.position.Add(b.rotation.Rotate(thickest.frame.Origin).MeasureVec3()),
		shape:  core, extent: qmath.Splat(core.Radius), outer: core.Radius,
		filter: Filter{StaticOnly: true, Mask: thickest.mask}, mover: b, layers: thickest.layers,
	}
	c.direction, c.length = shift.Normalize()
	hit := w.cast(h, &c)
	return c.direction.Scale(hit.distance), hit.body >= 0
}

// markSunk has freeTravel watch the bodies that are deep in something static,
// however slow: a great weight would press them through.
func (w *World) markSunk() {
	for _, slot := range w.gather(func(h *hand) []int32 { return h.sunk }) {
		w.activityOf(slot).sunk = w.activityOf(slot).dynamic
	}
}

// restrainSwift does what freeTravel does between moving bodies that are fast enough to pass
// through each other, as one that is struck at a corner would by spinning out of
// the way. The lighter is held back, and their contact does the rest in the next step.
func (w *World) restrainSwift() {
	h := &w.querier
	for _, slot := range w.gather(func(h *hand) []int32 { return h.swift }) {
		p := &w.pairs[slot]
		heavy, light := p.a, p.b
		target, bullet := w.partsOf(&p.pairKey)
		if w.party(heavy).Mass.Inverse > w.party(light).Mass.Inverse {
			heavy, light, target, bullet = light, heavy, bullet, target
		}
		if !w.activityOf(light).dynamic {
			continue
		}
		origin := w.bodies[light].position
		w.bodies[heavy].place(target, 0, origin, &h.a)
		w.bodies[light].place(bullet, 0, origin, &h.b)
		h.b.Convex = coreOf(bullet)

		// sweep sums, over the substeps, the velocity of a body's point at the core.
		sweep := func(slot int32) qmath.Vec {
			course, arm := &w.courses[w.indices[slot]], qmath.Measures(origin.Sub(w.bodies[slot].centre())).Add(h.b.Origin)
			return course.Linear.Add(course.Angular.CrossMeasure(arm))
		}
		direction, length := sweep(light).Sub(sweep(heavy)).Over(w.substepRate).Normalize()
		distance, hit := h.collider.Sweep(&h.a, &h.b, direction, length, 0, 0, &h.manifold)
		if hit && !skims(&h.manifold, direction, length, h.b.Radius) {
			course := &w.courses[w.indices[light]]
			course.Linear = course.Linear.Sub(direction.Scale(length - distance).Times(w.substepRate))
		}
	}
}

// crossed reports whether a body went far enough in this step to skip a sensor, and met it on the way.
func (w *World) crossed(h *hand, p *pair) bool {
	if w.spinsFast(p) {
		return w.spunThrough(h, p)
	}
	partA, partB := w.partsOf(&p.pairKey)
	back := w.activityOf(p.a).move.Vec().Sub(w.activityOf(p.b).move.Vec())
	if back.Bound() <= min(partA.inner, partB.inner) {
		return false
	}
	a, b := &w.bodies[p.a], &w.bodies[p.b]
	a.place(partA, p.triangle, b.position, &h.a)
	b.place(partB, 0, b.position, &h.b)
	direction, length := back.Normalize()
	_, hit := h.collider.Sweep(&h.a, &h.b, direction, length, -qmath.Millimetre, 0, &h.manifold)
	return hit
}
