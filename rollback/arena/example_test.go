package arena_test

import (
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/baton/baton/netsim"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/rollback/arena"
	"github.com/baton/baton/scene"
)

func Example() {
	game, err := arena.New(&scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 400), scene.Car("car")}}, 60)
	if err != nil {
		log.Fatal(err)
	}
	network := netsim.New(1) // a real game joins a mesh instead
	session, err := rollback.NewSession(network.Join("red"), game, rollback.Config{})
	if err != nil {
		log.Fatal(err)
	}
	err = errors.Join(session.Input(arena.Enter("car")), session.Input(arena.Drive("car", arena.Controls{Throttle: 1})))
	if err != nil {
		log.Fatal(err)
	}

	for session.Final() < 180 {
		network.Advance(time.Second / 60)
		session.Update(network.Now())
	}
	car, _ := game.Object("car", session.Fraction())
	fmt.Println(car.Owner, "has driven over 10 m:", car.Shown.Pos[2] > 10)
	// Output: red has driven over 10 m: true
}
