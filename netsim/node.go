package netsim

import (
	"fmt"
	"time"

	"github.com/baton/baton/transport"
)

// Node is one peer's transport in a Network. To freeze a peer, stop polling
// its node: it stays a member, and its inbox fills.
type Node struct {
	network *Network
	self    transport.Peer
	gone    bool
	members map[string]member
	wanted  []transport.Peer // nil for everybody
	// After it has gone, the room's directory has it until listedUntil.
	listedUntil time.Duration

	inbox   []*delivery
	founder bool      // the room was empty, and Poll has yet to show that
	polled  int       // how much of inbox Poll has returned
	waiting int       // datagrams in the rest
	lent    *delivery // holds the Data that Poll returned last

	offset     time.Duration
	drift      float64
	driftSince time.Duration
}

var _ transport.Sparse = (*Node)(nil)

// member is a peer that a node has seen join, and the path to it.
type member struct {
	node *Node
	path *path
}

// Self returns this peer.
func (n *Node) Self() transport.Peer { return n.self }

// Now returns the time on this peer's own clock.
func (n *Node) Now() time.Time { return epoch.Add(n.clock(n.network.elapsed)) }

// SetClock puts this peer's clock offset ahead of the true time, and has it
// gain drift seconds a second from now on: 1e-4 is 100 parts per million.
func (n *Node) SetClock(offset time.Duration, drift float64) {
	n.offset, n.drift, n.driftSince = offset, drift, n.network.elapsed
}

func (n *Node) clock(elapsed time.Duration) time.Duration {
	return elapsed + n.offset + time.Duration(n.drift*float64(elapsed-n.driftSince))
}

// Send sends a copy of a datagram to a peer that this one has seen join. It
// panics if the datagram exceeds transport.MaxDatagram, a fault in the caller
// that a real network would hide as loss.
func (n *Node) Send(to transport.Peer, datagram []byte) {
	if len(datagram) > transport.MaxDatagram {
		panic(fmt.Sprintf("netsim: %s sent a datagram of %d bytes, and the limit is %d",
			n.self.Name, len(datagram), transport.MaxDatagram))
	}
	if m, ok := n.member(to); ok {
		n.network.carry(m.path, n, m.node, datagram)
	}
}

// Poll returns the next event that Network.Advance has delivered.
func (n *Node) Poll() (transport.Event, bool) {
	n.network.spare.put(n.lent)
	n.lent = nil
	if n.founder || n.polled == len(n.inbox) {
		n.founder = false
		return transport.Event{}, false
	}
	n.lent = n.inbox[n.polled]
	if n.polled++; 2*n.polled >= len(n.inbox) {
		n.inbox, n.polled = append(n.inbox[:0], n.inbox[n.polled:]...), 0
	}
	event := transport.Event{Kind: n.lent.kind, Peer: n.lent.from.self}
	if event.Kind == transport.Received {
		n.waiting--
		event.Data = n.lent.data
		event.Waited = n.clock(n.network.elapsed) - n.clock(n.lent.arrived)
	}
	return event, true
}

// Route is direct to every peer that this one has seen join.
func (n *Node) Route(to transport.Peer) transport.Route {
	if _, ok := n.member(to); ok {
		return transport.Route{Path: transport.Direct, Overhead: Overhead}
	}
	return transport.Route{Path: transport.Unreachable, Overhead: Overhead}
}

// Close leaves the room. The others learn of it right after the last datagram
// that this peer sent them.
func (n *Node) Close() error {
	n.network.remove(n, true)
	return nil
}

// Crash stops this peer with no goodbye. The others notice after about 5 s.
func (n *Node) Crash() { n.network.remove(n, false) }

func (n *Node) member(peer transport.Peer) (member, bool) {
	m, ok := n.members[peer.Name]
	return m, ok && m.node.self.Instance == peer.Instance
}

func (n *Node) admit(other *Node) {
	name := other.self.Name
	if known := n.members[name].node; known == other {
		return
	} else if known != nil {
		n.dismiss(known)
	}
	n.members[name] = member{other, n.network.path(n.self.Name, name)}
	n.inbox = append(n.inbox, n.network.newDelivery(transport.Joined, other, n, nil))
}

func (n *Node) dismiss(other *Node) {
	if n.members[other.self.Name].node == other {
		delete(n.members, other.self.Name)
		n.inbox = append(n.inbox, n.network.newDelivery(transport.Left, other, n, nil))
	}
}

func (n *Node) receive(d *delivery) {
	if n.waiting >= maxInbox || n.members[d.from.self.Name].node != d.from {
		n.network.spare.put(d)
		return
	}
	d.arrived = n.network.elapsed
	n.waiting++
	n.inbox = append(n.inbox, d)
}
