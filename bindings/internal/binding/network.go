package binding

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

// Network is a simulated network whose peers are Rooms. The caller updates them.
type Network struct {
	*netsim.Network
	seed  uint64
	nodes map[string]*netsim.Node // the latest of each name
}

// NewNetwork returns an empty one, with perfect links.
func NewNetwork(seed uint64) *Network {
	return &Network{Network: netsim.New(seed), seed: seed, nodes: map[string]*netsim.Node{}}
}

// Join adds a peer. One that has the name already crashes first.
func (n *Network) Join(options Options) (*Room, error) {
	name := options.Mesh.Name
	if err := cmp.Or(check.Within("the name's length in bytes", len(name), 1, scene.MaxName), options.validate()); err != nil {
		return nil, err
	}
	node := n.Network.Join(name)
	n.nodes[name] = node
	n.seed++
	options.Session.Stopwatch = node.Now // real time would keep a run from repeating
	r := newRoom(options, node.Now)
	r.link = netsim.Impair(node, n.seed, node.Now)
	if err := r.guard(r.start); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Advance lets up to an hour pass.
func (n *Network) Advance(seconds float64) error {
	err := check.Within("the time in seconds", seconds, 0, 3600)
	if err == nil {
		n.Network.Advance(Duration(seconds))
	}
	return err
}

// SetLink sets one direction between two names, or with neither every link that has no setting of its own.
func (n *Network) SetLink(from, to string, link Link) error {
	err := link.validate()
	switch {
	case err != nil:
	case from == "" && to == "":
		n.SetConditions(link.conditions())
	case from == "" || to == "":
		err = errors.New("a link needs the names of both its ends, or of neither")
	default:
		n.Network.SetLink(from, to, link.conditions())
	}
	return err
}

// Crash stops a peer with no goodbye. Its Room must still be closed.
func (n *Network) Crash(name string) error {
	node := n.nodes[name]
	if node == nil {
		return fmt.Errorf("the peer %.64q is %w", name, baton.ErrUnknown)
	}
	node.Crash()
	return nil
}

// Traffic returns all that one name has sent to another, or to all if that is empty.
func (n *Network) Traffic(from, to string) (total netsim.Traffic) {
	if to != "" {
		return n.Network.Traffic(from, to)
	}
	for name := range n.nodes {
		sent := n.Network.Traffic(from, name)
		total.Datagrams += sent.Datagrams
		total.Bytes += sent.Bytes
	}
	return total
}
