package jitter_test

import (
	"fmt"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/jitter"
)

func ExampleTrack() {
	const ms = time.Millisecond
	var car jitter.Track
	car.Follow(0, jitter.NewPinnedPlayout(100*ms))

	// Two snapshots of a car at 10 m/s, each 40 ms on its way.
	for _, at := range []time.Duration{0, 100 * ms} {
		motion := geom.Motion{Pos: geom.Vec3{2: 10 * at.Seconds()}, Vel: geom.Vec3{2: 10}}
		car.Add(at+40*ms, jitter.Sample{Time: at, Motion: motion})
	}

	pose, moment := car.Shown(150 * ms)
	fmt.Printf("draw it at %.1f m, where it was at %v\n", pose.Pos[2], moment)
	fmt.Printf("collide with it at %.1f m\n", car.Predict(150 * ms).Pos[2])
	// Output:
	// draw it at 0.5 m, where it was at 50ms
	// collide with it at 1.5 m
}

func ExampleBuffer() {
	const ms = time.Millisecond
	words := jitter.NewBuffer[string](jitter.NewPlayout(20 * ms))
	words.Push(20*ms, 45*ms, "the")
	words.Push(0, 50*ms, "pass")
	words.Push(20*ms, 55*ms, "the")
	words.Push(40*ms, 70*ms, "baton")

	for now := 70 * ms; words.Len() > 0; now += 10 * ms {
		if word, _, ok := words.Pop(now); ok {
			fmt.Println(word)
		}
	}
	// Output:
	// pass
	// the
	// baton
}
