package roomtest_test

import (
	"math"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

func TestTeleportIsAJumpThoughItsFirstPacketsAreLost(t *testing.T) {
	eachMode(t, func(t *testing.T, seed uint64, mode baton.Smoothing) {
		r, owner, viewer := weightless(t, seed, mode)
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
	eachMode(t, func(t *testing.T, seed uint64, mode baton.Smoothing) {
		r, owner, _ := holding(t, seed, mode, crate("crate", 0, 0.5, 0))
		r.must(owner.Impulse("crate", baton.Vec3{20, 0, 0}))
		r.Run(200 * time.Millisecond)
		r.Net.CutOneWay("a", "b")
		r.Run(900 * time.Millisecond)
		r.Net.HealAll()
		r.agree(5 * time.Second)
		r.must(unless(position(r.Peers[1], "crate")[0] > 0.2, "the crate did not move"))
	})
}

func TestCreepingObjectKeepsUp(t *testing.T) {
	eachMode(t, func(t *testing.T, seed uint64, mode baton.Smoothing) {
		r, owner, viewer := weightless(t, seed, mode)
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
		r, owner, viewer := weightless(t, seed, baton.Interpolate)
		r.Run(time.Minute)
		var f film
		f.shoot(r, "orb", owner, viewer, time.Second, nil)
		r.must(owner.Impulse("orb", baton.Vec3{2, 0, 0}))
		f.shoot(r, "orb", owner, viewer, 2*time.Second, nil)
		f.check(r, 0.04)
	})
}

func TestFastWheelIsShownTurningTheRightWay(t *testing.T) {
	eachMode(t, func(t *testing.T, seed uint64, mode baton.Smoothing) {
		r, owner, viewer := weightless(t, seed, mode)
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
	eachMode(t, func(t *testing.T, seed uint64, mode baton.Smoothing) {
		config := onFloor(crate("low", 0, 0.5, 0), crate("middle", 0.0137, 1.5, 0), crate("top", 0, 2.5, 0.0291))
		config.Smoothing = mode
		r := gather(t, seed, config, "ab")
		taker := r.others(r.ownerOf("low"))[0]
		rest := position(taker, "top")
		r.must(taker.Grab("low"), taker.Impulse("low", baton.Vec3{0.001, 0, 0}))
		r.each(3*time.Second, func() error {
			moved := max(r.Peers[0].Object("top").Shown().Pos.Dist(rest), r.Peers[1].Object("top").Shown().Pos.Dist(rest))
			return unless(moved < 0.004, "the top moved by %.4f m", moved)
		})
	})
}

func TestMotionIsTheSameAfterDriftATickWrapAndTheTimekeepersDeath(t *testing.T) {
	slow(t)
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

func TestTeleportOfAMovingObjectIsAJumpOnEveryScreen(t *testing.T) {
	eachMode(t, func(t *testing.T, seed uint64, mode baton.Smoothing) {
		r, owner, _ := weightless(t, seed, mode)
		for x := 2.0; x < 14; x += 2 {
			r.must(owner.Teleport("orb", orbAt(x, baton.Vec3{0, 0, 5}, baton.Vec3{})))
			r.each(600*time.Millisecond, func() error {
				for _, p := range r.Peers {
					at := p.Object("orb").Shown().Pos[0]
					r.must(unless(min(math.Abs(at-x), math.Abs(at-x+2)) < 0.002, "%s shows it at %v on the way to %v", p.Name(), at, x))
				}
				return nil
			})
		}
	})
}

func TestRotationIsSmoothWhereTheQuaternionFlipsOrTwoComponentsTie(t *testing.T) {
	eachMode(t, func(t *testing.T, seed uint64, mode baton.Smoothing) {
		r, owner, viewer := weightless(t, seed, mode)
		var f film
		sign := 1.0
		f.shoot(r, "orb", owner, viewer, 6*time.Second, func() {
			// It rocks about a quarter turn, where y and w are equally large.
			sin, cos := math.Sincos(owner.Time().Seconds())
			state := orbAt(0, baton.Vec3{}, baton.Vec3{1: 0.1 * cos})
			sign = -sign
			for i, part := range geom.Rotation(baton.Vec3{1: math.Pi/2 + 0.1*sin}) {
				state.Rot[i] = sign * part
			}
			r.must(owner.Set("orb", state))
		})
		f.shown = f.shown[90:] // once it has turned to there
		_, _, angle := f.errors()
		r.must(unless(angle < 0.01, "%.4f radians off", angle))
	})
}

func TestDelayShrinksBackAfterALongFrameOrABurstOfLatePackets(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		s := newSlalom(t, seed, onFloor(scene.Car("car")))
		s.Net.SetConditions(roomsim.Good)
		usual := s.watch(&film{}, 10*time.Second).delay()
		for _, upset := range []func(on bool){
			func(on bool) { s.driver.Frozen = on },
			func(on bool) { s.onlooker.Frozen = on },
			func(on bool) {
				link := roomsim.Good
				if on {
					link.Delay = 400 * time.Millisecond
				}
				s.Net.SetConditions(link)
			},
		} {
			upset(true)
			s.Run(700 * time.Millisecond)
			upset(false)
			f := s.watch(&film{}, 15*time.Second)
			s.must(unless(f.delay() < usual+10*time.Millisecond, "%v behind, and %v before", f.delay(), usual))
		}
	})
}

func TestPrecisionIsTheSameAHundredKilometresOut(t *testing.T) {
	eachMode(t, func(t *testing.T, seed uint64, mode baton.Smoothing) {
		r, owner, viewer := weightless(t, seed, mode)
		for _, x := range []float64{0, 99_900} { // each run crosses a cell border
			r.must(owner.Teleport("orb", orbAt(x, baton.Vec3{50, 0, 1}, baton.Vec3{1, 2, 3})))
			r.Run(time.Second)
			var f film
			f.shoot(r, "orb", owner, viewer, 5*time.Second, nil)
			f.check(r, 0.001)
		}
	})
}
