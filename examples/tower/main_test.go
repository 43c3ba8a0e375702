package main

import (
	"errors"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/examples/internal/exampletest"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

func TestMain(m *testing.M) { exampletest.Main(m, main) }

func TestTheSecondPeerFindsTheTowerFallen(t *testing.T) {
	room := exampletest.Room(t)
	exampletest.Run(t, room, "red").Expect(`at rest: slab \(-(30\.0|29\.9).*red's ball`)
	exampletest.Run(t, room, "blue").Expect(`at rest: slab \(-2[0-4]\..*block5 \(\S+ [01]\.5\d\).*blue's ball`)
}

func TestTheThrowerTakesWhatItHitsAndAllAgreeOnABadLink(t *testing.T) {
	for seed := range uint64(5) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			r := roomsim.New(seed, baton.Config{Scene: tower()})
			agree := func() {
				if _, err := r.Until(30*time.Second, r.Disagreement); err != nil {
					t.Fatal(err)
				}
			}
			for _, name := range []string{"a", "b", "c"} {
				r.Join(name, func(c *baton.Config) { c.Engine = newEngine() })
				r.Run(time.Second)
			}
			agree()
			r.Net.SetConditions(roomsim.Bad)
			r.Run(2 * time.Second)
			thrower := r.Peers[0]
			if thrower.Object("block5").Mine() {
				thrower = r.Peers[1]
			}
			if err := thrower.Spawn(ball("thrower")); err != nil {
				t.Fatal(err)
			}
			r.Run(2 * time.Second)
			for _, p := range r.Peers {
				if owner := p.Object("block5").Owner(); owner != thrower.Name() {
					t.Errorf("%s has the top block with %s, not with %s", p.Name(), owner, thrower.Name())
				}
			}
			agree()
			if height := thrower.Object("block5").State().Pos[1]; height > 3 {
				t.Errorf("the top block is still at %.2f m", height)
			}
		})
	}
}

func TestPlayersMeetInBox2DAsOnOneMachine(t *testing.T) {
	// shove has a strong player and a weak one push each other, and returns where the strong one ends.
	shove := func(seed uint64, names ...string) float64 {
		r := roomsim.New(seed, baton.Config{Scene: &scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 400)}}})
		r.Net.SetConditions(roomsim.Bad)
		for _, name := range names {
			r.Join(name, func(c *baton.Config) { c.Engine = newEngine() })
			r.Run(3 * time.Second)
		}
		players := []*roomsim.Peer{r.Peers[0], r.Peers[len(names)-1]}
		for i, p := range players {
			body := scene.Box(fmt.Sprint(i), baton.Vec3{2, 1, 1}, 80).At(float64(6*i), 0.5, 0)
			body.Policy, body.Transient, body.Friction = scene.Locked, true, 0
			if err := errors.Join(p.Spawn(body), p.Force(body.Name, baton.Force{Force: baton.Vec3{float64(400 - 700*i), 0, 0}})); err != nil {
				t.Fatal(err)
			}
		}
		r.Run(4 * time.Second)
		return players[0].Object("0").State().Pos[0]
	}
	want := shove(1, "solo")
	for seed := range uint64(5) {
		if got := shove(seed, "a", "b"); math.Abs(got-want) > 0.5 {
			t.Errorf("seed %d: the strong one ends at %.2f, and on one machine at %.2f", seed, got, want)
		}
	}
}
