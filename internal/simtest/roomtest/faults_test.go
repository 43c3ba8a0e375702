package roomtest_test

import (
	"math"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

// rollBall sets a ball rolling at 4 m/s, and returns its owner and a check that it rolls on.
func rollBall(r room) (owner *peer, onCourse func() error) {
	ball := scene.Sphere("ball", 0.5, 1).At(-100, 0.5, 40)
	ball.Vel, ball.Spin, owner = baton.Vec3{4, 0, 0}, baton.Vec3{0, 0, -8}, r.Peers[0]
	r.must(owner.Spawn(ball))
	start := owner.Time()
	r.Run(2 * time.Second)
	return owner, func() error {
		for _, p := range r.others(owner) {
			if off := math.Abs(position(p, "ball")[0] + 100 - 4*(p.Time()-start).Seconds()); off > 0.5 {
				return unless(false, "on %s the ball is %.2f m off course", p.Name(), off)
			}
		}
		return nil
	}
}

func (r room) adopted(object string, from *peer, limit time.Duration) {
	r.t.Helper()
	r.until(limit, func() error {
		for _, p := range r.others(from) {
			if p.Object(object).Mine() {
				return nil
			}
		}
		return unless(false, "nobody has adopted %s", object)
	})
}

func TestAHostCarriesOnWhenTheOwnerGoes(t *testing.T) {
	for name, c := range map[string]struct {
		end    func(room, *peer)
		within time.Duration
	}{
		"crash": {func(r room, p *peer) { r.Crash(p) }, time.Second},
		"quit":  {func(r room, p *peer) { r.Quit(p) }, 400 * time.Millisecond},
		"close": {func(r room, p *peer) { r.must(p.Close()); r.Crash(p) }, 400 * time.Millisecond},
		"away":  {func(_ room, p *peer) { p.SetAway(true) }, 400 * time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				r := gather(t, seed, onFloor(), "abcd")
				owner, onCourse := rollBall(r)
				c.end(r, owner)
				r.adopted("ball", owner, c.within)
				r.each(3*time.Second, onCourse)
			})
		})
	}
}

func TestAPausedOwnerIsReplacedAndDragsNothingBack(t *testing.T) {
	for _, names := range []string{"ab", "abcd"} {
		t.Run(names, func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				r := gather(t, seed, onFloor(scene.Car("car")), names)
				owner, onCourse := rollBall(r)
				r.drive(owner, "car", baton.Controls{Throttle: 1})
				r.Run(time.Second)
				owner.Frozen = true
				r.adopted("ball", owner, time.Second)
				r.adopted("car", owner, time.Second)
				r.each(2*time.Second, onCourse)
				owner.Frozen = false
				r.each(3*time.Second, onCourse)
				r.must(unless(len(owner.Seen(baton.Revoked)) == 1, "the driver was not told"),
					unless(position(owner, "ball").Dist(position(r.Peers[1], "ball")) < 0.2, "the sleeper keeps its own ball"))
			})
		})
	}
}

func TestATabThatKeepsPausingGivesUpItsSeat(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car")), "abc")
		tab := r.Peers[0]
		r.drive(tab, "car", baton.Controls{Throttle: 1})
		for range 6 {
			tab.Frozen = true
			r.Run(time.Second)
			tab.Frozen = false
			r.Step(roomsim.Frame)
		}
		r.must(unless(r.Peers[1].Object("car").Owner() != "a", "a game at one frame a second still drives"))
		r.agree(20 * time.Second)
	})
}

func TestAnObjectSurvivesItsNewOwnerLeavingMidHandoff(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("box", 0, 0.5, 0)), "abcd")
		others := r.others(r.ownerOf("box"))
		taker := others[0]
		// Only one bystander gets the claim.
		r.Net.Cut(taker.Name(), r.ownerOf("box").Name())
		r.Net.Cut(taker.Name(), others[1].Name())
		r.must(taker.Grab("box"))
		r.until(time.Second, func() error { return unless(others[2].Object("box").Held(), "no claim yet") })
		r.Crash(taker)
		r.agree(10 * time.Second)
		r.must(unless(!others[1].Object("box").Held(), "the dead hold it"))
	})
}

func TestADriverWhomOnePeerCannotHearKeepsEverything(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car")), "abc")
		a := r.Peers[0]
		r.Net.SetConditions(roomsim.WiFi)
		rollBall(r)
		r.drive(a, "car", baton.Controls{Throttle: 1})
		for _, deaf := range []string{"b", "c"} {
			r.Net.Cut("a", deaf)
			r.each(4*time.Second, func() error {
				return unless(r.Peer(deaf).Object("ball").Owner() == "a" && a.Object("car").Held(), "%s took a for dead", deaf)
			})
			r.Net.HealAll()
			r.Run(2 * time.Second)
		}
	})
}

func TestASplitRoomAgreesAgain(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, yard(), "abcd")
		a, c := r.Peers[0], r.Peers[2]
		r.must(c.Enter("car"))
		r.owns(c, "car", true)
		r.Net.Partition("a", "b")
		r.must(a.Grab("spare"), a.Impulse("spare", baton.Vec3{0, 0, 60}), c.Grab("spare"), c.Impulse("spare", baton.Vec3{0, 0, -60}))
		r.must(a.Despawn("wall11"), c.Impulse("wall11", baton.Vec3{0, 0, 50}), c.Spawn(crate("extra", -40, 0.5, 0)))
		r.Run(12 * time.Second)
		r.Net.HealAll()
		r.agree(5 * time.Second)
		r.owns(c, "car", true)
		r.must(unless(a.Object("extra") != nil && c.Object("wall11") == nil, "the spawn and the despawn should both stand"),
			unless(a.Object("spare").Held(), "nobody holds the crate"))
	})
}

func TestAPeerThatWasAloneDoesNotOverwriteTheRoom(t *testing.T) {
	for _, away := range []time.Duration{3 * time.Second, 12 * time.Second} {
		t.Run(away.String(), func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				r := gather(t, seed, yard(), "abcd")
				a, d := r.Peers[0], r.Peers[3]
				r.Net.Isolate("d")
				r.must(a.Impulse("spare", baton.Vec3{0, 0, 30}), d.Grab("spare"))
				r.drive(d, "car", baton.Controls{Throttle: 1})
				for range away / time.Second {
					r.must(d.Impulse("spare", baton.Vec3{0, 0, -30}))
					r.Run(time.Second)
				}
				before := map[string]baton.Vec3{}
				for o := range a.Objects() {
					before[o.Name()] = o.State().Pos
				}
				r.Net.HealAll()
				r.agree(5 * time.Second)
				for name, pos := range before {
					r.must(unless(position(d, name).Dist(pos) < 0.01, "%s moved from %.3f to %.3f", name, pos, position(d, name)))
				}
			})
		})
	}
}

func TestTwoPeersKeepTheirOwnThroughAnOutage(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("red"), scene.Car("blue").At(9, 1, 0)), "ab")
		a, b := r.Peers[0], r.Peers[1]
		r.drive(a, "red", baton.Controls{Throttle: 1})
		r.drive(b, "blue", baton.Controls{Throttle: 1})
		r.Run(time.Second)
		r.Net.Cut("a", "b")
		r.must(a.Send("b", []byte("still there?")))
		r.Run(3 * time.Second)
		r.Net.HealAll()
		r.owns(a, "red", true)
		r.owns(b, "blue", true)
		r.Run(time.Second)
		r.must(unless(len(a.Seen(baton.Revoked))+len(b.Seen(baton.Revoked)) == 0, "somebody lost their seat"),
			unless(len(b.Seen(baton.Message)) == 1, "the message did not come once"))
	})
}

func TestAPeerThatRestartsIsWelcome(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, yard(), "abc")
		r.must(r.Peers[0].Enter("car"), r.Peers[0].Despawn("spare"))
		r.Run(time.Second)
		r.Crash(r.Peers[0])
		a := r.Join("a")
		r.agree(6 * time.Second)
		r.must(unless(a.Object("spare") == nil, "its scene brought the crate back"), a.Enter("car"))
		r.owns(a, "car", true)
	})
}

func TestAFarObjectSurvivesItsOwnerWhereItWas(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("box", 1500, 0.5, 0)), "abc")
		a := r.Peers[0]
		r.must(a.Grab("box"), r.Peers[1].Focus(baton.Vec3{}), r.Peers[2].Focus(baton.Vec3{}))
		r.Run(2 * time.Second)
		r.must(a.Impulse("box", baton.Vec3{80, 0, 0}))
		r.Run(4 * time.Second)
		last := position(a, "box")
		r.Crash(a)
		r.agree(10 * time.Second)
		got := position(r.ownerOf("box"), "box")
		r.must(unless(last[0] > 1502 && got.Dist(last) < 0.01, "it was at %.2f, and is at %.2f", last, got))
	})
}

func TestALonelyPeerYieldsToTheLastOfTheRoom(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("box", 0, 0.5, 0)), "abc")
		a, b, c := r.Peers[0], r.Peers[1], r.Peers[2]
		r.Net.Isolate("c")
		r.Run(2 * time.Second)
		r.must(c.Grab("box"), c.Impulse("box", baton.Vec3{-60, 0, 0}), c.Release("box"), a.Impulse("box", baton.Vec3{60, 0, 0}))
		r.Run(6 * time.Second)
		r.Quit(b)
		r.Run(2 * time.Second)
		before := position(a, "box")
		r.Net.HealAll()
		r.agree(8 * time.Second)
		r.must(unless(position(a, "box").Dist(before) < 0.01, "from %.1f to %.1f", before, position(a, "box")))
	})
}
