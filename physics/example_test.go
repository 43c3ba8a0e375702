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

// Drive a car that tows a trailer.
func ExampleWorld_AddJoint() {
	v := func(x, y, z float64) fixed.Vec3 { return fixed.Vec3FromFloats([3]float64{x, y, z}) }
	world, err := physics.NewWorld(physics.DefaultConfig())
	if err != nil {
		log.Fatal(err)
	}
	add := func(def physics.BodyDef, size, position fixed.Vec3) physics.BodyID {
		def.Position, def.Shapes = position, []physics.Shape{{Geometry: physics.Box{Size: size}, Friction: fixed.Half}}
		id, err := world.AddBody(def)
		if err != nil {
			log.Fatal(err)
		}
		return id
	}
	size := v(1.8, 0.6, 4)
	driven, towed := physics.DefaultVehicle(size), physics.DefaultVehicle(size)
	towed.Coasting = 0
	add(physics.BodyDef{Kind: physics.Static}, v(400, 1, 400), v(0, -0.5, 0))
	car := add(physics.BodyDef{Mass: fixed.FromInt(1200), Vehicle: &driven}, size, v(0, 0.7, 0))
	trailer := add(physics.BodyDef{Mass: fixed.FromInt(400), Vehicle: &towed}, size, v(0, 0.7, -5))

	_, err = world.AddJoint(physics.JointDef{
		Kind: physics.BallJoint,
		A:    car, FrameA: physics.Pose{Position: v(0, 0, -2.5)},
		B: trailer, FrameB: physics.Pose{Position: v(0, 0, 2.5)},
	})
	if err != nil {
		log.Fatal(err)
	}
	if err := world.SetControls(car, physics.Controls{Throttle: fixed.One}); err != nil {
		log.Fatal(err)
	}
	for range 3 * 60 {
		world.Step()
	}
	state, _ := world.State(trailer)
	fmt.Printf("the trailer goes %.0f m/s\n", state.Velocity.Z.Float())
	// Output: the trailer goes 15 m/s
}

// Drop a ball through a sensor.
func ExampleWorld_Events() {
	world, err := physics.NewWorld(physics.DefaultConfig())
	if err != nil {
		log.Fatal(err)
	}
	for _, def := range []physics.BodyDef{
		{Kind: physics.Static, Shapes: []physics.Shape{{Geometry: physics.Sphere{Radius: fixed.One}, Sensor: true}}},
		{State: physics.State{Position: fixed.Vec3{Y: fixed.FromInt(5)}}, Shapes: []physics.Shape{{Geometry: physics.Sphere{Radius: fixed.Half}}}, UserData: 7},
	} {
		if _, err := world.AddBody(def); err != nil {
			log.Fatal(err)
		}
	}
	for range 120 {
		world.Step()
		for _, event := range world.Events() {
			fmt.Println(event.Kind, "by number", world.UserData(event.B))
		}
	}
	// Output:
	// SensorEntered by number 7
	// SensorExited by number 7
}

// Find the ground under a point.
func ExampleWorld_CastRay() {
	slope, err := physics.NewMesh([]fixed.Vec3{{}, {Z: fixed.FromInt(8)}, {X: fixed.FromInt(8), Y: fixed.FromInt(4)}}, [][3]int{{0, 1, 2}})
	if err != nil {
		log.Fatal(err)
	}
	var world physics.World
	if _, err := world.AddBody(physics.BodyDef{Kind: physics.Static, Shapes: []physics.Shape{{Geometry: slope}}}); err != nil {
		log.Fatal(err)
	}
	from, down := fixed.Vec3{X: fixed.FromInt(3), Y: fixed.FromInt(10), Z: fixed.One}, fixed.Vec3{Y: fixed.FromInt(-20)}
	hit, err := world.CastRay(from, down, physics.Filter{})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("found %v, at %.2f\n", hit.Found(), hit.Point.Floats())
	// Output: found true, at [3.00 1.50 1.00]
}

// Send a world to another machine, where it goes on exactly as it does here.
func ExampleWorld_MarshalBinary() {
	here, err := physics.NewWorld(physics.DefaultConfig())
	if err != nil {
		log.Fatal(err)
	}
	if _, err := here.AddBody(physics.BodyDef{}); err != nil {
		log.Fatal(err)
	}
	data, err := here.MarshalBinary()
	if err != nil {
		log.Fatal(err)
	}
	there := new(physics.World)
	if err := there.UnmarshalBinary(data); err != nil {
		log.Fatal(err)
	}
	here.Step()
	there.Step()
	fmt.Println(here.Hash() == there.Hash())
	// Output: true
}

func ExampleWorld_SetCharacterControls() {
	world, _ := physics.NewWorld(physics.DefaultConfig())
	for _, top := range []fixed.Vec3{{}, {Y: fixed.Ratio(3, 10), Z: 12 * fixed.One}} { // a floor, and a step up from it
		_, _ = world.AddBody(physics.BodyDef{
			Kind: physics.Static, State: physics.State{Position: top.Sub(fixed.Vec3{Y: fixed.Half})},
			Shapes: []physics.Shape{{Geometry: physics.Box{Size: fixed.Vec3{X: 20 * fixed.One, Y: fixed.One, Z: 20 * fixed.One}}}},
		})
	}
	me, _ := world.AddBody(physics.BodyDef{
		State:     physics.State{Position: fixed.Vec3{Y: fixed.One}},
		Shapes:    []physics.Shape{{Geometry: physics.Capsule{Radius: fixed.Ratio(3, 10), Length: fixed.Ratio(12, 10)}}},
		Mass:      80 * fixed.One,
		Character: new(physics.DefaultCharacter()),
	})
	_ = world.SetCharacterControls(me, physics.CharacterControls{Velocity: fixed.Vec3{Z: 3 * fixed.One}})
	for range 120 {
		world.Step()
	}
	stance, _ := world.Character(me)
	jumped, _ := world.Jump(me, 5*fixed.One)
	fmt.Printf("on ground %.2f m high; jumped: %v\n", stance.Point.Y.Float(), jumped)
	// Output: on ground 0.30 m high; jumped: true
}
