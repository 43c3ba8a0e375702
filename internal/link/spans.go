package link

import (
	"slices"
	"sort"
)

// span is the bytes of a stream from one offset up to another.
type span struct{ from, to uint64 }

func (s span) size() int { return int(s.to - s.from) }

// spans is a set of bytes, as sorted spans that do not touch.
type spans []span

// touching returns the range of indexes that overlap or adjoin s.
func (set spans) touching(s span) (first, end int) {
	first = sort.Search(len(set), func(i int) bool { return set[i].to >= s.from })
	for end = first; end < len(set) && set[end].from <= s.to; {
		end++
	}
	return first, end
}

func (set *spans) add(s span) {
	if s.from >= s.to {
		return
	}
	first, end := set.touching(s)
	if first < end {
		s = span{min(s.from, (*set)[first].from), max(s.to, (*set)[end-1].to)}
	}
	*set = slices.Replace(*set, first, end, s)
}

func (set *spans) remove(s span) {
	first, end := set.touching(s)
	if first == end {
		return
	}
	before, after := span{(*set)[first].from, s.from}, span{s.to, (*set)[end-1].to}
	*set = slices.Delete(*set, first, end)
	set.add(before)
	set.add(after)
}

// progress is a set of bytes that fills from the front.
type progress struct {
	whole  uint64 // every byte before this is in it
	beyond spans
}

func (p *progress) add(s span) {
	p.beyond.add(span{max(s.from, p.whole), s.to})
	if len(p.beyond) > 0 && p.beyond[0].from == p.whole {
		p.whole = p.beyond[0].to
		p.beyond = slices.Delete(p.beyond, 0, 1)
	}
}
