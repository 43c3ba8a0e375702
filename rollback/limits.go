package rollback

import (
	"math"
	"time"
)

const (
	// MaxPlayers is the most players in a room. Further peers follow it as
	// spectators do, until a seat is free.
	MaxPlayers = 32
	// MaxInput is the most bytes in one input. Input refuses more.
	MaxInput = 8 << 10
	// MaxMessage is the most bytes in one message. Send refuses more.
	MaxMessage = 1 << 20
)

const (
	// maxPendingInputs and maxPendingBytes bound one player's inputs that are
	// not yet final. Input refuses more, and a receiver ignores more.
	maxPendingInputs = 4096
	maxPendingBytes  = 256 << 10
	// maxFrameInputs and maxFrameBytes bound the inputs of one tick, so that a
	// frame fits one urgent message. The rest move to the next tick.
	maxFrameInputs = 1024
	maxFrameBytes  = 2 * MaxInput
	// maxInputDelay is the most ticks by which local input is held back.
	maxInputDelay = 120

	// maxUnfinal is the most ticks sealed past the last final one. The players
	// that are so far behind are dropped, whatever the timeout.
	maxUnfinal = 1024
	// keptFrames is how many final frames are kept for peers that return. One
	// that needs older frames gets a saved world.
	keptFrames = 1024
	// maxKeptFrames bounds the frames kept for a peer that is still receiving
	// its saved world, and the frames that a peer accepts ahead of its own
	// simulation.
	maxKeptFrames = 16384
	// maxTick is the last tick that the wire can name: a year at 60 Hz.
	maxTick = math.MaxInt32 - 2*maxKeptFrames

	// maxPeers is the most peers tracked, players or not. Further ones are
	// ignored, with a Fault.
	maxPeers = 256
	// maxName is the most bytes in a peer's name.
	maxName = 255
	// forgetAfter is how long the link to a peer that left is kept, so that
	// messages survive an outage.
	forgetAfter = 5 * time.Minute
	// maxUrgentBacklog is the unacked bytes at which a link is given no further
	// inputs and frames. They wait where they are kept anyway.
	maxUrgentBacklog = 8 << 10
	// maxAudits is the most batches of hashes waiting for comparison, for each
	// peer. The oldest are dropped.
	maxAudits = 128
	// maxUnchecked is the most sealed inputs of one player that wait for its own
	// copy to be compared with. The oldest are dropped.
	maxUnchecked = 256
	// minBudget is the least bit/s that carries ten packets a second.
	minBudget = 32_000
)
