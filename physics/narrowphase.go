package physics

import (
	"math"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/qmath"
)

// place puts one of a body's parts in a space whose origin is the given point of the world.
func (b *body) place(p *part, triangle int32, origin fixed.Vec3, into *collide.Placed) {
	into.Convex = p.Convex
	frame := qmath.Frame{Origin: qmath.Measures(b.position.Sub(origin)), Rotation: b.rotation}
	if !p.plain {
		frame = frame.Mul(p.frame)
	}
	into.Origin = frame.Origin
	if p.Kind != collide.Sphere {
		into.Axes.SetRotation(frame.Rotation)
	}
	if p.isMesh() {
		into.Triangle = triangle
		into.Origin = into.Origin.Add(into.Axes.Apply(p.Mesh.Vertices[p.Mesh.Triangles[triangle][0]]))
	}
}

// drift returns at least how far two bodies shift against each other in a step.
// It is never zero, so that rounding cannot build up in a contact for ever.
func drift(a, b *activity) int64 {
	const least = 16
	return b.move.Vec().Sub(a.move.Vec()).Bound() + int64(a.swing) + int64(b.swing) + least
}

// touch brings one share of the active pairs up to date.
func (w *World) touch(part int) {
	h := &w.hands[part]
	h.wakers, h.parted, h.swift, h.sunk = h.wakers[:0], h.parted[:0], h.swift[:0], h.sunk[:0]
	h.spinning = h.spinning[:0]
	for stint := range w.heaps.For(part) {
		w.touchPairs(h, w.activePairs[stint.From:stint.To])
	}
}

func (w *World) touchPairs(h *hand, slots []int32) {
	for _, slot := range slots {
		p := &w.pairs[slot]
		a, b := w.activityOf(p.a), w.activityOf(p.b)
		if (w.rebounded.Has(p.a) || w.rebounded.Has(p.b)) && !w.wanted(h, &p.pairKey) {
			h.parted = append(h.parted, slot)
			continue
		}
		// A contact that has hardly shifted keeps its points, whose gaps the solver has kept true.
		if int64(p.slack) <= drift(a, b) || w.stale.Has(p.a) || w.stale.Has(p.b) {
			w.collide(h, slot)
		}
		if (a.index == 0) != (b.index == 0) && p.binds() && w.bodies[p.a].kind != Static {
			h.wakers = append(h.wakers, slot)
		}
	}
}

// collide finds a pair's contact anew. It looks as far ahead as the bodies will
// move in this step, which is what keeps fast bodies from passing through things.
func (w *World) collide(h *hand, slot int32) {
	p := &w.pairs[slot]
	a, b := &w.bodies[p.a], &w.bodies[p.b]
	partA, partB := w.partsOf(&p.pairKey)
	origin, found := b.centre(), &h.manifold
	a.place(partA, p.triangle, origin, &h.a)
	b.place(partB, 0, origin, &h.b)

	if p.flags&sensing != 0 {
		h.collider.Collide(&h.a, &h.b, 0, found)
		if p.flags &^= overlapping; found.Gap < 0 {
			p.flags |= overlapping
		}
		p.slack = slackOf(qmath.Abs(found.Gap))
		return
	}

	if w.spinsFast(p) {
		p.slack = 0
		w.collideSpinning(h, slot)
		return
	}

	activityA, activityB := w.activityOf(p.a), w.activityOf(p.b)
	move := activityB.move.Vec().Sub(activityA.move.Vec())
	near := contactMargin + int64(activityA.swing) + int64(activityB.swing)
	if partA.isMesh() && w.revision >= 2 {
		if room := collide.Clearance(&h.a, &h.b, near); room > move.Bound() {
			p.points, p.slack = 0, slackOf(room)
			return
		}
	}
	h.collider.Collide(&h.a, &h.b, near+move.Bound(), found)
	gap, closing := found.Gap, -found.Axis.Dot(move)
	inner := min(partA.inner, partB.inner)
	graze := grazeOf(partA, partB)
	m := &w.manifolds[slot]
	var ahead qmath.Vec
	unloaded := gap > -graze/2 && (p.points == 0 || m.Load == 0)
	switch {
	case gap > near+max(closing, 0):
		found.Count = 0
	case !unloaded:
	case closing > gap+graze && (found.Count == 0 || move.Add(found.Axis.Scale(closing)).Bound() >= contactMargin/2),
		a.kind == Static && partA.hasBrink(p.triangle) && h.atBrink(move, graze):
		ahead = h.foresee(move, graze, near)
	}

	sunk := a.kind == Static && gap < -partB.inner/4
	if sunk {
		h.sunk = append(h.sunk, p.b)
	}
	if found.Count == 0 {
		p.points, p.slack = 0, slackOf(gap-contactMargin)
		return
	}
	if a.kind != Static && move.Bound() > partA.inner+partB.inner {
		h.swift = append(h.swift, slot)
	}
	var offset qmath.Vec
	if a.kind != Static {
		offset = qmath.Measures(origin.Sub(a.centre())).Add(ahead).Sub(found.Normal.Scale(max(gap, 0) + found.Normal.Dot(ahead)))
	}
	w.renew(slot, found, offset)
	p.slack = int32(min(maxReuse, inner/32))
	if gap > contactMargin || sunk || ahead != (qmath.Vec{}) {
		p.slack = 0
	}
}

// renew gives a pair the points that were found for it, and its manifold's Offset.
func (w *World) renew(slot int32, found *collide.Manifold, offset qmath.Vec) {
	p, m := &w.pairs[slot], &w.manifolds[slot]
	partA, partB := w.partsOf(&p.pairKey)
	m.Count = int32(p.points)
	m.Renew(found, w.substepRate)
	m.Friction, m.Restitution = int32(qmath.MulMeasure(partA.grip, partB.grip)), max(partA.restitution, partB.restitution)
	m.Offset, p.points = offset.Pack(), uint8(found.Count)
}

func slackOf(distance int64) int32 { return int32(max(0, min(distance, math.MaxInt32))) }

// review ages the active pairs, and notes those that the end of the step must
// deal with. Meanwhile the first part files the new bounds, which only one can do.
func (w *World) review(part int) {
	if part == 0 {
		w.fileRebounded()
	}
	h := &w.hands[part]
	h.idle = h.idle[:0]
	for stint := range w.heaps.For(part) {
		w.reviewPairs(h, w.activePairs[stint.From:stint.To])
	}
}

func (w *World) reviewPairs(h *hand, slots []int32) {
	for _, slot := range slots {
		p := &w.pairs[slot]
		a, b := w.activityOf(p.a), w.activityOf(p.b)
		if a.index == 0 && b.index == 0 {
			h.idle = append(h.idle, slot)
		} else {
			p.slack = slackOf(int64(p.slack) - drift(a, b))
		}
		if p.slack == 0 && p.flags&(sensing|overlapping) == sensing && w.crossed(h, p) {
			p.flags |= overlapping
		}
		// A contact that was solved was checked as it was stored.
		if p.points == 0 && p.flags != 0 || p.points > 0 && !a.dynamic && !b.dynamic {
			w.checkTouching(h, slot)
		}
	}
}

// checkTouching notes a pair that has begun or ceased to touch.
func (w *World) checkTouching(h *hand, slot int32) {
	p := &w.pairs[slot]
	touches := p.flags&(overlapping|wheelOfA|wheelOfB) != 0
	if p.points > 0 && !touches {
		m := &w.manifolds[slot]
		touches = m.Load > 0 || m.LeastGap() <= w.touchGap
	}
	if touches != (p.flags&touching != 0) {
		h.changed = append(h.changed, slot)
	}
}
