package world

import "math/bits"

// Table holds what one part keeps about each object. A record starts as the
// zero T when it is first asked for, so objects need not be added or removed.
// Rows come in pages, so that a table about a few objects is small in a large world.
type Table[T any] struct{ pages []*[pageSize]row[T] }

const pageSize = 32

type row[T any] struct {
	object *Object
	record *T
}

// Of returns an object's record. It stays where it is, but a despawned object's
// is lost to the table once the slot is used again.
func (t *Table[T]) Of(o *Object) *T {
	if page := uint(o.Slot) / pageSize; page < uint(len(t.pages)) && t.pages[page] != nil {
		if r := &t.pages[page][uint(o.Slot)%pageSize]; r.object == o {
			return r.record
		}
	}
	return t.add(o)
}

func (t *Table[T]) add(o *Object) *T {
	record := new(T)
	if o.Gone {
		return record
	}
	page := o.Slot / pageSize
	t.pages = Grown(t.pages, page)
	if t.pages[page] == nil {
		t.pages[page] = new([pageSize]row[T])
	}
	t.pages[page][o.Slot%pageSize] = row[T]{o, record}
	return record
}

// Grown returns a slice that is long enough to be indexed by a slot.
func Grown[T any](slice []T, slot int) []T {
	if missing := slot + 1 - len(slice); missing > 0 {
		return append(slice, make([]T, missing)...)
	}
	return slice
}

// SlotSet is a set of slots. The zero value is empty, and a nil one may be read.
type SlotSet struct {
	words []uint64
	count int
}

// Len returns the number of slots in the set.
func (s *SlotSet) Len() int {
	if s == nil {
		return 0
	}
	return s.count
}

// Has reports whether a slot is in the set.
func (s *SlotSet) Has(slot int) bool {
	return s != nil && uint(slot)/64 < uint(len(s.words)) && s.words[uint(slot)/64]&(1<<(uint(slot)%64)) != 0
}

// Add puts a slot in the set.
func (s *SlotSet) Add(slot int) {
	if !s.Has(slot) {
		s.words = Grown(s.words, slot/64)
		s.words[slot/64] |= 1 << (slot % 64)
		s.count++
	}
}

// Remove takes a slot out of the set.
func (s *SlotSet) Remove(slot int) {
	if s.Has(slot) {
		s.words[slot/64] &^= 1 << (slot % 64)
		s.count--
	}
}

// Clear empties the set.
func (s *SlotSet) Clear() { s.words, s.count = s.words[:0], 0 }

// All yields the slots in order. It reads the set anew for each, since the loop may change it.
func (s *SlotSet) All(yield func(int) bool) {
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
