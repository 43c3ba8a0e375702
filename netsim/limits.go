package netsim

import "time"

const (
	// Overhead is the bytes on the wire that a simulated datagram costs beyond
	// its length, as on a browser's data channel. Native peers pay a little less.
	Overhead = 150

	// maxInbox is the datagrams that wait for a node that does not poll.
	// Further ones are dropped, as by a full socket buffer.
	maxInbox = 4096

	// maxHeld is the datagrams that an Impaired delays in each direction.
	// Further ones are dropped.
	maxHeld = 16384

	// defaultQueue is the depth of a bottleneck's queue unless Conditions gives one.
	defaultQueue = 250 * time.Millisecond

	// A pair connects between one and two times connectDelay, plus
	// connectRoundTrips, after it becomes able to.
	connectDelay      = 50 * time.Millisecond
	connectRoundTrips = 3

	// hangUpDelay is how long a link outlasts the last wish for it.
	hangUpDelay = 500 * time.Millisecond

	// A silent peer is given up after failureDelay, give or take failureSpread.
	failureDelay  = 5 * time.Second
	failureSpread = time.Second
)
