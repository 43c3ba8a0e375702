package roomtest_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/authority"
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/transport"
)

// sparseSize is a room that is just too large for a full mesh, with a hub to spare.
const sparseSize = 24

// pairs drive 150 m from the next pair: in sight, but not near.
func pairs(i int) baton.Vec3 {
	return baton.Vec3{float64(i/2%4*150 + i%2*20), 0, float64(i / 8 * 150)}
}

func gatherCrowd(t *testing.T, layout roomsim.Layout, change func(int, *baton.Config)) (room, *roomsim.Crowd) {
	t.Helper()
	slow(t)
	t.Parallel()
	c, err := roomsim.NewCrowd(1, layout, sparseSize, change)
	r := room{c.Room, t}
	r.must(err)
	r.Run(3 * time.Second)
	return r, c
}

// gatherStanders starts a sparse room in which nobody drives.
func gatherStanders(t *testing.T, config baton.Config) room {
	t.Helper()
	return gatherMany(t, config, sparseSize)
}

func gatherMany(t *testing.T, config baton.Config, size int) room {
	t.Helper()
	t.Parallel()
	r := room{roomsim.New(1, config), t}
	r.Net.SetConditions(roomsim.WiFi)
	for i := range size {
		r.Join(fmt.Sprint("p", i))
		r.Run(2 * roomsim.Frame)
	}
	r.until(10*time.Second, r.Strangers)
	r.Run(3 * time.Second)
	return r
}

func linkTo(p, other *peer) baton.LinkStats {
	links := p.Stats().Links
	return links[slices.IndexFunc(links, func(l baton.LinkStats) bool { return l.Peer == other.Name() })]
}

// distantPair returns two clients of different hubs.
func (r room) distantPair() (a, b *peer) {
	clients := slices.DeleteFunc(slices.Clone(r.Peers), func(p *peer) bool { return p.Stats().Hub })
	a = clients[len(clients)-1]
	for _, b := range clients[:len(clients)-1] {
		if there, back := linkTo(a, b), linkTo(b, a); !there.Linked && there.Via != back.Via {
			return a, b
		}
	}
	r.t.Fatal("everybody is linked, or has one hub")
	return nil, nil
}

func (r room) nobodyLeft(but ...string) {
	r.t.Helper()
	for _, p := range r.Peers {
		for _, e := range p.Seen(baton.Left) {
			r.must(unless(slices.Contains(but, e.Peer), "%s saw %s leave", p.Name(), e.Peer))
		}
	}
}

func TestPromisesHoldBetweenUnlinkedPeers(t *testing.T) {
	vault := crate("vault", 0, 0.5, 0)
	vault.Policy = scene.Request
	r := gatherStanders(t, onFloor(vault, crate("coin", 10, 0.5, 0)))
	a, b := r.distantPair()
	for _, other := range r.others(a) {
		if link := linkTo(a, other); link.Hub != (link.Linked && other.Stats().Hub) {
			t.Errorf("%s has %+v, but Hub is %v on that peer", a.Name(), link, other.Stats().Hub)
		}
	}
	r.Net.SetConditions(roomsim.Bad)
	avatar := crate("avatar", 500, 0.5, 0)
	avatar.Transient = true
	r.must(a.Spawn(avatar), a.Grab("vault"))
	var sent [][]byte
	for i := range 20 {
		sent = append(sent, bytes.Repeat([]byte{byte(i)}, 1+i*i*i))
		r.must(a.Send([]string{b.Name(), ""}[max(1-i, 0)], sent[i]))
	}
	r.until(15*time.Second, func() error { return unless(len(b.Seen(baton.Message)) == len(sent), "messages are missing") })
	for i, e := range b.Seen(baton.Message) {
		r.must(unless(e.Peer == a.Name() && bytes.Equal(e.Data, sent[i]), "message %d has %d bytes from %s", i, len(e.Data), e.Peer))
	}

	r.Net.SetConditions(roomsim.WiFi)
	r.must(a.Release("vault"), b.Grab("vault"), b.Take("coin"))
	r.Run(8 * time.Second)
	for _, p := range r.Peers {
		r.must(unless(p.Object("avatar") != nil && p.Object("coin") == nil, "%s lacks the avatar, or has the coin", p.Name()))
		r.must(unless(p.Object("vault").Owner() == b.Name(), "%s has the vault with %s", p.Name(), p.Object("vault").Owner()))
	}
	r.nobodyLeft()

	r.Crash(a)
	r.until(8*time.Second, func() error {
		lingers := func(p *peer) bool { return slices.Contains(p.Peers(), a.Name()) || p.Object("avatar") != nil }
		return unless(!slices.ContainsFunc(r.Peers, lingers), "somebody has yet to notice the crash")
	})
	r.Quit(b)
	r.Run(2 * time.Second)
	r.must(r.Strangers())
	for _, p := range r.Peers[1:] {
		r.must(p.Remove(r.Peers[0].Name()))
	}
	r.until(3*time.Second, func() error { return unless(r.Peers[0].Err() != nil, "the votes have removed nobody") })
}

func TestAHubCannotPassAMessageOffAsAnothers(t *testing.T) {
	r := gatherStanders(t, onFloor())
	a, b := r.distantPair()
	scapegoat, forged := r.Peers[sparseSize/2], 0
	idOf := func(p *peer) authority.PeerID { return authority.PeerID(p.Node.Self().Instance) }
	r.Net.Intercept(func(_, to transport.Peer, datagram []byte) []byte {
		frames, hears, _ := packet.ParseBundle(nil, datagram)
		if to.Name != b.Name() || frames[0].From == 0 {
			return datagram
		}
		bundle := packet.AppendBundle(nil, hears)
		for _, f := range frames {
			if f.From == idOf(a) {
				f.From, forged = idOf(scapegoat), forged+1
			}
			bundle = f.Append(bundle)
		}
		return bundle
	})
	r.must(a.Send(b.Name(), []byte("mine")))
	// The hubs bring no ack, so the two link.
	r.Run(6 * time.Second)
	got := b.Seen(baton.Message)
	r.must(unless(forged > 0 && len(got) == 1 && got[0].Peer == a.Name(), "after %d forgeries, the messages are %+v", forged, got))
}

func TestTheViewOutlivesAHub(t *testing.T) {
	r, c := gatherCrowd(t, pairs, nil)
	hub := r.Peer(linkTo(r.distantPair()).Via)
	var orphans []*peer
	for _, p := range r.others(hub) {
		if slices.ContainsFunc(p.Stats().Links, func(l baton.LinkStats) bool { return !p.Stats().Hub && l.Via == hub.Name() }) {
			orphans = append(orphans, p)
		}
	}
	r.must(unless(len(orphans) > 1, "the hub has %d clients", len(orphans)))
	r.Crash(hub)
	const afterCrash = 1
	for _, p := range r.Peers {
		r.must(p.SetData(c.Drivers[p].Car, afterCrash, nil))
	}
	gap := c.Measure(2 * time.Second)
	r.must(unless(gap.Near.Error < 0.02 && gap.Near.Lag < 200*time.Millisecond, "near cars were %.3f m off, and %v behind", gap.Near.Error, gap.Near.Lag))
	for _, p := range orphans {
		for _, other := range r.others(p) {
			if car := c.Drivers[other].Car; position(other, car).Dist(position(p, c.Drivers[p].Car)) < 200 {
				r.must(unless(p.Object(car).State().Word == afterCrash, "%s has had no news of %s since the crash", p.Name(), car))
			}
		}
	}
	r.Run(6 * time.Second)
	r.must(r.Strangers())
	r.nobodyLeft(hub.Name())
	for _, p := range r.Peers {
		r.must(unless(len(p.Seen(baton.Revoked)) == 0, "%s lost its car", p.Name()))
		r.must(unless(r.Peer(p.Object(c.Drivers[hub].Car).Owner()) != nil, "on %s, nobody has the hub's car", p.Name()))
	}
}

func TestAHubsClientsAcceptWhatItAdopts(t *testing.T) {
	slow(t)
	r := gatherStanders(t, onFloor(scene.Car("car")))
	r.Run(10 * time.Second) // Until then, a claim is excused as one from across a split.
	driver, far := r.distantPair()
	hub := r.Peer(linkTo(driver, far).Via)
	r.must(driver.Enter("car"))
	r.owns(driver, "car", true)
	// The others have its hub's word for it until after it is back.
	pause(r, driver, authority.HoldTimeout+100*time.Millisecond)
	r.must(unless(hub.Object("car").Mine(), "the hub has not adopted the car"))
	r.until(2*time.Second, r.OwnersDiffer)
	r.each(10*time.Second, func() error { return unless(!hub.Object("car").Held(), "the car has a driver again") })
}

func TestAGiftToAHubIsNotTakenForAClaimBeyondReach(t *testing.T) {
	slow(t)
	config := onFloor()
	config.Rules.Reach, config.MinHosts = 10, 33
	r := gatherMany(t, config, 33)
	for i, p := range r.Peers {
		avatar := crate(p.Name(), float64(200*(i%6)), 0.5, float64(200+200*(i/6)))
		avatar.Transient = true
		r.must(p.Spawn(avatar))
	}
	giver, far := r.distantPair()
	hub := r.Peer(linkTo(giver, far).Via)
	for i := range 100 {
		r.must(giver.Spawn(crate(fmt.Sprint("gift", i), float64(150*(i%10)), 0.5, float64(-150*(i/10)))))
	}
	r.Run(4 * time.Second)
	r.must(unless(hub.Stats().Owned > 1, "the hub was given nothing"), r.OwnersDiffer())
}

func TestAWeakUplinkIsNoHub(t *testing.T) {
	const weak = 6
	r, c := gatherCrowd(t, pairs, func(i int, config *baton.Config) {
		if i < weak {
			config.UploadLimit = 300
		}
	})
	cost := c.Measure(2 * time.Second)
	r.must(unless(cost.Hubs == 4 && cost.Far.Error < 0.25 && cost.Upload < 150e3, "%d hubs, %.2f m off, %.0f bit/s", cost.Hubs, cost.Far.Error, cost.Upload))
	for _, p := range r.Peers[:weak] {
		r.must(unless(!p.Stats().Hub, "%s is a hub", p.Name()))
	}
}

func TestAHubRationsWhatItRelaysAndPlayersGoFirst(t *testing.T) {
	const tops = 25 // for each peer; a hub would need 1.7 Mbit/s for all
	r, c := gatherCrowd(t, pairs, nil)
	for i, p := range r.Peers {
		for k := range tops {
			top := crate(fmt.Sprint("top", i, "-", k), pairs(i)[0]+float64(2*k), 20, pairs(i)[2])
			top.Policy, top.Kinematic = scene.Locked, true
			r.must(p.Spawn(top))
		}
	}
	drive, random := r.OnUpdate, rand.New(rand.NewPCG(1, 1))
	r.OnUpdate = func(p *peer, events []baton.Event) {
		drive(p, events)
		for o := range p.Objects() {
			if state := o.State(); o.Mine() && o.Body().Kinematic && random.IntN(10) == 0 {
				state.Vel = baton.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
				state.Spin = state.Vel
				r.must(p.Set(o.Name(), state))
			}
		}
	}
	r.Run(3 * time.Second)
	cost := c.Measure(2 * time.Second)
	r.must(unless(cost.MostUpload < 1000e3 && cost.Far.Error < 0.5, "a hub sends %.0f bit/s, and far cars are %v", cost.MostUpload, cost.Far))
}

func TestForwardedMessagesLeaveAClientItsFarView(t *testing.T) {
	r, c := gatherCrowd(t, pairs, nil)
	popular, _ := r.distantPair()
	var frames uint16
	r.each(4*time.Second, func() error {
		frames++
		for _, p := range r.others(popular) {
			car := c.Drivers[p].Car
			r.must(p.Send(popular.Name(), make([]byte, 40)), p.SetData(car, frames, nil))
			if seen := popular.Object(car); position(p, car).Dist(position(popular, c.Drivers[popular].Car)) < 200 {
				age := time.Duration(frames-seen.State().Word) * roomsim.Frame
				r.must(unless(age < 1500*time.Millisecond, "%s is %v old", car, age))
			}
		}
		return nil
	})
}

func TestClosingPlayersLinkInTimeWithoutAJolt(t *testing.T) {
	slow(t)
	r := gatherStanders(t, onFloor())
	a, b := r.distantPair()
	for i, p := range []*peer{a, b} {
		side := float64(1 - 2*i)
		body := crate(p.Name(), -400*side, 5, 3*side)
		body.Transient, body.Kinematic, body.Vel = true, true, baton.Vec3{40 * side, 0, 0}
		r.must(p.Spawn(body))
	}
	var last, step baton.Vec3
	for apart := 800.0; apart > 5; r.Step(roomsim.Frame) {
		r.must(a.Focus(position(a, a.Name())), b.Focus(position(b, b.Name())))
		apart = position(b, b.Name())[0] - position(a, a.Name())[0]
		theirs := a.Object(b.Name())
		if theirs == nil {
			continue
		}
		shown := theirs.Shown().Pos
		if jolt := shown.Sub(last).Dist(step); apart < 190 {
			r.must(unless(jolt < 0.05, "at %.0f m, its step changed by %.2f m in a frame", apart, jolt))
		}
		last, step = shown, shown.Sub(last)
		if lag := a.FrameTime() - theirs.ShownTime(); apart < 40 {
			r.must(unless(linkTo(a, b).Near && lag < 200*time.Millisecond, "at %.0f m, it is %v behind over %+v", apart, lag, linkTo(a, b)))
		}
	}
}

func TestARoomThatShrinksIsAFullMeshAgain(t *testing.T) {
	slow(t)
	r := gatherStanders(t, yard())
	var gone []string
	for _, p := range slices.Clone(r.Peers[:sparseSize-15]) {
		gone = append(gone, p.Name())
		r.Quit(p)
		r.Run(300 * time.Millisecond)
	}
	r.agree(10 * time.Second)
	r.Run(3 * time.Second)
	r.nobodyLeft(gone...)
	for _, p := range r.Peers {
		far := slices.ContainsFunc(p.Stats().Links, func(l baton.LinkStats) bool { return !l.Linked || !l.Near })
		r.must(unless(!far && !p.Stats().Hub, "%s is a hub, or has a far peer", p.Name()))
	}
}

func TestHostsConvictACheatThatTheyHadNoLinkTo(t *testing.T) {
	slow(t)
	t.Parallel()
	const size = 34 // a room with rules is a full mesh up to 32
	r := room{roomsim.New(1, ruled(onFloor(scene.Car("car")), strict)), t}
	r.Net.SetConditions(roomsim.WiFi)
	for i := range size {
		r.must(r.Join(fmt.Sprint("p", i)).Focus(baton.Vec3{float64(1000 * (size - 1 - i)), 0, 0}))
		r.Run(2 * roomsim.Frame)
	}
	r.until(10*time.Second, r.Strangers)
	r.Run(5 * time.Second)
	cheat := r.Peers[size-1]
	r.drive(cheat, "car", baton.Controls{Throttle: 0.2})
	r.Run(time.Second)
	linked := slices.DeleteFunc(cheat.Hosts(), func(host string) bool { return host == cheat.Name() || !linkTo(cheat, r.Peer(host)).Linked })
	r.must(unless(len(linked) < 3, "it is linked to the hosts %v", linked))

	r.OnUpdate = func(p *peer, _ []baton.Event) {
		if state := p.Object("car").State(); p == cheat && p.Object("car").Mine() {
			state.Pos[0] += 0.5 // 30 m/s
			r.must(p.Set("car", state))
		}
	}
	took := r.allHave(5*time.Second, cheat, "the verdict", func(p *peer) bool {
		return len(p.Seen(baton.Convicted)) == 1 && p.Object("car").Owner() != cheat.Name()
	})
	t.Logf("convicted after %v", took)
}

// A far car has no body in the engine until something could notice that.
func TestAFarCarIsStillThereForTheGame(t *testing.T) {
	r, c := gatherCrowd(t, pairs, nil)
	viewer, driver := r.Peers[0], r.Peers[2]
	car := c.Drivers[driver].Car
	r.each(time.Second, func() error {
		miss := position(viewer, car).Dist(position(driver, car))
		return unless(!linkTo(viewer, driver).Near && miss < 3, "its logic state is %.1f m off", miss)
	})

	gate := scene.Box("gate", baton.Vec3{20, 4, 20}, 0).At(position(driver, car)[0], 2, position(driver, car)[2])
	gate.Sensor = true
	r.must(viewer.Spawn(gate))
	r.until(500*time.Millisecond, func() error {
		entered := slices.ContainsFunc(slices.Collect(viewer.Contacts()), func(c baton.Contact) bool { return c.Sensor && c.B.Name() == car })
		return unless(entered, "it has not entered the sensor")
	})

	other := r.Peers[1]
	r.each(time.Second, func() error {
		above := fixed.Vec3FromFloats(position(other, car).Add(baton.Vec3{1: 5}))
		hit, err := other.Physics().CastRay(above, fixed.Vec3FromFloats(baton.Vec3{1: -9}), physics.Filter{})
		return cmp.Or(err, unless(other.ObjectOf(hit.Body) == other.Object(car), "a ray misses it"))
	})
}

func TestAShotHitsACarThatWasLeftOutOfTheEngine(t *testing.T) {
	r, c := gatherCrowd(t, pairs, nil)
	shooter := r.Peers[0]
	for _, driver := range r.Peers[2:6] {
		car := shooter.Object(c.Drivers[driver].Car)
		r.must(unless(speed(shooter, car.Name()) > 1, "%s is not seen to move", car.Name()))
		shot := crate("shot at "+car.Name(), 0, 0, 0)
		shot.Pos, shot.Vel = car.State().Pos.Add(baton.Vec3{1: 4}), car.State().Vel.Add(baton.Vec3{1: -60})
		r.must(shooter.Spawn(shot))
		r.until(100*time.Millisecond, func() error {
			hit := slices.ContainsFunc(slices.Collect(shooter.Contacts()), func(c baton.Contact) bool { return c.A == car || c.B == car })
			return unless(hit, "%s is not hit", car.Name())
		})
	}
}

func TestAFarObjectThatIsAttachedLeavesNoBodyBehind(t *testing.T) {
	r, c := gatherCrowd(t, pairs, nil)
	viewer, driver := r.Peers[0], r.Peers[2]
	car := c.Drivers[driver].Car
	cargo := crate("cargo", position(driver, car)[0], 20, position(driver, car)[2])
	r.must(driver.Spawn(cargo))
	r.Run(time.Second)
	r.must(driver.Attach("cargo", car, baton.Pose{Pos: baton.Vec3{1: 2}}))
	r.Run(3 * time.Second)
	r.must(driver.Detach("cargo"))
	r.Run(time.Second)
	bodies, objects := len(viewer.Physics().AppendBodies(nil)), len(slices.Collect(viewer.Objects()))
	r.must(unless(bodies == objects, "%d objects have %d bodies", objects, bodies))
}
