// Package bitset holds sets of slots. A set is always walked in slot order, so
// nothing that depends on it can depend on the order of past calls.
package bitset

import "math/bits"

// Set is a set of small non-negative numbers. The zero value is empty.
type Set []uint64

// Has reports whether i is in the set.
func (s Set) Has(i int32) bool { return int(i>>6) < len(s) && s[i>>6]>>(i&63)&1 != 0 }

// Add puts i in the set.
func (s *Set) Add(i int32) {
	for int(i>>6) >= len(*s) {
		*s = append(*s, 0)
	}
	(*s)[i>>6] |= 1 << (i & 63)
}

// Remove takes i out of the set.
func (s Set) Remove(i int32) {
	if int(i>>6) < len(s) {
		s[i>>6] &^= 1 << (i & 63)
	}
}

// Put adds or removes i.
func (s *Set) Put(i int32, in bool) {
	if in {
		s.Add(i)
	} else {
		s.Remove(i)
	}
}

// Len counts the members.
func (s Set) Len() (n int) {
	for _, word := range s {
		n += bits.OnesCount64(word)
	}
	return n
}

// Append appends the members in rising order.
func (s Set) Append(dst []int32) []int32 {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			dst = append(dst, int32(i<<6+bits.TrailingZeros64(word)))
		}
	}
	return dst
}

// All yields the members in rising order.
func (s Set) All(yield func(int32) bool) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			if !yield(int32(i<<6 + bits.TrailingZeros64(word))) {
				return
			}
		}
	}
}

// Slots hands out the lowest slot that is not in use.
type Slots struct {
	Used Set
	full int // words of Used, from the first, that are known to have no room
}

// Take marks the lowest free slot as used and returns it.
func (s *Slots) Take() int32 {
	for s.full < len(s.Used) && s.Used[s.full] == ^uint64(0) {
		s.full++
	}
	slot := int32(s.full << 6)
	if s.full < len(s.Used) {
		slot += int32(bits.TrailingZeros64(^s.Used[s.full]))
	}
	s.Used.Add(slot)
	return slot
}

// Free gives a slot back.
func (s *Slots) Free(slot int32) {
	s.Used.Remove(slot)
	s.full = min(s.full, int(slot>>6))
}

// CopyFrom makes s the same as from, reusing its storage.
func (s *Slots) CopyFrom(from *Slots) {
	s.Used, s.full = append(s.Used[:0], from.Used...), from.full
}
