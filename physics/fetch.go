package physics

import (
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/solver"
)

// A large world does not fit the cache, and much of a step is spent waiting for memory.
// These loops read what the next stretch of work will need. They are short, so the
// processor waits for many reads at once, and not for each in turn.

// fetchContacts reads the pairs and manifolds of a range of bundles.
func (w *World) fetchContacts(h *hand, from, to int) {
	var sum int32
	for _, slot := range w.lanes[from*solver.Lanes : to*solver.Lanes] {
		if slot >= 0 {
			p, m := &w.pairs[slot], &w.manifolds[slot]
			sum += p.a + m.Friction + m.Count + m.Points[(p.points-1)%collide.MaxPoints].Impulse
		}
	}
	h.fetched = sum
}

// fetchBodies reads the bodies and models of a range of solver indices.
func (w *World) fetchBodies(h *hand, from, to int) {
	var sum int64
	for _, slot := range w.movers[from:to] {
		b := &w.bodies[slot]
		if m := b.model; m.core >= 0 && m.def.Vehicle == nil {
			sum += int64(b.rest+b.velocity.X) + m.centre.X + m.half.X + m.parts[m.core].inner
		}
	}
	h.fetched = int32(sum)
}
