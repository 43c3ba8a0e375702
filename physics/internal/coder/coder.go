// Package coder writes, reads or hashes a stream of integers. One function that
// names each field once serves all three, so they cannot fall out of step.
package coder

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

type mode uint8

const (
	hashing mode = iota
	writing
	reading
)

// Coder is a writer, a reader or a hasher. The zero value is a hasher.
// After an error, a reader gives zeros.
type Coder struct {
	mode mode
	data []byte
	sum  uint64
	err  error
}

// Writer returns a Coder that appends to dst.
func Writer(dst []byte) Coder { return Coder{mode: writing, data: dst} }

// Reader returns a Coder that reads data.
func Reader(data []byte) Coder { return Coder{mode: reading, data: data} }

// Reading reports whether c is a reader.
func (c *Coder) Reading() bool { return c.mode == reading }

// Bytes returns what has been written, or what is left to read.
func (c *Coder) Bytes() []byte { return c.data }

// Sum returns the hash so far. It finds accidents; it is no defence against forgery.
func (c *Coder) Sum() uint64 { return mix(c.sum, 0) }

// Err returns the first error.
func (c *Coder) Err() error { return c.err }

// Fail records an error, if err is one and the first.
func (c *Coder) Fail(err error) {
	if c.err == nil && err != nil {
		c.err, c.data = err, nil
	}
}

// mix is one-to-one in each argument, so a single changed number always changes the sum.
func mix(sum, x uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15
	return bits.RotateLeft64((sum^x)*odd, 29) + odd
}

type integer interface {
	~int | ~int16 | ~int32 | ~int64 | ~uint8 | ~uint32 | ~uint64
}

// Int codes any integer, as a zigzag varint.
func Int[T integer](c *Coder, p *T) {
	switch c.mode {
	case hashing:
		c.sum = mix(c.sum, uint64(*p))
	case writing:
		c.data = binary.AppendVarint(c.data, int64(*p))
	case reading:
		x, n := binary.Varint(c.data)
		if n <= 0 || int64(T(x)) != x {
			c.Fail(fmt.Errorf("a number is cut short or too large, %d bytes from the end", len(c.data)))
			x, n = 0, 0
		}
		*p, c.data = T(x), c.data[n:]
	}
}

// Ints codes several integers.
func Ints[T integer](c *Coder, all ...*T) {
	if c.mode == hashing {
		sum := c.sum
		for _, p := range all {
			sum = mix(sum, uint64(*p))
		}
		c.sum = sum
		return
	}
	for _, p := range all {
		Int(c, p)
	}
}

// Within codes an integer that a reader requires to lie from low to high. If it does not, it gives low.
func Within[T integer](c *Coder, name string, p *T, low, high T) {
	if Int(c, p); c.mode == reading && (*p < low || *p > high) {
		c.Fail(fmt.Errorf("%s is %d, outside %d to %d", name, *p, low, high))
		*p = low
	}
}

// Length codes the length of a list whose items take a byte or more each, so
// that a reader never allocates out of proportion to its input.
func (c *Coder) Length(name string, n, limit int) int {
	Within(c, name, &n, 0, min(limit, len(c.data)))
	return n
}

// Flags codes up to six booleans in one byte.
func (c *Coder) Flags(flags ...*bool) {
	packed := 0
	for i, flag := range flags {
		if *flag {
			packed |= 1 << i
		}
	}
	if Within(c, "a set of flags", &packed, 0, 1<<len(flags)-1); c.mode == reading {
		for i, flag := range flags {
			*flag = packed>>i&1 != 0
		}
	}
}
