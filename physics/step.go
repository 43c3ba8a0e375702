package physics

import (
	"slices"

	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/crew"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// The solver's bodies start with one that stands for all that is still, and a
// spare for each worker to write what it does not want.
const (
	firstSpare = 1
	firstMover = firstSpare + MaxWorkers
)

// stepper is the working storage of a step. Nothing in it outlasts the step but its capacity.
type stepper struct {
	crew    crew.Crew
	heaps   crew.Heaps
	jobs    jobs
	hands   []hand
	querier hand // for queries, and casts made between jobs
	// parts is how many shares the work of this step is cut into, and sharedParts that of the job at hand.
	parts, sharedParts int

	indices     []int32 // by body slot: the solver index, which is 0 unless the body is awake
	regions     []uint8 // by body slot: the part that a body belongs to
	activePairs []int32
	windups     []windup

	// These are by solver index. Each part's bodies lie together.
	movers     []int32 // body slots
	activities []activity
	solved     []solver.Body
	courses    []solver.Course
	masses     []solver.Mass
	islands    []int32

	schedule
	cars []car
	jointSolver
	walkers      []walker
	footings     []footing
	lockedMovers []int32 // body slots

	queue, edges []int32
}

// activity is what pairs need to know of an awake body. It is zero for any other.
type activity struct {
	move     qmath.Vec32 // in this step: foreseen before solving, and true after
	swing    int32       // how far turning moves a point of it, likewise
	windup   int32       // the part of swing that a motor may add
	index    int32       // in the solver
	locked   solver.Axes // those that it cannot move along
	dynamic  bool
	sunk     bool // deep in something static
	bouncy   bool // it has a contact with restitution
	spinning bool // its rotation is followed through the substeps
}

func (s *stepper) activityOf(slot int32) *activity { return &s.activities[s.indices[slot]] }

// hand is the storage of one part of a job.
type hand struct {
	collider        collide.Collider
	a, b            collide.Placed
	manifold, probe collide.Manifold
	masses          [2]solver.Mass

	from, to  int // its solver indices
	anyRested bool
	fetched   int32 // keeps the reads in fetch.go from being optimised away
	skipped   int64 // of a cast

	found, edges, triangles []int32
	partners                []bool // by body slot
	keys, known             []pairKey

	cars, sunk, rebounded, lost          []int32 // bodies
	wakers, parted, swift, changed, idle []int32 // pairs
	spinning                             []int32 // pairs
	bouncy                               []int32 // lanes
	riders                               []solver.Rider

	_ [64]byte // keeps hands off each other's cache lines
}

// jobs holds the method values that are shared out, since making one allocates.
type jobs struct {
	seek, load, touch, prepare, accelerate, pass, advance, poseJointBodies, aim, finish, review crew.Job
}

// Step advances the world by 1/StepRate seconds. Once the world's storage has
// grown to what it needs, a step allocates nothing.
func (w *World) Step() {
	w.begin()
	defer w.crew.Hold(false)
	w.findWindups()
	w.findPairs()
	w.listMovers()
	w.runOnMovers(w.jobs.load)
	w.addWindups()
	w.activePairs = w.active.Append(w.activePairs[:0])
	w.runOnPairs(w.jobs.touch)
	w.dropParted()
	w.spreadWaking()
	w.prepareCharacters()
	w.prepareLocks()
	w.solve()
	w.restrainSwift()
	w.markSunk()
	w.runOnMovers(w.jobs.finish)
	w.runOnPairs(w.jobs.review)
	w.report()
	w.settleCharacters()
	w.finishJoints()
	w.end()
}

func (w *World) begin() {
	w.configure()
	if w.hands == nil {
		w.hands, w.crew = make([]hand, max(w.workers, 1)), crew.New(max(w.workers, 1))
		w.jobs = jobs{w.seek, w.load, w.touch, w.prepare, w.accelerate, w.pass, w.advance, w.poseJointBodies, w.aim, w.finish, w.review}
	}
	// Fewer bodies than this for each thread are quicker done by one.
	const bodiesPerPart = 64
	w.parts = max(1, min(len(w.hands), w.awake.Len()/bodiesPerPart))
	w.crew.Hold(w.parts > 1)
	for i := range w.hands {
		w.hands[i].collider.PreferFaces = w.revision >= 2
	}
	w.indices, w.regions = resize(w.indices, len(w.bodies)), resize(w.regions, len(w.bodies))
	w.events, w.pending = append(w.events[:0], w.pending...), w.pending[:0]
	w.poseCharacters()
	for slot := range w.stale.All {
		for pair := range w.pairGraph.Edges(slot) {
			w.active.Add(pair)
		}
	}
	clear(w.justSlept)
	clear(w.placed)
}

// run does every part of a job.
func (w *World) run(job crew.Job) { w.crew.Run(w.parts, job) }

// runOnMovers does a job that takes solver indices from the heaps.
func (w *World) runOnMovers(job crew.Job) {
	const grain = 32
	w.heaps.Deal(w.parts, grain, func(part int) (from, to int) { return w.hands[part].from, w.hands[part].to })
	w.run(job)
}

// runOnPairs does a job that takes indices of activePairs from the heaps.
func (w *World) runOnPairs(job crew.Job) {
	const grain = 64
	w.heaps.DealEvenly(w.parts, grain, len(w.activePairs))
	w.run(job)
}

// gather puts in the queue, in slot order, one list of every hand.
func (w *World) gather(list func(h *hand) []int32) []int32 {
	w.queue = w.queue[:0]
	for i := range w.hands[:w.parts] {
		w.queue = append(w.queue, list(&w.hands[i])...)
	}
	slices.Sort(w.queue)
	return w.queue
}

// share does a job in sharedParts parts, of which there is one if sharing is not worth it.
func (w *World) share(worthIt bool, job crew.Job) {
	if w.sharedParts = 1; worthIt {
		w.sharedParts = w.parts
	}
	w.crew.Run(w.sharedParts, job)
}

func shareOf[T any](all []T, part, parts int) []T {
	return all[len(all)*part/parts : len(all)*(part+1)/parts]
}

// listMovers gives the awake bodies their solver indices, part by part.
func (w *World) listMovers() {
	w.queue = w.awake.Append(w.queue[:0])
	w.divide(w.queue)
	w.movers = resize(w.movers, firstMover)
	for part := range w.parts {
		w.hands[part].from = len(w.movers)
		for _, slot := range w.queue {
			if w.regionOf(slot) == part {
				w.indices[slot] = int32(len(w.movers))
				w.movers = append(w.movers, slot)
			}
		}
		w.hands[part].to = len(w.movers)
	}
	w.fitMovers()
}

func (w *World) fitMovers() {
	n := len(w.movers)
	w.activities = resize(w.activities, n)
	w.solved, w.courses, w.masses = resize(w.solved, n), resize(w.courses, n), resize(w.masses, n)
}

// enlist adds a body that woke during the step to the last part.
func (w *World) enlist(slot int32) {
	w.indices[slot] = int32(len(w.movers))
	w.movers = append(w.movers, slot)
	w.fitMovers()
	w.hands[w.parts-1].to = len(w.movers)
	w.loadBody(len(w.movers) - 1)
}

// dropParted removes the pairs whose bounds have parted.
func (w *World) dropParted() {
	parted := w.gather(func(h *hand) []int32 { return h.parted })
	for _, slot := range parted {
		w.events = w.removePair(w.events, slot)
	}
	if len(parted) > 0 {
		w.activePairs = w.active.Append(w.activePairs[:0])
	}
	clear(w.stale)
	clear(w.rebounded)
}

func (w *World) end() {
	anyRested := false
	for i := range w.hands[:w.parts] {
		anyRested = anyRested || w.hands[i].anyRested
	}
	for _, slot := range w.gather(func(h *hand) []int32 { return h.lost }) {
		w.events = append(w.events, Event{Kind: LeftWorld, Contact: Contact{A: w.idOf(slot)}})
	}
	if anyRested {
		w.sleepIslands()
	}
	for _, slot := range w.movers[firstMover:] {
		w.indices[slot] = 0
	}
	w.steps++
}
