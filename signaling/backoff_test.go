package signaling

import (
	"context"
	"errors"
	"net/http"
	"testing"
	"testing/synctest"
	"time"
)

// socketsOpenedInAnOutage redials once a second for a minute.
func socketsOpenedInAnOutage(ctx context.Context, g *backoffGuard) (sockets int) {
	for range 60 {
		_ = g.around(ctx, func() error {
			sockets++
			return errors.New("refused")
		})
		time.Sleep(time.Second)
	}
	return sockets
}

func TestAnOutageCostsABrowserOneFailedSocket(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		status := http.StatusNoContent
		g := &backoffGuard{ping: func(context.Context) int { return status }}
		g.learn(t.Context())
		status = 0
		if got := socketsOpenedInAnOutage(t.Context(), g); got != 1 {
			t.Errorf("%d sockets failed", got)
		}
		status = http.StatusNoContent
		if err := g.around(t.Context(), func() error { return nil }); err != nil {
			t.Errorf("the server is back, but: %v", err)
		}

		status = http.StatusNotFound // It is replaced by an older one.
		socketsOpenedInAnOutage(t.Context(), g)
		time.Sleep(backoffMemory)
		if err := g.around(t.Context(), func() error { return nil }); err != nil {
			t.Errorf("it waits for a ping for good: %v", err)
		}
	})
}

func TestAPageThatMayNotPingStillRedials(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := &backoffGuard{ping: func(context.Context) int { return 0 }}
		g.learn(t.Context())
		if got := socketsOpenedInAnOutage(t.Context(), g); got != 60 {
			t.Errorf("%d of 60 sockets were tried", got)
		}
	})
}

func TestABrowserLearnsThatTheServerIsDraining(t *testing.T) {
	g := &backoffGuard{ping: func(context.Context) int { return http.StatusServiceUnavailable }}
	for range 2 {
		if err := g.around(t.Context(), func() error { return errors.New("code 1006") }); !errors.Is(err, ErrUnavailable) {
			t.Error(err)
		}
	}
}
