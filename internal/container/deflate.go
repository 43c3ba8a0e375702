package container

import (
	"bytes"
	"compress/flate"
	"fmt"
	"io"
	"sync"
)

// A flate.Writer holds about a megabyte, too much to make for each use.
var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // fails only for a bad level
	return w
}}

// Deflate appends the compressed form of data to b.
func Deflate(b, data []byte) []byte {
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
	data, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(packed)), MaxPayload+1))
	if err != nil {
		return nil, fmt.Errorf("decompress: %w", err)
	}
	if len(data) > MaxPayload {
		return nil, fmt.Errorf("decompress: more than %d bytes", MaxPayload)
	}
	return data, nil
}
