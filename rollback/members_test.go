package rollback

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/transport"
)

func TestSurvivorsPlayOn(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		for _, names := range [][]string{{"a", "b"}, {"a", "b", "c"}} {
			for victim := range 2 {
				tb, players := start(t, Config{Mode: mode}, badLink, names...)
				tb.chatter(5)
				tb.run(time.Second)
				players[victim].crash()
				limit := 3500 * time.Millisecond
				if len(names) == 2 && victim == 0 {
					limit += 4 * time.Second // the survivor is the lesser half
				}
				tb.until("the survivors drop it", limit, tb.seated)
				tb.settle()
				undisturbed(t, tb.living()...)
				if err := agreement(players...); err != nil {
					t.Error(err)
				}
			}
		}
	})
}

func TestTheLastOfThreePlaysOn(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		tb, players := start(t, Config{Mode: mode}, badLink, "a", "b", "c")
		players[0].crash()
		players[1].crash()
		tb.until("it drops the others", 7*time.Second, tb.seated)
	})
}

func TestOptimisticSealerIsReplacedQuickly(t *testing.T) {
	for _, names := range [][]string{{"a", "b"}, {"a", "b", "c"}} {
		tb, players := start(t, Config{Mode: Optimistic}, badLink, names...)
		players[0].crash()
		last := players[len(players)-1]
		if lost := (1 - tb.rate(last, 8*time.Second)) * 8; lost > 1 || last.Sealer() != "b" {
			t.Errorf("a room of %d stood still for %.2f s, and its sealer is %q", len(names), lost, last.Sealer())
		}
	}
}

func TestClosingCostsNoTimeout(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		tb, players := start(t, Config{Mode: mode}, goodLink, "a", "b", "c")
		for _, p := range players[:2] {
			if err := p.Close(); err != nil {
				t.Fatal(err)
			}
			p.dead = true
			tb.until("the others see it leave", 300*time.Millisecond, tb.seated)
		}
	})
}

func TestLateJoinerAndSpectatorCatchUp(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		tb := newTable(t, 1, Config{Mode: mode}, badLink)
		a := tb.join("a", func(_ *Config, g *tally) {
			g.ballast = make([]byte, 100_000)
			_, _ = rand.NewChaCha8([32]byte{}).Read(g.ballast)
		})
		tb.chatter(5)
		tb.run(20 * time.Second)
		late, watcher := tb.join("late"), tb.join("watcher", spectate)
		from, began := a.Tick(), tb.net.Elapsed()
		tb.settle()
		if lost := a.config.ticks(tb.net.Elapsed()-began) - float64(a.Tick()-from); lost > 30 {
			t.Errorf("the join cost the room %.0f ticks", lost)
		}
		undisturbed(t, a, late, watcher)
		if err := inputsInOrder(a, true); err != nil || late.since < 1000 {
			t.Errorf("the late joiner began at tick %d: %v", late.since, err)
		}
		watcher.frozen = true
		if rate := tb.rate(a, 3*time.Second); rate < 0.95 {
			t.Errorf("a frozen spectator cut the rate to %.2f", rate)
		}
	})
}

func TestARestartedPlayerGetsBackIn(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		tb, players := start(t, Config{Mode: mode}, badLink, "a", "b")
		again := tb.join("a")
		tb.until("its old seat is given up", 1500*time.Millisecond, func() bool { return len(eventsOf[Left](players[1])) > 0 })
		tb.settle()
		undisturbed(t, players[1], again)
		if again.since == 0 || !slices.Equal(again.Players(), []string{"b", "a"}) {
			t.Errorf("it began at tick %d, with players %v", again.since, again.Players())
		}
	})
}

func TestAShortOutageForksNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		for _, room := range []struct{ all, cutOff string }{
			{"abc", "a"}, {"abc", "c"}, {"ab", "a"}, {"abcd", "ab"}, {"abcd", "bc"},
		} {
			tb, players := start(t, Config{Mode: mode, Timeout: 3 * time.Second}, badLink, strings.Split(room.all, "")...)
			tb.chatter(5)
			tb.net.Partition(strings.Split(room.cutOff, "")...)
			tb.run(7 * time.Second) // by when the transport reports the other side gone
			tb.net.HealAll()
			tb.settle()
			for _, p := range players {
				if err := inputsInOrder(p, true); err != nil || len(eventsOf[Restored](p)) > 0 {
					t.Errorf("with %+v, %s saw %v: %v", room, p.name, p.events, err)
				}
			}
		}
	})
}

func TestTheSmallerSideOfASplitIsRestored(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		tb, players := start(t, Config{Mode: mode}, goodLink, "a", "b", "c", "d", "e")
		tb.chatter(10)
		tb.net.Partition("a", "b")
		tb.run(9 * time.Second)
		if small, large := players[0].Players(), players[4].Players(); len(small) != 2 || len(large) != 3 {
			t.Fatalf("the sides are %v and %v", small, large)
		}
		tb.net.HealAll()
		tb.settle()
		undisturbed(t, players[2:]...)
		for _, p := range players[:2] {
			if restored := eventsOf[Restored](p); len(restored) != 1 || alarms(p) != nil {
				t.Errorf("%s saw %v", p.name, p.events)
			}
		}
	})
}

func TestOneOfTwoHalvesYields(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		outages := []time.Duration{7 * time.Second, 30 * time.Second}
		if mode == Rollback {
			outages[1] += forgetAfter
		}
		for _, outage := range outages {
			tb, players := start(t, Config{Mode: mode}, goodLink, "a", "b")
			tb.chatter(10)
			tb.net.Cut("a", "b")
			tb.run(outage)
			tb.net.HealAll()
			tb.until("they are one room again", 4*time.Second, tb.seated)
			tb.settle()
			if n := len(eventsOf[Restored](players[0])) + len(eventsOf[Restored](players[1])); n != 1 {
				t.Errorf("after %v there were %d restores", outage, n)
			}
		}
	})
}

func TestANewcomerThatBeganAloneDoesNotVoidALongerMatch(t *testing.T) {
	for seed := range uint64(8) {
		tb := newTable(t, seed, Config{Mode: modes[seed%3]}, goodLink)
		old := tb.join("old", func(c *Config, _ *tally) { c.Blank = seed%2 == 0 })
		tb.run(20 * time.Second)
		late := tb.join("late")
		tb.net.Cut("old", "late")
		tb.until("the newcomer plays alone", 15*time.Second, func() bool { return late.sealer != nil && late.Final() > 30 })
		tb.net.HealAll()
		tb.settle()
		if restored := eventsOf[Restored](old); len(restored) > 0 {
			t.Errorf("seed %d: the longer match gave way: %+v", seed, restored)
		}
	}
}

func TestAFrozenSealerDoesNotDragTheRoomBack(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		tb, players := start(t, Config{Mode: mode}, goodLink, "a", "b")
		tb.chatter(10)
		players[0].frozen = true
		tb.run(10 * time.Second)
		players[0].frozen = false
		tb.settle()
		undisturbed(t, players[1])
	})
}

func TestTwoPlayersThatCannotHearEachOtherPlayThroughTheSealer(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		tb, players := start(t, Config{Mode: mode}, goodLink, "a", "b", "c")
		tb.chatter(10)
		tb.net.Cut("b", "c")
		tb.run(8 * time.Second)
		if rate := tb.rate(players[1], 3*time.Second); rate < 0.9 {
			t.Errorf("kept %.2f of the tick rate", rate)
		}
		tb.settle()
		undisturbed(t, players...)
	})
}

func TestStaleNewsDoesNotWinASplit(t *testing.T) {
	tb, players := start(t, Config{}, badLink, "a", "b")
	// All that a finds on waking is from when b still counted it.
	players[0].frozen = true
	tb.run(time.Second / 2)
	tb.net.CutOneWay("b", "a")
	tb.run(3 * time.Second)
	players[0].frozen = false
	tb.run(time.Second / 4)
	tb.net.HealAll()
	tb.settle()
	undisturbed(t, players[1])
}

// suspended is the transport of a process that is stopped as a whole, and so
// cannot tell how long a datagram has waited.
type suspended struct{ transport.Transport }

func (s suspended) Poll() (transport.Event, bool) {
	event, ok := s.Transport.Poll()
	event.Waited = 0
	return event, ok
}

func TestAPlayerThatWakesAddsNoLag(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		tb, players := start(t, Config{Mode: mode}, badLink, "a", "b", "c")
		c := players[2]
		c.net, c.frozen = suspended{c.net}, true
		tb.run(time.Second)
		tb.net.Isolate("c") // as a mesh stops sending to a silent peer
		tb.run(3 * time.Second)
		tb.net.HealAll()
		c.frozen = false
		tb.until("c is back", 5*time.Second, func() bool { return c.dropped && c.seated })
		for _, p := range players {
			if lag := inputLag(tb, p); lag > 450*time.Millisecond || p.Stats().Ahead > 4 {
				t.Errorf("%s has an input lag of %v, and is %.0f ticks ahead", p.name, lag, p.Stats().Ahead)
			}
		}
	})
}

// A new sealer can write no frame until the old one, which is out of history,
// learns from everyone that the last frames are final.
func TestAHandoverNeedsNoNewFrame(t *testing.T) {
	tb := newTable(t, 1, Config{Players: 3}, goodLink)
	tb.join("a", func(c *Config, _ *tally) { c.History = 8 })
	for _, name := range []string{"b", "c"} {
		tb.join(name, func(c *Config, _ *tally) { c.InputDelay = 20 })
	}
	tb.chatter(5)
	tb.settle()
	tb.net.CutOneWay("b", "a")
	tb.net.CutOneWay("c", "a")
	tb.run(300 * time.Millisecond)
	tb.net.Isolate("a")
	tb.until("b takes over", time.Second, func() bool { return tb.players[2].Sealer() == "b" })
	tb.net.HealAll()
	tb.settle()
	undisturbed(t, tb.players...)
}
