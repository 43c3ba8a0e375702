package packet

import (
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/wire"
)

// The messages of the game layer have kinds of their own range.
const (
	kindRegisters byte = iota + 96
	kindChecksums
	kindInventory
	kindBid
	kindGrant
	kindRecall
	kindYield
	kindGather
	kindGathered
	kindIncoming
	kindJury
)

// Anything beyond these limits is malformed.
const (
	// MaxKey and MaxValue are the most bytes in a register's name and in its value.
	MaxKey   = 128
	MaxValue = 16 << 10
	// MaxShares is the most shares of one counter.
	MaxShares = 1024
	// MaxRegisters is the most registers in one message.
	MaxRegisters = 256
	// MaxInventory is the most hashes in an Inventory.
	MaxInventory = 8192
	// Buckets is the number of parts in which two peers compare their registers.
	Buckets = 64
)

// Key names a register: an object's, a player's, or with neither the room's.
type Key struct {
	Object authority.ObjectID
	Player string
	Name   string
}

// Write is one assignment to a register. Of two, the later wins.
type Write struct {
	// Time is on the room clock, but after that of any write that the author had seen.
	Time   time.Duration
	Author authority.PeerID
	Value  string // empty if the register is deleted
}

// Tally counts additions, and sums them in millionths.
type Tally struct {
	Count uint64
	Sum   int64
}

// Share is what one peer has added to a register, starting at a time. With no
// author, it stands for all the shares that started earlier.
type Share struct {
	Author authority.PeerID
	Start  time.Duration
	// Overwritten is the part of Added that a Write has replaced.
	Added, Overwritten Tally
}

// Register is all or a part of what is known of a value.
type Register struct {
	Key
	Write
	Shares []Share
}

// Registers are for the receiver to merge into its own.
type Registers []Register

// Checksums cover the sender's registers. The answer is an Inventory of each bucket that differs.
type Checksums [Buckets]uint32

// Inventory lists the hashes of the sender's registers in a bucket, and asks for all others.
type Inventory struct {
	Bucket int
	Hashes []uint32
	// Final says that it answers an Inventory, so none is sent back.
	Final bool
}

func readValues(kind byte, r *wire.Reader) Message {
	switch kind {
	case kindRegisters:
		m := make(Registers, r.Count(MaxRegisters))
		for i := range m {
			m[i] = readRegister(r)
		}
		return m
	case kindChecksums:
		var m Checksums
		for i := range m {
			m[i] = r.Uint32()
		}
		return m
	case kindInventory:
		m := Inventory{Bucket: r.Count(Buckets - 1), Final: r.Byte() != 0, Hashes: make([]uint32, r.Count(min(MaxInventory, r.Len())))}
		for i := range m.Hashes {
			m.Hashes[i] = r.Uint32()
		}
		return m
	}
	return readGame(kind, r)
}

func readRegister(r *wire.Reader) Register {
	m := Register{
		Key:   Key{authority.ObjectID(r.Uvarint()), r.String(maxPeerName), r.String(MaxKey)},
		Write: Write{readTime(r), authority.PeerID(r.Uvarint()), r.String(MaxValue)},
	}
	for range r.Count(min(MaxShares, r.Len())) {
		m.Shares = append(m.Shares, Share{
			Author: authority.PeerID(r.Uint64()), Start: readTime(r),
			Added: Tally{r.Uvarint(), r.Varint()}, Overwritten: Tally{r.Uvarint(), r.Varint()},
		})
	}
	return m
}

// Append appends the key's bytes.
func (k Key) Append(b []byte) []byte {
	return wire.AppendString(wire.AppendString(wire.AppendUvarint(b, uint64(k.Object)), k.Player), k.Name)
}

// Append appends the register's bytes.
func (m *Register) Append(b []byte) []byte {
	b = wire.AppendUvarint(m.Key.Append(b), min(uint64(m.Time), maxCounter))
	b = wire.AppendCount(wire.AppendString(wire.AppendUvarint(b, uint64(m.Author)), m.Value), len(m.Shares))
	for _, share := range m.Shares {
		b = wire.AppendUvarint(wire.AppendUint64(b, uint64(share.Author)), min(uint64(share.Start), maxCounter))
		b = share.Overwritten.append(share.Added.append(b))
	}
	return b
}

func (t Tally) append(b []byte) []byte {
	return wire.AppendVarint(wire.AppendUvarint(b, t.Count), t.Sum)
}

func (m Registers) append(b []byte) []byte {
	b = wire.AppendCount(append(b, kindRegisters), len(m))
	for i := range m {
		b = m[i].Append(b)
	}
	return b
}

func (m Checksums) append(b []byte) []byte {
	b = append(b, kindChecksums)
	for _, sum := range m {
		b = wire.AppendUint32(b, sum)
	}
	return b
}

func (m Inventory) append(b []byte) []byte {
	b = wire.AppendCount(appendBool(wire.AppendCount(append(b, kindInventory), m.Bucket), m.Final), len(m.Hashes))
	for _, hash := range m.Hashes {
		b = wire.AppendUint32(b, hash)
	}
	return b
}
