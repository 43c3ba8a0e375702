package physics

import (
	"cmp"
	"slices"

	"github.com/baton/baton/physics/internal/bitset"
	"github.com/baton/baton/physics/internal/bvh"
	"github.com/baton/baton/physics/internal/graph"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// pairKey names two shapes that are near each other. Body b is never static,
// and if neither is, a has the lower slot.
type pairKey struct {
	a, b         int32
	triangle     int32 // if a's shape is a mesh
	partA, partB uint8
}

func (k pairKey) compare(other pairKey) int {
	if order := cmp.Compare(int64(k.b)<<32|int64(k.a), int64(other.b)<<32|int64(other.a)); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(k.partA, other.partA), cmp.Compare(k.partB, other.partB), cmp.Compare(k.triangle, other.triangle))
}

type pair struct {
	pairKey
	// slack is how much more the bodies can shift before the pair needs another look.
	slack  int32
	points uint8 // in its manifold
	flags  pairFlags
	// spinning is set, within a step, while the contact is found anew in each substep.
	spinning bool
}

// manifold fills whole cache lines, so that threads do not fight over neighbours.
type manifold struct {
	solver.Manifold
	_ [40]byte
}

type pairFlags uint8

const (
	sensing     pairFlags = 1 << iota // one shape is a sensor
	overlapping                       // and the other is in it
	wheelOfA                          // a is a car with a wheel on b
	wheelOfB
	touching // as last reported

	allPairFlags = touching<<1 - 1
)

// binds reports whether the pair can pass force between its bodies, and so has a manifold.
func (p *pair) binds() bool { return p.points > 0 || p.flags&(wheelOfA|wheelOfB) != 0 }

func (p *pair) wheelFlag(car int32) pairFlags {
	if car == p.a {
		return wheelOfA
	}
	return wheelOfB
}

func (s *state) bodySets() [6]*bitset.Set {
	return [...]*bitset.Set{&s.awake, &s.justSlept, &s.stale, &s.placed, &s.rebounded, &s.restricted}
}

func (s *state) treeOf(b *body) *bvh.Tree {
	if b.kind == Static {
		return &s.staticTree
	}
	return &s.movingTree
}

// sortedEdges returns a body's pairs or joints in slot order, in storage that the next call reuses.
func (w *World) sortedEdges(g *graph.Graph, slot int32) []int32 {
	w.edges = w.edges[:0]
	for edge := range g.Edges(slot) {
		w.edges = append(w.edges, edge)
	}
	slices.Sort(w.edges)
	return w.edges
}

// corners returns the upright box round a body, in measures from the world's origin.
func (b *body) corners() (low, high qmath.Vec) {
	middle, half := qmath.Measures(b.position), b.model.half
	if !b.model.ball {
		var axes qmath.Mat
		axes.SetRotation(b.rotation)
		middle, half = middle.Add(axes.Apply(b.model.middle)), axes.Extent(half)
	}
	return middle.Sub(half), middle.Add(half)
}

// refit gives a body new bounds if they would not hold it through the next step
// or have grown needlessly large, and reports whether it did.
func (s *settings) refit(b *body) bool {
	if len(b.model.parts) == 0 {
		return false
	}
	low, high := b.corners()
	grown := func(move qmath.Vec, margin int64) bvh.Box {
		return bvh.Around(low.Add(move.Min(qmath.Vec{})).Sub(qmath.Splat(margin)), high.Add(move.Max(qmath.Vec{})).Add(qmath.Splat(margin)))
	}
	move, margin := s.reachInStep(b)
	needed := grown(move, margin)
	// Girth is in cells of about 2 mm, and spare room in measures.
	const perCell = 2 * qmath.Millimetre
	spare := 12*boundsSlack + 3*boundsSteps*move.Bound()
	if b.leaf != 0 && b.bounds.Contains(&needed) && (b.bounds.Girth()-needed.Girth())*perCell <= spare {
		return false
	}
	if b.bounds = needed; b.kind != Static {
		b.bounds = grown(move.Add(move.Times(boundsSteps).Limit(maxBoundsLead)), margin+boundsSlack)
	}
	return true
}

// reachInStep returns how far a body moves in the next step, and how much farther its bounds must reach all round.
func (s *settings) reachInStep(b *body) (move qmath.Vec, margin int64) {
	swing := b.model.swing(s.angleInStep(s.tumble(b, b.spin.Vec())))
	return b.velocity.Vec().Scale(s.step), contactMargin/2 + min(swing, b.model.reach)
}

// tumble returns the part of a spin or turn that moves a body's outline. A capsule that rolls stays as it is.
func (s *settings) tumble(b *body, spin qmath.Vec) qmath.Vec {
	if !b.model.roller || s.revision < 2 {
		return spin
	}
	return b.acrossAxis(spin)
}

func (b *body) acrossAxis(spin qmath.Vec) qmath.Vec {
	const dropped = 4 // bits, so that the turn of a whole step fits
	return spin.Shr(dropped).Cross(b.rotation.Mat().Y).Times(1 << dropped)
}

// angleInStep returns, as a ratio, at least the angle that a spin turns through in one step.
func (s *settings) angleInStep(spin qmath.Vec) int64 {
	return spin.Bound() * s.step >> qmath.MeasureBits
}

// rebound brings a body's bounds up to date.
func (w *World) rebound(slot int32) {
	if w.refit(&w.bodies[slot]) {
		w.file(slot)
		w.rebounded.Add(slot)
	}
}

// file puts a body's bounds in its tree.
func (s *state) file(slot int32) {
	if b := &s.bodies[slot]; b.leaf == 0 {
		b.leaf = s.treeOf(b).Insert(b.bounds, slot)
	} else {
		s.treeOf(b).Move(b.leaf, b.bounds)
	}
}

// fileRebounded files the bodies that got new bounds in this step.
func (w *World) fileRebounded() {
	for i := range w.hands[:w.parts] {
		for _, slot := range w.hands[i].rebounded {
			w.file(slot)
			w.rebounded.Add(slot)
		}
	}
}

// findPairs adds the pairs that new bounds have brought about.
func (w *World) findPairs() {
	w.queue = w.rebounded.Append(w.queue[:0])
	if len(w.queue) == 0 {
		return
	}
	const worthSharing = 16
	w.share(len(w.queue) >= worthSharing, w.jobs.seek)
	keys := w.hands[0].keys
	for i := 1; i < w.sharedParts; i++ {
		keys = append(keys, w.hands[i].keys...)
	}
	w.hands[0].keys = keys
	for _, key := range keys {
		if !w.addPair(key) {
			return
		}
	}
}

// seek finds the missing pairs of one share of the bodies with new bounds, in an order that no tree decides.
func (w *World) seek(part int) {
	h := &w.hands[part]
	h.keys = h.keys[:0]
	h.partners = resize(h.partners, len(w.bodies))
	for _, slot := range shareOf(w.queue, part, w.sharedParts) {
		b := &w.bodies[slot]
		if b.leaf == 0 {
			continue
		}
		h.found = w.movingTree.AppendOverlapping(h.found[:0], &b.bounds)
		if b.kind != Static {
			h.found = w.staticTree.AppendOverlapping(h.found, &b.bounds)
		}
		// Most neighbours are known already, which one look at a mark can tell.
		for _, other := range w.pairGraph.Edges(slot) {
			h.partners[other] = true
		}
		h.found = slices.DeleteFunc(h.found, func(other int32) bool {
			// If both have new bounds, the one with the higher slot does the work.
			return other >= slot && w.rebounded.Has(other) || h.partners[other] && b.model.isSimple() && w.bodies[other].model.isSimple()
		})
		for _, other := range w.pairGraph.Edges(slot) {
			h.partners[other] = false
		}
		slices.Sort(h.found)
		for _, other := range h.found {
			if len(h.keys) > MaxPairs {
				return
			}
			w.seekBetween(h, slot, other)
		}
	}
}

// isSimple reports whether two such bodies make at most one pair.
func (m *model) isSimple() bool { return len(m.parts) == 1 && !m.parts[0].isMesh() }

// seekBetween finds the missing pairs of two bodies whose bounds overlap.
func (w *World) seekBetween(h *hand, slotA, slotB int32) {
	slotA, slotB = w.inPairOrder(slotA, slotB)
	a, b := &w.bodies[slotA], &w.bodies[slotB]
	h.known = h.known[:0]
	if !a.model.isSimple() || !b.model.isSimple() {
		h.edges = w.pairGraph.AppendBetween(h.edges[:0], slotA, slotB)
		for _, edge := range h.edges {
			h.known = append(h.known, w.pairs[edge].pairKey)
		}
		slices.SortFunc(h.known, pairKey.compare)
	}
	offer := func(key pairKey) {
		if _, known := slices.BinarySearchFunc(h.known, key, pairKey.compare); !known && w.wanted(h, &key) {
			h.keys = append(h.keys, key)
		}
	}
	for i := range a.model.parts {
		for j := range b.model.parts {
			key := pairKey{a: slotA, b: slotB, partA: uint8(i), partB: uint8(j)}
			if !a.model.parts[i].isMesh() {
				offer(key)
				continue
			}
			box := boundsInMesh(a, &a.model.parts[i], &b.bounds)
			h.triangles = a.model.parts[i].Mesh.Tree.AppendOverlapping(h.triangles[:0], &box)
			slices.Sort(h.triangles)
			for _, key.triangle = range h.triangles {
				offer(key)
			}
		}
	}
}

func (s *state) inPairOrder(a, b int32) (int32, int32) {
	if s.bodies[b].kind == Static || s.bodies[a].kind != Static && b < a {
		return b, a
	}
	return a, b
}

// boundsInMesh returns a box, in the space of a static body's mesh, that holds the given bounds.
func boundsInMesh(owner *body, mesh *part, bounds *bvh.Box) bvh.Box {
	frame := qmath.Frame{Origin: qmath.Measures(owner.position), Rotation: owner.rotation}.Mul(mesh.frame)
	low, high := bounds.Corners()
	middle, half := low.Add(high).Shr(1).Sub(frame.Origin), high.Sub(low).Shr(1)
	if frame.Rotation != qmath.Identity {
		into := frame.Rotation.Inverse().Mat()
		middle, half = into.Apply(middle), into.Extent(half)
	}
	half = half.Add(qmath.Splat(contactMargin / 2))
	return bvh.Around(middle.Sub(half), middle.Add(half))
}

// wanted reports whether a pair should exist.
func (w *World) wanted(h *hand, key *pairKey) bool {
	a, b := &w.bodies[key.a], &w.bodies[key.b]
	partA, partB := &a.model.parts[key.partA], &b.model.parts[key.partB]
	if !a.bounds.Overlaps(&b.bounds) || !partA.meets(partB) {
		return false
	}
	if a.kind != Dynamic && b.kind != Dynamic && !partA.sensor && !partB.sensor {
		return false
	}
	if partA.isMesh() {
		corners, box := partA.Mesh.Corners(key.triangle), boundsInMesh(a, partA, &b.bounds)
		triangle := bvh.Around(corners[0].Min(corners[1]).Min(corners[2]), corners[0].Max(corners[1]).Max(corners[2]))
		return triangle.Overlaps(&box) && !w.exempt(h, key.a, key.b)
	}
	return !w.exempt(h, key.a, key.b)
}

// exempt reports whether a joint keeps two bodies from colliding.
func (w *World) exempt(h *hand, a, b int32) bool {
	if w.jointGraph.Degree(b) == 0 {
		return false
	}
	h.edges = w.jointGraph.AppendBetween(h.edges[:0], a, b)
	return slices.ContainsFunc(h.edges, func(joint int32) bool { return !w.joints[joint].collide })
}

// addPair reports whether there was room.
func (s *state) addPair(key pairKey) bool {
	slot := s.pairSlots.Take()
	if slot >= MaxPairs {
		s.pairSlots.Free(slot)
		s.pairsFull = true
		return false
	}
	if int(slot) >= len(s.pairs) {
		s.pairs, s.manifolds = resize(s.pairs, int(slot)+1), resize(s.manifolds, int(slot)+1)
	}
	s.pairs[slot] = pair{pairKey: key}
	if partA, partB := s.partsOf(&key); partA.sensor || partB.sensor {
		s.pairs[slot].flags = sensing
	}
	s.pairGraph.Link(slot, key.a, key.b)
	s.active.Add(slot)
	return true
}

func (s *state) partsOf(key *pairKey) (a, b *part) {
	return &s.bodies[key.a].model.parts[key.partA], &s.bodies[key.b].model.parts[key.partB]
}

// removePair appends to events the end of the pair's contact, if that ends anything.
func (w *World) removePair(events []Event, slot int32) []Event {
	if w.pairs[slot].flags&touching != 0 {
		events = w.setTouching(events, slot, false)
	}
	w.pairGraph.Unlink(slot)
	w.pairSlots.Free(slot)
	w.active.Remove(slot)
	w.pairs[slot] = pair{}
	return events
}
