package main

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/physics"
)

// film is a recording of a world.
type film struct {
	gravity  geom.Vec3
	tickRate int
	frames   [][]body
}

// body is one object in one frame. Single precision halves the films' memory.
type body struct {
	Pos, Vel, Spin [3]float32
	Rot            [4]float32
	Awake          bool
}

const filmTicks = 480

// stage is a random world in the making.
type stage struct {
	*physics.World
	random *rand.Rand
	errs   []error

	bodies []physics.BodyID
	size   float64 // of a typical loose body, in metres
	radius float64 // of the area that they start in
	weight float64 // gravity's strength
	stuff  physics.BodyDef
	shapes []func() physics.Geometry
}

// simulate builds a random world, stirs it up and records it.
func simulate(random *rand.Rand) (*film, error) {
	f := &film{tickRate: pick(random, 50, 60, 60, 60)}
	weight := pick(random, 9.81, 9.81, between(random, 3, 30), between(random, 10, 25))
	f.gravity = geom.Vec3{0, -weight, 0}
	world, err := physics.NewWorld(physics.Config{Gravity: fix(f.gravity), StepRate: f.tickRate, NoSleep: random.IntN(8) == 0})
	if err != nil {
		return nil, err
	}
	s := &stage{World: world, random: random, size: math.Exp2(between(random, -2, 0.3)), weight: weight}
	s.furnish()
	forces := s.forces()
	for tick := range filmTicks {
		for _, force := range forces {
			force(float64(tick) / float64(f.tickRate))
		}
		s.Step()
		frame := make([]body, len(s.bodies))
		for i, id := range s.bodies {
			state, _ := s.State(id)
			q := state.Rotation
			frame[i] = body{
				single(state.Position), single(state.Velocity), single(state.Spin),
				[4]float32{float32(q.X.Float()), float32(q.Y.Float()), float32(q.Z.Float()), float32(q.W.Float())}, !state.Asleep,
			}
		}
		f.frames = append(f.frames, frame)
	}
	return f, errors.Join(s.errs...)
}

// furnish lays a floor, chooses materials and shapes, and sets out the bodies.
func (s *stage) furnish() {
	r := s.random
	s.stuff.Shapes = []physics.Shape{{
		Friction:    fixed.FromFloat(between(r, 0.1, pick(r, 0.6, 1))),
		Restitution: fixed.FromFloat(pick(r, 0, 0, 0, 0.1, between(r, 0, 0.6))),
	}}
	s.stuff.LinearDamping = fixed.FromFloat(pick(r, 0, 0, between(r, 0, 0.3)))
	s.stuff.AngularDamping = fixed.FromFloat(pick(r, 0, 0, between(r, 0, 0.8)))
	s.stuff.Gyroscopic = r.IntN(4) == 0
	length := func(low, high float64) fixed.Num { return fixed.FromFloat(s.size * between(r, low, high)) }
	cube := func() physics.Geometry { return box(s.size, s.size, s.size) }
	brick := func() physics.Geometry {
		return physics.Box{Size: fixed.Vec3{X: length(0.5, 1), Y: length(0.5, 1), Z: length(0.5, 1)}}
	}
	ball := func() physics.Geometry { return physics.Sphere{Radius: length(0.3, 0.5)} }
	pill := func() physics.Geometry { return physics.Capsule{Radius: length(0.2, 0.3), Length: length(0.2, 0.4)} }
	all := []func() physics.Geometry{cube, brick, ball, pill}
	s.shapes = pick(r, all[:1], all[:1], all[:1], all[:1], all[:2], all[1:2], all[2:3], all)

	floor := s.def(box(600, 2, 600), geom.Vec3{0, -1, 0})
	floor.Kind = physics.Static
	s.add(floor)
	pick(r, s.scatter, s.scatter, s.scatter, s.stack, s.pour)()
}

// scatter sets bodies out on the floor, in rough or tidy rows.
func (s *stage) scatter() {
	side, gap := 11+s.random.IntN(6), s.size*between(s.random, 1.5, 3.2)
	disorder := pick(s.random, 0, 0, 1.0)
	s.radius = gap * float64(side) / 2
	for i := range side * side {
		def := s.loose(geom.Vec3{float64(i%side)*gap - s.radius, s.size / 2, float64(i/side)*gap - s.radius})
		def.Rotation = fixed.QuatFromAxisAngle(fixed.Vec3{Y: fixed.One}, fixed.FromFloat(disorder*between(s.random, -3, 3)))
		s.add(def)
	}
}

// stack builds walls.
func (s *stage) stack() {
	width, height := 5+s.random.IntN(5), 2+s.random.IntN(4)
	s.radius = s.size * 8
	for i := range 4 * width * height {
		column, row, wall := i%width, i/width%height, i/width/height
		s.add(s.loose(geom.Vec3{1.05 * float64(column-width/2), float64(row) + 0.5, 4*float64(wall) - 6}.Scale(s.size)))
	}
}

// pour throws bodies into a heap, some of them chained together.
func (s *stage) pour() {
	s.radius = s.size * 6
	chained := s.random.IntN(3) == 0
	for i := range 125 {
		def := s.loose(geom.Vec3{float64(i%5 - 2), float64(i/25 + 1), float64(i/5%5 - 2)}.Scale(1.8 * s.size))
		def.Velocity, def.Spin = fix(s.direction().Scale(2)), fix(s.direction().Scale(6))
		if id := s.add(def); chained && i%5 > 0 {
			half := fixed.FromFloat(0.9 * s.size)
			_, err := s.AddJoint(physics.JointDef{
				Kind: physics.BallJoint, A: s.bodies[len(s.bodies)-2], B: id,
				FrameA: physics.Pose{Position: fixed.Vec3{X: half}}, FrameB: physics.Pose{Position: fixed.Vec3{X: -half}},
			})
			s.check(err)
		}
	}
}

func (s *stage) loose(at geom.Vec3) physics.BodyDef { return s.def(pick(s.random, s.shapes...)(), at) }

func (s *stage) def(geometry physics.Geometry, at geom.Vec3) physics.BodyDef {
	def, shape := s.stuff, s.stuff.Shapes[0]
	shape.Geometry = geometry
	def.Shapes, def.Position = []physics.Shape{shape}, fix(at)
	return def
}

func (s *stage) add(def physics.BodyDef) physics.BodyID {
	id, err := s.AddBody(def)
	if s.check(err); err == nil && def.Kind != physics.Static {
		s.bodies = append(s.bodies, id)
	}
	return id
}

func (s *stage) check(err error) {
	if err != nil && len(s.errs) == 0 {
		s.errs = append(s.errs, err)
	}
}

// direction returns a random vector of about unit length.
func (s *stage) direction() geom.Vec3 {
	return geom.Vec3{s.random.NormFloat64(), s.random.NormFloat64(), s.random.NormFloat64()}.Scale(0.6)
}

func box(x, y, z float64) physics.Geometry { return physics.Box{Size: fix(geom.Vec3{x, y, z})} }

func fix(v geom.Vec3) fixed.Vec3 { return fixed.Vec3FromFloats(v) }

func single(v fixed.Vec3) [3]float32 {
	return [3]float32{float32(v.X.Float()), float32(v.Y.Float()), float32(v.Z.Float())}
}
