package jitter_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/jitter"
)

func TestCircleThroughAnOutage(t *testing.T) {
	truth := circle(geom.Vec3{})
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := newRig(seed, truth, badLink, jitter.NewPinnedPlayout(100*ms))
		r.run(time.Second)
		film := slices.Concat(r.run(5*time.Second), r.outage(500*ms), r.run(5*time.Second))
		atMost(t, "error", worstError(film, truth), 0.001)
		atMost(t, "angle", worstAngle(film, truth), 0.001)
		stats := r.playout.Stats(r.now)
		atLeast(t, "extrapolated share", stats.Extrapolated, 0.3)
		atMost(t, "extrapolated share", stats.Extrapolated, 0.9)
	})
}

func TestMissedSwerveFadesWithoutAKink(t *testing.T) {
	swerving := func(s float64) jitter.Sample {
		since := max(s-2, 0)
		return moving(geom.Vec3{0: 3 * since * since, 2: 12 * s}, geom.Vec3{0: 6 * since, 2: 12})
	}
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := newRig(seed, swerving, badLink, jitter.NewPinnedPlayout(100*ms))
		r.run(2 * time.Second)
		film := slices.Concat(r.outage(500*ms), r.run(time.Second))
		atLeast(t, "error", worstError(film, swerving), 0.5)
		atMost(t, "jolt", worstJolt(film), 0.05)
		atMost(t, "error afterwards", worstError(r.run(time.Second), swerving), 0.02)
		atLeast(t, "largest correction", r.playout.Stats(r.now).MaxCorrection, 0.5)
	})
}

func TestExtrapolationGlidesToAStop(t *testing.T) {
	r := newRig(1, straight(10), goodLink, jitter.NewPinnedPlayout(100*ms))
	r.run(time.Second)
	atMost(t, "error after 1.4 s", r.track.Predict(2400*ms).Pos.Dist(r.course(2.4).Pos), 1e-6)
	film := r.outage(time.Minute)
	atMost(t, "distance", film[len(film)-1].Pos[2], 10*3)
	atMost(t, "jolt", worstJolt(film), 0.01)
	if got := r.track.Predict(r.now).Vel; got != (geom.Vec3{2: 10}) {
		t.Errorf("a new owner would start at %v", got)
	}
	atMost(t, "error once data is back", worstError(r.run(time.Second)[15:], r.course), 1e-6)
}

func TestBrakingEndsAtAStandstill(t *testing.T) {
	sliding := func(s float64) jitter.Sample {
		s = min(s, 2)
		return moving(geom.Vec3{2: 12*s - 3*s*s}, geom.Vec3{2: 12 - 6*s})
	}
	r := newRig(1, sliding, goodLink, jitter.NewPinnedPlayout(100*ms))
	r.run(1500 * ms)
	atMost(t, "error", worstError(r.outage(2*time.Second), sliding), 0.001)
}

func TestRareSamplesMoveSmoothly(t *testing.T) {
	truth := circle(geom.Vec3{})
	for _, every := range []time.Duration{300 * ms, time.Second, 2 * time.Second} {
		r := newRig(1, truth, link{80 * ms, 20 * ms, 0}, jitter.NewPinnedPlayout(150*ms))
		r.every = every
		r.run(4*every + 2*time.Second)
		film := r.run(20 * time.Second)
		atMost(t, "jolt", worstJolt(film), 0.006)
		atMost(t, "error", worstError(film, truth), 0.1)
	}
}

// dropped is a ball of radius 0.5 that falls 3 m, rolling on at 2 m/s.
func dropped(restitution float64) course {
	const gravity = 9.81
	return func(s float64) jitter.Sample {
		speed := math.Sqrt(2 * gravity * 3)
		aloft := s + speed/gravity
		for speed > 0.1 && aloft > 2*speed/gravity {
			aloft, speed = aloft-2*speed/gravity, speed*restitution
		}
		if speed <= 0.1 {
			aloft, speed = 0, 0
		}
		return moving(geom.Vec3{2 * s, 0.5 + (speed-gravity*aloft/2)*aloft, 0}, geom.Vec3{2, speed - gravity*aloft, 0})
	}
}

func lowest(film []picture) float64 {
	low := math.Inf(1)
	for _, p := range film {
		low = min(low, p.Pos[1])
	}
	return low
}

func TestInterpolationDoesNotDipAtABounce(t *testing.T) {
	for _, restitution := range []float64{0, 0.3, 0.8} {
		eachSeed(t, func(t *testing.T, seed uint64) {
			r := newRig(seed, dropped(restitution), link{20 * ms, 10 * ms, 0.1}, jitter.NewPinnedPlayout(300*ms))
			r.run(500 * ms)
			film := r.run(5 * time.Second)
			atLeast(t, "lowest point", lowest(film), 0.5-0.002)
			atMost(t, "error", worstError(film, r.course), 0.15)
		})
	}
}

func TestExtrapolationBouncesOffTheFloor(t *testing.T) {
	for _, restitution := range []float64{0, 0.7} {
		r := newRig(1, dropped(restitution), goodLink, jitter.NewPinnedPlayout(50*ms))
		r.track.Body = jitter.Body{Scenery: floor, Radius: 0.5, Restitution: restitution}
		r.run(600 * ms)
		film := slices.Concat(r.outage(700*ms), r.run(time.Second))
		atLeast(t, "lowest point", lowest(film), 0.5-0.002)
		atMost(t, "error", worstError(film, r.course), 0.02)
	}
}

func TestExtrapolatedBoxLandsOnItsEdge(t *testing.T) {
	tilted := func(s float64) jitter.Sample {
		sample := dropped(0)(s)
		sample.Rot = geom.Rotation(geom.Vec3{2: math.Pi / 4})
		return sample
	}
	r := newRig(1, tilted, goodLink, jitter.NewPinnedPlayout(50*ms))
	r.track.Body = jitter.Body{Scenery: floor, HalfSize: geom.Vec3{0.5, 0.5, 0.5}}
	r.run(500 * ms)
	atMost(t, "distance from touching", math.Abs(lowest(r.outage(time.Second))-math.Sqrt2/2), 1e-6)
}

func TestJoltsAreNotTakenForALastingForce(t *testing.T) {
	var track jitter.Track
	for i := range 4 {
		s := (time.Duration(i) * tick).Seconds()
		sample := moving(geom.Vec3{1, 1, 0}.Scale(100*s*s), geom.Vec3{1, 1, 0}.Scale(200*s))
		sample.Time = time.Duration(i) * tick
		track.Add(sample.Time, sample)
	}
	guess := track.Predict(time.Second)
	atMost(t, "speed along the ground", guess.Vel[0], 35)
	atMost(t, "speed upwards", guess.Vel[1], 65)
}

func TestACrashThatSpansTwoGapsIsNotTakenForBraking(t *testing.T) {
	var track jitter.Track
	var pos geom.Vec3
	for i, speed := range []float64{20, 20, 20, 12, 7} {
		at, vel := time.Duration(i)*50*ms, geom.Vec3{2: speed}
		pos = pos.Add(vel.Scale(0.05))
		sample := moving(pos, vel)
		sample.Time = at
		track.Add(at, sample)
	}
	atMost(t, "error of velocity", track.Predict(300*ms).Vel.Dist(geom.Vec3{2: 7}), 0.01)
}

func TestExtrapolationStopsAtAWall(t *testing.T) {
	r := newRig(1, straight(10), goodLink, jitter.NewPinnedPlayout(50*ms))
	r.track.Body = jitter.Body{Scenery: plane{geom.Vec3{2: 15}, geom.Vec3{2: -1}}, Radius: 1}
	r.run(time.Second)
	film := r.outage(3 * time.Second)
	atMost(t, "distance from touching", film[len(film)-1].Pos.Dist(geom.Vec3{2: 14}), 1e-6)
	atLeast(t, "least step", leastStep(film), -1e-6)
}

func TestPuttingAnObjectElsewhereIsSmoothed(t *testing.T) {
	put := func(s float64) jitter.Sample { return moving(geom.Vec3{2: 2 * min(math.Floor(s), 1)}, geom.Vec3{}) }
	remote := newRig(1, put, badLink, jitter.NewPlayout(interval))
	local := newRig(1, put, link{}, jitter.NewPinnedPlayout(tick))
	local.every = tick
	for _, r := range []*rig{remote, local} {
		film := r.run(3 * time.Second)
		atMost(t, "jolt", worstJolt(film), 0.05)
		atLeast(t, "least step", leastStep(film), 0)
		atMost(t, "error at the end", worstError(film[len(film)-1:], put), 0)
	}
}

func TestLocalObjectIsDrawnBetweenSteps(t *testing.T) {
	const step, frame = time.Second / 50, time.Second / 144
	truth := circle(geom.Vec3{})
	var track jitter.Track
	track.Follow(0, jitter.NewPinnedPlayout(step))
	track.Add(0, truth.at(0))
	for now := step; now < 2*time.Second; now += frame {
		track.Add(now, truth.at(now.Truncate(step)))
		pose, moment := track.Shown(now)
		atMost(t, "error", pose.Pos.Dist(truth.at(moment).Pos), 1e-6)
		atMost(t, "time behind", now-moment, step)
	}
}

func TestHandoffShowsNoJumpOrRewind(t *testing.T) {
	type screen struct {
		link  link
		every time.Duration
		delay time.Duration
	}
	local, near, far := screen{link{}, tick, tick}, screen{badLink, interval, 170 * ms}, screen{badLink, interval, 240 * ms}
	for name, screens := range map[string][2]screen{"old driver": {local, far}, "new driver": {far, local}, "onlooker": {far, near}} {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				from, to := screens[0], screens[1]
				r := newRig(seed, straight(25), from.link, jitter.NewPinnedPlayout(from.delay))
				r.every = from.every
				r.run(time.Second)
				film := r.run(time.Second)

				// The new owner began a little before this screen heard of it,
				// from a guess that was 30 cm and 1 m/s off.
				r.course = func(s float64) jitter.Sample { return moving(geom.Vec3{2: 49.7 + 24*(s-2)}, geom.Vec3{2: 24}) }
				r.link, r.every, r.playout, r.flying = to.link, to.every, jitter.NewPinnedPlayout(to.delay), nil
				r.track.Follow(r.now, r.playout)
				r.track.Add(r.now, r.course.at(r.now-to.link.delay))
				film = append(film, r.run(1500*ms)...)

				atMost(t, "jolt", worstJolt(film), 0.05)
				atLeast(t, "least step", leastStep(film), 0.2)
				last := film[len(film)-1]
				atMost(t, "delay at the end", (last.now - last.moment - to.delay).Abs(), 0)
				atMost(t, "error at the end", worstError([]picture{last}, r.course), 1e-6)
			})
		})
	}
}

func TestStepsThatWereNeverShownGiveWayToSamples(t *testing.T) {
	crash := func(when float64) course {
		return func(s float64) jitter.Sample {
			if s > when {
				return moving(geom.Vec3{2: 15*when - (s - when)}, geom.Vec3{2: -1})
			}
			return moving(geom.Vec3{2: 15 * s}, geom.Vec3{2: 15})
		}
	}
	for name, c := range map[string]struct {
		truth, guess course
		end          time.Duration
	}{
		"the simulation hit the wall too late":       {crash(1), crash(1.04), 1310 * ms},
		"it was right, just after the newest sample": {crash(1.205), crash(1.205), 1370 * ms},
	} {
		var track jitter.Track
		track.Follow(0, jitter.NewPinnedPlayout(100*ms))
		const glance, newest = 900 * ms, 1200 * ms
		for now := time.Duration(0); now <= c.end; now += 10 * ms {
			if sampled := now - 50*ms; now%(50*ms) == 0 && sampled <= newest {
				track.Add(now, c.truth.at(sampled))
			}
			if now > time.Second {
				track.Step(now, c.guess.at(now).Motion)
			}
			if now == glance {
				track.Shown(now)
			}
		}
		pose, moment := track.Shown(c.end)
		atMost(t, "error when "+name, pose.Pos.Dist(c.truth.at(moment).Pos), 0.1)
	}
}

func TestSimulatedPresentHidesItsRestarts(t *testing.T) {
	truth := circle(geom.Vec3{})
	var track jitter.Track
	var simulated geom.Motion
	var film []picture
	for now := time.Duration(0); now < 5*time.Second; now += tick {
		simulated = simulated.Advance(tick.Seconds()) // an engine that knows nothing of the turn
		if now%(4*interval) == 0 {
			track.Add(now, truth.at(now-80*ms))
			simulated = track.Predict(now)
		}
		track.Simulated(now, simulated)
		pose, moment := track.Shown(now)
		film = append(film, picture{pose, now, moment})
	}
	atMost(t, "jolt", worstJolt(film[60:]), 0.05)
	atLeast(t, "error, which shows that the simulation is drawn", worstError(film[60:], truth), 0.1)
	atMost(t, "error", worstError(film[60:], truth), 0.5)

	rest := resting(simulated.Pos)
	rest.Time = 5 * time.Second
	track.Add(rest.Time, rest)
	if pose, _ := track.Shown(7 * time.Second); pose.Pos != rest.Pos {
		t.Errorf("rests at %v, want %v", pose.Pos, rest.Pos)
	}
}

func TestResetAppearsWhereItIsNow(t *testing.T) {
	r := newRig(1, straight(0), goodLink, jitter.NewPinnedPlayout(100*ms))
	r.run(time.Second)
	r.track.Reset()
	sample := resting(geom.Vec3{0: 2})
	sample.Time = r.now
	r.track.Add(r.now, sample)
	if pose, _ := r.track.Shown(r.now + tick); pose.Pos != sample.Pos {
		t.Errorf("shown at %v, want %v", pose.Pos, sample.Pos)
	}
}

func TestOneReadFarAheadDoesNotSpoilLaterFrames(t *testing.T) {
	truth := circle(geom.Vec3{})
	r := newRig(1, truth, goodLink, jitter.NewPinnedPlayout(100*ms))
	r.run(time.Second)
	r.track.Shown(time.Hour)
	atMost(t, "error", worstError(r.run(time.Second), truth), 0.001)
}

func TestOrderOfArrivalDoesNotMatter(t *testing.T) {
	truth := dropped(0.6)
	rapid.Check(t, func(t *rapid.T) {
		ticks := rapid.SliceOfN(rapid.IntRange(0, 100), 1, 40).Draw(t, "ticks")
		var shuffled, sorted jitter.Track
		for _, n := range ticks {
			shuffled.Add(0, truth.at(time.Duration(n)*tick))
		}
		slices.Sort(ticks)
		for _, n := range slices.Compact(ticks) {
			sorted.Add(0, truth.at(time.Duration(n)*tick))
		}
		at := time.Duration(rapid.Int64Range(0, int64(3*time.Second)).Draw(t, "at"))
		if got, want := shuffled.Predict(at), sorted.Predict(at); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAnySamplesGiveAFinitePoseAndNoRewind(t *testing.T) {
	number := rapid.OneOf(rapid.Float64Range(-20, 20), rapid.Just(0.0), rapid.SampledFrom([]float64{1e-300, 1e-160, 1e10, -1e10}))
	vector := rapid.Custom(func(t *rapid.T) geom.Vec3 {
		return geom.Vec3{number.Draw(t, "x"), number.Draw(t, "y"), number.Draw(t, "z")}
	})
	span := rapid.Map(rapid.Int64Range(0, 3e9), func(n int64) time.Duration { return time.Duration(n) })
	rapid.Check(t, func(t *rapid.T) {
		track := jitter.Track{Body: jitter.Body{Scenery: floor, Radius: 0.5, Restitution: 0.5, Friction: 0.6}}
		if rapid.Bool().Draw(t, "box") {
			track.Body.Radius, track.Body.HalfSize, track.Body.Gravity = 0, geom.Vec3{0.5, 0.2, 1}, -9.81
		}
		var now, depicted time.Duration
		depicted = math.MinInt64
		motion := func() geom.Motion {
			return geom.Motion{Pos: vector.Draw(t, "pos"), Vel: vector.Draw(t, "vel"), Spin: vector.Draw(t, "spin")}
		}
		track.Add(0, resting(geom.Vec3{}))
		t.Repeat(map[string]func(*rapid.T){
			"add": func(t *rapid.T) {
				track.Add(now, jitter.Sample{Time: now - span.Draw(t, "age"), Motion: motion(), Asleep: rapid.Bool().Draw(t, "asleep")})
			},
			"add NaN":  func(*rapid.T) { track.Add(now, straight(math.NaN()).at(now)) },
			"simulate": func(*rapid.T) { track.Simulated(now, motion()) },
			"follow": func(t *rapid.T) {
				track.Follow(now, jitter.NewPinnedPlayout(span.Draw(t, "delay")))
				if newest, _ := track.Newest(); newest.Vel.Len() <= 0.05 {
					depicted = math.MinInt64 // at rest, it may change timeline at once
				}
			},
			"": func(t *rapid.T) {
				now += span.Draw(t, "frame") / 10
				pose, moment := track.Shown(now)
				guess := track.Predict(now)
				sum := pose.Pos.Len() + pose.Rot.Vector().Len() + guess.Pos.Len() + guess.Vel.Len() + guess.Spin.Len()
				if math.IsNaN(sum) || math.IsInf(sum, 0) || moment < depicted {
					t.Fatalf("shown %v of %v after %v, predicted %v", pose, moment, depicted, guess)
				}
				depicted = moment
			},
		})
	})
}

func TestWarmTrackDoesNotAllocate(t *testing.T) {
	truth, playout := circle(geom.Vec3{}), jitter.NewPlayout(interval)
	track := jitter.Track{Body: jitter.Body{Scenery: floor}}
	track.Follow(0, playout)
	var now time.Duration
	play := func() {
		for range 200 {
			now += interval
			playout.Observe(now-80*ms, now)
			track.Add(now, truth.at(now-80*ms))
			track.Predict(now)
			track.Shown(now)
		}
	}
	atMost(t, "allocations", testing.AllocsPerRun(1, play), 0)
}

// BenchmarkTrack measures one tick of a turning remote object: a third of an
// Add, a Predict and a Shown.
func BenchmarkTrack(b *testing.B) {
	truth := circle(geom.Vec3{})
	var track jitter.Track
	track.Follow(0, jitter.NewPinnedPlayout(180*ms))
	for now := time.Duration(0); b.Loop(); now += tick {
		if now%interval == 0 {
			track.Add(now, truth.at(now-80*ms))
		}
		track.Predict(now)
		track.Shown(now)
	}
}

func TestStepsAreShownOnlyWhereSamplesAreMissing(t *testing.T) {
	truth, guess := straight(10), straight(20)
	r := newRig(1, truth, goodLink, jitter.NewPinnedPlayout(300*ms))
	r.run(time.Second)
	stepFor := func(span time.Duration) (film []picture) {
		for range span / tick {
			r.track.Step(r.now+tick, guess.at(r.now+tick).Motion)
			film = append(film, r.run(tick)...)
		}
		return film
	}
	atMost(t, "error while it lags the samples", worstError(stepFor(time.Second), truth), 1e-6)

	r.track.Borrow(r.now, jitter.NewPinnedPlayout(tick))
	stepFor(3 * time.Second)
	atMost(t, "distance from the steps in the present", worstError(stepFor(time.Second), guess), 1e-6)
}
