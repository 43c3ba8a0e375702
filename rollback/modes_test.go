package rollback

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/netsim"
)

// inputLag returns how long p's own input takes to reach its game.
func inputLag(tb *table, p *player) time.Duration {
	p.game.lastSeen = map[string]int{}
	data := p.give()
	return tb.until("the input is applied", 2*time.Second, func() bool {
		_, ok := p.game.lastSeen[data]
		return ok
	})
}

func TestPlayOnABadLink(t *testing.T) {
	leastRate := map[Mode]float64{Lockstep: 0.95, Optimistic: 0.99, Rollback: 0.99}
	mostLag := map[Mode]time.Duration{Lockstep: 250 * time.Millisecond, Optimistic: 400 * time.Millisecond, Rollback: frameTime}
	eachMode(t, func(t *testing.T, mode Mode) {
		tb, players := start(t, Config{Mode: mode}, badLink, "a", "b", "c")
		tb.chatter(6)
		tb.run(3 * time.Second)
		b := players[1]
		sent := tb.net.Traffic("a", "b").Bytes
		rate := tb.rate(b, 20*time.Second)
		kbits := float64(tb.net.Traffic("a", "b").Bytes-sent) * 8 / 1000 / 20
		lag := inputLag(tb, b)
		t.Logf("rate %.3f, input lag %v, %d ticks to final, %.0f kbit/s from the sealer", rate, lag.Round(time.Millisecond), b.Tick()-b.Final(), kbits)
		if rate < leastRate[mode] || rate > 1.01 || lag > mostLag[mode] {
			t.Errorf("kept %.3f of the tick rate, with an input lag of %v", rate, lag)
		}
		if rolledBack := b.Stats().Rollbacks > 0; rolledBack != (mode == Rollback) {
			t.Errorf("made %d rollbacks", b.Stats().Rollbacks)
		}
		tb.settle()
		undisturbed(t, players...)
	})
}

func TestInputsKeepOneOrder(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		tb, players := start(t, Config{Mode: mode}, badLink, "a", "b", "c")
		given := 0
		for round := range 30 {
			for _, p := range players {
				p.give()
				p.give()
				given += 2
			}
			if round == 10 {
				for _, data := range [][]byte{nil, make([]byte, MaxInput), make([]byte, MaxInput), make([]byte, MaxInput)} {
					if err := players[1].Input(data); err != nil {
						t.Fatal(err)
					}
					given++
				}
			}
			tb.frame()
		}
		tb.until("all inputs are final", 20*time.Second, func() bool {
			return !slices.ContainsFunc(players, func(p *player) bool { return len(p.applied) < given })
		})
		tb.settle()
		undisturbed(t, players...)
		for _, p := range players {
			if len(p.applied) != given || !(Frame{Inputs: p.applied}).equal(Frame{Inputs: players[0].applied}) {
				t.Errorf("%s applied %d of %d inputs, or in another order", p.name, len(p.applied), given)
			}
		}
	})
}

func TestInputDelayFollowsTheRoundTrip(t *testing.T) {
	tb, players := start(t, Config{Mode: Lockstep}, goodLink, "a", "b")
	for _, step := range []struct {
		delay       time.Duration
		least, most int
	}{{10 * time.Millisecond, 1, 4}, {150 * time.Millisecond, 9, 13}, {10 * time.Millisecond, 1, 4}} {
		tb.net.SetConditions(netsim.Conditions{Delay: step.delay})
		tb.run(8 * time.Second)
		if got := players[1].Stats().InputDelay; got < step.least || got > step.most {
			t.Errorf("at %v one way the delay is %d ticks, want %d to %d", step.delay, got, step.least, step.most)
		}
	}
}

func TestOptimisticMovesALateInputAndDoesNotWait(t *testing.T) {
	tb, players := start(t, Config{Mode: Optimistic}, goodLink, "a", "b", "c")
	a, c := players[0], players[2]
	tb.net.SetLink("c", "a", netsim.Conditions{Delay: 400 * time.Millisecond})
	a.game.lastSeen = map[string]int{}
	given, data := a.Tick(), c.give()
	if rate := tb.rate(a, 3*time.Second); rate < 0.99 {
		t.Errorf("the room kept %.2f of its rate", rate)
	}
	if late := a.game.lastSeen[data] - given; late < 24 || late > 28 {
		t.Errorf("an input 24 ticks away was applied after %d", late)
	}
	undisturbed(t, players...)
}

func TestTickZeroWaitsForThePlayers(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		tb := newTable(t, 1, Config{Mode: mode, Players: 2, Seed: 7}, goodLink)
		a, watcher := tb.join("a"), tb.join("watcher", spectate)
		a.give()
		tb.run(3 * time.Second)
		if a.Tick() != 0 || len(eventsOf[Ready](a)) != 1 || len(eventsOf[Ready](watcher)) != 1 {
			t.Fatalf("with one player: tick %d, events %v and %v", a.Tick(), a.events, watcher.events)
		}
		b := tb.join("b", func(c *Config, _ *tally) { c.Seed = 8 })
		tb.settle()
		want := []Joined{{0, "a"}, {0, "b"}}
		for _, p := range []*player{a, b, watcher} {
			if got := eventsOf[Joined](p); !slices.Equal(got, want) || p.Seed() != 7 || len(p.applied) != 1 {
				t.Errorf("%s saw %v, seed %d and %d inputs", p.name, got, p.Seed(), len(p.applied))
			}
		}
	})
}

func TestAPeerWithAWorldFoundsTheRoom(t *testing.T) {
	for _, head := range []time.Duration{0, 2 * time.Second} {
		tb := newTable(t, 1, Config{Players: 2}, goodLink)
		a := tb.join("a", func(c *Config, _ *tally) { c.Blank = true })
		tb.run(head)
		tb.join("b", func(_ *Config, g *tally) { g.ballast = []byte("yard") })
		tb.settle()
		if string(a.game.ballast) != "yard" {
			t.Errorf("with %v head start, the blank peer's world was kept", head)
		}
	}
}

func TestCatchingUpIsLimitedEachFrame(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		tb, players := start(t, Config{Mode: mode, MaxCatchUp: 4}, goodLink, "a", "b", "c")
		c := players[2]
		c.frozen = true
		tb.run(5 * time.Second)
		c.frozen = false
		tb.until("c catches up", 3*time.Second, func() bool {
			before := c.Tick()
			if tb.frame(); c.Tick()-before > 4 {
				t.Fatalf("c ran %d ticks in one frame", c.Tick()-before)
			}
			return c.Tick() > players[0].Tick()-8
		})
	})
}

func TestAnyFrameRate(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		tb, players := start(t, Config{Mode: mode, TickRate: 50}, badLink, "a", "b", "c")
		frame := 0
		tb.eachFrame = func() {
			frame++
			players[0].frozen, players[1].frozen = frame%4 != 0, frame%2 != 0
		}
		tb.run(2 * time.Second)
		if rate := tb.rate(players[2], 10*time.Second); rate < 0.93 || rate > 1.05 {
			t.Errorf("kept %.2f of the tick rate", rate)
		}
		undisturbed(t, players...)
	})
}

func TestEightPlayersKeepToTheBudget(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		var names []string
		for i := range 8 {
			names = append(names, fmt.Sprint("p", i))
		}
		const budget = 160_000
		tb, players := start(t, Config{Mode: mode, Budget: budget}, badLink, names...)
		tb.chatter(4)
		tb.run(time.Second)
		before := tb.net.Traffic("p0", "p1").Bytes
		rate := tb.rate(players[1], 5*time.Second)
		if bits := (tb.net.Traffic("p0", "p1").Bytes - before) * 8 / 5; bits > budget*103/100 || rate < 0.85 {
			t.Errorf("sent %d bit/s, and kept %.2f of the tick rate", bits, rate)
		}
		undisturbed(t, players...)
	})
}
