package baton

import "time"

// Limits that a game can run into. docs/limits.md lists them all.
const (
	// MaxObjects is the most objects in a room, static ones included. One more
	// is refused with [ErrFull].
	MaxObjects = 1<<16 - 1
	// MaxMessage is the most bytes in a message. More is refused with [ErrRange].
	MaxMessage = 60 << 10
)

// Bounds on memory and on the work of one frame.
const (
	// maxEvents waiting for Update; then operations fail with ErrBusy.
	maxEvents = 1 << 18
	// maxPolls is the transport events read in a frame; the rest wait.
	maxPolls = 8192
	// maxArrivals is the new objects in a frame after which a world's further batches wait.
	maxArrivals = 1024
	// maxPacketsPerFrame to one peer.
	maxPacketsPerFrame = 6
	// maxPeers are remembered, present or not; the longest gone is forgotten first.
	maxPeers = 512
	// keptAbsent is how many of them are remembered for more than a minute after they left.
	keptAbsent = 32
	// maxGraves of spawned objects, and as many of scene objects; the oldest is forgotten.
	maxGraves = 1 << 16
	// maxEarly is how many claims, and snapshots from each peer, may wait for
	// the object or claim that they refer to. Packets with more are not acked.
	maxEarly = 1 << 14
	// earlyLife is how long they wait.
	earlyLife = 20 * time.Second

	// maxCatchUp is the most simulated time in one frame.
	maxCatchUp = 100 * time.Millisecond
	// maxBacklog is how far ticks may fall behind the clock before they are skipped.
	maxBacklog = holdTimeout
)

// How long silence is borne. Every peer sends at least ten packets a second.
const (
	// askAfter is when a peer asks others whether they still hear the silent one.
	askAfter = 300 * time.Millisecond
	// looseTimeout is when its loose objects are adopted.
	looseTimeout = 700 * time.Millisecond
	// holdTimeout is when it loses what it holds or keeps.
	holdTimeout = 1500 * time.Millisecond
	// seatTimeout is when another host is elected in its place.
	seatTimeout = 2 * time.Second
	// lapseAfter is when it counts as having left, although the transport still has it.
	lapseAfter = 6 * time.Second
	// ackAllowance is how much longer than its packets its acks may stay away,
	// since they need both directions.
	ackAllowance = 600 * time.Millisecond
)
