package crew

import (
	"testing"

	"go.uber.org/goleak"
)

func TestEveryIndexIsDoneOnceAndHelpersEnd(t *testing.T) {
	defer goleak.VerifyNone(t)
	const most = 5
	c := New(most)
	var heaps Heaps
	for round := range 300 {
		parts, done := 1+round%most, make([]int, round)
		c.Hold(round%100 < 50)
		heaps.DealEvenly(parts, 1+round%7, len(done))
		c.Run(parts, func(part int) {
			for stint := range heaps.For(part) {
				for i := stint.From; i < stint.To; i++ {
					done[i]++
				}
			}
		})
		for i, times := range done {
			if times != 1 {
				t.Fatalf("round %d: index %d was done %d times", round, i, times)
			}
		}
	}
}
