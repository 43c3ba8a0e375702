package roomtest_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

var strict = baton.Rules{MaxSpeed: 20, MaxAcceleration: 12, Audit: true}

// lot has a car, a crate beside it, and a wall 20 m ahead.
func lot() baton.Config {
	wall := scene.Box("wall", baton.Vec3{20, 4, 0.5}, 0).At(0, 2, 20)
	return ruled(onFloor(scene.Car("car"), crate("crate", 15, 0.5, 0), wall), strict)
}

func (r room) allSee(kind baton.EventKind, cheat *peer, rule baton.Rule) {
	r.t.Helper()
	r.until(2*time.Second, func() error {
		for _, p := range r.others(cheat) {
			if seen := p.Seen(kind); len(seen) != 1 || seen[0].Peer != cheat.Name() || seen[0].Evidence.Rule != rule {
				return fmt.Errorf("%s has %v", p.Name(), seen)
			}
		}
		return nil
	})
}

func (r room) teleportAway(cheat *peer) {
	r.t.Helper()
	r.drive(cheat, "car", baton.Controls{Throttle: 0.3})
	r.Run(time.Second)
	r.must(cheat.Teleport("car", baton.State{Motion: at(500, 1, 0)}))
	r.allSee(baton.Convicted, cheat, baton.RuleTeleport)
}

func TestAConvictLosesTheObjectForGood(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, lot(), "abcd")
		cheat := r.Peers[1]
		r.teleportAway(cheat)
		evidence := r.Peers[0].Seen(baton.Convicted)[0].Evidence
		r.must(unless(evidence.To.Pos[0] == 500 && evidence.Measured > 499 && len(evidence.Voters) >= 2, "the evidence is %+v", *evidence))
		r.agree(10 * time.Second)
		r.must(unless(position(cheat, "car").Len() < 5, "the teleport stands: %v", position(cheat, "car")))
		r.must(unless(!slices.Contains(r.Peers[0].Hosts(), "b"), "it still hosts"))
		r.refuse(cheat.Enter("car"), baton.ErrTaken)

		// Neither a restart nor a peer that came later helps it.
		r.Crash(cheat)
		late, cheat := r.Join("e", withoutScene), r.Join("b")
		r.agree(15 * time.Second)
		r.allSee(baton.Convicted, cheat, baton.RuleTeleport)
		r.must(late.Enter("car"), late.Exit("car"))
		r.owns(late, "car", false)
		r.stays(5*time.Second, "car", late, r.others(cheat), func() {
			if !cheat.Object("car").Mine() {
				liar(cheat).Seize("car")
			}
		})
		r.agree(10 * time.Second)
	})
}

func TestTheOnlyOtherPeerConvictsAlone(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, lot(), "ab")
		r.teleportAway(r.Peers[1])
		r.until(time.Second, func() error { return unless(r.Peers[0].Object("car").Mine(), "the cheat has the car") })
	})
}

func TestMostHostsRemoveAPeer(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, lot(), "abcd")
		a, cheat, c := r.Peers[0], r.Peers[1], r.Peers[2]
		r.must(cheat.Grab("crate"), a.Remove("b"))
		r.refuse(a.Remove("nobody"), baton.ErrUnknown)
		r.refuse(a.Remove("a"), baton.ErrRange)
		r.Run(2 * time.Second)
		r.blameless(cheat)

		r.must(c.Remove("b"))
		r.allSee(baton.Removed, cheat, "")
		r.Run(time.Second)
		r.must(unless(len(cheat.Seen(baton.Removed)) == 1, "it was not told"))
		r.refuse(cheat.Enter("car"), baton.ErrClosed)
		r.refuse(cheat.Err(), baton.ErrRemoved)

		r.Crash(cheat)
		back := r.Join("b")
		r.Run(3 * time.Second)
		r.must(unless(!back.Ready() && !slices.Contains(a.Peers(), "b"), "it is back"))
		r.Crash(back)
		r.agree(5 * time.Second)
	})
}

func TestALiarsVotesPunishNobody(t *testing.T) {
	for _, size := range []struct{ peers, hosts int }{{2, 5}, {3, 5}, {3, 1}, {4, 2}, {6, 5}} {
		t.Run(fmt.Sprintf("%+v", size), func(t *testing.T) {
			t.Parallel()
			config := lot()
			config.MinHosts = size.hosts
			r := gather(t, 1, config, "abcdef"[:size.peers])
			cheat := r.Peer(r.Peers[0].Hosts()[0])
			victim := r.others(cheat)[0]
			r.must(victim.Enter("car"))
			r.owns(victim, "car", true)
			car, _ := liar(cheat).Of("car")
			r.stays(2*time.Second, "car", victim, r.others(cheat), func() {
				liar(cheat).Tell("", packet.Vote{Suspect: victim.Name(), Object: car, Rule: "speed"})
				liar(cheat).Tell("", packet.Vote{Suspect: victim.Name()})
			})
			r.blameless(victim)
		})
	}
}

func TestALiarsVoteCannotForgeTheEvidence(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, lot(), "abc")
		witness, cheat, forger := r.Peers[0], r.Peers[1], r.Peers[2]
		r.drive(cheat, "car", baton.Controls{Throttle: 0.3})
		r.Run(time.Second)
		r.Net.CutOneWay("b", "c") // so that the forger casts no true vote
		r.must(cheat.Teleport("car", baton.State{Motion: at(500, 1, 0)}))
		r.saw(witness, cheat, baton.RuleTeleport)

		car, _ := liar(forger).Of("car")
		liar(forger).Tell("a", packet.Vote{Suspect: "b", Object: car, Rule: "forged", Measured: 1})
		r.until(time.Second, func() error { return unless(witness.Seen(baton.Convicted) != nil, "there is no verdict") })
		evidence := witness.Seen(baton.Convicted)[0].Evidence
		r.must(unless(evidence.Rule == baton.RuleTeleport && evidence.To.Pos[0] == 500, "the evidence is %v", evidence))
	})
}

// In a room of three, the liar's vote and one mistaken one would convict.
func TestALiarCannotMakeAnHonestPeerBreakTheRules(t *testing.T) {
	tricks := map[string]func(r room, cheat Liar, victim *peer){
		"a gift that is far too fast": func(r room, cheat Liar, victim *peer) {
			r.Net.SetLink("c", "a", netsim.Conditions{Delay: 80 * time.Millisecond}) // or a true snapshot could overtake the gift
			r.must(cheat.S.Grab("crate"))
			r.owns(r.Peer("c"), "crate", true)
			_, claim := cheat.Of("crate")
			r.until(time.Second, func() error {
				cheat.Claim("a", "crate", claim.Pass(cheat.ID("a"), authority.Touched), baton.Motion{Pos: baton.Vec3{15, 0.5, 0}, Vel: baton.Vec3{300, 50, 0}})
				return unless(victim.Object("crate").Mine(), "the gift is not taken")
			})
			r.until(time.Second, func() error {
				return unless(speed(victim, "crate") > 10 || len(victim.Seen(baton.Violation)) > 0, "it is neither fast nor stopped for that")
			})
		},
		"pushes that would lift a parked car": func(r room, cheat Liar, victim *peer) {
			r.must(victim.Exit("car"))
			r.owns(victim, "car", false)
			r.each(3*time.Second, func() error { return cheat.S.Impulse("car", baton.Vec3{0, 6000, 6000}) })
		},
		"a wall despawned for it alone": func(r room, cheat Liar, victim *peer) {
			r.must(victim.Drive("car", baton.Controls{Throttle: 1}))
			r.until(5*time.Second, func() error { return unless(position(victim, "car")[2] > 13, "it is not there") })
			wall, _ := cheat.Of("wall")
			cheat.Tell("a", packet.Buried{wall})
			r.until(time.Second, func() error { return unless(position(victim, "car")[2] > 23, "it is not through") })
		},
		"a wall spawned for all but it": func(r room, cheat Liar, victim *peer) {
			r.must(victim.Drive("car", baton.Controls{Throttle: 1}))
			r.until(5*time.Second, func() error { return unless(position(victim, "car")[2] > 6, "it is not there") })
			cheat.Tell("b", packet.Records{{Name: "trap", Birth: packet.Birth{Time: 1, Spawner: cheat.ID("c")}, Body: `{"box":[20,4,0.2],"mass":0,"pos":[0,2,8.5]}`}})
		},
		"a crate that is weightless for it alone": func(r room, cheat Liar, victim *peer) {
			record := packet.Record{
				Name: "twin", Birth: packet.Birth{Time: 1, Spawner: cheat.ID("c")}, Body: `{"box":[1,1,1]}`,
				Claim: authority.Claim{Hold: 1, Rank: authority.Held, Owner: cheat.ID("a")},
				State: cheat.Stamp(baton.Motion{Pos: baton.Vec3{-15, 9, 0}, Vel: baton.Vec3{0, 1, 0}}),
			}
			cheat.Tell("b", packet.Records{record})
			record.Body = `{"box":[1,1,1],"no_gravity":true}`
			cheat.Tell("a", packet.Records{record})
			r.Run(time.Second)
			r.must(unless(position(victim, "twin")[1] > 9, "it fell"))
		},
		"a crate borrowed in secret, and returned far away": func(r room, cheat Liar, victim *peer) {
			r.must(victim.Impulse("crate", baton.Vec3{0, 90, 0}))
			r.Run(400 * time.Millisecond)
			r.Net.SetLink("a", "c", netsim.Conditions{})
			r.Net.SetLink("c", "a", netsim.Conditions{})
			_, claim := cheat.Of("crate")
			claim = claim.Pass(cheat.ID("c"), authority.Touched)
			cheat.Claim("a", "crate", claim, at(0, 0, 0))
			cheat.Claim("a", "crate", claim.Pass(cheat.ID("a"), authority.Touched), at(400, 3, 0))
		},
	}
	for name, trick := range tricks {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				r := gather(t, seed, lot(), "abc")
				victim := r.Peer("a")
				r.must(victim.Enter("car"))
				r.owns(victim, "car", true)
				trick(r, liar(r.Peer("c")), victim)
				r.Run(3 * time.Second)
				r.blameless(victim, r.Peer("b"))
			})
		})
	}
}

func TestALiftThatOnlyItsVictimSeesConvictsNobody(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, lot(), "abc")
		victim, witness, cheat := r.Peer("a"), r.Peer("b"), liar(r.Peer("c"))
		lift := scene.Box("lift", baton.Vec3{6, 1, 6}, 1).At(200, -1, 0)
		lift.Kinematic = true
		r.must(cheat.S.Spawn(lift), cheat.S.Grab("lift"), victim.Enter("car"))
		r.agree(5 * time.Second)
		r.Run(6 * time.Second)

		_, claim := cheat.Of("lift")
		car, _ := cheat.Of("car")
		phantom := baton.Motion{Pos: baton.Vec3{0, -1, 0}, Vel: baton.Vec3{0, 2, 0}}
		r.each(3*time.Second, func() error {
			phantom.Pos[1] += 2.0 / 60
			cheat.Snapshot("a", "lift", claim, cheat.Stamp(phantom))
			cheat.Tell("", packet.Vote{Suspect: "a", Object: car, Rule: "physics"})
			return nil
		})
		r.must(unless(position(victim, "car")[1] > 4, "the car is not lifted: %v", position(victim, "car")))
		r.saw(witness, victim, baton.RuleContact)
		r.must(unless(len(witness.Seen(baton.Convicted)) == 0, "%v", witness.Seen(baton.Convicted)))
		r.owns(victim, "car", true)
	})
}

func TestANewcomerSeesThroughFalseRules(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, lot(), "ab")
		liar(r.Peer("b")).SetRules(baton.Rules{})
		r.Net.Cut("a", "new")
		victim := r.Join("new")
		r.until(10*time.Second, func() error { return unless(victim.Ready(), "it is not ready") })
		r.must(unless(victim.Rules() == baton.Rules{}, "it was not fooled"))
		r.Net.HealAll()
		r.agree(10 * time.Second)
		r.must(unless(victim.Rules() == strict && r.Peer("a").Rules() == strict, "the rules are %+v", victim.Rules()))
	})
}

// fallAsleepInTheAir cheats so, and waits for the conviction.
func (r room) fallAsleepInTheAir(cheat *peer) {
	r.t.Helper()
	r.must(cheat.Grab("crate"), cheat.Impulse("crate", baton.Vec3{0, 80, 0}))
	r.Run(700 * time.Millisecond)
	_, claim := liar(cheat).Of("crate")
	state := liar(cheat).Stamp(baton.Motion{Pos: position(cheat, "crate")})
	state.Awake = false
	r.Step(time.Second / 60)
	for range 4 { // against loss
		liar(cheat).Snapshot("", "crate", claim, state)
	}
	cheat.Frozen = true
	r.allSee(baton.Convicted, cheat, baton.RulePhysics)
}

func TestManyDespawnsAfterAPlayerLeavesSpareNoCheat(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, lot(), "abcd")
		shooter, cheat, leaver := r.Peers[0], r.Peers[1], r.Peers[3]
		avatar := crate("avatar", -100, 0.5, 0)
		avatar.Transient = true
		r.must(leaver.Spawn(avatar))
		r.Run(time.Second)
		r.Crash(leaver)
		r.until(10*time.Second, func() error { return unless(shooter.Object("avatar") == nil, "the avatar is still there") })
		for range 260 {
			r.must(shooter.Spawn(crate("bullet", 100, 0.5, 0)), shooter.Despawn("bullet"))
			r.Step(time.Second / 60)
		}
		r.fallAsleepInTheAir(cheat)
	})
}

func TestACrateCannotSleepInTheAir(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, lot(), "abc")
		r.fallAsleepInTheAir(r.Peers[2])
	})
}

func TestAJumpAtTheHandoverIsTakenBack(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, lot(), "abc")
		owner := r.ownerOf("crate")
		cheat := r.others(owner)[0]
		r.must(cheat.Grab("crate"), cheat.Set("crate", baton.State{Motion: at(300, 0.5, 0)}))
		r.saw(owner, cheat, baton.RuleHandover)
		r.Run(time.Second)
		r.agree(10 * time.Second)
		r.must(unless(position(cheat, "crate")[0] < 16, "the crate is at %v", position(cheat, "crate")))
		r.blameless(r.others(cheat)...)
	})
}

func TestTheValidatorHasTheLastWord(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		pit, config := baton.Vec3{-300, 1, 0}, lot()
		config.Validator = func(_ *baton.Object, move baton.Evidence) baton.Rule {
			switch {
			case move.To.Word > move.From.Word+1:
				return "laps"
			case move.Rule == baton.RuleTeleport && move.To.Pos.Dist(pit) < 5:
				return ""
			}
			return move.Rule
		}
		r := gather(t, seed, config, "abc")
		driver := r.Peers[0]
		r.drive(driver, "car", baton.Controls{Throttle: 0.3})
		r.Run(time.Second)
		r.must(driver.Teleport("car", baton.State{Motion: baton.Motion{Pos: pit}, Word: 1}))
		r.Run(2 * time.Second)
		r.blameless(driver)
		r.must(driver.SetData("car", 9, nil))
		r.allSee(baton.Convicted, driver, "laps")
	})
}

func TestHonestOwnersKeepToTheSpeedLimit(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, lot(), "abc")
		a := r.Peers[0]
		r.must(a.Spawn(crate("meteor", 50, 80, 0)), a.Impulse("crate", baton.Vec3{3000, 0, 0}))
		fastest := 0.0
		r.each(5*time.Second, func() error {
			for _, name := range []string{"meteor", "crate"} {
				if a.Object(name).Mine() {
					fastest = max(fastest, speed(a, name))
				}
			}
			return nil
		})
		r.must(unless(fastest > 19.9 && fastest < 20.01, "the top speed was %v", fastest))
		r.blameless(a)
	})
}

func TestRulesComeFromTheRoomAndAreChecked(t *testing.T) {
	r := gather(t, 1, lot(), "a")
	late := r.Join("b", func(c *baton.Config) { c.Rules = baton.Rules{} })
	r.agree(10 * time.Second)
	r.must(unless(late.Rules() == strict, "the rules are %+v", late.Rules()))

	for _, config := range []baton.Config{
		{Rules: baton.Rules{MaxSpeed: -1}}, {Rules: baton.Rules{MaxTeleport: 5}}, {Rules: baton.Rules{SpawnRate: -1}},
		{Rules: strict, Engine: baton.NoPhysics()}, {Rules: strict, Precision: baton.Precision{Position: 0.1}},
	} {
		r.must(unless(config.Validate() != nil, "%+v is accepted", config))
	}
}
