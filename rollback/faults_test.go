package rollback

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/simtest/seeds"
	"github.com/baton/baton/netsim"
)

// TestFaults plays random matches under random faults. While they last, ticks
// must be confirmed in order and alike, and inputs applied at most once. When they end, the
// peers must form one room that agrees, and every recording must verify.
func TestFaults(t *testing.T) {
	seeds.Run(t, 120, func(t *testing.T, seed uint64) { newStorm(t, seed).play() })
}

// storm is one run of the fault simulator.
type storm struct {
	*table
	random *rand.Rand
	// splits allows the faults that can divide a room. Without them, whatever any
	// peer confirms must be the same on all, even on those that die.
	splits bool
	// spoils allows a peer's game to go wrong, which must be repaired.
	spoils bool
}

func newStorm(t *testing.T, seed uint64) *storm {
	random := rand.New(rand.NewPCG(seed, 0))
	config := Config{
		Mode: modes[seed%3], Label: "tally", Players: 1 + random.IntN(2),
		History: []int{8, 60, 200}[random.IntN(3)], InputDelay: random.IntN(3),
	}
	s := &storm{table: newTable(t, seed, config, goodLink), random: random, splits: seed%4 != 0}
	s.spoils = s.splits && seed%5 == 0
	s.changeWeather()
	return s
}

func (s *storm) log(format string, args ...any) {
	if seeds.Alone() {
		s.t.Logf("%s\n%s", s.table, fmt.Sprintf(format, args...))
	}
}

func (s *storm) play() {
	s.chatter(1 + s.random.IntN(12))
	for _, name := range []string{"a", "b", "c", "d"}[:2+s.random.IntN(3)] {
		s.add(name, false)
	}
	if !s.splits {
		s.settle()
	}
	for range 3 + s.random.IntN(5) {
		s.run(time.Duration(s.random.ExpFloat64() * float64(1500*time.Millisecond)))
		s.strike()
	}
	s.run(time.Duration(s.random.Int64N(int64(8 * time.Second))))
	s.log("calm")
	s.net.HealAll()
	s.net.SetConditions(goodLink)
	for _, p := range s.players {
		p.frozen = false
	}
	for _, name := range []string{"y", "z"} {
		if len(s.playing()) < s.config.Players {
			s.add(name, false)
		}
	}
	s.run(time.Second)
	if s.spoils {
		s.until("everyone is seated", 30*time.Second, s.seated)
		s.run(5 * time.Second)
	}
	s.settle()
	s.verify()
}

func (s *storm) add(name string, spectator bool) {
	p := s.join(name, func(c *Config, _ *tally) { c.Spectator = spectator })
	p.node.SetClock(time.Duration(s.random.Int64N(int64(time.Hour))), (s.random.Float64()-0.5)/500)
}

func (s *storm) playing() []*player {
	return slices.DeleteFunc(s.living(), func(p *player) bool { return p.config.Spectator })
}

func (s *storm) changeWeather() {
	delay := time.Duration(s.random.IntN(120)) * time.Millisecond
	c := netsim.Conditions{Delay: delay, Jitter: delay / 4, Loss: s.random.Float64() * 0.2, Duplication: 0.02}
	s.log("links become %+v", c)
	s.net.SetConditions(c)
}

func (s *storm) strike() {
	living := s.living()
	p, q := living[s.random.IntN(len(living))], living[s.random.IntN(len(living))]
	if i := slices.IndexFunc(living, func(p *player) bool { return p.sealer != nil }); i >= 0 && s.random.IntN(3) == 0 {
		p = living[i]
	}
	// The room's world must outlive the fault, or a newcomer rightly founds another.
	spare := slices.ContainsFunc(s.playing(), func(o *player) bool { return o != p && (s.splits || o.seated) })
	faults := []string{"join", "spectate", "crash", "quit", "restart", "weather", "freeze", "freeze", "isolate", "partition", "cut", "cut one way", "heal"}
	if !s.splits {
		faults = faults[:6]
	}
	if s.spoils {
		faults = append(faults, "desync", "desync", "desync", "desync")
	}
	fault := faults[s.random.IntN(len(faults))]
	s.log("%s: %s, %s", fault, p.name, q.name)
	switch {
	case fault == "join" || fault == "spectate":
		s.add(fmt.Sprint("p", len(s.players)), fault == "spectate")
	case fault == "crash" && spare:
		p.crash()
	case fault == "quit" && spare:
		p.dead = true
		if err := p.Close(); err != nil {
			s.t.Fatal(err)
		}
	case fault == "restart" && spare:
		s.add(p.name, false)
	case fault == "weather":
		s.changeWeather()
	case fault == "freeze":
		p.frozen = !p.frozen
	case fault == "isolate":
		s.net.Isolate(p.name)
	case fault == "partition":
		s.net.Partition(p.name, q.name)
	case fault == "cut" && p != q:
		s.net.Cut(p.name, q.name)
	case fault == "cut one way" && p != q:
		s.net.CutOneWay(p.name, q.name)
	case fault == "desync":
		p.game.spoil = spoilAt(p.Tick() + 5)
	case fault == "heal":
		s.net.HealAll()
	}
}

func (s *storm) verify() {
	if !s.splits {
		undisturbed(s.t, s.players...)
		if err := agreement(s.players...); err != nil {
			s.t.Error(err)
		}
	}
	for _, p := range s.players {
		replayed := replayMatches(p)
		if s.spoils {
			p.events = slices.DeleteFunc(p.events, func(e Event) bool { _, ok := e.(Desync); return ok })
			if _, wrong := errors.AsType[*HashError](replayed); wrong && p.game.spoil != nil {
				replayed = nil
			}
		}
		if err := errors.Join(alarms(p), inputsInOrder(p, !s.splits), replayed); err != nil {
			s.t.Errorf("%s: %v", p.name, err)
		}
	}
}

// inputsInOrder checks that each player's inputs were applied in order and at
// most once, and perhaps that none was skipped.
func inputsInOrder(p *player, gapless bool) error {
	last := map[string]int{}
	for _, in := range p.applied {
		giver, number, _ := strings.Cut(string(in.Data), ":")
		n, _ := strconv.Atoi(number)
		if before, seen := last[giver]; seen && (n <= before || gapless && n != before+1) {
			return fmt.Errorf("input %s followed number %d", in.Data, before)
		}
		last[giver] = n
	}
	return nil
}

// replayMatches re-simulates a peer's recording, which must end at most a flush
// before the peer did, and in the same world.
func replayMatches(p *player) error {
	replay, err := NewReplay(bytes.NewReader(p.recording.Bytes()), int64(p.recording.Len()), &tally{})
	last := Confirmed{Tick: -1}
	for err == nil {
		var events []Event
		if events, err = replay.Step(); len(events) > 0 {
			last, _ = events[len(events)-1].(Confirmed)
		}
	}
	switch {
	case !errors.Is(err, io.EOF):
		return err
	case p.Final()-replay.Tick() >= 15:
		return fmt.Errorf("the recording ends at tick %d of %d", replay.Tick(), p.Final())
	case last.Tick > 0 && last.Hash != p.hashes[last.Tick]:
		return fmt.Errorf("the replay differs at tick %d", last.Tick)
	}
	return nil
}
