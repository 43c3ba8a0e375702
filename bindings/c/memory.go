package main

// #include "glue.h"
import "C"

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/baton/baton"
)

const (
	// maxItems bounds a count that C passes, so that a wrong one is an error and not a crash.
	maxItems = 1 << 20
	// maxStructSize is far more than any version of a struct will need.
	maxStructSize = 4096
)

// memory holds what is lent to C, until free. Equal contents share one block, so
// asking for the same thing again and again takes no more.
type memory struct{ blocks map[string]unsafe.Pointer }

// bytes returns a copy that has a zero after it.
func (m *memory) bytes(data []byte) *C.char {
	block, ok := m.blocks[string(data)]
	if !ok {
		if m.blocks == nil {
			m.blocks = map[string]unsafe.Pointer{}
		}
		block = C.malloc(C.size_t(len(data) + 1))
		to := unsafe.Slice((*byte)(block), len(data)+1)
		to[copy(to, data)] = 0
		m.blocks[string(data)] = block
	}
	return (*C.char)(block)
}

// text replaces any zero, which C would take for the end.
func (m *memory) text(text string) *C.char {
	return m.bytes([]byte(strings.ReplaceAll(text, "\x00", "\uFFFD")))
}

func (m *memory) names(names []string) C.baton_names {
	items := make([]*C.char, len(names))
	for i, name := range names {
		items[i] = m.text(name)
	}
	return C.baton_names{items: lend(m, items...), count: C.size_t(len(items))}
}

func (m *memory) free() {
	for _, block := range m.blocks {
		C.free(block)
	}
	m.blocks = nil
}

// lend returns a copy of values, which must hold no Go pointer, or nil if there are none.
func lend[T any](m *memory, values ...T) *T {
	if len(values) == 0 {
		return nil
	}
	size := len(values) * int(unsafe.Sizeof(values[0]))
	return (*T)(unsafe.Pointer(m.bytes(unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), size))))
}

// given returns an error if a pointer is null.
func given[T any](what string, pointer *T) error {
	if pointer == nil {
		return fmt.Errorf("%s is a null pointer", what)
	}
	return nil
}

// items returns C's array, not a copy. It does not read the pointer of an empty one.
func items[T any](what string, first **T, count C.size_t) ([]T, error) {
	switch {
	case count == 0:
		return nil, nil
	case count > maxItems:
		return nil, fmt.Errorf("the size of %s is %w: %d", what, baton.ErrRange, count)
	case *first == nil:
		return nil, given(what, *first)
	}
	return unsafe.Slice(*first, count), nil
}

// goBytes returns a copy of C's bytes.
func goBytes(data *C.const_void, size C.size_t) ([]byte, error) {
	bytes, err := items("data", (**byte)(unsafe.Pointer(&data)), size)
	return append([]byte(nil), bytes...), err
}

// The structs that can grow start with their size as the caller knows it. An older
// program's is smaller than this library's, and a newer one's is larger.

// sized returns an error unless a pointer leads to such a struct.
func sized[T any](what string, pointer *T) error {
	if pointer == nil {
		return given(what, pointer)
	}
	const word = unsafe.Sizeof(uintptr(0))
	if size := *(*uintptr)(unsafe.Pointer(pointer)); size <= word || size > maxStructSize || size%word != 0 {
		return fmt.Errorf("the struct_size of %s is %d: set it to the struct's sizeof", what, size)
	}
	return nil
}

// theirs returns all the bytes of a caller's struct that is sized.
func theirs[T any](pointer *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(pointer)), *(*uintptr)(unsafe.Pointer(pointer)))
}

func ours[T any](pointer *T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(pointer)), unsafe.Sizeof(*pointer))
}

// load copies a caller's struct. What it lacks is zero, and so is all for a null pointer.
//
// The copy lies in memory that Go takes for numbers, and must not be copied on. Its user
// and its empty arrays may be small integers, and Go dies if it finds one as a pointer.
func load[T any](what string, pointer *T) (*T, error) {
	value := (*T)(unsafe.Pointer(unsafe.SliceData(make([]uint64, (unsafe.Sizeof(*new(T))+7)/8))))
	if pointer == nil {
		return value, nil
	}
	if err := sized(what, pointer); err != nil {
		return value, err
	}
	from := theirs(pointer)
	for _, b := range from[copy(ours(value), from):] {
		if b != 0 {
			return value, fmt.Errorf("%s sets a field that needs a newer library than version %d", what, C.BATON_VERSION)
		}
	}
	return value, nil
}

// store fills a caller's struct that is sized, as far as both know it, and keeps its size.
func store[T any](pointer *T, value T) {
	const word = unsafe.Sizeof(uintptr(0))
	copy(theirs(pointer)[word:], ours(&value)[word:])
}
