package physics_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics"
)

func locked(def physics.BodyDef, position, rotation physics.Axes) physics.BodyDef {
	def.LockPosition, def.LockRotation = position, rotation
	return def
}

func planar(def physics.BodyDef) physics.BodyDef {
	return locked(def, physics.AxisZ, physics.AxisX|physics.AxisY)
}

func TestAPlanarHeapStaysInItsPlaneAndSleeps(t *testing.T) {
	l, d := onEarth(t, floor(), block(-4, 0, -2, -3, 9, 2), block(3, 0, -2, 4, 9, 2)), newDice(1)
	var starts []physics.State
	var ids []physics.BodyID
	for i := range 20 {
		def := planar(turned(body(anyBox(d), 4, vec(float64(i%4)*1.4-2.1, float64(1+i/4)*1.5, 0).Add(d.vec(-0.1, 0.1))), turn(0, 0, 1, float64(i))))
		def.Velocity, def.Spin = d.vec(-2, 2), d.vec(-2, 2)
		ids, starts = append(ids, l.add(def)), append(starts, def.State)
	}
	l.add(moving(body(sphere(0.3), 20, vec(0, 1, -10)), 0, 2, 15))
	l.run(3)
	l.ok(l.RemoveBody(l.AppendBodies(nil)[23]))
	l.expect("it sleeps", l.sleepsWithin(10))
	for i, id := range ids {
		l.expect("z is as it was", l.at(id).Z == starts[i].Position.Z)
		l.nearVec("the body's z axis", l.state(id).Rotation.Rotate(vec(0, 0, 1)), vec(0, 0, 1), 1e-6)
	}
}

func TestALopsidedBodyHasItsTrueInertiaAboutItsFreeAxis(t *testing.T) {
	l := inSpace(t)
	rod := l.add(locked(turned(body(box(4, 0.2, 0.2), 12, fixed.Vec3{}), turn(0, 0, 1, math.Pi/4)), physics.AllAxes, physics.AxisX|physics.AxisZ))
	l.ok(l.ApplyAngularImpulse(rod, vec(5, (16.04+0.08)/2, 5)))
	l.run(1)
	l.nearVec("the spin", l.state(rod).Spin, vec(0, 1, 0), 0.001)
}

func TestJointsWorkBetweenPlanarBodies(t *testing.T) {
	for _, def := range []physics.JointDef{{Kind: physics.BallJoint}, {Kind: physics.HingeJoint, FrameA: physics.Pose{Rotation: turn(0, 1, 0, math.Pi/2)}}} {
		l, angle := onEarth(t), 0.1
		start := turn(0, 0, 1, angle).Rotate(vec(0, -2, 0))
		def.A, def.B = l.post(), l.add(planar(turned(body(sphere(0.1), 1, start), turn(0, 0, 1, angle))))
		def.FrameB = physics.Pose{Position: vec(0, 2, 0), Rotation: def.FrameA.Rotation}
		def.BreakForce = num(15)
		l.join(def)
		l.run(2 * 2 * math.Pi * math.Sqrt(2/gravity))
		l.nearVec("the bob after two periods", l.at(def.B), start, 0.005)
	}
}

func TestAPlanarCarDrives(t *testing.T) {
	l := onEarth(t, body(terrain(60, 2, hills), 0, fixed.Vec3{}))
	id := l.add(locked(car(3, 2, -45), physics.AxisX, physics.AxisY|physics.AxisZ))
	l.drive(id, 0.6, 0, 0)
	l.run(6)
	l.expect("it goes far along its line", l.at(id).Z > 0 && l.at(id).X == num(3))
}

func TestALockedBodyIsAWallAlongItsLock(t *testing.T) {
	for _, restitution := range []float64{0, 1} {
		l := inSpace(t)
		paddle := l.add(locked(body(box(0.2, 2, 2), 1, fixed.Vec3{}), physics.AxisX, physics.AllAxes))
		ball := l.add(surfaced(moving(body(sphere(0.2), 50, vec(-2, 0, 0)), 10, 0, 0), 0, restitution))
		l.run(1)
		l.nearVec(fmt.Sprint("the ball with restitution ", restitution), l.state(ball).Velocity, vec(-10*restitution, 0, 0), 0.05)
		l.ok(l.ApplyImpulseAt(paddle, vec(1, 1, 0), vec(0, 0, 1)))
		l.expect("an impulse moves it only where it is free", l.state(paddle).Velocity == vec(0, 1, 0) && l.state(paddle).Spin == fixed.Vec3{})
	}
}
