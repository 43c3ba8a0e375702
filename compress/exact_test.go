package compress

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestTheShortcutsAreExact(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		divisor := rapid.Int64().Filter(func(d int64) bool { return d != 0 }).Draw(t, "divisor")
		multiple := divisor * rapid.Int64Range(-1<<30, 1<<30).Draw(t, "factor")
		for _, n := range []int64{multiple - 1, multiple, multiple + 1, rapid.Int64().Draw(t, "n")} {
			if got := quotient(n, divisor); got != n/divisor {
				t.Fatalf("%d/%d is not %d", n, divisor, got)
			}
		}
		tie := float64(rapid.Int64Range(-1<<53, 1<<53).Draw(t, "whole")) + 0.5
		for _, v := range []float64{tie, math.Nextafter(tie, 0), math.Nextafter(tie, 2*tie), rapid.Float64().Draw(t, "v")} {
			if got := round(v); got != math.Round(v) {
				t.Fatalf("%v does not round to %v", v, got)
			}
		}
	})
}
