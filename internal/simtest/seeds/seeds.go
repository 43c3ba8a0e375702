// Package seeds runs a fault simulator's test on many seeds, and gives it the flags that choose them.
package seeds

import (
	"flag"
	"strconv"
	"testing"
)

var (
	count = flag.Uint64("fault.seeds", 0, "how many seeds the fault simulator runs, if not its usual number")
	only  = flag.Uint64("fault.seed", 0, "run the fault simulator on this seed alone")
)

// Alone reports whether one seed was asked for, as when a failure is replayed.
func Alone() bool { return *only != 0 }

// Run plays the seeds from 1 to usual as parallel subtests, or a tenth of them
// in a short test. A failure logs the flags that replay it.
func Run(t *testing.T, usual uint64, play func(t *testing.T, seed uint64)) {
	first, last := uint64(1), usual
	switch {
	case Alone():
		first, last = *only, *only
	case *count != 0:
		last = *count
	case testing.Short():
		last = (usual + 9) / 10
	}
	name := t.Name()
	for seed := first; seed <= last; seed++ {
		t.Run(strconv.FormatUint(seed, 10), func(t *testing.T) {
			t.Parallel()
			t.Cleanup(func() {
				if t.Failed() {
					t.Logf("replay it in this package with: go test -run %s -v -fault.seed=%d", name, seed)
				}
			})
			play(t, seed)
		})
	}
}
