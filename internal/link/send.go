package link

import (
	"fmt"
	"time"

	"github.com/baton/baton/transport"
)

// NextSeq returns the sequence number of the next packet. Numbers start at 1,
// and neither wrap nor start again at a reset.
func (l *Link) NextSeq() uint64 { return l.flight.next }

// Room returns how long a payload the next packet may carry, which is at least
// MinRoom, or false if the budget allows no packet now. The answer holds for a
// Pack at the same time, with no Receive in between.
func (l *Link) Room(now time.Time) (bytes int, ok bool) {
	at := l.advance(now)
	header := len(l.header(at))
	room := l.allowance(at, header) - header
	urgent := max(l.out[Urgent].pending(), cost(l.out[Urgent].tail(maxRepeated)))
	bulk := min(l.out[Bulk].pending(), l.budget.bulkBytes())
	// On a low budget, packets with only the least room would starve the lanes.
	if room < min(MinRoom+urgent+bulk, borrowedRoom) {
		l.budget.hungryUntil = at + usageMemory
		return 0, false
	}
	room -= min(urgent, room*3/4, room-MinRoom)
	room -= min(bulk, int(float64(room)*l.budget.bulkShare), room-MinRoom)
	return room, true
}

// Due says whether the link wants a packet sent for its own sake, and the
// budget allows one: for messages, for an ack, or as a heartbeat.
func (l *Link) Due(now time.Time) bool {
	at := l.advance(now)
	pause := at - l.lastSent
	timely := pause >= heartbeat || pause >= repeatEvery && l.Backlog(Urgent) > 0
	if l.quiet {
		timely = pause >= l.AckTimeout() && l.Backlog(Urgent) > 0
	}
	timely = timely || l.window.isAckDue(at)
	urgent, bulk := l.out[Urgent].pending(), l.out[Bulk].pending()
	if !timely && urgent == 0 && bulk == 0 {
		return false
	}
	header := len(l.header(at))
	room := l.allowance(at, header) - header
	if room < MinRoom {
		return false
	}
	// Headers cost so much that data waits until it can fill a packet.
	full := min(l.maxDatagram, int(l.budget.depth(l.rate())*3/4)-l.budget.overhead) - header
	full = max(full, MinRoom)
	return timely ||
		urgent > 0 && room >= min(urgent, full) ||
		bulk > 0 && min(room, l.budget.bulkBytes()) >= min(bulk, full)
}

// AckTimeout returns how long the ack of a packet can take.
func (l *Link) AckTimeout() time.Duration {
	if l.quiet && !l.roundTrip.sampled {
		return minGiveUp
	}
	return l.roundTrip.smoothed + 2*l.roundTrip.jitter + heartbeat
}

// Pack returns the next datagram, which is valid until the next call to Room,
// Due or Pack. It carries the payload, which may be empty, with acks and
// whatever messages fit.
//
// A payload longer than Room offered displaces messages, and is sent even if the
// budget is spent; the link then repays the debt. Pack panics if the payload
// cannot fit any datagram.
func (l *Link) Pack(now time.Time, payload []byte) []byte {
	at := l.advance(now)
	p := packing{datagram: l.header(at), record: sent{at: at}}
	if len(p.datagram)+len(payload) > transport.MaxDatagram {
		panic(fmt.Sprintf("link: a payload of %d bytes exceeds what Room offered", len(payload)))
	}
	size := l.allowance(at, len(p.datagram)) - len(payload)
	p.addUrgent(&l.out[Urgent], min(max(size, len(p.datagram)+borrowedRoom), l.maxDatagram-len(payload)))
	beforeBulk := len(p.datagram)
	p.fill(&l.out[Bulk], Bulk, min(size, beforeBulk+l.budget.bulkBytes()))
	bulk := len(p.datagram) - beforeBulk

	l.datagram = append(p.datagram, payload...)
	onWire := len(l.datagram) + l.budget.overhead
	if bulk > 0 && len(payload) == 0 {
		bulk = onWire
	}
	l.budget.spend(float64(onWire))
	l.budget.bulkTokens -= float64(bulk)
	l.stats.BytesSent += uint64(onWire)
	l.stats.PacketsSent++

	p.record.size = int32(onWire)
	if l.datagram[0]&flagAck != 0 {
		p.record.reported = l.window.newest
	}
	l.remember(p.record)
	l.lastSent, l.window.unreported, l.window.hurried = at, 0, false
	return l.datagram
}

// advance brings the budget and the timeouts up to now.
func (l *Link) advance(now time.Time) time.Duration {
	at := now.Sub(l.start)
	l.budget.refill(at, l.rate())
	l.giveUp(l.flight.next, at-max(minGiveUp, 2*(l.roundTrip.smoothed+heartbeat)+l.roundTrip.reordering()))
	return at
}

// borrowedRoom is what a packet may carry when it goes out on credit.
const borrowedRoom = 3 * MinRoom

// allowance returns the size of the largest datagram that may be sent now.
func (l *Link) allowance(at time.Duration, header int) int {
	size := int(min(l.budget.tokens-float64(l.budget.overhead), float64(l.maxDatagram)))
	if at-l.lastSent >= maxSilence {
		return max(size, header+borrowedRoom)
	}
	return size
}

// header starts the next datagram in the link's buffer.
func (l *Link) header(at time.Duration) []byte {
	f := &l.flight
	h := header{
		long:           f.newestAcked == 0 || f.next-f.newestAcked > maxShortGap,
		seq:            f.next,
		tag:            tag(l.generation, l.peerGeneration),
		protocol:       l.protocol,
		generation:     l.generation,
		peerGeneration: l.peerGeneration,
		first:          f.first,
		bases:          [lanes]uint64{l.out[Urgent].base, l.out[Bulk].base},
	}
	h.hasAck = l.window.report(&h.ack, at)
	l.datagram = h.append(l.datagram[:0])
	return l.datagram
}

// packing is a datagram that is being filled with segments.
type packing struct {
	datagram []byte
	record   sent
	segments int
}

// addUrgent repeats the newest unacked bytes, unless the room is needed for
// others that are lost or have never been sent.
func (p *packing) addUrgent(out *outbound, size int) {
	tail := out.tail(min(maxRepeated, size-len(p.datagram)-segmentOverhead(out.end)))
	if tail.from <= out.next().from {
		p.add(out, Urgent, tail, size)
	} else {
		p.fill(out, Urgent, size)
	}
}

// fill adds what a lane has to send, until the datagram has size bytes.
func (p *packing) fill(out *outbound, lane Lane, size int) {
	for more := true; more; {
		more = p.add(out, lane, out.next(), size)
	}
}

// add adds as much of a span as fits, and says whether that was anything.
func (p *packing) add(out *outbound, lane Lane, s span, size int) bool {
	fits := min(s.size(), size-len(p.datagram)-segmentOverhead(s.from))
	if fits <= 0 || p.segments == maxSegments {
		return false
	}
	s.to = s.from + uint64(fits)
	p.datagram = appendSegment(p.datagram, segment{lane, s.from, out.take(s)})
	p.record.carried[p.segments], p.record.lanes[p.segments] = s, lane
	p.segments++
	return true
}
