package jitter_test

// Each test here is a fault that users of other networking libraries report.

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/jitter"
)

func TestRestingPoseIsExactAfterTheLastPacketsAreLost(t *testing.T) {
	rest := geom.Vec3{2: 6.1}
	stopping := func(s float64) jitter.Sample {
		if 3*s < rest[2] {
			return straight(3)(s)
		}
		return resting(rest)
	}
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := newRig(seed, stopping, badLink, jitter.NewPlayout(interval))
		r.run(1900 * ms)
		film := slices.Concat(r.outage(500*ms), r.run(1500*ms))
		if got := film[len(film)-1].Pos; got != rest {
			t.Errorf("rests at %v, want exactly %v", got, rest)
		}
		atMost(t, "jolt", worstJolt(film), 0.05)
	})
}

func TestCreepingObjectStaysWithinTheQuantiserStep(t *testing.T) {
	const step, speed = 1.0 / 512, 0.001
	quantised := func(s float64) jitter.Sample {
		return moving(geom.Vec3{2: math.Round(speed*s/step) * step}, geom.Vec3{})
	}
	r := newRig(1, quantised, badLink, jitter.NewPlayout(interval))
	atMost(t, "error", worstError(r.run(30*time.Second), straight(speed)), step)
}

func TestObjectStartsCleanlyAfterAMinuteAsleep(t *testing.T) {
	const wakes = 61.0
	starts := map[string]func(s float64) (way, speed float64){
		"kicked": func(s float64) (float64, float64) { return 3 * s, 3 },
		"pushed": func(s float64) (float64, float64) { return 3 * s * s, 6 * s },
	}
	for name, start := range starts {
		waking := func(s float64) jitter.Sample {
			if s < wakes {
				return resting(geom.Vec3{})
			}
			way, speed := start(s - wakes)
			return moving(geom.Vec3{2: way}, geom.Vec3{2: speed})
		}
		t.Run(name, func(t *testing.T) {
			r := newRig(1, waking, goodLink, jitter.NewPinnedPlayout(150*ms))
			r.run(time.Second)
			film := slices.Concat(r.outage(60*time.Second+30*ms), r.run(time.Second))
			atMost(t, "error", worstError(film, waking), 0.05)
			atLeast(t, "least step", leastStep(film), 0)
			atMost(t, "jolt", worstJolt(film), 0.05)
		})
	}
}

func TestTeleportIsAJumpWhateverIsLost(t *testing.T) {
	for _, distance := range []float64{0.05, 3, 300} {
		hopping := func(s float64) jitter.Sample {
			hops := math.Floor(s * 2)
			sample := moving(geom.Vec3{0: hops * distance, 2: s}, geom.Vec3{2: 1})
			sample.Teleports = uint8((250 + int(hops)) % 256)
			return sample
		}
		eachSeed(t, func(t *testing.T, seed uint64) {
			r := newRig(seed, hopping, link{80 * ms, 40 * ms, 0.3}, jitter.NewPinnedPlayout(100*ms))
			for _, p := range r.run(6 * time.Second) {
				atMost(t, "distance from a spot", math.Abs(math.Remainder(p.Pos[0], distance)), 1e-9)
			}
			atLeast(t, "hops shown", r.run(tick)[0].Pos[0]/distance, 10)
		})
	}
}

func TestRotationIgnoresTheQuaternionsSign(t *testing.T) {
	// About this axis two components are always equally large.
	truth := spinning(geom.Vec3{1, -1, 0})
	flipping := func(s float64) jitter.Sample {
		sample := truth(s)
		if int(s*20)%2 == 0 {
			sample.Rot = geom.Quat{-sample.Rot[0], -sample.Rot[1], -sample.Rot[2], -sample.Rot[3]}
		}
		return sample
	}
	r := newRig(1, flipping, badLink, jitter.NewPinnedPlayout(100*ms))
	r.run(time.Second)
	atMost(t, "angle", worstAngle(r.run(10*time.Second), truth), 1e-6)
}

func TestFastWheelTurnsTheRightWay(t *testing.T) {
	for _, rate := range []float64{70, 120, -300} { // half a turn a snapshot is 63 rad/s
		wheel := func(s float64) jitter.Sample {
			sample := spinning(geom.Vec3{0: rate})(s)
			sample.Spin[0] *= 1.002 // as a quantiser leaves it
			return sample
		}
		r := newRig(1, wheel, badLink, jitter.NewPlayout(interval))
		r.run(3 * time.Second)
		atMost(t, "angle", worstAngle(r.run(5*time.Second), wheel), 0.1)
	}
}

func TestADayIsLikeTheFirstMinute(t *testing.T) {
	truth := circle(geom.Vec3{})
	r := newRig(1, truth, badLink, jitter.NewPlayout(interval))
	r.run(5 * time.Second)
	first := r.run(time.Minute)
	r.run(time.Hour) // more snapshots than 16 bits count
	r.now += 23 * time.Hour
	r.run(5 * time.Second)
	last := r.run(time.Minute)

	meanDelay := func(film []picture) (sum time.Duration) {
		for _, p := range film {
			sum += p.now - p.moment
		}
		return sum / time.Duration(len(film))
	}
	atMost(t, "change of delay", (meanDelay(last) - meanDelay(first)).Abs(), 15*ms)
	atMost(t, "error", worstError(last, truth), 0.001)
}

func TestDelayShrinksBackAfterABurstOfLatePackets(t *testing.T) {
	r := newRig(1, straight(12), goodLink, jitter.NewPlayout(interval))
	r.run(5 * time.Second)
	usual := r.playout.Delay(r.now)
	r.link.delay = 400 * ms
	film := r.run(2 * time.Second)
	r.link = goodLink
	film = append(film, r.run(2*time.Second)...)
	atLeast(t, "delay after the burst", r.playout.Delay(r.now), usual+50*ms)
	film = append(film, r.run(15*time.Second)...)
	atMost(t, "delay later", r.playout.Delay(r.now), usual+5*ms)
	atMost(t, "jolt", worstJolt(film), 0.01)
}

func TestRestingObjectStaysStillWhenItsOwnerChanges(t *testing.T) {
	const step = 1.0 / 512
	r := newRig(1, func(float64) jitter.Sample { return resting(geom.Vec3{1: 1.5}) }, goodLink, jitter.NewPlayout(interval))
	r.run(time.Second)
	r.playout, r.flying = jitter.NewPinnedPlayout(tick), nil
	r.track.Follow(r.now, r.playout)
	r.course = func(float64) jitter.Sample { return resting(geom.Vec3{1: 1.5 + step/2}) }
	film := r.run(time.Second)
	atMost(t, "error", worstError(film, r.course), step/2+1e-12)
	atMost(t, "jolt", worstJolt(film), step/50)
}

func TestPrecisionIsTheSameFarFromTheOrigin(t *testing.T) {
	film := func(centre geom.Vec3) []picture {
		r := newRig(1, circle(centre), badLink, jitter.NewPinnedPlayout(100*ms))
		r.run(time.Second)
		return slices.Concat(r.outage(500*ms), r.run(7*time.Second))
	}
	far := geom.Vec3{256 * 30_000, 0, -256 * 30_000} // the circle crosses four cells
	there := film(far)
	for i, here := range film(geom.Vec3{}) {
		atMost(t, "difference", there[i].Pos.Sub(far).Dist(here.Pos), 1e-6)
	}
}

func TestALateSampleLeavesTheNewerOnesOfItsSource(t *testing.T) {
	early, late := jitter.Sample{Time: time.Second}, jitter.Sample{Time: 2 * time.Second}
	for source, want := range map[uint64]time.Duration{7: late.Time, 8: early.Time, 0: early.Time} {
		var track jitter.Track
		track.AddFrom(late.Time, late, 7)
		track.Follow(late.Time, jitter.NewPlayout(0))
		track.AddFrom(late.Time, early, source)
		if newest, _ := track.Newest(); newest.Time != want {
			t.Errorf("after a late sample from %d, the newest is of %v", source, newest.Time)
		}
	}
}
