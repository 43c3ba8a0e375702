package fixed

import (
	"math/rand/v2"
	"testing"
)

func TestDivByEstimateIsDiv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	number := func() Num { return Num(random.Uint64()) >> random.IntN(64) }
	for range 200_000 {
		// A product, and its neighbours, divide to the edge between two quotients.
		b := number()
		for _, a := range []Num{number(), b.Mul(number()) + Num(random.IntN(3)-1), MinNum, 0} {
			if want, _ := a.DivChecked(b); a.divByEstimate(b) != want {
				t.Fatalf("%d ÷ %d is %d, want %d", int64(a), int64(b), int64(a.divByEstimate(b)), int64(want))
			}
		}
	}
}
