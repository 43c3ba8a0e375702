package arena

import (
	"fmt"
	"testing"

	"github.com/baton/baton/rollback"
	"github.com/baton/baton/scene"
)

// BenchmarkRollback does a session's work for one wrong guess: it restores a
// world of 100 awake crates, then steps, hashes and keeps each of 8 ticks.
func BenchmarkRollback(b *testing.B) {
	for _, height := range []int{1, 4} {
		b.Run(fmt.Sprintf("stacks_of_%d", height), func(b *testing.B) {
			start := &scene.Scene{NoSleep: true, Bodies: []scene.Body{scene.Floor("floor", 400)}}
			for i := range 100 {
				stack := i / height
				start.Bodies = append(start.Bodies, crate(fmt.Sprint(i), float64(stack%10*2), 0.5+float64(i%height), float64(stack/10*2)))
			}
			a, err := New(start, 60)
			if err != nil {
				b.Fatal(err)
			}
			a.idle(60)
			history := make([]rollback.Checkpoint, 9)
			for i := range history {
				history[i] = a.NewCheckpoint()
				history[i].Capture()
				a.idle(min(8-i, 1))
			}
			want := a.Hash()
			for b.Loop() {
				if err := history[0].Restore(); err != nil {
					b.Fatal(err)
				}
				for _, checkpoint := range history[1:] {
					a.Step(rollback.Frame{Tick: a.tick})
					a.Hash()
					checkpoint.Capture()
				}
			}
			if awake := a.World().Stats().Awake; awake != 100 || a.Hash() != want {
				b.Fatalf("%d bodies are awake, or the world came out differently", awake)
			}
		})
	}
}
