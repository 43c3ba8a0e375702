package physics

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// Contacts of one colour share no dynamic body, so they can be solved in any
// order, in any lane and on any thread, with the same result. Those that find no
// colour overflow, and are solved one at a time after the rest.
const (
	colours  = 32
	overflow = colours
)

// bundleGrain is how many bundles a thread prepares at a time.
const bundleGrain = 8

// schedule is the order in which a step's contacts are solved.
type schedule struct {
	taken   []uint32 // by solver index: the colours that a body has contacts of
	entries []entry
	batches []batch // by part, then colour

	bundles     []solver.Bundle
	lanes       []int32 // the pair in each lane of each bundle, or -1
	spill       int     // the first bundle of the overflow
	firstLocked int     // the first of the overflow's last bundles, whose contacts press a body along a locked axis
	sizes       [colours]int

	bouncer   solver.Bouncer
	spinners  []int32      // solver indices
	rotations []qmath.Quat // of the spinners, by solver index

	// colour and stage are the arguments of the pass job. They change so often that they get a cache line to themselves.
	_      [64]byte
	colour int
	stage  solver.Pass
	_      [64]byte
}

type entry struct {
	pair   int32
	batch  uint16
	points uint8
	locked bool
}

// batch is one part's contacts of one colour.
type batch struct {
	from, to int32 // bundles
	// next is first a count of the contacts with each number of points, and then the lane for the next.
	next [collide.MaxPoints]int32
}

// regionOf returns the part that an awake body belongs to.
func (w *World) regionOf(slot int32) int { return min(int(w.regions[slot]), w.parts-1) }

// divide now and then cuts the bodies into slabs, one for each part, so that
// threads seldom touch the same body. It has no effect on results.
func (w *World) divide(awake []int32) {
	const every, bins = 16, 256
	if w.parts == 1 || w.steps%every != 0 {
		return
	}
	low := w.bodies[awake[0]].bounds.Min.Vec()
	high := low
	for _, slot := range awake {
		corner := w.bodies[slot].bounds.Min.Vec()
		low, high = low.Min(corner), high.Max(corner)
	}
	size, axis := high.Sub(low).Add(qmath.Splat(1)), 0
	if size.Z > size.X {
		axis = 2
	}
	var before [bins + 1]int
	for _, slot := range awake {
		w.regions[slot] = uint8((w.bodies[slot].bounds.Min.Vec().At(axis) - low.At(axis)) * bins / size.At(axis))
		before[int(w.regions[slot])+1]++
	}
	for bin := range bins {
		before[bin+1] += before[bin]
	}
	for _, slot := range awake {
		bin := int(w.regions[slot])
		w.regions[slot] = uint8((before[bin] + before[bin+1]) / 2 * w.parts / len(awake))
	}
}

// colourContacts gives each contact the first colour that its dynamic bodies have free.
func (w *World) colourContacts() (spilled, locked int) {
	w.taken, w.batches = resize(w.taken, len(w.movers)), resize(w.batches, w.parts*colours)
	clear(w.taken)
	clear(w.batches)
	entries, taken := w.entries[:0], w.taken
	for _, slot := range w.activePairs {
		p := &w.pairs[slot]
		if p.points == 0 {
			continue
		}
		a, b := w.activityOf(p.a), w.activityOf(p.b)
		if !a.dynamic && !b.dynamic {
			continue
		}
		colour := bits.TrailingZeros32(^(taken[a.index] | taken[b.index]))
		if pressed := a.locked|b.locked != 0 && w.pressesLock(slot, a.locked|b.locked); colour == overflow || p.spinning || pressed {
			entries = append(entries, entry{pair: slot, locked: pressed})
			if spilled++; pressed {
				locked++
			}
			continue
		}
		if a.dynamic {
			taken[a.index] |= 1 << colour
		}
		if b.dynamic {
			taken[b.index] |= 1 << colour
		}
		batch := w.regionOf(p.b)*colours + colour
		w.batches[batch].next[p.points-1]++
		entries = append(entries, entry{slot, uint16(batch), p.points, false})
	}
	w.entries = entries
	return spilled, locked
}

// pressesLock reports whether a contact presses along one of its bodies' locked axes, or an impact of it may.
func (w *World) pressesLock(slot int32, locked solver.Axes) bool {
	m := &w.manifolds[slot]
	return w.pairs[slot].spinning || m.Restitution > 0 || solver.PressesLock(m.Normal, locked)
}

// arrange deals the contacts into lanes. Those with most points go first, so
// that the lanes of a bundle have about as many rows each.
func (w *World) arrange() {
	spilled, locked := w.colourContacts()
	clear(w.sizes[:])
	var bundles int32
	for i := range w.batches {
		b := &w.batches[i]
		lane := bundles * solver.Lanes
		for points := len(b.next) - 1; points >= 0; points-- {
			lane, b.next[points] = lane+b.next[points], lane
		}
		b.from, b.to = bundles, (lane+solver.Lanes-1)/solver.Lanes
		w.sizes[i%colours] += int(b.to - b.from)
		bundles = b.to
	}
	w.spill = int(bundles)
	w.bundles = resize(w.bundles, w.spill+spilled)
	w.lanes = resize(w.lanes, len(w.bundles)*solver.Lanes)
	for i := range w.lanes {
		w.lanes[i] = -1
	}
	w.firstLocked = len(w.bundles) - locked
	nextLocked := w.firstLocked
	for _, e := range w.entries {
		switch {
		case e.locked:
			w.lanes[nextLocked*solver.Lanes] = e.pair
			nextLocked++
		case e.points == 0:
			w.lanes[bundles*solver.Lanes] = e.pair
			bundles++
		default:
			next := &w.batches[e.batch].next[e.points-1]
			w.lanes[*next] = e.pair
			*next++
		}
	}
}

// bundlesOf returns the range of a part's bundles. The last part has the overflow too.
func (w *World) bundlesOf(part int) (from, to int) {
	from, to = int(w.batches[part*colours].from), int(w.batches[(part+1)*colours-1].to)
	if part == w.parts-1 {
		to = len(w.bundles)
	}
	return from, to
}

func (w *World) party(slot int32) solver.Party {
	index := w.indices[slot]
	return solver.Party{Index: index, Body: &w.solved[index], Mass: &w.masses[index]}
}

func (w *World) prepare(part int) {
	h := &w.hands[part]
	h.bouncy, h.riders = h.bouncy[:0], h.riders[:0]
	for stint := range w.heaps.For(part) {
		w.fetchContacts(h, stint.From, stint.To)
		for i := stint.From; i < stint.To; i++ {
			w.prepareBundle(h, i, int32(firstSpare+stint.Owner))
		}
	}
}

func (w *World) prepareBundle(h *hand, index int, spare int32) {
	bundle, lanes := &w.bundles[index], w.lanes[index*solver.Lanes:][:solver.Lanes]
	points := w.manifolds[lanes[0]].Count
	w.bundles[min(index+1, len(w.bundles)-1)].Prefetch(points)
	bundle.Reset(points, spare)
	for lane, slot := range lanes {
		if slot < 0 {
			return
		}
		p, m := &w.pairs[slot], &w.manifolds[slot].Manifold
		a, b := w.party(p.a), w.party(p.b)
		if bundle.Set(lane, m, a, b, &w.contactTuning); w.revision < 2 {
			bundle.SetRebound(lane, m, a, b)
			continue
		}
		if index >= w.firstLocked {
			bundle.Lock(a.Mass.Locked, b.Mass.Locked, &w.contactTuning)
		}
		if m.Restitution > 0 || p.spinning {
			h.bouncy = append(h.bouncy, int32(index*solver.Lanes+lane))
		}
		if side, rides := w.rides(p, m, a, b); rides {
			h.riders = append(h.riders, solver.NewRider(bundle, lane, side, a, b, w.substepRate))
			p.slack = 0 // stale anchors would make it drift too
		}
	}
}

// listBouncy hands the bouncer its contacts. All that is static counts as one body.
func (w *World) listBouncy() {
	lanes := w.gather(func(h *hand) []int32 { return h.bouncy })
	order := func(lane int32) (bodies int64) {
		p := &w.pairs[w.lanes[lane]]
		if w.indices[p.a] == 0 {
			return int64(p.b) << 32
		}
		return int64(p.b)<<32 | int64(p.a+1)
	}
	slices.SortFunc(lanes, func(x, y int32) int {
		return cmp.Or(cmp.Compare(order(x), order(y)), cmp.Compare(w.lanes[x], w.lanes[y]))
	})
	w.bouncer.Contacts = w.bouncer.Contacts[:0]
	for _, lane := range lanes {
		p := &w.pairs[w.lanes[lane]]
		for _, a := range [2]*activity{w.activityOf(p.a), w.activityOf(p.b)} {
			a.bouncy = a.dynamic
		}
		w.bouncer.Contacts = append(w.bouncer.Contacts, solver.Bouncy{
			Bundle: &w.bundles[lane/solver.Lanes], Lane: int(lane % solver.Lanes), Restitution: w.manifolds[w.lanes[lane]].Restitution,
		})
	}
}

// store copies one part's results back to its contacts.
func (w *World) store(part int) {
	h := &w.hands[part]
	h.changed = h.changed[:0]
	from, to := w.bundlesOf(part)
	for i := from; i < to; i++ {
		if (i-from)%bundleGrain == 0 {
			w.fetchContacts(h, i, min(i+bundleGrain, to))
		}
		for lane, slot := range w.lanes[i*solver.Lanes:][:solver.Lanes] {
			if slot >= 0 {
				w.bundles[i].Store(lane, &w.manifolds[slot].Manifold)
				w.checkTouching(h, slot)
			}
		}
	}
}

// solve runs the substeps. Contacts go last in each pass, so they have the last word.
func (w *World) solve() {
	w.arrange()
	w.heaps.Deal(w.parts, bundleGrain, w.bundlesOf)
	w.run(w.jobs.prepare)
	w.listBouncy()
	w.listSpinners()
	w.prepareJoints()
	w.prepareCars()
	for substep := range w.config.Substeps {
		w.run(w.jobs.accelerate)
		w.sweepSpinning()
		w.bouncer.Strike(w.solved, w.courses, w.substepRate)
		w.warmJoints()
		w.sweep(solver.Warm)
		w.warmLegs()
		w.driveCars(substep)
		w.driveCharacters(substep)
		w.solveJoints(true)
		w.sweep(solver.Solve)
		w.run(w.jobs.advance)
		w.bouncer.Advance()
		w.turnSpinners()
		w.aimJoints()
		w.solveJoints(false)
		w.sweep(solver.Relax)
		w.bouncer.Finish()
		w.advanceRiders()
	}
	for _, slot := range w.gather(func(h *hand) []int32 { return h.spinning }) {
		w.pairs[slot].spinning = false
	}
	if solver.AnyBouncy(w.bundles) {
		w.sweep(solver.Bounce)
	}
}

func (w *World) advanceRiders() {
	for i := range w.hands[:w.parts] {
		for k := range w.hands[i].riders {
			w.hands[i].riders[k].Advance()
		}
	}
}

func (w *World) accelerate(part int) {
	h := &w.hands[part]
	solver.Accelerate(w.solved[h.from:h.to], w.courses[h.from:h.to])
}

func (w *World) advance(part int) {
	h := &w.hands[part]
	solver.Advance(w.solved[h.from:h.to], w.courses[h.from:h.to])
}

// sweep makes one pass over all contacts, colour by colour.
func (w *World) sweep(stage solver.Pass) {
	rest := 0
	if w.parts > 1 {
		w.sweepColours(stage)
		rest = w.spill
	}
	stage.Run(w.bundles[rest:w.firstLocked], w.solved, &w.contactTuning)
	w.applyLocks()
	stage.RunLocked(w.bundles[w.firstLocked:], w.solved, &w.contactTuning)
}

func (w *World) sweepColours(stage solver.Pass) {
	const worthSharing = 12 // bundles
	w.stage = stage
	for w.colour = 0; w.colour < colours && w.sizes[w.colour] > 0; w.colour++ {
		if w.sizes[w.colour] >= worthSharing {
			w.run(w.jobs.pass)
			continue
		}
		for part := range w.parts {
			w.pass(part)
		}
	}
}

func (w *World) pass(part int) {
	b := &w.batches[part*colours+w.colour]
	w.stage.Run(w.bundles[b.from:b.to], w.solved, &w.contactTuning)
}
