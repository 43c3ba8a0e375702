// Package server is the signal server: WebSocket rooms in which peers find each
// other. It carries no game traffic and decides nothing about a game.
//
// A [Server] is an http.Handler that a program can embed. The signal command
// adds TLS, metrics, a TURN server and NATS to it.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/internal/wire"
)

// Config sets up a Server. The zero value admits anyone, within DefaultLimits.
type Config struct {
	// Secret, if set, admits only peers with a token that it signed. See NewToken.
	Secret []byte
	// Origins, if set, admits only web pages whose origin matches one of these
	// path.Match patterns, such as https://*.example.org. Programs that send no
	// Origin header are unaffected.
	Origins []string
	// Proxies are the networks whose X-Forwarded-For header is believed.
	Proxies []netip.Prefix
	// ICEServers, if set, returns the STUN and TURN servers for an admitted
	// peer, with credentials that last until expiry. The user is an opaque name
	// for its room or game and its name, to count quotas by. It is called from many
	// goroutines and must not block.
	ICEServers func(user string, expiry time.Time) []signaling.ICEServer
	// CredentialLifetime is an hour by default. Credentials are renewed when
	// half of it has passed.
	CredentialLifetime time.Duration
	// PingInterval is 2 s by default. Three intervals of silence end a connection.
	PingInterval time.Duration
	// Bus, if set, shares the rooms with the other servers on it.
	Bus    Bus
	Limits Limits
	// Log never receives a token or a credential. Nil logs nothing.
	Log *slog.Logger
}

func (c Config) withDefaults() (Config, error) {
	if c.Secret != nil {
		if err := checkSecret(c.Secret); err != nil {
			return c, err
		}
	}
	for _, pattern := range c.Origins {
		// An origin has no path, so a pattern with one would match nothing.
		_, host, _ := strings.Cut(pattern, "://")
		if _, err := path.Match(pattern, ""); err != nil || host == "" || strings.Contains(host, "/") {
			return c, fmt.Errorf("the origin %q is not of the form https://example.org or https://*.example.org", pattern)
		}
	}
	c.Log = cmp.Or(c.Log, slog.New(slog.DiscardHandler))
	c.PingInterval = cmp.Or(c.PingInterval, defaultPingInterval)
	c.CredentialLifetime = cmp.Or(c.CredentialLifetime, defaultCredentialLifetime)
	if c.PingInterval < time.Millisecond || c.PingInterval > time.Hour {
		return c, fmt.Errorf("the ping interval %v is not between 1ms and 1h", c.PingInterval)
	}
	// Renewals go out with pings.
	if c.CredentialLifetime < max(time.Second, 2*c.PingInterval) {
		return c, fmt.Errorf("the credential lifetime %v is under 1s, or under twice the ping interval of %v", c.CredentialLifetime, c.PingInterval)
	}
	var err error
	c.Limits, err = c.Limits.withDefaults()
	return c, err
}

// Server serves a room at every path: /garage is the room "garage". To a peer
// that asks for a match or brings a code, the path is a game with many rooms.
type Server struct {
	config   Config
	gate     *gate
	hub      *hub
	counters counters
	// excessLines paces the log of connections that the gate refused.
	excessLines   *rate.Limiter
	proxyWarnings sync.Map // those that have been logged

	mu       sync.Mutex // orders running.Add before running.Wait
	running  sync.WaitGroup
	draining context.Context
	drain    context.CancelFunc
}

// New returns a server, which the caller must Close.
func New(config Config) (*Server, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, err
	}
	s := &Server{config: config, gate: newGate(config.Limits), excessLines: rate.NewLimiter(excessLinesPerSecond, 1)}
	if s.hub, err = newHub(config); err != nil {
		return nil, err
	}
	s.draining, s.drain = context.WithCancel(context.Background())
	return s, nil
}

// Close tells every peer that the server is going, and gives them a second to
// hang up. Their games go on. Later connections get HTTP 503.
func (s *Server) Close() error {
	s.mu.Lock()
	s.drain()
	s.mu.Unlock()
	s.running.Wait()
	s.hub.close()
	return nil
}

// ServeHTTP admits a peer to a room, or lists the open ones. See [Handles].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if isQuestion(r) {
		s.answer(w, r)
		return
	}
	if !s.begin() {
		http.Error(w, errDraining.Reason, http.StatusServiceUnavailable)
		return
	}
	s.checkProxy(r)
	address := clientAddress(r, s.config.Proxies)
	release, refusal := s.gate.enter(address, time.Now())
	if release == nil {
		s.running.Done()
		s.counters.refuse(refusal.Code)
		http.Error(w, refusal.Reason, http.StatusTooManyRequests)
		return
	}
	finish := func() {
		release()
		s.running.Done()
	}

	c := newConn(s, address)
	if err := c.accept(w, r); err != nil {
		finish()
		return
	}
	if refusal == nil {
		refusal = s.identify(c, r)
	} else {
		// No limit holds these back, so a line for each could fill a disk.
		c.unlogged = !s.excessLines.Allow()
	}
	// Returning lets net/http free the request, which outweighs the connection.
	go func() {
		defer finish()
		c.serve(refusal)
	}()
}

func (s *Server) begin() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.draining.Err() != nil {
		return false
	}
	s.running.Add(1)
	return true
}

// identify finds who is asking for which room, and whether they may.
func (s *Server) identify(c *conn, r *http.Request) *signaling.Refusal {
	if refusal := s.checkOrigin(r); refusal != nil {
		return refusal
	}
	hello, err := wire.ParseHello(strings.Join(r.Header.Values("Sec-WebSocket-Protocol"), ","))
	if errors.Is(err, wire.ErrVersion) {
		return refusef(signaling.ErrVersion, "%v", err)
	}
	if err = cmp.Or(err, wire.CheckName("room", pathOf(r))); err != nil {
		return refusef(signaling.ErrBadRequest, "%v", err)
	}
	c.path, c.peer, c.hello = strings.Clone(pathOf(r)), hello.Peer(), wire.Hello{Request: hello.Request, Return: hello.Return}
	if s.config.Secret != nil {
		if err := authorise(s.config.Secret, c.path, hello, time.Now()); err != nil {
			return refusef(signaling.ErrToken, "%v", err)
		}
	}
	if code := hello.Request.Code; code != "" && !s.hub.isPublic(c.path, code) {
		return s.gate.tryCode(c.address, time.Now())
	}
	return nil
}

// pathOf returns the name of the room or game that a request is for.
func pathOf(r *http.Request) string { return strings.Trim(r.URL.Path, "/") }

func (s *Server) checkOrigin(r *http.Request) *signaling.Refusal {
	origin := r.Header.Get("Origin")
	matches := func(pattern string) bool {
		ok, _ := path.Match(strings.ToLower(pattern), strings.ToLower(origin)) // The patterns have been checked.
		return ok
	}
	if origin == "" || len(s.config.Origins) == 0 || slices.ContainsFunc(s.config.Origins, matches) {
		return nil
	}
	return refusef(signaling.ErrOrigin, "pages from the origin %.100q are not allowed here", origin)
}

var errDraining = refusef(signaling.ErrDraining, "the server is shutting down")

func refusef(code signaling.Code, format string, args ...any) *signaling.Refusal {
	return &signaling.Refusal{Code: code, Reason: fmt.Sprintf(format, args...)}
}
