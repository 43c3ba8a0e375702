//go:build !js

package mesh

import (
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/transport"
)

func TestFreshDataComesAtOnceAfterAnOutage(t *testing.T) {
	inLab(t, good, func(l *lab) {
		players := l.gather("ab")
		a, b := players[0], players[1]
		a.pace(transport.MaxDatagram, 50*time.Millisecond)
		lossless := bad
		lossless.Loss = 0
		l.Impair(lossless)
		for _, outage := range []time.Duration{500 * time.Millisecond, 500 * time.Millisecond, 2500 * time.Millisecond} {
			time.Sleep(3 * time.Second)
			l.Cut(a.host, b.host)
			time.Sleep(outage)
			l.Heal()
			limit := 400 * time.Millisecond
			if outage > muteAfter {
				limit = 1200 * time.Millisecond
			}
			l.within(limit, "fresh data", func() bool { return time.Since(b.latest(a)) < 160*time.Millisecond })
		}
		// Only what was sent before an outage could be noticed is ever repeated.
		time.Sleep(3 * time.Second)
		if stale := look(b, func() int { return b.stale }); stale > 3*9 {
			l.Errorf("%d stale datagrams came after the three outages", stale)
		}
		l.expectNoLeft(players...)
	})
}

func TestNobodyLeavesOnABadLink(t *testing.T) {
	skipIfShort(t)
	inLab(t, bad, func(l *lab) {
		players := l.gather("abcd")
		time.Sleep(time.Minute)
		l.expectNoLeft(players...)
	})
}

func TestKilledPeerLeavesAndClosingPeerLeavesAtOnce(t *testing.T) {
	inLab(t, wifi, func(l *lab) {
		players := l.gather("abcd")
		a, b, c, d := players[0], players[1], players[2], players[3]
		time.Sleep(3 * time.Second)
		d.host.Unplug()
		l.within(6*time.Second, "the killed peer has left", func() bool { return !a.sees(d) && !b.sees(d) && !c.sees(d) })
		var closing sync.WaitGroup
		defer closing.Wait()
		closing.Go(c.quit)
		l.within(time.Second, "the closing peer has left", func() bool { return !a.sees(c) && !b.sees(c) })
		l.within(time.Second, "the rest play on", playing(a, b))
	})
}

func TestLastDatagramComesBeforeLeft(t *testing.T) {
	lossless := bad
	lossless.Loss = 0
	inLab(t, lossless, func(l *lab) {
		a, b := l.joinBare("a"), l.joinBare("b")
		time.Sleep(time.Second)
		for range 20 {
			b.Send(a.Self(), []byte("last words"))
		}
		b.Close()
		a.Poll() // The founder's first is empty.
		counts := map[transport.EventKind]int{}
		for event, ok := a.Poll(); ok; event, ok = a.Poll() {
			counts[event.Kind]++
		}
		if counts[transport.Received] != 20 || counts[transport.Left] != 1 {
			l.Errorf("the counts of events are %v", counts)
		}
	})
}

func TestPartitionHeals(t *testing.T) {
	skipIfShort(t)
	for name, withServer := range map[string]bool{"with the server": true, "without it": false} {
		t.Run(name, func(t *testing.T) {
			inLab(t, good, func(l *lab) {
				players := l.gather("abcd")
				a, b, c, d := players[0], players[1], players[2], players[3]
				if !withServer {
					l.stopServer()
				}
				l.Impair(bad)
				l.Cut(a.host, c.host, d.host)
				l.Cut(b.host, c.host, d.host)
				time.Sleep(12 * time.Second)
				l.Heal()
				l.within(2*time.Second, "all play", playing(players...))
				l.within(10*time.Second, "memberlist has everyone", func() bool { return everyPair(players, (*player).lists) })
				time.Sleep(10 * time.Second)
				for _, p := range players {
					if n := p.lefts(); n != 2 {
						l.Errorf("%s saw %d peers leave, not the 2 on the other side", p.Self().Name, n)
					}
				}
			})
		})
	}
}

func TestPeerReturnsFromABlackout(t *testing.T) {
	skipIfShort(t)
	for _, blackout := range []time.Duration{35 * time.Second, 3 * patience} {
		t.Run(blackout.String(), func(t *testing.T) {
			inLab(t, wifi, func(l *lab) {
				players := l.gather("abc")
				l.Cut(players[2].host, players[0].host, players[1].host, l.serverHost)
				time.Sleep(blackout)
				if players[0].sees(players[2]) {
					l.Error("c never left")
				}
				l.Heal()
				l.within(5*time.Second, "all play", playing(players...))
			})
		})
	}
}

func TestLinksFollowAChangeOfAddress(t *testing.T) {
	inLab(t, wifi, func(l *lab) {
		players := l.gather("abc")
		for _, mover := range players {
			mover.host.Move()
			l.within(5*time.Second, "all play", playing(players...))
			time.Sleep(3 * time.Second)
		}
	})
}

func TestPlayGoesOnWhenAProxyClosesTheSocket(t *testing.T) {
	inLab(t, wifi, func(l *lab) {
		players := l.gather("ab")
		l.listener.Break(players[0].host)
		l.within(500*time.Millisecond, "they play on", playing(players...))
		time.Sleep(2 * time.Second)
		players = append(players, l.join("c"))
		l.within(2*time.Second, "a newcomer finds both", playing(players...))
		l.expectNoLeft(players...)
	})
}

func TestARedialKeepsThePlaceAndCloseFreesIt(t *testing.T) {
	inLab(t, good, func(l *lab) {
		l.options.Room.Match = 2
		players := l.gather("ab")
		a, b := players[0], players[1]
		b.locked(func(now time.Time) { b.doubtServer(now.Add(muteAfter)) })
		l.within(time.Second, "the server has lost b", func() bool { return l.rooms.Stats().Peers == 1 })
		c := l.join("c")
		if c.Room().Name == a.Room().Name {
			l.Fatal("c took the place of b")
		}
		c.quit()
		l.within(time.Second, "b is back", func() bool { return a.Room().Peers == 2 })
		b.quit()
		if l.join("d").Room().Name != a.Room().Name {
			l.Error("the place of b is still held")
		}
	})
}

func TestNewcomerFindsTheRoomAfterTheServerRestarts(t *testing.T) {
	inLab(t, wifi, func(l *lab) {
		players := l.gather("ab")
		l.stopServer()
		time.Sleep(30 * time.Second)
		l.startServer()
		players = append(players, l.join("c"))
		l.within(4*time.Second, "all play", playing(players...))
		l.expectNoLeft(players...)
	})
}

func TestFrozenProcessBlamesNobodyOnWaking(t *testing.T) {
	m, now := detachedMesh(t, 1)
	p := m.introduce(transport.Peer{Name: "b", Instance: 2}, now)
	p.onServer = false
	m.receive(p, []byte{byte(hearsYou)}, now)
	woke := now.Add(2 * lostAfter)
	for now = woke; now.Sub(woke) <= stallGrace; now = now.Add(tickInterval) {
		if m.tick(now); !p.member {
			t.Fatalf("it was evicted %v after waking", now.Sub(woke))
		}
	}
	if m.tick(now); p.member {
		t.Error("it is still a member after the grace")
	}
}
