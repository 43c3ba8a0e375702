package roomtest_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

func weightlessBall(name string, pos, vel baton.Vec3) baton.Body {
	ball := scene.Sphere(name, 0.1, 1)
	ball.Pos, ball.Vel, ball.NoGravity, ball.Transient = pos, vel, true, true
	return ball
}

func TestAShotIsShownAbreastOfItsGunFromItsFirstFrameToItsLast(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "ab")
		a, b := r.Peers[0], r.Peers[1]
		r.must(a.Spawn(weightlessBall("ship", baton.Vec3{0, 5, 0}, baton.Vec3{25, 0, 0})))
		r.Run(3 * time.Second)
		for range 5 {
			r.must(a.Spawn(weightlessBall("shot", position(a, "ship").Add(baton.Vec3{0, 0, 1}), baton.Vec3{25, 0, 30})))
			var last, end baton.Vec3
			r.each(1500*time.Millisecond, func() error {
				if a.Object("shot") != nil && position(a, "shot")[2] > 20 {
					end = position(a, "shot")
					return a.Despawn("shot")
				}
				if b.Object("shot") == nil {
					return nil
				}
				last = b.Object("shot").Shown().Pos
				ahead := last[0] - b.Object("ship").Shown().Pos[0]
				return unless(math.Abs(ahead) < 0.05, "the shot is shown %.2f m ahead of the ship", ahead)
			})
			r.must(unless(b.Object("shot") == nil && last[2] > end[2]-0.6, "it vanished at z = %.2f, and went to %.2f", last[2], end[2]))
		}
	})
}

func TestADespawnBringsTheLastDataAndKeepsItsPlaceAmongMessages(t *testing.T) {
	eachSeed(t, func(t *testing.T, seed uint64) {
		r := gather(t, seed, onFloor(), "ab")
		a, b := r.Peers[0], r.Peers[1]
		b.Events = nil
		r.must(a.Spawn(weightlessBall("target", baton.Vec3{0, 5, 0}, baton.Vec3{})), a.Send("", []byte("spawned")))
		r.Run(time.Second)
		target := b.Object("target")
		r.must(a.SetData("target", 9, []byte("hit")), a.Despawn("target"), a.Send("", []byte("despawned")))
		r.Quit(a)
		r.Run(2 * time.Second)

		var kinds []baton.EventKind
		for _, e := range b.Events {
			if e.Kind != baton.OwnerChanged {
				kinds = append(kinds, e.Kind)
			}
		}
		want, last := []baton.EventKind{baton.Spawned, baton.Message, baton.Despawned, baton.Message, baton.Left}, target.State()
		r.must(unless(slices.Equal(kinds, want), "events %v", kinds), unless(last.Word == 9 && string(last.Data) == "hit", "it ended with %+v", last))
	})
}
