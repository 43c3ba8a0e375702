package link

import (
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/transport"
)

const (
	flagLong     = 0x80
	flagAck      = 0x40
	segmentShift = 4 // of the count of segments, in the first byte
	tagMask      = 0x0fff

	flagDeclined = 0x80 // in an ack's length byte
	holdUnit     = 100 * time.Microsecond
)

// header is all of a packet that precedes its segments.
type header struct {
	long bool
	seq  uint64 // of a short header, only the low 16 bits travel
	tag  uint16 // only in a short header

	// Only in a long header.
	protocol                   Protocol
	generation, peerGeneration uint64
	first                      uint64
	bases                      [lanes]uint64

	hasAck bool
	ack    ack
}

// ack reports packets from the newest backwards, one to a bit.
type ack struct {
	newest         uint16
	hold           time.Duration // since the newest arrived
	size           int           // bytes of each bitmap in use
	seen, declined bitmap
}

// segment is a stretch of one lane's stream.
type segment struct {
	lane   Lane
	offset uint64
	data   []byte
}

func (s segment) span() span { return span{s.offset, s.offset + uint64(len(s.data))} }

// packet is a parsed datagram, whose slices alias it.
type packet struct {
	header
	segments [maxSegments]segment
	count    int
	payload  []byte
}

// append leaves the count of segments at zero, for appendSegment to raise.
func (h *header) append(b []byte) []byte {
	var flags byte
	if h.hasAck {
		flags = flagAck
	}
	if h.long {
		b = append(b, flags|flagLong, h.protocol.Version, byte(h.protocol.Mode))
		for _, n := range [...]uint64{h.generation, h.peerGeneration, h.first, h.seq - h.first, h.bases[Urgent], h.bases[Bulk]} {
			b = wire.AppendUvarint(b, n)
		}
	} else {
		b = wire.AppendUint16(append(b, flags|byte(h.tag>>8), byte(h.tag)), uint16(h.seq))
	}
	if h.hasAck {
		b = h.ack.append(b)
	}
	return b
}

func (a *ack) append(b []byte) []byte {
	b = wire.AppendUvarint(wire.AppendUint16(b, a.newest), uint64(a.hold/holdUnit))
	if a.declined == (bitmap{}) {
		return append(append(b, byte(a.size)), a.seen[:a.size]...)
	}
	return append(append(append(b, byte(a.size)|flagDeclined), a.seen[:a.size]...), a.declined[:a.size]...)
}

// appendSegment adds to the datagram that b holds from its first byte.
func appendSegment(b []byte, s segment) []byte {
	b[0] += 1 << segmentShift
	return wire.AppendBytes(wire.AppendUvarint(b, s.offset<<1|uint64(s.lane)), s.data)
}

// segmentOverhead is the most that a segment at offset costs beyond its data.
func segmentOverhead(offset uint64) int {
	return wire.UvarintLen(offset<<1) + wire.UvarintLen(transport.MaxDatagram)
}

var errOutOfRange = errors.New("a field is out of range")

// parse checks all that can be checked without the link's state.
func (p *packet) parse(datagram []byte, local Protocol) error {
	if len(datagram) > transport.MaxDatagram {
		return fmt.Errorf("%w: it has %d bytes", ErrMalformed, len(datagram))
	}
	r := wire.NewReader(datagram)
	flags := r.Byte()
	if p.long = flags&flagLong != 0; p.long {
		p.protocol = Protocol{r.Byte(), Mode(r.Byte())}
		if r.Err() == nil && p.protocol != local {
			return &MismatchError{Local: local, Remote: p.protocol}
		}
		p.generation, p.peerGeneration, p.first = r.Uvarint(), r.Uvarint(), readNumber(r)
		p.seq = p.first + readNumber(r)
		p.bases = [lanes]uint64{readNumber(r), readNumber(r)}
		if p.generation == 0 || p.first == 0 {
			r.Fail(errOutOfRange)
		}
	} else {
		p.tag = (uint16(flags)<<8 | uint16(r.Byte())) & tagMask
		p.seq = uint64(r.Uint16())
	}
	if p.hasAck = flags&flagAck != 0; p.hasAck {
		p.ack.parse(r)
	}
	p.count = int(flags >> segmentShift & maxSegments)
	for i := range p.count {
		place := readNumber(r)
		p.segments[i] = segment{Lane(place & 1), place >> 1, r.Bytes(transport.MaxDatagram)}
	}
	if p.payload = r.Rest(); r.Err() != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, r.Err())
	}
	return nil
}

func (a *ack) parse(r *wire.Reader) {
	a.newest = r.Uint16()
	a.hold = time.Duration(r.Count(int(maxHold/holdUnit))) * holdUnit
	size := r.Byte()
	if a.size = int(size &^ flagDeclined); a.size > len(a.seen) {
		r.Fail(errOutOfRange)
	}
	copy(a.seen[:], r.Take(a.size))
	if size&flagDeclined != 0 {
		copy(a.declined[:], r.Take(a.size))
	}
}

func readNumber(r *wire.Reader) uint64 {
	n := r.Uvarint()
	if n > maxNumber {
		r.Fail(errOutOfRange)
	}
	return n
}
