package roomtest_test

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

func TestEveryShotHitsTheRunnerWhereItIsDrawnAndItsOwnerAgrees(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "ab")
		runner, shooter := r.Peers[0], r.Peers[1]
		r.must(runner.Spawn(person("runner", -10, 20)), runner.Walk("runner", baton.Walk{Vel: baton.Vec3{7, 0, 0}}), shooter.Spawn(person("me", 0, 0)))
		r.Run(time.Second)
		r.each(2*time.Second, func() error {
			eye, target := baton.Vec3{0, 1.5, 0}, shooter.Object("runner").Shown().Pos
			hit, err := shooter.Cast(eye, eye.Lerp(target, 2), "me")
			if err != nil || hit.Object != shooter.Object("runner") || math.Abs(hit.Pos.Dist(target)-0.3) > 0.01 {
				return errors.Join(err, fmt.Errorf("the shot gives %+v", hit))
			}
			honest, err := runner.WasAt("runner", hit.Pos, hit.Time, 0.05)
			early, _ := runner.WasAt("runner", hit.Pos, hit.Time-200*time.Millisecond, 0.05)
			return cmp.Or(err, unless(honest && !early, "the true hit is believed: %v; a false one: %v", honest, early))
		})
		_, err := runner.WasAt("runner", baton.Vec3{}, runner.Time()-3*time.Second, 0.1)
		r.refuse(err, baton.ErrRange)
	})
}

func TestQueriesFollowWhatComesGoesMovesAndIsCarried(t *testing.T) {
	for name, engine := range map[string]func() baton.Engine{"built in": func() baton.Engine { return nil }, "none": baton.NoPhysics} {
		t.Run(name, func(t *testing.T) {
			config := onFloor(crate("near", 0, 0.5, 5), crate("middle", 0, 0.5, 10), crate("far", 0, 0.5, 15))
			config.Engine = engine()
			r := gather(t, 1, config, "a")
			a, from, to := r.Peers[0], baton.Vec3{0, 0.5, 0}, baton.Vec3{0, 0.5, 20}
			hits := func(want string, z float64, ignore ...string) {
				t.Helper()
				hit, err := a.Cast(from, to, ignore...)
				r.must(err, unless(hit.Object == a.Object(want), "it hits %+v, not %q", hit, want), near("z", hit.Pos[2], z, 0.01))
			}
			hits("near", 4.5)
			hits("far", 14.5, "near", "middle", "middle", "nothing")
			hits("middle", 9.5, "near")
			r.must(a.Despawn("near"), a.Teleport("middle", baton.State{Motion: at(9, 0.5, 0)}))
			r.Run(3 * time.Second) // it moves and falls asleep between two casts
			hits("far", 14.5)
			r.must(a.Attach("far", "middle", baton.Pose{Pos: baton.Vec3{-9, 0, 3}}))
			r.Run(2 * time.Second)
			hits("far", 2.5)
			hits("", 0, "far")

			ball := scene.Shape{Sphere: 0.4}
			swept, err := a.CastShape(ball, baton.Pose{Pos: from}, to)
			r.must(err, near("the share", swept.Share, 2.1/20, 0.001))
			touched, err := a.Overlaps(ball, baton.Pose{Pos: baton.Vec3{9, 0.2, 0}}, "floor")
			r.must(err, unless(slices.Equal(touched, []*baton.Object{a.Object("middle")}), "it touches %v", touched))
			_, err = a.Cast(from, baton.Vec3{math.NaN()})
			r.refuse(err, baton.ErrRange)
		})
	}
}
