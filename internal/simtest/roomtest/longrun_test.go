package roomtest_test

import (
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

func TestAGameClockThatStepsBackCostsNoTime(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car")), "ab")
		a, b := r.Peers[0], r.Peers[1]
		r.drive(a, "car", baton.Controls{Throttle: 0.5})
		a.Node.SetClock(-time.Hour, 0)
		r.Run(5 * time.Second)
		wait := a.NextTick().Sub(a.Node.Now())
		r.must(unless((a.Time()-b.Time()).Abs() < 50*time.Millisecond, "the clocks are at %v and %v", a.Time(), b.Time()),
			unless(wait > 0 && wait <= roomsim.Frame+time.Microsecond, "the next tick is in %v", wait))
		r.owns(a, "car", true)
	})
}

func TestAClockThatIsAheadComesBackToARoomWithRules(t *testing.T) {
	for _, lead := range []time.Duration{400 * time.Millisecond, 3 * time.Second, time.Hour} {
		t.Run(lead.String(), func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				r := gather(t, seed, ruled(onFloor(scene.Car("car")), baton.Rules{MaxSpeed: 60}), "abc")
				a, b := r.Peers[0], r.Peers[1]
				start := b.Time()
				a.Node.SetClock(lead, 0)
				r.Run(10 * time.Second)
				r.drive(a, "car", baton.Controls{Throttle: 0.5})
				r.Run(3 * time.Second)
				r.must(
					unless((b.Time()-start-13*time.Second).Abs() < 200*time.Millisecond, "13 s took the room %v", b.Time()-start),
					unless((a.Time()-b.Time()).Abs() < 100*time.Millisecond, "the clocks are at %v and %v", a.Time(), b.Time()),
					unless(position(a, "car").Dist(position(b, "car")) < 1.5, "the car is at %.1f, and seen at %.1f", position(a, "car"), position(b, "car")),
					unless((len(a.Seen(baton.Problem)) == 1) == (lead > time.Second), "problems: %v", a.Seen(baton.Problem)),
				)
				r.blameless(a)
			})
		})
	}
}

func TestAJoinCostsWhatExistsAndNotWhatOnceDid(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, onFloor(), "a")
	r.Net.SetConditions(roomsim.Good)
	a := r.Peers[0]
	for range 5000 {
		r.must(a.Spawn(scene.Point("bullet")), a.Despawn("bullet"))
	}
	b := r.Join("b")
	r.until(time.Second, r.Strangers)
	r.must(a.Spawn(crate("crate", 0, 0.5, 0)))
	r.until(200*time.Millisecond, func() error { return unless(b.Object("crate") != nil, "the spawn has not come") })
	r.Run(5 * time.Second)
	sent := r.Net.Traffic("a", "b").Bytes
	r.must(unless(sent < 30_000, "%d bytes for a world of two objects", sent))
}

func TestADriverWithFewFramesIsShownGoingForwards(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car")), "ab")
		a, b := r.Peers[0], r.Peers[1]
		r.drive(b, "car", baton.Controls{Throttle: 1})
		r.Run(3 * time.Second)
		var shown jolts
		for frame := range 600 {
			b.Frozen = frame%12 != 0
			r.Step(roomsim.Frame)
			step := shown.add(a.Object("car"))[2]
			r.must(unless(step >= 0, "frame %d shows it %.2f m back", frame, -step))
		}
		r.must(unless(a.Time()-b.Time() < 300*time.Millisecond, "its ticks are %v behind", a.Time()-b.Time()))
	})
}
