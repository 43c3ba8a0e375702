package signaling

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"time"

	"github.com/baton/baton/signaling/internal/wire"
	"github.com/baton/baton/transport"
)

// EventKind says what an Event reports.
type EventKind uint8

const (
	// Joined reports that Peer has connected to the room.
	Joined EventKind = iota + 1
	// Left reports that Peer's connection to the server has ended. Its links
	// to other peers may be fine. One that reconnects leaves and joins again.
	Left
	// Signal carries a Payload. The server vouches that Peer sent it.
	Signal
	// Renewed carries ICEServers with fresh credentials, well before the last
	// ones expire.
	Renewed
)

// Event is news from the room.
type Event struct {
	Kind       EventKind
	Peer       transport.Peer
	Payload    []byte
	ICEServers []ICEServer
}

// Conn is one connection to the signal server. It answers the server's pings
// by itself and ends when they stop. It is safe for concurrent use.
type Conn struct {
	client *Client
	socket *socket
	events chan Event

	ended    context.Context // its cause is why the connection ended
	end      context.CancelCauseFunc
	readDone chan struct{}
	helpers  sync.WaitGroup
	changing sync.Mutex // keeps changes to the room in order
}

// open starts reading from a socket whose first message should be the welcome.
func open(client *Client, socket *socket, hello wire.Hello) (*Conn, <-chan Welcome) {
	c := &Conn{client: client, socket: socket, events: make(chan Event, maxEvents), readDone: make(chan struct{})}
	c.ended, c.end = context.WithCancelCause(context.Background())
	welcomed := make(chan Welcome, 1)
	go func() {
		defer close(c.readDone)
		c.fail(c.read(hello, welcomed))
		c.helpers.Wait()
	}()
	return c, welcomed
}

// Receive waits for the next event. When the connection has ended and its
// events are used up, it returns the cause: a *[Refusal] if the server gave
// one, or net.ErrClosed after Close or Drop. Ending ctx does not end the
// connection.
func (c *Conn) Receive(ctx context.Context) (Event, error) {
	select {
	case event := <-c.events:
		return event, nil
	case <-ctx.Done():
		return Event{}, ctx.Err()
	case <-c.ended.Done():
	}
	select {
	case event := <-c.events:
		return event, nil
	default:
		return Event{}, context.Cause(c.ended)
	}
}

// Send relays a payload to a peer in the room. Payloads arrive in order, but
// are dropped if that peer is not connected. Send waits only when the socket's
// buffer is full, and at most until the connection is found dead.
func (c *Conn) Send(to transport.Peer, payload []byte) error {
	if len(payload) > MaxPayload {
		return fmt.Errorf("the payload has %d bytes, over the limit of %d", len(payload), MaxPayload)
	}
	if err := wire.Peer(to).Check(); err != nil {
		return err
	}
	if c.ended.Err() != nil {
		return context.Cause(c.ended)
	}
	return c.write(wire.Message{Type: wire.Signal, Peer: wire.Peer(to), Payload: payload})
}

// Close leaves the room, giving what was sent a moment to get out.
func (c *Conn) Close() error {
	c.end(net.ErrClosed)
	giveUp := time.AfterFunc(closeTimeout, c.socket.hangUp)
	defer giveUp.Stop()
	c.sendChange()
	_ = c.write(wire.Message{Type: wire.Bye}) // If this fails, the server has lost us anyway.
	<-c.readDone
	return nil
}

// Drop ends the connection without leaving the room, for a client that will dial
// again. A game's room holds its place meanwhile.
func (c *Conn) Drop() {
	c.fail(net.ErrClosed)
	<-c.readDone
}

// fail ends the connection. The first cause stands.
func (c *Conn) fail(cause error) {
	c.end(cause)
	c.socket.hangUp()
}

func (c *Conn) write(m wire.Message) error {
	if err := c.socket.write(m.Encode()); err != nil {
		return fmt.Errorf("lost the signal server: %w", err)
	}
	return nil
}

// next reads one message, and turns a refusal into an error.
func (c *Conn) next() (wire.Message, error) {
	text, err := c.socket.read()
	if err != nil {
		return wire.Message{}, fmt.Errorf("lost the signal server: %w", err)
	}
	m, err := wire.Decode(text)
	if err != nil {
		return m, fmt.Errorf("the signal server sent a %w", err)
	}
	if m.Type == wire.Refused {
		return m, &Refusal{Code: Code(m.Code), Reason: m.Reason}
	}
	return m, nil
}

func (c *Conn) read(hello wire.Hello, welcomed chan<- Welcome) error {
	m, err := c.next()
	if err != nil {
		return err
	}
	if m.Type != wire.Welcome {
		return errors.New("the signal server did not begin with a welcome")
	}
	// An older server has ignored the request, and taken a game for a room.
	if m.Room.IsZero() && (hello.InGame() || hello.Request.Listed || len(hello.Request.Properties) > 0) {
		return &Refusal{Code: ErrVersion, Reason: "it is " + tooOld}
	}
	c.client.heard(m)
	c.helpers.Go(c.sendChanges)
	if backsOff {
		c.helpers.Go(func() { c.client.guard.learn(c.ended) })
	}
	welcome := Welcome{ICEServers: iceServers(m.ICE)}
	for _, member := range m.Members {
		welcome.Members = append(welcome.Members, transport.Peer(member))
	}
	welcomed <- welcome

	patience := wire.MissedPings * time.Duration(m.PingMillis) * time.Millisecond
	watchdog := time.AfterFunc(patience, func() {
		c.fail(fmt.Errorf("lost the signal server: silent for %v", patience))
	})
	defer watchdog.Stop()
	for {
		if m, err = c.next(); err != nil {
			return err
		}
		watchdog.Reset(patience)
		c.client.heard(m)
		c.handle(m)
	}
}

func (c *Conn) handle(m wire.Message) {
	switch m.Type {
	case wire.Ping:
		// A broken socket shows in the next read, after any refusal still in it.
		_ = c.write(wire.Message{Type: wire.Pong, ID: m.ID})
	case wire.Joined:
		c.deliver(Event{Kind: Joined, Peer: transport.Peer(m.Peer)})
	case wire.Left:
		c.deliver(Event{Kind: Left, Peer: transport.Peer(m.Peer)})
	case wire.Signal:
		c.deliver(Event{Kind: Signal, Peer: transport.Peer(m.Peer), Payload: m.Payload})
	case wire.Renewed:
		c.deliver(Event{Kind: Renewed, ICEServers: iceServers(m.ICE)})
	}
}

func (c *Conn) deliver(event Event) {
	if c.ended.Err() != nil {
		return
	}
	select {
	case c.events <- event:
	case <-c.ended.Done():
	}
}

func iceServers(encoded []wire.ICEServer) []ICEServer {
	var servers []ICEServer
	for _, server := range encoded {
		servers = append(servers, ICEServer(server))
	}
	return servers
}
