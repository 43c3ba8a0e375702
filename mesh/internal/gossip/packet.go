package gossip

import (
	"encoding/binary"
	"iter"
)

// The first byte of a message in memberlist's protocol, which is versioned and stable.
const (
	pingType         = 0
	indirectPingType = 1
	ackType          = 2
	suspectType      = 3
	aliveType        = 4
	deadType         = 5
	compoundType     = 7
	nackType         = 11
	checksumType     = 12

	checksumHeader = 5
)

// messagesIn yields the probes and rumours in a packet, and skips all else. In
// particular memberlist is never shown a compressed message, which it would
// inflate to tens of megabytes.
func messagesIn(packet []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if len(packet) > MaxPacket {
			return
		}
		if len(packet) >= checksumHeader && packet[0] == checksumType {
			packet = packet[checksumHeader:] // The link has already checked more than this.
		}
		if len(packet) < 2 || packet[0] != compoundType {
			_ = wanted(packet) && yield(packet)
			return
		}
		table := 2 + 2*int(packet[1])
		if len(packet) < table {
			return
		}
		for sizes, rest := packet[2:table], packet[table:]; len(sizes) > 0; sizes = sizes[2:] {
			size := int(binary.BigEndian.Uint16(sizes))
			if size > len(rest) || wanted(rest[:size]) && !yield(rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}

func wanted(message []byte) bool {
	if len(message) == 0 {
		return false
	}
	switch message[0] {
	case pingType, indirectPingType, ackType, nackType, suspectType, aliveType, deadType:
		return true
	default:
		return false
	}
}

// ackFor turns a ping into its ack: both are maps with the same sequence number,
// and unknown keys are ignored.
func ackFor(ping []byte) []byte { return append([]byte{ackType}, ping[1:]...) }
