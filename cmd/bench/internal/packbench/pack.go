package packbench

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/baton/baton/compress"
)

// Result is what a trace cost. The sizes leave out the length before each
// packet, and the time leaves out reading and writing files.
type Result struct {
	Frames        int     `json:"frames"`
	BytesPerFrame float64 `json:"bytes_per_frame"`
	// SteadyBytesPerFrame counts from frame 7 on, when baselines are acked.
	SteadyBytesPerFrame float64 `json:"steady_bytes_per_frame"`
	MsPerFrame          float64 `json:"ms_per_frame"`
}

func (r Result) String() string {
	return fmt.Sprintf("%d frames, %.1f B a frame (%.1f B from frame %d on), %.3f ms a frame",
		r.Frames, r.BytesPerFrame, r.SteadyBytesPerFrame, steadyFrom, r.MsPerFrame)
}

const steadyFrom = ackDelay + 1

// count adds a frame to the means.
func (r *Result) count(size int, took time.Duration) {
	r.Frames++
	r.BytesPerFrame += (float64(size) - r.BytesPerFrame) / float64(r.Frames)
	r.MsPerFrame += (took.Seconds()*1000 - r.MsPerFrame) / float64(r.Frames)
	if r.Frames > steadyFrom {
		r.SteadyBytesPerFrame += (float64(size) - r.SteadyBytesPerFrame) / float64(r.Frames-steadyFrom)
	}
}

// Pack writes each frame of a trace as a length and a snapshot. The snapshot
// holds the objects that differ from the newest acked frame.
func Pack(dst io.Writer, trace io.Reader, gravity float64) (result Result, err error) {
	encoder, err := compress.NewEncoder(format(gravity))
	if err != nil {
		return result, err
	}
	recent, raw := make([]frame, ackDelay+1), make([]byte, frameBytes)
	var entries []compress.Entry
	var packet []byte
	for n := uint64(0); ; n++ {
		if got, err := io.ReadFull(trace, raw); err == io.EOF {
			return result, nil
		} else if err != nil {
			return result, fmt.Errorf("frame %d has %d of its %d bytes: %w", n, got, frameBytes, err)
		}
		now, acked := &recent[n%(ackDelay+1)], &recent[(n+1)%(ackDelay+1)]
		if err := now.parse(raw); err != nil {
			return result, fmt.Errorf("frame %d, %w", n, err)
		}

		start := time.Now()
		if n >= ackDelay {
			encoder.Acked(n - ackDelay)
		}
		entries = entries[:0]
		for i := range now {
			if n < ackDelay || now[i] != acked[i] {
				entries = append(entries, compress.Entry{Slot: uint16(i), State: &now[i]})
			}
		}
		var fitted int
		if packet, fitted, err = encoder.Encode(append(packet[:0], 0, 0, 0, 0), n, n, maxPacket, entries); err != nil {
			return result, fmt.Errorf("frame %d: %w", n, err)
		} else if fitted < len(entries) {
			return result, fmt.Errorf("frame %d needs more than %d bytes", n, maxPacket)
		}
		result.count(len(packet)-4, time.Since(start))

		binary.LittleEndian.PutUint32(packet, uint32(len(packet)-4))
		if _, err := dst.Write(packet); err != nil {
			return result, err
		}
	}
}

// Unpack is the inverse of Pack, given the same gravity.
func Unpack(trace io.Writer, src io.Reader, gravity float64) (result Result, err error) {
	decoder, err := compress.NewDecoder(format(gravity))
	if err != nil {
		return result, err
	}
	recent, buffer := make([]frame, ackDelay), make([]byte, maxPacket)
	var raw []byte
	for n := uint64(0); ; n++ {
		packet, err := readPacket(src, buffer)
		if errors.Is(err, io.EOF) {
			return result, nil
		} else if err != nil {
			return result, fmt.Errorf("frame %d: %w", n, err)
		}

		start := time.Now()
		entries, err := decoder.Decode(n, n, packet)
		if err != nil {
			return result, fmt.Errorf("frame %d: %w (was it packed with the same gravity?)", n, err)
		}
		if n < ackDelay && len(entries) != objects {
			return result, fmt.Errorf("frame %d has %d objects, not %d", n, len(entries), objects)
		}
		now := &recent[n%ackDelay] // it holds the newest acked frame
		for _, entry := range entries {
			if entry.Slot >= objects {
				return result, fmt.Errorf("frame %d has an object %d, beyond a trace's %d", n, entry.Slot, objects)
			}
			now[entry.Slot] = *entry.State
		}
		result.count(len(packet), time.Since(start))

		raw = now.append(raw[:0])
		if _, err := trace.Write(raw); err != nil {
			return result, err
		}
	}
}

// readPacket returns the next packet, or io.EOF if the input ends before it.
func readPacket(src io.Reader, buffer []byte) ([]byte, error) {
	if _, err := io.ReadFull(src, buffer[:4]); err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint32(buffer)
	if size > maxPacket {
		return nil, fmt.Errorf("its length is %d bytes, over the limit of %d", size, maxPacket)
	}
	if _, err := io.ReadFull(src, buffer[:size]); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	return buffer[:size], nil
}
