package qmath

import (
	"math/rand/v2"
	"testing"
)

func TestQuickDivisionsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 200_000 {
		// Numbers next to a multiple of the divisor are those that rounding could get wrong.
		d := 1 + random.Int64N(1<<random.IntN(62))
		n := random.Int64N(min(1<<62/d, 1<<50))*d + random.Int64N(3) - 1
		for _, n := range []int64{n, -n, n >> random.IntN(63)} {
			if got := Div(n, d); got != n/d {
				t.Fatalf("Div(%d, %d) is %d, want %d", n, d, got, n/d)
			}
			if got := ShortDiv(n, d); Abs(n) < 1<<53 && got != n/d {
				t.Fatalf("ShortDiv(%d, %d) is %d, want %d", n, d, got, n/d)
			}
		}
	}
}
