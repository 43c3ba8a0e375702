package compress

import "github.com/baton/baton/internal/wire"

// WireVersion changes whenever the same states would be coded as other bytes.
// Both ends of a link need the same version and the same [Format]. Sessions
// see to that; a game with a transport of its own compares it in its handshake.
const WireVersion = wire.SnapshotVersion

const (
	// MaxData is the most game bytes that a State carries. More is an error.
	MaxData = 256

	// MaxEntries is the most objects in one packet, which bounds the work and
	// memory that a packet can cause. An Encoder leaves the rest for the next.
	MaxEntries = 1024

	// maxForgotten is how many of those may be notices of forgotten slots.
	// Further notices wait.
	maxForgotten = 64

	// maxPosition is the farthest coordinate, in steps: a million kilometres
	// at the default step. Quantise clamps to it.
	maxPosition = 1 << 40

	// maxRate is the largest range of a velocity or spin, in steps. It keeps
	// the predictor's products within 64 bits.
	maxRate = 1 << 24

	// maxAckDelay is how many packet numbers an ack may take. A later one is
	// ignored, as if the packet had been lost.
	maxAckDelay = 512

	// maxAckReorder is how many packet numbers an ack may lie behind the
	// highest one. One that lies further behind is ignored too.
	maxAckReorder = 64

	// minReorder is how many snapshots may overtake a packet that still
	// decodes. Within half a second, up to maxAckDelay may. Beyond that the
	// Decoder has dropped the packet's baselines, and returns ErrStale.
	minReorder = 32

	// maxBacklog is how many states a Decoder keeps besides each slot's baselines,
	// for packets that are late or whose acks are on the way. A few bytes can stand
	// for MaxEntries of them. Beyond it the Decoder returns ErrBacklog, and waits for
	// only minReorder packets.
	maxBacklog = 64 * MaxEntries

	// After LimitObjects, the backlog is at most backlogPerObject states for each
	// object: 13 s without an ack, at 20 snapshots a second. It allows for
	// spareObjects more, which the sender may have heard of first.
	backlogPerObject = 256
	spareObjects     = 32

	// maxSlots is how many slots a link has.
	maxSlots = 1 << 16

	// maxSnapshot caps Encode's limit, in bytes, so that sums with it fit 32 bits.
	// No snapshot comes near it.
	maxSnapshot = 1 << 24
)
