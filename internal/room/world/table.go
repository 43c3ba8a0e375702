package world

import "math/bits"

// Table holds what one part keeps about each object. A record starts as the
// zero T when it is first asked for, so objects need not be added or removed.
type Table[T any] struct{ rows []row[T] }

type row[T any] struct {
	object *Object
	record *T
}

// Of returns an object's record. It stays where it is, but a despawned object's
// is lost to the table once the slot is used again.
func (t *Table[T]) Of(o *Object) *T {
	if o.Slot < len(t.rows) && t.rows[o.Slot].object == o {
		return t.rows[o.Slot].record
	}
	return t.add(o)
}

func (t *Table[T]) add(o *Object) *T {
	record := new(T)
	if !o.Gone {
		t.rows = Grown(t.rows, o.Slot)
		t.rows[o.Slot] = row[T]{o, record}
	}
	return record
}

// Grown returns a slice that is long enough to be indexed by a slot.
func Grown[T any](slice []T, slot int) []T {
	if missing := slot + 1 - len(slice); missing > 0 {
		return append(slice, make([]T, missing)...)
	}
	return slice
}

// slotSet is a set of slots. A nil one is empty.
type slotSet struct {
	words []uint64
	count int
}

func (s *slotSet) len() int {
	if s == nil {
		return 0
	}
	return s.count
}

func (s *slotSet) add(slot int) {
	s.words = Grown(s.words, slot/64)
	s.words[slot/64] |= 1 << (slot % 64)
	s.count++
}

func (s *slotSet) remove(slot int) {
	if s != nil && slot/64 < len(s.words) && s.words[slot/64]&(1<<(slot%64)) != 0 {
		s.words[slot/64] &^= 1 << (slot % 64)
		s.count--
	}
}

// all yields the slots in order. It reads the set anew for each, since the loop may change it.
func (s *slotSet) all(yield func(int) bool) {
	for slot := 0; s != nil && slot/64 < len(s.words); slot++ {
		rest := s.words[slot/64] >> (slot % 64)
		if rest == 0 {
			slot |= 63
			continue
		}
		slot += bits.TrailingZeros64(rest)
		if !yield(slot) {
			return
		}
	}
}
