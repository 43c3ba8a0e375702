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

// Deflate appends the compressed form of data to b.
func Deflate(b, data []byte) []byte {
	if len(data) < storeBelow {
		const finalStoredBlock = 1
		b = wire.AppendUint16(append(b, finalStoredBlock), uint16(len(data)))
		return append(wire.AppendUint16(b, ^uint16(len(data))), data...)
	}
	out := bytes.NewBuffer(b)
	w, _ := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(w)
	w.Reset(out)
	_, _ = w.Write(data) // a bytes.Buffer takes everything
	_ = w.Close()
	return out.Bytes()
}

// Inflate undoes Deflate. It fails if the result would exceed MaxPayload.
func Inflate(packed []byte) ([]byte, error) {
	r, _ := inflaters.Get().(interface {
		io.Reader
		flate.Resetter
	})
	defer inflaters.Put(r)
	_ = r.Reset(bytes.NewReader(packed), nil) // it always returns nil
	data, err := io.ReadAll(io.LimitReader(r, MaxPayload+1))
	if err != nil {
		return nil, fmt.Errorf("decompress: %w", err)
	}
	if len(data) > MaxPayload {
		return nil, fmt.Errorf("decompress: more than %d bytes", MaxPayload)
	}
	return data, nil
}
