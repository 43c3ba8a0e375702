package roomtest_test

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/jitter"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

// row is cars that stand bumper to bumper, until car z runs into the first.
type row struct {
	cars  string
	angle float64 // radians between their line and z's path
	awake bool    // they never sleep, like a car that is stuck with its throttle on
}

// ram returns the velocities of z and of the last car after the crash, as their drivers have them.
func (c row) ram(t *testing.T, seed uint64, players string) (rammer, last baton.Vec3) {
	const length = 4           // of a car
	start := float64(seed % 8) // what is near is judged on a coarse grid
	turn := geom.Rotation(baton.Vec3{0, c.angle, 0})
	config := onFloor(scene.Car("z").At(start, 1, start-50))
	for i, name := range c.cars {
		car := scene.Car(string(name))
		car.Pos = turn.Rotate(baton.Vec3{0, 1, length * (float64(i) + 0.5)}).Add(baton.Vec3{start, 0, start})
		car.Rot, car.NoSleep = turn, c.awake
		config.Scene.Bodies = append(config.Scene.Bodies, car)
	}
	r := gather(t, seed, config, players)
	for i, name := range c.cars + "z" {
		r.must(r.Peers[i%len(players)].Enter(string(name)))
	}
	r.Run(5 * time.Second)
	driver, victim, car := r.Peers[len(players)-1], r.Peers[max(len(players)-2, 0)], c.cars[len(c.cars)-1:]
	r.must(driver.Drive("z", baton.Controls{Throttle: 1}))
	r.until(20*time.Second, func() error { return unless(speed(driver, c.cars[:1]) > 0.5, "no crash") })
	r.Run(500 * time.Millisecond)
	return driver.Object("z").State().Vel, victim.Object(car).State().Vel
}

func TestACrashIntoStandingCarsIsAsOnOneMachine(t *testing.T) {
	for _, c := range []row{
		{cars: "a"},
		{cars: "a", awake: true},
		{cars: "abc", angle: math.Pi / 4},
		{cars: "abcd", angle: math.Pi / 6, awake: true},
	} {
		t.Run(fmt.Sprintf("%+v", c), func(t *testing.T) {
			eachSeed(t, func(t *testing.T, seed uint64) {
				wantRammer, wantLast := c.ram(t, seed, "z")
				rammer, last := c.ram(t, seed, c.cars+"z")
				if rammer.Dist(wantRammer) > 1 || last.Dist(wantLast) > 1 {
					t.Errorf("the rammer goes on at %.1f, and the last car at %.1f; on one machine, at %.1f and %.1f", rammer, last, wantRammer, wantLast)
				}
			})
		})
	}
}

// A passing car is simulated by an onlooker for a while. It crashes at each moment about the end of that.
func TestACrashThatAnOnlookerComputedIsNotUndone(t *testing.T) {
	t.Parallel()
	computed := false
	for distance := 19.0; distance < 22; distance += 0.3 {
		r := gather(t, 1, onFloor(scene.Car("a").At(4, 1, 0), scene.Car("b").At(0, 1, -40), scene.Car("c").At(0, 1, distance)), "abc")
		r.Net.SetConditions(roomsim.WiFi)
		for _, p := range r.Peers {
			r.must(p.Enter(p.Name()))
		}
		r.Run(3 * time.Second)
		driver, car := r.Peers[1], r.Peers[0].Object("b")
		r.must(driver.Drive("b", baton.Controls{Throttle: 1}))
		var path jitter.Track
		felt, top := false, 0.0
		r.each(5*time.Second, func() error {
			path.Add(driver.Time(), jitter.Sample{Time: driver.Time(), Motion: driver.Object("b").State().Motion})
			top = max(top, car.State().Vel.Len())
			felt = felt || car.Simulated() && car.State().Vel.Len() < top-5
			off := car.Shown().Pos.Dist(path.Predict(car.ShownTime()).Pos)
			return unless(!felt || off < 0.15, "a crash %.1f m on is drawn %.2f m off", distance, off)
		})
		computed = computed || felt
	}
	if !computed {
		t.Error("the onlooker computed no crash")
	}
}

func TestABlowThatOnlyItsOwnerFeltIsSoonMadeUp(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, onFloor(), "ab")
	r.Net.SetConditions(netsim.Conditions{Delay: 10 * time.Millisecond})
	a, b := r.Peers[0], r.Peers[1]
	walker, safe := scene.Person("walker").At(0, 0.9, 0), scene.Box("safe", baton.Vec3{1, 1, 1}, 500).At(0, 0.5, 1.2)
	walker.Transient, safe.Transient = true, true
	r.must(a.Spawn(walker), b.Spawn(safe), a.Walk("walker", baton.Walk{Vel: baton.Vec3{0, 0, 1}}))
	r.Run(2 * time.Second)
	r.must(unless(a.Object("safe").Simulated(), "there is no contest"), b.Impulse("safe", baton.Vec3{0, 0, 500 * 10}))
	r.Run(300 * time.Millisecond)
	off := position(a, "safe").Dist(position(b, "safe"))
	r.must(unless(off < 0.03, "the copy is %.2f m off", off))
}

func TestABodyThatIsStruckInEveryTickIsLetGo(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, onFloor(), "ab")
	a, b := r.Peers[0], r.Peers[1]
	walker, box := scene.Person("walker").At(0, 0.9, 0), crate("box", 0, 0.5, 1.2)
	walker.Transient, box.Transient = true, true
	r.must(a.Spawn(walker), b.Spawn(box), a.Walk("walker", baton.Walk{Vel: baton.Vec3{0, 0, 1}}))
	press := func() error { return b.Force("box", baton.Force{Force: baton.Vec3{0, -250 * box.Mass, 0}}) }
	r.each(2*time.Second, press)
	r.must(unless(a.Object("box").Simulated(), "there is no contest"), a.Walk("walker", baton.Walk{Vel: baton.Vec3{0, 0, -5}}))
	r.each(2*time.Second, press)
	r.must(unless(!a.Object("box").Simulated(), "the contest goes on"))
}
