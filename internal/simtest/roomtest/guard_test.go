package roomtest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

func liar(p *peer) Liar { return newLiar(p.Session) }

// acquainted is when the peers of a new room no longer allow for a split before they met.
const acquainted = 8 * time.Second

func at(x, y, z float64) baton.Motion { return baton.Motion{Pos: baton.Vec3{x, y, z}} }

func ruled(config baton.Config, rules baton.Rules) baton.Config {
	config.Rules = rules
	return config
}

// saw waits until p reports that a peer broke a rule.
func (r room) saw(p, cheat *peer, rule baton.Rule) {
	r.t.Helper()
	r.until(8*time.Second, func() error {
		for _, e := range p.Seen(baton.Violation) {
			if e.Peer == cheat.Name() && e.Evidence.Rule == rule {
				return nil
			}
		}
		return fmt.Errorf("%s has not seen %s break the rule %q", p.Name(), cheat.Name(), rule)
	})
}

// blameless fails if any peer has found fault with these.
func (r room) blameless(innocent ...*peer) {
	r.t.Helper()
	for _, p := range r.Peers {
		for _, e := range p.Events {
			for _, accused := range innocent {
				if e.Evidence != nil && e.Peer == accused.Name() {
					r.t.Fatalf("%s has %v of %s with %s: %v", p.Name(), e.Kind, e.Peer, e.Object, e.Evidence)
				}
			}
		}
	}
}

// stays runs for a while, and checks that some peers never see an object leave its owner.
func (r room) stays(d time.Duration, object string, owner *peer, viewers []*peer, meanwhile func()) {
	r.t.Helper()
	r.each(d, func() error {
		meanwhile()
		for _, p := range viewers {
			if has := p.Object(object).Owner(); has != owner.Name() {
				return fmt.Errorf("%s has %s with %s", p.Name(), object, has)
			}
		}
		return nil
	})
}

func TestStatesFromANonOwnerAreRefused(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("crate", 0, 0.5, 0)), "abc")
		others := r.others(r.ownerOf("crate"))
		cheat, victim := liar(others[0]), others[1]
		_, claim := cheat.Of("crate")
		r.each(2*time.Second, func() error {
			cheat.Snapshot("", "crate", claim, cheat.Stamp(at(50, 9, 0)))
			cheat.Claim(victim.Name(), "crate", claim.Pass(cheat.ID(victim.Name()), authority.Hosted), at(50, 9, 0))
			return unless(position(victim, "crate")[0] < 1, "the crate is at %v", position(victim, "crate"))
		})
		r.agree(10 * time.Second)
	})
}

func TestClaimsAgainstThePolicyAreRefusedAndOutbid(t *testing.T) {
	for _, policy := range []scene.Policy{scene.Locked, scene.Request, scene.Free} {
		t.Run(string(policy), func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				r := gather(t, seed, onFloor(), "abc")
				owner, cheat := r.Peers[0], r.Peers[1]
				prize := crate("prize", 0, 0.5, 0)
				prize.Policy = policy
				r.must(owner.Spawn(prize), owner.Grab("prize"))
				r.owns(owner, "prize", true)
				r.Run(acquainted)

				liar(cheat).Seize("prize")
				r.stays(7*time.Second, "prize", owner, r.others(cheat), func() {})
				r.saw(owner, cheat, baton.RulePolicy)
				r.owns(owner, "prize", true) // the cheat too
				r.agree(5 * time.Second)
				r.blameless(r.others(cheat)...)
			})
		})
	}
}

// The owner backs a claim to one peer alone, so the honest ones disagree at first.
func TestPeersThatWereToldDifferentClaimsComeToAgree(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "abcd")
		cheat, prize := liar(r.Peers[0]), crate("prize", 0, 0.5, 0)
		prize.Policy = scene.Locked
		r.must(cheat.S.Spawn(prize))
		r.agree(5 * time.Second)
		_, claim := cheat.Of("prize")
		r.until(time.Second, func() error {
			cheat.Claim("b", "prize", claim.Seize(cheat.ID("c"), authority.Kept), at(0, 0.5, 0))
			return unless(r.Peer("b").Object("prize").Owner() == "c", "b is not convinced")
		})
		r.agree(15 * time.Second)
	})
}

func TestTwoPeersDoNotOutbidEachOtherForEver(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("crate", 0, 0.5, 0)), "ab")
		r.must(r.Peers[0].Grab("crate"))
		r.Run(acquainted)
		liar(r.Peers[1]).Seize("crate") // as if its claim had been held up
		r.agree(20 * time.Second)
	})
}

func TestNoClaimIsTooHighToOutbid(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("crate", 0, 0.5, 0)), "abc")
		owner := r.ownerOf("crate")
		cheat, other := r.others(owner)[0], r.others(owner)[1]
		greedy := authority.Claim{Hold: 1 << 62, Touch: 1 << 62, Rank: authority.Kept, Owner: liar(cheat).ID(cheat.Name())}
		r.stays(time.Second, "crate", owner, r.Peers, func() { liar(cheat).Claim("", "crate", greedy, at(0, 0.5, 0)) })
		r.saw(owner, cheat, baton.RuleCounter)

		greedy.Hold, greedy.Touch = 1<<32+uint64(cheat.Time().Microseconds()), 0 // the very ceiling
		r.until(time.Second, func() error {
			liar(cheat).Claim("", "crate", greedy, at(0, 0.5, 0))
			return unless(other.Object("crate").Owner() == cheat.Name(), "the claim is not taken")
		})
		r.must(other.Grab("crate"))
		r.owns(other, "crate", true)
	})
}

func TestSpawnsBeyondTheRateWait(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, ruled(onFloor(), baton.Rules{SpawnRate: 2}), "ab")
		cheat, other := r.Peers[0], r.Peers[1]
		for i := range 56 {
			r.must(cheat.Spawn(scene.Point(fmt.Sprint("spam", i))))
		}
		r.Run(2 * time.Second)
		made := len(other.Seen(baton.Spawned))
		r.must(unless(made >= 40 && made <= 44, "%d were made in 2 s", made))
		r.saw(other, cheat, baton.RuleSpawnRate)
		r.agree(30 * time.Second)
	})
}

func TestClaimsBeyondTheRateWait(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, ruled(onFloor(crate("crate", 0, 0.5, 0)), baton.Rules{ClaimRate: 1}), "abc")
		cheat, other := r.Peers[0], r.Peers[1]
		before := len(other.Seen(baton.OwnerChanged))
		r.each(3*time.Second, func() error {
			if o := cheat.Object("crate"); o.Mine() && o.Held() {
				return cheat.Release("crate")
			}
			return cheat.Grab("crate")
		})
		changes := len(other.Seen(baton.OwnerChanged)) - before
		r.must(unless(changes <= 30, "%d of 180 changes got through", changes), cheat.Grab("crate"))
		r.saw(other, cheat, baton.RuleClaimRate)
		r.owns(cheat, "crate", true)
	})
}

func TestClaimsBeyondReachAreRefused(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		config := onFloor(scene.Car("car"), crate("near", 5, 0.5, 0), crate("far", 25, 0.5, 0))
		r := gather(t, seed, ruled(config, baton.Rules{Reach: 3}), "abc")
		owner := r.ownerOf("far")
		cheat := r.others(owner)[0]
		r.must(cheat.Enter("car"), cheat.Grab("near"))
		r.owns(cheat, "near", true)
		r.refuse(cheat.Grab("far"), baton.ErrRange)
		r.refuse(cheat.Impulse("far", baton.Vec3{1, 0, 0}), baton.ErrRange)
		r.Run(acquainted)
		r.blameless(cheat)

		liar(cheat).Seize("far")
		r.stays(6*time.Second, "far", owner, r.others(cheat), func() {})
		r.saw(owner, cheat, baton.RuleReach)
		r.agree(5 * time.Second)
	})
}

func TestOnePeerCannotSpeedUpTheClock(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, ruled(onFloor(), baton.Rules{MaxSpeed: 20}), "abc")
		cheat, other := liar(r.Peers[0]), r.Peers[1] // the first keeps the clock
		start, lead := other.Time(), time.Duration(0)
		r.each(5*time.Second, func() error {
			lead += roomsim.Frame
			cheat.Packet("", func(out *packet.Packet) []byte { out.Clock += lead; return nil })
			return nil
		})
		r.must(unless(other.Time()-start < 5500*time.Millisecond, "5 s took %v", other.Time()-start))
	})
}

func TestPloughingThroughAHugePileRaisesNoAlarm(t *testing.T) {
	slow(t)
	t.Parallel()
	bodies := []baton.Body{scene.Car("car")}
	for i := range 900 {
		body := crate(fmt.Sprint("crate", i), float64(i%15-7)*1.05, 0.5+float64(i/300), 12+float64(i/15%20)*1.05)
		body.Mass, body.Asleep = 1, true
		bodies = append(bodies, body)
	}
	r := gather(t, 1, ruled(onFloor(bodies...), baton.Rules{MaxSpeed: 45, MaxAcceleration: 12, Reach: 3, Audit: true}), "abc")
	driver := r.others(r.ownerOf("crate0"))[0]
	r.drive(driver, "car", baton.Controls{Throttle: 1})
	most := 0
	r.each(5*time.Second, func() error { most = max(most, driver.Stats().Owned); return nil })
	r.must(unless(most > 300, "the driver took only %d", most))
	r.blameless(r.Peers...)
}

func TestTheDefaultsLetAWholeWorldChangeHands(t *testing.T) {
	slow(t)
	t.Parallel()
	var bodies []baton.Body
	for i := range 10_000 {
		body := scene.Point(fmt.Sprint("p", i))
		body.Asleep, body.Policy = true, scene.Request
		bodies = append(bodies, body)
	}
	r := room{roomsim.New(1, onFloor(bodies...)), t}
	for _, name := range "abc" {
		r.Join(string(name))
		r.Run(time.Second)
	}
	agree := func() {
		for range 60 {
			if r.Run(time.Second); r.Disagreement() == nil {
				return
			}
		}
		r.must(r.Disagreement())
	}
	agree()
	r.Crash(r.ownerOf("p0"))
	agree()
	r.blameless(r.Peers...)
}
