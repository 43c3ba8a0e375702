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

func ExampleNewUnsyncedBuffer() {
	const ms = time.Millisecond
	voice := jitter.NewUnsyncedBuffer[string](jitter.NewPinnedPlayout(40 * ms))

	// The sender's clock reads an hour, and ours has just started.
	voice.Push(time.Hour, 0, "first")
	voice.Push(time.Hour+40*ms, 41*ms, "third")
	voice.Push(time.Hour+20*ms, 45*ms, "second")

	for now := 50 * ms; voice.Len() > 0; now += 10 * ms {
		if frame, _, ok := voice.Pop(now); ok {
			fmt.Println(now, frame)
		}
	}
	// Output:
	// 50ms first
	// 60ms second
	// 80ms third
}

func ExampleClock() {
	const ms = time.Millisecond
	var clock jitter.Clock

	// The room is a minute old. Its stamp took half of a 60 ms round trip to come.
	clock.Observe(100*ms, time.Minute, 60*ms)
	fmt.Println(clock.Now(200 * ms))
	// Output: 1m0.13s
}

func ExampleOffset() {
	const ms = time.Millisecond
	guessed := geom.Motion{Pos: geom.Vec3{0: 0.1}, Rot: geom.Identity()}
	actual := geom.Motion{Rot: geom.Identity()}

	var offset jitter.Offset
	offset.Absorb(0, guessed, actual)
	for now := time.Duration(0); now <= 300*ms; now += 100 * ms {
		fmt.Printf("%v: %.2f m\n", now, offset.Apply(now, actual.Pose()).Pos[0])
	}
	// Output:
	// 0s: 0.10 m
	// 100ms: 0.06 m
	// 200ms: 0.00 m
	// 300ms: 0.00 m
}
