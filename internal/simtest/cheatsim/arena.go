// Package cheatsim plays in simulated rooms with rules, honestly and not, to
// measure what is caught and what is wrongly accused.
package cheatsim

import (
	"fmt"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/simtest/roomsim"
	"github.com/baton/baton/scene"
)

// Rules has every rule on. Honest cars reach the speed limit, and what they hit would pass it.
var Rules = baton.Rules{MaxSpeed: 20, MaxTeleport: 10, MaxAcceleration: 12, Reach: 6, ClaimRate: 200, SpawnRate: 10, Audit: true}

// gather starts n peers, named a, b and so on, and waits until they all host or know who does.
func gather(seed uint64, bodies []baton.Body, n int, change func(name string, c *baton.Config)) (*roomsim.Room, error) {
	room := roomsim.New(seed, baton.Config{Scene: &scene.Scene{Bodies: bodies}, Rules: Rules})
	for i := range n {
		name := string(rune('a' + i))
		room.Join(name, func(c *baton.Config) {
			if i > 0 {
				c.Scene, c.Rules = nil, baton.Rules{} // both come from the room
			}
			change(name, c)
		})
		room.Step(roomsim.Frame)
	}
	_, err := room.Until(10*time.Second, func() error {
		if hosts := room.Peers[0].Hosts(); len(hosts) < min(n, 5) {
			return fmt.Errorf("only %v host", hosts)
		}
		return room.Strangers()
	})
	return room, err
}

func wall(name string, size baton.Vec3, x, z float64) baton.Body {
	return scene.Box(name, size, 0).At(x, size[1]/2, z)
}

// derby is a walled yard with a pile in the middle, a ramp, a low thin fence, a
// post, and a ring of cars that face inwards.
func derby(cars int) []baton.Body {
	const half = 30
	ramp := scene.Box("ramp", baton.Vec3{6, 0.4, 8}, 0).At(-9, 0.6, 6)
	ramp.Rot = geom.Rotation(baton.Vec3{-0.2, 0, 0})
	bodies := []baton.Body{
		scene.Floor("floor", 400), ramp, wall("fence", baton.Vec3{8, 1.2, 0.2}, 3, -6), wall("post", baton.Vec3{0.5, 3, 0.5}, 6, 3),
		wall("north", baton.Vec3{2 * half, 4, 0.5}, 0, half), wall("south", baton.Vec3{2 * half, 4, 0.5}, 0, -half),
		wall("east", baton.Vec3{0.5, 4, 2 * half}, half, 0), wall("west", baton.Vec3{0.5, 4, 2 * half}, -half, 0),
	}
	for i := range 12 {
		bodies = append(bodies, roomsim.Crate(fmt.Sprint("crate", i), float64(i%3-1)*1.05, 0.5+float64(i/3), 0))
	}
	for i := range 2 {
		ball := scene.Sphere(fmt.Sprint("ball", i), 0.4, 2).At(float64(6*i-3), 0.4, 2)
		ball.Restitution = 0.7
		bodies = append(bodies, ball)
	}
	for i := range cars {
		car := scene.Car(fmt.Sprint("car", i))
		car.Rot = geom.Rotation(baton.Vec3{1: 1.2 * float64(i)})
		car.Pos = car.Rot.Rotate(baton.Vec3{0, 0.8, -13})
		bodies = append(bodies, car)
	}
	return bodies
}
