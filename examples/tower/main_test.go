package main

import (
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/examples/internal/exampletest"
	"github.com/baton/baton/internal/simtest/roomsim"
)

func TestMain(m *testing.M) { exampletest.Main(m, main) }

func TestTheSecondPeerFindsTheTowerFallen(t *testing.T) {
	room := exampletest.Room(t)
	exampletest.Run(t, room, "red").Expect(`at rest: .*red's ball`)
	exampletest.Run(t, room, "blue").Expect(`at rest: .*block5 \(\S+ [01]\.5\d\).*blue's ball`)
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
