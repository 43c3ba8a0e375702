//go:build !js

package mesh

import (
	"testing"
	"time"

	"github.com/baton/baton/mesh/internal/fakenet"
	"github.com/baton/baton/transport"
)

func TestRouteAccountsForEveryByteOnTheWire(t *testing.T) {
	skipIfShort(t)
	for _, c := range []struct {
		name     string
		quality  fakenet.Quality
		size     int
		interval time.Duration
		limit    float64 // kbit/s
	}{
		{"at rest", good, 20, 100 * time.Millisecond, 15},
		{"at rest on a bad link", bad, 20, 100 * time.Millisecond, 24},
		{"every tick", good, 60, time.Second / 60, 100},
		{"every tick on a bad link", bad, 60, time.Second / 60, 140},
		{"full datagrams", good, transport.MaxDatagram, 50 * time.Millisecond, 205},
		{"full datagrams on a bad link", bad, transport.MaxDatagram, 50 * time.Millisecond, 256},
	} {
		t.Run(c.name, func(t *testing.T) {
			inLab(t, c.quality, func(l *lab) {
				players := l.gather("ab")
				a, b := players[0], players[1]
				a.pace(c.size, c.interval)
				b.pace(c.size, c.interval)
				time.Sleep(3 * time.Second)

				const span = 30 * time.Second
				kbits := func(bytes int) float64 { return float64(bytes) * 8 / 1000 / span.Seconds() }
				sentBefore, spentBefore := l.Sent(a.host, b.host), a.spent(b)
				time.Sleep(span)
				sent, spent := kbits(l.Sent(a.host, b.host)-sentBefore), kbits(a.spent(b)-spentBefore)
				l.Logf("%.1f kbit/s on the wire, %.1f accounted for", sent, spent)
				if sent > c.limit {
					l.Errorf("that is over %v", c.limit)
				}
				if spent < sent-1 || spent > sent*1.03 {
					l.Error("they differ")
				}
			})
		})
	}
}

func TestChurnLeavesNothingBehind(t *testing.T) {
	skipIfShort(t)
	inLab(t, good, func(l *lab) {
		a := l.join("a")
		for i := range 12 {
			b := l.join("b")
			l.within(2*time.Second, "they play", playing(a, b))
			if i%3 == 0 {
				b.host.Unplug()
			}
			b.quit()
		}
		time.Sleep(patience + 10*time.Second)
		a.locked(func(time.Time) {
			if len(a.peers) != 0 || len(a.links) != 0 || l.Sockets() != 0 {
				l.Errorf("%d peers, %d links and %d sockets are left", len(a.peers), len(a.links), l.Sockets())
			}
		})
	})
}
