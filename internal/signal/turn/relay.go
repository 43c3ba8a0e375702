package turn

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/pion/turn/v5"
	"golang.org/x/time/rate"
)

// relays opens the sockets that allocations send from.
type relays struct {
	bind             netip.Addr
	guard            guard
	minPort, maxPort uint16

	open     sync.Map // the ports in use, as uint16 keys
	bytesOut atomic.Uint64
}

var errNoTCP = errors.New("only UDP is relayed")

func (*relays) Validate() error { return nil }

func (*relays) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errNoTCP
}

func (*relays) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errNoTCP }

func (r *relays) AllocatePacketConn(request turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	socket, err := r.listen(request.Network, uint16(request.RequestedPort))
	if err != nil {
		return nil, nil, fmt.Errorf("open a relay port: %w", err)
	}
	port := addrPort(socket.LocalAddr()).Port()
	r.open.Store(port, nil)
	conn := &relayConn{PacketConn: socket, relays: r, port: port, allowance: rate.NewLimiter(maxBytesPerSecond, maxBytesPerSecond)}
	return conn, net.UDPAddrFromAddrPort(netip.AddrPortFrom(r.guard.public, port)), nil
}

// listen opens the port asked for or, given zero, any free one of the range.
func (r *relays) listen(network string, port uint16) (socket *net.UDPConn, err error) {
	if port != 0 || r.maxPort == 0 {
		return net.ListenUDP(network, net.UDPAddrFromAddrPort(netip.AddrPortFrom(r.bind, port)))
	}
	ports := int(r.maxPort-r.minPort) + 1
	start, attempts := rand.IntN(ports), 0
	err = errors.New("all are in use")
	for i := 0; i < ports && attempts < portAttempts && err != nil; i++ {
		port := r.minPort + uint16((start+i)%ports)
		if _, taken := r.open.Load(port); !taken {
			attempts++
			socket, err = r.listen(network, port)
		}
	}
	return socket, err
}

// reaches reports whether a packet for a permitted address may go to this port.
func (r *relays) reaches(to netip.AddrPort) bool {
	if !r.guard.relayPortsOnly(to.Addr()) {
		return true
	}
	_, open := r.open.Load(to.Port())
	return open
}

// relayConn is one allocation's socket.
type relayConn struct {
	net.PacketConn
	relays    *relays
	port      uint16
	allowance *rate.Limiter
}

func (c *relayConn) WriteTo(packet []byte, to net.Addr) (int, error) {
	if !c.relays.reaches(addrPort(to)) || !c.allowance.AllowN(time.Now(), len(packet)) {
		return len(packet), nil // Lost, as a datagram may be.
	}
	c.relays.bytesOut.Add(uint64(len(packet)))
	return c.PacketConn.WriteTo(packet, to)
}

func (c *relayConn) Close() error {
	c.relays.open.Delete(c.port)
	return c.PacketConn.Close()
}
