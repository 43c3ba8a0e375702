package server

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"log/slog"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/time/rate"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/internal/wire"
)

// conn is one client's connection. Other goroutines may call send, ping and
// refuse, none of which waits.
type conn struct {
	server    *Server
	socket    *websocket.Conn
	address   netip.Addr
	path      string     // the room or game in its URL
	hello     wire.Hello // without its secrets
	code      string     // of its room, in a game
	peer      wire.Peer
	outbox    outbox
	allowance *rate.Limiter // of messages
	unlogged  bool

	alive   context.Context // ending it drops the socket
	hangUp  context.CancelCauseFunc
	refusal atomic.Pointer[signaling.Refusal]
	pings   atomic.Uint32 // the ID of the last ping
	quiet   atomic.Int32  // pings since the client was last heard

	mu      sync.Mutex
	ticker  *time.Timer
	renewAt time.Time
}

var (
	errBye    = errors.New("said goodbye")
	errSilent = errors.New("stopped answering")
	errSlow   = errors.New("stopped reading")
)

func newConn(s *Server, address netip.Addr) *conn {
	c := &conn{server: s, address: address}
	c.alive, c.hangUp = context.WithCancelCause(context.Background())
	return c
}

// serve runs the connection to its end. With a refusal, it only delivers that.
func (c *conn) serve(refusal *signaling.Refusal) {
	defer context.AfterFunc(c.server.draining, func() { c.refuse(errDraining) })()
	// Watching the context once is cheaper than passing it to every read.
	context.AfterFunc(c.alive, func() { _ = c.socket.CloseNow() })

	if refusal == nil {
		refusal = c.attend()
	}
	if refusal != nil {
		c.refuse(refusal)
	}
	if refusal := c.refusal.Load(); refusal != nil {
		c.log("refused", "code", string(refusal.Code), "reason", refusal.Reason)
		c.linger()
	}
	c.hangUp(nil)
	_ = c.socket.CloseNow()
	c.outbox.seal(nil)
	c.outbox.writer.Wait()
}

// attend keeps the peer in its room for as long as it stays and behaves.
func (c *conn) attend() *signaling.Refusal {
	s := c.server
	welcome := c.credentials(wire.Welcome, time.Now())
	welcome.PingMillis = uint32(s.config.PingInterval.Milliseconds())
	seat, refusal := s.hub.join(c, welcome)
	if refusal != nil {
		return refusal
	}
	s.counters.joins.Add(1)
	c.log("joined")

	c.mu.Lock()
	c.ticker = time.AfterFunc(s.config.PingInterval, c.tick)
	c.mu.Unlock()

	err := c.read(seat)
	if sent := c.refusal.Load(); sent != nil {
		err = sent // The client hung up because it was told to.
	} else if c.alive.Err() != nil {
		err = context.Cause(c.alive)
	}
	c.log("left", "cause", err)
	s.hub.leave(seat, !errors.Is(err, errBye))
	refusal, _ = errors.AsType[*signaling.Refusal](err)
	return refusal
}

func (c *conn) read(seat *seat) error {
	s := c.server
	for c.refusal.Load() == nil {
		text, err := c.next()
		if err != nil {
			return err
		}
		c.quiet.Store(0)
		if allowed := c.spend(c.allowance, 1+len(text)/messageUnit); !allowed {
			break
		}
		m, err := wire.Decode(text)
		if err != nil {
			return refusef(signaling.ErrBadRequest, "%.200v", err)
		}
		switch m.Type {
		case wire.Signal:
			s.counters.signals.Add(1)
			s.hub.relay(seat, m.Peer, m.Payload)
		case wire.Pong:
			s.hub.pong(seat, m.ID)
		case wire.Alter:
			if allowed := c.spend(c.allowance, alterCost-1); allowed {
				s.hub.alter(seat, m.Change, m.ID)
			}
		case wire.Bye:
			return errBye
		}
	}
	return c.refusal.Load()
}

func (c *conn) next() ([]byte, error) {
	_, message, err := c.socket.Reader(context.Background())
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(message, wire.MaxClientMessage+1))
	if len(text) > wire.MaxClientMessage {
		c.refuse(refusef(signaling.ErrBadRequest, "a message is over the size limit of %d bytes", wire.MaxClientMessage))
		_, _ = io.Copy(io.Discard, message) // The refusal has set a deadline.
		return nil, c.refusal.Load()
	}
	return text, err
}

// linger lets the client hang up first. Closing on it with input unread would
// reset the connection, and could destroy the refusal on its way.
func (c *conn) linger() {
	for {
		_, message, err := c.socket.Reader(context.Background())
		if err == nil {
			_, err = io.Copy(io.Discard, message)
		}
		if err != nil {
			return
		}
	}
}

// tick runs every ping interval. The server does the pinging because a browser
// slows the timers of a hidden tab, but not its answers.
func (c *conn) tick() {
	if c.alive.Err() != nil {
		return
	}
	if c.quiet.Add(1) > wire.MissedPings {
		c.server.counters.silent.Add(1)
		c.hangUp(errSilent)
		return
	}
	c.ping()

	c.mu.Lock()
	defer c.mu.Unlock()
	if now := time.Now(); now.After(c.renewAt) {
		c.send(c.credentials(wire.Renewed, now).Encode())
	}
	c.ticker.Reset(c.server.config.PingInterval)
}

// credentials returns a message with fresh ones, and schedules their renewal.
func (c *conn) credentials(kind wire.Type, now time.Time) wire.Message {
	config := &c.server.config
	c.renewAt = now.Add(min(config.CredentialLifetime, passLifetime) / 2)
	m := wire.Message{Type: kind}
	if config.Secret != nil {
		m.Pass = newPass(config.Secret, c.path, c.peer, now)
	}
	if config.ICEServers != nil {
		for _, server := range config.ICEServers(c.user(), now.Add(config.CredentialLifetime)) {
			m.ICE = append(m.ICE, wire.ICEServer(server))
		}
	}
	return m
}

// user names the peer to TURN servers. It leaves out the instance and the room
// within a game, which a client picks, so that one token has one quota.
func (c *conn) user() string {
	sum := sha256.Sum256([]byte(c.path + "\x00" + c.peer.Name))
	return hex.EncodeToString(sum[:12])
}

// ping sends a ping and returns its ID.
func (c *conn) ping() uint32 {
	id := c.pings.Add(1)
	c.send(wire.Message{Type: wire.Ping, ID: id}.Encode())
	return id
}

func (c *conn) send(message []byte) {
	if !c.outbox.push(message) {
		c.server.counters.slow.Add(1)
		c.hangUp(errSlow)
	}
}

// refuse tells the client why its connection ends, and ends it soon after.
func (c *conn) refuse(refusal *signaling.Refusal) {
	if !c.refusal.CompareAndSwap(nil, refusal) {
		return
	}
	c.outbox.seal(wire.Message{Type: wire.Refused, Code: string(refusal.Code), Reason: refusal.Reason}.Encode())
	c.server.counters.refuse(refusal.Code)
	time.AfterFunc(lingerTimeout, func() { c.hangUp(refusal) })
}

func (c *conn) log(event string, details ...any) {
	if log := c.server.config.Log; !c.unlogged && log.Enabled(context.Background(), slog.LevelInfo) {
		if c.code != "" {
			details = append(details, "room_code", c.code)
		}
		log.Info(event, append([]any{"room", c.path, "peer", c.peer.Name, "address", c.address}, details...)...)
	}
}
