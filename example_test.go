package baton_test

import (
	"fmt"
	"log"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/scene"
)

// Red drives into a crate on a bad link, and blue watches the crate change hands.
// For a real room, take the transport from mesh.Join.
func Example() {
	network := netsim.New(1)
	network.SetConditions(netsim.Conditions{Delay: 80 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1})
	yard := &scene.Scene{Bodies: []scene.Body{
		scene.Floor("floor", 400), scene.Car("car"), scene.Box("crate", baton.Vec3{1, 1, 1}, 10).At(0, 0.5, 8),
	}}
	blue, err := baton.NewSession(network.Join("blue"), baton.Config{Scene: yard})
	if err != nil {
		log.Fatal(err)
	}
	defer blue.Close()
	blue.Update(network.Now())
	// Red gets the world from the room.
	red, err := baton.NewSession(network.Join("red"), baton.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer red.Close()

	for crate := blue.Object("crate"); crate.Shown().Pos[2] < 12; {
		network.Advance(time.Second / 60)
		for _, event := range red.Update(network.Now()) {
			if event.Kind == baton.Ready {
				fmt.Println("entering:", red.Enter("car"), red.Drive("car", baton.Controls{Throttle: 1}))
			}
		}
		blue.Update(network.Now())
	}
	for _, name := range []string{"car", "crate"} {
		fmt.Println(name, "is simulated by", blue.Object(name).Owner(), "and held:", blue.Object(name).Held())
	}
	// Output:
	// entering: <nil> <nil>
	// car is simulated by red and held: true
	// crate is simulated by red and held: false
}
