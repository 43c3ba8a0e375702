package roomtest_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

func TestWeavingCarIsShownThroughAnOutage(t *testing.T) {
	for name, car := range map[string]baton.Body{"at the origin": scene.Car("car"), "across cell borders far away": scene.Car("car").At(1023, 1, -1100)} {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				config := onFloor(car)
				config.Delay = 100 * time.Millisecond
				s := newSlalom(t, seed, config)
				f := s.watch(&film{}, 5*time.Second)
				s.Net.Cut("a", "b")
				s.watch(f, 500*time.Millisecond)
				s.Net.HealAll()
				s.watch(f, 6500*time.Millisecond).check(s.room, 0.02)
				apart := s.driver.Clock(s.driver.Node.Now()) - s.onlooker.Clock(s.onlooker.Node.Now())
				s.must(unless(apart.Abs() < 10*time.Millisecond, "the clocks are %v apart", apart))
			})
		})
	}
}

func TestDelayGrowsAndShrinksWithTheLink(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		s := newSlalom(t, seed, onFloor(scene.Car("car")))
		f := s.watch(&film{}, 4*time.Second)
		s.must(unless(f.delay() > 130*time.Millisecond && f.delay() < 250*time.Millisecond, "%v behind on the bad link", f.delay()))
		s.Net.SetConditions(roomsim.Good)
		s.watch(f, 12*time.Second).check(s.room, 0.005)
		s.must(unless(f.delay() < 90*time.Millisecond, "%v behind on the good link", f.delay()))
	})
}

func TestPredictShowsThePresent(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		config := onFloor(scene.Car("car"))
		config.Smoothing = baton.Predict
		s := newSlalom(t, seed, config)
		f := s.watch(&film{}, 10*time.Second)
		f.check(s.room, 0.03)
		s.must(unless(f.delay() == 0, "shown %v behind", f.delay()))
	})
}

func TestNoScreenShowsAChangeOfDriver(t *testing.T) {
	eachMode(t, func(t *testing.T, seed uint64, smoothing baton.Smoothing) {
		config := onFloor(scene.Car("car"))
		config.Smoothing = smoothing
		r := gather(t, seed, config, "abc")
		a, b := r.Peers[0], r.Peers[1]
		r.drive(a, "car", baton.Controls{Throttle: 1})
		r.Run(4 * time.Second)

		screens := make([]jolts, len(r.Peers))
		watch := func() error {
			for i, p := range r.Peers {
				step := screens[i].add(p.Object("car"))
				r.must(unless(step[2] >= 0, "it goes backwards on %s", p.Name()),
					unless(screens[i].worst <= 0.05, "a jolt of %.3f m on %s", screens[i].worst, p.Name()))
			}
			return nil
		}
		for _, turn := range [][2]*peer{{a, b}, {b, a}} {
			r.must(turn[0].Exit("car"))
			for turn[1].Object("car").Held() {
				r.each(roomsim.Frame, watch)
			}
			r.drive(turn[1], "car", baton.Controls{Throttle: 1})
			r.each(2500*time.Millisecond, watch)
		}
		t.Logf("worst jolts %.4f, %.4f and %.4f m", screens[0].worst, screens[1].worst, screens[2].worst)
	})
}

func TestFallingBodyStaysAboveTheFloorInAnOutage(t *testing.T) {
	t.Parallel()
	slab := func(y float64) scene.Part {
		return scene.Part{Shape: scene.Shape{Box: baton.Vec3{1, 0.5, 1}}, Pos: baton.Vec3{1: y}}
	}
	wedge := []baton.Vec3{{-1, -0.5, -1}, {1, -0.5, -1}, {1, -0.5, 1}, {-1, -0.5, 1}, {0, 0.7, 0}}
	// Each reaches 0.5 m below its origin.
	for _, body := range []baton.Body{
		scene.Sphere("ball", 0.5, 1), crate("crate", 0, 0, 0), scene.Capsule("capsule", 0.2, 0.6, 1),
		scene.Hull("hull", wedge, 1), scene.Compound("compound", 1, slab(-0.25), slab(0.25)),
	} {
		r := gather(t, 1, onFloor(), "ab")
		owner, viewer, name := r.Peers[0], r.Peers[1], body.Name
		r.must(owner.Spawn(body.At(0, 6, 0)), owner.Grab(name))
		r.Run(800 * time.Millisecond)
		r.Net.Cut("a", "b")
		r.each(800*time.Millisecond, func() error {
			lowest := min(viewer.Object(name).Shown().Pos[1], position(viewer, name)[1])
			return unless(lowest > 0.49, "the %s is %.3f m up", name, lowest)
		})
		r.must(unless(viewer.Object(name).Shown().Pos[1] < 0.6, "the %s hangs in the air", name))
	}
}

func TestAGuessMeetsOnlyTheWallsThatItsObjectDoes(t *testing.T) {
	t.Parallel()
	zero, one := []int{0}, []int{1}
	for _, c := range []struct {
		wallMask, layers, mask []int
		part                   scene.Part
		stops                  bool
	}{
		{stops: true},
		{mask: one},
		{wallMask: one},
		{wallMask: one, layers: one, stops: true},
		{part: scene.Part{Mask: one}},
		{wallMask: one, part: scene.Part{Layers: one}, stops: true},
		{mask: one, part: scene.Part{Mask: zero}, stops: true},
	} {
		c.part.Box = baton.Vec3{1, 1, 1}
		wall, box := scene.Box("wall", baton.Vec3{1, 10, 10}, 0).At(10, 20, 0), scene.Compound("box", 1, c.part).At(0, 20, 0)
		wall.Mask = c.wallMask
		box.NoGravity, box.Layers, box.Mask = true, c.layers, c.mask
		r := gather(t, 1, onFloor(wall, box), "ab")
		owner, viewer := r.Peers[0], r.Peers[1]
		r.must(owner.Grab("box"), owner.Impulse("box", baton.Vec3{10, 0, 0}))
		r.Run(700 * time.Millisecond)
		r.Net.Cut("a", "b")
		r.Run(700 * time.Millisecond)
		truth, shown := position(owner, "box")[0], viewer.Object("box").Shown().Pos[0]
		if (truth < 10) != c.stops || (shown < 10) != c.stops {
			t.Errorf("%+v: it is at %.1f and shown at %.1f", c, truth, shown)
		}
	}
}

func TestFiftyHertzWorldIsSmoothAt144Hertz(t *testing.T) {
	config := onFloor(scene.Car("car"))
	config.TickRate = 50
	r := gather(t, 1, config, "ab")
	r.drive(r.Peers[0], "car", baton.Controls{Throttle: 1})
	r.Run(3 * time.Second)
	var screens [2]jolts
	for range 300 {
		r.Step(time.Second / 144)
		for i, p := range r.Peers {
			screens[i].add(p.Object("car"))
			r.must(unless(screens[i].worst < 0.003, "a jolt of %.4f m on %s", screens[i].worst, p.Name()))
		}
	}
}

func TestOwnObjectTakesABlowWithNoLag(t *testing.T) {
	t.Parallel()
	r, owner, _ := holding(t, 1, baton.Interpolate, crate("crate", 0, 0.5, 0))
	var f film
	f.shoot(r, "crate", owner, owner, 2*time.Second, nil)
	for _, blow := range []baton.Vec3{{80, 30, 0}, {0, 30, 80}} { // asleep, and then in flight
		r.must(owner.Impulse("crate", blow))
		f.shoot(r, "crate", owner, owner, 400*time.Millisecond, nil)
	}
	_, worst, _ := f.errors()
	r.must(unless(worst < 0.01, "shown %.3f m off", worst))
}

func TestBouncingBallKeepsItsSpinAndStaysAboveTheFloor(t *testing.T) {
	eachMode(t, func(t *testing.T, seed uint64, mode baton.Smoothing) {
		ball := scene.Sphere("ball", 0.25, 1).At(0, 0.25, 0)
		ball.Restitution = 0.85
		r, owner, viewer := holding(t, seed, mode, ball)
		r.must(owner.Teleport("ball", orbAt(0, baton.Vec3{3, 0, 0}, baton.Vec3{})))
		r.Run(500 * time.Millisecond)
		var f film
		f.shoot(r, "ball", owner, viewer, 6*time.Second, nil)
		rms, _, angle := f.errors()
		r.must(unless(rms < 0.05 && angle < 0.2, "%.3f m off in RMS, and %.2f radians at worst", rms, angle))
		for _, s := range f.shown {
			r.must(unless(s.Pos[1] > 0.24, "its centre is %.3f m up", s.Pos[1]))
		}
	})
}

func TestPredictIsRightAtOnceAfterALongFrame(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		config := onFloor(scene.Car("car"))
		config.Smoothing = baton.Predict
		s := newSlalom(t, seed, config)
		s.onlooker.Frozen = true
		s.watch(&film{}, 700*time.Millisecond)
		s.onlooker.Frozen = false
		s.watch(&film{}, time.Second).check(s.room, 0.04)
	})
}

func TestObjectsSentOnceASecondMoveSmoothly(t *testing.T) {
	t.Parallel()
	orbs := make([]baton.Body, 200)
	for i := range orbs {
		orbs[i] = orb(fmt.Sprint("orb", i), 3*float64(i))
	}
	config := onFloor(orbs...)
	config.Budget = 32
	r := gather(t, 1, config, "ab")
	owner, viewer := r.Peers[0], r.Peers[1]
	for _, body := range orbs {
		r.must(owner.Grab(body.Name))
	}
	r.agree(30 * time.Second)
	screens := make([]jolts, len(orbs))
	r.each(8*time.Second, func() error {
		for i, body := range orbs {
			state := owner.Object(body.Name).State()
			sin, cos := math.Sincos(owner.Time().Seconds()*(0.8+float64(i%7)/20) + float64(i))
			state.Vel = baton.Vec3{cos, 0, sin}
			screens[i].add(viewer.Object(body.Name))
			r.must(owner.Set(body.Name, state), unless(screens[i].worst < 0.05, "%s jolts by %.3f m", body.Name, screens[i].worst))
		}
		return nil
	})
	share := viewer.Stats().Links[0].Extrapolated
	r.must(unless(share > 0.7, "only %.2f of the frames were guessed, so the budget is not tight", share))
}

func TestTossedCratesThatAreSentRarelyComeDownAndStop(t *testing.T) {
	t.Parallel()
	films := make([]film, 100)
	r, toss := holdField(t, baton.Config{Budget: 40}, len(films), "ab")
	r.Net.SetConditions(roomsim.Bad)
	r.Run(3 * time.Second)
	toss()
	r.each(3*time.Second, func() error {
		for i := range films {
			films[i].expose(fmt.Sprint("crate", i), r.Peers[0], r.Peers[1])
		}
		return nil
	})
	for i, f := range films {
		_, worst, _ := f.errors()
		r.must(unless(worst < 1.8 && f.worst < 0.2, "crate %d is %.2f m off, and jolts by %.2f m", i, worst, f.worst))
	}
}

// flatland is a game's own engine, in which nothing collides, with a floor at y = 0.
type flatland struct{ baton.Engine }

func (flatland) CastStatic(_ baton.BodyID, from, to baton.Vec3) (point, normal baton.Vec3, hit bool) {
	return from.Lerp(to, from[1]/(from[1]-to[1])), baton.Vec3{1: 1}, from[1] >= 0 && to[1] < 0
}

func TestAGamesOwnEngineKeepsGuessesOutOfItsScenery(t *testing.T) {
	t.Parallel()
	r := room{roomsim.New(1, onFloor(orb("orb", 0))), t}
	engine := func(c *baton.Config) { c.Engine = flatland{baton.NoPhysics()} }
	owner, viewer := r.Join("a", engine), r.Join("b", engine)
	r.agree(20 * time.Second)
	r.must(owner.Grab("orb"), owner.Set("orb", orbAt(0, baton.Vec3{1: -6}, baton.Vec3{})))
	r.Run(500 * time.Millisecond)
	r.Net.Cut("a", "b")
	r.Run(800 * time.Millisecond)
	height := viewer.Object("orb").Shown().Pos[1]
	r.must(unless(math.Abs(height-0.1) < 0.002, "it is shown %.3f m up", height))
}

func TestClocksAgreeAndNeverRunBackAsPeersDie(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "abcde")
		last := map[*peer]time.Duration{}
		for i, p := range r.Peers {
			p.Node.SetClock(0, float64(i%3-1)*100e-6)
		}
		r.Run(5 * time.Second)
		for _, victim := range []string{"a", "d", "b"} {
			r.Crash(r.Peer(victim))
			r.each(10*time.Second, func() error {
				earliest, latest := time.Duration(math.MaxInt64), time.Duration(0)
				for _, p := range r.Peers {
					clock := p.Clock(p.Node.Now())
					r.must(unless(clock > last[p], "the clock of %s stands or runs back", p.Name()))
					last[p], earliest, latest = clock, min(earliest, clock), max(latest, clock)
				}
				return unless(latest-earliest < 10*time.Millisecond, "the clocks are %v apart without %s", latest-earliest, victim)
			})
		}
	})
}

func TestStatsDescribeTheSmoothing(t *testing.T) {
	t.Parallel()
	config := onFloor(scene.Car("car"))
	config.Delay = 100 * time.Millisecond
	s := newSlalom(t, 1, config)
	s.watch(&film{}, 5*time.Second)
	link, sent := s.onlooker.Stats().Links[0], s.driver.Stats().Links[0]
	s.must(unless(
		link.Delay == config.Delay && link.LatePackets > 0 && link.Extrapolated > 0.2 && link.Extrapolated < 1 &&
			link.Correction >= 0.001 && link.MaxCorrection > link.Correction, "%+v", link,
	), unless(
		sent.PacketsLost > 10 && math.Abs(float64(link.PacketsMissed)-float64(sent.PacketsLost)) <= 3,
		"%d packets were lost and %d missed", sent.PacketsLost, link.PacketsMissed,
	))
}

func TestKnockedCrateIsOnTheCarsTimelineOnEveryScreen(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car"), crate("crate", 0, 0.5, 20)), "abc")
		r.drive(r.others(r.ownerOf("crate"))[0], "car", baton.Controls{Throttle: 1})
		const touching = 2.5 // half the car's length and half the crate's
		for _, p := range r.Peers {
			r.must(unless(p.Object("crate").State().Asleep, "the crate is awake on %s", p.Name()))
		}
		deepest := make([]float64, len(r.Peers))
		r.each(3300*time.Millisecond, func() error {
			for i, p := range r.Peers {
				deepest[i] = max(deepest[i], touching-p.Object("crate").Shown().Pos.Dist(p.Object("car").Shown().Pos))
			}
			return nil
		})
		for i, p := range r.Peers {
			r.must(unless(position(p, "crate")[2] > 22, "the crate was not hit"))
			r.must(unless(deepest[i] < 0.3, "%s shows the car %.2f m inside the crate", p.Name(), deepest[i]))
		}
	})
}

func TestSteeringFromLockToLockMakesNoJolt(t *testing.T) {
	eachMode(t, func(t *testing.T, seed uint64, mode baton.Smoothing) {
		config := onFloor(scene.Car("car"))
		config.Smoothing = mode
		s := newSlalom(t, seed, config)
		var f film
		for i := range 16 {
			s.must(s.driver.Drive("car", baton.Controls{Throttle: 0.5, Steer: float64(i%3 - 1)}))
			f.shoot(s.room, "car", s.driver, s.onlooker, 700*time.Millisecond, nil)
		}
		f.check(s.room, map[baton.Smoothing]float64{baton.Interpolate: 0.005, baton.Predict: 0.1}[mode])
	})
}

func TestAFocusThatCrossesACellBorderDisturbsNothingInSight(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r, owner, viewer := weightless(t, seed, baton.Interpolate)
		r.Net.SetConditions(roomsim.Good)
		r.must(viewer.Focus(baton.Vec3{}))
		var f film
		f.shoot(r, "orb", owner, viewer, 4*time.Second, nil)
		r.must(viewer.Focus(baton.Vec3{200, 0, 0}))
		f.shoot(r, "orb", owner, viewer, 300*time.Millisecond, nil)
		r.must(owner.Impulse("orb", baton.Vec3{8, 0, 0}))
		f.shoot(r, "orb", owner, viewer, time.Second, nil)
		_, worst, _ := f.errors()
		r.must(unless(worst < 0.05, "shown %.3f m off", worst))
	})
}
