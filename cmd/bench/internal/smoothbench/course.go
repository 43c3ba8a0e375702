package smoothbench

import (
	"fmt"
	"math"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/jitter"
	"github.com/baton/baton/physics"
)

// Course is the true motion of one object, frame by frame.
type Course struct {
	Name   string
	frames []geom.Motion
	body   jitter.Body
	view   view
}

// Courses returns a circle, and a slalom, a bouncing ball and a tumbling crate
// from the physics engine.
func Courses() ([]Course, error) {
	courses := []Course{circle()}
	for _, s := range []stunt{slalom(), bouncingBall(), tumblingCrate()} {
		course, err := s.film()
		if err != nil {
			return nil, fmt.Errorf("simulate the %s: %w", s.name, err)
		}
		courses = append(courses, course)
	}
	return courses, nil
}

// circle is paced so that the reference method gives about its published figures.
func circle() Course {
	const radius, rate = 2.0, 1.35
	course := Course{Name: "circle"}
	for frame := range totalFrames {
		rot := geom.Rotation(geom.Vec3{1: rate * float64(frame) / frameRate})
		course.frames = append(course.frames, geom.Motion{
			Pos: rot.Rotate(geom.Vec3{0: -radius}), Rot: rot,
			Vel: rot.Rotate(geom.Vec3{2: radius * rate}), Spin: geom.Vec3{1: rate},
		})
	}
	return course
}

// stunt is one body on a floor.
type stunt struct {
	name string
	view view
	def  physics.BodyDef
	// runUp is how many frames pass before the filming starts.
	runUp int
	// act is called before each step, if it is set.
	act func(world *physics.World, id physics.BodyID, frame int, motion geom.Motion) error
}

func slalom() stunt {
	const speed, period, lock = 12, 4.5, 0.2
	size := vector(1.8, 0.6, 4)
	car := physics.DefaultVehicle(size)
	return stunt{
		name: "slalom", view: fromAbove, runUp: 5 * frameRate,
		def: physics.BodyDef{
			State: physics.State{Position: vector(0, 1, 0)}, Mass: fixed.FromInt(1200),
			Shapes: shapes(physics.Box{Size: size}, 0), Vehicle: &car,
		},
		act: func(world *physics.World, id physics.BodyID, frame int, motion geom.Motion) error {
			return world.SetControls(id, physics.Controls{
				Throttle: fixed.FromFloat(min(max(0.2+(speed-motion.Vel.Len())/4, 0), 1)),
				Steer:    fixed.FromFloat(lock * math.Sin(2*math.Pi*float64(frame)/frameRate/period)),
			})
		},
	}
}

func bouncingBall() stunt {
	const radius = 0.25
	return stunt{
		name: "bouncing ball", view: fromTheSide,
		def: physics.BodyDef{
			State:  physics.State{Position: vector(0, 4, 0), Velocity: vector(5, 0, 0)},
			Shapes: shapes(physics.Sphere{Radius: fixed.FromFloat(radius)}, 0.9),
		},
	}
}

// tumblingCrate is kicked on every three seconds, and rolls over its corners in
// between.
func tumblingCrate() stunt {
	return stunt{
		name: "tumbling crate", view: fromTheSide,
		def: physics.BodyDef{
			State:  physics.State{Position: vector(0, 1, 0)},
			Shapes: shapes(physics.Box{Size: vector(1, 1, 1)}, 0.2),
		},
		act: func(world *physics.World, id physics.BodyID, frame int, motion geom.Motion) error {
			if frame%(3*frameRate) != 0 {
				return nil
			}
			kick := fixed.Vec3FromFloats(geom.Vec3{9, 4, 0}.Sub(motion.Vel))
			return world.ApplyImpulseAt(id, kick, fixed.Vec3FromFloats(motion.Pos.Add(geom.Vec3{0, 0.2, 0.1})))
		},
	}
}

func (s stunt) film() (Course, error) {
	world, err := physics.NewWorld(physics.DefaultConfig())
	if err != nil {
		return Course{}, err
	}
	_, err = world.AddBody(physics.BodyDef{
		Kind: physics.Static, State: physics.State{Position: vector(0, -0.5, 0)},
		Shapes: shapes(physics.Box{Size: vector(1000, 1, 1000)}, 0),
	})
	if err != nil {
		return Course{}, err
	}
	id, err := world.AddBody(s.def)
	if err != nil {
		return Course{}, err
	}

	var frames []geom.Motion
	for frame := range s.runUp + totalFrames {
		state, _ := world.State(id)
		motion := geom.Motion{Pos: state.Position.Floats(), Rot: state.Rotation.Floats(), Vel: state.Velocity.Floats(), Spin: state.Spin.Floats()}
		frames = append(frames, motion)
		if s.act != nil {
			if err := s.act(world, id, frame, motion); err != nil {
				return Course{}, err
			}
		}
		world.Step()
	}
	shape := s.def.Shapes[0]
	body := jitter.Body{Scenery: floor{}, Restitution: shape.Restitution.Float(), Friction: shape.Friction.Float()}
	if s.def.Vehicle == nil {
		body.Gravity = physics.DefaultConfig().Gravity.Y.Float()
	} else {
		body.Friction = 0
	}
	switch geometry := shape.Geometry.(type) {
	case physics.Sphere:
		body.Radius = geometry.Radius.Float()
	case physics.Box:
		body.HalfSize = geom.Vec3(geometry.Size.Floats()).Scale(0.5)
	}
	return Course{Name: s.name, frames: frames[s.runUp:], body: body, view: s.view}, nil
}

func vector(x, y, z float64) fixed.Vec3 { return fixed.Vec3FromFloats([3]float64{x, y, z}) }

func shapes(geometry physics.Geometry, restitution float64) []physics.Shape {
	const friction = 0.6
	return []physics.Shape{{Geometry: geometry, Friction: fixed.FromFloat(friction), Restitution: fixed.FromFloat(restitution)}}
}

// floor is the plane y = 0.
type floor struct{}

func (floor) Cast(from, to geom.Vec3) (point, normal geom.Vec3, hit bool) {
	if from[1] < 0 || to[1] >= 0 {
		return point, normal, false
	}
	return from.Lerp(to, from[1]/(from[1]-to[1])), geom.Vec3{1: 1}, true
}
