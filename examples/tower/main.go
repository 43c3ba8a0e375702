// Command tower is a 2D game that brings its own engine, Box2D. Each peer that
// joins throws a ball at a tower of blocks, and simulates whatever it knocks down.
// Each also leans on a slab, which it takes two to move.
//
//	go run ./examples/tower ws://127.0.0.1:7400/tower red
package main

import (
	"cmp"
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

// Friction holds the slab with 590 N, until it has slid from slabStart to slabGoal.
const slabStart, slabGoal, strength = -30, -25, 400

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
	world := &scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 400), scene.Box("slab", baton.Vec3{4, 1, 1}, 100).At(slabStart, 0.5, 0)}}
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
		err = cmp.Or(err, lean(room))
		if rest := describeRest(room); rest != "" && rest != told {
			told = rest
			fmt.Println("at rest:" + rest)
		}
	}
	return err
}

// lean pushes the slab until it is at its goal. The forces of all peers add.
func lean(room *baton.Session) error {
	slab := room.Object("slab")
	if !room.Ready() || slab == nil {
		return nil
	}
	var force baton.Force
	if slab.State().Pos[0] < slabGoal {
		force.Force[0] = strength
	}
	return room.Force("slab", force)
}

// describeRest says where everything lies, or nothing while something moves.
func describeRest(room *baton.Session) (text string) {
	for object := range room.Objects() {
		state := object.State()
		if !state.Asleep && (object.Name() != "slab" || state.Vel.Len() > 0.01) {
			return ""
		}
		if !object.Static() {
			text += fmt.Sprintf(" %s (%.2f %.2f)", object.Name(), state.Pos[0], state.Pos[1])
		}
	}
	return text
}
