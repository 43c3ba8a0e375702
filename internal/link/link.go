// Package link is one end of the link between two peers: numbered packets and
// their acks, reliable messages, round trips and the byte budget.
//
// It has no clock, socket or goroutine. Each frame the caller passes what has
// arrived to [Link.Receive], drains [Link.Messages] and [Link.Outcomes], and
// sends:
//
//	l.SetRoute(net.Route(peer))
//	if room, ok := l.Room(now); ok {
//		net.Send(peer, l.Pack(now, encode(l.NextSeq(), room)))
//	}
//	for l.Due(now) {
//		net.Send(peer, l.Pack(now, nil))
//	}
//
// A Link outlasts any outage, and delivers each message once and in order for
// as long as both ends keep theirs. Either end may instead start afresh with a
// higher Config.Generation, which the other sees as [Packet.Reset].
// docs/wire/link.md gives the format.
package link

import (
	"cmp"
	"time"

	"github.com/baton/baton/transport"
)

const (
	defaultBudget    = 256_000
	defaultBulkShare = 0.75
)

// Config sets up a Link. The zero value works for a peer's first link.
type Config struct {
	Mode Mode
	// Generation must exceed that of every earlier Link from this run of the
	// program to the same peer. Zero means 1.
	Generation uint64
	// Budget is the most to send, in bit/s on the wire. Zero means 256,000.
	Budget int
}

// Link is one end of a link. Times inside it count from its making.
type Link struct {
	protocol    Protocol
	start       time.Time
	quiet       bool
	maxDatagram int

	generation     uint64
	peerGeneration uint64 // zero until the peer is heard
	peerFirst      uint64 // the peer's first packet since it last reset

	flight     flight
	window     window
	roundTrip  roundTrip
	budget     budget
	congestion congestion
	out        [lanes]outbound
	in         [lanes]inbound
	abandoned  []Message

	lastSent          time.Duration
	lastHeard         time.Time
	lastAck, lastSeen time.Time // when the newest ack came, and its packet went
	stats             Stats
	datagram          []byte
}

// New returns a link that can carry data at once, with no handshake.
func New(now time.Time, config Config) *Link {
	l := &Link{
		protocol:    Protocol{Version, config.Mode},
		start:       now,
		maxDatagram: transport.MaxDatagram,
		generation:  max(config.Generation, 1),
		flight:      newFlight(1),
		congestion:  newCongestion(),
		budget:      newBudget(),
	}
	l.lastSent = -maxSilence
	l.SetBudget(config.Budget)
	l.budget.tokens = l.budget.depth(l.rate())
	return l
}

// Stats describes a link at one moment.
type Stats struct {
	// RTT is the smoothed round trip without the peer's hold time, and Jitter
	// the mean change from one sample to the next. Both are zero until an ack.
	RTT, Jitter time.Duration
	// Loss is the recent share of sent packets that were lost, from 0 to 1, and LossIn that of the peer's.
	Loss, LossIn float64
	// BytesSent and BytesReceived count bytes on the wire. The first includes
	// the transport's upkeep.
	BytesSent, BytesReceived uint64

	PacketsSent, PacketsReceived, PacketsLost uint64
	// PacketsMissed counts the gaps in what the peer sent. A straggler fills one.
	PacketsMissed uint64

	// Rate is the bit/s now allowed by the budget, congestion and Share, and
	// Ceiling is that without Share.
	Rate, Ceiling int
	// Usage is the bit/s lately sent.
	Usage int
}

// Stats returns the link's measurements.
func (l *Link) Stats() Stats {
	s := l.stats
	s.RTT, s.Jitter = l.roundTrip.smoothed, l.roundTrip.jitter
	s.Rate, s.Ceiling, s.Usage = int(l.rate()*8), int(l.ceiling()*8), int(l.budget.usage*8)
	return s
}

// LastHeard returns when the latest packet arrived, or the zero time.
func (l *Link) LastHeard() time.Time { return l.lastHeard }

// LastAck returns when the peer last acked a newer packet than before, and when
// that packet was sent: the link worked both ways between the two. They are
// zero until the first ack.
func (l *Link) LastAck() (arrived, sent time.Time) { return l.lastAck, l.lastSeen }

// SetBudget changes Config.Budget.
func (l *Link) SetBudget(bitsPerSecond int) {
	l.budget.limit = float64(cmp.Or(max(bitsPerSecond, 0), defaultBudget)) / 8
}

// SetBulkShare sets the part of the rate, from 0 to 1, that bulk messages may
// take. They get it ahead of payloads, which keep the rest. The default is 0.75.
func (l *Link) SetBulkShare(share float64) {
	l.budget.bulkShare = 0
	if share > 0 {
		l.budget.bulkShare = min(share, 1)
	}
}

// SetQuiet is for a link whose packets are dear. While it is quiet, Due asks for no
// heartbeat, and repeats a message only when its ack is overdue.
func (l *Link) SetQuiet(quiet bool) { l.quiet = quiet }

// SetBursty is for a link whose data comes in bursts. Its budget then saves up for
// a whole datagram, however low the rate, so that headers do not eat it.
func (l *Link) SetBursty(bursty bool) { l.budget.bursty = bursty }

// Reroute forgets what was measured of the path, since packets now take another.
// A longer one would otherwise seem congested, and its acks overdue.
func (l *Link) Reroute() { l.roundTrip.sampled, l.congestion = false, newCongestion() }

// SetMaxDatagram keeps datagrams to a size of at most transport.MaxDatagram, and
// at least half of that.
func (l *Link) SetMaxDatagram(size int) { l.maxDatagram = size }

// SetRoute tells the link what a datagram costs on the wire, and charges it
// with what the transport has spent since the previous call.
func (l *Link) SetRoute(route transport.Route) {
	l.stats.BytesSent += l.budget.follow(route)
}

// rate returns the bytes a second now allowed.
func (l *Link) rate() float64 { return min(l.ceiling(), l.budget.share) }

// ceiling is the rate that the link would have to itself. Congestion measures
// and limits datagrams alone, so the transport's upkeep comes on top.
func (l *Link) ceiling() float64 {
	return min(l.budget.limit, l.congestion.limit+l.budget.upkeepRate)
}

// tag marks the short packets of one pair of generations. The factor tells
// apart two ends that have each restarted and still know the other's past.
func tag(sender, receiver uint64) uint16 { return uint16(sender+67*receiver) & tagMask }
