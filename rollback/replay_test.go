package rollback

import (
	"bytes"
	"errors"
	"flag"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/container"
)

var update = flag.Bool("update", false, "rewrite the sample recording")

const sample = "testdata/tally-v1.rec"

func openReplay(t testing.TB, recording []byte, game Game) *Replay {
	t.Helper()
	r, err := NewReplay(bytes.NewReader(recording), int64(len(recording)), game)
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// playOut returns a replay's hashes, its other events, and what ended it.
func playOut(r *Replay) (hashes map[int]uint64, others []Event, err error) {
	hashes = map[int]uint64{}
	for err == nil {
		var events []Event
		events, err = r.Step()
		for _, event := range events {
			switch e := event.(type) {
			case Confirmed:
				hashes[e.Tick] = e.Hash
			case Effect:
			default:
				others = append(others, e)
			}
		}
	}
	return hashes, others, err
}

// recordMatch returns a player that saw another leave, and then closed.
func recordMatch(t testing.TB, mode Mode) *player {
	tb, players := start(t, Config{Mode: mode, Label: "tally"}, badLink, "a", "b")
	tb.chatter(20)
	tb.run(5 * time.Second)
	players[1].crash()
	tb.run(7 * time.Second)
	if err := players[0].Close(); err != nil {
		t.Fatal(err)
	}
	return players[0]
}

func TestReplayRepeatsTheMatchAndSeeks(t *testing.T) {
	eachMode(t, func(t *testing.T, mode Mode) {
		a, game := recordMatch(t, mode), &tally{}
		r := openReplay(t, a.recording.Bytes(), game)
		hashes, others, err := playOut(r)
		first, last := r.Span()
		if !errors.Is(err, io.EOF) || !r.Complete() || first != 0 || last != a.Final() || len(hashes) != last || !slices.Equal(others, a.events[1:]) {
			t.Fatalf("played %d ticks of %d to %d, with %v: %v", len(hashes), first, last, others, err)
		}
		for _, tick := range []int{450, 1, 299, 300, 301, last, 20, last + 99} {
			game.steps = 0
			if err := r.Seek(tick); err != nil {
				t.Fatal(err)
			}
			if want := min(tick, last); r.Tick() != want || game.Hash() != a.hashes[want-1] || game.steps > keyTicks {
				t.Errorf("seeking %d reached %d in %d steps, or the wrong world", tick, r.Tick(), game.steps)
			}
		}
	})
}

func TestReplayFailsOnAWrongHash(t *testing.T) {
	r := openReplay(t, recordMatch(t, Rollback).recording.Bytes(), &tally{spoil: spoilAt(123)})
	_, _, err := playOut(r)
	if wrong, ok := errors.AsType[*HashError](err); !ok || wrong.Tick != 123 {
		t.Errorf("got %v", err)
	}
}

func TestAForgedKeyDoesNotPass(t *testing.T) {
	for name, forge := range map[string]func(*tally){
		"with another hash":  func(g *tally) { g.sum++ },
		"with the same hash": func(g *tally) { g.sum, g.ballast = g.sum-1, []byte{0} },
	} {
		var file bytes.Buffer
		rec, err := newRecorder(Config{Record: &file, TickRate: 60}, "")
		if err != nil {
			t.Fatal(err)
		}
		game := &tally{}
		err = errors.Join(rec.world(container.Jump, world{0, game.Hash(), game.Save(nil)}, 0, nil), rec.tick(run(game, Frame{})))
		forge(game)
		err = errors.Join(err,
			rec.world(container.Key, world{1, game.Hash(), game.Save(nil)}, 0, nil),
			rec.tick(run(game, Frame{Tick: 1})),
			rec.close())
		if err != nil {
			t.Fatal(err)
		}
		_, _, err = playOut(openReplay(t, file.Bytes(), &tally{}))
		if _, ok := errors.AsType[*HashError](err); !ok {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestAnotherVersionOfTheGameGivesNoVerdict(t *testing.T) {
	recording := readSample(t)
	_, err := NewReplay(bytes.NewReader(recording), int64(len(recording)), NewSyncTest(&tally{version: "2.0"}, 1))
	if !errors.Is(err, ErrVersion) || !strings.Contains(err.Error(), "2.0") {
		t.Errorf("got %v", err)
	}
}

type fullDisk struct{ room int }

func (d *fullDisk) Write(b []byte) (int, error) {
	if d.room -= len(b); d.room < 0 {
		return 0, io.ErrShortWrite
	}
	return len(b), nil
}

func TestAFullDiskStopsOnlyTheRecording(t *testing.T) {
	tb, players := start(t, Config{Record: &fullDisk{2000}}, goodLink, "a")
	rate := tb.rate(players[0], 5*time.Second)
	if faults := eventsOf[Fault](players[0]); len(faults) != 1 || !errors.Is(faults[0].Err, io.ErrShortWrite) || rate < 0.99 {
		t.Errorf("got %v, at %.2f of the rate", faults, rate)
	}
	if err := players[0].Close(); !errors.Is(err, io.ErrShortWrite) || strings.Contains(err.Error(), "\n") {
		t.Errorf("closing gave %q", err)
	}
}

func TestAWorldThatWasNeverPlayedIsNoRestore(t *testing.T) {
	tb := newTable(t, 1, Config{Players: 2, Label: "tally"}, goodLink)
	blank := tb.join("blank", func(c *Config, _ *tally) { c.Blank = true })
	tb.run(time.Second)
	tb.join("founder")
	tb.settle()
	hashes, others, err := playOut(openReplay(t, blank.recording.Bytes(), &tally{}))
	if _, restored := others[0].(Restored); restored || len(eventsOf[Restored](blank)) != 1 || len(hashes) < 60 || !errors.Is(err, io.EOF) {
		t.Errorf("the peer saw %v, and its replay of %d ticks %v: %v", blank.events, len(hashes), others, err)
	}
}

func readSample(t testing.TB) []byte {
	recording, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	return recording
}

func TestSampleStillPlays(t *testing.T) {
	if *update {
		if err := os.WriteFile(sample, recordMatch(t, Rollback).recording.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	r := openReplay(t, readSample(t), &tally{})
	hashes, others, err := playOut(r)
	if !errors.Is(err, io.EOF) || len(hashes) < 700 || len(others) != 3 || r.Label() != "tally" || r.TickRate() != 60 {
		t.Errorf("played %d ticks, with %v: %v", len(hashes), others, err)
	}
}

// FuzzReplay puts any payloads in a sound container, since checksums would stop
// almost every other change.
func FuzzReplay(f *testing.F) {
	recording := readSample(f)
	file, err := container.Open(bytes.NewReader(recording), int64(len(recording)))
	if err != nil {
		f.Fatal(err)
	}
	key, _ := file.Read(file.Chunks[0])
	ticks, _ := file.Read(file.Chunks[1])
	f.Add(key, ticks, int64(0), int64(15))
	f.Fuzz(func(t *testing.T, key, ticks []byte, first, last int64) {
		var b bytes.Buffer
		w, _ := container.NewWriter(&b, file.Header)
		_ = w.Write(container.Jump, first, first, key)
		_ = w.Write(container.Delta, first, last, ticks)
		_ = w.Write(container.Key, last, last, key)
		r, err := NewReplay(bytes.NewReader(b.Bytes()), int64(b.Len()), &tally{})
		if err != nil {
			return
		}
		if _, _, err := playOut(r); err == nil {
			t.Fatal("it did not end")
		}
		_ = r.Seek(int(last / 2))
	})
}
