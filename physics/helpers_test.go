package physics_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

const gravity = 9.81

func num(x float64) fixed.Num { return fixed.FromFloat(x) }

func vec(x, y, z float64) fixed.Vec3 { return fixed.Vec3FromFloats([3]float64{x, y, z}) }

func turn(x, y, z, angle float64) fixed.Quat {
	return fixed.QuatFromAxisAngle(vec(x, y, z), num(angle))
}

func box(x, y, z float64) physics.Geometry { return physics.Box{Size: vec(x, y, z)} }

func sphere(radius float64) physics.Geometry { return physics.Sphere{Radius: num(radius)} }

func capsule(radius, length float64) physics.Geometry {
	return physics.Capsule{Radius: num(radius), Length: num(length)}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// prism returns a hull with the given number of sides round the y axis.
func prism(sides int64, radius, height float64) *physics.Hull {
	var points []fixed.Vec3
	for i := range sides {
		sin, cos := fixed.TwoPi.Mul(fixed.Ratio(i, sides)).SinCos()
		for _, y := range []float64{-height / 2, height / 2} {
			points = append(points, fixed.Vec3{X: cos.Mul(num(radius)), Y: num(y), Z: sin.Mul(num(radius))})
		}
	}
	return must(physics.NewHull(points))
}

// terrain returns a square mesh of cells×cells squares, centred on the origin.
func terrain(cells, cellSize int, height func(x, z fixed.Num) fixed.Num) *physics.Mesh {
	var vertices []fixed.Vec3
	var triangles [][3]int
	for i := range (cells + 1) * (cells + 1) {
		row, column := i/(cells+1), i%(cells+1)
		x, z := fixed.FromInt((column-cells/2)*cellSize), fixed.FromInt((row-cells/2)*cellSize)
		vertices = append(vertices, fixed.Vec3{X: x, Y: height(x, z), Z: z})
		if row < cells && column < cells {
			triangles = append(triangles, [3]int{i, i + cells + 1, i + 1}, [3]int{i + 1, i + cells + 1, i + cells + 2})
		}
	}
	return must(physics.NewMesh(vertices, triangles))
}

func flat(_, _ fixed.Num) fixed.Num { return 0 }

func hills(x, z fixed.Num) fixed.Num { return (x / 8).Sin() + (z / 8).Cos() - fixed.One }

// body returns a definition with one shape of friction 0.6. Mass 0 makes it static.
func body(geometry physics.Geometry, mass float64, position fixed.Vec3) physics.BodyDef {
	def := physics.BodyDef{Shapes: []physics.Shape{{Geometry: geometry, Friction: num(0.6)}}, Mass: num(mass)}
	if def.Position = position; mass == 0 {
		def.Kind = physics.Static
	}
	return def
}

func crate(x, y, z float64) physics.BodyDef { return body(box(1, 1, 1), 10, vec(x, y, z)) }

func floor() physics.BodyDef { return body(box(4000, 1, 4000), 0, vec(0, -0.5, 0)) }

func car(x, y, z float64) physics.BodyDef {
	def := body(box(1.8, 0.6, 4), 1200, vec(x, y, z))
	def.Vehicle = new(physics.DefaultVehicle(vec(1.8, 0.6, 4)))
	return def
}

func moving(def physics.BodyDef, x, y, z float64) physics.BodyDef {
	def.Velocity = vec(x, y, z)
	return def
}

func turned(def physics.BodyDef, rotation fixed.Quat) physics.BodyDef {
	def.Rotation = rotation
	return def
}

func surfaced(def physics.BodyDef, friction, restitution float64) physics.BodyDef {
	def.Shapes[0].Friction, def.Shapes[0].Restitution = num(friction), num(restitution)
	return def
}

// lab is a world whose errors fail a test.
type lab struct {
	*physics.World
	t testing.TB
}

func newLab(t testing.TB, config physics.Config, defs ...physics.BodyDef) lab {
	l := lab{must(physics.NewWorld(config)), t}
	for _, def := range defs {
		l.add(def)
	}
	return l
}

func onEarth(t testing.TB, defs ...physics.BodyDef) lab {
	return newLab(t, physics.DefaultConfig(), defs...)
}

func inSpace(t testing.TB, defs ...physics.BodyDef) lab { return newLab(t, physics.Config{}, defs...) }

func restless(workers int) physics.Config {
	config := physics.DefaultConfig()
	config.NoSleep, config.Workers = true, workers
	return config
}

func (l lab) ok(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l lab) add(def physics.BodyDef) physics.BodyID {
	l.t.Helper()
	id, err := l.AddBody(def)
	l.ok(err)
	return id
}

func (l lab) join(def physics.JointDef) physics.JointID {
	l.t.Helper()
	id, err := l.AddJoint(def)
	l.ok(err)
	return id
}

func (l lab) state(id physics.BodyID) physics.State {
	state, ok := l.State(id)
	if !ok {
		l.t.Fatalf("body %v is gone", id)
	}
	return state
}

func (l lab) at(id physics.BodyID) fixed.Vec3 { return l.state(id).Position }

func (l lab) speed(id physics.BodyID) float64 { return l.state(id).Velocity.Len().Float() }

// upright returns the cosine between a body's up and the world's.
func (l lab) upright(id physics.BodyID) float64 {
	return l.state(id).Rotation.Rotate(vec(0, 1, 0)).Y.Float()
}

// run steps for some seconds, calling each of watch after every step.
func (l lab) run(seconds float64, watch ...func()) {
	for range int(math.Round(seconds * float64(l.Config().StepRate))) {
		l.Step()
		for _, look := range watch {
			look()
		}
	}
}

func (l lab) near(what string, got, want, tolerance float64) {
	l.t.Helper()
	if math.Abs(got-want) > tolerance {
		l.t.Errorf("%s is %.6f, want %.6f ± %g", what, got, want, tolerance)
	}
}

func (l lab) nearVec(what string, got, want fixed.Vec3, tolerance float64) {
	l.t.Helper()
	if got.Dist(want).Float() > tolerance {
		l.t.Errorf("%s is %.5f, want %.5f ± %g", what, got.Floats(), want.Floats(), tolerance)
	}
}

func (l lab) expect(what string, holds bool) {
	l.t.Helper()
	if !holds {
		l.t.Errorf("expected that %s", what)
	}
}

// seedCount returns how many seeds a test plays: a sixth as many in a short test.
func seedCount(full uint64) uint64 {
	if testing.Short() {
		return (full + 5) / 6
	}
	return full
}

// dice gives seeded numbers with no float arithmetic, which might differ between machines.
type dice struct{ *rand.PCG }

func newDice(seed uint64) dice { return dice{rand.NewPCG(seed, 0)} }

func (d dice) intn(n int) int { return int(d.Uint64() % uint64(n)) }

func (d dice) between(low, high float64) fixed.Num {
	return num(low).Lerp(num(high), fixed.Num(d.Uint64()>>32))
}

func (d dice) vec(low, high float64) fixed.Vec3 {
	return fixed.Vec3{X: d.between(low, high), Y: d.between(low, high), Z: d.between(low, high)}
}

func (d dice) rotation() fixed.Quat {
	v := d.vec(-1, 1)
	return fixed.Quat{X: v.X, Y: v.Y, Z: v.Z, W: d.between(-1, 1)}.Normalize()
}
