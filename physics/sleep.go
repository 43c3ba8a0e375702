package physics

import (
	"github.com/baton/baton/physics/internal/bvh"
	"github.com/baton/baton/physics/internal/qmath"
)

// Wake wakes a body. What it touches or is joined to wakes in the next step.
func (w *World) Wake(id BodyID) error {
	_, slot, err := w.find(id)
	if err == nil {
		w.wake(slot)
	}
	return err
}

func (w *World) maySleep(b *body) bool { return !w.config.NoSleep && !b.model.def.NoSleep }

// wake wakes a body between steps, for at least as long as it takes to fall asleep.
func (w *World) wake(slot int32) {
	b := &w.bodies[slot]
	if b.kind == Static {
		return
	}
	b.resetRest(0)
	if !w.awake.Has(slot) {
		w.awake.Add(slot)
		w.stale.Add(slot)
	}
}

// putToSleep puts one body to sleep.
func (w *World) putToSleep(slot int32) {
	b := &w.bodies[slot]
	var zero qmath.Vec32
	b.velocity, b.spin, b.push, b.twist = zero, zero, zero, zero
	b.resetRest(w.sleepAfter)
	w.awake.Remove(slot)
}

// wakeAround wakes the dynamic bodies whose boxes touch this one's. It does not
// go by contacts, which bodies that were placed since the last step do not have yet.
func (w *World) wakeAround(slot int32, sparePlaced bool) {
	if w.bodies[slot].leaf == 0 {
		return
	}
	box := func(b *body) bvh.Box {
		low, high := b.corners()
		return bvh.Around(low.Sub(qmath.Splat(contactMargin/2)), high.Add(qmath.Splat(contactMargin/2)))
	}
	own := box(&w.bodies[slot])
	w.found = w.movingTree.AppendOverlapping(w.found[:0], &own)
	for _, other := range w.found {
		b := &w.bodies[other]
		if other == slot || b.kind != Dynamic || sparePlaced && w.placed.Has(other) {
			continue
		}
		if theirs := box(b); theirs.Overlaps(&own) {
			w.wake(other)
		}
	}
}

func (w *World) wakeJoined(slot int32) {
	for _, other := range w.jointGraph.Edges(slot) {
		if w.bodies[other].kind == Dynamic && !w.placed.Has(other) {
			w.wake(other)
		}
	}
}

// spreadWaking wakes every sleeper that an awake body touches, is joined to or
// stands on, and so on from those. Cars find their ground on the way.
//
// A body woken here keeps its rest, so it sleeps again as soon as its island does.
func (w *World) spreadWaking() {
	queue := w.queue[:0]
	wake := func(slot int32) {
		if !w.awake.Has(slot) && w.bodies[slot].kind == Dynamic {
			w.awake.Add(slot)
			w.enlist(slot)
			queue = append(queue, slot)
		}
	}
	wakeBoth := func(a, b int32) {
		if w.awake.Has(a) || w.awake.Has(b) {
			wake(a)
			wake(b)
		}
	}
	stand := func(car int32) {
		for _, ground := range w.findGround(car) {
			if ground >= 0 {
				wake(ground)
			}
		}
	}
	w.cars = w.cars[:0]
	for i := range w.hands[:w.parts] {
		h := &w.hands[i]
		for _, slot := range h.wakers {
			wakeBoth(w.pairs[slot].a, w.pairs[slot].b)
		}
		for _, car := range h.cars {
			stand(car)
		}
	}
	for slot := range w.jointSlots.Used.All {
		wakeBoth(w.joints[slot].a, w.joints[slot].b)
	}
	for next := 0; next < len(queue); next++ { //nolint:intrange // the queue grows
		slot := queue[next]
		for edge, other := range w.pairGraph.Edges(slot) {
			w.active.Add(edge)
			if w.pairs[edge].binds() {
				wake(other)
			}
		}
		for _, other := range w.jointGraph.Edges(slot) {
			wake(other)
		}
		if w.bodies[slot].model.def.Vehicle != nil {
			stand(slot)
		}
	}
	if w.queue = queue; len(queue) > 0 {
		w.activePairs = w.active.Append(w.activePairs[:0])
	}
}

// sleepIslands puts to sleep each group of connected bodies that have all rested long enough.
func (w *World) sleepIslands() {
	// islands is a union-find forest over solver indices. Restless bodies join the set of index 0.
	w.islands = resize(w.islands, len(w.movers))
	islands := w.islands
	islands[0] = 0
	for i := firstMover; i < len(islands); i++ {
		if islands[i] = 0; w.bodies[w.movers[i]].rest >= w.sleepAfter {
			islands[i] = int32(i)
		}
	}
	root := func(i int32) int32 {
		for islands[i] != i {
			islands[i], i = islands[islands[i]], islands[i]
		}
		return i
	}
	join := func(slotA, slotB int32) {
		a, b := w.activityOf(slotA), w.activityOf(slotB)
		// A still kinematic body is like the ground: it ties nothing together.
		still := func(t *activity) bool { return t.index == 0 || !t.dynamic && islands[t.index] != 0 }
		if !still(a) && !still(b) {
			rootA, rootB := root(a.index), root(b.index)
			islands[max(rootA, rootB)] = min(rootA, rootB)
		}
	}
	for _, slot := range w.activePairs {
		if p := &w.pairs[slot]; p.binds() {
			join(p.a, p.b)
		}
	}
	for slot := range w.jointSlots.Used.All {
		join(w.joints[slot].a, w.joints[slot].b)
	}
	for i := firstMover; i < len(islands); i++ {
		if root(int32(i)) != 0 {
			w.putToSleep(w.movers[i])
			w.justSlept.Add(w.movers[i])
		}
	}
}
