//go:build !js

package signaling

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"

	"github.com/baton/baton/signaling/internal/wire"
	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestBadArguments(t *testing.T) {
	for _, c := range []struct{ url, name, token, says string }{
		{"signal.test/yard", "a", "", "ws://HOST:PORT/ROOM"},
		{"http://signal.test/yard", "a", "", "ws://HOST:PORT/ROOM"},
		{"ws://signal.test/", "a", "", "names no room"},
		{"ws://signal.test/yard", "", "", "name is empty"},
		{"ws://signal.test/yard", "\xff", "", "UTF-8"},
		{"ws://signal.test/yard", strings.Repeat("a", wire.MaxName+1), "", "over the limit"},
		{"ws://signal.test/yard", "a", strings.Repeat("t", 1<<13), "token"},
	} {
		if _, err := NewClient(c.url, c.name, c.token); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("got %v, want %q", err, c.says)
		}
	}
}

// saying is a server that sends some messages and then only listens.
func saying(messages ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		socket, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		for _, message := range messages {
			_ = socket.Write(r.Context(), websocket.MessageText, []byte(message))
		}
		_, _, _ = socket.Read(context.Background())
		_ = socket.CloseNow()
	}
}

func dialFake(ctx context.Context, t *testing.T, handler http.Handler) error {
	t.Helper()
	fake := httptest.NewServer(handler)
	defer fake.Close()
	client, err := NewClient("ws://"+fake.Listener.Addr().String()+"/yard", "a", "")
	if err != nil {
		t.Fatal(err)
	}
	_, _, err = client.Dial(ctx)
	return err
}

func TestDialNamesWhatIsWrongWithAServer(t *testing.T) {
	for says, handler := range map[string]http.Handler{
		"HTTP 404":         http.NotFoundHandler(),
		"HTTP 302":         http.RedirectHandler("/elsewhere", http.StatusFound),
		"malformed":        saying("hello"),
		"no ping interval": saying(`{"type":"welcome"}`),
		"did not begin":    saying(`{"type":"ping"}`),
		"too big":          saying(strings.Repeat(" ", 1<<20)),
		"refused: because": saying(`{"type":"refused","code":"new","reason":"because"}`),
	} {
		if err := dialFake(t.Context(), t, handler); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestARedirectNeverGetsTheToken(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another server was sent %q", r.Header.Get("Sec-WebSocket-Protocol"))
	}))
	defer elsewhere.Close()
	fake := httptest.NewServer(http.RedirectHandler(elsewhere.URL, http.StatusFound))
	defer fake.Close()
	for _, own := range []*http.Client{nil, fake.Client()} {
		client, err := NewClient("ws://"+fake.Listener.Addr().String()+"/yard", "a", "token")
		if err != nil {
			t.Fatal(err)
		}
		client.HTTPClient = own
		if _, _, err := client.Dial(t.Context()); err == nil || !strings.Contains(err.Error(), "HTTP 302") {
			t.Errorf("got %v", err)
		}
	}
}

func TestDialGivesUpWithItsContext(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := dialFake(ctx, t, saying()); !errors.Is(err, context.DeadlineExceeded) {
		t.Error(err)
	}
}

func TestALostSYNCostsOneHedgeDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var attempts atomic.Int32
		slow, slowEnd := net.Pipe()
		quick, _ := net.Pipe()
		start := time.Now()
		got, err := hedge(t.Context(), func(context.Context) (net.Conn, error) {
			if attempts.Add(1) > 1 {
				return quick, nil
			}
			time.Sleep(time.Second)
			return slow, nil
		})
		if got != quick || err != nil || time.Since(start) != hedgeDelay {
			t.Errorf("after %v: %v", time.Since(start), err)
		}
		if _, err := slowEnd.Read(make([]byte, 1)); !errors.Is(err, io.EOF) {
			t.Errorf("the loser was not closed: %v", err)
		}
	})
}

func TestAProxyWithNoServerIsUnavailable(t *testing.T) {
	for status, want := range map[int]bool{500: false, 502: true, 503: true, 504: true, 505: false} {
		err := dialFake(t.Context(), t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		if errors.Is(err, ErrUnavailable) != want {
			t.Errorf("HTTP %d: %v", status, err)
		}
	}
}

func TestAnOlderServerIsNotTakenToHaveMatched(t *testing.T) {
	old := httptest.NewServer(saying(`{"type":"welcome","ping_ms":2000}`))
	defer old.Close()
	url := "ws://" + old.Listener.Addr().String() + "/kart"
	if _, err := ListRooms(t.Context(), url, ListOptions{}); err == nil || !strings.Contains(err.Error(), "older") {
		t.Errorf("listing: %v", err)
	}
	client, err := NewClient(url, "a", "")
	if err != nil {
		t.Fatal(err)
	}
	client.Request.Match = 3
	if _, _, err := client.Dial(t.Context()); !errors.Is(err, ErrVersion) {
		t.Errorf("matching: %v", err)
	}
	client.Request.Match = 0
	conn, _, err := client.Dial(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if err := client.ChangeRoom(Change{Closed: new(true)}); err == nil || client.Room().Name != "kart" {
		t.Errorf("closing %+v: %v", client.Room(), err)
	}
}
