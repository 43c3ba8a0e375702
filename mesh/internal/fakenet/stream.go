package fakenet

import (
	"bytes"
	"context"
	"net"
	"sync"
	"syscall"
	"time"
)

const (
	// retryInterval is how often a stream tries to get across a cut, and giveUpAfter
	// is when it breaks.
	retryInterval = 500 * time.Millisecond
	giveUpAfter   = time.Minute
	// streamBuffer is how many writes can be on their way before Write waits.
	streamBuffer = 1024
)

// Listener accepts streams, which are delayed and cut like datagrams but never lossy.
type Listener struct {
	endpoint
	accepted chan net.Conn
	closed   chan struct{}

	mu    sync.Mutex
	conns map[*Host][]net.Conn
}

// Listen returns a listener on the host.
func (h *Host) Listen() *Listener {
	return &Listener{
		endpoint: endpoint{h, h.IP()},
		accepted: make(chan net.Conn),
		closed:   make(chan struct{}),
		conns:    map[*Host][]net.Conn{},
	}
}

// Accept implements net.Listener.
func (l *Listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Addr implements net.Listener.
func (l *Listener) Addr() net.Addr { return &net.TCPAddr{IP: l.ip.AsSlice()} }

// Close breaks every stream too, as the death of a process does.
func (l *Listener) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-l.closed:
	default:
		close(l.closed)
	}
	for host := range l.conns {
		l.breakStreams(host)
	}
	return nil
}

// Break breaks the streams from one host, as a proxy might.
func (l *Listener) Break(from *Host) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.breakStreams(from)
}

func (l *Listener) breakStreams(from *Host) {
	for _, conn := range l.conns[from] {
		conn.Close()
	}
	delete(l.conns, from)
}

// Connect opens a stream from a host to the listener.
func (l *Listener) Connect(ctx context.Context, from *Host) (net.Conn, error) {
	client := endpoint{from, from.IP()}
	if !client.await(ctx, l.endpoint) {
		return nil, syscall.ETIMEDOUT
	}
	time.Sleep(2 * client.delay())
	near, nearWire := net.Pipe()
	far, farWire := net.Pipe()
	select {
	case l.accepted <- addressed{far, &net.TCPAddr{IP: client.ip.AsSlice(), Port: 1}}:
	case <-l.closed:
		return nil, syscall.ECONNREFUSED
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.conns[from] = append(l.conns[from], nearWire, farWire)
	go client.carry(nearWire, farWire, l.endpoint)
	go l.carry(farWire, nearWire, client)
	return near, nil
}

type addressed struct {
	net.Conn
	remote net.Addr
}

func (a addressed) RemoteAddr() net.Addr { return a.remote }

// carry copies one direction of a stream, and then its end.
func (e endpoint) carry(source, sink net.Conn, to endpoint) {
	type segment struct {
		data []byte
		due  time.Time
	}
	segments := make(chan segment, streamBuffer)
	go func() {
		defer close(segments)
		for buffer := make([]byte, 4096); ; {
			n, err := source.Read(buffer)
			segments <- segment{bytes.Clone(buffer[:n]), time.Now().Add(e.delay())}
			if err != nil {
				return
			}
		}
	}()
	defer sink.Close()
	for s := range segments {
		time.Sleep(time.Until(s.due))
		if !e.await(context.Background(), to) {
			source.Close()
			return
		}
		_, _ = sink.Write(s.data) // If the far end has closed, the other direction reports it.
	}
}

func (e endpoint) delay() time.Duration {
	e.host.network.mu.Lock()
	defer e.host.network.mu.Unlock()
	return e.host.network.quality.Delay
}

// await waits until the path both ways is open, and reports whether it came to be.
func (e endpoint) await(ctx context.Context, to endpoint) bool {
	for start := time.Now(); ctx.Err() == nil && time.Since(start) < giveUpAfter; time.Sleep(retryInterval) {
		e.host.network.mu.Lock()
		open := e.reaches(to) && to.reaches(e)
		e.host.network.mu.Unlock()
		if open {
			return true
		}
	}
	return false
}
