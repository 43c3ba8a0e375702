package turn

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"
)

// connections bounds TCP connections, in number and in time. The zero value is ready.
type connections struct {
	mu        sync.Mutex
	open      map[endpoint]net.Conn
	bySubnet  map[netip.Prefix]int
	allClosed bool
}

// accept returns the next connection that there is room for, with allocateTimeout
// as its deadline. It fails only when the listener is closed.
func (c *connections) accept(listener net.Listener) (net.Conn, error) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		}
		if err != nil { // Such as too many open files, which passes.
			time.Sleep(acceptPause)
			continue
		}
		_ = conn.SetDeadline(time.Now().Add(allocateTimeout)) // It fails only on a closed one.
		if admitted := c.add(conn); admitted {
			return conn, nil
		}
		conn.Close()
	}
}

func (c *connections) add(conn net.Conn) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	from := endpointOf(conn.RemoteAddr())
	// One address can connect to two ports at once, but clients are told apart by it.
	if c.allClosed || c.open[from] != nil || len(c.open) >= maxConnections || c.bySubnet[from.subnet()] >= maxConnectionsPerSubnet {
		return false
	}
	if c.open == nil {
		c.open, c.bySubnet = map[endpoint]net.Conn{}, map[netip.Prefix]int{}
	}
	c.open[from] = conn
	c.bySubnet[from.subnet()]++
	return true
}

func (c *connections) remove(conn net.Conn) {
	c.mu.Lock()
	defer c.mu.Unlock()
	from := endpointOf(conn.RemoteAddr())
	if c.open[from] != conn {
		return
	}
	delete(c.open, from)
	c.bySubnet[from.subnet()]--
	if c.bySubnet[from.subnet()] == 0 {
		delete(c.bySubnet, from.subnet())
	}
}

func (c *connections) setDeadline(client net.Addr, deadline time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if conn := c.open[endpointOf(client)]; conn != nil {
		_ = conn.SetDeadline(deadline) // It fails only on a closed one.
	}
}

// close ends every connection, and refuses any more.
func (c *connections) close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.allClosed = true
	for _, conn := range c.open {
		// A TLS connection may wait to say goodbye.
		go conn.Close()
	}
}

// endpoint tells one client from another.
type endpoint struct {
	netip.AddrPort
	tcp bool
}

func endpointOf(address net.Addr) endpoint {
	_, tcp := address.(*net.TCPAddr)
	return endpoint{addrPort(address), tcp}
}

// subnet returns the addresses that one subscriber usually has.
func (e endpoint) subnet() netip.Prefix {
	subnet, _ := e.Addr().Prefix(min(e.Addr().BitLen(), 64)) // The length is in range.
	return subnet
}

// addrPort returns the zero value for an address that is neither UDP nor TCP.
func addrPort(address net.Addr) netip.AddrPort {
	ip, ok := address.(interface{ AddrPort() netip.AddrPort })
	if !ok {
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(ip.AddrPort().Addr().Unmap(), ip.AddrPort().Port())
}
