// Command minimal is the least that works. Run it twice with different names:
//
//	go run ./examples/minimal ws://127.0.0.1:7400/yard red
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/scene"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: minimal URL NAME")
	}
	net, err := mesh.Join(context.Background(), os.Args[1], mesh.Options{Name: os.Args[2], Loopback: true})
	if err != nil {
		log.Fatal(err)
	}
	yard := &scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 400), scene.Car("car")}}
	room, err := baton.NewSession(net, baton.Config{Scene: yard})
	if err != nil {
		log.Fatal(err)
	}
	for range time.Tick(time.Second / 60) {
		room.Update(time.Now())
		if car := room.Object("car"); car != nil {
			_ = room.Enter("car") // refused while somebody else drives
			_ = room.Drive("car", baton.Controls{Throttle: 0.5, Steer: 0.3})
			fmt.Printf("%s has the car at %.2f\n", car.Owner(), car.Shown().Pos)
		}
	}
}
