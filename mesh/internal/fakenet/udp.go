package fakenet

import (
	"bytes"
	"net"
	"net/netip"
	"os"
	"sync"
	"time"

	"github.com/pion/transport/v5"
	"github.com/pion/transport/v5/deadline"
)

const (
	udpHeaders = 28
	// mtu is the least that IPv6 allows. Longer packets are lost.
	mtu = 1280
	// socketBuffer is how many packets wait to be read. Further ones are lost.
	socketBuffer = 256
)

type packet struct {
	from *net.UDPAddr
	data []byte
}

type socket struct {
	transport.UDPConn
	endpoint
	address  netip.AddrPort
	inbox    chan packet
	deadline *deadline.Deadline
	closed   chan struct{}
	once     sync.Once
}

// ListenUDP implements transport.Net.
func (h *Host) ListenUDP(kind string, local *net.UDPAddr) (transport.UDPConn, error) {
	if kind == "udp6" {
		return nil, transport.ErrNotSupported
	}
	n := h.network
	n.mu.Lock()
	defer n.mu.Unlock()
	port := uint16(local.Port)
	if port == 0 {
		n.ports++
		port = n.ports
	}
	s := &socket{
		endpoint: endpoint{h, h.ip},
		address:  netip.AddrPortFrom(h.ip, port),
		inbox:    make(chan packet, socketBuffer),
		deadline: deadline.New(),
		closed:   make(chan struct{}),
	}
	n.sockets[s.address] = s
	return s, nil
}

// ListenPacket implements transport.Net.
func (h *Host) ListenPacket(kind, address string) (net.PacketConn, error) {
	local, err := h.ResolveUDPAddr(kind, address)
	if err != nil {
		return nil, err
	}
	return h.ListenUDP(kind, local)
}

func (s *socket) WriteTo(data []byte, to net.Addr) (int, error) {
	address, err := netip.ParseAddrPort(to.String())
	if err != nil {
		return 0, err
	}
	n := s.host.network
	n.mu.Lock()
	defer n.mu.Unlock()
	target := n.sockets[address]
	if target == nil {
		return len(data), nil
	}
	n.sent[[2]*Host{s.host, target.host}] += udpHeaders + len(data)
	if !s.reaches(target.endpoint) || udpHeaders+len(data) > mtu || n.random.Float64() < n.quality.Loss {
		return len(data), nil
	}
	p := packet{net.UDPAddrFromAddrPort(s.address), bytes.Clone(data)}
	jitter := time.Duration((2*n.random.Float64() - 1) * float64(n.quality.Jitter))
	time.AfterFunc(n.quality.Delay+jitter, func() {
		select {
		case target.inbox <- p:
		default:
		}
	})
	return len(data), nil
}

func (s *socket) ReadFrom(buffer []byte) (int, net.Addr, error) {
	select {
	case p := <-s.inbox:
		return copy(buffer, p.data), p.from, nil
	case <-s.deadline.Done():
		return 0, nil, os.ErrDeadlineExceeded
	case <-s.closed:
		return 0, nil, net.ErrClosed
	}
}

func (s *socket) Close() error {
	s.once.Do(func() {
		close(s.closed)
		s.host.network.mu.Lock()
		defer s.host.network.mu.Unlock()
		delete(s.host.network.sockets, s.address)
	})
	return nil
}

func (s *socket) LocalAddr() net.Addr            { return net.UDPAddrFromAddrPort(s.address) }
func (*socket) RemoteAddr() net.Addr             { return nil }
func (s *socket) SetDeadline(t time.Time) error  { return s.SetReadDeadline(t) }
func (*socket) SetWriteDeadline(time.Time) error { return nil }

func (s *socket) SetReadDeadline(t time.Time) error {
	s.deadline.Set(t)
	return nil
}
