package compress

import (
	"fmt"
	"io"
)

// BitWriter packs values of any width into bytes, least significant bit first.
// The zero value is ready to use.
type BitWriter struct {
	bytes []byte
	free  int // unused bits in the last byte
}

// Reset makes the writer append to dst.
func (w *BitWriter) Reset(dst []byte) { *w = BitWriter{bytes: dst} }

// Write appends the low bits of value. The width is 0 to 64.
func (w *BitWriter) Write(value uint64, width int) {
	for width > 0 {
		if w.free == 0 {
			w.bytes, w.free = append(w.bytes, 0), 8
		}
		n := min(width, w.free)
		w.bytes[len(w.bytes)-1] |= byte(value&(1<<n-1)) << (8 - w.free)
		value >>= n
		width -= n
		w.free -= n
	}
}

// WriteBool appends one bit.
func (w *BitWriter) WriteBool(value bool) { w.Write(uint64(index(value)), 1) }

// Len returns the number of bits in Bytes, without the padding.
func (w *BitWriter) Len() int { return 8*len(w.bytes) - w.free }

// Bytes returns what was written, padded with zero bits to a whole byte.
func (w *BitWriter) Bytes() []byte { return w.bytes }

// BitReader reads what a BitWriter wrote. Past the end it reads zeros and
// keeps an error, so a parser may check once, when it is done.
type BitReader struct {
	bytes []byte
	used  int // bits already read of the first byte
	err   error
}

// Reset makes the reader read src from its start.
func (r *BitReader) Reset(src []byte) { *r = BitReader{bytes: src} }

// Read returns the next value. The width is 0 to 64.
func (r *BitReader) Read(width int) uint64 {
	var value uint64
	for got := 0; got < width; {
		if len(r.bytes) == 0 {
			if r.err == nil {
				r.err = fmt.Errorf("reading %d bits with %d left: %w", width, got, io.ErrUnexpectedEOF)
			}
			return 0
		}
		n := min(width-got, 8-r.used)
		value |= uint64(r.bytes[0]>>r.used) & (1<<n - 1) << got
		got += n
		if r.used += n; r.used == 8 {
			r.bytes, r.used = r.bytes[1:], 0
		}
	}
	return value
}

// ReadBool returns the next bit.
func (r *BitReader) ReadBool() bool { return r.Read(1) == 1 }

// Err returns an error that wraps io.ErrUnexpectedEOF if a read went past the end.
func (r *BitReader) Err() error { return r.err }

// index returns 1 for true and 0 for false.
func index(b bool) int {
	if b {
		return 1
	}
	return 0
}
