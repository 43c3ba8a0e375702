package main

import (
	"testing"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

func TestBothSeeBothScore(t *testing.T) {
	yard, err := scene.Load("yard.json")
	if err != nil {
		t.Fatal(err)
	}
	network := netsim.New(1)
	network.SetConditions(netsim.Conditions{Delay: 80 * time.Millisecond, Loss: 0.1})
	config := baton.Config{Scene: yard, Stopwatch: network.Now}
	ann, _ := baton.NewSession(network.Join("ann"), config)
	bob, _ := baton.NewSession(network.Join("bob"), config)

	for range 60 * 60 {
		network.Advance(time.Second / 60)
		for _, room := range []*baton.Session{ann, bob} {
			if err := frame(room, network.Now()); err != nil {
				t.Fatal(err)
			}
		}
	}
	if ann.PlayerValues("bob").Number("score") < 3 || bob.PlayerValues("ann").Number("score") < 3 {
		t.Error("after a minute, one has not seen the other score three times")
	}
}
