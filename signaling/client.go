// Package signaling is the client of the signal server, which introduces the
// peers of a room to each other and relays their offers and candidates.
//
// A [Request] finds a room by quick match or by its code, and [ListRooms] lists
// the open ones.
//
// A [Client] is one peer's identity, and a [Conn] one connection under it.
// Reconnecting is the caller's job: call [Client.Dial] again. Games use
// package mesh, which does all that. The server is in package server.
package signaling

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/baton/baton/signaling/internal/wire"
	"github.com/baton/baton/transport"
)

// ICEServer is a STUN or TURN server, with the credentials for it.
type ICEServer struct {
	URLs       []string
	Username   string
	Credential string
}

// Welcome is the room as a peer finds it.
type Welcome struct {
	// Members are the other peers, oldest connection first. Of two peers that
	// join at once, one finds the other here and the other gets a Joined event.
	Members    []transport.Peer
	ICEServers []ICEServer
}

// Client is one peer's identity in one room. It is safe for concurrent use.
type Client struct {
	// HTTPClient, if set before Dial, makes the connections: for a private
	// certificate authority, say. Redirects are never followed. Browsers ignore it.
	HTTPClient *http.Client
	// Request, if set before the first Dial, finds a room. Once a Dial has
	// succeeded, later ones return to that room, even if it has closed or the
	// server has restarted.
	Request Request

	url   *url.URL
	path  string
	self  transport.Peer
	guard backoffGuard

	mu       sync.Mutex
	hello    wire.Hello
	settings wire.Settings // the room's
	peers    int           // in the room, this one included
	// change is what has been asked up to changeID, and not confirmed.
	change                wire.Change
	changeID, confirmedID uint32
	changed               chan struct{} // closed and replaced when changeID goes up
}

// NewClient prepares to join the room at a URL such as
// wss://example.org/garage. The token may be empty if the server needs none.
// It has to be valid only at the first Dial: from then on the server keeps the
// client supplied with a pass, so a long game can still reconnect.
func NewClient(roomURL, name, token string) (*Client, error) {
	parsed, err := parseURL(roomURL)
	if err != nil {
		return nil, err
	}
	path := strings.Trim(parsed.Path, "/")
	if path == "" {
		return nil, fmt.Errorf("the URL %q names no room: add one, as in %s://%s/garage", roomURL, parsed.Scheme, parsed.Host)
	}
	hello := wire.Hello{Version: wire.Version, Name: name, Token: token, Secret: make([]byte, wire.SecretSize)}
	rand.Read(hello.Secret)
	if err := hello.Check(); err != nil {
		return nil, err
	}
	c := &Client{url: parsed, path: path, self: transport.Peer(hello.Peer()), hello: hello, changed: make(chan struct{})}
	c.guard.ping = c.ping
	return c, nil
}

func parseURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Host == "" || parsed.Scheme != "ws" && parsed.Scheme != "wss" {
		return nil, fmt.Errorf("the room URL %q is not of the form ws://HOST:PORT/ROOM or wss://HOST/ROOM", text)
	}
	return parsed, nil
}

// Self returns the peer that this client is. Its Instance is derived from a
// secret that only this Client holds, so nobody else can connect as it.
func (c *Client) Self() transport.Peer { return c.self }

// Dial enters the room, in place of this client's earlier connection if the
// server still has one. The context bounds only the dialling. If the server
// says no, the error is a *[Refusal].
func (c *Client) Dial(ctx context.Context) (*Conn, Welcome, error) {
	hello := c.nextHello()
	if err := hello.Request.Check(); err != nil {
		return nil, Welcome{}, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, dialTimeout, errNoAnswer)
	defer cancel()

	conn, welcome, err := c.dial(ctx, hello)
	if _, refused := errors.AsType[*Refusal](err); err == nil || refused {
		return conn, welcome, err
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	return nil, Welcome{}, fmt.Errorf("cannot reach the signal server at %s: %w", c.url.Host, err)
}

var errNoAnswer = fmt.Errorf("no answer in %v", dialTimeout)

func (c *Client) dial(ctx context.Context, hello wire.Hello) (*Conn, Welcome, error) {
	socket, err := c.openSocket(ctx, hello)
	if err != nil {
		return nil, Welcome{}, err
	}
	conn, welcomed := open(c, socket, hello)
	select {
	case welcome := <-welcomed:
		return conn, welcome, nil
	case <-conn.ended.Done():
	case <-ctx.Done():
		conn.fail(context.Cause(ctx))
	}
	return nil, Welcome{}, context.Cause(conn.ended)
}

func (c *Client) openSocket(ctx context.Context, hello wire.Hello) (s *socket, err error) {
	if !backsOff {
		return dialSocket(ctx, c.HTTPClient, c.url.String(), hello.Subprotocols())
	}
	err = c.guard.around(ctx, func() error {
		s, err = dialSocket(ctx, c.HTTPClient, c.url.String(), hello.Subprotocols())
		return err
	})
	return s, err
}

func (c *Client) ping(ctx context.Context) int {
	status, _, _ := fetch(ctx, c.HTTPClient, httpURL(c.url, url.Values{wire.QueryPing: {""}}), "")
	return status
}
