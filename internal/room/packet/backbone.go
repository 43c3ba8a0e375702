package packet

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/transport"
)

// The messages of a sparse room have kinds of their own range.
const (
	kindRole byte = iota + 48
	kindReach
	kindNews
	kindParcel
	kindReceipt
)

// Stance is what a peer says to streaming with another at the full rate.
type Stance uint8

// Two peers are near if one wants it, and the other at least accepts.
const (
	Declines Stance = iota
	Accepts
	Wants
)

// Role says what the sender is to the receiver in a sparse room.
type Role struct {
	// Hub is the sender's hub, or the sender itself while it forwards for others.
	Hub authority.PeerID
	// Client asks the receiver to be the sender's hub.
	Client bool
	Near   Stance
}

// Reach lists the peers that a hub can forward to. As a message, it lists those that
// have entered or left that list.
type Reach []authority.PeerID

func (m Role) append(b []byte) []byte {
	return append(appendBool(wire.AppendUint64(append(b, kindRole), uint64(m.Hub)), m.Client), byte(m.Near))
}

func readRole(r *wire.Reader) Role {
	return Role{Hub: authority.PeerID(r.Uint64()), Client: r.Byte() != 0, Near: Stance(r.Count(int(Wants)))}
}

func (m Reach) append(b []byte) []byte { return appendIDs(append(b, kindReach), m) }

// MaxHops is the most hubs that pass News on.
const MaxHops = 2

const maxParcel = 64 << 10

// News is Records, Despawns, Buried, Registers or a Parcel for everybody. Unless it comes
// from its author, it is only a hub's word.
type News struct {
	Author  authority.PeerID
	Hops    int
	Message Message
}

// Parcel is the data of a Text that is yet to come.
type Parcel struct {
	Number uint64
	Data   []byte
}

// Receipt tells the author of a Parcel what the sender keeps under its number.
type Receipt struct {
	Number uint64
	Hash   [sha256.Size]byte
}

func (m News) append(b []byte) []byte {
	return m.Message.append(wire.AppendCount(wire.AppendUint64(append(b, kindNews), uint64(m.Author)), m.Hops))
}

func readNews(r *wire.Reader) News {
	m := News{Author: authority.PeerID(r.Uint64()), Hops: r.Count(MaxHops)}
	switch kind := r.Byte(); kind {
	case kindRecords, kindDespawns, kindBuried, kindRegisters:
		m.Message = read(kind, r)
	case kindParcel:
		m.Message = Parcel{r.Uvarint(), slices.Clone(r.Bytes(maxParcel))}
	default:
		r.Fail(fmt.Errorf("%w: news of kind %d", ErrMalformed, kind))
	}
	return m
}

func (m Parcel) append(b []byte) []byte {
	return wire.AppendBytes(wire.AppendUvarint(append(b, kindParcel), m.Number), m.Data)
}

func (m Receipt) append(b []byte) []byte {
	return append(wire.AppendUvarint(append(b, kindReceipt), m.Number), m.Hash[:]...)
}

func readReceipt(r *wire.Reader) Receipt {
	m := Receipt{Number: r.Uvarint()}
	copy(m.Hash[:], r.Take(len(m.Hash)))
	return m
}

// A bundle is a datagram that holds others. No link's packet starts as it does.
const (
	bundleMark = 0x8e
	hearsBit   = 1

	hasFrom, hasTo, isLast = 1, 2, 4

	// FrameOverhead is what a frame adds to a sealed datagram as its author sends it.
	FrameOverhead = 1 + 8 + 2
	// MaxForwarded is the longest datagram that fits a bundle on every hop.
	MaxForwarded = transport.MaxDatagram - 1 - FrameOverhead - 8 - transport.MaxSealOverhead
)

// Frame is one datagram in a bundle. From and To are zero where they are the ends
// of the link. If both are, Data is that link's own packet, and otherwise it is sealed.
type Frame struct {
	From, To authority.PeerID
	Data     []byte
	// Last says that its author has closed, and cannot repeat it. So a hub sends it twice.
	Last bool
}

// AppendBundle starts a bundle, and says whether its sender hears its receiver.
func AppendBundle(b []byte, hears bool) []byte {
	if hears {
		return append(b, bundleMark|hearsBit)
	}
	return append(b, bundleMark)
}

// Append adds the frame to a bundle.
func (f Frame) Append(b []byte) []byte {
	start := len(b)
	b = append(b, 0)
	if f.From != 0 {
		b = wire.AppendUint64(b, uint64(f.From))
		b[start] |= hasFrom
	}
	if f.To != 0 {
		b = wire.AppendUint64(b, uint64(f.To))
		b[start] |= hasTo
	}
	if f.Last {
		b[start] |= isLast
	}
	return wire.AppendBytes(b, f.Data)
}

// ParseBundle appends a datagram's frames, which alias it. A link's packet by
// itself counts as a bundle of one, from a sender that hears.
func ParseBundle(frames []Frame, datagram []byte) (all []Frame, hears bool, err error) {
	if len(datagram) == 0 || datagram[0]&^hearsBit != bundleMark {
		return append(frames, Frame{Data: datagram}), true, nil
	}
	r := wire.NewReader(datagram[1:])
	for r.Len() > 0 && r.Err() == nil {
		var f Frame
		kind := r.Count(hasFrom | hasTo | isLast)
		f.Last = kind&isLast != 0
		if kind&hasFrom != 0 {
			f.From = authority.PeerID(r.Uint64())
		}
		if kind&hasTo != 0 {
			f.To = authority.PeerID(r.Uint64())
		}
		f.Data = r.Bytes(MaxForwarded + transport.MaxSealOverhead + FrameOverhead)
		frames = append(frames, f)
	}
	if r.Err() != nil {
		return frames[:0], false, fmt.Errorf("%w: %w", ErrMalformed, r.Err())
	}
	return frames, datagram[0]&hearsBit != 0, nil
}
