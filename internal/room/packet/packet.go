// Package packet is the wire format of a state session, between the link below
// it and the snapshot codec inside it. docs/wire/session.md specifies the bytes.
package packet

import (
	"errors"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/wire"
)

// ErrMalformed is wrapped by errors for bytes that parse but make no sense.
var ErrMalformed = errors.New("malformed packet")

const (
	clockUnit = 100 * time.Microsecond
	ageUnit   = 4 * time.Millisecond
)

// Flags describe the sender of a packet.
type Flags uint8

// The sender's standing.
const (
	// InCompany says that it hears peers other than the receiver.
	InCompany Flags = 1 << iota
	// Woke says that its game was paused until a moment ago.
	Woke
	// Goodbye says that it has left.
	Goodbye
	// Elder says that its room is older than the receiver's, which should join it.
	Elder

	// Probing says that it has not heard some peer of late. Only a few are sent the Asks.
	Probing

	hasVouches
	hasClaims

	// Relayed says that the snapshot holds other peers' objects, and so has Ages.
	Relayed

	// Unfinished is a goodbye from a peer that has won loot, and may have failed to say so.
	Unfinished = Goodbye | Elder

	listFlags = hasVouches | hasClaims
)

// AgesOverhead is the bytes that Ages take beyond their length.
const AgesOverhead = 2

// Packet is the unreliable part of a datagram.
type Packet struct {
	Flags  Flags
	Room   uint32 // zero until the sender is in one
	Clock  time.Duration
	Tick   uint16
	Digest uint32 // of the sender's register

	// Asks are peers that the sender has not heard of late. Vouches answer them.
	Asks    []authority.PeerID
	Vouches []Vouch
	Claims  []Claim
	// Snapshot is coded by package compress.
	Snapshot []byte
	// Ages has a varint for each of its states: the ticks by which it is older than the packet.
	Ages []byte
}

// Vouch says how long ago the sender heard a peer.
type Vouch struct {
	Peer authority.PeerID
	Age  time.Duration // at most a second
}

// Claim is an entry of the sender's register.
type Claim struct {
	Object authority.ObjectID
	authority.Claim
	// State is sent only if the claim makes the receiver the owner.
	State Stamped
}

// Stamped is a state and the tick at which it held.
type Stamped struct {
	compress.State
	Tick uint64
}

// Ends are the two peers of a link, which claims name in two bits.
type Ends struct{ Sender, Receiver authority.PeerID }

// How a claim names its owner, in the bits above its rank.
const (
	ownerSpelt = iota << 4
	ownerSender
	ownerReceiver
	rankMask = 1<<4 - 1
)

// Append appends as much of p as fits in limit bytes, which must be at least
// MaxHeader, and returns how many claims that includes. The snapshot, if any,
// is for the caller to append after it.
func (p *Packet) Append(b []byte, ends Ends, limit int) (out []byte, claims int) {
	start, end := len(b), len(b)+limit
	b = append(b, byte(p.Flags&^listFlags))
	b = wire.AppendUint32(b, p.Room)
	b = wire.AppendUvarint(b, uint64(max(p.Clock, 0)/clockUnit))
	b = wire.AppendUint16(b, p.Tick)
	b = wire.AppendUint32(b, p.Digest)

	// An empty list is left out, unless its flag is set already.
	list := func(flag Flags, length int, item func(b []byte, i int) []byte) (n int) {
		countAt := len(b)
		for b = append(b, 0); n < min(length, maxListed); n++ {
			longer := item(b, n)
			if len(longer) > end {
				break
			}
			b = longer
		}
		if b[countAt] = byte(n); n == 0 && Flags(b[start])&flag == 0 {
			b = b[:countAt]
		} else {
			b[start] |= byte(flag)
		}
		return n
	}
	list(Probing, len(p.Asks), func(b []byte, i int) []byte { return wire.AppendUint64(b, uint64(p.Asks[i])) })
	list(hasVouches, len(p.Vouches), func(b []byte, i int) []byte {
		return append(wire.AppendUint64(b, uint64(p.Vouches[i].Peer)), byte(min(p.Vouches[i].Age/ageUnit, 255)))
	})
	claims = list(hasClaims, len(p.Claims), func(b []byte, i int) []byte { return p.Claims[i].append(b, ends) })
	return b, claims
}

// Parse fills p from a payload, reusing its slices. Snapshot aliases the payload.
func (p *Packet) Parse(payload []byte, ends Ends) error {
	r := wire.NewReader(payload)
	flags := Flags(r.Byte())
	p.Flags, p.Room = flags&^listFlags, r.Uint32()
	p.Clock = time.Duration(readAtMost(r, uint64(MaxClock/clockUnit))) * clockUnit
	p.Tick, p.Digest = r.Uint16(), r.Uint32()

	count := func(flag Flags) int {
		if flags&flag == 0 {
			return 0
		}
		return int(r.Byte())
	}
	p.Asks, p.Vouches, p.Claims = p.Asks[:0], p.Vouches[:0], p.Claims[:0]
	for range count(Probing) {
		p.Asks = append(p.Asks, authority.PeerID(r.Uint64()))
	}
	for range count(hasVouches) {
		p.Vouches = append(p.Vouches, Vouch{authority.PeerID(r.Uint64()), time.Duration(r.Byte()) * ageUnit})
	}
	for range count(hasClaims) {
		c := Claim{Object: authority.ObjectID(r.Uint64())}
		if c.Claim = readClaim(r, ends); c.Owner == ends.Receiver {
			c.State = readStamped(r, &compress.State{})
		}
		p.Claims = append(p.Claims, c)
	}
	p.Snapshot, p.Ages = r.Rest(), nil
	if end := len(p.Snapshot) - AgesOverhead; flags&Relayed != 0 && len(p.Snapshot) > 0 {
		if end < 0 {
			return ErrMalformed
		}
		start := end - int(wire.NewReader(p.Snapshot[end:]).Uint16())
		if start < 0 {
			return ErrMalformed
		}
		p.Snapshot, p.Ages = p.Snapshot[:start], p.Snapshot[start:end]
	}
	return r.Err()
}

// AppendAges ends a payload that has a Relayed snapshot.
func AppendAges(b, ages []byte) []byte {
	return wire.AppendUint16(append(b, ages...), uint16(len(ages)))
}

// UnwrapTick returns the tick nearest to near whose low 16 bits are these.
func UnwrapTick(low uint16, near uint64) uint64 {
	return uint64(max(int64(near)+int64(int16(low-uint16(near))), 0))
}

func (c *Claim) append(b []byte, ends Ends) []byte {
	b = appendClaim(wire.AppendUint64(b, uint64(c.Object)), c.Claim, ends)
	if c.Owner == ends.Receiver {
		b = appendStamped(b, &c.State, &compress.State{})
	}
	return b
}

func appendClaim(b []byte, c authority.Claim, ends Ends) []byte {
	switch c.Owner {
	case ends.Sender:
		b = append(b, byte(c.Rank)|ownerSender)
	case ends.Receiver:
		b = append(b, byte(c.Rank)|ownerReceiver)
	default:
		b = wire.AppendUint64(append(b, byte(c.Rank)|ownerSpelt), uint64(c.Owner))
	}
	return wire.AppendUvarint(wire.AppendUvarint(b, c.Hold), c.Touch)
}

func readClaim(r *wire.Reader, ends Ends) authority.Claim {
	head := r.Byte()
	c := authority.Claim{Rank: authority.Rank(head & rankMask)}
	switch head &^ rankMask {
	case ownerSpelt:
		c.Owner = authority.PeerID(r.Uint64())
	case ownerSender:
		c.Owner = ends.Sender
	case ownerReceiver:
		c.Owner = ends.Receiver
	default:
		r.Fail(ErrMalformed)
	}
	c.Hold, c.Touch = readAtMost(r, maxCounter), readAtMost(r, maxCounter)
	if c.Rank > authority.Held || (c.Rank == authority.Unclaimed) != (c.Owner == 0) {
		r.Fail(ErrMalformed)
	}
	return c
}

func readAtMost(r *wire.Reader, limit uint64) uint64 {
	value := r.Uvarint()
	if value > limit {
		r.Fail(ErrMalformed)
		return 0
	}
	return value
}
