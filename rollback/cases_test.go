package rollback

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/netsim"
)

// These are faults that users of other lockstep libraries report. Those that
// concern a physics world are in package arena.

func TestPredictedTicksAreNeverCompared(t *testing.T) {
	tb, players := start(t, Config{Mode: Rollback}, badLink, "a", "b", "c")
	tb.chatter(2)
	a, b := players[0], players[1]
	guesses, differed := map[int]uint64{}, 0
	for range 600 {
		tb.frame()
		guesses[a.Tick()] = a.game.Hash()
		if guess, ok := guesses[b.Tick()]; ok && guess != b.game.Hash() {
			differed++
		}
	}
	if differed < 100 {
		t.Fatalf("the predictions differed only %d times", differed)
	}
	tb.settle()
	undisturbed(t, players...)
}

func TestSurvivorsAgreeOnTheLastInput(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		// Each player in turn dies, having last been heard by each of the others.
		for victim := range 3 {
			for offset := 1; offset <= 2; offset++ {
				tb, players := start(t, Config{Mode: mode}, goodLink, "a", "b", "c")
				dying, deaf, informed := players[victim], players[(victim+offset)%3], players[(victim+3-offset)%3]
				tb.chatter(1)
				tb.run(time.Second / 2)
				tb.net.CutOneWay(dying.name, deaf.name)
				tb.run(time.Second / 4)
				dying.crash()
				tb.settle()
				undisturbed(t, deaf, informed)
				left := eventsOf[Left](deaf)
				if len(left) != 1 || !slices.Equal(left, eventsOf[Left](informed)) {
					t.Errorf("they saw %v and %v", left, eventsOf[Left](informed))
				}
				if err := agreement(players...); err != nil {
					t.Error(err)
				}
			}
		}
	})
}

func TestAStallLongerThanTheHistory(t *testing.T) {
	const history = 60
	// The ticks that the others may run in the 3 s before the timeout.
	bounds := map[Mode][2]int{Lockstep: {0, 6}, Optimistic: {178, 182}, Rollback: {history - 8, history}}
	eachMode(t, func(t *testing.T, mode Mode) {
		tb, players := start(t, Config{Mode: mode, History: history, Timeout: 4 * time.Second}, goodLink, "a", "b", "c")
		a, c := players[0], players[2]
		tb.chatter(3)
		c.frozen = true
		from := a.Tick()
		tb.run(3 * time.Second)
		if ran := a.Tick() - from; ran < bounds[mode][0] || ran > bounds[mode][1] {
			t.Errorf("the others ran %d ticks, want %v", ran, bounds[mode])
		}
		tb.run(2 * time.Second)
		if rate := tb.rate(a, 30*time.Second); rate < 0.99 {
			t.Errorf("after the timeout the others kept %.2f of the rate", rate)
		}
		c.frozen = false
		tb.settle()
		undisturbed(t, players[:2]...)
		if len(eventsOf[Restored](c)) != 1 || alarms(c) != nil {
			t.Errorf("c saw %v", c.events)
		}
	})
}

func TestAPlayerThatRunsAheadEvensOut(t *testing.T) {
	tb, players := start(t, Config{Mode: Rollback}, netsim.Conditions{Delay: 60 * time.Millisecond}, "a", "b")
	a, b := players[0], players[1]
	tb.chatter(4)
	a.node.SetClock(0, 0.02)
	a.pace.clock += 6
	tb.until("the lead is given up", 3*time.Second, func() bool {
		before := a.pace.clock
		if tb.frame(); a.pace.clock-before < slowest {
			t.Fatalf("the clock moved only %.2f ticks in a frame", a.pace.clock-before)
		}
		return a.pace.clock-b.pace.clock < 2
	})
	fromA, fromB := a.Stats(), b.Stats()
	tb.run(30 * time.Second)
	depth := func(now, then Stats) float64 {
		return float64(now.Resimulated-then.Resimulated) / float64(now.Rollbacks-then.Rollbacks)
	}
	// Left alone, a clock 2% fast would be 36 ticks ahead by now.
	if x, y := depth(a.Stats(), fromA), depth(b.Stats(), fromB); !(math.Abs(x-y) <= 3) {
		t.Errorf("the mean rollbacks are %.1f and %.1f ticks", x, y)
	}
}
