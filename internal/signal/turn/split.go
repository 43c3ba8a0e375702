package turn

import (
	"crypto/tls"
	"io"
	"net"
	"sync"
	"time"
)

// Split shares one port between TURN and another protocol, such as HTTP, by the
// first byte that a client sends. A listener with TLS round it is split after the
// handshake. Closing other closes the port.
func Split(listener net.Listener) (turn, other net.Listener) {
	turnHalf, otherHalf := newHalf(listener), newHalf(listener)
	otherHalf.ownsPort = true
	go func() {
		var unsorted connections
		defer unsorted.close()
		defer turnHalf.stop()
		defer otherHalf.stop()
		for {
			conn, err := unsorted.accept(listener)
			if err != nil {
				return
			}
			go func() {
				first := make([]byte, 1)
				_, err := io.ReadFull(conn, first)
				unsorted.remove(conn)
				switch {
				case err != nil:
					conn.Close()
				case isSTUN(first[0]):
					turnHalf.deliver(replay(conn, first))
				default:
					otherHalf.deliver(replay(conn, first))
				}
			}()
		}
	}()
	return turnHalf, otherHalf
}

// half is one of the listeners that Split returns.
type half struct {
	port     net.Listener
	ownsPort bool
	conns    chan net.Conn
	stopped  chan struct{}
	stop     func()
}

func newHalf(port net.Listener) *half {
	h := &half{port: port, conns: make(chan net.Conn), stopped: make(chan struct{})}
	h.stop = sync.OnceFunc(func() { close(h.stopped) })
	return h
}

func (h *half) deliver(conn net.Conn) {
	_ = conn.SetDeadline(time.Time{}) // It fails only on a closed one.
	select {
	case h.conns <- conn:
	case <-h.stopped:
		conn.Close()
	case <-time.After(allocateTimeout):
		conn.Close()
	}
}

func (h *half) Accept() (net.Conn, error) {
	select {
	case conn := <-h.conns:
		return conn, nil
	case <-h.stopped:
		return nil, net.ErrClosed
	}
}

func (h *half) Addr() net.Addr { return h.port.Addr() }

func (h *half) Close() error {
	h.stop()
	if h.ownsPort {
		return h.port.Close()
	}
	return nil
}

// replay returns a connection that gives again what has been read from it.
func replay(conn net.Conn, read []byte) net.Conn {
	plain := &replayedConn{conn, read}
	if secure, ok := conn.(*tls.Conn); ok {
		return replayedTLS{plain, secure}
	}
	return plain
}

type replayedConn struct {
	net.Conn
	unread []byte
}

func (c *replayedConn) Read(buffer []byte) (int, error) {
	if len(c.unread) == 0 {
		return c.Conn.Read(buffer)
	}
	n := copy(buffer, c.unread)
	c.unread = c.unread[n:]
	return n, nil
}

// replayedTLS lets net/http fill in Request.TLS.
type replayedTLS struct {
	*replayedConn
	secure *tls.Conn
}

func (c replayedTLS) ConnectionState() tls.ConnectionState { return c.secure.ConnectionState() }
