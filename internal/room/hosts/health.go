package hosts

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/clock"
)

const (
	// fitnessStep is the least change of fitness that is worth telling. In a sparse
	// room, telling everybody is dearer, and is done at most once in sparseRateEvery.
	fitnessStep, sparseFitnessStep, sparseRateEvery = 0.02, 0.06, 5 * time.Second

	// A host sheds an eighth of its full share each shedEvery while its load is
	// over busyLoad, and takes one back each recoverEvery while it is under idleLoad.
	busyLoad, shedEvery    = 0.7, time.Second
	idleLoad, recoverEvery = 0.3, 4 * time.Second
	// The load is averaged over loadMemory, and no one round counts for more than longestRound.
	loadMemory, longestRound = 2 * time.Second, 100 * time.Millisecond

	// After maxLongFrames in a row, a peer counts as slow for slowFor.
	maxLongFrames, slowFor = 3, 5 * time.Second
)

// health is what this peer measures of itself as a host.
type health struct {
	bias        float64
	fitness     float64
	steadyUntil clock.Uptime // for the fitness, in a sparse room
	capacity    int
	resizedAt   clock.Uptime

	busy     time.Duration // in ticks, since the last election
	tickTime time.Duration
	load     float64

	longFrames int // in a row
	slowUntil  clock.Uptime
	away       bool
	// Until sceneryBy, this peer may lack the static objects of a room that it has moved to.
	sceneryBy clock.Uptime

	trips  []time.Duration
	losses []float64
}

// SetAway notes that the game is about to be slow or paused, or no longer is.
func (h *Hosts) SetAway(away bool) { h.away = away }

// AwaitScenery keeps this peer from taking on objects for at most a time, since
// they could fall through a floor that it lacks. Zero ends the wait.
func (h *Hosts) AwaitScenery(d time.Duration) { h.sceneryBy = h.clock.In(d) }

// AwaitingScenery reports whether that wait lasts.
func (h *Hosts) AwaitingScenery() bool { return h.clock.Before(h.sceneryBy) }

// NoteTick notes how long a tick took.
func (h *Hosts) NoteTick(took time.Duration) {
	h.busy += took
	h.tickTime += (took - h.tickTime) / 16
}

// NoteFrame finds a game whose frames are too few for its ticks to keep up.
func (h *Hosts) NoteFrame(gap time.Duration) {
	h.longFrames++
	if gap <= clock.MaxCatchUp*21/20 {
		h.longFrames = 0
	} else if h.longFrames >= maxLongFrames {
		h.slowUntil = h.clock.In(slowFor)
	}
}

// Load returns what a tick takes and the share of real time that ticks take, both smoothed.
func (h *Hosts) Load() (tick time.Duration, share float64) { return h.tickTime, h.load }

func (h *Hosts) slow() bool { return h.away || h.clock.Before(h.slowUntil) }

// unfit reports whether this peer should own as little as it can.
func (h *Hosts) unfit() bool {
	justWoke := h.roster.Pauses() > 0 && h.roster.Yielding()
	return h.slow() || justWoke || h.roster.Leaving || h.AwaitingScenery() || h.verdicts.Convicted(h.roster.Name)
}

func (h *Hosts) rate(elapsed time.Duration) {
	if elapsed > 0 {
		weight := min(elapsed, longestRound).Seconds() / loadMemory.Seconds()
		h.load, h.busy = h.load+(min(h.busy.Seconds()/elapsed.Seconds(), 1)-h.load)*weight, 0
	}
	switch since := h.clock.Since(h.resizedAt); {
	case h.load > busyLoad && h.capacity > 1 && since > shedEvery:
		h.capacity, h.resizedAt = h.capacity-1, h.clock.Now()
	case h.load < idleLoad && h.capacity < authority.FullCapacity && since > recoverEvery:
		h.capacity, h.resizedAt = h.capacity+1, h.clock.Now()
	}

	// The median, so that one bad link is blamed on its other end.
	h.trips, h.losses = h.trips[:0], h.losses[:0]
	for _, p := range h.roster.Members() {
		if p.Direct && h.roster.LinkAlive(p) {
			stats := p.Link.Stats()
			h.trips, h.losses = append(h.trips, stats.RTT), append(h.losses, stats.Loss)
		}
	}
	fitness := authority.Fitness(0.5+h.bias, authority.Health{Load: h.load, RoundTrip: lowMedian(h.trips), Loss: lowMedian(h.losses)})
	switch change := math.Abs(fitness - h.fitness); {
	case !h.roster.Sparse && change > fitnessStep:
		h.fitness = fitness
	case change > sparseFitnessStep && !h.clock.Before(h.steadyUntil):
		h.fitness, h.steadyUntil = fitness, h.clock.In(sparseRateEvery)
	}
}

func lowMedian[T cmp.Ordered](values []T) (median T) {
	if len(values) == 0 {
		return median
	}
	slices.Sort(values)
	return values[(len(values)-1)/2]
}
