package roomtest_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

func TestBadOperationsAreRefusedAndChangeNothing(t *testing.T) {
	t.Parallel()
	r := gather(t, 1, yard(), "ab")
	a, b := r.Peers[0], r.Peers[1]
	r.must(a.Enter("car"), a.Grab("wall0"), b.Grab("spare"))
	r.Run(2 * time.Second)
	before, nan := a.Object("wall0").State(), math.NaN()
	a.Events = nil
	towed := crate("towed", 0, 9, 0)
	towed.Joints = []scene.Joint{{Type: scene.BallJoint, To: "nothing"}}
	at := func(m baton.Motion) baton.State { return baton.State{Motion: m} }

	for want, errs := range map[error][]error{
		baton.ErrUnknown:    {a.Enter("nothing"), a.Despawn(""), a.Send("nobody", nil), a.Send("a", nil), a.Spawn(towed)},
		baton.ErrNameTaken:  {a.Spawn(crate("car", 0, 9, 0))},
		baton.ErrTaken:      {a.Grab("spare")},
		baton.ErrNotOwner:   {a.Set("spare", before), a.Release("spare"), a.Exit("wall1"), b.Drive("car", baton.Controls{})},
		baton.ErrUnsuitable: {a.Enter("wall1"), a.Drive("wall0", baton.Controls{}), a.Grab("floor"), a.Spawn(crate("", 0, 9, 0))},
		baton.ErrRange: {
			a.Drive("car", baton.Controls{Throttle: 2}), a.Drive("car", baton.Controls{Steer: nan}), a.Drive("car", baton.Controls{Brake: -1}),
			a.Impulse("wall1", baton.Vec3{1e300}), a.Impulse("wall1", baton.Vec3{nan}), a.Focus(baton.Vec3{math.Inf(1)}),
			a.Set("wall0", at(baton.Motion{Pos: baton.Vec3{0, 1e9}})), a.Set("wall0", at(baton.Motion{Rot: baton.Quat{0, 0, 0, nan}})),
			a.Set("wall0", baton.State{Data: make([]byte, 257)}), a.Send("b", make([]byte, baton.MaxMessage+1)),
		},
	} {
		for i, err := range errs {
			if !errors.Is(err, want) {
				t.Errorf("case %d: got %v, want %v", i, err, want)
			}
		}
	}
	r.must(unless(a.Spawn(scene.Sphere("ball", -1, 1)) != nil, "a negative radius is spawned"))
	r.Run(time.Second)
	r.must(unless(a.Events == nil && a.Object("wall0").State().Motion == before.Motion, "something changed: %v", a.Events))

	r.refuse(r.Join("c").Grab("car"), baton.ErrNotReady)
	r.must(a.Close(), a.Close())
	r.refuse(a.Exit("car"), baton.ErrClosed)
}

func TestBadConfigsNameTheSetting(t *testing.T) {
	for clue, config := range map[string]baton.Config{
		"TickRate":    {TickRate: -1},
		"CellSize":    {CellSize: math.NaN()},
		"Budget":      {Budget: 1},
		"SendRate":    {SendRate: 1e9},
		"FitnessBias": {FitnessBias: 1},
		"delay":       {Smoothing: baton.Predict, Delay: time.Millisecond},
		"twin":        onFloor(crate("twin", 0, 1, 0), crate("twin", 5, 1, 0)),
	} {
		if _, err := baton.NewSession(netsim.New(1).Join("a"), config); err == nil || !strings.Contains(err.Error(), clue) {
			t.Errorf("%s: got %v", clue, err)
		}
	}
}

func TestAValueBeyondThePrecisionsRangeIsReportedOnce(t *testing.T) {
	config := onFloor(crate("box", 0, 0.5, 0))
	config.Precision.MaxVelocity = 10
	r := gather(t, 1, config, "ab")
	a, b := r.Peers[0], r.Peers[1]
	r.must(a.Impulse("box", baton.Vec3{0, 300, 0}))
	r.Run(time.Second)
	problems := a.Seen(baton.Problem)
	r.must(unless(len(problems) == 1 && errors.Is(problems[0].Err, baton.ErrRange), "got %v", problems),
		unless(position(b, "box")[1] > 15, "the other peer has it at %.1f", position(b, "box")))
}

func TestAGameWithoutPhysicsSharesPosesAndData(t *testing.T) {
	r := room{roomsim.New(1, baton.Config{}), t}
	own := func(c *baton.Config) { c.Engine = baton.NoPhysics() }
	a, b := r.Join("a", own), r.Join("b", own)
	r.agree(3 * time.Second)
	want := baton.State{Motion: baton.Motion{Pos: baton.Vec3{1, 2, 3}}, Word: 7, Data: []byte{0, 255}}
	r.must(a.Spawn(scene.Point("cursor")), a.Set("cursor", want))
	r.Run(time.Second)
	r.agree(time.Second)
	got := b.Object("cursor").State()
	r.must(unless(got.Pos == want.Pos && got.Word == 7 && string(got.Data) == string(want.Data), "got %+v", got))
}

func TestALongFrameCatchesUpInSteps(t *testing.T) {
	ticks := 0
	r := gather(t, 1, baton.Config{OnTick: func() { ticks++ }}, "a")
	ticks = 0
	r.Step(500 * time.Millisecond)
	r.must(unless(ticks == 6, "%d ticks in one frame", ticks))
	r.Run(10 * roomsim.Frame)
	r.must(unless(ticks >= 39 && ticks <= 40, "%d ticks after catching up", ticks))
}

func TestARayCastLeadsBackToItsObject(t *testing.T) {
	r := gather(t, 1, onFloor(crate("near", 0, 0.5, 0), crate("far", 5, 0.5, 0)), "ab")
	b := r.Peers[1]
	hit, err := b.Physics().CastRay(fixed.Vec3FromFloats(baton.Vec3{5, 3, 0}), fixed.Vec3FromFloats(baton.Vec3{0, -9, 0}), physics.Filter{})
	far := b.Object("far")
	r.must(err, unless(b.ObjectOf(hit.Body) == far && far.PhysicsID() == hit.Body, "the ray found %+v", hit))
	r.must(b.Despawn("far"), unless(b.ObjectOf(hit.Body) == nil, "a despawned body still has an object"))
}
