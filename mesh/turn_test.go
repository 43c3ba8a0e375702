//go:build !js

package mesh

import (
	"bytes"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/mesh/internal/rtc"
	"github.com/baton/baton/transport"
)

// playsWithoutGaps fails if either peer goes a second without a datagram.
func (l *lab) playsWithoutGaps(a, b *player, duration time.Duration) {
	l.Helper()
	for start := time.Now(); time.Since(start) < duration; time.Sleep(100 * time.Millisecond) {
		if gap := max(time.Since(a.latest(b)), time.Since(b.latest(a))); gap > time.Second {
			l.Fatalf("after %v there is a gap of %v", time.Since(start), gap)
		}
	}
}

func TestTURNCarriesTheRoomAndItsCredentialsAreRenewed(t *testing.T) {
	skipIfShort(t)
	inLab(t, wifi, func(l *lab) {
		const lifetime = 20 * time.Second
		l.startTURN(lifetime)
		first, second := l.NewHost(), l.NewHost()
		l.Cut(first, second)
		a, start := l.joinFrom("a", first), time.Now()
		b := l.joinFrom("b", second)
		l.Logf("after %v: joined through TURN", time.Since(start))
		l.within(time.Second, "they play", playing(a, b))
		if path := a.path(b); path != transport.ThroughTURN {
			l.Errorf("the path is %s", path)
		}
		l.playsWithoutGaps(a, b, 4*lifetime)
	})
}

func TestDirectLinksMakeNoAllocation(t *testing.T) {
	inLab(t, wifi, func(l *lab) {
		l.startTURN(time.Hour)
		players := l.gather("abcd")
		if !everyPair(players, func(a, b *player) bool { return a.path(b) == transport.Direct }) {
			l.Error("a pair goes through TURN")
		}
		if n := l.allocated.Load(); n != 0 {
			l.Errorf("%d allocations were made", n)
		}
	})
}

func TestALinkGivesUpTheAllocationsThatItDoesNotUse(t *testing.T) {
	for name, want := range map[string]int{"through TURN": 1, "direct at the second try": 0} {
		t.Run(name, func(t *testing.T) {
			inLab(t, good, func(l *lab) {
				l.startTURN(time.Hour)
				first, second := l.NewHost(), l.NewHost()
				l.Cut(first, second)
				a := l.joinFrom("a", first)
				if want == 0 {
					time.AfterFunc(directTimeout+400*time.Millisecond, l.Heal)
				}
				b := l.joinFrom("b", second)
				l.within(time.Second, "they play", playing(a, b))
				l.playsWithoutGaps(a, b, 8*time.Second)
				made := l.allocated.Load()
				if n := l.turn.AllocationCount(); n != want || made < 2 {
					l.Errorf("%d of %d allocations are still held", n, made)
				}
				l.playsWithoutGaps(a, b, 15*time.Second)
				if l.allocated.Load() != made {
					l.Error("the link is rebuilt again and again")
				}
			})
		})
	}
}

func TestEitherEndAloneCanBringTheTURNServer(t *testing.T) {
	inLab(t, good, func(l *lab) {
		l.startTURN(time.Hour)
		own := l.config.ICEServers("a", time.Now().Add(time.Hour))
		l.config.ICEServers = nil
		l.stopServer()
		l.startServer()
		// Which end offers is random, so go on until each has.
		for offered := map[bool]bool{}; len(offered) < 2; {
			first, second := l.NewHost(), l.NewHost()
			l.Cut(first, second)
			l.options.ICEServers = own
			a, start := l.joinFrom("a", first), time.Now()
			l.options.ICEServers = nil
			b := l.joinFrom("b", second)
			if took := time.Since(start); took > 4*time.Second {
				l.Errorf("joining took %v", took)
			}
			offered[a.Self().Instance < b.Self().Instance] = true
			a.quit()
			b.quit()
		}
	})
}

func texts(urls iceURLs) string {
	var all []string
	for _, url := range urls {
		all = append(all, url.text)
	}
	return strings.Join(all, " ")
}

func TestLeanLinksKeepSTUNAndTheTransportInUse(t *testing.T) {
	const all = "stun:a:1 turn:a:1 turn:[::1] turn:a:2?transport=tcp turns:a"
	m, _ := detachedMesh(t, 1)
	m.useICEServers([]ICEServer{{URLs: strings.Fields(all), Username: "u", Credential: "c"}})
	for path, want := range map[rtc.Path]string{
		{}:                                    "stun:a:1 stun:[::1]:3478",
		{TheirTURN: true}:                     "stun:a:1 stun:[::1]:3478",
		{OwnTURN: true, TURNTransport: "udp"}: "stun:a:1 turn:a:1 turn:[::1]",
		{OwnTURN: true, TURNTransport: "tls"}: "stun:a:1 stun:[::1]:3478 turns:a",
		{OwnTURN: true}:                       all,
	} {
		if got := texts(m.server.ice.lean(path)); got != want {
			t.Errorf("for %+v it keeps %s", path, got)
		}
	}
}

func TestOneBadICEURLIsReportedAndTheRestServe(t *testing.T) {
	m, _ := detachedMesh(t, 1)
	var log bytes.Buffer
	m.log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn}))
	m.useICEServers([]ICEServer{{URLs: []string{"stun:a:port", "stun:b"}}})
	if got := texts(m.server.ice); got != "stun:b" || !strings.Contains(log.String(), "stun:a:port") {
		t.Errorf("it keeps %q, and logs %q", got, &log)
	}
}

func TestLoopbackUsesNoOutsideICEServer(t *testing.T) {
	m, _ := detachedMesh(t, 1)
	m.options.Loopback = true
	m.useICEServers([]ICEServer{{URLs: []string{"stun:192.0.2.1:3478"}}, {URLs: []string{"stun:127.0.0.1:3478", "stun:stun.invalid"}}})
	if got := texts(m.server.ice); got != "stun:127.0.0.1:3478" {
		t.Errorf("got %s", got)
	}
}

func FuzzICEURL(f *testing.F) {
	for _, url := range []string{"stun:a", "turn:[::1]:9?transport=udp", "turns:a:443?transport=tcp", "stun:[::1]x"} {
		f.Add(url)
	}
	f.Fuzz(func(t *testing.T, text string) {
		url, err := parseICEURL(text, ICEServer{Username: "u", Credential: "c"})
		if err != nil {
			return
		}
		// One URL that pion rejects would stop the link.
		for _, kept := range slices.Concat(iceURLs{url}, iceURLs{url}.lean(rtc.Path{})) {
			if _, err := parseICEURL(kept.text, ICEServer{Username: "u", Credential: "c"}); err != nil {
				t.Errorf("%q gave %v", text, err)
			}
		}
	})
}
