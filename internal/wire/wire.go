// Package wire reads and writes the byte-aligned fields of packets and files.
// Fixed-width numbers are little-endian. Only Reader.String allocates.
package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"
)

// The ways in which a read fails.
var (
	ErrTruncated = errors.New("data ends too soon")
	ErrOverflow  = errors.New("number does not fit 64 bits")
	ErrTooLarge  = errors.New("length exceeds its limit")
)

// Reader consumes fields from a byte slice. After the first failure every read
// returns zero, so a parser may read a whole record and check Err once.
type Reader struct {
	data []byte
	err  error
}

// NewReader returns a Reader of data. The slices that it returns alias data.
func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Err returns the first failure, if any.
func (r *Reader) Err() error { return r.err }

// Len returns the number of unread bytes, which is zero after a failure.
func (r *Reader) Len() int { return len(r.data) }

// Fail stops the reader with err, unless it has failed already.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.data, r.err = nil, err
	}
}

// Take reads exactly n bytes.
func (r *Reader) Take(n int) []byte {
	if n < 0 || n > len(r.data) {
		r.Fail(ErrTruncated)
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

// Rest reads all that is left.
func (r *Reader) Rest() []byte { return r.Take(len(r.data)) }

// Byte reads one byte.
func (r *Reader) Byte() byte { return byte(r.fixed(1)) }

// Uint16 reads two bytes.
func (r *Reader) Uint16() uint16 { return uint16(r.fixed(2)) }

// Uint32 reads four bytes.
func (r *Reader) Uint32() uint32 { return uint32(r.fixed(4)) }

// Uint64 reads eight bytes.
func (r *Reader) Uint64() uint64 { return r.fixed(8) }

// Float64 reads an IEEE 754 number, which may be NaN or infinite.
func (r *Reader) Float64() float64 { return math.Float64frombits(r.Uint64()) }

func (r *Reader) fixed(size int) uint64 {
	var padded [8]byte
	copy(padded[:], r.Take(size))
	return binary.LittleEndian.Uint64(padded[:])
}

// Uvarint reads a number of seven bits a byte.
func (r *Reader) Uvarint() uint64 {
	v, n := binary.Uvarint(r.data)
	switch {
	case n == 0:
		r.Fail(ErrTruncated)
	case n < 0:
		r.Fail(ErrOverflow)
	default:
		r.data = r.data[n:]
	}
	return v
}

// Varint reads a zigzag-coded Uvarint.
func (r *Reader) Varint() int64 {
	v := r.Uvarint()
	return int64(v>>1) ^ -int64(v&1)
}

// Count reads a Uvarint, and fails if it exceeds limit.
func (r *Reader) Count(limit int) int {
	n := r.Uvarint()
	if n > uint64(max(limit, 0)) {
		r.Fail(fmt.Errorf("%w: %d is over %d", ErrTooLarge, n, limit))
		return 0
	}
	return int(n)
}

// Bytes reads a length of at most limit, and that many bytes.
func (r *Reader) Bytes(limit int) []byte { return r.Take(r.Count(limit)) }

// String is Bytes, copied into a string.
func (r *Reader) String(limit int) string { return string(r.Bytes(limit)) }

// AppendUint16 appends what Reader.Uint16 reads.
func AppendUint16(b []byte, v uint16) []byte { return binary.LittleEndian.AppendUint16(b, v) }

// AppendUint32 appends what Reader.Uint32 reads.
func AppendUint32(b []byte, v uint32) []byte { return binary.LittleEndian.AppendUint32(b, v) }

// AppendUint64 appends what Reader.Uint64 reads.
func AppendUint64(b []byte, v uint64) []byte { return binary.LittleEndian.AppendUint64(b, v) }

// AppendFloat64 appends what Reader.Float64 reads.
func AppendFloat64(b []byte, v float64) []byte { return AppendUint64(b, math.Float64bits(v)) }

// AppendUvarint appends what Reader.Uvarint reads.
func AppendUvarint(b []byte, v uint64) []byte { return binary.AppendUvarint(b, v) }

// AppendVarint appends what Reader.Varint reads.
func AppendVarint(b []byte, v int64) []byte { return binary.AppendVarint(b, v) }

// AppendCount appends what Reader.Count reads.
func AppendCount(b []byte, n int) []byte { return AppendUvarint(b, uint64(n)) }

// AppendBytes appends what Reader.Bytes reads.
func AppendBytes(b, v []byte) []byte { return append(AppendCount(b, len(v)), v...) }

// AppendString appends what Reader.String reads.
func AppendString(b []byte, v string) []byte { return append(AppendCount(b, len(v)), v...) }

// UvarintLen returns the number of bytes that AppendUvarint appends.
func UvarintLen(v uint64) int { return (bits.Len64(v|1) + 6) / 7 }
