package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"go.uber.org/goleak"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/internal/wire"
	"github.com/baton/baton/transport"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// site is a server on an in-memory network, for tests in virtual time.
type site struct {
	*Server
	t        *testing.T
	incoming chan net.Conn
	closed   chan struct{}
}

func newSite(t *testing.T, config Config) *site {
	t.Helper()
	s := &site{Server: must(New(config)), t: t, incoming: make(chan net.Conn), closed: make(chan struct{})}
	web := s.HTTPServer(s.Server)
	go func() { _ = web.Serve(siteListener{s}) }()
	t.Cleanup(func() {
		web.Close()
		s.Close()
	})
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type siteListener struct{ *site }

func (l siteListener) Addr() net.Addr { return &net.TCPAddr{} }
func (l siteListener) Close() error   { close(l.closed); return nil }
func (l siteListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.incoming:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// cable is a client's end of a connection. Once cut, it loses everything in
// both directions, its own closing too.
type cable struct {
	net.Conn
	cut *atomic.Bool
}

func (c cable) Read(buffer []byte) (int, error) {
	for {
		if n, err := c.Conn.Read(buffer); err != nil || !c.cut.Load() {
			return n, err
		}
	}
}

func (c cable) Write(data []byte) (int, error) {
	if c.cut.Load() {
		return len(data), nil
	}
	return c.Conn.Write(data)
}

func (c cable) Close() error {
	if c.cut.Load() {
		return c.SetDeadline(time.Now())
	}
	return c.Conn.Close()
}

func (s *site) connect() net.Conn {
	near, far := net.Pipe()
	s.incoming <- far
	return near
}

func (s *site) httpClient(cut *atomic.Bool) *http.Client {
	return &http.Client{Transport: &http.Transport{
		DialContext: func(context.Context, string, string) (net.Conn, error) { return cable{s.connect(), cut}, nil },
	}}
}

// guest is a client's connection, and all that it has heard.
type guest struct {
	*signaling.Conn
	client  *signaling.Client
	self    transport.Peer
	welcome signaling.Welcome
	cut     atomic.Bool

	mu     sync.Mutex
	events []signaling.Event
	err    error
}

func newClient(room, name, token string) *signaling.Client {
	return must(signaling.NewClient("ws://signal.test/"+room, name, token))
}

func (s *site) dial(client *signaling.Client) (*guest, error) {
	g := &guest{client: client, self: client.Self()}
	client.HTTPClient = s.httpClient(&g.cut)
	var err error
	if g.Conn, g.welcome, err = client.Dial(context.Background()); err != nil {
		return nil, err
	}
	s.t.Cleanup(func() { g.Close() })
	go func() {
		for ended := false; !ended; {
			event, err := g.Receive(context.Background())
			g.mu.Lock()
			if g.err, ended = err, err != nil; !ended {
				g.events = append(g.events, event)
			}
			g.mu.Unlock()
		}
	}()
	return g, nil
}

func (s *site) admits(client *signaling.Client) *guest {
	s.t.Helper()
	g, err := s.dial(client)
	if err != nil {
		s.t.Fatalf("%s was not admitted: %v", client.Self().Name, err)
	}
	return g
}

func (s *site) join(room, name string) *guest {
	s.t.Helper()
	return s.admits(newClient(room, name, ""))
}

func (s *site) refuses(client *signaling.Client, code signaling.Code) signaling.Refusal {
	s.t.Helper()
	_, err := s.dial(client)
	refusal, ok := errors.AsType[*signaling.Refusal](err)
	if !ok || !errors.Is(err, code) {
		s.t.Fatalf("%s got %v, want %v", client.Self().Name, err, code)
	}
	return *refusal
}

// take returns the events since it was last called, once all is quiet.
func (g *guest) take() []signaling.Event {
	synctest.Wait()
	g.mu.Lock()
	defer g.mu.Unlock()
	events := g.events
	g.events = nil
	return events
}

func (g *guest) ended() error {
	synctest.Wait()
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.err
}

func (g *guest) hears(t *testing.T, want ...signaling.Event) {
	t.Helper()
	same := func(a, b signaling.Event) bool {
		return a.Kind == b.Kind && a.Peer == b.Peer && string(a.Payload) == string(b.Payload)
	}
	if got := g.take(); !slices.EqualFunc(got, want, same) {
		t.Fatalf("%s heard %v, want %v", g.self.Name, got, want)
	}
}

func (g *guest) found(t *testing.T, want ...transport.Peer) {
	t.Helper()
	if !slices.Equal(g.welcome.Members, want) {
		t.Fatalf("%s was welcomed to %v, want %v", g.self.Name, g.welcome.Members, want)
	}
}

func (g *guest) tell(t *testing.T, to transport.Peer, payload string) {
	t.Helper()
	if err := g.Send(to, []byte(payload)); err != nil {
		t.Fatal(err)
	}
}

func joined(g *guest) signaling.Event { return signaling.Event{Kind: signaling.Joined, Peer: g.self} }
func left(g *guest) signaling.Event   { return signaling.Event{Kind: signaling.Left, Peer: g.self} }
func said(g *guest, payload string) signaling.Event {
	return signaling.Event{Kind: signaling.Signal, Peer: g.self, Payload: []byte(payload)}
}

// rawSocket speaks the protocol by hand, to say what the client never would.
type rawSocket struct{ *websocket.Conn }

func helloFrom(name string) wire.Hello {
	return wire.Hello{Version: wire.Version, Name: name, Secret: make([]byte, wire.SecretSize)}
}

func (s *site) raw(room string, subprotocols []string, header http.Header) rawSocket {
	s.t.Helper()
	//nolint:bodyclose // The websocket package owns the body.
	socket, _, err := websocket.Dial(context.Background(), "ws://signal.test/"+room,
		&websocket.DialOptions{HTTPClient: s.httpClient(new(atomic.Bool)), Subprotocols: subprotocols, HTTPHeader: header})
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = socket.CloseNow() })
	return rawSocket{socket}
}

func (r rawSocket) write(text []byte) {
	_ = r.Write(context.Background(), websocket.MessageText, text) // Tests look at what comes back.
}

func (r rawSocket) read() wire.Message {
	_, text, err := r.Read(context.Background())
	return must(wire.Decode(must(text, err)))
}
