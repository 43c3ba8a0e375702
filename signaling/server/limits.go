package server

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/baton/baton/signaling/internal/wire"
)

// Limits bound what strangers can make a server do. Passing one earns a
// refusal that names it. A zero field takes its value from DefaultLimits.
type Limits struct {
	// PeersPerRoom counts the peers on every server of a cluster.
	PeersPerRoom int
	// Rooms counts the rooms on every server of a cluster.
	Rooms int
	// Connections counts those to this server.
	Connections int
	// ConnectionsPerAddress counts those from one IPv4 address or IPv6 /64.
	ConnectionsPerAddress int
	// JoinsPerSecond is the rate at which an address may connect, after a
	// burst of twice ConnectionsPerAddress. It may ask for lists of rooms as often.
	JoinsPerSecond int
	// MessagesPerSecond is the rate at which a peer may send, after a burst of
	// ten seconds' worth. Each full KiB counts as one message more, a
	// WebSocket ping or pong as one, and a change to the room as ten.
	MessagesPerSecond int
	// CodesPerMinute is the rate at which an IPv4 address or IPv6 /48 may join by
	// code, after a burst of two minutes' worth. All together may 150 times as often.
	// Joins to listed rooms do not count.
	CodesPerMinute int
}

// DefaultLimits returns the limits of a zero Config.
func DefaultLimits() Limits {
	return Limits{
		PeersPerRoom:          128,
		Rooms:                 10_000,
		Connections:           20_000,
		ConnectionsPerAddress: 128,
		JoinsPerSecond:        20,
		MessagesPerSecond:     100,
		CodesPerMinute:        20,
	}
}

func (l Limits) withDefaults() (Limits, error) {
	if min(l.PeersPerRoom, l.Rooms, l.Connections, l.ConnectionsPerAddress, l.JoinsPerSecond, l.MessagesPerSecond, l.CodesPerMinute) < 0 {
		return l, errors.New("a limit is negative")
	}
	if l.PeersPerRoom > wire.MaxMembers {
		return l, fmt.Errorf("a room cannot hold %d peers: the protocol allows %d", l.PeersPerRoom, wire.MaxMembers)
	}
	d := DefaultLimits()
	return Limits{
		PeersPerRoom:          cmp.Or(l.PeersPerRoom, d.PeersPerRoom),
		Rooms:                 cmp.Or(l.Rooms, d.Rooms),
		Connections:           cmp.Or(l.Connections, d.Connections),
		ConnectionsPerAddress: min(cmp.Or(l.ConnectionsPerAddress, d.ConnectionsPerAddress), boundless),
		JoinsPerSecond:        cmp.Or(l.JoinsPerSecond, d.JoinsPerSecond),
		MessagesPerSecond:     min(cmp.Or(l.MessagesPerSecond, d.MessagesPerSecond), boundless),
		CodesPerMinute:        min(cmp.Or(l.CodesPerMinute, d.CodesPerMinute), boundless),
	}, nil
}

const (
	// boundless stands in for any larger limit, so that its burst fits an int.
	boundless = 1 << 26
	// excessLinesPerSecond are logged about connections that are over a limit.
	// Stats counts them all.
	excessLinesPerSecond = 1
	// messageUnit is the bytes that count as one more message.
	messageUnit = 1 << 10
	// rawUnits of bytes may arrive for each message that is allowed, framing included.
	rawUnits = 2
	// alterCost is the messages that a change to a room counts as, since it goes
	// to every member and every server.
	alterCost = 10
	// guessers is how many addresses' worth of codes a server tries in all.
	guessers = 150
	// maxListed rooms are in a list.
	maxListed = 200
	// maxQueuedBytes wait for one peer to read them; beyond that it is cut off.
	// It is more than one room-mate's burst, so a flooder is cut off first.
	maxQueuedBytes = 2 << 20
	// maxRefusing connections at a time are told over a WebSocket that they are
	// over a limit. Further ones get a bare HTTP 429, which costs less.
	maxRefusing = 256
	// maxAddresses are remembered for their rate. Further ones are refused
	// until some are forgotten.
	maxAddresses = 1 << 17
	// maxHeaderBytes and headerTimeout bound a request before it is admitted.
	maxHeaderBytes = 16 << 10
	headerTimeout  = 10 * time.Second
	// minSecret is the shortest secret, in bytes, that tokens may be signed with.
	minSecret = 16

	// lingerTimeout is how long a refused client has to read why and hang up.
	lingerTimeout = time.Second
	// probeTimeout is how long a peer has to answer when another wants its name.
	// It allows two TCP retransmissions on a link with a 160 ms round trip.
	probeTimeout = 1500 * time.Millisecond
	// holdTime is how long a game's room keeps the place of a peer that lost its server.
	holdTime = 10 * time.Second
	// clockLeeway is how far the clock that a token was signed by may be off.
	clockLeeway = time.Minute
	// passLifetime is the longest outage after which a peer whose token has
	// expired can come back.
	passLifetime = 12 * time.Hour

	defaultPingInterval       = 2 * time.Second
	defaultCredentialLifetime = time.Hour

	// beatInterval spaces a server's heartbeats to its cluster, and after
	// nodeTimeout without one its peers count as gone.
	beatInterval = 500 * time.Millisecond
	nodeTimeout  = 3 * time.Second
	// turnTimeout is how long a join waits for servers that are silent, and half of
	// how long for the rest. After that it goes ahead, and a clash of names is
	// settled when they are heard again.
	turnTimeout = time.Second
	// settleTime is how long a new server listens before it admits anyone.
	settleTime = 250 * time.Millisecond
	// rosterChunk seats go into one bus message, which keeps it under 1 MiB.
	rosterChunk = 1000
	// settingsChunk rooms' settings do likewise.
	settingsChunk = 250
)
