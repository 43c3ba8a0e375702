package physics_test

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

// These scenes serve the tests, the pinned hashes and the benchmarks.

func (l lab) pyramid(base int) (boxes []physics.BodyID) {
	d := newDice(1)
	l.add(floor())
	for row := range base {
		for column := range base - row {
			x := fixed.Ratio(int64(2*column-(base-row-1))*105, 200) + d.between(-0.005, 0.005)
			position := fixed.Vec3{X: x, Y: fixed.FromInt(row) + fixed.Half, Z: d.between(-0.005, 0.005)}
			boxes = append(boxes, l.add(body(box(1, 1, 1), 1, position)))
		}
	}
	return boxes
}

func (l lab) tower(height int, at fixed.Vec3) (boxes []physics.BodyID) {
	d := newDice(2)
	l.add(body(box(100, 1, 100), 0, at.Add(vec(0, -0.5, 0))))
	for level := range height {
		offset := fixed.Vec3{X: d.between(-0.01, 0.01), Y: fixed.FromInt(level) + fixed.Half, Z: d.between(-0.01, 0.01)}
		boxes = append(boxes, l.add(body(box(1, 1, 1), 1, at.Add(offset))))
	}
	return boxes
}

// pit drops bodies, in layers of side×side, into a pit 2×side wide.
func (l lab) pit(count, side int, geometry func(d dice) physics.Geometry) (bodies []physics.BodyID) {
	d, wall := newDice(3), float64(side)+0.5
	l.add(floor())
	for _, sign := range []float64{-1, 1} {
		l.add(body(box(1, 40, 2*wall), 0, vec(sign*wall, 20, 0)))
		l.add(body(box(2*wall, 40, 1), 0, vec(0, 20, sign*wall)))
	}
	for i := range count {
		cell := vec(float64(2*(i%side)-side+1), float64(2*(i/side/side)+1), float64(2*(i/side%side)-side+1))
		def := body(geometry(d), 4, cell.Scale(fixed.Ratio(37, 40)).Add(d.vec(-0.05, 0.05)))
		bodies = append(bodies, l.add(turned(def, d.rotation())))
	}
	return bodies
}

func anyBox(d dice) physics.Geometry { return physics.Box{Size: d.vec(0.5, 1)} }

func ball(dice) physics.Geometry { return sphere(0.5) }

var hexagon = prism(6, 0.5, 0.6)

func anyGeometry(d dice) physics.Geometry {
	return [...]physics.Geometry{anyBox(d), sphere(0.4), capsule(0.25, 0.7), hexagon}[d.intn(4)]
}

// fairground has some of everything: hills, a car with a trailer, every shape
// and joint, a sensor, a kinematic sweeper, bounce and a bullet.
func (l lab) fairground() {
	d := newDice(4)
	ground := l.add(body(terrain(12, 4, hills), 0, fixed.Vec3{}))
	l.ok(l.SetControls(l.rig(-6, 2, -10).car, physics.Controls{Throttle: fixed.Half, Steer: fixed.One / 4}))
	var loose []physics.BodyID
	for i := range 12 {
		def := turned(body(anyGeometry(d), 3, vec(float64(i%3), float64(2+i/3*2), 0).Add(d.vec(-0.2, 0.2))), d.rotation())
		def.Shapes[0].Restitution, def.Gyroscopic, def.AngularDamping = fixed.Ratio(int64(i%3), 4), i%2 == 0, fixed.Ratio(int64(i%4), 8)
		if i%5 == 0 {
			def.Shapes = append(def.Shapes, physics.Shape{Geometry: sphere(0.3), Offset: physics.Pose{Position: vec(0.5, 0, 0)}})
		}
		loose = append(loose, l.add(def))
	}
	above := physics.Pose{Position: vec(0, 1, 0)}
	below := physics.Pose{Position: vec(0, -1, 0)}
	l.join(physics.JointDef{Kind: physics.FixedJoint, A: loose[0], B: loose[3], FrameA: above, FrameB: below})
	l.join(physics.JointDef{Kind: physics.DistanceJoint, A: ground, B: loose[11], FrameA: physics.Pose{Position: vec(3, 9, 0)}, Max: num(3)})
	l.join(physics.JointDef{
		Kind: physics.HingeJoint, A: loose[1], B: loose[4], FrameA: above, FrameB: below,
		Limited: true, Min: -fixed.One, Max: fixed.One, Motor: physics.Motor{Speed: fixed.One, MaxTorque: num(5)},
	})
	gate := body(box(6, 2, 6), 0, vec(1, 2, 0))
	gate.Shapes[0].Sensor = true
	l.add(gate)
	sweeper := moving(body(box(0.5, 3, 4), 1, vec(-3, 1, 0)), 1, 0, 0)
	sweeper.Kind = physics.Kinematic
	l.add(sweeper)
	l.add(moving(body(sphere(0.05), 0.1, vec(1, 30, 0)), 0, -200, 0))
}

type rig struct{ car, trailer physics.BodyID }

// rig adds a car that tows a trailer by a ball joint.
func (l lab) rig(x, y, z float64) rig {
	trailer := car(x, y, z-5)
	trailer.Mass, trailer.Vehicle.Coasting = num(400), 0
	r := rig{l.add(car(x, y, z)), l.add(trailer)}
	l.join(physics.JointDef{
		Kind: physics.BallJoint, A: r.car, B: r.trailer,
		FrameA: physics.Pose{Position: vec(0, 0, -2.5)}, FrameB: physics.Pose{Position: vec(0, 0, 2.5)},
	})
	return r
}

// chain adds thin links of 1 kg, and a last one of the given weight, held out level from a post.
func (l lab) chain(count int, weight, z float64) (links []physics.BodyID) {
	last, frame := l.post(), anchor(0, 0, z)
	for i := range count {
		def := body(box(0.5, 0.1, 0.1), 1, vec(0.25+0.5*float64(i), 0, z))
		if i == count-1 {
			def.Mass = num(weight)
		}
		link := l.add(def)
		l.join(physics.JointDef{Kind: physics.BallJoint, A: last, B: link, FrameA: frame, FrameB: anchor(-0.25, 0, 0)})
		last, frame, links = link, anchor(0.25, 0, 0), append(links, link)
	}
	return links
}
