package roomtest_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/transport"
)

func TestALateJoinerGetsThePresent(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, yard(), "abc")
		a := r.Peers[0]
		r.must(a.Despawn("wall11"), a.Spawn(crate("extra", -40, 2, 0)), a.Impulse("spare", baton.Vec3{60, 0, 0}))
		r.Run(time.Second)
		r.agree(10 * time.Second)
		for _, late := range []*peer{r.Join("d", withoutScene), r.Join("e")} {
			r.until(3*time.Second, func() error { return unless(late.Ready(), "not ready") })
			r.must(unless(late.Object("wall11") == nil && late.Object("extra") != nil, "it has the starting world"),
				unless(position(late, "spare").Dist(position(a, "spare")) < 0.004, "the crate is where the scene began"))
		}
		r.agree(5 * time.Second)
	})
}

func TestTheFirstSceneCountsWheneverItComes(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, baton.Config{TickRate: 50}, "ab")
		r.Config.TickRate = 0
		r.Config.Scene = &scene.Scene{Gravity: &baton.Vec3{}, Bodies: []baton.Body{crate("orb", 0, 5, 0)}}
		c := r.Join("c")
		r.Run(5 * time.Second)
		r.must(r.Peers[0].Grab("orb"), r.Peers[0].Impulse("orb", baton.Vec3{}))
		r.Config.Scene = yard().Scene
		d := r.Join("d")
		r.Run(3 * time.Second)
		r.agree(5 * time.Second)
		r.must(unless(c.TickRate() == 50 && position(d, "orb")[1] > 4.99, "the room's rules or the scene's gravity did not reach all"),
			unless(d.Object("car") == nil && len(d.Seen(baton.Problem)) == 1, "the second scene should be refused, and say so"))
	})
}

func TestARunningRoomWinsOverANewcomersOwn(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, yard(), "ab")
		a := r.Peers[0]
		r.must(a.Despawn("wall11"), a.Impulse("spare", baton.Vec3{0, 0, 60}))
		r.Run(10 * time.Second)
		before := position(a, "spare")
		r.Net.Cut("c", "a")
		r.Net.Cut("c", "b")
		c := r.Join("c", func(c *baton.Config) { c.TickRate = 50 })
		r.until(10*time.Second, func() error { return unless(c.Ready(), "not ready") })
		r.must(c.Grab("spare"), c.Spawn(crate("extra", -40, 0.5, 0)))
		r.Run(time.Second)
		r.Net.HealAll()
		r.agree(5 * time.Second)
		r.must(unless(c.Object("wall11") == nil && position(c, "spare").Dist(before) < 0.01, "the newcomer's scene won"),
			unless(a.Object("extra") != nil, "what it spawned is lost"),
			unless((c.Time()-a.Time()).Abs() < 100*time.Millisecond, "its time is %v, not %v", c.Time(), a.Time()))
	})
}

func TestAPeerThatFoundedAnEmptyRoomGetsTheFloorBeforeWhatStandsOnIt(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, yard(), "ab")
		r.Net.Cut("c", "a")
		r.Net.Cut("c", "b")
		c := r.Join("c", withoutScene)
		r.until(10*time.Second, func() error { return unless(c.Ready(), "not ready") })
		r.Net.HealAll()
		r.until(5*time.Second, func() error { return unless(c.Object("car") != nil, "the car has not come") })
		r.must(unless(c.Object("floor") != nil, "the car came without the floor"))
		r.agree(5 * time.Second)
	})
}

func TestNewcomersWhoseFounderDiedFoundTheRoom(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := room{roomsim.New(seed, yard()), t}
		founder := r.Join("a")
		founder.Frozen = true
		b := r.Join("b")
		r.Join("c")
		r.Run(time.Second)
		r.Crash(founder)
		r.agree(20 * time.Second)
		r.must(unless(b.Object("car") != nil, "there is no world"))
	})
}

func TestMessagesComeOnceAndInOrder(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, baton.Config{}, "abc")
		a, b, c := r.Peers[0], r.Peers[1], r.Peers[2]
		var want, got []string
		for i := range 100 {
			want = append(want, fmt.Sprint(i, strings.Repeat(".", i%10/9*3000)))
			r.must(a.Send("b", []byte(want[i])))
			r.Step(roomsim.Frame)
		}
		r.must(a.Send("", []byte("bye")))
		r.until(10*time.Second, func() error {
			return unless(len(b.Seen(baton.Message)) > 100, "%d have come", len(b.Seen(baton.Message)))
		})
		for _, e := range b.Seen(baton.Message) {
			got = append(got, string(e.Data))
		}
		r.must(unless(slices.Equal(got, append(want, "bye")), "b got %d messages of 101, or out of order", len(got)),
			unless(len(c.Seen(baton.Message)) == 1, "c got b's messages"))

		var err error
		for i := 0; i < 100 && err == nil; i++ {
			err = a.Send("b", make([]byte, baton.MaxMessage))
		}
		r.refuse(err, baton.ErrBusy)
	})
}

func TestAPeerOfAnotherVersionIsRefusedClearly(t *testing.T) {
	r := gather(t, 1, yard(), "a")
	r.Net.Intercept(func(_, _ transport.Peer, datagram []byte) []byte {
		if longHeader := datagram[0]&0x80 != 0; longHeader {
			datagram[1]++
		}
		return datagram
	})
	b := r.Join("b")
	r.Run(10 * time.Second)
	r.must(unless(!b.Ready() && b.Err() != nil && strings.Contains(b.Err().Error(), "version"), "the newcomer has %v", b.Err()),
		unless(len(r.Peers[0].Seen(baton.Problem)) == 1, "the room was not told once"))
}

func scattered(n int) baton.Config {
	var crates []baton.Body
	for i := range n {
		crates = append(crates, crate(fmt.Sprint("crate", i), float64(i%20)*190-1800, 0.5, float64(i/20)*190-1000))
	}
	return onFloor(crates...)
}

func owners(p *peer) map[string]string {
	owners := map[string]string{}
	for o := range p.Objects() {
		if !o.Static() {
			owners[o.Name()] = o.Owner()
		}
	}
	return owners
}

func TestTheFittestHostSteadilyAndADeadOneMovesOnlyItsShare(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := room{roomsim.New(seed, scattered(200)), t}
		r.Net.SetConditions(roomsim.WiFi)
		for i, name := range "abcdefg" {
			r.Join(string(name), bias(float64(min(i/2, 1))*0.3))
			r.Run(time.Second)
		}
		r.Run(5 * time.Second)
		a := r.Peers[0]
		before, shares := owners(a), map[string]int{}
		for _, owner := range before {
			shares[owner]++
		}
		r.must(unless(strings.Join(a.Hosts(), "") == "cdefg" && len(shares) == 5, "hosts %v own %v", a.Hosts(), shares),
			unless(slices.Max(slices.Collect(maps.Values(shares))) <= 65, "uneven shares: %v", shares))
		a.Events = nil
		r.Run(20 * time.Second)
		r.must(unless(a.Seen(baton.OwnerChanged) == nil, "owners change in a quiet room"))

		r.Crash(r.Peer("g"))
		r.Run(6 * time.Second)
		r.agree(time.Second)
		for name, owner := range owners(a) {
			r.must(unless(owner == before[name] || before[name] == "g" || owner < "c", "%s went from %s to %s", name, before[name], owner))
		}
		r.must(unless(len(a.Hosts()) == 5, "hosts are %v", a.Hosts()))
	})
}

func TestAnOverloadedHostSheds(t *testing.T) {
	r := gather(t, 1, scattered(200), "ab")
	var spent, perReading time.Duration
	c := r.Join("c", func(c *baton.Config) {
		c.Stopwatch = func() time.Time { spent += perReading; return time.Time{}.Add(spent) }
	})
	r.Run(5 * time.Second)
	before := c.Stats().Owned
	perReading = 15 * time.Millisecond
	r.Run(15 * time.Second)
	busy := c.Stats().Owned
	perReading = 0
	r.Run(40 * time.Second)
	r.must(unless(before > 40 && busy < before/3 && c.Stats().Owned == before, "it owned %d, %d and %d", before, busy, c.Stats().Owned))
}

func TestACrowdedYardIsSharedAmongTheHosts(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		var bodies []baton.Body
		for i := range 400 {
			b := crate(fmt.Sprint("c", i), float64(i%20)*3-28.5, 0.5, float64(i/20)*3-28.5)
			b.Asleep = true
			bodies = append(bodies, b)
		}
		r := gather(t, seed, onFloor(bodies...), "abcde")
		var owned []int
		for _, p := range r.Peers {
			owned = append(owned, p.Stats().Owned)
		}
		for _, n := range owned {
			r.must(unless(n < 200, "owned %v", owned))
		}
	})
}
