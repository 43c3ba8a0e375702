package physics_test

import (
	"fmt"
	"log"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

// Drop a ball on a floor, then rewind and watch the same thing happen.
func Example() {
	world, err := physics.NewWorld(physics.DefaultConfig())
	if err != nil {
		log.Fatal(err)
	}
	_, err = world.AddBody(physics.BodyDef{
		Kind:   physics.Static,
		Shapes: []physics.Shape{{Geometry: physics.Box{Size: fixed.Vec3FromFloats([3]float64{20, 2, 20})}}},
	})
	if err != nil {
		log.Fatal(err)
	}
	ball, err := world.AddBody(physics.BodyDef{
		State:  physics.State{Position: fixed.Vec3{Y: fixed.FromInt(5)}},
		Shapes: []physics.Shape{{Geometry: physics.Sphere{Radius: fixed.Half}, Restitution: fixed.Half}},
	})
	if err != nil {
		log.Fatal(err)
	}

	fiveSeconds := func() uint64 {
		for range 300 {
			world.Step()
		}
		return world.Hash()
	}
	var start physics.Snapshot
	world.Save(&start)
	first := fiveSeconds()
	state, _ := world.State(ball)
	fmt.Printf("height %.2f m, asleep %v\n", state.Position.Y.Float(), state.Asleep)

	if err := world.Restore(&start); err != nil {
		log.Fatal(err)
	}
	fmt.Println("the same again:", fiveSeconds() == first)
	// Output:
	// height 1.50 m, asleep true
	// the same again: true
}
