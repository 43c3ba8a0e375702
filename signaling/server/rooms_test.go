package server

import (
	"errors"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/internal/wire"
	"github.com/baton/baton/transport"
)

func TestPeersMeetTalkAndLeave(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		a, b, c := s.join("yard", "a"), s.join("yard", "b"), s.join("yard", "c")
		a.found(t)
		c.found(t, a.self, b.self)

		largest := strings.Repeat("\xff", signaling.MaxPayload)
		c.tell(t, a.self, "offer")
		c.tell(t, a.self, largest)
		c.Close()
		a.hears(t, joined(b), joined(c), said(c, "offer"), said(c, largest), left(c))
		b.hears(t, joined(c), left(c))
		if err := c.ended(); !errors.Is(err, net.ErrClosed) {
			t.Errorf("after Close, Receive gave %v", err)
		}
		if a.Send(b.self, []byte(largest+"!")) == nil || a.Send(transport.Peer{}, nil) == nil || a.ended() != nil {
			t.Error("a bad Send must fail, and leave the connection up")
		}
	})
}

func TestSignalsReachOnlyThatInstanceInThatRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		a, stranger := s.join("yard", "a"), s.join("garage", "b")
		b := s.join("yard", "b")
		a.tell(t, stranger.self, "for another room")
		a.tell(t, transport.Peer{Name: "b", Instance: b.self.Instance + 1}, "for an earlier b")
		stranger.hears(t)
		b.hears(t)
	})
}

func TestNobodySpeaksAsAnother(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		a, b := s.join("yard", "a"), s.join("yard", "b")
		hello := helloFrom("liar")
		socket, liar := s.raw("yard", hello.Subprotocols(), nil), &guest{self: transport.Peer(hello.Peer())}
		socket.write(wire.Message{Type: wire.Left, Peer: wire.Peer(a.self)}.Encode())
		signal := wire.Message{Type: wire.Signal, Peer: wire.Peer(b.self), Payload: []byte("I am a")}.Encode()
		socket.write(append([]byte(`{"from":{"name":"a"},`), signal[1:]...))
		b.hears(t, joined(liar), said(liar, "I am a"))
	})
}

func TestALivePeerKeepsItsName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		a := s.join("yard", "a")
		start := time.Now()
		refusal := s.refuses(newClient("yard", "a", ""), signaling.ErrNameTaken)
		if time.Since(start) > 0 || refusal.Temporary() || !strings.Contains(refusal.Error(), `name "a" is taken`) {
			t.Errorf("after %v: %v", time.Since(start), refusal)
		}
		a.hears(t)
		if err := a.ended(); err != nil {
			t.Error(err)
		}
	})
}

func TestACrashedPlayerRejoinsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{Limits: Limits{PeersPerRoom: 2}})
		crashed, b := s.join("yard", "a"), s.join("yard", "b")
		crashed.cut.Store(true)
		start := time.Now()
		again := s.join("yard", "a")
		if took := time.Since(start); took > 2*time.Second {
			t.Errorf("rejoining took %v", took)
		}
		again.found(t, b.self)
		b.hears(t, left(crashed), joined(again))
	})
}

func TestAnAnswerFromBeforeACrashDoesNotKeepTheName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		crashed := s.raw("yard", helloFrom("a").Subprotocols(), nil)
		crashed.read()
		ping := crashed.read()
		time.AfterFunc(50*time.Millisecond, func() { crashed.write(wire.Message{Type: wire.Pong, ID: ping.ID}.Encode()) })
		s.join("yard", "a")
	})
}

func TestAReconnectReplacesItsOwnConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		old, b := s.join("yard", "a"), s.join("yard", "b")
		again := s.admits(old.client)
		again.found(t, b.self)
		if err := old.ended(); !errors.Is(err, signaling.ErrReplaced) {
			t.Errorf("the old connection ended with %v", err)
		}
		again.tell(t, b.self, "back")
		b.hears(t, left(old), joined(old), said(old, "back"))
	})
}

func TestAnIdleConnectionStaysAndADeadOneGoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		a, b := s.join("yard", "a"), s.join("yard", "b")
		time.Sleep(10 * time.Minute)
		a.hears(t, joined(b))

		b.cut.Store(true)
		time.Sleep(6 * time.Second)
		if err := b.ended(); err == nil || !strings.Contains(err.Error(), "silent") {
			t.Errorf("6 s after the cut, the client says %v", err)
		}
		time.Sleep(2 * time.Second)
		a.hears(t, left(b))
	})
}

// A proxy closes a WebSocket that carries nothing for a minute or so.
func TestAnIdleConnectionCarriesPings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		socket := newSite(t, Config{}).raw("yard", helloFrom("a").Subprotocols(), nil)
		socket.read()
		for range 100 {
			start := time.Now()
			ping := socket.read()
			if ping.Type != wire.Ping || time.Since(start) > defaultPingInterval {
				t.Fatalf("got %v after %v", ping, time.Since(start))
			}
			socket.write(wire.Message{Type: wire.Pong, ID: ping.ID}.Encode())
		}
	})
}

func TestCredentialsAreRenewedBeforeTheyExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{
			CredentialLifetime: 5 * time.Minute,
			ICEServers: func(_ string, expiry time.Time) []signaling.ICEServer {
				return []signaling.ICEServer{{URLs: []string{"turn:turn.test"}, Username: expiry.Format(time.RFC3339)}}
			},
		})
		a := s.join("yard", "a")
		held := a.welcome.ICEServers
		for range 30 {
			time.Sleep(time.Minute)
			for _, event := range a.take() {
				held = event.ICEServers
			}
			if rest := time.Until(must(time.Parse(time.RFC3339, held[0].Username))); rest < 2*time.Minute {
				t.Fatalf("the credentials have only %v left", rest)
			}
		}
	})
}

func TestClosingTellsPeersToTryAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		a := s.join("yard", "a")
		s.join("yard", "gone").cut.Store(true)
		start := time.Now()
		s.Close()
		refusal, _ := errors.AsType[*signaling.Refusal](a.ended())
		if refusal == nil || refusal.Code != signaling.ErrDraining || !refusal.Temporary() || time.Since(start) > lingerTimeout {
			t.Errorf("after %v: %v", time.Since(start), a.ended())
		}
	})
}

// The end of the bubble finds any goroutine that is left.
func TestChurnLeavesNothingBehind(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		for i := range 200 {
			g := s.join("room"+strings.Repeat("s", i%7), "a")
			g.cut.Store(i%3 == 0)
			g.Close()
			time.Sleep(100 * time.Millisecond)
		}
		time.Sleep(time.Minute)
		if stats := s.Stats(); stats.Peers != 0 || stats.Rooms != 0 || stats.Joins != 200 {
			t.Errorf("%+v", stats)
		}
		release, _ := s.gate.enter(remoteIP("192.0.2.1:1"), time.Now())
		release()
		if s.gate.open != 0 || len(s.gate.openFrom) != 0 || len(s.gate.joins.networks) != 1 || len(s.hub.turns)+len(s.hub.games) != 0 {
			t.Errorf("%d connections, %d addresses and %d turns remain", s.gate.open, len(s.gate.joins.networks)-1, len(s.hub.turns))
		}
	})
}
