package arena

import (
	"fmt"
	"testing"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/scene"
)

// BenchmarkRollback does a session's work for one wrong guess: it restores a
// world, steps and keeps each of 8 ticks, and hashes the one that became final.
func BenchmarkRollback(b *testing.B) {
	for _, layout := range []struct {
		name          string
		crates, awake int
		place         func(i int) scene.Body
	}{
		{"stacks", 100, 100, func(i int) scene.Body {
			return crate(fmt.Sprint(i), float64(i/4%10*2), 0.5+float64(i%4), float64(i/40*2))
		}},
		{"tumbling_heap", 100, 100, func(i int) scene.Body {
			body := crate(fmt.Sprint(i), 1.3*float64(i%5)+0.2*float64(i/25), 1+1.5*float64(i/25), 1.3*float64(i/5%5))
			body.Spin = geom.Vec3{float64(i%3 - 1), float64(i%7 - 3), float64(i%4 - 2)}
			return body
		}},
		{"asleep", 2000, 0, func(i int) scene.Body {
			return crate(fmt.Sprint(i), float64(i%50*2), 0.5, float64(i/50*2))
		}},
	} {
		b.Run(layout.name, func(b *testing.B) {
			start := &scene.Scene{NoSleep: layout.awake > 0, Bodies: []scene.Body{scene.Floor("floor", 400)}}
			for i := range layout.crates {
				start.Bodies = append(start.Bodies, layout.place(i))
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
					checkpoint.Capture()
				}
				history[1].Hash()
			}
			if awake := a.World().Stats().Awake; awake != layout.awake || history[8].Hash() != want {
				b.Fatalf("%d bodies are awake, or the world came out differently", awake)
			}
		})
	}
}
