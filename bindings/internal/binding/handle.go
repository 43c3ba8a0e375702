// Package binding is what the bindings for other languages share: integer handles,
// error codes, joining and leaving that never wait, flat events, and all poses in
// one buffer. What a [baton.Session] already does in one call, they call there.
//
// A [Table] is safe for concurrent use. A [Room] belongs to one thread at a time,
// and so does a [Network] with all its rooms.
package binding

import (
	"fmt"
	"sync"
	"sync/atomic"
)

// Handle stands for a Go value in another language. Zero is never one, and none
// is given out twice, even by two tables.
type Handle uint32

var lastHandle atomic.Uint32

// Table holds the values that handles stand for. The zero value is empty.
type Table[T any] struct{ values sync.Map }

// Add returns a new handle for a value.
func (t *Table[T]) Add(value T) Handle {
	h := Handle(lastHandle.Add(1))
	t.values.Store(h, value)
	return h
}

// Get returns a handle's value, or an error with the code [StaleHandle].
func (t *Table[T]) Get(h Handle) (T, error) {
	value, ok := t.values.Load(h)
	return found[T](h, value, ok)
}

// Remove is Get, and ends the handle.
func (t *Table[T]) Remove(h Handle) (T, error) {
	value, ok := t.values.LoadAndDelete(h)
	return found[T](h, value, ok)
}

func found[T any](h Handle, value any, ok bool) (none T, _ error) {
	if !ok {
		return none, StaleHandle.Wrap(fmt.Errorf("handle %d was closed, never made, or is of another kind", h))
	}
	return value.(T), nil
}
