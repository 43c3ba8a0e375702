package server

import (
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync"
)

// HTTPServer returns an http.Server for a handler that includes this Server. It
// bounds what connections can do before they ask for a room: their headers,
// their time and their number.
func (s *Server) HTTPServer(handler http.Handler) *http.Server {
	waiting := &porch{limits: s.config.Limits, proxies: s.config.Proxies, counts: map[netip.Prefix]int{}}
	return &http.Server{
		Handler:        handler,
		MaxHeaderBytes: maxHeaderBytes,
		ReadTimeout:    headerTimeout,
		WriteTimeout:   headerTimeout,
		ConnState:      waiting.track,
	}
}

// porch counts the connections that are not WebSockets yet. It has room beyond
// the Limits, so that those just over them get as far as being told why.
type porch struct {
	limits  Limits
	proxies []netip.Prefix

	mu     sync.Mutex
	total  int
	counts map[netip.Prefix]int
}

func (p *porch) track(conn net.Conn, state http.ConnState) {
	address := remoteIP(conn.RemoteAddr().String())
	network := subscriber(address)
	p.mu.Lock()
	defer p.mu.Unlock()
	switch state {
	case http.StateNew:
		p.total++
		p.counts[network]++
		crowded := p.counts[network]-maxRefusing > p.limits.ConnectionsPerAddress && !within(p.proxies, address)
		if crowded || p.total-maxRefusing > p.limits.Connections {
			conn.Close() // StateClosed follows.
		}
	case http.StateHijacked, http.StateClosed:
		p.total--
		if p.counts[network]--; p.counts[network] == 0 {
			delete(p.counts, network)
		}
	}
}

// Listening is a Server on a port of its own.
type Listening struct {
	*Server
	address net.Addr
	http    *http.Server
	served  chan struct{}
}

// Listen starts a server on a TCP address such as 127.0.0.1:0, without TLS.
func Listen(address string, config Config) (*Listening, error) {
	s, err := New(config)
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	l := &Listening{Server: s, address: listener.Addr(), http: s.HTTPServer(s), served: make(chan struct{})}
	go func() {
		defer close(l.served)
		if err := l.http.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.config.Log.Error("stopped listening", "error", err)
		}
	}()
	return l, nil
}

// Addr returns the address that the server listens on.
func (l *Listening) Addr() net.Addr { return l.address }

// URL returns the URL of a room.
func (l *Listening) URL(room string) string {
	return (&url.URL{Scheme: "ws", Host: l.address.String(), Path: "/" + room}).String()
}

// Close frees the port and closes the Server.
func (l *Listening) Close() error {
	err := l.http.Close()
	<-l.served
	return errors.Join(err, l.Server.Close())
}
