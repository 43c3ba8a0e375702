package link

import (
	"bytes"
	"math"

	"github.com/baton/baton/internal/wire"
)

// outbound is the sending half of a lane: a stream of length-prefixed messages.
type outbound struct {
	buffer []byte // buffer[head:] is the stream from the first unacked message on
	head   int
	base   uint64 // where the stream stood at the last reset
	end    uint64
	sent   uint64 // every byte before this went out at least once
	acked  progress
	lost   spans
}

func (o *outbound) held() []byte { return o.buffer[o.head:] }

func (o *outbound) unacked() span { return span{o.acked.whole, o.end} }

func (o *outbound) queue(message []byte) {
	if o.head > len(o.buffer)/2 {
		o.buffer, o.head = append(o.buffer[:0], o.held()...), 0
	}
	before := len(o.buffer)
	o.buffer = wire.AppendBytes(o.buffer, message)
	o.end += uint64(len(o.buffer) - before)
}

// unsent returns the new bytes that the receiver has room for.
func (o *outbound) unsent() span { return span{o.sent, min(o.end, o.acked.whole+streamWindow)} }

// next returns what to send next: lost bytes before new ones.
func (o *outbound) next() span {
	if len(o.lost) > 0 {
		return o.lost[0]
	}
	return o.unsent()
}

// tail returns at most size of the newest bytes, none of them acked.
func (o *outbound) tail(size int) span {
	s := span{o.acked.whole, o.unsent().to}
	if beyond := o.acked.beyond; len(beyond) > 0 {
		s.from = beyond[len(beyond)-1].to
	}
	s.from = s.to - uint64(min(s.size(), max(size, 0)))
	return s
}

// pending returns about how many bytes of a packet the lane could fill.
func (o *outbound) pending() int {
	size := cost(o.unsent())
	for _, s := range o.lost[:min(len(o.lost), maxSegments)] {
		size += cost(s)
	}
	return size
}

// cost returns the most that a span takes up in a packet.
func cost(s span) int {
	if s.size() == 0 {
		return 0
	}
	return s.size() + segmentOverhead(s.from)
}

// take marks a span as sent, and returns its bytes.
func (o *outbound) take(s span) []byte {
	o.lost.remove(s)
	o.sent = max(o.sent, s.to)
	return o.buffer[len(o.buffer)-int(o.end-s.from):][:s.size()]
}

func (o *outbound) acknowledge(s span) {
	if s.to <= o.acked.whole {
		return
	}
	o.acked.add(s)
	o.lost.remove(s)
	for unacked := o.unacked().size(); len(o.held()) > unacked; {
		r := wire.NewReader(o.held())
		if r.Bytes(math.MaxInt); r.Len() < unacked {
			break
		}
		o.head = len(o.buffer) - r.Len()
	}
	if len(o.held()) == 0 && cap(o.buffer) > maxIdleBuffer {
		o.buffer, o.head = nil, 0
	}
}

// lose has the part of a span that no other packet delivered sent again.
func (o *outbound) lose(s span) {
	if s.from = max(s.from, o.acked.whole); s.from >= s.to {
		return
	}
	o.lost.add(s)
	first, end := o.acked.beyond.touching(s)
	for _, acked := range o.acked.beyond[first:end] {
		o.lost.remove(acked)
	}
}

func (o *outbound) appendUnacked(messages []Message, lane Lane) []Message {
	for r := wire.NewReader(o.held()); r.Len() > 0; {
		data := bytes.Clone(r.Bytes(math.MaxInt))
		messages = append(messages, Message{lane, data, o.end-uint64(r.Len()) <= o.sent})
	}
	return messages
}

// reset drops what is unacked. Offsets carry on, so that the peer can tell the
// bytes before a reset from those after it.
func (o *outbound) reset() {
	*o = outbound{base: o.end, end: o.end, sent: o.end, acked: progress{whole: o.end}}
}
