package signaling

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"
	"time"
)

// backoffGuard keeps a browser from opening WebSockets that would fail. Firefox
// delays each by half as much again as the last that failed, up to a minute, so
// a page that redials through an outage would come back that much later.
// Plain requests have no such delay: after a failure, one of them goes first.
type backoffGuard struct {
	// ping returns the HTTP status of a plain request to the server, or 0.
	ping func(context.Context) int

	mu sync.Mutex
	// pingWorks is false for an older server, and if the page's policy forbids it.
	pingWorks bool
	failed    time.Time // when the last WebSocket did, unless one has opened since
}

var errNoPing = errors.New("it does not answer")

// around opens a WebSocket, unless that is bound to fail.
func (g *backoffGuard) around(ctx context.Context, open func() error) error {
	g.mu.Lock()
	guarded := g.pingWorks && time.Since(g.failed) < backoffMemory
	g.mu.Unlock()
	if guarded {
		if status := g.ping(ctx); status != http.StatusNoContent {
			return cmp.Or(unavailable(status), errNoPing)
		}
	}

	err, failed := open(), time.Time{}
	if err != nil {
		// A page is not told the HTTP status of a handshake.
		err, failed = cmp.Or(unavailable(g.ping(ctx)), err), time.Now()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.failed = failed
	return err
}

// learn finds out whether pings work, at a time when the server is known to be up.
func (g *backoffGuard) learn(ctx context.Context) {
	if status := g.ping(ctx); status == http.StatusNoContent {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.pingWorks = true
	}
}
