package physics_test

import (
	"fmt"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

// settledPile returns a heap of boxes that are all awake and resting on each other.
func settledPile(b *testing.B, count, side int) lab {
	l := newLab(b, restless(1))
	l.pit(count, side, anyBox)
	l.run(5)
	b.ReportAllocs()
	return l
}

// BenchmarkStep times the first ten seconds of each scene.
func BenchmarkStep(b *testing.B) {
	const steps = 600
	for _, scene := range []struct {
		name  string
		build func(l lab)
	}{
		{"pyramid", func(l lab) { l.pyramid(20) }},
		{"pile", func(l lab) { l.pit(1000, 8, anyBox) }},
		{"spheres", func(l lab) { l.pit(2000, 8, ball) }},
		{"chains", func(l lab) {
			for z := range 20 {
				l.chain(10, 1, float64(z))
			}
		}},
		{"hills", func(l lab) {
			d := newDice(5)
			l.add(body(terrain(100, 1, hills), 0, fixed.Vec3{}))
			for i := range 400 {
				l.add(turned(body(anyGeometry(d), 4, vec(float64(i%20*3-30), 4, float64(i/20*3-30))), d.rotation()))
			}
		}},
		{"mixed", func(l lab) { l.pit(1000, 8, anyGeometry) }},
	} {
		for _, workers := range []int{1, 2} {
			b.Run(fmt.Sprintf("%s/workers=%d", scene.name, workers), func(b *testing.B) {
				l := newLab(b, restless(workers))
				scene.build(l)
				var start physics.Snapshot
				l.Save(&start)
				for b.Loop() {
					l.ok(l.Restore(&start))
					l.run(steps / 60)
				}
				b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*steps), "ms/step")
			})
		}
	}
}

func BenchmarkSave(b *testing.B) {
	l := settledPile(b, 1000, 8)
	var snapshot physics.Snapshot
	l.Save(&snapshot)
	for b.Loop() {
		l.Save(&snapshot)
	}
}

func BenchmarkRestore(b *testing.B) {
	l := settledPile(b, 1000, 8)
	var snapshot physics.Snapshot
	l.Save(&snapshot)
	for b.Loop() {
		l.ok(l.Restore(&snapshot))
	}
}

func BenchmarkHash(b *testing.B) {
	l := settledPile(b, 1000, 8)
	for b.Loop() {
		l.Hash()
	}
}

func BenchmarkMarshal(b *testing.B) {
	l := settledPile(b, 1000, 8)
	var data []byte
	for b.Loop() {
		data = must(l.AppendBinary(data[:0]))
	}
	b.ReportMetric(float64(len(data)), "bytes")
}

// BenchmarkRollback restores 100 boxes as they tumble into a heap, and steps and saves them 8 times.
func BenchmarkRollback(b *testing.B) {
	l := newLab(b, restless(1))
	l.pit(100, 3, anyBox)
	l.run(2)
	var start, frame physics.Snapshot
	l.Save(&start)
	for b.Loop() {
		l.ok(l.Restore(&start))
		for range 8 {
			l.Step()
			l.Save(&frame)
		}
	}
}

func BenchmarkSetState(b *testing.B) {
	l := onEarth(b, floor())
	id := l.add(moving(crate(0, 0.5, 0), 1, 0, 0))
	l.Step()
	state := l.state(id)
	for b.Loop() {
		_ = l.SetState(id, state)
	}
}

// BenchmarkAsleep steps one car past 10,000 sleeping crates.
func BenchmarkAsleep(b *testing.B) {
	l := onEarth(b, floor())
	for i := range 10_000 {
		l.add(crate(float64(100+3*(i%100)), 0.5, float64(3*(i/100))))
	}
	l.drive(l.add(car(0, 1, 0)), 0.5, 0.5, 0)
	l.run(1)
	for b.Loop() {
		l.Step()
	}
}

// BenchmarkCar steps one car round a circle.
func BenchmarkCar(b *testing.B) {
	l := onEarth(b, floor())
	l.drive(l.add(car(0, 1, 0)), 0.5, 0.5, 0)
	l.run(1)
	for b.Loop() {
		l.Step()
	}
}
