package rollback

import (
	"bytes"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/transport"
)

func spoilAt(at int) func(*tally, int) {
	return func(g *tally, tick int) {
		if tick == at {
			g.sum++
		}
	}
}

func TestADesyncIsNamedAndRepaired(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		for _, c := range []struct {
			names   []string
			spoiled int
			want    Desync
		}{
			{[]string{"a", "b", "c"}, 2, Desync{200, "c", true}},
			{[]string{"a", "b", "c"}, 0, Desync{200, "a", true}},
			{[]string{"a", "b"}, 0, Desync{200, "b", false}},
		} {
			tb, players := start(t, Config{Mode: mode}, badLink, c.names...)
			tb.chatter(5)
			players[c.spoiled].game.spoil = spoilAt(200)
			tb.run(6 * time.Second)
			tb.settle()
			for _, p := range players {
				restored := eventsOf[Restored](p)
				if got := eventsOf[Desync](p); !slices.Equal(got, []Desync{c.want}) || len(restored) > 1 || len(restored) == 1 != (p.name == c.want.Peer) {
					t.Errorf("%s reported %v and %v, want %v", p.name, got, restored, c.want)
				}
				if len(p.hashes) != p.Final() || p.dropped {
					t.Errorf("%s confirmed %d of %d ticks", p.name, len(p.hashes), p.Final())
				}
			}
		}
	})
}

func TestARepairComesFromAfterTheFault(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		for at := 180; at < 180+checkpointTicks; at += 7 {
			tb, players := start(t, Config{Mode: mode}, goodLink, "a", "b", "c")
			players[2].game.spoil = spoilAt(at)
			tb.run(5 * time.Second)
			if got := eventsOf[Restored](players[2]); len(got) != 1 || got[0].Tick > at+60 || agreement(players...) != nil {
				t.Errorf("a fault at tick %d was followed by %v", at, got)
			}
		}
	})
}

func TestASpectatorRepairsItselfAndHasNoVote(t *testing.T) {
	tb, players := start(t, Config{}, goodLink, "a")
	var watchers []*player
	for _, name := range []string{"x", "y"} {
		watchers = append(watchers, tb.join(name, spectate, func(_ *Config, g *tally) { g.spoil = spoilAt(200) }))
	}
	tb.run(5 * time.Second)
	tb.settle()
	undisturbed(t, players...)
	for _, w := range watchers {
		if got := eventsOf[Desync](w); !slices.Equal(got, []Desync{{200, w.name, true}}) {
			t.Errorf("%s reported %v", w.name, got)
		}
	}
}

// forge changes some text in everything that one peer sends to another.
func forge(tb *table, from, to, text, forged string) {
	tb.net.Intercept(func(sender, receiver transport.Peer, datagram []byte) []byte {
		if sender.Name == from && receiver.Name == to {
			return bytes.ReplaceAll(datagram, []byte(text), []byte(forged))
		}
		return datagram
	})
}

func TestEquivocationIsNamed(t *testing.T) {
	for name, c := range map[string]struct {
		modes           []Mode
		giver           int
		culprit, victim string
	}{
		"by a player":             {[]Mode{Lockstep, Rollback}, 2, "c", "b"},
		"by the sealer":           {modes, 0, "a", "b"},
		"about the victim's word": {modes, 1, "a", "b"},
	} {
		for _, mode := range c.modes {
			t.Run(name+"/"+mode.String(), func(t *testing.T) {
				tb, players := start(t, Config{Mode: mode}, goodLink, "a", "b", "c")
				forge(tb, c.culprit, c.victim, "go left", "go back")
				if err := players[c.giver].Input([]byte("go left")); err != nil {
					t.Fatal(err)
				}
				tb.run(time.Second)
				tb.net.Intercept(nil)
				tb.settle()
				for _, p := range players {
					named := slices.DeleteFunc(eventsOf[Equivocation](p), func(e Equivocation) bool { return e.Witness == c.culprit })
					if len(named) == 0 || slices.ContainsFunc(named, func(e Equivocation) bool { return e.Peer != c.culprit }) {
						t.Errorf("%s named %v", p.name, named)
					}
					if len(eventsOf[Desync](p)) > 0 || p.name != c.culprit && p.since > 0 {
						t.Errorf("%s saw %v", p.name, p.events)
					}
				}
			})
		}
	}
}

func TestEquivocationIsNamedWhenTheFalseCopyComesLast(t *testing.T) {
	for _, mode := range []Mode{Lockstep, Rollback} {
		tb, players := start(t, Config{Mode: mode}, goodLink, "a", "b", "c")
		b, c := players[1], players[2]
		forge(tb, "c", "b", "go left", "go back")
		tb.net.CutOneWay("c", "b")
		if err := c.Input([]byte("go left")); err != nil {
			t.Fatal(err)
		}
		tb.run(time.Second / 3)
		tb.net.HealAll()
		tb.settle()
		for _, p := range players[:2] {
			if named := eventsOf[Equivocation](p); len(named) != 1 || named[0].Peer != "c" || named[0].Witness != "b" {
				t.Errorf("%v: %s named %v", mode, p.name, named)
			}
		}
		if len(b.applied) != 1 || string(b.applied[0].Data) != "go left" {
			t.Errorf("%v: b applied %q", mode, b.applied)
		}
	}
}

func TestSyncTestNamesTheFirstTick(t *testing.T) {
	runs := 0
	for name, c := range map[string]struct {
		spoil func(*tally, int)
		want  *SyncError
	}{
		"a sound game": {},
		"state that is not saved": {func(g *tally, tick int) {
			if tick == 40 {
				runs++
				g.sum += uint64(runs)
			}
		}, &SyncError{Tick: 40, From: 37}},
	} {
		test := NewSyncTest(&tally{spoil: c.spoil}, 4)
		plain := &tally{}
		for tick := range 100 {
			frame := Frame{Tick: tick, Inputs: []Input{{"a", []byte{byte(tick)}}}}
			if effects := test.Step(frame); len(effects) != len(plain.Step(frame)) {
				t.Fatalf("%s: tick %d has effects %v", name, tick, effects)
			}
		}
		got, _ := errors.AsType[*SyncError](test.Err())
		if c.want == nil && (test.Err() != nil || test.Hash() != plain.Hash()) || c.want != nil && (got == nil || *got != *c.want) {
			t.Errorf("%s: got %v, want %v", name, test.Err(), c.want)
		}
	}
}
