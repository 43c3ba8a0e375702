package roomtest_test

import (
	"math"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

func TestPosesAloneGiveASmoothPathThatEndsAtTheLast(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := room{roomsim.New(seed, baton.Config{}), t}
		own := func(c *baton.Config) { c.Engine = baton.NoPhysics() }
		a, b := r.Join("a", own), r.Join("b", own)
		r.agree(3 * time.Second)
		r.Net.SetConditions(roomsim.Bad)
		path := func(at time.Duration) baton.Pose {
			sin, cos := math.Sincos(at.Seconds())
			return baton.Pose{Pos: baton.Vec3{5 * cos, 0, 5 * sin}, Rot: geom.Rotation(baton.Vec3{0, at.Seconds(), 0})}
		}
		r.must(a.Spawn(scene.Point("cursor")), a.Grab("cursor"))
		var last baton.Pose
		for frame := range 1000 {
			r.Step(time.Second / 144) // out of step with the ticks
			last = path(a.FrameTime())
			if r.must(a.Move("cursor", last)); frame > 500 {
				o := b.Object("cursor")
				shown, want := o.Shown(), path(o.ShownTime())
				r.must(unless(shown.Pos.Dist(want.Pos) < 0.02 && shown.Rot.Angle(want.Rot) < 0.01, "frame %d shows %.3f, not %.3f", frame, shown, want))
			}
		}
		r.Run(time.Second)
		r.agree(2 * time.Second)
		r.must(unless(position(a, "cursor") == last.Pos && b.Object("cursor").State().Asleep, "it ends as %+v", a.Object("cursor").State()))
		r.refuse(b.Move("cursor", last), baton.ErrNotOwner)
		r.refuse(a.Move("cursor", baton.Pose{Pos: baton.Vec3{math.NaN()}}), baton.ErrRange)
	})
}

func TestAnObjectMovedByHandFliesOnWhenReleased(t *testing.T) {
	r := gather(t, 1, onFloor(crate("crate", 0, 0.5, 0)), "ab")
	a := r.Peers[0]
	r.must(a.Grab("crate"))
	for frame := range 30 {
		r.Step(roomsim.Frame)
		r.must(a.Move("crate", baton.Pose{Pos: baton.Vec3{float64(frame) / 10, 3, 0}}))
	}
	r.must(a.Release("crate"))
	r.Run(300 * time.Millisecond)
	vel := a.Object("crate").State().Vel
	r.must(unless(math.Abs(vel[0]-6) < 0.1 && vel[1] < -2, "it flies at %.2f", vel))
}

func TestAKinematicObjectStopsWhenItsMoverIsGone(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		lift := crate("lift", 0, 3, 0)
		lift.Kinematic = true
		r := gather(t, seed, onFloor(lift), "abc")
		a, b := r.Peers[0], r.Peers[1]
		r.must(a.Grab("lift"))
		for frame := range 60 {
			r.Step(roomsim.Frame)
			r.must(a.Move("lift", baton.Pose{Pos: baton.Vec3{float64(frame) / 10, 3, 0}}))
		}
		r.Crash(a)
		r.agree(10 * time.Second)
		r.must(unless(math.Abs(position(b, "lift")[0]-5.5) < 0.5, "it stopped at %.2f", position(b, "lift")))
	})
}

func TestDataReachesTheOthersWithoutWakingTheObject(t *testing.T) {
	r := gather(t, 1, onFloor(crate("crate", 0, 0.5, 0)), "ab")
	owner := r.ownerOf("crate")
	r.must(owner.SetData("crate", 9, []byte("open")))
	r.refuse(owner.SetData("crate", 1, make([]byte, 257)), baton.ErrRange)
	r.each(time.Second, func() error { return unless(owner.Object("crate").State().Asleep, "it woke") })
	got := r.others(owner)[0].Object("crate").State()
	r.must(unless(got.Word == 9 && string(got.Data) == "open", "got %+v", got))
}

func TestAStepWhileTheTicksCatchUpIsNoLeap(t *testing.T) {
	lift := crate("lift", 0, 3, 0)
	lift.Kinematic = true
	r := gather(t, 1, onFloor(lift), "ab")
	a := r.Peers[0]
	r.must(a.Grab("lift"))
	pause(r, a, 900*time.Millisecond)
	for _, x := range []float64{0, 0.3} {
		r.Step(roomsim.Frame)
		r.must(a.Move("lift", baton.Pose{Pos: baton.Vec3{x, 3, 0}}))
	}
	r.must(unless(math.Abs(position(a, "lift")[0]) < 0.31, "it is at %.2f", position(a, "lift")))
}
