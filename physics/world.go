package physics

import (
	"cmp"
	"fmt"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/bitset"
	"github.com/baton/baton/physics/internal/bvh"
	"github.com/baton/baton/physics/internal/graph"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// Config sets up a world. The zero value is a weightless world at 60 Hz.
type Config struct {
	Gravity  fixed.Vec3 // m/s²
	StepRate int        // steps a second; 0 means 60
	// Substeps is the number of solver substeps in a step; 0 means enough for 240
	// a second. More make contacts and joints stiffer, and cost time.
	Substeps int
	// Workers is how many threads a step may use; 0 means 1. Results do not depend on it.
	Workers int
	NoSleep bool // keeps every moving body awake
	// Revision selects the results of an earlier release; 0 means the newest, [Revision].
	Revision int
}

// DefaultConfig returns a Config with the gravity of Earth.
func DefaultConfig() Config { return Config{Gravity: fixed.Vec3{Y: fixed.Ratio(-981, 100)}} }

func (c Config) validate() error {
	count := func(name string, n, low, high int) error {
		if n != 0 && (n < low || n > high) {
			return fmt.Errorf("%s %d is %w: use %d to %d", name, n, ErrRange, low, high)
		}
		return nil
	}
	return first(atMost("gravity", c.Gravity, MaxGravity), count("step rate", c.StepRate, MinStepRate, MaxStepRate),
		count("substeps", c.Substeps, 1, MaxSubsteps), count("workers", c.Workers, 1, MaxWorkers),
		count("revision", c.Revision, 1, Revision))
}

// settings is a Config, without its Workers, and what follows from it.
type settings struct {
	config        Config
	revision      int
	substepRate   int64     // substeps a second
	step          int64     // seconds, as a ratio
	substep       fixed.Num // seconds
	fall          qmath.Vec // the velocity that gravity adds in a substep
	sleepAfter    int32     // the rest after which a body may sleep
	touchGap      solver.Gap
	contactTuning solver.Tuning
	jointSoftness solver.Softness
}

func newSettings(c Config) settings {
	const defaultStepRate, defaultSubstepRate = 60, 240
	c.Workers, c.StepRate = 0, cmp.Or(c.StepRate, defaultStepRate)
	c.Revision = cmp.Or(c.Revision, Revision)
	c.Substeps = cmp.Or(c.Substeps, (defaultSubstepRate+c.StepRate-1)/c.StepRate)
	rate := int64(c.StepRate * c.Substeps)
	contactTuning := solver.NewTuning(solver.NewSoftness(springCycles, contactDamping))
	contactTuning.Skids = c.Revision >= 2
	return settings{
		config: c, revision: c.Revision, substepRate: rate, step: qmath.Ratio(fixed.Ratio(1, int64(c.StepRate))), substep: fixed.Ratio(1, rate),
		fall: qmath.Measures(c.Gravity.Div(fixed.FromInt(int(rate)))), sleepAfter: sleepAfter(c),
		touchGap:      solver.NewGap(touchDistance, rate),
		contactTuning: contactTuning,
		jointSoftness: solver.NewSoftness(springCycles, jointDamping),
	}
}

// World is a set of bodies and joints. Make one with [NewWorld], or from a zero
// World with [World.Restore] or [World.UnmarshalBinary].
type World struct {
	state
	stepper

	workers   int
	events    []Event
	lastModel *model // bodies are often added in runs of one kind, which can share it
	found     []int32
	scratch   []byte
	hasher    codec
}

// state is everything that decides a world's future, and so all that a Snapshot holds.
//
// Bodies, pairs and joints live in slots. A new one takes the lowest free slot,
// and all work goes in slot order, so the sets of slots say all there is to know
// about order. The trees and graphs only find things, and are rebuilt on loading.
type state struct {
	settings
	steps uint64

	bodies     []body
	bodySlots  bitset.Slots
	awake      bitset.Set
	justSlept  bitset.Set // fell asleep in the last step
	stale      bitset.Set // changed from outside, so their contacts must be found anew
	placed     bitset.Set // put to sleep from outside since the last step
	rebounded  bitset.Set // have new bounds, so their pairs must be found anew
	restricted bitset.Set // characters, and bodies with locked axes

	staticTree, movingTree bvh.Tree

	pairs     []pair
	manifolds []manifold // by the slot of the pair
	pairSlots bitset.Slots
	active    bitset.Set // pairs that the next step looks at
	pairGraph graph.Graph
	pairsFull bool

	joints     []joint
	jointSlots bitset.Slots
	jointGraph graph.Graph

	pending []Event // for the next step to report
}

// NewWorld returns an empty world.
func NewWorld(config Config) (*World, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	return &World{state: state{settings: newSettings(config)}, workers: config.Workers}, nil
}

// configure gives a zero World the zero Config.
func (w *World) configure() {
	if w.config.StepRate == 0 {
		w.settings = newSettings(Config{})
	}
}

// Config returns the world's settings, with defaults filled in.
func (w *World) Config() Config {
	w.configure()
	config := w.config
	config.Workers = max(w.workers, 1)
	return config
}

// Stats are counts that describe a world.
type Stats struct {
	Steps                 uint64
	Bodies, Awake, Joints int
	// Pairs counts the pairs of shapes that are near each other.
	Pairs int
	// PairsFull reports that some were left out, at some time, because of [MaxPairs].
	PairsFull bool
}

// Stats returns the world's counts.
func (w *World) Stats() Stats {
	return Stats{w.steps, w.bodySlots.Used.Len(), w.awake.Len(), w.jointSlots.Used.Len(), w.pairSlots.Used.Len(), w.pairsFull}
}

// handle is a slot, and a count of the slot's tenants that tells the present one from those before.
type handle struct{ slot, generation uint32 }

// Bits returns the handle as a number, which is valid in saved copies of the world too.
func (h handle) Bits() uint64 { return uint64(h.generation)<<32 | uint64(h.slot) }

// Index is a small number, unique among the living, for indexing slices. It is reused after a removal.
func (h handle) Index() int { return int(h.slot) }

// String returns the index and the generation, such as "7.1".
func (h handle) String() string { return fmt.Sprintf("%d.%d", h.slot, h.generation) }

func handleFromBits(bits uint64) handle { return handle{uint32(bits), uint32(bits >> 32)} }

// nextGeneration never gives 0, so the zero handle names nothing.
func nextGeneration(generation uint32) uint32 { return max(generation+1, 1) }

// resize returns a slice of n elements that keeps the storage and contents of s.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		s = append(s[:cap(s)], make([]T, n-cap(s))...)
	}
	return s[:n]
}
