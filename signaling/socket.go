//go:build !js

package signaling

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"github.com/baton/baton/signaling/internal/wire"
)

// TCP waits a whole second before it repeats a lost SYN, and on a link with 10%
// loss one connection in five loses either that or the answer. Starting a few
// more attempts meanwhile gets a player in sooner.
const (
	hedgeDelay    = 250 * time.Millisecond
	hedgeAttempts = 4
)

// socket is a WebSocket that carries text.
type socket struct{ conn *websocket.Conn }

func dialSocket(ctx context.Context, client *http.Client, url string, subprotocols []string) (*socket, error) {
	client, release := directClient(ctx, client)
	defer release()
	//nolint:bodyclose // The websocket package owns the body.
	conn, response, err := websocket.Dial(ctx, url, &websocket.DialOptions{Subprotocols: subprotocols, HTTPClient: client})
	if err == nil {
		conn.SetReadLimit(wire.MaxServerMessage)
		return &socket{conn}, nil
	}
	if response != nil && response.StatusCode == http.StatusUpgradeRequired {
		return nil, errors.New("it answered with HTTP 426, as when a proxy before it drops the Upgrade header")
	}
	if response != nil && response.StatusCode != http.StatusSwitchingProtocols {
		return nil, cmp.Or(unavailable(response.StatusCode), fmt.Errorf("it answered with HTTP %s instead of a WebSocket", response.Status))
	}
	if cause, ok := errors.AsType[*net.OpError](err); ok {
		return nil, cause
	}
	return nil, err
}

// directClient returns the given client, or a default one, set to follow no
// redirect: that would hand the token to wherever it points.
func directClient(ctx context.Context, client *http.Client) (_ *http.Client, release func()) {
	release = func() {}
	if client == nil {
		client = hedgingClient(ctx)
		release = client.CloseIdleConnections
	}
	direct := *client
	direct.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &direct, release
}

func hedgingClient(ctx context.Context) *http.Client {
	return &http.Client{
		Transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment,
			// The context that net/http passes here outlives the request.
			DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
				return hedge(ctx, func(ctx context.Context) (net.Conn, error) {
					return new(net.Dialer).DialContext(ctx, network, address)
				})
			},
		},
	}
}

// hedge starts overlapping attempts to connect, and returns the first outcome.
func hedge(ctx context.Context, connect func(context.Context) (net.Conn, error)) (net.Conn, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	type outcome struct {
		conn net.Conn
		err  error
	}
	first, decided := make(chan outcome), make(chan struct{})
	defer close(decided)
	for attempts := 1; ; attempts++ {
		go func() {
			conn, err := connect(ctx)
			select {
			case first <- outcome{conn, err}:
			case <-decided:
				if err == nil {
					conn.Close()
				}
			}
		}()
		var again <-chan time.Time
		if attempts < hedgeAttempts {
			again = time.After(hedgeDelay)
		}
		select {
		case result := <-first:
			return result.conn, result.err
		case <-again:
		}
	}
}

func (s *socket) read() ([]byte, error) {
	_, text, err := s.conn.Read(context.Background())
	return text, err
}

func (s *socket) write(text []byte) error {
	return s.conn.Write(context.Background(), websocket.MessageText, text)
}

// hangUp drops the socket without waiting for the other end.
func (s *socket) hangUp() { _ = s.conn.CloseNow() }
