package values

import "time"

// What a peer may write. Each accepts twice as much from others, so that the
// halves of a split room fit together again.
const (
	// MaxValues is the most keys of the game's, the room's and the players' together.
	MaxValues = 8192
	// MaxBytes is the most bytes in them, names included.
	MaxBytes = 1 << 20
	// Objects' registers are counted apart, so that a game cannot crowd them out.
	maxObjectRegisters, maxObjectBytes = 16384, 2 << 20
	// MaxAmount is the largest addition. Sums are exact to a millionth, up to nine times as much.
	MaxAmount = 1e12
)

const (
	// mergeSlack is how many times those limits a peer takes from others, or from a saved room.
	mergeSlack = 2
	// maxTombstones are the deleted keys that are remembered. The oldest is forgotten.
	maxTombstones = 8192
	// newcomerTombstones of them, the latest, are passed on to a newcomer.
	newcomerTombstones = 256
	// keepAbsent is how long a register outlasts its player, or waits for its object.
	keepAbsent = 5 * time.Minute
	// outcomeLife is how long a peer can be cut off, and still hear who took an object.
	outcomeLife = 2 * time.Minute
	// maxLead is how far ahead a write may be dated. One at the end of time could never be replaced.
	maxLead = 365 * 24 * time.Hour

	// A peer adds to one share for shareLife. Once a counter has foldAbove shares,
	// those that have been closed for as long again are folded into one.
	shareLife, foldAbove = 30 * time.Minute, 256

	// maxBacklog is the unacked bytes on a link above which writes wait, and so replace each other.
	maxBacklog = 8 << 10
	// batchSize is the bytes that end a message.
	batchSize = 4 << 10
	// compareEvery is the least time between two comparisons with a peer.
	compareEvery = time.Second
	// busyCompareEvery is that time in a sparse room whose registers keep changing.
	busyCompareEvery = 10 * time.Second
)
