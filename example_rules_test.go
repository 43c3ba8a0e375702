package baton_test

import (
	"fmt"
	"log"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

// Red teleports its car. The other two see it, take the car away and vote red out.
func ExampleRules() {
	network := netsim.New(1)
	config := baton.Config{
		Scene: &scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 400), scene.Car("car")}},
		Rules: baton.Rules{MaxSpeed: 45, Audit: true},
	}
	var peers []*baton.Session
	for _, name := range []string{"blue", "green", "red"} {
		peer, err := baton.NewSession(network.Join(name), config)
		if err != nil {
			log.Fatal(err)
		}
		defer peer.Close()
		peer.Update(network.Now())
		peers = append(peers, peer)
	}
	blue, red := peers[0], peers[2]

	for frame := range 300 {
		switch frame {
		case 60:
			fmt.Println("entering:", red.Enter("car"), red.Drive("car", baton.Controls{Throttle: 1}))
		case 120:
			fmt.Println("cheating:", red.Teleport("car", baton.State{Motion: baton.Motion{Pos: baton.Vec3{0, 1, 150}}}))
		}
		network.Advance(time.Second / 60)
		for _, peer := range peers[:2] {
			for _, event := range peer.Update(network.Now()) {
				if event.Kind == baton.Convicted {
					fmt.Println(peer.Name(), "votes to remove", event.Peer, "for a", event.Evidence.Rule, peer.Remove(event.Peer))
				}
			}
		}
		red.Update(network.Now())
	}
	fmt.Println(blue.Peers(), "have the car back:", blue.Object("car").State().Pos[2] < 10)
	fmt.Println(red.Err())
	// Unordered output:
	// entering: <nil> <nil>
	// cheating: <nil>
	// blue votes to remove red for a teleport <nil>
	// green votes to remove red for a teleport <nil>
	// [blue green] have the car back: true
	// this peer was removed from the room by a vote of its hosts
}
