package container

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/baton/baton/internal/wire"
)

var errClosed = errors.New("recording is closed")

// Writer writes a recording. Each chunk is one Write to the underlying writer,
// so a killed program loses at most the chunk in hand. After a failure every
// call returns the same error.
type Writer struct {
	out io.Writer
	sum uint32
	err error
}

// NewWriter starts a recording.
func NewWriter(out io.Writer, h Header) (*Writer, error) {
	if size := max(len(h.Label), len(h.GameVersion)); size > MaxLabel {
		return nil, fmt.Errorf("a recording's label or game version has %d bytes, and the limit is %d", size, MaxLabel)
	}
	w := &Writer{out: out}
	version := uint16(Version)
	if h.Kind == Inputs {
		version = 1
	}
	w.put(wire.AppendUint16([]byte(magic), version))
	payload := wire.AppendCount([]byte{byte(h.Kind)}, h.TickRate)
	if err := w.chunk(header, 0, 0, wire.AppendString(wire.AppendString(payload, h.Label), h.GameVersion)); err != nil {
		return nil, err
	}
	return w, nil
}

// Write adds a chunk of type Key, Jump or Delta.
func (w *Writer) Write(t Type, first, last int64, payload []byte) error {
	packed := Deflate(nil, payload)
	if size := max(len(payload), len(packed)); size > MaxPayload && w.err == nil {
		w.err = fmt.Errorf("recording chunk has %d bytes, and the limit is %d", size, MaxPayload)
	}
	return w.chunk(t, first, last, packed)
}

// Close marks the recording as complete. It leaves the underlying writer open.
func (w *Writer) Close() error {
	if err := w.chunk(end, 0, 0, nil); err != nil {
		return err
	}
	w.err = errClosed
	return nil
}

func (w *Writer) chunk(t Type, first, last int64, payload []byte) error {
	b := append(make([]byte, 0, headSize+len(payload)), byte(t))
	b = wire.AppendUint64(b, uint64(first))
	b = wire.AppendUint64(b, uint64(last))
	b = wire.AppendUint32(b, uint32(len(payload)))
	b = wire.AppendUint32(b, crc32.Checksum(payload, castagnoli))
	w.sum = headSum(w.sum, b)
	w.put(append(wire.AppendUint32(b, w.sum), payload...))
	return w.err
}

func (w *Writer) put(b []byte) {
	if w.err != nil {
		return
	}
	if _, err := w.out.Write(b); err != nil {
		w.err = fmt.Errorf("write recording: %w", err)
	}
}
