package packet

import "time"

// Anything beyond these limits is malformed.
const (
	// MaxHeader is the most bytes that a Packet with empty lists takes.
	MaxHeader = 19
	// MaxClock bounds the room clock, so that sums of times cannot overflow.
	MaxClock = 50 * 365 * 24 * time.Hour
	// MaxPeers are remembered, present or not; the longest gone is forgotten first.
	MaxPeers = 512
	// MaxRecords is the most objects in one Records message.
	MaxRecords = 512
	// MaxBody is the most bytes in one body's description. A big mesh needs them.
	MaxBody = 8 << 20
	// MaxIDs is the most objects or peers that one message lists.
	MaxIDs = 1024
	// MaxCells is the most cells in an Interest.
	MaxCells = 1024
	// MaxRule is the most bytes in the name of a rule.
	MaxRule = 64
	// MaxRate is the most claims or spawns a second that a room can allow.
	MaxRate = 1_000_000

	maxListed   = 255 // entries in each list of a Packet
	maxName     = 64
	maxPeerName = 256
	maxCounter  = 1 << 62
	maxTick     = 1 << 40
	maxInflated = MaxBody + 1<<20
)
