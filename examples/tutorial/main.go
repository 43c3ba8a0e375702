// Command tutorial is the bot of the game that docs/guide.md builds. Run it in this folder:
//
//	go run . ws://127.0.0.1:7400/yard bot
package main

import (
	"context"
	"log"
	"os"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/scene"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("give a room's URL and a name")
	}
	yard, err := scene.Load("yard.json")
	if err != nil {
		log.Fatal(err)
	}
	network, err := mesh.Join(context.Background(), os.Args[1], mesh.Options{Name: os.Args[2], Loopback: true})
	if err != nil {
		log.Fatal(err)
	}
	room, err := baton.NewSession(network, baton.Config{Scene: yard})
	if err != nil {
		log.Fatal(err)
	}
	for range time.Tick(time.Second / 60) {
		if err := frame(room, time.Now()); err != nil {
			log.Fatal(err)
		}
	}
}
