//go:build !js

package rtc

import (
	"context"
	"net"
	"net/netip"
	"time"

	"github.com/pion/transport/v5"
)

// machineNet is the machine's network for the life of one connection. Pion gives
// these calls no context, and waits for them when it closes, so a STUN or TURN
// server or a name server that drops packets would hold it up for minutes.
type machineNet struct {
	transport.Net
	life context.Context
}

func (n machineNet) ResolveUDPAddr(network, address string) (*net.UDPAddr, error) {
	found, err := n.resolve("ip"+network[len("udp"):], address)
	return net.UDPAddrFromAddrPort(found), err
}

func (n machineNet) ResolveTCPAddr(network, address string) (*net.TCPAddr, error) {
	found, err := n.resolve("ip"+network[len("tcp"):], address)
	return net.TCPAddrFromAddrPort(found), err
}

func (n machineNet) resolve(family, address string) (netip.AddrPort, error) {
	ctx, cancel := context.WithTimeout(n.life, serverTimeout)
	defer cancel()
	host, service, err := net.SplitHostPort(address)
	if err != nil {
		return netip.AddrPort{}, err
	}
	port, err := net.DefaultResolver.LookupPort(ctx, "", service)
	if err != nil {
		return netip.AddrPort{}, err
	}
	found, err := net.DefaultResolver.LookupNetIP(ctx, family, host)
	if err != nil {
		return netip.AddrPort{}, err
	}
	return netip.AddrPortFrom(found[0].Unmap(), uint16(port)), nil
}

func (n machineNet) DialTCP(network string, local, remote *net.TCPAddr) (transport.TCPConn, error) {
	dialer := net.Dialer{Timeout: serverTimeout}
	conn, err := dialer.DialTCP(n.life, network, local.AddrPort(), remote.AddrPort())
	if err != nil {
		return nil, err
	}
	// A write waits when the server has stopped taking data.
	context.AfterFunc(n.life, func() { _ = conn.SetWriteDeadline(time.Now().Add(lastWriteTimeout)) })
	return conn, nil
}

func (n machineNet) ListenUDP(network string, local *net.UDPAddr) (transport.UDPConn, error) {
	conn, err := n.Net.ListenUDP(network, local)
	if err == nil && local != nil && local.IP.IsLoopback() {
		return loopbackConn{conn}, nil
	}
	return conn, err
}

// loopbackConn sends only to loopback addresses. The machine's other addresses would
// get its packets too. Firefox answers those checks, but refuses the path once it is chosen.
type loopbackConn struct{ transport.UDPConn }

func (c loopbackConn) WriteTo(packet []byte, to net.Addr) (int, error) {
	if udp, ok := to.(*net.UDPAddr); ok && !udp.IP.IsLoopback() {
		return 0, nil
	}
	return c.UDPConn.WriteTo(packet, to)
}
