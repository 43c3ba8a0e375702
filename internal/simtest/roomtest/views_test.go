package roomtest_test

import (
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

// Honest peers can have different views for a while. None of that may last, or count as cheating.

func (r room) nobodyIsAccused() {
	r.t.Helper()
	for _, p := range r.Peers {
		for _, e := range p.Seen(baton.Violation) {
			r.t.Fatalf("%s accuses %s: %v", p.Name(), e.Peer, e.Evidence)
		}
	}
}

// deck is a platform, with its top 3 m up.
func deck() baton.Body {
	body := scene.Box("deck", baton.Vec3{4, 1, 4}, 1).At(0, 2.5, 0)
	body.Kinematic, body.Policy = true, scene.Locked
	return body
}

func cargo() baton.Body {
	body := crate("cargo", 0, 3.5, 0)
	body.Policy = scene.Locked
	return body
}

func TestRidingAStaleCopyIsNoViolation(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, ruled(onFloor(), strict), "abc")
		a, b := r.Peer("a"), r.Peer("b")
		r.Net.SetConditions(roomsim.Good)
		r.must(b.Spawn(deck()))
		r.Run(time.Second)
		r.must(a.Spawn(cargo()))
		r.Run(12 * time.Second) // until no split could excuse it
		r.Net.Cut("a", "b")
		r.must(b.Set("deck", baton.State{Motion: baton.Motion{Pos: baton.Vec3{0, 2.5, 0}, Vel: baton.Vec3{15, 0, 0}}}))
		r.Run(3 * time.Second)
		r.must(a.Impulse("cargo", baton.Vec3{0, 10, 20}))
		r.Run(2 * time.Second)
		r.must(unless(position(a, "cargo")[1] > 3, "the cargo has fallen to %.1f", position(a, "cargo")))
		r.nobodyIsAccused()
	})
}

func TestRidingAnObjectUnderAnUnknownClaimIsNoViolation(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, ruled(onFloor(), strict), "ab")
		a, b := r.Peer("a"), r.Peer("b")
		r.Net.SetConditions(roomsim.Good)
		platform := deck()
		platform.Vel = baton.Vec3{1, 0, 0}
		r.must(a.Spawn(platform), a.Spawn(cargo()))
		r.Run(12 * time.Second)
		liar(b).Forget("deck") // its states now come under a claim that b lacks
		r.Run(time.Second)
		r.nobodyIsAccused()
		r.must(unless(b.Object("deck") == nil && position(b, "cargo")[1] > 3, "b has no cause for doubt"))
	})
}

func TestAGuessAtAFarObjectIsNeverPublished(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, ruled(onFloor(scene.Car("car").At(1500, 1, -600)), baton.Rules{MaxSpeed: 45}), "abcd")
		a, b := r.Peer("a"), r.Peer("b")
		p := r.missADrive(a)
		r.Net.SetConditions(roomsim.Good)
		r.Net.SetLink(r.ownerOf("car").Name(), "p", netsim.Conditions{Delay: 200 * time.Millisecond})
		if r.ownerOf("car") == b {
			b = a
		}
		r.must(p.Focus(position(a, "car")), p.Enter("car"))
		id, _ := liar(b).Of("car")
		liar(b).Tell("p", packet.Want{id})
		r.Run(2 * time.Second)
		r.nobodyIsAccused()
	})
}

func TestAnOwnersStateOutweighsAFormerOwnersLaterOne(t *testing.T) {
	r := gather(t, 1, onFloor(crate("crate", 0, 0.5, 0)), "abc")
	r.Net.SetConditions(roomsim.Good)
	r.Run(time.Second)
	former := r.ownerOf("crate")
	owner, learner := liar(r.others(former)[0]), r.others(former)[1]
	id, claim := owner.Of("crate")
	claim = claim.Seize(owner.ID(owner.S.Name()), authority.Held)
	resting := owner.Stamp(at(2, 0.5, 0))
	resting.Awake = false
	liar(learner).Forget("crate")
	owner.Snapshot(learner.Name(), "crate", claim, resting)
	r.Run(100 * time.Millisecond)
	owner.Claim(former.Name(), "crate", claim, baton.Motion{})
	r.Run(50 * time.Millisecond)
	liar(learner).Tell(former.Name(), packet.Want{id})
	r.Run(150 * time.Millisecond)
	r.must(unless(position(learner, "crate")[0] == 2, "the crate is at %v", position(learner, "crate")))
}

func TestAHoldThatNewcomersKnowOfOutlastsAShortOutage(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car")), "ab")
		a, b := r.Peer("a"), r.Peer("b")
		r.Net.SetConditions(roomsim.Good)
		r.Run(time.Second)
		r.Crash(b) // so that nobody acks the hold
		r.must(a.Enter("car"))
		r.Join("c")
		r.Join("d")
		r.Run(10 * time.Second)
		r.Net.Isolate("a")
		r.Run(time.Second)
		r.Net.HealAll()
		r.Run(3 * time.Second)
		r.must(unless(len(a.Seen(baton.Revoked)) == 0, "the driver was thrown out: %v", a.Seen(baton.Revoked)))
	})
}
