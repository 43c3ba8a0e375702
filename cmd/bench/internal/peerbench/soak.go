package peerbench

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"time"
)

// Only a process that lasts can show a leak. So of the soak's room, the first
// seats stay throughout, the next leaves and rejoins in one process, and the rest
// quit or are killed.
const (
	soakPeers = 8
	stayers   = 3
	rejoiner  = stayers
	// soakSendRate is half the default, to leave the machine usable.
	soakSendRate = 10
	// churnInterval is the time from one departure to the next.
	churnInterval = 6 * time.Second
	// coolDown is long enough for the links to killed peers to be given up.
	coolDown = 75 * time.Second
	// warmUp is the samples, a minute apart, in which bounded buffers still fill.
	warmUp = 3
	// minSoak leaves two samples for each third that is compared.
	minSoak = (warmUp + 6) * time.Minute

	// maxGrowth is by how much the last third of the samples may exceed the first.
	maxGrowth = 0.10
	// spareGoroutines may be at work in the moment of a sample.
	spareGoroutines = 5
)

// sample is the usage of each process that lasts.
type sample [len(watched)]Usage

var watched = [...]string{"peer0", "peer1", "peer2", "rejoiner", "signal"}

// Soak churns a room of 8 and writes a line a minute. It fails if the room does
// not become whole after each change, or if memory, goroutines or files grow.
func Soak(ctx context.Context, launch Launcher, duration time.Duration, seed uint64, out io.Writer) error {
	if duration < minSoak {
		return fmt.Errorf("%v is too short to show a trend: the least is %v", duration, minSoak)
	}
	r, err := openRoom(ctx, launch, soakPeers, soakSendRate)
	if err != nil {
		return err
	}
	defer r.close()

	fmt.Fprintf(out, "%-24s", "heap MB/goroutines/files")
	for _, name := range watched {
		fmt.Fprintf(out, " %14s", name)
	}
	fmt.Fprintln(out)
	var samples []sample
	take := func(label string) error {
		s, err := r.sample()
		if err == nil {
			samples = append(samples, s)
			fmt.Fprintf(out, "%-24s%v\n", label, s)
		}
		return err
	}

	if err := errors.Join(pause(ctx, churnInterval), take("before")); err != nil {
		return err
	}
	random, start, turn := rand.New(rand.NewPCG(seed, 0)), time.Now(), 0
	for minute := 1; minute <= int(duration.Minutes()); minute++ {
		for ; time.Since(start) < time.Duration(minute)*time.Minute; turn++ {
			due := time.Now().Add(churnInterval)
			if err := r.churn(ctx, turn, random); err != nil {
				return fmt.Errorf("in minute %d: %w", minute, err)
			}
			if err := pause(ctx, time.Until(due)); err != nil {
				return err
			}
		}
		if err := take(fmt.Sprintf("%2d min, %3d departures", minute, turn)); err != nil {
			return err
		}
	}
	if err := errors.Join(pause(ctx, coolDown), take("after")); err != nil {
		return err
	}
	return judge(samples, out)
}

// churn replaces one peer and a few objects.
func (r *room) churn(ctx context.Context, turn int, random *rand.Rand) error {
	if _, err := r.players[random.IntN(stayers)].ask(litter); err != nil {
		return err
	}
	number := rejoiner + 1 + random.IntN(len(r.players)-rejoiner-1)
	var err error
	switch turn % 3 {
	case 0:
		_, err = r.players[rejoiner].ask(rejoin)
	case 1:
		err = errors.Join(r.players[number].quit(), r.start(number))
	default:
		// Some come back at once, and some only after they have been missed.
		r.players[number].kill()
		err = errors.Join(pause(ctx, time.Duration(random.IntN(3))*churnInterval/2), r.start(number))
	}
	if err != nil {
		return err
	}
	return r.awaitWhole(ctx)
}

func (r *room) sample() (s sample, err error) {
	for i, p := range r.players[:rejoiner+1] {
		answer, err := p.ask(weigh)
		if err != nil {
			return s, err
		}
		s[i] = answer.Usage
	}
	s[rejoiner+1], err = MeasureSelf()
	return s, err
}

func (s sample) String() (line string) {
	for _, u := range s {
		line += fmt.Sprintf(" %14s", fmt.Sprintf("%.2f/%d/%d", float64(u.Heap)/1e6, u.Goroutines, u.Files))
	}
	return line
}

// judge takes one sample from before the churn, those during it, and one from after.
func judge(samples []sample, out io.Writer) error {
	before, during, after := samples[0], samples[1+warmUp:len(samples)-1], samples[len(samples)-1]
	third := len(during) / 3
	var faults []error
	for i, name := range watched {
		early, late := medianHeap(during[:third], i), medianHeap(during[len(during)-third:], i)
		fmt.Fprintf(out, "%-8s  heap %.2f MB in the first third and %.2f in the last; goroutines %d before and %d after\n",
			name, early/1e6, late/1e6, before[i].Goroutines, after[i].Goroutines)
		if late > early*(1+maxGrowth) {
			faults = append(faults, fmt.Errorf("the heap of %s grew by %.0f%%", name, 100*(late/early-1)))
		}
		if extra := after[i].Goroutines - before[i].Goroutines; extra > spareGoroutines {
			faults = append(faults, fmt.Errorf("%s has %d more goroutines", name, extra))
		}
		if extra := after[i].Files - before[i].Files; extra > 0 {
			faults = append(faults, fmt.Errorf("%s has %d more files open", name, extra))
		}
	}
	return errors.Join(faults...)
}

func medianHeap(samples []sample, process int) float64 {
	var heaps []uint64
	for _, s := range samples {
		heaps = append(heaps, s[process].Heap)
	}
	slices.Sort(heaps)
	return float64(heaps[len(heaps)/2]+heaps[(len(heaps)-1)/2]) / 2
}
