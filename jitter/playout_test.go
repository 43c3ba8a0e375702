package jitter_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/jitter"
)

func TestDelayFollowsTheLinkByStretchingTime(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := newRig(seed, straight(12), goodLink, jitter.NewPlayout(interval))
		r.run(time.Second)
		film := r.run(2 * time.Second)
		atMost(t, "delay on the good link", r.playout.Delay(r.now), 75*ms)
		r.link = badLink
		film = append(film, r.run(6*time.Second)...)
		atLeast(t, "delay on the bad link", r.playout.Delay(r.now), 140*ms)
		atMost(t, "delay on the bad link", r.playout.Delay(r.now), 225*ms)
		r.link = goodLink
		film = append(film, r.run(10*time.Second)...)
		atMost(t, "delay on the good link again", r.playout.Delay(r.now), 75*ms)
		for i := 1; i < len(film); i++ {
			atMost(t, "stretch of a frame", (film[i].moment - film[i-1].moment - tick).Abs(), tick/5)
		}
	})
}

func TestPausesAreNotLoss(t *testing.T) {
	playout := jitter.NewPlayout(interval)
	var now time.Duration
	for ; now < 20*time.Second; now += 200 * ms {
		playout.Observe(now, now+10*ms)
		playout.Heartbeat(now+100*ms, now+110*ms)
	}
	atMost(t, "delay", playout.Delay(now), 70*ms)
}

func TestHeartbeatsPrepareTheDelay(t *testing.T) {
	playout := jitter.NewPlayout(interval)
	var now time.Duration
	for ; now < 5*time.Second; now += 100 * ms {
		playout.Heartbeat(now, now+200*ms)
	}
	atLeast(t, "delay", playout.Delay(now), 245*ms)
}

func TestPinnedDelayCountsLatePackets(t *testing.T) {
	playout := jitter.NewPinnedPlayout(100 * ms)
	playout.Observe(0, 90*ms)
	playout.Observe(50*ms, 400*ms)
	if got, want := playout.Stats(time.Second), (jitter.Stats{Delay: 100 * ms, Late: 1}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestBufferPlaysInOrderOnceAndOnTime(t *testing.T) {
	const delay = 100 * ms
	rapid.Check(t, func(t *rapid.T) {
		buffer := jitter.NewBuffer[int](jitter.NewPinnedPlayout(delay))
		var kept, played []int
		for now := time.Duration(0); now < 3*time.Second; now += 10 * ms {
			if n := int(now/(10*ms)) - rapid.IntRange(0, 20).Draw(t, "age"); now < time.Second {
				stamp := time.Duration(n) * 10 * ms
				if buffer.Push(stamp, now, n) {
					kept = append(kept, n)
				} else if now-stamp < delay && !slices.Contains(kept, n) {
					t.Fatalf("dropped %d, which was on time", n)
				}
			}
			for n, stamp, ok := buffer.Pop(now); ok; n, stamp, ok = buffer.Pop(now) {
				if played = append(played, n); stamp > now-delay {
					t.Fatalf("played %d early", n)
				}
			}
		}
		if slices.Sort(kept); !slices.Equal(played, slices.Compact(kept)) {
			t.Fatalf("played %v, kept %v", played, kept)
		}
	})
}

func TestUnsyncedBufferFollowsAnyClockForAnHour(t *testing.T) {
	for _, drift := range []float64{-500e-6, 500e-6} {
		const epoch, every = 1000 * time.Hour, 100 * ms
		random := rand.New(rand.NewPCG(1, 0))
		buffer := jitter.NewUnsyncedBuffer[time.Duration](jitter.NewPlayout(every))
		var played int
		for sent := time.Duration(0); sent < time.Hour; sent += every {
			arrived := sent + badLink.transit(random)
			buffer.Push(epoch+sent+time.Duration(drift*float64(sent)), arrived, sent)
			for now := arrived; now < sent+every+60*ms; now += 10 * ms {
				if at, _, ok := buffer.Pop(now); ok {
					if played++; at > time.Minute && (now-at < 160*ms || now-at > 250*ms) {
						t.Fatalf("with a drift of %v, what was sent at %v is played %v later", drift, at, now-at)
					}
				}
			}
		}
		atLeast(t, "payloads played", played, int(time.Hour/every)-3)
	}
}

func TestUnsyncedBufferIsNotMisledByABacklogAtTheStart(t *testing.T) {
	const every, listening = 20 * ms, 5 * time.Second
	buffer := jitter.NewUnsyncedBuffer[time.Duration](jitter.NewPlayout(every))
	var sent, latest time.Duration
	for now := listening; now < listening+time.Second; now += every {
		for ; sent <= now; sent += every {
			if !buffer.Push(sent, now, sent) {
				t.Fatalf("dropped what was sent at %v", sent)
			}
		}
		for at, _, ok := buffer.Pop(now); ok; at, _, ok = buffer.Pop(now) {
			latest = at
		}
	}
	atMost(t, "delay after a second", sent-latest, 100*ms)
}

func TestBufferIsBounded(t *testing.T) {
	buffer := jitter.NewBuffer[int](jitter.NewPlayout(0))
	if buffer.Push(time.Hour, 0, 0) {
		t.Error("kept a payload from an hour ahead")
	}
	for n := range 5000 {
		buffer.Push(time.Duration(n), 0, n)
	}
	if oldest, _, _ := buffer.Pop(time.Second); oldest != 5000-1024 || buffer.Len() != 1023 {
		t.Errorf("the oldest is %d, before %d more", oldest, buffer.Len())
	}
}

func TestOffsetFadesSoonerWhenLargeAndSnapsWhenHuge(t *testing.T) {
	origin := geom.Motion{Rot: geom.Identity()}
	framesToFade := func(distance float64) (frames int) {
		var offset jitter.Offset
		offset.Absorb(0, moving(geom.Vec3{0: distance}, geom.Vec3{}).Motion, origin)
		for offset.Apply(time.Duration(frames)*tick, origin.Pose()) != origin.Pose() {
			frames++
		}
		return frames
	}
	atLeast(t, "frames for 30 cm", framesToFade(0.3), 5)
	atMost(t, "frames for 30 cm", framesToFade(0.3), framesToFade(0.01)-2)
	atMost(t, "frames for 20 m", framesToFade(20), 0)
}

func TestOffsetDropsWhatIsNotANumber(t *testing.T) {
	origin, nan := geom.Motion{Rot: geom.Identity()}, geom.Vec3{math.NaN()}
	for _, broken := range []geom.Motion{{Pos: nan, Rot: origin.Rot}, {Spin: nan, Rot: origin.Rot}} {
		var offset jitter.Offset
		offset.Absorb(0, broken, origin)
		if got := offset.Apply(tick, origin.Pose()); got != origin.Pose() {
			t.Errorf("after %+v it draws %+v", broken, got)
		}
	}
}

func TestOffsetIsContinuousInPositionAndVelocity(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		vector := func() geom.Vec3 {
			n := rapid.Float64Range(-0.3, 0.3)
			return geom.Vec3{n.Draw(t, "x"), n.Draw(t, "y"), n.Draw(t, "z")}
		}
		const instant = time.Microsecond
		var offset jitter.Offset
		truth := geom.Motion{Rot: geom.Identity()}
		for now := time.Duration(0); now < 200*ms; now += 50 * ms {
			before := offset.Apply(now-instant, truth.Advance(-instant.Seconds()).Pose())
			at := offset.Apply(now, truth.Pose())
			revised := geom.Motion{Pos: vector(), Rot: geom.Rotation(vector()), Vel: vector(), Spin: vector()}
			offset.Absorb(now, truth, revised)
			after := offset.Apply(now+instant, revised.Advance(instant.Seconds()).Pose())
			kink := after.Pos.Sub(at.Pos).Dist(at.Pos.Sub(before.Pos)) / instant.Seconds()
			if kink > 0.01 || at.Rot.Angle(after.Rot) > 1e-4 {
				t.Fatalf("velocity changed by %v m/s, rotation by %v", kink, at.Rot.Angle(after.Rot))
			}
			truth = revised.Advance(0.05)
		}
	})
}
