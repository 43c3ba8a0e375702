package rtc

import "time"

const (
	// MaxMessage is the largest message that travels as one SCTP chunk in an IP
	// packet of 1,280 bytes, over IPv6 and TURN too.
	MaxMessage = 1152
	// MaxCandidates is how many of the other end's addresses can wait for its
	// description.
	MaxCandidates = 32
	// Send drops messages when this many bytes are in SCTP's hands. pion counts
	// all that are unacked, so its limit is over a second of a very fast link. A
	// browser counts those that its congestion control holds back, which go stale.
	maxUnackedInPion = 512 << 10
	maxHeldInBrowser = 12 << 10
	// pathReview is how often the path is looked up again, and also how often ICE
	// sends a keep-alive.
	pathReview = 2500 * time.Millisecond
	// serverTimeout bounds looking up a STUN or TURN server, and connecting to it.
	serverTimeout = 5 * time.Second
	// lastWriteTimeout is how long a closing connection may still write to a TURN
	// server over TCP.
	lastWriteTimeout = 250 * time.Millisecond
)

// The sizes of headers on the wire, in bytes.
const (
	ipv4Header        = 20
	ipv6Header        = 40
	udpHeader         = 8
	tcpHeader         = 32
	tlsOverhead       = 5 + 1 + 16 // record header, type and tag
	turnChannelHeader = 4
	dtlsOverhead      = 13 + dtlsNonce + 16 // record header, nonce and tag
	sctpHeader        = 12
	dataChunkHeader   = 20 + 2 // I-DATA, and the average padding
	ackChunk          = 16
)
