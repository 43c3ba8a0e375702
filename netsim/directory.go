package netsim

import (
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/baton/baton/transport"
)

// sealKey stands for the keys that real peers agree on. No run depends on its value.
var sealKey = maphash.MakeSeed()

// directory is a Node as a transport.Directory.
type directory struct{ *Node }

// Directory lets a session choose this peer's links.
func (n *Node) Directory() transport.Directory { return directory{n} }

// AppendMembers lists a crashed peer for about 5 s more, as a signal server would.
func (d directory) AppendMembers(peers []transport.Peer) []transport.Peer {
	for _, other := range d.network.listed {
		if other != d.Node && (!other.gone || d.network.elapsed < other.listedUntil) {
			peers = append(peers, other.self)
		}
	}
	return peers
}

func (d directory) Want(peers []transport.Peer) {
	if d.gone || (peers == nil) == (d.wanted == nil) && slices.Equal(peers, d.wanted) {
		return
	}
	n, before := d.network, Node{wanted: d.wanted}
	d.wanted = slices.Clone(peers)
	for _, other := range n.nodes {
		switch wants := d.wants(other); {
		case other == d.Node, wants == before.wants(other), other.wants(d.Node):
		case wants:
			n.connectSoon(d.Node, other)
		default:
			n.hangUpSoon(d.Node, other)
			n.hangUpSoon(other, d.Node)
		}
	}
}

func (n *Node) wants(other *Node) bool {
	return n.wanted == nil || slices.Contains(n.wanted, other.self)
}

// Seal costs the bytes that a real seal does, and detects any change. It hides nothing.
func (d directory) Seal(out []byte, to transport.Peer, message []byte) []byte {
	return append(appendSeal(out, d.self, to, message), message...)
}

func (d directory) Open(from transport.Peer, sealed []byte) []byte {
	var seal [transport.MaxSealOverhead]byte
	if len(sealed) < len(seal) {
		return nil
	}
	message := sealed[len(seal):]
	if !slices.Equal(appendSeal(seal[:0], from, d.self, message), sealed[:len(seal)]) {
		return nil
	}
	return message
}

func appendSeal(out []byte, from, to transport.Peer, message []byte) []byte {
	sum := maphash.Bytes(sealKey, message)
	for i := range uint64(transport.MaxSealOverhead / 8) {
		out = binary.LittleEndian.AppendUint64(out, maphash.Comparable(sealKey, [...]uint64{i, from.Instance, to.Instance, sum}))
	}
	return out
}
