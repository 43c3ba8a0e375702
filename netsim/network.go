// Package netsim tests a game on bad networks.
//
// A [Network] is a whole room in virtual time, with no goroutines or sockets:
// the same seed and the same calls give the same run. Its peers come and go as
// those of a real mesh do. [Impair] instead spoils any real transport.
package netsim

import (
	"math/rand/v2"
	"time"

	"github.com/baton/baton/transport"
)

// epoch is when every Network starts.
var epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Network is a simulated room. One goroutine at a time may use it and its nodes.
//
// Conditions, cuts and traffic counts belong to names, so they may be set
// before a peer joins and they outlast its restarts.
type Network struct {
	random     *rand.Rand
	elapsed    time.Duration
	conditions Conditions
	nodes      []*Node // the living, in order of joining
	listed     []*Node // and those that have lately gone
	paths      map[[2]string]*path
	pending    schedule[*delivery]
	spare      pool[delivery]
	intercept  func(from, to transport.Peer, datagram []byte) []byte
}

// path is one direction between two names.
type path struct {
	bottleneck
	conditions  *Conditions // the network's, unless SetLink gave it its own
	cut         bool
	cuts        int // tells one outage from the next
	lastArrival time.Duration
	traffic     Traffic
}

// delivery is an event on its way to a node, or in its inbox.
type delivery struct {
	kind     transport.EventKind
	from, to *Node
	data     []byte
	arrived  time.Duration
	// A Left that is blamed on an outage is void if that outage has ended.
	blamed *path
	outage int
	// One that ends a link that nobody wanted is void if somebody does again.
	unwanted bool
}

// Traffic counts what was sent one way, whether or not it arrived.
type Traffic struct {
	Datagrams uint64
	// Bytes includes Overhead for each datagram.
	Bytes uint64
}

// New returns an empty room with perfect links.
func New(seed uint64) *Network {
	return &Network{random: newRandom(seed), paths: map[[2]string]*path{}}
}

// Now returns the true time. Each node has a clock of its own.
func (n *Network) Now() time.Time { return epoch.Add(n.elapsed) }

// Elapsed returns the time since New.
func (n *Network) Elapsed() time.Duration { return n.elapsed }

// Advance lets time pass, and puts what arrives meanwhile in the nodes' inboxes.
func (n *Network) Advance(d time.Duration) {
	end := n.elapsed + max(d, 0)
	for {
		due, at, ok := n.pending.next(end)
		if !ok {
			break
		}
		n.elapsed = at
		if due.kind == transport.Received {
			due.to.receive(due)
			continue
		}
		n.changeMembership(due)
		n.spare.put(due)
	}
	n.elapsed = end
}

// SetConditions sets every direction of every link that SetLink has not set.
func (n *Network) SetConditions(c Conditions) { n.conditions = c }

// SetLink sets one direction of one link.
func (n *Network) SetLink(from, to string, c Conditions) { n.path(from, to).conditions = &c }

// ResetLink undoes SetLink.
func (n *Network) ResetLink(from, to string) { n.path(from, to).conditions = &n.conditions }

// Traffic returns all that one name has sent to another.
func (n *Network) Traffic(from, to string) Traffic { return n.path(from, to).traffic }

// Intercept shows hook every datagram as it is sent. What hook returns travels
// in its place, and nil drops it. The hook may alter the datagram but must not
// keep it. A nil hook ends the interception.
func (n *Network) Intercept(hook func(from, to transport.Peer, datagram []byte) []byte) {
	n.intercept = hook
}

func (n *Network) path(from, to string) *path {
	key := [2]string{from, to}
	p := n.paths[key]
	if p == nil {
		p = &path{conditions: &n.conditions}
		n.paths[key] = p
	}
	return p
}

func (n *Network) newDelivery(kind transport.EventKind, from, to *Node, data []byte) *delivery {
	d := n.spare.get()
	*d = delivery{kind: kind, from: from, to: to, data: append(d.data[:0], data...)}
	return d
}

// carry sends a datagram along a path.
func (n *Network) carry(p *path, from, to *Node, datagram []byte) {
	size := len(datagram) + Overhead
	p.traffic.Datagrams++
	p.traffic.Bytes += uint64(size)
	if n.intercept != nil {
		copied := n.newDelivery(transport.Received, from, to, datagram)
		defer n.spare.put(copied)
		if datagram = n.intercept(from.self, to.self, copied.data); datagram == nil {
			return
		}
	}
	if p.cut {
		return
	}
	var arrivals [2]time.Duration
	for _, at := range p.transit(arrivals[:0], p.conditions, n.random, n.elapsed, size) {
		p.lastArrival = max(p.lastArrival, at)
		n.pending.add(at, n.newDelivery(transport.Received, from, to, datagram))
	}
}
