package roomtest_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

// holdField gives the first peer a field of crates, and a way to toss them all.
func holdField(t *testing.T, config baton.Config, crates int, names string) (r room, toss func()) {
	config.Scene = roomsim.Field(crates, false)
	r = gather(t, 1, config, names)
	r.Net.SetConditions(roomsim.Good)
	a, random := r.Peers[0], rand.New(rand.NewPCG(1, 1))
	for i := range crates {
		r.must(a.Grab(fmt.Sprint("crate", i)))
	}
	r.agree(20 * time.Second)
	r.Run(3 * time.Second)
	return r, func() {
		spread := func(limit float64) float64 { return (2*random.Float64() - 1) * limit }
		for i := range crates {
			name := fmt.Sprint("crate", i)
			state := a.Object(name).State()
			state.Vel, state.Spin = baton.Vec3{spread(1), 4, spread(1)}, baton.Vec3{spread(6), spread(6), spread(6)}
			r.must(a.Set(name, state))
		}
	}
}

func TestNineHundredCratesStayWithinTheBudget(t *testing.T) {
	slow(t)
	t.Parallel()
	r, toss := holdField(t, baton.Config{}, 900, "ab")
	a, b := r.Peers[0], r.Peers[1]
	rest := r.kbits("a", "b", 3*time.Second)
	r.must(unless(rest < 24, "%.0f kbit/s at rest", rest))

	total := 0.0
	for range 3 {
		before := map[string]baton.Vec3{}
		for o := range b.Objects() {
			before[o.Name()] = o.State().Pos
		}
		toss()
		total += r.kbits("a", "b", time.Second)
		for o := range b.Objects() {
			r.must(unless(o.Static() || o.State().Pos != before[o.Name()], "%s starves", o.Name()))
		}
	}
	r.must(unless(total/3 <= 256 && total/3 > 200, "%.0f kbit/s in motion", total/3))
	r.until(20*time.Second, func() error {
		for o := range a.Objects() {
			if o.State().Vel.Len() > 0.02 {
				return fmt.Errorf("%s moves", o.Name())
			}
		}
		return nil
	})
	r.agree(2 * time.Second)
}

func TestTheUploadLimitIsSharedFairly(t *testing.T) {
	t.Parallel()
	r, toss := holdField(t, baton.Config{UploadLimit: 200}, 200, "abc")
	toss()
	r.Run(time.Second)
	toss()
	toC := r.Net.Traffic("a", "c").Bytes
	rateB := r.kbits("a", "b", time.Second)
	rateC := float64(r.Net.Traffic("a", "c").Bytes-toC) * 8 / 1000
	r.must(unless(min(rateB, rateC) > 80 && rateB+rateC < 220, "%.0f and %.0f kbit/s", rateB, rateC))
}

func TestADrivenCarStaysFreshOnAFullLink(t *testing.T) {
	t.Parallel()
	r, toss := holdField(t, baton.Config{Budget: 64}, 300, "ab")
	a, b := r.Peers[0], r.Peers[1]
	r.must(a.Spawn(scene.Car("car").At(200, 1, 0)))
	r.drive(a, "car", baton.Controls{Throttle: 1, Steer: 0.3})
	r.Run(time.Second)
	for range 3 {
		toss()
		r.each(time.Second, func() error {
			off := position(a, "car").Dist(position(b, "car")) - speed(a, "car")*(a.Time()-b.Time()).Abs().Seconds()
			return unless(off < 0.25, "the car is %.2f m off", off)
		})
	}
}

func TestClaimsAndMessagesDoNotStarveStatesOnAThinLink(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		config := onFloor(scene.Car("car"), crate("toy", 30, 0.5, 0))
		config.Budget = 24
		r := gather(t, seed, config, "ab")
		a, b := r.Peer("a"), r.Peer("b")
		r.drive(a, "car", baton.Controls{Throttle: 0.5, Steer: 0.3})
		var frames uint16
		r.each(8*time.Second, func() error {
			if a.Release("toy") != nil {
				r.must(a.Grab("toy"))
			}
			frames++
			r.must(a.Send("b", make([]byte, 40)), a.SetData("car", frames, nil))
			age := time.Duration(frames-b.Object("car").State().Word) * roomsim.Frame
			return unless(age < 2500*time.Millisecond, "the car's state is %v old", age)
		})
	})
}

func TestFarObjectsCostLittleAndAppearWhereTheyAre(t *testing.T) {
	t.Parallel()
	r, toss := holdField(t, baton.Config{}, 150, "ab")
	a, b := r.Peers[0], r.Peers[1]
	cost := func() float64 { toss(); return r.kbits("a", "b", time.Second) }
	near := cost() + cost()
	r.must(b.Focus(baton.Vec3{1500, 0, 0}))
	cost()
	far := cost() + cost()
	r.must(unless(far < near/3 && !b.Object("crate0").InInterest(), "%.0f kbit/s far and %.0f near", far/2, near/2))

	r.Run(8 * time.Second)
	r.must(b.Focus(baton.Vec3{}))
	r.Run(500 * time.Millisecond)
	shown := b.Object("crate0").Shown().Pos
	r.must(unless(shown.Dist(position(a, "crate0")) < 0.004, "it is shown at %.3f", shown))
}

func TestInterestHasHysteresisAndCoversWhatIsOwned(t *testing.T) {
	t.Parallel()
	config := onFloor(crate("west", -100, 0.5, 0), crate("mine", 1000, 0.5, 0), crate("beside", 1005, 0.5, 0))
	config.CellSize, config.MinHosts = 100, 1
	r := gather(t, 1, config, "a")
	b := r.Join("b", bias(-0.5))
	r.agree(5 * time.Second)
	for _, step := range []struct {
		x    float64
		west bool
	}{{49, true}, {52, true}, {60, false}, {48, false}, {40, true}} {
		r.must(b.Focus(baton.Vec3{step.x, 0, 0}))
		r.Step(roomsim.Frame)
		r.must(unless(b.Object("west").InInterest() == step.west, "from x = %v, interest in the west should be %v", step.x, step.west))
	}
	r.must(unless(!b.Object("beside").InInterest(), "it watches everything"), b.Grab("mine"))
	r.Run(time.Second)
	r.must(unless(b.Object("beside").InInterest(), "an owner lacks its surroundings"))
}

func TestAnObjectThatLeavesTheAreaLeavesNoGhost(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(crate("box", 0, 0.5, 0)), "abc")
		a := r.Peers[0]
		r.must(a.Grab("box"), r.Peers[1].Focus(baton.Vec3{}), r.Peers[2].Focus(baton.Vec3{}))
		r.Run(time.Second)
		for _, x := range []float64{1000, -1000} {
			r.must(a.Teleport("box", baton.State{Motion: baton.Motion{Pos: baton.Vec3{x, 0.5, 0}}}))
			r.Run(2 * time.Second)
			for _, p := range r.others(a) {
				r.must(unless(!p.Object("box").InInterest(), "%s still has it at %.0f", p.Name(), position(p, "box")), p.Focus(baton.Vec3{x, 0, 0}))
			}
			r.Run(time.Second)
			r.agree(time.Second)
		}
	})
}

func TestALateJoinerGetsTenThousandObjectsNearestFirst(t *testing.T) {
	slow(t)
	t.Parallel()
	r := room{roomsim.New(1, baton.Config{Scene: roomsim.Field(10_000, true)}), t}
	r.Net.SetConditions(roomsim.WiFi)
	r.Join("a")
	r.Step(roomsim.Frame)
	b := r.Join("b", withoutScene)
	r.must(b.Focus(baton.Vec3{150, 0, 150}))
	took := r.until(time.Second, func() error { return unless(b.Object("crate9999") != nil, "the nearest is missing") })
	r.must(unless(b.Object("crate0") == nil, "the farthest came as early"))
	r.until(3*time.Second-took, func() error { return unless(b.Ready(), "not ready") })
	r.must(unless(b.Object("crate0") != nil, "the farthest is missing"))
}

// rattling knocks each moving body about four times a second, so that its path is costly to code.
type rattling struct {
	baton.Engine
	bodies int
	random *rand.Rand
}

func (e *rattling) Add(id baton.BodyID, body baton.Body) error {
	e.bodies++
	return e.Engine.Add(id, body)
}

func (e *rattling) Step(dt time.Duration) {
	knock := func() baton.Vec3 {
		return baton.Vec3{e.random.NormFloat64(), e.random.NormFloat64(), e.random.NormFloat64()}
	}
	for range e.bodies / 15 {
		id := baton.BodyID(e.random.IntN(e.bodies))
		if state := e.State(id); !state.Asleep {
			state.Vel, state.Spin = knock(), knock()
			e.SetState(id, state)
		}
	}
	e.Engine.Step(dt)
}

// BenchmarkUpdate times one of 8 peers among 1,000 moving objects, with an
// engine that does next to nothing.
func BenchmarkUpdate(b *testing.B) {
	const objects, peers = 1000, 8
	for _, kind := range []struct {
		owners  int
		rattled bool
	}{{1, false}, {peers, false}, {1, true}, {peers, true}} {
		b.Run(fmt.Sprintf("owners=%d/rattled=%v", kind.owners, kind.rattled), func(b *testing.B) {
			r := roomsim.New(1, baton.Config{Scene: roomsim.Field(objects, true)})
			for i := range peers {
				engine := baton.NoPhysics()
				if kind.rattled {
					engine = &rattling{engine, 0, rand.New(rand.NewPCG(2, 2))}
				}
				r.Join(fmt.Sprint(i), func(c *baton.Config) { c.Engine = engine })
				r.Run(time.Second)
			}
			random := rand.New(rand.NewPCG(1, 1))
			for i := range objects {
				p, name := r.Peers[i%kind.owners], fmt.Sprint("crate", i)
				state := p.Object(name).State()
				state.Vel, state.Spin = baton.Vec3{random.Float64(), 0, random.Float64()}, baton.Vec3{1, random.Float64(), 0}
				if p.Grab(name) != nil || p.Set(name, state) != nil {
					b.Fatal("cannot move", name)
				}
			}
			r.Run(5 * time.Second)
			first := r.Peers[0]
			first.Frozen = true
			b.ReportAllocs()
			for b.Loop() {
				b.StopTimer()
				r.Step(roomsim.Frame)
				b.StartTimer()
				first.Update(first.Node.Now())
			}
		})
	}
}

func TestALongerRouteIsNotTakenForAFullLink(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(scene.Car("car")), "ab")
		a := r.Peers[0]
		free := func() error { return unless(a.Stats().Links[0].Rate == 256_000, "%d bit/s", a.Stats().Links[0].Rate) }
		r.must(free())
		r.Net.SetConditions(roomsim.Good)
		r.drive(a, "car", baton.Controls{Throttle: 1})
		r.Run(3 * time.Second)
		r.Net.SetConditions(roomsim.Bad)
		r.Run(5 * time.Second)
		r.must(free())
	})
}
