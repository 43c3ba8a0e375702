package netsim

import (
	"slices"

	"github.com/baton/baton/transport"
)

// Join adds a peer to the room. If one of that name is running it crashes
// first, so this is also how a peer restarts.
//
// The new peer is connected at once to one member that it can reach, and to
// each of the others after a few round trips, if either of the two wants the link.
func (n *Network) Join(name string) *Node {
	if earlier := n.living(name); earlier != nil {
		earlier.Crash()
	}
	node := &Node{
		network: n,
		self:    transport.Peer{Name: name, Instance: max(n.random.Uint64(), 1)},
		members: map[string]member{},
	}
	var reachable []*Node
	for _, other := range n.nodes {
		if n.canConnect(node, other) {
			reachable = append(reachable, other)
			n.connectSoon(node, other)
		}
	}
	if node.founder = len(reachable) == 0; !node.founder {
		first := reachable[n.random.IntN(len(reachable))]
		node.admit(first)
		first.admit(node)
	}
	n.nodes = append(n.nodes, node)
	n.listed = slices.DeleteFunc(n.listed, func(other *Node) bool {
		return other.gone && (n.elapsed >= other.listedUntil || other.self.Name == name)
	})
	n.listed = append(n.listed, node)
	return node
}

// CutOneWay drops all that from sends to to. After about 5 s, to sees from
// leave. Whether from also sees to leave is up to the seed.
func (n *Network) CutOneWay(from, to string) {
	p := n.path(from, to)
	if p.cut {
		return
	}
	p.cut = true
	p.cuts++
	sender, receiver := n.living(from), n.living(to)
	if sender == nil || receiver == nil {
		return
	}
	n.giveUpSoon(receiver, sender, p)
	if happens(n.random, 0.5) {
		n.giveUpSoon(sender, receiver, p)
	}
}

// Cut cuts both directions between two names. No third peer relays for them.
func (n *Network) Cut(a, b string) {
	n.CutOneWay(a, b)
	n.CutOneWay(b, a)
}

// Partition cuts the named peers off from the others that are now in the room.
func (n *Network) Partition(names ...string) {
	for _, other := range n.nodes {
		if !slices.Contains(names, other.self.Name) {
			for _, name := range names {
				n.Cut(name, other.self.Name)
			}
		}
	}
}

// Isolate cuts one peer off from the others that are now in the room.
func (n *Network) Isolate(name string) { n.Partition(name) }

// Heal mends both directions between two names. If either had seen the other
// leave, it soon sees it join again.
func (n *Network) Heal(a, b string) {
	there, back := n.path(a, b), n.path(b, a)
	if !there.cut && !back.cut {
		return
	}
	there.cut, back.cut = false, false
	if one, other := n.living(a), n.living(b); one != nil && other != nil && one != other {
		n.connectSoon(one, other)
	}
}

// HealAll mends every cut.
func (n *Network) HealAll() {
	// The living go first and in order, since they draw random numbers.
	for i, a := range n.nodes {
		for _, b := range n.nodes[:i] {
			n.Heal(a.self.Name, b.self.Name)
		}
	}
	for _, p := range n.paths {
		p.cut = false
	}
}

func (n *Network) living(name string) *Node {
	for _, node := range n.nodes {
		if node.self.Name == name {
			return node
		}
	}
	return nil
}

func (n *Network) canConnect(a, b *Node) bool {
	return !a.gone && !b.gone && !n.path(a.self.Name, b.self.Name).cut && !n.path(b.self.Name, a.self.Name).cut
}

// connectSoon has two nodes see each other join, one a trip later than the other.
func (n *Network) connectSoon(a, b *Node) {
	there := max(n.path(a.self.Name, b.self.Name).conditions.Delay, 0)
	back := max(n.path(b.self.Name, a.self.Name).conditions.Delay, 0)
	at := n.elapsed + connectRoundTrips*(there+back) + around(n.random, 3*connectDelay/2, connectDelay/2)
	n.pending.add(at, n.newDelivery(transport.Joined, b, a, nil))
	n.pending.add(at+there, n.newDelivery(transport.Joined, a, b, nil))
}

// giveUpSoon has observer see a silent node leave, unless blamed heals first.
func (n *Network) giveUpSoon(observer, silent *Node, blamed *path) {
	left := n.newDelivery(transport.Left, silent, observer, nil)
	if blamed != nil {
		left.blamed, left.outage = blamed, blamed.cuts
	}
	n.pending.add(n.elapsed+around(n.random, failureDelay, failureSpread), left)
}

// hangUpSoon has observer see the end of a link that neither end wants.
func (n *Network) hangUpSoon(observer, other *Node) {
	left := n.newDelivery(transport.Left, other, observer, nil)
	left.unwanted = true
	n.pending.add(n.elapsed+hangUpDelay, left)
}

func (n *Network) changeMembership(d *delivery) {
	wanted := d.from.wants(d.to) || d.to.wants(d.from)
	switch {
	case d.to.gone, d.unwanted && wanted:
	case d.kind == transport.Joined:
		if wanted && n.canConnect(d.from, d.to) {
			d.to.admit(d.from)
		}
	case d.blamed == nil || d.blamed.cut && d.blamed.cuts == d.outage:
		d.to.dismiss(d.from)
	}
}

// remove takes a node out of the room. Its goodbye, if it says one, follows the
// last of its datagrams.
func (n *Network) remove(node *Node, goodbye bool) {
	if node.gone {
		return
	}
	node.gone, node.members, node.inbox, node.polled, node.waiting = true, nil, nil, 0, 0
	if !goodbye {
		node.listedUntil = n.elapsed + failureDelay
	}
	n.nodes = slices.DeleteFunc(n.nodes, func(other *Node) bool { return other == node })
	for _, other := range n.nodes {
		if p := n.path(node.self.Name, other.self.Name); goodbye && !p.cut {
			n.pending.add(max(n.elapsed, p.lastArrival), n.newDelivery(transport.Left, node, other, nil))
		} else {
			n.giveUpSoon(other, node, nil)
		}
	}
}
