// Package networktest tests package mesh with Firefox, Chromium, coturn and the
// signal command, on machines behind Linux's NATs. Its tests run only if
// BATON_NETWORK_TESTS=1, and .ci/network installs what they need.
//
// Every player is the command in the probe directory, native or in a page. It
// keeps posting its Status to the test, which answers with an Order.
package networktest

import (
	"time"

	"github.com/baton/baton/mesh"
	"github.com/baton/baton/signaling"
	"github.com/baton/baton/transport"
)

// Order tells a probe where to be. One with a new Number makes it leave its room,
// and join the one at URL unless that is empty.
type Order struct {
	Number     int
	URL        string
	Room       signaling.Request
	ICEServers []mesh.ICEServer
}

// Status is what a probe has to report.
type Status struct {
	Name string
	// Done is the Number of the last order that it has carried out, Took how long
	// that took, and Err what went wrong.
	Done int
	Took time.Duration
	Err  string
	// Rooms is the list of the game's rooms, after a quick match.
	Rooms []signaling.Room
	// Peers are the members of its room, and Left counts those that have left it.
	Peers map[string]Peer
	Left  int
	// Log is what the mesh has logged since the last Status.
	Log string
}

// Peer is a member of a probe's room.
type Peer struct {
	Path transport.Path
	// Datagrams counts those that have come from it.
	Datagrams int
}
