// Package fakenet is an IP network in memory, with delay, loss and cuts, on which
// the mesh's tests run pion and the signal server in testing/synctest's virtual
// time. pion's own vnet cannot reorder packets, and has no streams.
package fakenet

import (
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/transport/v5"
)

// Quality describes one direction of every path.
type Quality struct {
	Delay, Jitter time.Duration
	Loss          float64
}

// Network joins hosts.
type Network struct {
	mu      sync.Mutex
	random  *rand.Rand
	quality Quality
	hosts   uint8
	ports   uint16
	sockets map[netip.AddrPort]*socket
	cuts    map[[2]*Host]bool
	sent    map[[2]*Host]int
}

// New returns a network whose losses follow from a seed.
func New(seed uint64, quality Quality) *Network {
	return &Network{
		random:  rand.New(rand.NewPCG(seed, 0)),
		quality: quality,
		ports:   10_000,
		sockets: map[netip.AddrPort]*socket{},
		cuts:    map[[2]*Host]bool{},
		sent:    map[[2]*Host]int{},
	}
}

// Impair changes the quality of every path.
func (n *Network) Impair(quality Quality) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.quality = quality
}

// Block drops everything that one host sends to another.
func (n *Network) Block(from, to *Host) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.cuts[[2]*Host{from, to}] = true
}

// Cut drops everything between a host and some others.
func (n *Network) Cut(host *Host, others ...*Host) {
	for _, other := range others {
		n.Block(host, other)
		n.Block(other, host)
	}
}

// Heal undoes every Block and Cut.
func (n *Network) Heal() {
	n.mu.Lock()
	defer n.mu.Unlock()
	clear(n.cuts)
}

// Sent returns the bytes of UDP, with their IP headers, that one host has sent to another.
func (n *Network) Sent(from, to *Host) int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.sent[[2]*Host{from, to}]
}

// Sockets returns how many UDP sockets are open.
func (n *Network) Sockets() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return len(n.sockets)
}

// Host is one machine, with one address. It has as much of transport.Net as ICE
// and TURN use over UDP.
type Host struct {
	transport.Net
	network *Network
	ip      netip.Addr
	down    bool
}

// NewHost adds a machine.
func (n *Network) NewHost() *Host {
	h := &Host{network: n}
	h.Move()
	return h
}

// Move gives the host a new address. Its sockets stay open, and go dead.
func (h *Host) Move() {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	h.network.hosts++
	h.ip = netip.AddrFrom4([4]byte{192, 0, 2, h.network.hosts})
}

// Unplug takes the host off the network for good.
func (h *Host) Unplug() {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	h.down = true
}

// IP returns the host's present address.
func (h *Host) IP() netip.Addr {
	h.network.mu.Lock()
	defer h.network.mu.Unlock()
	return h.ip
}

// Interfaces implements transport.Net.
func (h *Host) Interfaces() ([]*transport.Interface, error) {
	card := transport.NewInterface(net.Interface{Index: 1, MTU: 1500, Name: "eth0", Flags: net.FlagUp})
	card.AddAddress(&net.IPNet{IP: h.IP().AsSlice(), Mask: net.CIDRMask(24, 32)})
	return []*transport.Interface{card}, nil
}

// ResolveUDPAddr implements transport.Net, for numeric addresses only.
func (*Host) ResolveUDPAddr(_, address string) (*net.UDPAddr, error) {
	parsed, err := netip.ParseAddrPort(address)
	return net.UDPAddrFromAddrPort(parsed), err
}

// endpoint is a host at the address that it had when a socket was opened.
type endpoint struct {
	host *Host
	ip   netip.Addr
}

// reaches needs the network's lock.
func (e endpoint) reaches(to endpoint) bool {
	present := func(e endpoint) bool { return !e.host.down && e.host.ip == e.ip }
	return present(e) && present(to) && !e.host.network.cuts[[2]*Host{e.host, to.host}]
}
