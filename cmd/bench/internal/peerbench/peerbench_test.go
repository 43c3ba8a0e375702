package peerbench

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"
)

const playArgument = "play"

func TestMain(m *testing.M) {
	if len(os.Args) != 2 || os.Args[1] != playArgument {
		m.Run()
	} else if err := Play(context.Background(), os.Stdin, os.Stdout, slog.New(slog.DiscardHandler)); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func launcher(t *testing.T) Launcher {
	if runtime.GOOS != "linux" {
		t.Skip("measuring a process needs Linux")
	}
	return func() *exec.Cmd { return exec.Command(os.Args[0], playArgument) }
}

func TestMeasureCountsWhatPeersUse(t *testing.T) {
	cost, err := Measure(t.Context(), launcher(t), 2, 2*time.Second)
	if err != nil {
		t.Fatal(err)
	}
	if cost.Upload <= 0 || cost.Heap <= 0 || cost.Resident < cost.Heap {
		t.Errorf("got %+v", cost)
	}
}

func TestRoomIsWholeAfterEachKindOfChurn(t *testing.T) {
	r, err := openRoom(t.Context(), launcher(t), rejoiner+2, soakSendRate)
	if err != nil {
		t.Fatal(err)
	}
	defer r.close()
	random := rand.New(rand.NewPCG(1, 0))
	for turn := range 3 {
		if err := r.churn(t.Context(), turn, random); err != nil {
			t.Fatalf("turn %d: %v", turn, err)
		}
	}
}

func TestJudgeFindsEachKindOfLeak(t *testing.T) {
	for want, leak := range map[string]func(u *Usage, minute int){
		"":                func(u *Usage, minute int) { u.Heap += uint64(minute%5/4) * 1e6 }, // only spikes
		"heap of peer1":   func(u *Usage, minute int) { u.Heap += uint64(minute) * 25e3 },
		"more goroutines": func(u *Usage, minute int) { u.Goroutines += minute / 4 },
		"more files":      func(u *Usage, minute int) { u.Files += minute / 20 },
	} {
		samples := make([]sample, 32)
		for minute := range samples {
			for i := range watched {
				samples[minute][i] = Usage{Heap: 3e6, Goroutines: 100, Files: 18}
			}
			leak(&samples[minute][1], minute)
		}
		if err := judge(samples, io.Discard); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}
