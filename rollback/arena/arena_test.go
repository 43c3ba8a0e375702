package arena

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/scene"
)

var update = flag.Bool("update", false, "rewrite the sample of the newest revision")

const sample = "testdata/yard-v1.arena"

func crate(name string, x, y, z float64) scene.Body {
	return scene.Box(name, geom.Vec3{1, 1, 1}, 10).At(x, y, z)
}

// yard has two cars, and a stack of crates in front of the first.
func yard(t testing.TB) *Arena {
	a, err := New(&scene.Scene{Bodies: []scene.Body{
		scene.Floor("floor", 400), scene.Car("red"), scene.Car("blue").At(8, 1, 0),
		crate("low", 0, 0.5, 6), crate("middle", 0.1, 1.5, 6), crate("high", 0, 2.5, 6),
	}}, 0)
	if err != nil {
		t.Fatal(err)
	}
	return a
}

func spawn(t testing.TB, body scene.Body) []byte {
	input, err := Spawn(body)
	if err != nil {
		t.Fatal(err)
	}
	return input
}

// do runs one tick with one player's inputs.
func (a *Arena) do(player string, inputs ...[]byte) []any {
	frame := rollback.Frame{Tick: a.tick}
	for _, data := range inputs {
		frame.Inputs = append(frame.Inputs, rollback.Input{Player: player, Data: data})
	}
	return a.Step(frame)
}

func (a *Arena) idle(ticks int) {
	for range ticks {
		a.do("")
	}
}

func (a *Arena) get(name string) Object {
	o, _ := a.Object(name, 1)
	return o
}

func TestInputsDoWhatTheySay(t *testing.T) {
	a := yard(t)
	ball := scene.Sphere("ball", 0.5, 2).At(-9, 5, 0)
	effects := a.do("ann", Enter("red"), Enter("red"), Drive("red", Controls{Throttle: 1}),
		spawn(t, ball), Impulse("ball", geom.Vec3{-4, 0, 0}), Despawn("high"))
	if want := []any{Seat{"red", "ann", true}, Spawned{"ball"}, Despawned{"high"}}; !slices.Equal(effects, want) {
		t.Fatalf("got %v, want %v", effects, want)
	}
	a.idle(30)
	car := a.get("red")
	if _, ok := a.Object("high", 1); ok || car.Motion.Vel[2] < 1 || !car.Held || car.Owner != "ann" || math.Abs(a.get("ball").Motion.Vel[0]+2) > 0.01 {
		t.Errorf("the car is %+v, and the ball %+v", car, a.get("ball"))
	}
	a.do("ann", Exit("red"))
	if controls, _ := a.World().Controls(car.ID); controls.Throttle != 0 || a.get("red").Held {
		t.Errorf("after getting out the controls are %+v", controls)
	}
}

func TestAPushOffCentreOrATwistSpins(t *testing.T) {
	for _, inputs := range [][][]byte{
		{Push("ball", geom.Vec3{2, 0, 0}, geom.Vec3{-9, 5, 0.5})}, {Impulse("ball", geom.Vec3{2, 0, 0}), Twist("ball", geom.Vec3{0, 1, 0})},
	} {
		a := yard(t)
		a.do("ann", append([][]byte{spawn(t, scene.Sphere("ball", 0.5, 2).At(-9, 5, 0))}, inputs...)...)
		if m := a.get("ball").Motion; math.Abs(m.Vel[0]-1) > 0.01 || math.Abs(m.Spin[1]-5) > 0.05 {
			t.Errorf("it moves as %+v", m)
		}
	}
}

func TestARefusedInputChangesNothing(t *testing.T) {
	tied := crate("tied", 0, 9, 0)
	tied.Joints = []scene.Joint{{Type: scene.BallJoint, To: "nothing"}}
	for _, c := range []struct {
		player string
		input  []byte
		cause  string
	}{
		{"bob", Enter("red"), `driven by "ann"`},
		{"bob", Drive("red", Controls{}), `driven by "ann"`},
		{"bob", Despawn("red"), `driven by "ann"`},
		{"bob", Exit("blue"), "enter it first"},
		{"bob", Enter("low"), "not a vehicle"},
		{"bob", Despawn("ghost"), "no object"},
		{"bob", Impulse("floor", geom.Vec3{1}), "static"},
		{"bob", Impulse("low", geom.Vec3{math.NaN()}), "out of range"},
		{"bob", spawn(t, crate("low", 0, 9, 0)), "already"},
		{"bob", spawn(t, tied), "to join it to"},
		{"bob", nil, "not an arena's input"},
		{"ann", Drive("red", Controls{Brake: 2}), "brake from 0 to 1"},
	} {
		a, untouched := yard(t), yard(t)
		untouched.do("ann", Enter("red"))
		untouched.idle(1)
		a.do("ann", Enter("red"))
		effects := a.do(c.player, c.input)
		if len(effects) != 1 || !strings.Contains(fmt.Sprint(effects[0].(Refused).Err), c.cause) || a.Hash() != untouched.Hash() {
			t.Errorf("%s: got %v, or the world changed", c.cause, effects)
		}
	}
}

func TestALeavingPlayerFreesItsCar(t *testing.T) {
	a, flag := yard(t), crate("flag", 20, 1, 0)
	flag.Transient = true
	a.do("ann", Enter("red"), spawn(t, flag), spawn(t, crate("gift", 30, 1, 0)))
	effects := a.Step(rollback.Frame{Tick: 1, Left: []string{"ann"}})
	if want := []any{Seat{"red", "ann", false}, Despawned{"flag"}}; !slices.Equal(effects, want) || a.get("gift").Owner != "" {
		t.Errorf("got %v, want %v", effects, want)
	}
}

// crash drives into the stack while bodies come and go, so that contacts are
// cached and slots are freed and reused.
func crash(t testing.TB, game rollback.Game) {
	script := map[int][][]byte{
		0:  {Enter("red"), Drive("red", Controls{Throttle: 1})},
		20: {spawn(t, crate("one", 0, 3.6, 6)), spawn(t, crate("two", 1.2, 0.5, 6))},
		50: {Despawn("blue"), Despawn("one")},
		53: {spawn(t, crate("three", -1.1, 0.5, 6)), spawn(t, crate("one", 0, 4, 6))},
	}
	for tick := range 130 {
		frame := rollback.Frame{Tick: tick}
		for _, data := range script[tick] {
			frame.Inputs = append(frame.Inputs, rollback.Input{Player: "ann", Data: data})
		}
		game.Step(frame)
	}
}

func TestACheckpointKeepsItsHash(t *testing.T) {
	a := yard(t)
	checkpoint := a.NewCheckpoint()
	for _, input := range [][]byte{Enter("car"), spawn(t, crate("new", 0, 2, 0)), Despawn("new"), Exit("car")} {
		checkpoint.Capture()
		want := a.Hash()
		a.do("red", input)
		a.idle(30)
		if got := checkpoint.Hash(); got != want || got == a.Hash() {
			t.Errorf("it has %016x, was captured at %016x, and the world is now at %016x", got, want, a.Hash())
		}
	}
}

func TestRestoringLeavesNothingOut(t *testing.T) {
	straight, restored := yard(t), yard(t)
	test := rollback.NewSyncTest(restored, 8)
	crash(t, straight)
	crash(t, test)
	if test.Err() != nil || !bytes.Equal(straight.Save(nil), restored.Save(nil)) {
		t.Errorf("the worlds differ in %s: %v", straight.Diff(straight.Save(nil), restored.Save(nil)), test.Err())
	}
	if moved := straight.get("low").Motion.Pos.Dist(geom.Vec3{0, 0.5, 6}); moved < 1 {
		t.Errorf("the crash moved the stack only %.2f m", moved)
	}
}

// meddler nudges a body behind the session's back, and not when a tick runs again.
type meddler struct {
	*Arena
	done bool
}

func (m *meddler) Step(frame rollback.Frame) []any {
	if frame.Tick == 12 && !m.done {
		m.done = m.World().ApplyImpulse(m.get("blue").ID, fixed.Vec3{X: fixed.One}) == nil
	}
	return m.Arena.Step(frame)
}

func TestSyncTestNamesTheFirstBody(t *testing.T) {
	test := rollback.NewSyncTest(&meddler{Arena: yard(t)}, 4)
	crash(t, test)
	if failure, ok := errors.AsType[*rollback.SyncError](test.Err()); !ok || failure.Tick != 12 || !strings.HasPrefix(failure.Where, `body "blue"`) {
		t.Errorf("got %v", test.Err())
	}
}

func readSample(t testing.TB) []byte {
	saved, err := os.ReadFile(sample)
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestPlayersWalkTheirOwnCharacters(t *testing.T) {
	a := yard(t)
	a.do("ann", spawn(t, scene.Person("me").At(-9, 0.9, 0)), Walk("me", Gait{Vel: geom.Vec3{0, 0, 3}}))
	for _, input := range [][]byte{Walk("me", Gait{}), Jump("me", 3), Walk("red", Gait{})} {
		if effects := a.do("bob", input); len(effects) != 1 {
			t.Errorf("another's input has the effects %v", effects)
		}
	}
	for _, input := range [][]byte{Walk("me", Gait{})[:9], Jump("me", -1), Drive("me", Controls{})} {
		if effects := a.do("ann", input); len(effects) != 1 {
			t.Errorf("a wrong input has the effects %v", effects)
		}
	}
	a.idle(60)
	if me := a.get("me"); !me.Grounded || me.Motion.Vel != (geom.Vec3{0, 0, 3}) {
		t.Errorf("it walks as %+v", me)
	}
	a.do("ann", Jump("me", 4))
	if me := a.get("me"); me.Grounded || me.Motion.Vel[1] < 3.8 {
		t.Errorf("it jumps as %+v", me)
	}
	a.Step(rollback.Frame{Tick: a.tick, Left: []string{"ann"}})
	a.idle(120)
	if me := a.get("me"); !me.Asleep || len(a.do("bob", Enter("me"), Walk("me", Gait{Turn: 1}))) != 1 || a.get("me").Asleep {
		t.Errorf("once its player has left it is %+v, and then %+v", me, a.get("me"))
	}
}

func TestSampleStillLoads(t *testing.T) {
	a := yard(t)
	if err := a.Load(readSample(t)); err != nil || a.get("red").Owner != "ann" || a.get("three").Body == nil || a.tick != 130 {
		t.Errorf("at tick %d the car is %+v: %v", a.tick, a.get("red"), err)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(readSample(f))
	f.Fuzz(func(t *testing.T, saved []byte) {
		a := yard(t)
		before := a.Hash()
		if err := a.Load(saved); err != nil && a.Hash() != before {
			t.Fatalf("a failed load changed the world: %v", err)
		}
		a.do("ann", Exit("red"), Despawn("low"))
	})
}

func FuzzInput(f *testing.F) {
	for _, input := range [][]byte{
		spawn(f, scene.Car("green").At(0, 4, 0)), Despawn("low"), Enter("blue"), Exit("red"),
		Drive("red", Controls{1, -1, 0}), Impulse("low", geom.Vec3{1e9, 0, 0}), Walk("low", Gait{Turn: 1}), Jump("low", 1),
	} {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input []byte) {
		a := yard(t)
		a.do("ann", Enter("red"))
		test := rollback.NewSyncTest(a, 2)
		for tick := 1; tick < 4; tick++ {
			test.Step(rollback.Frame{Tick: tick, Inputs: []rollback.Input{{Player: "ann", Data: input}}})
		}
		if test.Err() != nil {
			t.Fatal(test.Err())
		}
	})
}
