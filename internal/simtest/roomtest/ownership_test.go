package roomtest_test

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

func TestACarChangesDriverAtSpeedUnseen(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car")), "abc")
		old, next := r.Peers[0], r.Peers[1]
		r.drive(old, "car", baton.Controls{Throttle: 1})
		r.until(5*time.Second, func() error { return unless(speed(old, "car") > 15, "too slow") })
		screens := map[*peer]*jolts{r.Peers[0]: {}, r.Peers[1]: {}, r.Peers[2]: {}}
		r.OnUpdate = func(p *peer, _ []baton.Event) {
			if step := screens[p].add(p.Object("car")); step[2] < 0 || screens[p].worst > 0.05 {
				t.Fatalf("%s shows a step of %.3f and a jolt of %.3f m", p.Name(), step, screens[p].worst)
			}
		}
		for range 2 {
			before := speed(old, "car")
			r.must(old.Exit("car"))
			r.owns(old, "car", false)
			r.drive(next, "car", baton.Controls{Throttle: 1})
			r.each(2*time.Second, func() error { return unless(speed(next, "car") > 0.9*before, "it slowed from %.1f m/s", before) })
			r.owns(next, "car", true)
			old, next = next, old
		}
	})
}

func TestTheLastDriverKeepsTheCarFromAfar(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car")), "abc")
		driver := r.others(r.ownerOf("car"))[0]
		r.drive(driver, "car", baton.Controls{Throttle: 1})
		r.Run(3 * roomsim.Frame)
		r.must(unless(speed(driver, "car") > 0.05, "the car waits for the network"))
		r.owns(driver, "car", true)
		r.refuse(r.others(driver)[0].Enter("car"), baton.ErrTaken)
		r.must(driver.Exit("car"), driver.Focus(baton.Vec3{-1900, 0, -1900}))
		r.agree(20 * time.Second)

		before := position(driver, "car")
		r.must(r.others(driver)[0].Impulse("car", baton.Vec3{0, 0, 4000}))
		r.Run(5 * time.Second)
		r.owns(driver, "car", false)
		r.must(unless(position(driver, "car")[2] > before[2]+1, "a push from another peer did not move it"))
	})
}

func TestAThrownObjectKeepsItsArcAndSpin(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Sphere("ball", 0.5, 1).At(0, 0.5, 0)), "abc")
		a, b := r.Peers[0], r.Peers[1]
		throw := baton.Motion{Pos: baton.Vec3{0, 1, 0}, Vel: baton.Vec3{8, 15, 0}, Spin: baton.Vec3{0, 0, 5}}
		r.must(a.Grab("ball"), a.Set("ball", baton.State{Motion: throw}), a.Release("ball"))
		thrown := a.Time()
		r.Run(time.Second)
		r.must(b.Grab("ball"))
		r.each(time.Second, func() error {
			since, got := (b.Time() - thrown).Seconds(), b.Object("ball").State()
			want := throw.Advance(since).Pos.Add(baton.Vec3{0, -9.81 / 2 * since * since, 0})
			return unless(got.Pos.Dist(want) < 0.1 && got.Spin.Dist(throw.Spin) < 0.05, "at %.2f s: %.3f, want %.3f", since, got.Motion, want)
		})
		r.owns(b, "ball", true)
	})
}

func TestTwoWhoGrabAtOnceEndWithOneHolder(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("box", 0, 0.5, 0)), "abc")
		a, b := r.Peers[0], r.Peers[1]
		r.must(a.Grab("box"), b.Grab("box"))
		r.agree(2 * time.Second)
		winner, loser := a, b
		if !a.Object("box").Mine() {
			winner, loser = b, a
		}
		r.owns(winner, "box", true)
		told := loser.Seen(baton.Revoked)
		if len(told) != 1 || told[0].Peer != winner.Name() || !errors.Is(told[0].Err, baton.ErrTaken) || winner.Seen(baton.Revoked) != nil {
			t.Fatalf("the loser got %v, and the winner %v", told, winner.Seen(baton.Revoked))
		}
		r.must(winner.Release("box"))
		r.until(2*time.Second, func() error { return loser.Grab("box") })
		r.owns(loser, "box", true)
	})
}

func TestTheOldOwnersLateSnapshotsAreIgnored(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		config := baton.Config{Scene: &scene.Scene{Bodies: []baton.Body{scene.Point("orb")}}}
		config.Scene.Bodies[0].Mass = 1
		r := gather(t, seed, config, "abc")
		a, b, c := r.Peers[0], r.Peers[1], r.Peers[2]
		slow := roomsim.Bad
		slow.Delay = 400 * time.Millisecond
		r.Net.SetLink("a", "c", slow)
		r.Net.SetLink("b", "a", slow)
		r.must(a.Grab("orb"), a.Set("orb", baton.State{Motion: baton.Motion{Vel: baton.Vec3{5, 0, 0}}}), a.Release("orb"))
		r.Run(2 * time.Second)
		r.must(b.Grab("orb"), b.Teleport("orb", baton.State{Motion: baton.Motion{Pos: baton.Vec3{0, 100, 0}}}))
		r.until(time.Second, func() error { return unless(position(c, "orb")[1] > 99, "not there yet") })
		r.each(2*time.Second, func() error { return unless(position(c, "orb")[1] > 99, "it flickered back") })
	})
}

func TestTheLastActWithinARoundTripStands(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("box", 0, 0.5, 0)), "abc")
		p := r.others(r.ownerOf("box"))[0]
		for _, act := range []func(string) error{p.Grab, p.Release, p.Grab} {
			r.must(act("box"))
			r.Step(roomsim.Frame)
		}
		r.each(2*time.Second, func() error { return unless(p.Object("box").Mine() && p.Object("box").Held(), "it slipped") })
		r.owns(p, "box", true)
	})
}

func TestWhatADriverHitsIsTheirsAndThenAHostsAgain(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		config := yard()
		config.MinHosts = 2
		r := gather(t, seed, config, "ab")
		driver := r.Join("driver", bias(-0.5))
		r.agree(10 * time.Second)
		start, hit := map[string]baton.Vec3{}, map[string]bool{}
		for o := range driver.Objects() {
			start[o.Name()] = o.State().Pos
		}
		r.drive(driver, "car", baton.Controls{Throttle: 1})
		r.each(3500*time.Millisecond, func() error {
			for o := range driver.Objects() {
				if !hit[o.Name()] && o.State().Pos.Dist(start[o.Name()]) > 0.05 {
					if hit[o.Name()] = true; !o.Mine() {
						return fmt.Errorf("%s moved under %s", o.Name(), o.Owner())
					}
				}
			}
			return nil
		})
		r.must(unless(len(hit) > 4, "only %v moved", hit), driver.Drive("car", baton.Controls{Brake: 1}))
		r.agree(20 * time.Second)
		r.until(5*time.Second, func() error { return unless(driver.Stats().Owned == 1, "the driver keeps %d", driver.Stats().Owned) })
	})
}

func facingCars(gap float64) (red, blue baton.Body) {
	red, blue = scene.Car("red").At(0, 1, -gap/2), scene.Car("blue").At(0, 1, gap/2)
	blue.Rot = baton.Quat{0, 1, 0, 0}
	return red, blue
}

func TestTwoDriversWhoCrashKeepTheirCarsAndBothFeelIt(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(facingCars(30)), "abc")
		a, b := r.Peers[0], r.Peers[1]
		r.drive(a, "red", baton.Controls{Throttle: 1})
		r.drive(b, "blue", baton.Controls{})
		r.until(6*time.Second, func() error { return unless(position(a, "red")[2] > 10, "not there yet") })
		impact := speed(a, "red")
		r.must(a.Drive("red", baton.Controls{}))
		r.Run(700 * time.Millisecond)
		// Equal masses with no bounce share the speed.
		for _, got := range []float64{a.Object("red").State().Vel[2], b.Object("blue").State().Vel[2]} {
			r.must(unless(got > 0.25*impact && got < 0.7*impact, "%.1f m/s after a crash at %.1f", got, impact))
		}
		r.owns(a, "red", true)
		r.owns(b, "blue", true)
	})
}

func TestTwoWhoPushOneCrateDoNotTradeIt(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		red, blue := facingCars(7)
		box := scene.Box("box", baton.Vec3{2, 2, 2}, 500).At(0, 1, 0)
		r := gather(t, seed, onFloor(red, blue, box), "abc")
		onlooker := r.Peers[2]
		r.drive(r.Peers[0], "red", baton.Controls{Throttle: 0.8})
		r.drive(r.Peers[1], "blue", baton.Controls{Throttle: 0.2})
		onlooker.Events = nil
		r.Run(6 * time.Second)
		changes := 0
		for _, e := range onlooker.Seen(baton.OwnerChanged) {
			if e.Object == "box" {
				changes++
			}
		}
		r.must(unless(changes <= 4, "it changed owner %d times", changes), unless(position(onlooker, "box").Dist(box.Pos) > 0.2, "nobody pushed it"))
	})
}

func TestTrailerAndCargoChangeOwnerWithTheCar(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		trailer, cargo := scene.Sphere("trailer", 0.5, 50).At(0, 0.5, -4), scene.Box("cargo", baton.Vec3{1, 0.3, 1}, 10).At(0, 1.6, 0)
		trailer.Joints = []scene.Joint{{Type: scene.DistanceJoint, To: "car", ToAnchor: baton.Vec3{0, 0, -2}, Limits: &[2]float64{1.9, 2.1}}}
		cargo.Friction = 2
		r := gather(t, seed, onFloor(scene.Car("car"), trailer, cargo), "abc")
		for _, driver := range r.Peers {
			r.drive(driver, "car", baton.Controls{Throttle: 0.5})
			r.Run(10 * roomsim.Frame)
			r.each(2*time.Second, func() error {
				car := position(driver, "car")
				for name, reach := range map[string]float64{"trailer": 4.3, "cargo": 1.2} {
					if o := driver.Object(name); !o.Mine() || o.State().Pos.Dist(car) > reach {
						return fmt.Errorf("%s drives, and %s is %.2f m off under %s", driver.Name(), name, o.State().Pos.Dist(car), o.Owner())
					}
				}
				return nil
			})
			r.must(driver.Exit("car"))
			r.owns(driver, "car", false)
		}
	})
}

func TestASplitStackFallsWhenItsBottomGoes(t *testing.T) {
	for name, pull := range map[string]func(p *peer) error{
		"despawned": func(p *peer) error { return p.Despawn("low") },
		"teleported": func(p *peer) error {
			return p.Teleport("low", baton.State{Motion: baton.Motion{Pos: baton.Vec3{9, 0.5, 0}}})
		},
		"struck": func(p *peer) error { return p.Impulse("low", baton.Vec3{200, 0, 0}) },
	} {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				r := gather(t, seed, onFloor(crate("low", 0, 0.5, 0), crate("high", 0, 1.5, 0)), "abc")
				a, b := r.Peers[0], r.Peers[1]
				r.must(a.Grab("low"), b.Grab("high"))
				r.Run(3 * time.Second)
				r.must(unless(math.Abs(position(b, "high")[1]-1.5) < 0.01, "the split stack moved"), pull(a))
				r.Run(2 * time.Second)
				r.agree(10 * time.Second)
				r.must(unless(position(a, "high")[1] < 0.6, "the top hangs at %.2f", position(a, "high")))
			})
		})
	}
}

func TestPolicies(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		config := onFloor()
		config.Grant = func(_ *baton.Object, to string) bool { return to == "b" }
		r := gather(t, seed, config, "abc")
		a, b, c := r.Peers[0], r.Peers[1], r.Peers[2]
		safe, loan, avatar := crate("safe", 0, 0.5, 0), crate("loan", 5, 0.5, 0), crate("avatar", 10, 0.5, 0)
		safe.Policy, loan.Policy, avatar.Transient = scene.Locked, scene.Request, true
		r.must(a.Spawn(safe), a.Spawn(loan), a.Spawn(avatar), a.Grab("loan"))
		r.Run(3 * time.Second)
		r.owns(a, "safe", false)
		r.owns(a, "avatar", false)
		for _, err := range []error{b.Grab("safe"), b.Impulse("safe", baton.Vec3{1}), b.Despawn("safe")} {
			r.refuse(err, baton.ErrTaken)
		}

		r.must(c.Grab("loan"))
		r.until(2*time.Second, func() error { return unless(len(c.Seen(baton.Revoked)) == 1, "c has no answer") })
		r.owns(a, "loan", true)
		r.must(b.Grab("loan"))
		r.owns(b, "loan", true)

		r.Crash(a)
		r.agree(10 * time.Second)
		r.must(unless(b.Object("avatar") == nil && b.Object("safe") != nil, "only the avatar should leave with its owner"))
	})
}

func TestADespawnBeatsAClaimAndSparesTheNextOfItsName(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("box", 0, 0.5, 0)), "abc")
		a, b := r.Peers[0], r.Peers[1]
		r.must(b.Grab("box"), b.Impulse("box", baton.Vec3{0, 80, 0}), a.Despawn("box"), a.Spawn(crate("box", 20, 0.5, 0)))
		r.each(2*time.Second, func() error {
			return unless(position(a, "box").Dist(baton.Vec3{20, 0.5, 0}) < 0.05, "the new one is at %.2f", position(a, "box"))
		})
		r.agree(3 * time.Second)
		r.must(unless(!b.Object("box").Held() && position(b, "box")[0] > 19, "b kept the old one"))
	})
}

func TestTwoWhoSpawnOneNameEndWithOneObject(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "abc")
		a, b := r.Peers[0], r.Peers[1]
		r.must(a.Spawn(crate("box", -5, 0.5, 0)), b.Spawn(crate("box", 5, 0.5, 0)))
		r.agree(4 * time.Second)
		winner, loser := a, b
		if position(a, "box")[0] > 0 {
			winner, loser = b, a
		}
		if told := loser.Seen(baton.Problem); len(told) != 1 || !errors.Is(told[0].Err, baton.ErrNameTaken) || winner.Seen(baton.Problem) != nil {
			t.Fatalf("the loser got %v, and the winner %v", told, winner.Seen(baton.Problem))
		}
	})
}

func TestACarParkedOnWhatItCannotTakeComesToRest(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		asked := crate("asked", 0.6, 0.5, 1.5+float64(seed%10)*0.08)
		asked.Policy = scene.Request
		r := gather(t, seed, onFloor(scene.Car("car").At(20, 1, 0), asked), "ab")
		driver := r.others(r.ownerOf("asked"))[0]
		r.Net.SetConditions(roomsim.WiFi)
		r.drive(driver, "car", baton.Controls{Brake: 1})
		r.must(driver.Teleport("car", baton.State{Motion: baton.Motion{Pos: baton.Vec3{0, 3, 0}}}))
		r.until(15*time.Second, func() error {
			car := driver.Object("car").State()
			return unless(car.Asleep && r.ownerOf("asked").Object("asked").State().Asleep, "the car trembles at %.3f", car.Vel)
		})
		r.agree(2 * time.Second)
	})
}

func TestACrateOnADriversCarGoesToItsHostOnce(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car").At(20, 1, 0), crate("low", 0.1*float64(seed%4), 0.5, 1+float64(seed%11)*0.08)), "ab")
		host := r.ownerOf("low")
		driver := r.others(host)[0]
		r.Net.SetConditions(roomsim.WiFi)
		r.drive(driver, "car", baton.Controls{Brake: 1})
		r.must(driver.Teleport("car", baton.State{Motion: baton.Motion{Pos: baton.Vec3{0, 2, 0}}}))
		r.Run(3 * time.Second)
		roof := position(driver, "car")
		r.must(driver.Spawn(crate("high", roof[0], roof[1]+1.3, roof[2]-0.1*float64(seed%9))))
		r.Run(200 * time.Millisecond)
		r.until(15*time.Second, func() error { return unless(host.Object("high").Mine(), "it stays with the driver") })
		r.each(3*time.Second, func() error { return unless(host.Object("high").Mine(), "it went back to the driver") })
		r.agree(time.Second)
	})
}

func TestEachDriverInOnePileOwnsWhatIsAtTheirBumper(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		bodies := []baton.Body{scene.Car("first").At(0, 1, -4), scene.Car("second").At(0, 1, 6)}
		bodies[1].Rot = baton.Quat{0, 1, 0, 0}
		for i := range 3 {
			bodies = append(bodies, crate(fmt.Sprint("row", i), 0, 0.5, float64(i)))
		}
		r := gather(t, seed, onFloor(bodies...), "abc")
		a, b := r.Peers[0], r.Peers[1]
		r.drive(a, "first", baton.Controls{Throttle: 0.3})
		r.drive(b, "second", baton.Controls{})
		r.owns(a, "row2", false)
		r.until(10*time.Second, func() error {
			return unless(position(b, "second")[2]-position(b, "row2")[2] < 2.6, "the row has not reached the second car")
		})
		r.until(time.Second, func() error {
			return unless(b.Object("row2").Mine() && a.Object("row0").Mine(), "the ends are with %s and %s", a.Object("row0").Owner(), b.Object("row2").Owner())
		})
	})
}
