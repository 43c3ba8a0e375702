package container

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"sync"

	"github.com/baton/baton/internal/wire"
)

// A flate.Writer holds about a megabyte, too much to make for each use.
var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for a bad level
	return w
}}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// storeBelow is the size under which building code tables costs much and saves nothing.
const storeBelow = 512

// worthTable is the size from which a part gets a code table of its own.
const worthTable = 64

// Deflate appends the compressed form of some parts, one after the other, to b.
// Keep unlike data in separate parts.
func Deflate(b []byte, parts ...[]byte) []byte {
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if size < storeBelow {
		const finalStoredBlock = 1
		b = wire.AppendUint16(append(b, finalStoredBlock), uint16(size))
		return append(wire.AppendUint16(b, ^uint16(size)), bytes.Join(parts, nil)...)
	}
	out := bytes.NewBuffer(b)
	w, _ := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(w)
	w.Reset(out)
	for i, part := range parts { // a bytes.Buffer takes everything
		if i > 0 && len(part) >= worthTable {
			_ = w.Flush()
		}
		_, _ = w.Write(part)
	}
	_ = w.Close()
	return out.Bytes()
}

// Inflate undoes Deflate. It fails if the result would exceed MaxPayload.
func Inflate(packed []byte) ([]byte, error) { return InflateAtMost(packed, MaxPayload) }

// InflateAtMost is Inflate with another limit.
func InflateAtMost(packed []byte, limit int) ([]byte, error) {
	r, _ := inflaters.Get().(interface {
		io.Reader
		flate.Resetter
	})
	defer inflaters.Put(r)
	_ = r.Reset(bytes.NewReader(packed), nil) // it always returns nil
	data, err := io.ReadAll(io.LimitReader(r, int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("decompress: %w", err)
	}
	if len(data) > limit {
		return nil, fmt.Errorf("decompress: more than %d bytes", limit)
	}
	return data, nil
}
