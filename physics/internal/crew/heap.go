package crew

import "sync/atomic"

// Heaps is work that is dealt out as one range of indices for each part. A part
// that runs out takes from the others', so none waits long for a slower thread.
type Heaps struct {
	heaps []heap
	grain int32
}

type heap struct {
	next atomic.Int32
	end  int32
	_    [120]byte // keeps heaps off each other's cache lines
}

// Deal gives each part its range, to be taken grain indices at a time.
func (h *Heaps) Deal(parts, grain int, rangeOf func(part int) (from, to int)) {
	if parts > cap(h.heaps) {
		h.heaps = make([]heap, parts)
	}
	h.heaps, h.grain = h.heaps[:parts], int32(grain)
	for part := range h.heaps {
		from, to := rangeOf(part)
		h.heaps[part].next.Store(int32(from))
		h.heaps[part].end = int32(to)
	}
}

// DealEvenly deals out the indices from 0 to count−1.
func (h *Heaps) DealEvenly(parts, grain, count int) {
	h.Deal(parts, grain, func(part int) (from, to int) { return count * part / parts, count * (part + 1) / parts })
}

// Stint is some indices of the heap that was dealt to Owner.
type Stint struct{ From, To, Owner int }

// For yields stints until all heaps are empty, beginning with a part's own.
func (h *Heaps) For(part int) func(yield func(Stint) bool) {
	return func(yield func(Stint) bool) {
		for stint, found := h.take(part); found && yield(stint); {
			stint, found = h.take(stint.Owner)
		}
	}
}

func (h *Heaps) take(owner int) (Stint, bool) {
	for range h.heaps {
		if heap := &h.heaps[owner]; heap.next.Load() < heap.end {
			if to := heap.next.Add(h.grain); to-h.grain < heap.end {
				return Stint{int(to - h.grain), int(min(to, heap.end)), owner}, true
			}
		}
		owner = (owner + 1) % len(h.heaps)
	}
	return Stint{}, false
}
