package roomtest_test

import (
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

func TestALockOutlastsItsOwnersPause(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "abc")
		a := r.Peers[0]
		safe := crate("safe", 0, 0.5, 0)
		safe.Policy = scene.Locked
		r.must(a.Spawn(safe))
		r.Run(time.Second)
		pause(r, a, 2*time.Second)
		r.Run(10 * time.Second)
		if o := r.ownerOf("safe"); o != a {
			t.Fatalf("owner %s; spawner's Grab: %v; owner's Grab: %v; Left %d, Revoked %d", o.Name(), a.Grab("safe"), o.Grab("safe"), len(o.Seen(baton.Left)), len(a.Seen(baton.Revoked)))
		}
		r.must(unless(a.Grab("safe") == nil, "cannot grab"))
	})
}

func TestReleaseCancelsARequest(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		box := crate("box", 0, 0.5, 0)
		box.Policy = scene.Request
		config, asked := onFloor(box), 0
		config.Grant = func(*baton.Object, string) bool { asked++; return true }
		r := gather(t, seed, config, "abc")
		p := r.others(r.ownerOf("box"))[0]
		r.must(p.Grab("box"))
		r.Step(roomsim.Frame)
		r.must(p.Release("box"))
		r.Run(5 * time.Second)
		r.must(unless(asked == 1, "the owner was asked %d times", asked), unless(!p.Object("box").Held(), "still held after Release"))

		r.must(p.Grab("box"))
		r.owns(p, "box", true)
	})
}

func TestARequestOutlivesTheOwnerWhoWasAsked(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		box := crate("box", 0, 0.5, 0)
		box.Policy = scene.Request
		r := gather(t, seed, onFloor(box), "abcd")
		owner := r.ownerOf("box")
		askers := r.others(owner)
		r.Crash(owner)
		p := askers[0]
		r.must(p.Grab("box"))
		r.owns(p, "box", true)
		r.Run(10 * time.Second)
		r.must(unless(p.Object("box").Held() && p.Seen(baton.Revoked) == nil, "it lost the box again: %v", p.Seen(baton.Revoked)))
	})
}

func TestAPeerThatRestartsSpawnsItsAvatarAgain(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "abc")
		avatar := crate("avatar", 0, 0.5, 0)
		avatar.Policy, avatar.Transient = scene.Locked, true
		r.must(r.Peers[0].Spawn(avatar))
		r.Run(time.Second)
		r.Crash(r.Peers[0])
		a := r.Join("a")
		r.until(10*time.Second, func() error { return unless(a.Ready(), "not ready") })
		r.must(a.Spawn(avatar))
		r.agree(10 * time.Second)
		r.owns(a, "avatar", false)
	})
}

func TestARestartedPeerSpawnsItsLockedObjectAnew(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "abc")
		safe := crate("safe", 0, 0.5, 0)
		safe.Policy = scene.Locked
		r.must(r.Peer("c").Spawn(safe))
		r.Run(time.Second)
		r.Crash(r.Peer("c"))
		again := r.Join("c")
		r.agree(10 * time.Second)
		r.refuse(again.Grab("safe"), baton.ErrTaken)
		r.must(again.Despawn("safe"), again.Spawn(safe))
		r.agree(5 * time.Second)
		r.owns(again, "safe", false)
	})
}
