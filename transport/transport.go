// Package transport defines the network under a session: unreliable datagrams,
// and peers that come and go.
//
// Package mesh implements it over WebRTC and package netsim in virtual time.
// Whatever must arrive is repeated by the session above, so the same code runs
// on both.
package transport

import "time"

// MaxDatagram is the largest datagram, in bytes, that a Transport must carry.
// With every header below it, relayed or not, it fits an IP packet of 1,280.
const MaxDatagram = 1100

// Peer identifies one run of one player's program.
type Peer struct {
	// Name is unique among the peers that are in the room at one time.
	Name string
	// Instance is random and never zero. It tells a peer that restarted from
	// its earlier self.
	Instance uint64
}

// Transport connects one peer to the others in its room. One goroutine at a
// time may use it, and only Close waits for the network.
type Transport interface {
	// Self returns this peer.
	Self() Peer
	// Send sends a copy of a datagram of at most MaxDatagram bytes. It may be
	// lost, repeated or reordered, but never arrives damaged.
	Send(to Peer, datagram []byte)
	// Poll returns the next event, or false if there is none. The very first
	// call returns false if the room was empty on joining, and Joined if not.
	Poll() (Event, bool)
	// Route describes how datagrams reach a peer at present.
	Route(to Peer) Route
	// Close gives datagrams already sent a moment to get out, and leaves the room.
	Close() error
}

// EventKind says what an Event reports.
type EventKind uint8

// A peer's datagrams come only between its Joined and its Left. A peer that
// left because it was unreachable joins again when it is back, and one that
// restarts leaves under its old Instance before it joins under the new.
const (
	Joined EventKind = iota + 1
	Left
	Received
)

// Event is a datagram, or a change in the room's members.
type Event struct {
	Kind EventKind
	Peer Peer
	// Data is the datagram of a Received event. It is valid until the next Poll.
	Data []byte
	// Waited is the time between the datagram's arrival and Poll, which lets
	// round trips be measured more finely than the game's frame.
	Waited time.Duration
}

// Path is the way that datagrams take to a peer.
type Path string

// The paths, from none to the most roundabout.
const (
	Unreachable Path = "none"
	Direct      Path = "direct"
	ThroughTURN Path = "turn"
	ThroughPeer Path = "relay"
)

// Route describes the way to one peer, and what using it costs.
type Route struct {
	Path Path
	// Via names the peer in between when Path is ThroughPeer.
	Via string
	// Overhead is the bytes on the wire that a datagram costs beyond its
	// length: headers from IP up, and its share of the lower layers' acks.
	Overhead int
	// Upkeep is the running total of bytes on the wire that the transport has
	// sent to this peer on its own account: gossip, keep-alives, relaying.
	Upkeep uint64
}
