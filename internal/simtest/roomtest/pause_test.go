package roomtest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

func TestOldPausesDoNotCostTheSeat(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car")), "ab")
		a := r.Peers[0]
		r.Crash(r.Peers[1])
		r.Run(10 * time.Second)
		for range 2 {
			pause(r, a, time.Second)
			r.Run(20 * time.Second)
		}
		r.drive(a, "car", baton.Controls{Throttle: 0.3})
		r.Run(5 * time.Second)
		r.Net.SetConditions(roomsim.WiFi)
		r.Join("c")
		r.Run(6 * time.Second)
		r.must(unless(a.Object("car").Held(), "driver thrown out: %v", a.Seen(baton.Revoked)))
	})
}

func TestAFrozenPeerDoesNotBlockBroadcasts(t *testing.T) {
	r := gather(t, 1, onFloor(), "abc")
	r.Net.SetConditions(roomsim.Good)
	a, b := r.Peers[0], r.Peers[1]
	r.Peers[2].Frozen = true
	const sent = 60 * 60 // far more than a link may queue
	for i := range sent {
		r.must(a.Send("", fmt.Appendf(nil, "%200d", i)))
		r.Step(roomsim.Frame)
	}
	r.Run(time.Second)
	got := b.Seen(baton.Message)
	r.must(unless(len(got) == sent, "%d of %d messages arrived", len(got), sent))
	for i, e := range got {
		r.must(unless(string(e.Data) == fmt.Sprintf("%200d", i), "message %d is %q", i, e.Data))
	}
}

func TestAHostWithTooFewFramesIsReplaced(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		ball := scene.Sphere("ball", 0.5, 1).At(-20, 0.5, 0)
		ball.Vel, ball.Spin = baton.Vec3{1, 0, 0}, baton.Vec3{0, 0, -2}
		r := room{roomsim.New(seed, onFloor(ball)), t}
		for _, name := range []string{"a", "b", "c"} {
			r.Join(name)
			r.Run(100 * time.Millisecond)
		}
		r.Run(6 * time.Second)
		r.Net.SetConditions(roomsim.WiFi)
		slow := r.ownerOf("ball")
		p := r.others(slow)[0]
		start, j, back := position(p, "ball")[0], jolts{}, 0
		for i := range 20 * 60 {
			slow.Frozen = i%15 != 0 // 4 frames a second
			r.Step(roomsim.Frame)
			if j.add(p.Object("ball"))[0] < -1e-4 {
				back++
			}
		}
		went := position(p, "ball")[0] - start
		r.must(unless(went > 18 && back == 0, "went %.1f m in 20 s at %.2f m/s, %d frames backwards; owner %s (slow: %s), hosts %v", went, speed(p, "ball"), back, p.Object("ball").Owner(), slow.Name(), p.Hosts()))
	})
}

func TestAPeerThatStaysFrozenLeavesWithItsAvatarAndComesBack(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "abc")
		a, b := r.Peers[0], r.Peers[1]
		avatar := crate("avatar", 0, 0.5, 0)
		avatar.Policy, avatar.Transient = scene.Locked, true
		r.must(a.Spawn(avatar))
		r.Run(time.Second)
		a.Frozen = true
		r.Run(20 * time.Second)
		r.must(b.Spawn(crate("news", 5, 0.5, 0)),
			unless(b.Object("avatar") == nil && len(b.Seen(baton.Left)) == 1, "avatar %v, events %v", b.Object("avatar") != nil, b.Seen(baton.Left)))
		r.refuse(b.Send("a", nil), baton.ErrUnknown)
		r.Run(20 * time.Second)
		a.Frozen = false
		r.agree(5 * time.Second)
		r.must(unless(b.Object("avatar") != nil && a.Object("news") != nil, "the avatar or the news is missing"))
	})
}
