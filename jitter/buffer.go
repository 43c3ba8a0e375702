package jitter

import (
	"cmp"
	"slices"
	"time"
)

// Buffer is a jitter buffer for one sender's payloads of any kind. It hands
// them out in the order and at the pace they were stamped, each at most once.
type Buffer[T any] struct {
	playout *Playout
	skew    *skew // nil if the sender's clock is this one
	waiting []stamped[T]
	played  time.Duration // the stamp of the last one out
	started bool
}

type stamped[T any] struct {
	stamp   time.Duration
	payload T
}

// NewBuffer returns a Buffer that is delayed by playout, and feeds it. Stamps
// and arrivals must be on one clock, such as a [Clock].
func NewBuffer[T any](playout *Playout) *Buffer[T] {
	return &Buffer[T]{playout: playout}
}

// NewUnsyncedBuffer is NewBuffer for a sender that stamps by a clock of its own,
// which may start anywhere and drift. Delays then count from the quickest recent
// arrival. If that clock jumps, as when the sender restarts, make a new Buffer.
func NewUnsyncedBuffer[T any](playout *Playout) *Buffer[T] {
	return &Buffer[T]{playout: playout, skew: &skew{}}
}

// senderTime converts a time to the clock of the stamps.
func (b *Buffer[T]) senderTime(local time.Duration) time.Duration {
	if b.skew == nil {
		return local
	}
	return local - b.skew.offset
}

// Push adds a payload, and reports whether it was kept. It is dropped if its
// stamp is a duplicate, older than one already popped, or over 2 s in the
// future. With 1,024 waiting, the oldest makes room.
func (b *Buffer[T]) Push(stamp, arrived time.Duration, payload T) bool {
	if b.skew != nil {
		b.skew.observe(stamp, arrived)
	}
	ahead := stamp - b.senderTime(arrived)
	i, duplicate := slices.BinarySearchFunc(b.waiting, stamp, func(s stamped[T], stamp time.Duration) int {
		return cmp.Compare(s.stamp, stamp)
	})
	if duplicate || ahead > maxAhead {
		return false
	}
	b.playout.Observe(arrived+ahead, arrived)
	if b.started && stamp <= b.played {
		return false
	}
	b.waiting = slices.Insert(b.waiting, i, stamped[T]{stamp, payload})
	if len(b.waiting) > maxPayloads {
		return b.shift().stamp != stamp
	}
	return true
}

// Pop removes the oldest payload if it is due. Call it until ok is false.
func (b *Buffer[T]) Pop(now time.Duration) (payload T, stamp time.Duration, ok bool) {
	if len(b.waiting) == 0 || b.waiting[0].stamp > b.senderTime(now)-b.playout.Delay(now) {
		return payload, 0, false
	}
	if b.skew != nil {
		b.skew.playing = true
	}
	oldest := b.shift()
	return oldest.payload, oldest.stamp, true
}

// Len returns how many payloads are waiting.
func (b *Buffer[T]) Len() int { return len(b.waiting) }

func (b *Buffer[T]) shift() stamped[T] {
	oldest := b.waiting[0]
	b.waiting = slices.Delete(b.waiting, 0, 1)
	b.played, b.started = oldest.stamp, true
	return oldest
}
