//go:build !js

package mesh

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/transport"
)

func (l *lab) joinBare(name string) *Mesh {
	l.Helper()
	host := l.NewHost()
	m, err := Join(l.Context(), l.url(), Options{Name: name, HTTPClient: l.httpClient(host), network: host})
	if err != nil {
		l.Fatal(err)
	}
	l.later(func() { m.Close() })
	return m
}

func (l *lab) expectError(err error, clues ...string) {
	l.Helper()
	for _, clue := range clues {
		if err == nil || !strings.Contains(err.Error(), clue) {
			l.Errorf("the error %q does not mention %q", err, clue)
		}
	}
}

func TestFirstPollTellsFounderFromJoiner(t *testing.T) {
	inLab(t, wifi, func(l *lab) {
		founder := l.joinBare("a")
		start := time.Now()
		joiner := l.joinBare("b")
		l.Logf("joined in %v", time.Since(start))
		if event, ok := joiner.Poll(); !ok || event.Kind != transport.Joined || event.Peer != founder.Self() {
			l.Errorf("the joiner's first event is %+v, %v", event, ok)
		}
		time.Sleep(time.Second)
		if event, ok := founder.Poll(); ok {
			l.Errorf("the founder's first Poll, though late, gave %+v", event)
		}
		if event, ok := founder.Poll(); !ok || event.Kind != transport.Joined {
			l.Errorf("the founder's second Poll gave %+v, %v", event, ok)
		}
	})
}

func TestLateJoinerSoonPlaysWithEveryone(t *testing.T) {
	inLab(t, wifi, func(l *lab) {
		players := l.gather("abc")
		start := time.Now()
		players = append(players, l.join("d"))
		l.Logf("joined in %v", time.Since(start))
		l.within(2500*time.Millisecond-time.Since(start), "all play", playing(players...))
		l.within(3*time.Second, "memberlist has everyone", func() bool { return everyPair(players, (*player).lists) })
	})
}

func TestPeersThatJoinInTheSameInstantConnect(t *testing.T) {
	inLab(t, wifi, func(l *lab) {
		players := make([]*player, 6)
		var joining sync.WaitGroup
		for i := range players {
			joining.Go(func() {
				var err error
				if players[i], err = l.tryJoin(string(rune('a'+i)), l.NewHost()); err != nil {
					l.Error(err)
				}
			})
		}
		if joining.Wait(); !l.Failed() {
			l.within(3*time.Second, "all play", playing(players...))
		}
	})
}

func TestRoomIsEmptyWhenEveryoneListedHasCrashed(t *testing.T) {
	inLab(t, good, func(l *lab) {
		l.join("a").host.Unplug()
		if event, ok := l.joinBare("b").Poll(); ok {
			l.Errorf("got %+v in an empty room", event)
		}
	})
}

func TestCrashedPeerRejoinsAtOnceUnderItsName(t *testing.T) {
	inLab(t, wifi, func(l *lab) {
		players := l.gather("abc")
		old, start := players[2], time.Now()
		old.host.Unplug()
		players[2] = l.join("c")
		l.within(4*time.Second-time.Since(start), "the new c plays", playing(players...))
		if players[0].sees(old) || players[1].sees(old) {
			l.Error("the old c is still a member")
		}
	})
}

func TestNameOfPeerThatOnlyLostTheServerIsNotGivenAway(t *testing.T) {
	inLab(t, good, func(l *lab) {
		players := l.gather("ab")
		l.Cut(players[1].host, l.serverHost)
		time.Sleep(8 * time.Second)
		_, err := l.tryJoin("b", l.NewHost())
		l.expectError(err, "already has this name")
		l.expectNoLeft(players...)
	})
}

func TestJoinErrorsNameTheStage(t *testing.T) {
	t.Run("no server", func(t *testing.T) {
		inLab(t, good, func(l *lab) {
			l.serverHost.Unplug()
			start := time.Now()
			_, err := l.tryJoin("a", l.NewHost())
			l.expectError(err, "signal server", l.serverHost.IP().String(), "check the URL")
			if took := time.Since(start); took > 10*time.Second {
				l.Errorf("it took %v", took)
			}
		})
	})
	t.Run("name taken", func(t *testing.T) {
		inLab(t, good, func(l *lab) {
			l.join("a")
			if _, err := l.tryJoin("a", l.NewHost()); !errors.Is(err, signaling.ErrNameTaken) {
				l.Errorf("got %v", err)
			}
		})
	})
	t.Run("no path", func(t *testing.T) {
		inLab(t, good, func(l *lab) {
			host := l.NewHost()
			l.Cut(l.join("amber").host, host)
			_, err := l.tryJoin("b", host)
			l.expectError(err, "amber", "ICE", "--turn")
			if !errors.Is(err, ErrUnreachable) {
				l.Errorf("got %v", err)
			}
		})
	})
	t.Run("no answer", func(t *testing.T) {
		inLab(t, good, func(l *lab) {
			l.script("a", "nonsense")
			_, err := l.tryJoin("b", l.NewHost())
			l.expectError(err, "nobody answered")
		})
	})
	t.Run("another version", func(t *testing.T) {
		inLab(t, good, func(l *lab) {
			l.script("a", `{"v":1000}`)
			_, err := l.tryJoin("b", l.NewHost())
			l.expectError(err, "another version")
		})
	})
	t.Run("WebRTC fails", func(t *testing.T) {
		inLab(t, good, func(l *lab) {
			l.script("a", `{"v":1,"attempt":1,"sdp":"nonsense","key":"CQAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="}`)
			_, err := l.tryJoin("b", l.NewHost())
			l.expectError(err, "WebRTC failed", "description")
		})
	})
	t.Run("bad ICE server", func(t *testing.T) {
		inLab(t, good, func(l *lab) {
			host := l.NewHost()
			for url, clue := range map[string]string{"192.0.2.1": "stun:HOST:PORT", "stun:[::1]x": "stun:HOST:PORT", "turn:192.0.2.1": "credential"} {
				servers := []ICEServer{{URLs: []string{url}}}
				_, err := Join(l.Context(), l.url(), Options{Name: "a", ICEServers: servers, HTTPClient: l.httpClient(host), network: host})
				l.expectError(err, url, clue)
			}
		})
	})
	t.Run("cancelled", func(t *testing.T) {
		inLab(t, good, func(l *lab) {
			host := l.NewHost()
			l.Cut(l.join("a").host, host)
			ctx, cancel := context.WithTimeout(l.Context(), time.Second)
			defer cancel()
			_, err := Join(ctx, l.url(), Options{Name: "b", HTTPClient: l.httpClient(host), network: host})
			if !errors.Is(err, context.DeadlineExceeded) {
				l.Errorf("got %v", err)
			}
		})
	})
}

func TestJoinWaitsForAServerThatIsRestarting(t *testing.T) {
	for name, returns := range map[string]bool{"and returns": true, "and never returns": false} {
		t.Run(name, func(t *testing.T) {
			inLab(t, good, func(l *lab) {
				l.rooms.Close()
				restarted := make(chan struct{})
				go func() {
					defer close(restarted)
					time.Sleep(10 * time.Second)
					l.stopServer()
					time.Sleep(2 * time.Second)
					if returns {
						l.startServer()
					}
				}()
				start := time.Now()
				_, err := l.tryJoin("a", l.NewHost())
				if took := time.Since(start); (err == nil) != returns || took < 12*time.Second || took > restartTimeout {
					l.Errorf("after %v: %v", took, err)
				}
				<-restarted
			})
		})
	}
}

// script puts a bare signalling client in the room, which greets each newcomer.
func (l *lab) script(name, greeting string) {
	client, err := signaling.NewClient(l.url(), name, "")
	if err != nil {
		l.Fatal(err)
	}
	client.HTTPClient = l.httpClient(l.NewHost())
	conn, _, err := client.Dial(l.Context())
	if err != nil {
		l.Fatal(err)
	}
	l.later(func() { conn.Close() })
	go func() {
		for event, err := conn.Receive(l.Context()); err == nil; event, err = conn.Receive(l.Context()) {
			if event.Kind == signaling.Joined {
				_ = conn.Send(event.Peer, []byte(greeting))
			}
		}
	}()
}
