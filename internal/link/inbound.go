package link

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"github.com/baton/baton/internal/wire"
)

// inbound is the receiving half of a lane.
type inbound struct {
	// buffer[read:complete] is whole messages that wait for the caller. The
	// rest is the stream from offset on, with holes.
	buffer         []byte
	read, complete int
	offset         uint64
	arrived        progress
}

func (in *inbound) isNew(s segment) bool {
	return len(s.data) > 0 && s.span().to > in.arrived.whole
}

// check says why a segment cannot be stored, if it cannot.
func (in *inbound) check(s segment) error {
	switch {
	case s.span().to > in.arrived.whole+streamWindow:
		return fmt.Errorf("%w: %v data lies beyond the window", ErrMalformed, s.lane)
	case in.complete-in.read >= laneLimits[s.lane].queue:
		return fmt.Errorf("%w: %d bytes of %v messages are unread", ErrQueueFull, in.complete-in.read, s.lane)
	case s.offset > in.arrived.whole && len(in.arrived.beyond) >= maxGaps:
		return fmt.Errorf("%w: %v data has %d gaps", ErrQueueFull, s.lane, maxGaps)
	}
	return nil
}

// store keeps a segment that is new.
func (in *inbound) store(s segment) error {
	if err := in.check(s); err != nil {
		return err
	}
	if in.read > len(in.buffer)/2 {
		in.buffer = append(in.buffer[:0], in.buffer[in.read:]...)
		in.read, in.complete = 0, in.complete-in.read
	}
	from := max(s.offset, in.arrived.whole)
	data := s.data[from-s.offset:]
	at := in.complete + int(from-in.offset)
	if missing := at + len(data) - len(in.buffer); missing > 0 {
		in.buffer = slices.Grow(in.buffer, missing)[:at+len(data)]
	}
	copy(in.buffer[at:], data)
	in.arrived.add(s.span())
	return in.frame(s.lane)
}

// frame moves complete past every message that has wholly arrived.
func (in *inbound) frame(lane Lane) error {
	for {
		whole := in.buffer[in.complete:][:in.arrived.whole-in.offset]
		size, prefix := binary.Uvarint(whole)
		if limit := laneLimits[lane].message; prefix < 0 || size > uint64(limit) {
			in.skipTo(in.offset)
			return fmt.Errorf("%w: %v message exceeds %d bytes", ErrMalformed, lane, limit)
		}
		framed := prefix + int(size)
		if prefix == 0 || framed > len(whole) {
			return nil
		}
		in.complete += framed
		in.offset += uint64(framed)
	}
}

func (in *inbound) hasMessage() bool { return in.read < in.complete }

func (in *inbound) take() []byte {
	r := wire.NewReader(in.buffer[in.read:in.complete])
	message := r.Bytes(math.MaxInt)
	in.read = in.complete - r.Len()
	if in.read == len(in.buffer) && cap(in.buffer) > maxIdleBuffer {
		in.buffer, in.read, in.complete = nil, 0, 0
	}
	return message
}

// skipTo drops what is incomplete, and expects a message at offset next.
func (in *inbound) skipTo(offset uint64) {
	in.buffer, in.offset, in.arrived = in.buffer[:in.complete], offset, progress{whole: offset}
}
