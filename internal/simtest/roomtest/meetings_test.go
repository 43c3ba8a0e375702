package roomtest_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

// drawnApart returns how far the distance between two objects, as a peer draws them, is from a length.
func drawnApart(p *peer, a, b string, length float64) error {
	return near(fmt.Sprintf("%s from %s, on %s", a, b, p.Name()), p.Object(a).Shown().Pos.Dist(p.Object(b).Shown().Pos), length, 0.2)
}

func TestMeetingsGoOnAfterManyNearObjectsWereReplaced(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, onFloor(), "ab")
	r.Net.SetConditions(roomsim.Good)
	a, b := r.Peers[0], r.Peers[1]
	r.must(a.Spawn(person("me", 0, 0)))
	for i := range 80 {
		r.must(b.Spawn(weightlessBall("shot", baton.Vec3{-3, 1, 1}, baton.Vec3{5, 0, 0})))
		r.Run(250 * time.Millisecond)
		r.must(unless(a.Object("shot").Simulated(), "shot %d is not simulated", i), b.Despawn("shot"))
	}
}

func TestARiderIsDrawnOnADeckThatTheGameMoves(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		deck := scene.Box("deck", baton.Vec3{6, 0.5, 6}, 1000).At(0, 1, 0)
		deck.Kinematic = true
		r := gather(t, seed, onFloor(deck), "ab")
		a, b := r.Peers[0], r.Peers[1]
		r.must(a.Grab("deck"), b.Spawn(person("me", 0, 0).At(0, 2.15, 0)))
		r.Run(time.Second)
		start := a.FrameTime()
		r.each(5*time.Second, func() error {
			elapsed := (a.FrameTime() - start).Seconds()
			r.must(a.Move("deck", baton.Pose{Pos: baton.Vec3{elapsed * elapsed, 1, 0}}))
			return drawnApart(b, "me", "deck", position(b, "me").Dist(position(b, "deck")))
		})
	})
}

func TestAnOnlookerDrawsATowAsOne(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("tug"), scene.Car("wreck").At(0, 1, -6)), "abc")
		a, b := r.Peers[0], r.Peers[1]
		r.Net.SetLink("a", "c", roomsim.Good)
		r.must(a.Enter("tug"), b.Enter("wreck"), a.SetJoint("tug", "rope", rope("wreck", 6)), a.Drive("tug", baton.Controls{Throttle: 1}))
		r.Run(4 * time.Second)
		r.each(2*time.Second, func() error { return drawnApart(r.Peers[2], "tug", "wreck", 6) })
	})
}

func TestAPassengersShotAndExitAreDrawnAtTheVehicle(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(bus()), "ab")
		driver, rider := r.Peers[0], r.Peers[1]
		r.must(rider.Spawn(person("me", 3, 0)), rider.Sit("me", "bus", 0))
		r.drive(driver, "bus", baton.Controls{Throttle: 1})
		r.Run(6 * time.Second)
		me := rider.Object("me").State()
		r.must(rider.Spawn(weightlessBall("shot", me.Pos.Add(baton.Vec3{1, 0, 0}), me.Vel)))
		r.until(time.Second, func() error { return unless(driver.Object("shot") != nil, "no shot") })
		r.must(drawnApart(driver, "shot", "me", 1), rider.Detach("me"))
		r.each(400*time.Millisecond, func() error { return drawnApart(driver, "me", "bus", 1.36) })
	})
}

func TestCrouchingGivesCover(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, onFloor(), "ab")
	a, b := r.Peers[0], r.Peers[1]
	r.must(a.Spawn(person("me", 0, 5)))
	for _, crouch := range []bool{false, true, false} {
		r.must(a.Walk("me", baton.Walk{Crouch: crouch}))
		r.Run(time.Second)
		hit, err := b.Cast(baton.Vec3{0, 1.5, 0}, baton.Vec3{0, 1.5, 10})
		r.must(err, unless((hit.Object == nil) == crouch, "crouching: %v; hit: %+v", crouch, hit))
	}
}

func TestAChangeOfOwnerRepeatsNoContact(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, onFloor(), "ab")
	a, b := r.Peers[0], r.Peers[1]
	puck := crate("puck", 0, 0.5, 0)
	puck.Friction, puck.Vel = 0, baton.Vec3{3, 0, 0}
	r.must(a.Spawn(puck))
	r.Run(time.Second)
	r.must(b.Grab("puck"))
	r.each(time.Second, func() error {
		contacts := slices.Collect(b.Contacts())
		return unless(len(contacts) == 0, "contacts: %+v", contacts)
	})
}

// jointed is an engine that, like most, loses a body's joints along with it.
type jointed struct {
	baton.Engine
	names  map[baton.BodyID]string
	joints map[[2]string]bool
}

func (e *jointed) Add(id baton.BodyID, body baton.Body) error {
	e.names[id] = body.Name
	for _, joint := range body.Joints {
		e.joints[[2]string{body.Name, joint.To}] = true
	}
	return e.Engine.Add(id, body)
}

func (e *jointed) Remove(id baton.BodyID) {
	maps.DeleteFunc(e.joints, func(ends [2]string, _ bool) bool { return slices.Contains(ends[:], e.names[id]) })
	e.Engine.Remove(id)
}

func TestAGamesEngineKeepsOtherJointsWhenOneIsMade(t *testing.T) {
	t.Parallel()
	wheel := crate("wheel", 2, 0.5, 0)
	wheel.Joints = []scene.Joint{rope("cart", 2)}
	engine := &jointed{baton.NoPhysics(), map[baton.BodyID]string{}, map[[2]string]bool{}}
	config := onFloor(crate("cart", 0, 0.5, 0), wheel, crate("post", -3, 0.5, 0))
	config.Engine = engine
	r := gather(t, 1, config, "a")
	r.must(r.Peers[0].SetJoint("cart", "rope", rope("post", 3)))
	r.must(unless(len(engine.joints) == 2, "it has %v", engine.joints))
}

func TestTwoBodiesThatAppearInOnePlaceComeApart(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) { // only some begin with each body under the other's copy
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			r := gather(t, seed, onFloor(), "ab")
			for _, p := range r.Peers {
				box := crate(p.Name(), 0, 0.5, 0)
				box.Transient = true
				r.must(p.Spawn(box))
			}
			r.Run(time.Second)
			r.agree(10 * time.Second)
			apart := position(r.Peers[0], "a").Dist(position(r.Peers[0], "b"))
			r.must(unless(apart > 0.95, "they rest %.2f m apart", apart))
		})
	}
}

func TestPlayersOnAParkedCarComeToRest(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car")), "abcd")
		r.drive(r.Peers[0], "car", baton.Controls{})
		r.Run(time.Second)
		for i, p := range r.Peers[1:] {
			body := scene.Person(p.Name()).At(0.75*float64(i)-1, 2, 0)
			body.Policy, body.Transient = scene.Locked, true
			r.must(p.Spawn(body))
		}
		r.Run(4 * time.Second)
		r.must(unless(r.Peers[0].Object("car").State().Asleep, "the car is awake"), r.Disagreement())
	})
}

func TestATowerOfFarPlayersCratesComesToRest(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		config := onFloor()
		config.SendRate = 4
		r := gather(t, seed, config, "abcd")
		r.Net.SetConditions(netsim.Conditions{Delay: 150 * time.Millisecond, Jitter: 10 * time.Millisecond})
		for i, p := range r.Peers {
			body := crate(p.Name(), 0.1*float64(i%2), 0.7+float64(i), 0.05*float64(i))
			body.Policy, body.Transient = scene.Locked, true
			r.must(p.Spawn(body))
			r.Run(time.Second)
		}
		r.must(r.Peers[3].Impulse("d", baton.Vec3{8, 0, 0}))
		r.Run(10 * time.Second)
		r.must(unless(position(r.Peers[0], "d")[1] > 3, "the tower has fallen"))
		r.each(time.Second, r.Disagreement)
	})
}

func TestAHeapOfManyPlayersCratesComesToRest(t *testing.T) {
	slow(t)
	eachSeed(t, func(t *testing.T, seed uint64) {
		config := onFloor()
		config.SendRate = 4
		r := gather(t, seed, config, "abcdefghijklm")
		for i, p := range r.Peers {
			body := crate(p.Name(), 0.1*float64(i%4), 0.7+1.5*float64(i%3), 0.02*float64(i))
			body.Policy, body.Transient = scene.Locked, true
			r.must(p.Spawn(body))
			r.Run(200 * time.Millisecond)
		}
		r.Run(10 * time.Second)
		r.each(time.Second, r.Disagreement)
	})
}

func TestACopyThatIsFarAstrayJumpsAtOnce(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "ab")
		a, b := r.Peers[0], r.Peers[1]
		walker, safe := scene.Person("walker").At(0, 0.9, 0), scene.Box("safe", baton.Vec3{1, 1, 1}, 500).At(0, 0.5, 1.2)
		walker.Transient, safe.Transient = true, true
		r.must(a.Spawn(walker), b.Spawn(safe), a.Walk("walker", baton.Walk{Vel: baton.Vec3{0, 0, 1}}))
		r.Run(2 * time.Second)
		r.Net.CutOneWay("b", "a")
		r.must(b.Impulse("safe", baton.Vec3{0, 0, 500 * 10}))
		r.Run(600 * time.Millisecond)
		r.Net.HealAll()
		r.Run(400 * time.Millisecond)
		off := position(a, "safe").Dist(position(b, "safe"))
		r.must(unless(off < 1, "the copy is %.1f m off", off))
	})
}
