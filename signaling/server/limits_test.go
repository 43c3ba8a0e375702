package server

import (
	"errors"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/internal/wire"
	"github.com/baton/baton/transport"
)

func TestEachLimitRefusesAndThenAdmitsAgain(t *testing.T) {
	for says, c := range map[string]struct {
		limits Limits
		room   string
		code   signaling.Code
	}{
		"full at 2 peers":        {Limits{PeersPerRoom: 2}, "yard", signaling.ErrRoomFull},
		"full at 1 rooms":        {Limits{Rooms: 1}, "garage", signaling.ErrServerFull},
		"full at 2 connections":  {Limits{Connections: 2}, "yard", signaling.ErrServerFull},
		"limit of 2 connections": {Limits{ConnectionsPerAddress: 2}, "yard", signaling.ErrRate},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t, Config{Limits: c.limits})
			a, b, late := s.join("yard", "a"), s.join("yard", "b"), newClient(c.room, "c", "")
			if refusal := s.refuses(late, c.code); !strings.Contains(refusal.Reason, says) || !refusal.Temporary() {
				t.Errorf("got %q, want a temporary %q", refusal.Reason, says)
			}
			a.Close()
			b.Close()
			time.Sleep(time.Second)
			s.admits(late)
			if got := s.Stats().Refusals[c.code]; got != 1 {
				t.Errorf("%s: counted %d refusals", says, got)
			}
		})
	}
}

func TestJoinRate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{Limits: Limits{ConnectionsPerAddress: 2, JoinsPerSecond: 1}})
		for range 4 {
			s.join("yard", "a").Close()
			synctest.Wait()
		}
		s.refuses(newClient("yard", "a", ""), signaling.ErrRate)
		time.Sleep(time.Second)
		s.join("yard", "a")
	})
}

func TestTheLargestLimitsMeanNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const most = math.MaxInt
		s := newSite(t, Config{Limits: Limits{Rooms: most, Connections: most, ConnectionsPerAddress: most, JoinsPerSecond: most, MessagesPerSecond: most}})
		a, b := s.join("yard", "a"), s.join("yard", "b")
		for range 100 {
			a.tell(t, b.self, "offer")
		}
		if got := len(b.take()); got != 100 {
			t.Errorf("%d of 100 arrived: %v", got, a.ended())
		}
	})
}

func TestAnAddressOverItsLimitDoesNotFillTheLog(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		s := newSite(t, Config{Limits: Limits{ConnectionsPerAddress: 1}, Log: slog.New(slog.NewTextHandler(&log, nil))})
		s.join("yard", "a")
		for range 50 {
			s.refuses(newClient("yard", "b", ""), signaling.ErrRate)
			time.Sleep(30 * time.Millisecond)
		}
		if lines, counted := strings.Count(log.String(), "code=rate"), s.Stats().Refusals[signaling.ErrRate]; lines != 2 || counted != 50 {
			t.Errorf("in 1.5 s, %d refusals were logged and %d counted", lines, counted)
		}
	})
}

func TestAFlooderIsCutOffAndItsTargetIsNot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		target, flooder := s.join("yard", "a"), s.join("yard", "b")
		for range 1000 {
			_ = flooder.Send(target.self, make([]byte, signaling.MaxPayload))
		}
		if err := flooder.ended(); !errors.Is(err, signaling.ErrRate) || target.ended() != nil {
			t.Errorf("the flooder ended with %v and its target with %v", err, target.ended())
		}
	})
}

func TestASlowReaderHoldsNobodyUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{Limits: Limits{MessagesPerSecond: 10_000}})
		a, b := s.join("yard", "a"), s.join("yard", "b")
		hello := helloFrom("slow")
		s.raw("yard", hello.Subprotocols(), nil)
		slow := &guest{self: transport.Peer(hello.Peer())}
		b.hears(t, joined(slow))

		start := time.Now()
		for range maxQueuedBytes / signaling.MaxPayload {
			a.tell(t, slow.self, strings.Repeat("x", signaling.MaxPayload))
		}
		b.hears(t, left(slow))
		a.tell(t, b.self, "still here")
		b.hears(t, said(a, "still here"))
		if time.Since(start) > 0 || s.Stats().Slow != 1 {
			t.Errorf("after %v: %+v", time.Since(start), s.Stats())
		}
	})
}

func TestABadMessageEndsOnlyItsConnection(t *testing.T) {
	for says, text := range map[string]string{
		"malformed":   `{"type":`,
		"no type":     `{}`,
		"no instance": `{"type":"signal"}`,
		"size limit":  strings.Repeat(" ", 1<<20),
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t, Config{})
			a := s.join("yard", "a")
			socket := s.raw("yard", helloFrom("b").Subprotocols(), nil)
			socket.read()
			socket.write([]byte(`{"type":"from the future"}`))
			socket.write([]byte(text))
			if m := socket.read(); m.Code != string(signaling.ErrBadRequest) || !strings.Contains(m.Reason, says) || a.ended() != nil {
				t.Errorf("got %+v, want %q", m, says)
			}
		})
	}
}

// A browser can read these, since they come as messages after the handshake.
func TestHandshakes(t *testing.T) {
	hello, future := helloFrom("a").Subprotocols(), wire.Hello{Version: 2}.Subprotocols()
	for _, c := range []struct {
		room, origin string
		subprotocols []string
		code         signaling.Code
	}{
		{"yard", "https://Play.example.org", hello, ""},
		{"yard", "", hello, ""},
		{"yard", "https://example.org.other.test", hello, signaling.ErrOrigin},
		{"yard", "http://play.example.org", hello, signaling.ErrOrigin},
		{"yard", "null", hello, signaling.ErrOrigin},
		{"yard", "", future, signaling.ErrVersion},
		{"yard", "", hello[:1], signaling.ErrBadRequest},
		{"yard", "", helloFrom("two\nlines").Subprotocols(), signaling.ErrBadRequest},
		{"", "", hello, signaling.ErrBadRequest},
		{strings.Repeat("r", wire.MaxName+1), "", hello, signaling.ErrBadRequest},
	} {
		synctest.Test(t, func(t *testing.T) {
			s := newSite(t, Config{Origins: []string{"https://*.example.org"}})
			socket := s.raw(c.room, c.subprotocols, http.Header{"Origin": {c.origin}})
			if m := socket.read(); m.Code != string(c.code) || socket.Subprotocol() != wire.Subprotocol {
				t.Errorf("%+v: got %+v", c, m)
			}
		})
	}
}

func TestConnectionsThatNeverAskAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{Limits: Limits{ConnectionsPerAddress: 1}})
		first, start := s.connect(), time.Now()
		for range maxRefusing {
			s.connect()
		}
		if must(io.ReadAll(s.connect())); time.Since(start) > 0 {
			t.Error("a connection over the limit was kept")
		}
		if must(io.ReadAll(first)); time.Since(start) != headerTimeout {
			t.Errorf("a silent connection lasted %v", time.Since(start))
		}
		synctest.Wait()
		s.join("yard", "a")
	})
}

func TestAnIPv6SubscriberCountsOnceAndRefusalsAreBounded(t *testing.T) {
	g, now := newGate(must(Limits{ConnectionsPerAddress: 1}.withDefaults())), time.Now()
	for i := range 2 + maxRefusing {
		release, refusal := g.enter(netip.MustParseAddr("2001:db8::"+strconv.Itoa(i)), now)
		if (refusal == nil) != (i == 0) || (release == nil) != (i > maxRefusing) {
			t.Fatalf("connection %d: refusal %v, upgraded %v", i, refusal, release != nil)
		}
	}
	if _, refusal := g.enter(netip.MustParseAddr("2001:db8:0:1::"), now); refusal != nil {
		t.Error(refusal)
	}
}

func TestOnlyTrustedProxiesNameTheClient(t *testing.T) {
	proxies := []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}
	for _, c := range []struct{ remote, forwarded, want string }{
		{"192.0.2.1:9", "198.51.100.1", "192.0.2.1"},
		{"10.0.0.1:9", "", "10.0.0.1"},
		{"10.0.0.1:9", "198.51.100.1, 192.0.2.1", "192.0.2.1"},
		{"[::ffff:10.0.0.1]:9", "192.0.2.1, 10.0.0.2", "192.0.2.1"},
		{"10.0.0.1:9", "192.0.2.1:5678", "192.0.2.1"},
		{"10.0.0.1:9", "[2001:db8::1]:5678, 10.0.0.2:80", "2001:db8::1"},
		{"10.0.0.1:9", "192.0.2.1, nonsense", "10.0.0.1"},
	} {
		request := &http.Request{RemoteAddr: c.remote, Header: http.Header{"X-Forwarded-For": {c.forwarded}}}
		if got := clientAddress(request, proxies); got.String() != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestBadConfigs(t *testing.T) {
	for says, config := range map[string]Config{
		"secret":     {Secret: []byte{}},
		"origin":     {Origins: []string{"example.org"}},
		"org/":       {Origins: []string{"https://example.org/"}},
		"twice":      {PingInterval: time.Minute, CredentialLifetime: time.Minute},
		"ping":       {PingInterval: -1},
		"credential": {CredentialLifetime: -1},
		"negative":   {Limits: Limits{Rooms: -1}},
		"protocol":   {Limits: Limits{PeersPerRoom: wire.MaxMembers + 1}},
	} {
		if _, err := New(config); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want an error about %q", err, says)
		}
	}
}

func TestAProxyThatIsSetUpWronglyIsNamedOnce(t *testing.T) {
	for _, c := range []struct{ from, upgrade, forwarded, says string }{
		{"10.0.0.1:9", "websocket", "192.0.2.1", ""},
		{"192.0.2.1:9", "websocket", "192.0.2.2", ""},
		{"10.0.0.1:9", "", "192.0.2.1", "no Upgrade"},
		{"10.0.0.1:9", "websocket", "", "claim any address"},
		{"127.0.0.1:9", "websocket", "192.0.2.1", "one address"},
	} {
		var log strings.Builder
		s := must(New(Config{Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}, Log: slog.New(slog.NewTextHandler(&log, nil))}))
		request := &http.Request{RemoteAddr: c.from, Header: http.Header{"Sec-Websocket-Key": {"k"}, "Upgrade": {c.upgrade}, "X-Forwarded-For": {c.forwarded}}}
		s.checkProxy(request)
		s.checkProxy(request)
		if strings.Count(log.String(), "\n") != min(len(c.says), 1) || !strings.Contains(log.String(), c.says) {
			t.Errorf("%+v: the log is %q", c, &log)
		}
	}
}
