package mesh

import (
	"encoding/binary"
	"iter"

	"github.com/baton/baton/mesh/internal/rtc"
)

// A message on a link is one byte of flags and then frames. A frame is a byte for
// its kind, a uvarint for its length, and its body. docs/wire/mesh.md has the
// whole format. Changing it means a new protocolVersion.
const protocolVersion = 1

type flags byte

const (
	// hearsYou says that the sender has lately heard the receiver on this path.
	hearsYou flags = 1 << iota
	// wantsReply asks for messages back on this path, to show that it works.
	wantsReply
	// unlisted says that the sender's memberlist does not have the receiver alive.
	unlisted
	// unwanted says that the sender does not want the link for its own sake.
	unwanted
)

type frameKind byte

const (
	noFrame frameKind = iota
	datagramFrame
	gossipFrame
	signalFrame
	goodbyeFrame
	// A forwardFrame holds the instance of a third peer and a sealed message for
	// it. The relay passes that on in a relayedFrame, with the sender's instance.
	forwardFrame
	relayedFrame
)

type frame struct {
	kind frameKind
	body []byte
}

const (
	instanceSize = 8
	// messageOverhead is the flags and the header of one frame.
	messageOverhead = 1 + 1 + 2
	// relayOverhead is what wrapping a message for a relay adds to it.
	relayOverhead = messageOverhead + instanceSize + sealOverhead
	// maxRelayed is the longest message that still fits a link when it is wrapped.
	maxRelayed = rtc.MaxMessage - relayOverhead
)

func (f frame) appendTo(message []byte) []byte {
	if f.kind == noFrame {
		return message
	}
	message = binary.AppendUvarint(append(message, byte(f.kind)), uint64(len(f.body)))
	return append(message, f.body...)
}

// framesIn yields the frames that follow a message's flags, up to the first
// malformed one.
func framesIn(data []byte) iter.Seq[frame] {
	return func(yield func(frame) bool) {
		for len(data) > 1 {
			size, n := binary.Uvarint(data[1:])
			if n <= 0 || size > uint64(len(data)-1-n) {
				return
			}
			end := 1 + n + int(size)
			if !yield(frame{frameKind(data[0]), data[1+n : end : end]}) {
				return
			}
			data = data[end:]
		}
	}
}
