package netsim

import "time"

// schedule is a min-heap of items by time, first come first served among
// equals. Unlike container/heap it does not allocate for each item.
type schedule[T any] struct {
	entries []entry[T]
	added   uint64
}

type entry[T any] struct {
	at    time.Duration
	order uint64
	item  T
}

func (e *entry[T]) before(other *entry[T]) bool {
	return e.at < other.at || e.at == other.at && e.order < other.order
}

func (s *schedule[T]) add(at time.Duration, item T) {
	s.added++
	added := entry[T]{at, s.added, item}
	s.entries = append(s.entries, added)
	i := len(s.entries) - 1
	for ; i > 0 && added.before(&s.entries[(i-1)/2]); i = (i - 1) / 2 {
		s.entries[i] = s.entries[(i-1)/2]
	}
	s.entries[i] = added
}

// next removes the earliest item if it is due by the deadline.
func (s *schedule[T]) next(deadline time.Duration) (item T, at time.Duration, ok bool) {
	if len(s.entries) == 0 || s.entries[0].at > deadline {
		return item, 0, false
	}
	item, at = s.entries[0].item, s.entries[0].at
	size := len(s.entries) - 1
	last := s.entries[size]
	i := 0
	for child := 1; child < size; child = 2*i + 1 {
		if child+1 < size && s.entries[child+1].before(&s.entries[child]) {
			child++
		}
		if !s.entries[child].before(&last) {
			break
		}
		s.entries[i], i = s.entries[child], child
	}
	s.entries[i] = last
	s.entries[size] = entry[T]{}
	s.entries = s.entries[:size]
	return item, at, true
}

// pool recycles values, and with them the buffers that they hold.
type pool[T any] []*T

func (p *pool[T]) get() *T {
	if len(*p) == 0 {
		return new(T)
	}
	last := (*p)[len(*p)-1]
	*p = (*p)[:len(*p)-1]
	return last
}

func (p *pool[T]) put(v *T) {
	if v != nil {
		*p = append(*p, v)
	}
}
