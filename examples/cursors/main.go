// Command cursors is a game with no engine. Each peer moves a cursor of its own
// and counts its laps, and Baton only carries the poses and that count.
//
//	go run ./examples/cursors ws://127.0.0.1:7400/board red
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"os/signal"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/scene"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: cursors URL NAME")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if err := play(ctx, os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func play(ctx context.Context, url, name string) error {
	net, err := mesh.Join(ctx, url, mesh.Options{Name: name, Loopback: true})
	if err != nil {
		return err
	}
	room, err := baton.NewSession(net, baton.Config{Engine: baton.NoPhysics()})
	if err != nil {
		return err
	}
	defer room.Close()

	// Nobody else can take it, and it leaves with its player.
	cursor := scene.Point(name)
	cursor.Policy, cursor.Transient = scene.Locked, true

	start, frames := time.Now(), time.Tick(time.Second/60)
	for frame := 0; ctx.Err() == nil && err == nil; frame++ {
		<-frames
		now := time.Now()
		for _, event := range room.Update(now) {
			switch event.Kind {
			case baton.Ready:
				err = room.Spawn(cursor)
			case baton.Despawned:
				fmt.Println(event.Object, "is gone")
			}
		}
		if room.Ready() {
			err = errors.Join(err, circle(room, name, now.Sub(start).Seconds()))
		}
		if frame%30 == 0 {
			draw(room)
		}
	}
	return err
}

// circle stands in for a mouse. It makes a lap every two seconds.
func circle(room *baton.Session, name string, seconds float64) error {
	sin, cos := math.Sincos(seconds * math.Pi)
	return errors.Join(
		room.Move(name, baton.Pose{Pos: baton.Vec3{cos, sin, 0}}),
		room.SetData(name, 0, fmt.Appendf(nil, "lap %d", int(seconds/2)+1)),
	)
}

func draw(room *baton.Session) {
	for cursor := range room.Objects() {
		pos := cursor.Shown().Pos
		fmt.Printf("%s is at %.2f %.2f on %s\n", cursor.Name(), pos[0], pos[1], cursor.State().Data)
	}
}
