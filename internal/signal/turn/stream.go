package turn

import (
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"net/netip"
	"strconv"
	"time"
)

// Stream is a TCP or TLS port, for clients whose network lets no UDP out. What
// they send is still relayed as UDP.
type Stream struct {
	// Listener has TLS round it already if TLS is set.
	Listener net.Listener
	TLS      bool
	// Host and Port are what clients dial. The defaults are the server's public IP
	// and the listener's port. With TLS, the certificate must be valid for Host.
	Host string
	Port uint16
}

func (s Stream) url(public netip.Addr) string {
	scheme := "turn:"
	if s.TLS {
		scheme = "turns:"
	}
	port := cmp.Or(s.Port, addrPort(s.Listener.Addr()).Port())
	return scheme + net.JoinHostPort(cmp.Or(s.Host, public.String()), strconv.Itoa(int(port))) + "?transport=tcp"
}

// streamListener gives pion only connections that are within the limits.
type streamListener struct {
	net.Listener
	conns *connections
}

func (l streamListener) Accept() (net.Conn, error) {
	conn, err := l.conns.accept(l.Listener)
	if err != nil {
		return nil, err
	}
	return &streamConn{Conn: conn, conns: l.conns}, nil
}

// streamConn is one client's connection.
type streamConn struct {
	net.Conn
	conns *connections
}

var errLongMessage = errors.New("the TURN message is too long")

// Read returns one whole message. Pion recurses once for each part of one, so a
// message sent a byte at a time would cost megabytes of stack.
func (c *streamConn) Read(buffer []byte) (int, error) {
	const prefix, stunHeader = 4, 20
	if _, err := io.ReadFull(c.Conn, buffer[:prefix]); err != nil {
		return 0, err
	}
	size := int(binary.BigEndian.Uint16(buffer[2:]))
	if isSTUN(buffer[0]) {
		size += stunHeader
	} else {
		size = prefix + (size+3)&^3 // Channel data is padded.
	}
	if size > len(buffer) {
		return 0, errLongMessage
	}
	if _, err := io.ReadFull(c.Conn, buffer[prefix:size]); err != nil {
		return 0, err
	}
	return size, nil
}

func (c *streamConn) Close() error {
	c.conns.remove(c.Conn)
	return c.Conn.Close()
}

// isSTUN tells a STUN message by its first byte, as in RFC 7983. A TURN client
// always begins with one.
func isSTUN(first byte) bool { return first <= 3 }

// keepOpen lets a client's connection, if it has one, last as long as its allocation.
func (s *Server) keepOpen(client net.Addr) { s.conns.setDeadline(client, time.Time{}) }

// closeSoon ends the connection of a client whose allocation has ended.
func (s *Server) closeSoon(client net.Addr) {
	s.conns.setDeadline(client, time.Now().Add(allocateTimeout))
}
