package roomtest_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

// accuse has a liar vote against a peer's car for a while, and fails if that convicts anybody else.
func (r room) accuse(cheat Liar, victim *peer, d time.Duration) {
	r.t.Helper()
	car, _ := cheat.Of("car")
	cheat.Tell("", packet.Vote{Suspect: victim.Name(), Object: car, Rule: "physics"})
	r.Run(d)
	for _, p := range r.Peers {
		for _, verdict := range p.Seen(baton.Convicted) {
			if p.Session != cheat.S && verdict.Peer != cheat.S.Name() {
				r.t.Fatalf("%s has convicted %s: %v", p.Name(), verdict.Peer, verdict.Evidence)
			}
		}
	}
}

// misled returns a newcomer that has the world from b alone.
func (r room) misled(edits ...func(*baton.Config)) *peer {
	r.t.Helper()
	r.Net.Cut("a", "new")
	late := r.Join("new", edits...)
	r.until(10*time.Second, func() error { return unless(late.Ready(), "it is not ready") })
	r.Net.HealAll()
	return late
}

func TestAFalseWorldConvictsNobody(t *testing.T) {
	slow(t)
	const lowFloor = `{"box":[400,1,400],"mass":0,"pos":[0,-9,0]}`
	lies := map[string]struct {
		tell  func(cheat Liar)
		edits []func(*baton.Config)
	}{
		"gravity":                  {tell: func(l Liar) { l.Setting().Gravity = baton.Vec3{0, 1, 0} }},
		"gravity of another scene": {tell: func(l Liar) { *l.Setting() = packet.Setting{Scene: 1, Gravity: baton.Vec3{0, 1, 0}} }},
		"gravity, to a peer with no scene": {
			tell: func(l Liar) { l.Setting().Gravity = baton.Vec3{0, 1, 0} }, edits: []func(*baton.Config){withoutScene},
		},
		"a wall elsewhere":  {tell: func(l Liar) { l.Describe("wall", `{"box":[20,4,0.5],"mass":0,"pos":[0,2,8]}`) }},
		"a floor elsewhere": {tell: func(l Liar) { l.Describe("floor", lowFloor) }},
		"a wall elsewhere, to a peer with no scene": {
			tell: func(l Liar) { l.Describe("wall", `{"box":[20,4,0.5],"mass":0,"pos":[0,2,8]}`) }, edits: []func(*baton.Config){withoutScene},
		},
		"a floor elsewhere, to a peer with no scene": {
			tell: func(l Liar) { l.Describe("floor", lowFloor) }, edits: []func(*baton.Config){withoutScene},
		},
		"a floor elsewhere, in a room said to have no scene": {tell: func(l Liar) {
			l.Setting().Scene = 0
			l.Describe("floor", lowFloor)
		}},
		"a floor elsewhere, with another scene and other rules": {tell: func(l Liar) {
			l.Setting().Scene = 1
			l.SetRules(baton.Rules{})
			l.Describe("floor", lowFloor)
		}},
		"a finer precision": {tell: func(l Liar) { l.SetPositionStep(1.0 / 8192) }},
		"a lower speed limit, to a peer with no rules": {
			tell:  func(l Liar) { l.SetRules(baton.Rules{MaxSpeed: 1}) },
			edits: []func(*baton.Config){func(c *baton.Config) { c.Rules = baton.Rules{} }},
		},
	}
	for name, lie := range lies {
		for _, driver := range []string{"new", "a"} {
			t.Run(name+"/"+driver+" drives", func(t *testing.T) {
				r := gather(t, 1, lot(), "ab")
				cheat := liar(r.Peer("b"))
				lie.tell(cheat)
				r.misled(lie.edits...)
				r.Run(5 * time.Second)
				victim := r.Peer(driver)
				r.must(victim.Enter("car"), victim.Drive("car", baton.Controls{Throttle: 1}))
				r.accuse(cheat, victim, 4*time.Second)
			})
		}
	}
}

func TestAFloorKeptFromANewcomerConvictsNobody(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, lot(), "ab")
		cheat := liar(r.Peer("b"))
		cheat.Forget("floor")
		r.Net.Cut("a", "b") // or the liar would get its floor back
		r.Net.SetLink("a", "new", netsim.Conditions{Loss: 1})
		victim := r.Join("new")
		r.until(10*time.Second, func() error { return unless(victim.Ready(), "it is not ready") })
		r.Net.HealAll()
		r.Net.SetLink("a", "new", netsim.Conditions{})
		r.Run(300 * time.Millisecond)
		r.must(unless(victim.Object("floor") == nil, "it has the floor"), victim.Enter("car"), victim.Drive("car", baton.Controls{Throttle: 1}))
		r.accuse(cheat, victim, 4*time.Second)
	})
}

func TestAPeerWithTheSceneTakesNobodysWordForIt(t *testing.T) {
	r := gather(t, 1, lot(), "ab")
	cheat := liar(r.Peer("b"))
	cheat.Setting().Gravity = baton.Vec3{0, 1, 0}
	cheat.Describe("wall", `{"box":[20,4,0.5],"mass":0,"pos":[0,2,8]}`)
	late := r.misled()
	r.must(unless(position(late, "wall")[2] == 20, "the wall is at %v", position(late, "wall")))
	r.must(unless(*liar(late).Setting() == *liar(r.Peer("a")).Setting(), "it has %+v", *liar(late).Setting()))
}

func TestALiarsSpawnsAndDespawnsConvictNobody(t *testing.T) {
	secret := func(cheat Liar, owner, body string, motion baton.Motion) {
		cheat.Tell("a", packet.Records{{
			Name: "secret", Birth: packet.Birth{Time: 1, Spawner: cheat.ID("c")}, Body: body,
			Claim: authority.Claim{Hold: 1, Rank: authority.Held, Owner: cheat.ID(owner)}, State: cheat.Stamp(motion),
		}})
	}
	rising := func(y float64) baton.Motion { return baton.Motion{Pos: baton.Vec3{0, y, 0}, Vel: baton.Vec3{0, 3, 0}} }
	const lift = `{"box":[6,1,6],"kinematic":true}`
	const crane = `{"sphere":0.1,"kinematic":true,"joints":[{"type":"distance","to":"car","limits":[0,9]}]}`
	tricks := map[string]func(r room, cheat Liar){
		"a lift of the victim's own":  func(_ room, l Liar) { secret(l, "a", lift, rising(-0.5)) },
		"a lift of the liar's":        func(_ room, l Liar) { secret(l, "c", lift, rising(-0.5)) },
		"a crane of the victim's own": func(_ room, l Liar) { secret(l, "a", crane, rising(10)) },
		"a crane of the liar's":       func(_ room, l Liar) { secret(l, "c", crane, rising(10)) },
		"a crane despawned for the others": func(r room, l Liar) {
			body, err := scene.ParseBody([]byte(crane))
			body.Name, body.Pos, body.Vel = "crane", baton.Vec3{0, 10, 0}, baton.Vec3{0, 2, 0}
			r.must(err, r.Peer("a").Spawn(body))
			r.Run(2 * time.Second)
			id, _ := l.Of("crane")
			l.Tell("b", packet.Buried{id})
		},
		"a lift despawned for the others, with its trace": func(r room, l Liar) {
			body := scene.Box("lift", baton.Vec3{6, 1, 6}, 1).At(0, -0.5, 0)
			body.Kinematic, body.Vel, body.Policy = true, baton.Vec3{0, 2, 0}, scene.Locked
			r.must(r.Peer("a").Spawn(body))
			var ids packet.Buried
			for i := range 300 {
				litter := crate(fmt.Sprint("litter", i), 100+2*float64(i), 0.5, 0)
				litter.Asleep = true
				r.must(l.S.Spawn(litter))
				id, _ := l.Of(litter.Name)
				ids = append(ids, id)
			}
			r.Run(3 * time.Second)
			id, _ := l.Of("lift")
			l.Tell("b", append(packet.Buried{id}, ids...))
		},
	}
	for name, trick := range tricks {
		t.Run(name, func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				r := gather(t, seed, lot(), "abc")
				victim, cheat := r.Peer("a"), liar(r.Peer("c"))
				r.must(victim.Enter("car"), victim.Drive("car", baton.Controls{Throttle: 0.01}))
				r.owns(victim, "car", true)
				r.Run(3 * time.Second)
				trick(r, cheat)
				r.accuse(cheat, victim, 3*time.Second)
			})
		})
	}
}
