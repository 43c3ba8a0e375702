package baton_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/roomsim"
	"github.com/baton/baton/scene"
)

// film is an object's true path, and how one screen shows it.
type film struct {
	jolts
	truth []sighting
	shown []sighting
}

type sighting struct {
	now, moment time.Duration
	baton.Pose
}

// shoot runs the room for a while, calling act before each frame if it is set.
func (f *film) shoot(r room, object string, owner, viewer *peer, d time.Duration, act func()) {
	for range d / roomsim.Frame {
		if act != nil {
			act()
		}
		r.Step(roomsim.Frame)
		f.truth = append(f.truth, sighting{moment: owner.Time(), Pose: owner.Object(object).State().Pose()})
		o := viewer.Object(object)
		f.add(o)
		f.shown = append(f.shown, sighting{viewer.ShownAt(), o.ShownTime(), o.Shown()})
	}
}

// errors compares each shown pose with the truth of the moment that it depicts.
func (f *film) errors() (rms, worst, worstAngle float64) {
	var compared float64
	for _, s := range f.shown {
		i := slices.IndexFunc(f.truth, func(t sighting) bool { return t.moment > s.moment })
		if i < 1 {
			continue
		}
		a, b := f.truth[i-1], f.truth[i]
		share := float64(s.moment-a.moment) / float64(b.moment-a.moment)
		miss := s.Pos.Dist(a.Pos.Lerp(b.Pos, share))
		rms, worst, compared = rms+miss*miss, max(worst, miss), compared+1
		worstAngle = max(worstAngle, s.Rot.Angle(a.Rot.Slerp(b.Rot, share)))
	}
	return math.Sqrt(rms / compared), worst, worstAngle
}

func (f *film) delay() time.Duration {
	last := f.shown[len(f.shown)-1]
	return last.now - last.moment
}

func (f *film) check(r room, rmsLimit float64) {
	r.t.Helper()
	rms, _, _ := f.errors()
	r.t.Logf("RMS error %.4f m, worst jolt %.4f m, delay %v", rms, f.worst, f.delay())
	r.must(unless(rms <= rmsLimit, "the RMS error is %.4f m", rms), unless(f.worst <= 0.05, "a jolt of %.3f m", f.worst))
}

// slalom has one peer weave at 12 m/s while another watches.
type slalom struct {
	room
	driver, onlooker *peer
}

func newSlalom(t *testing.T, seed uint64, config baton.Config) slalom {
	t.Helper()
	r := gather(t, seed, config, "ab")
	s := slalom{r, r.Peers[0], r.Peers[1]}
	r.must(s.driver.Enter("car"))
	s.watch(&film{}, 5*time.Second)
	return s
}

func (s slalom) watch(f *film, d time.Duration) *film {
	f.shoot(s.room, "car", s.driver, s.onlooker, d, func() {
		s.must(s.driver.Drive("car", baton.Controls{
			Throttle: min(max(0.2+(12-speed(s.driver, "car"))/4, 0), 1),
			Steer:    0.2 * math.Sin(1.4*s.driver.Time().Seconds()),
		}))
	})
	return f
}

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
	for name, smoothing := range map[string]baton.Smoothing{"interpolate": baton.Interpolate, "predict": baton.Predict} {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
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
		})
	}
}

// weightless starts a room in which the first peer holds an orb.
func weightless(t *testing.T, seed uint64) (r room, owner, viewer *peer) {
	t.Helper()
	orb := scene.Sphere("orb", 0.1, 1)
	orb.NoGravity = true
	r = gather(t, seed, onFloor(orb.At(0, 5, 0)), "ab")
	r.must(r.Peers[0].Grab("orb"))
	r.owns(r.Peers[0], "orb", true)
	return r, r.Peers[0], r.Peers[1]
}

func orbAt(x float64, vel, spin baton.Vec3) baton.State {
	return baton.State{Motion: baton.Motion{Pos: baton.Vec3{x, 5, 0}, Rot: geom.Identity(), Vel: vel, Spin: spin}}
}

func TestTeleportIsAJumpThoughItsFirstPacketsAreLost(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r, owner, viewer := weightless(t, seed)
		var from float64
		for _, to := range []float64{0.5, 3.5, 303.5, 304} {
			var f film
			r.Net.Cut("a", "b")
			r.must(owner.Teleport("orb", orbAt(to, baton.Vec3{}, baton.Vec3{})))
			f.shoot(r, "orb", owner, viewer, 120*time.Millisecond, nil)
			r.Net.HealAll()
			f.shoot(r, "orb", owner, viewer, time.Second, nil)
			for _, s := range f.shown {
				r.must(unless(min(math.Abs(s.Pos[0]-from), math.Abs(s.Pos[0]-to)) < 0.002, "shown at %v between %v and %v", s.Pos, from, to))
			}
			r.must(unless(math.Abs(f.pos[0]-to) < 0.002, "still at %v, not %v", f.pos, to))
			from = to
		}
	})
}

func TestRestingPoseArrivesThoughTheLastPacketsAreLost(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("crate", 0, 0.5, 0)), "ab")
		r.must(r.Peers[0].Grab("crate"), r.Peers[0].Impulse("crate", baton.Vec3{20, 0, 0}))
		r.Run(200 * time.Millisecond)
		r.Net.CutOneWay("a", "b")
		r.Run(900 * time.Millisecond)
		r.Net.HealAll()
		r.agree(5 * time.Second)
		r.must(unless(position(r.Peers[1], "crate")[0] > 0.2, "the crate did not move"))
	})
}

func TestCreepingObjectKeepsUp(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r, owner, viewer := weightless(t, seed)
		var f film
		var x float64
		f.shoot(r, "orb", owner, viewer, 10*time.Second, func() {
			x += 0.00002
			r.must(owner.Set("orb", orbAt(x, baton.Vec3{}, baton.Vec3{})))
		})
		_, worst, _ := f.errors()
		r.must(unless(worst <= 1.0/1024, "%.4f m off", worst))
	})
}

func TestObjectThatSleptAMinuteStartsCleanly(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r, owner, viewer := weightless(t, seed)
		r.Run(time.Minute)
		var f film
		f.shoot(r, "orb", owner, viewer, time.Second, nil)
		r.must(owner.Impulse("orb", baton.Vec3{2, 0, 0}))
		f.shoot(r, "orb", owner, viewer, 2*time.Second, nil)
		f.check(r, 0.04)
	})
}

func TestFastWheelIsShownTurningTheRightWay(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r, owner, viewer := weightless(t, seed)
		// Two components of the rotation are always equal, and each snapshot
		// is more than half a turn on.
		r.must(owner.Set("orb", orbAt(0, baton.Vec3{}, baton.Vec3{60, -60, 0})))
		r.Run(time.Second)
		var f film
		f.shoot(r, "orb", owner, viewer, 3*time.Second, nil)
		_, _, angle := f.errors()
		r.must(unless(angle < 0.05, "%.3f radians off", angle))
	})
}

func TestStackStaysStillWhenItsOwnerChanges(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("low", 0, 0.5, 0), crate("middle", 0.0137, 1.5, 0), crate("top", 0, 2.5, 0.0291)), "ab")
		taker := r.others(r.ownerOf("low"))[0]
		rest := position(taker, "top")
		r.must(taker.Grab("low"), taker.Impulse("low", baton.Vec3{0.001, 0, 0}))
		r.each(3*time.Second, func() error {
			moved := max(r.Peers[0].Object("top").Shown().Pos.Dist(rest), r.Peers[1].Object("top").Shown().Pos.Dist(rest))
			return unless(moved < 0.004, "the top moved by %.4f m", moved)
		})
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

func TestMotionIsTheSameAfterDriftATickWrapAndTheTimekeepersDeath(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, onFloor(scene.Car("car")), "abc")
	r.Peer("b").Node.SetClock(0, 150e-6)
	r.Peer("c").Node.SetClock(0, -150e-6)
	for range 20 * time.Minute / (100 * time.Millisecond) { // past the wrap of a 16-bit tick
		r.Step(100 * time.Millisecond)
	}
	r.Crash(r.Peer("a"))
	s := slalom{r, r.Peer("b"), r.Peer("c")}
	r.must(s.driver.Enter("car"))
	s.watch(&film{}, 15*time.Second)
	f := s.watch(&film{}, 5*time.Second)
	f.check(r, 0.005)
	apart := s.driver.Clock(s.driver.Node.Now()) - s.onlooker.Clock(s.onlooker.Node.Now())
	r.must(unless(f.delay() < 250*time.Millisecond, "%v behind", f.delay()), unless(apart.Abs() < 10*time.Millisecond, "the clocks are %v apart", apart))
}
