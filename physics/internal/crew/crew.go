// Package crew runs the parts of one job on several threads, with so little
// delay that a job of a few microseconds is worth sharing.
//
// Helpers spin while they are held or jobs keep coming, and end soon after, so a
// Crew needs no closing. The caller takes any part that no helper has begun, so a
// busy machine makes a job slower than one thread would be only when a helper
// is stopped in the middle of a part.
package crew

import (
	"runtime"
	"sync/atomic"
)

const (
	// patience is how often a helper looks for work before it ends, or yields if it is held: about 0.2 ms.
	patience = 400_000
	// courtesy is how often the caller looks at an unfinished part before it yields its thread.
	courtesy = 100_000
)

// The states of a part.
const (
	done = iota
	offered
	taken
)

// Job does one part of the work.
type Job func(part int)

// seat is where one part is handed over. It fills cache lines of its own.
type seat struct {
	state  atomic.Int32
	manned atomic.Bool
	held   atomic.Bool
	job    Job
	help   func() // made once, so that starting a helper allocates nothing
	_      [128]byte
}

// Crew shares out jobs. The zero value runs them on the caller's thread.
type Crew struct {
	seats []seat
}

// New returns a Crew for jobs of up to the given number of parts.
func New(parts int) Crew {
	seats := make([]seat, min(parts, runtime.GOMAXPROCS(0))-1)
	for i := range seats {
		seats[i].help = func() { seats[i].serve(i + 1) }
	}
	return Crew{seats}
}

// Hold keeps the helpers that have started from ending, or lets them. Starting one takes longer than most jobs.
func (c Crew) Hold(held bool) {
	for i := range c.seats {
		c.seats[i].held.Store(held)
	}
}

// Run calls job for each part from 0 to parts−1, and returns when all are done.
// A part goes to the same thread each time if it can, which keeps its data in one cache.
func (c Crew) Run(parts int, job Job) {
	seats := c.seats[:min(len(c.seats), parts-1)]
	for i := range seats {
		s := &seats[i]
		s.job = job
		s.state.Store(offered)
		if !s.manned.Load() {
			s.manned.Store(true)
			go s.help()
		}
	}
	job(0)
	for part := len(seats) + 1; part < parts; part++ {
		job(part)
	}
	for i := range seats {
		seats[i].try(i + 1)
	}
	for i := range seats {
		for looks := 0; seats[i].state.Load() != done; looks++ {
			if looks > courtesy {
				runtime.Gosched()
			}
		}
	}
}

func (s *seat) try(part int) bool {
	if s.state.Load() != offered || !s.state.CompareAndSwap(offered, taken) {
		return false
	}
	s.job(part)
	s.state.Store(done)
	return true
}

func (s *seat) serve(part int) {
	for {
		for idle := 0; idle < patience; idle++ {
			if s.state.Load() == offered && s.try(part) {
				idle = 0
			}
		}
		if !s.held.Load() {
			s.manned.Store(false)
			return
		}
		runtime.Gosched()
	}
}
