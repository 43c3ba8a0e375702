// Command tower is a 2D game that brings its own engine, Box2D. Each peer that
// joins throws a ball at a tower of blocks, and simulates whatever it knocks down.
//
//	go run ./examples/tower ws://127.0.0.1:7400/tower red
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/scene"
)

const blocks = 6

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: tower URL NAME")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := play(ctx, os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func tower() *scene.Scene {
	world := &scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 400)}}
	for i := range blocks {
		world.Bodies = append(world.Bodies, scene.Box(fmt.Sprint("block", i), baton.Vec3{1, 1, 1}, 2).At(0, 0.5+float64(i), 0))
	}
	return world
}

func ball(thrower string) baton.Body {
	body := scene.Sphere(thrower+"'s ball", 0.5, 10).At(-8, 1, 0)
	body.Vel, body.AngularDamping = baton.Vec3{9, 6, 0}, 4
	return body
}

func play(ctx context.Context, url, name string) error {
	net, err := mesh.Join(ctx, url, mesh.Options{Name: name, Loopback: true})
	if err != nil {
		return err
	}
	room, err := baton.NewSession(net, baton.Config{Scene: tower(), Engine: newEngine()})
	if err != nil {
		return err
	}
	defer room.Close()

	var told string
	for frames := time.Tick(time.Second / 60); ctx.Err() == nil && err == nil; <-frames {
		for _, event := range room.Update(time.Now()) {
			if event.Kind == baton.Ready && room.Object(ball(name).Name) == nil {
				err = room.Spawn(ball(name))
			}
		}
		if rest := describeRest(room); rest != "" && rest != told {
			told = rest
			fmt.Println("at rest:" + rest)
		}
	}
	return err
}

// describeRest says where everything lies, or nothing while something moves.
func describeRest(room *baton.Session) (text string) {
	for object := range room.Objects() {
		state := object.State()
		if !state.Asleep {
			return ""
		}
		if !object.Static() {
			text += fmt.Sprintf(" %s (%.2f %.2f)", object.Name(), state.Pos[0], state.Pos[1])
		}
	}
	return text
}
