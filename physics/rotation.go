package physics

import (
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// A contact takes its points to move in straight lines, which is far from true of a
// bat that turns by a radian in a step. Such a pair is swept along its arcs
// instead, and its contact is found anew, where the shapes will meet, in every substep.

// spinsFast reports whether the arcs of a pair's bodies stray too far from straight lines.
func (w *World) spinsFast(p *pair) bool {
	a, b := w.activityOf(p.a), w.activityOf(p.b)
	if max(a.swing, b.swing) <= contactMargin || w.revision < 2 {
		return false
	}
	partA, partB := w.partsOf(&p.pairKey)
	// An arc strays by about its length squared over its radius.
	strays := func(slot, swing int32) bool {
		return int64(swing)*int64(swing) > min(partA.inner, partB.inner)*w.bodies[slot].model.reach
	}
	if !strays(p.a, a.swing) && !strays(p.b, b.swing) {
		return false
	}
	// Two bodies that turn together, slowly, are a rider and its support.
	spin := w.solved[a.index].Velocity.Angular()
	return w.angleInStep(spin) > qmath.Unit/4 || !turnTogether(spin, w.solved[b.index].Velocity.Angular())
}

// rides reports whether one body of a contact lies on the other as that turns, and whether the support is A (0) or B (1).
func (w *World) rides(p *pair, m *solver.Manifold, a, b solver.Party) (side int, rides bool) {
	// Left alone, a rider drifts in proportion to the support's spin times its speed against the support's centre.
	// At this product, in m/s², that is half a millimetre a minute.
	const least = qmath.Millimetre
	support, rider := a, b
	if b.Mass.Inverse < a.Mass.Inverse {
		support, rider, side = b, a, 1
	}
	spin := support.Body.Velocity.Angular()
	if qmath.MulMeasure(spin.Bound(), rider.Body.Velocity.Linear().Sub(support.Body.Velocity.Linear()).Bound()) < least {
		return side, false
	}
	if !turnTogether(spin, rider.Body.Velocity.Angular()) {
		// A ball may roll, or a small crate rock, on a table that is kinematic, or far heavier and on
		// a joint. But of loose bodies that tumble past each other, neither is a support, and nor is a roller.
		const farHeavier = 32
		mounted := farHeavier*support.Mass.Inverse <= rider.Mass.Inverse && w.jointGraph.Degree([2]int32{p.a, p.b}[side]) > 0
		partA, partB := w.partsOf(&p.pairKey)
		if support.Mass.Inverse != 0 && !mounted || [2]*part{partA, partB}[side].Kind <= collide.Capsule {
			return side, false
		}
	}
	return side, !p.spinning && m.LeastGap() <= w.touchGap
}

func turnTogether(a, b qmath.Vec) bool { return b.Sub(a).Bound() < a.Bound()/8 }

// arc is a body's way through a span of time. Its vectors are measures.
type arc struct {
	body       *body
	moved      qmath.Vec  // before the span, from where the body is
	rotation   qmath.Quat // at the start of the span
	move, turn qmath.Vec  // in the span
}

// arcOf returns the way that a body goes next, in the given part of a second, if nothing acts on it.
func (w *World) arcOf(slot int32, perSecond int64) arc {
	b, index := &w.bodies[slot], w.indices[slot]
	velocity := &w.solved[index].Velocity
	a := arc{b, w.courses[index].Linear.Over(w.substepRate), b.rotation, velocity.Linear().Over(perSecond), velocity.Angular().Over(perSecond)}
	if w.activities[index].spinning {
		a.rotation = w.rotations[index]
	} else {
		_, angles := w.travel(&w.courses[index])
		a.rotation = a.rotation.Turn(angles)
	}
	return a
}

// at returns the body as it is when the given ratio of the span has passed.
func (a *arc) at(time int64) body {
	b := *a.body
	centre := b.centre().Add(a.moved.Add(a.move.Scale(time)).MeasureVec3())
	b.setRotation(a.rotation.Turn(a.turn.Scale(time).Times(qmath.Unit / qmath.Metre)))
	b.position = centre.Sub(b.arm.Vec().MeasureVec3())
	return b
}

// sweptAlong returns at least how far the turn moves any point of the body along a direction.
func (a *arc) sweptAlong(direction qmath.Vec) int64 {
	if a.body.model.ball {
		return 0
	}
	return qmath.MulMeasure(a.turn.Cross(direction).Bound(), a.body.model.reach)
}

// meeting is when the shapes of a pair first touch on their arcs, and their bodies then.
type meeting struct {
	time int64 // a ratio of the span
	a, b body
}

// collideAt collides the shapes of a pair at a meeting. It leaves them in h.a and h.b, around b's centre of mass.
func (w *World) collideAt(h *hand, p *pair, m *meeting, margin int64) {
	partA, partB := w.partsOf(&p.pairKey)
	m.a.place(partA, p.triangle, m.b.centre(), &h.a)
	m.b.place(partB, 0, m.b.centre(), &h.b)
	h.collider.Collide(&h.a, &h.b, margin, &h.manifold)
}

// meet advances the shapes of a pair along their arcs until their gap is down to target, and
// reports whether it came to that.
func (w *World) meet(h *hand, p *pair, a, b *arc, target int64) (m meeting, met bool) {
	// Past this many rounds the shapes are taken to meet, and their contact has the gap that is left.
	const maxRounds = 100
	partA, partB := w.partsOf(&p.pairKey)
	found := &h.manifold
	for round := 0; ; round++ {
		m.a, m.b = a.at(m.time), b.at(m.time)
		w.collideAt(h, p, &m, max(target, 0))
		if found.Gap <= target && found.Count > 0 || round == maxRounds {
			return m, true
		}
		closing := found.Axis.Dot(a.move.Sub(b.move)) + a.sweptAlong(found.Axis) + b.sweptAlong(found.Axis)
		if m.time == qmath.Unit || found.Gap-target > qmath.Mul(closing, qmath.Unit-m.time) {
			return m, false
		}
		// Going a little too far keeps the rounds few, and is too little to pass through.
		stride := max(found.Gap-target, 0) + min(partA.inner, partB.inner)/4
		m.time = min(m.time+qmath.Fraction(stride, max(closing, 1)), qmath.Unit)
	}
}

// touchesNow reports whether a pair's shapes lie against each other at the start of
// their arcs, as meet does. The side of the next tile of a floor does not count.
func (w *World) touchesNow(h *hand, slot int32, a, b *arc, graze int64) (m meeting, touches bool) {
	p := &w.pairs[slot]
	m.a, m.b = a.at(0), b.at(0)
	if w.collideAt(h, p, &m, qmath.Millimetre); h.manifold.Count == 0 {
		return m, false
	}
	partA, _ := w.partsOf(&p.pairKey)
	return m, m.a.kind != Static || h.manifold.Gap < -graze/2 || !partA.hasBrink(p.triangle) || !h.atBrink(b.move, graze)
}

// setSweptContact gives a pair the contact that its shapes have where they meet, and reports whether they have one.
func (w *World) setSweptContact(h *hand, slot int32, a, b *arc, m *meeting) bool {
	found := &h.manifold
	near := contactMargin + w.windupOf(&w.pairs[slot]) + b.move.Sub(a.move).Bound() + a.sweptAlong(found.Axis) + b.sweptAlong(found.Axis)
	if h.collider.Collide(&h.a, &h.b, near, found); found.Count == 0 {
		return false
	}
	var offset qmath.Vec
	if m.a.kind != Static {
		offset = qmath.Measures(m.b.centre().Sub(m.a.centre())).Sub(found.Normal.Scale(found.Gap))
	}
	// Each point starts from as far off as makes a straight line bring it there on time.
	for i := range found.Points[:found.Count] {
		point := &found.Points[i]
		closes := a.move.Add(a.turn.CrossMeasure(point.Position.Add(offset))).Sub(b.move).Sub(b.turn.CrossMeasure(point.Position))
		point.Separation += qmath.Mul(max(found.Normal.Dot(closes), 0), m.time)
	}
	w.renew(slot, found, offset)
	return true
}

// collideSpinning does what collide does, for a pair that spins fast.
func (w *World) collideSpinning(h *hand, slot int32) {
	p := &w.pairs[slot]
	a, b := w.arcOf(p.a, int64(w.config.StepRate)), w.arcOf(p.b, int64(w.config.StepRate))
	at, met := w.meet(h, p, &a, &b, contactMargin+w.windupOf(p))
	if p.spinning = met && w.setSweptContact(h, slot, &a, &b, &at); !p.spinning {
		p.points = 0
		return
	}
	h.spinning = append(h.spinning, slot)
	// restrainSwift takes the heavier body to go straight.
	heavy, light := p.a, p.b
	if w.party(heavy).Mass.Inverse > w.party(light).Mass.Inverse {
		heavy, light = light, heavy
	}
	partA, partB := w.partsOf(&p.pairKey)
	move := w.activityOf(heavy).move.Vec().Sub(w.activityOf(light).move.Vec())
	if w.bodies[p.a].kind != Static && move.Bound() > partA.inner+partB.inner+int64(w.activityOf(heavy).swing) {
		h.swift = append(h.swift, slot)
	}
}

// listSpinners notes the bodies of the pairs that spin fast. Other bodies turn once a step, by
// the sum of their substeps' turns. For these, that would be far enough off to change their energy.
func (w *World) listSpinners() {
	w.spinners, w.rotations = w.spinners[:0], resize(w.rotations, len(w.movers))
	for i := range w.hands[:w.parts] {
		for _, slot := range w.hands[i].spinning {
			for _, body := range [2]int32{w.pairs[slot].a, w.pairs[slot].b} {
				if a := w.activityOf(body); a.dynamic && !a.spinning && w.pairs[slot].points > 0 {
					a.spinning, w.rotations[a.index], w.spinners = true, w.bodies[body].rotation, append(w.spinners, a.index)
				}
			}
		}
	}
}

// turnSpinners turns those bodies through the substep just made.
func (w *World) turnSpinners() {
	angles := func(spin qmath.Vec) qmath.Vec { return spin.Times(qmath.Unit / qmath.Metre).Over(w.substepRate) }
	for _, index := range w.spinners {
		before, after := w.bouncer.Turns(index)
		w.rotations[index] = w.rotations[index].Turn(angles(before)).Turn(angles(after))
	}
}

// sweepSpinning renews the contacts of the pairs that spin fast, for the next substep.
// Each has a bundle to itself.
func (w *World) sweepSpinning() {
	for index := w.spill; index < len(w.bundles); index++ {
		if slot := w.lanes[index*solver.Lanes]; w.pairs[slot].spinning {
			w.sweepPair(&w.querier, slot, &w.bundles[index])
		}
	}
}

func (w *World) sweepPair(h *hand, slot int32, bundle *solver.Bundle) {
	p, m := &w.pairs[slot], &w.manifolds[slot].Manifold
	bundle.Store(0, m)
	partA, partB := w.partsOf(&p.pairKey)
	a, b, graze := w.arcOf(p.a, w.substepRate), w.arcOf(p.b, w.substepRate), grazeOf(partA, partB)
	at, met := w.touchesNow(h, slot, &a, &b, graze)
	if !met {
		at, met = w.meet(h, p, &a, &b, -graze)
	}
	if !met && 4*w.windupOf(p) > int64(w.activityOf(p.a).swing)+int64(w.activityOf(p.b).swing) {
		// Much of the speed is to come from a motor, which has yet to act in this substep, so
		// the nearest points must stand guard.
		at, met = meeting{a: a.at(0), b: b.at(0)}, true
		w.collideAt(h, p, &at, 0)
	}
	if !met || !w.setSweptContact(h, slot, &a, &b, &at) {
		bundle.Part(0)
		return
	}
	// A body's inertia has turned with it.
	party := func(slot int32, turned *body, mass *solver.Mass) solver.Party {
		party := w.party(slot)
		if party.Mass.Inverse != 0 {
			turned.massAt(turned.rotation, mass)
			party.Mass = mass
		}
		return party
	}
	bundle.Replace(m, party(p.a, &at.a, &h.masses[0]), party(p.b, &at.b, &h.masses[1]), firstSpare, &w.contactTuning)
}

// spunThrough reports whether a sensor's pair met on its arcs in the step just made.
func (w *World) spunThrough(h *hand, p *pair) bool {
	back := func(slot int32) arc {
		b := &w.bodies[slot]
		return arc{body: b, rotation: b.rotation, move: w.activityOf(slot).move.Vec().Neg(), turn: w.courses[w.indices[slot]].Angular.Over(-w.substepRate)}
	}
	a, b := back(p.a), back(p.b)
	_, met := w.meet(h, p, &a, &b, -qmath.Millimetre)
	return met && h.manifold.Gap < 0
}
