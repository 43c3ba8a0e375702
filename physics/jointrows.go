package physics

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

// This file says what each kind of joint holds, and what it leaves free.

var worldAxes = [3]fixed.Vec3{{X: fixed.One}, {Y: fixed.One}, {Z: fixed.One}}

// The free axes of a joint. Only a cone-twist joint has more than the first.
const (
	mainAxis  = iota // a hinge's angle, a distance, a slider's offset, or the twist
	swingY           // the swing about A's y axis, for a motor and a spring
	swingZ           // likewise
	coneAngle        // the whole swing, for its limit
	freeAxes
)

// jointConstraint is a joint while it is being solved.
type jointConstraint struct {
	joint  *joint
	slot   int32
	bodies [2]int32       // indices of jointBodies
	frames [2]qmath.Frame // from the centres of mass
	link   solver.Link
	block  solver.Block // what the joint holds exactly
	axes   [freeAxes]freeAxis
	count  int // of axes in use

	motorLimit fixed.Num
	spring     springRates
	broken     bool
}

// freeAxis is a way in which a joint can move, as far as a limit, a motor or a spring acts on it.
type freeAxis struct {
	row          solver.Row
	mass, value  fixed.Num
	lower, upper bool // whether min and max are limits
	min, max     fixed.Num
	powered      bool // the motor and the spring act on it
	speed, rest  fixed.Num
	springing    fixed.Num // the spring's impulse in this substep
}

// hingeAngle returns the angle of b about a's x axis, within π of middle.
func hingeAngle(a, b *jointEnd, middle fixed.Num) fixed.Num {
	relative := a.rotation.Inverse().Mul(b.rotation).Wide()
	angle := 2 * relative.X.Atan2(relative.W)
	return angle - fixed.TwoPi*((angle-middle+3*fixed.Pi+fixed.TwoPi)/fixed.TwoPi-2)
}

func (e *jointEnd) xAxis() fixed.Vec3 { return e.rotation.Rotate(qmath.Vec{X: qmath.Unit}).RatioVec3() }

// isMet reports whether the bodies are already about where the joint wants them.
func (s *state) isMet(j *joint) bool {
	const tolerance = fixed.One / 200
	t := jointConstraint{joint: j}
	ends := s.restingEnds(j)
	t.aim(&ends[0], &ends[1])
	for _, offBy := range t.block.Errors[:t.block.Count] {
		if offBy.Abs() > tolerance {
			return false
		}
	}
	for _, x := range t.axes[:t.count] {
		if x.lower && x.value < x.min-tolerance || x.upper && x.value > x.max+tolerance {
			return false
		}
	}
	return true
}

// aim builds a joint's rows for where its ends are.
func (t *jointConstraint) aim(a, b *jointEnd) {
	j, apart := t.joint, b.point.Sub(a.point)
	t.block.Reset(&t.link)
	t.count = 0
	switch j.kind {
	case BallJoint:
		t.block.Pin(a.arm, b.arm, apart)
	case FixedJoint:
		t.block.Pin(a.arm, b.arm, apart)
		t.holdRotation(a, b)
	case HingeJoint:
		t.block.Pin(a.arm, b.arm, apart)
		axes := a.rotation.Wide().Mat3()
		tilt := axes.X.Cross(b.xAxis())
		t.block.Add(t.link.Twist(axes.Y), tilt.Dot(axes.Y))
		t.block.Add(t.link.Twist(axes.Z), tilt.Dot(axes.Z))
		t.setMainAxis(t.link.Twist(axes.X), t.twistAngle(a, b))
	case DistanceJoint:
		direction := apart.Normalize()
		if direction == (fixed.Vec3{}) {
			direction = worldAxes[1]
		}
		t.setMainAxis(t.link.Push(direction, a.arm, b.arm), apart.Len())
	case SliderJoint:
		// The rail pushes where the slider is now.
		reach := fixed.Vec3{X: MaxMovingReach, Y: MaxMovingReach, Z: MaxMovingReach}
		axes, arm := a.rotation.Wide().Mat3(), a.arm.Add(apart.Min(reach).Max(reach.Neg()))
		t.block.Add(t.link.Push(axes.Y, arm, b.arm), apart.Dot(axes.Y))
		t.block.Add(t.link.Push(axes.Z, arm, b.arm), apart.Dot(axes.Z))
		t.holdRotation(a, b)
		t.setMainAxis(t.link.Push(axes.X, arm, b.arm), apart.Dot(axes.X))
	case ConeTwistJoint:
		t.block.Pin(a.arm, b.arm, apart)
		t.aimCone(a, b)
	}
	for i := range t.axes[:t.count] {
		if x := &t.axes[i]; x.acts() {
			x.mass = fixed.One.Div(max(t.block.Loosen(&x.row), fixed.One>>20))
		}
	}
}

func (x *freeAxis) acts() bool { return x.lower || x.upper || x.powered }

func (t *jointConstraint) isPowered() bool { return t.motorLimit > 0 || t.joint.spring.Frequency > 0 }

func (t *jointConstraint) holdRotation(a, b *jointEnd) {
	turn := b.rotation.Mul(a.rotation.Inverse()).Wide()
	if turn.W < 0 {
		turn = turn.Neg()
	}
	for _, axis := range worldAxes {
		t.block.Add(t.link.Twist(axis), 2*turn.Vec().Dot(axis))
	}
}

// twistAngle returns the angle about the x axis, if anything depends on it.
func (t *jointConstraint) twistAngle(a, b *jointEnd) fixed.Num {
	switch j := t.joint; {
	case j.limited:
		return hingeAngle(a, b, (j.min+j.max)/2)
	case j.spring.Frequency > 0:
		return hingeAngle(a, b, j.spring.Rest)
	}
	return 0
}

// setMainAxis leaves a row free within the joint's limits, or holds it if they leave no room.
func (t *jointConstraint) setMainAxis(row solver.Row, value fixed.Num) {
	j, x := t.joint, &t.axes[mainAxis]
	t.count = 1
	bounded := j.limited || j.kind == DistanceJoint
	if bounded && j.min == j.max {
		t.block.Add(row, value-j.min)
		x.lower, x.upper, x.powered = false, false, false
		return
	}
	x.row, x.value, x.min, x.max, x.speed, x.rest = row, value, j.min, j.max, j.motor.Speed, j.spring.Rest
	x.lower, x.upper, x.powered = bounded && (j.kind != DistanceJoint || j.min > 0), bounded, t.isPowered()
}

func (t *jointConstraint) aimCone(a, b *jointEnd) {
	axes, other := a.rotation.Wide().Mat3(), b.xAxis()
	cosine, across := axes.X.Dot(other), axes.X.Cross(other)
	// Twist is measured about the line halfway between the axes, and grows faster the farther they part.
	t.setMainAxis(t.link.Twist(axes.X.Add(other).Div(max(fixed.One+cosine, fixed.One/4))), t.twistAngle(a, b))
	sine, about := across.Len(), axes.Y
	if sine > fixed.One>>20 {
		about = across.Div(sine)
	}
	swing := sine.Atan2(cosine)
	t.count = freeAxes
	for i, axis := range [2]fixed.Vec3{axes.Y, axes.Z} {
		x := &t.axes[swingY+i]
		if x.powered = t.isPowered(); x.powered {
			x.row, x.value = t.link.Twist(axis), swing.Mul(about.Dot(axis))
		}
	}
	t.axes[coneAngle] = freeAxis{row: t.link.Twist(about), value: swing, upper: true, max: t.joint.cone}
}
