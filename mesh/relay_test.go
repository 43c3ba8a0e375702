//go:build !js

package mesh

import (
	"bytes"
	"encoding/binary"
	"testing"
	"time"

	"github.com/baton/baton/transport"
)

func TestThirdPeerRelaysWhileAPairIsCut(t *testing.T) {
	skipIfShort(t)
	for name, bothWays := range map[string]bool{"both ways": true, "one way": false} {
		t.Run(name, func(t *testing.T) {
			inLab(t, good, func(l *lab) {
				players := l.gather("abc")
				a, b := players[0], players[1]
				a.pace(transport.MaxDatagram, 50*time.Millisecond)
				lossless := wifi
				lossless.Loss = 0
				l.Impair(lossless)
				if l.Block(a.host, b.host); bothWays {
					l.Block(b.host, a.host)
				}
				l.within(1200*time.Millisecond, "they play through c", playing(players...))
				l.Impair(wifi)
				time.Sleep(10 * time.Second)
				l.within(time.Second, "the route says so", func() bool { return a.Route(b.Self()).Via == "c" })
				l.Heal()
				l.within(time.Second, "the path is direct again", func() bool {
					return a.path(b) == transport.Direct && b.path(a) == transport.Direct
				})
				l.expectNoLeft(players...)
			})
		})
	}
}

func TestNewcomerThatNeverReachesOneMember(t *testing.T) {
	skipIfShort(t)
	inLab(t, wifi, func(l *lab) {
		players := l.gather("abc")
		a, host := players[0], l.NewHost()
		l.Cut(host, a.host)
		d := l.joinFrom("d", host)
		players = append(players, d)
		l.within(2*time.Second, "all play", playing(players...))
		time.Sleep(20 * time.Second)
		l.expectNoLeft(players...)

		for _, relay := range players[1:3] {
			if relay.Self().Name == d.Route(a.Self()).Via {
				relay.host.Unplug()
				l.within(2*time.Second, "they find the other relay", playing(a, d))
				return
			}
		}
		l.Errorf("the route is %+v", d.Route(a.Self()))
	})
}

func TestLinkIsRebuiltThroughAThirdPeerWithoutTheServer(t *testing.T) {
	inLab(t, good, func(l *lab) {
		players := l.gather("abc")
		a, b := players[0], players[1]
		l.stopServer()
		a.locked(func(time.Time) { a.dropLinksTo(a.peers[b.Self().Instance]) })
		l.within(time.Second, "they play through c", func() bool { return a.path(b) == transport.ThroughPeer })
		l.within(5*time.Second, "they have a new link", func() bool { return a.path(b) == transport.Direct })
		l.expectNoLeft(players...)
	})
}

func TestARelayPassesOnOneMessageForOne(t *testing.T) {
	inLab(t, good, func(l *lab) {
		players := l.gather("abc")
		a, relay, c := players[0], players[1], players[2]
		forward := frame{forwardFrame, binary.BigEndian.AppendUint64(nil, c.Self().Instance)}
		message := append([]byte{byte(hearsYou)}, bytes.Repeat(forward.appendTo(nil), 100)...)
		before := l.Sent(relay.host, c.host)
		a.locked(func(time.Time) { a.peers[relay.Self().Instance].link.conn.Send(message, false) })
		time.Sleep(50 * time.Millisecond)
		if sent := l.Sent(relay.host, c.host) - before; sent > 2*len(message) {
			l.Errorf("%d bytes made the relay send %d", len(message), sent)
		}
	})
}

func TestRelayingIsLimitedForEachSenderAndInAll(t *testing.T) {
	skipIfShort(t)
	inLab(t, good, func(l *lab) {
		l.options.RelayLimit = 800
		const limit = 800 * 1000 / 8
		players := l.gather("rtabcd")
		relay, target, honest := players[0], players[1], players[5]
		l.Cut(honest.host, players[1].host, players[2].host, players[3].host, players[4].host)
		l.within(3*time.Second, "one peer plays through the relay", playing(honest, target))

		envelope := append(binary.BigEndian.AppendUint64(nil, target.Self().Instance), make([]byte, 1000)...)
		message := frame{forwardFrame, envelope}.appendTo([]byte{byte(hearsYou)})
		// flood sends twice the limit from each, and returns the share of it that is relayed.
		flood := func(senders ...*player) float64 {
			before := l.Sent(relay.host, target.host)
			for range 400 {
				for _, s := range senders {
					s.locked(func(time.Time) { s.peers[relay.Self().Instance].link.conn.Send(message, false) })
				}
				time.Sleep(5 * time.Millisecond)
			}
			return float64(l.Sent(relay.host, target.host)-before) / (2 * limit)
		}
		if share := flood(players[2]); share < 0.4 || share > 0.65 {
			l.Errorf("one sender got %.2f of the limit", share)
		}
		if gap := time.Since(target.latest(honest)); gap > 200*time.Millisecond {
			l.Errorf("the flood held another sender up for %v", gap)
		}
		if share := flood(players[2:5]...); share < 0.8 || share > 1.2 {
			l.Errorf("three senders got %.2f of the limit", share)
		}
	})
}
