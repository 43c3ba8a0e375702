//go:build !js

package rtc

import (
	"net"
	"sync/atomic"

	"github.com/pion/transport/v5"
)

// meteredNet counts what is written to the sockets that ICE opens.
type meteredNet struct {
	transport.Net
	sent *atomic.Uint64
}

func (n meteredNet) ListenUDP(network string, local *net.UDPAddr) (transport.UDPConn, error) {
	conn, err := n.Net.ListenUDP(network, local)
	if err != nil {
		return nil, err
	}
	return meteredUDP{conn, n.sent}, nil
}

func (n meteredNet) ListenPacket(network, address string) (net.PacketConn, error) {
	local, err := n.ResolveUDPAddr(network, address)
	if err != nil {
		return nil, err
	}
	return n.ListenUDP(network, local)
}

func (n meteredNet) DialUDP(network string, local, remote *net.UDPAddr) (transport.UDPConn, error) {
	conn, err := n.Net.DialUDP(network, local, remote)
	if err != nil {
		return nil, err
	}
	return meteredUDP{conn, n.sent}, nil
}

func (n meteredNet) DialTCP(network string, local, remote *net.TCPAddr) (transport.TCPConn, error) {
	conn, err := n.Net.DialTCP(network, local, remote)
	if err != nil {
		return nil, err
	}
	return meteredTCP{conn, n.sent}, nil
}

type meteredUDP struct {
	transport.UDPConn
	sent *atomic.Uint64
}

func (c meteredUDP) WriteTo(packet []byte, to net.Addr) (int, error) {
	n, err := c.UDPConn.WriteTo(packet, to)
	count(c.sent, n, udpHeader, to)
	return n, err
}

func (c meteredUDP) Write(packet []byte) (int, error) {
	n, err := c.UDPConn.Write(packet)
	count(c.sent, n, udpHeader, c.RemoteAddr())
	return n, err
}

type meteredTCP struct {
	transport.TCPConn
	sent *atomic.Uint64
}

func (c meteredTCP) Write(data []byte) (int, error) {
	n, err := c.TCPConn.Write(data)
	count(c.sent, n, tcpHeader, c.RemoteAddr())
	return n, err
}

func count(sent *atomic.Uint64, written, header int, to net.Addr) {
	if written <= 0 {
		return
	}
	var ip net.IP
	switch to := to.(type) {
	case *net.UDPAddr:
		ip = to.IP
	case *net.TCPAddr:
		ip = to.IP
	}
	if ip.To4() != nil {
		header += ipv4Header
	} else {
		header += ipv6Header
	}
	sent.Add(uint64(written + header))
}
