package physics

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
	"github.com/baton/baton/physics/internal/solver"
)

const (
	// maxJointError bounds the error that a joint mends at once, in metres or
	// radians, so that bodies far out of place are drawn in and not flung.
	maxJointError = fixed.One / 8
	// maxJointImpulse bounds an accumulated impulse, in the solver's unit.
	maxJointImpulse = 100_000 * fixed.One
)

var worldAxes = [3]fixed.Vec3{{X: fixed.One}, {Y: fixed.One}, {Z: fixed.One}}

// jointConstraint is a joint while it is being solved.
type jointConstraint struct {
	joint  *joint
	bodies [2]int32
	frames [2]qmath.Frame // from the centres of mass
	link   solver.Link
	block  solver.Block // what the joint holds exactly

	// free is the row of a hinge's angle or a distance joint's length, and value that number.
	free       solver.Row
	freeMass   fixed.Num
	value      fixed.Num
	bounded    bool
	motorLimit fixed.Num
}

// hingeAngle returns the angle of b about a's x axis, within π of middle.
func hingeAngle(a, b *jointEnd, middle fixed.Num) fixed.Num {
	relative := a.rotation.Inverse().Mul(b.rotation).Wide()
	angle := 2 * relative.X.Atan2(relative.W)
	return angle - fixed.TwoPi*((angle-middle+3*fixed.Pi+fixed.TwoPi)/fixed.TwoPi-2)
}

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
	return !t.bounded || t.value >= j.min-tolerance && t.value <= j.max+tolerance
}

// prepareJoints lists the joints that have an awake dynamic body.
func (w *World) prepareJoints() {
	w.constraints, w.jointBodies, w.jointBodyIndices = w.constraints[:0], w.jointBodies[:0], resize(w.jointBodyIndices, len(w.bodies))
	for slot := range w.jointSlots.Used.All {
		j := &w.joints[slot]
		if !w.activityOf(j.a).dynamic && !w.activityOf(j.b).dynamic {
			continue
		}
		w.constraints = resize(w.constraints, len(w.constraints)+1)
		t := &w.constraints[len(w.constraints)-1]
		t.joint = j
		for side, slot := range [2]int32{j.a, j.b} {
			t.bodies[side], t.frames[side] = w.jointBodyOf(slot), w.bodies[slot].fromCentre(&j.frames[side])
		}
		t.link.Set(w.party(j.a), w.party(j.b))
		t.motorLimit = min(j.motor.MaxTorque.Mul(w.substep).Mul(t.link.InverseMassSum), maxJointImpulse)
	}
	w.aimJoints()
}

// aimJoints builds the joints' rows for where their bodies are now.
func (w *World) aimJoints() {
	const worthSharing = 32
	if len(w.constraints) > 0 {
		w.share(len(w.constraints) >= worthSharing, w.jobs.poseJointBodies)
		w.share(len(w.constraints) >= worthSharing, w.jobs.aim)
	}
}

func (w *World) aim(part int) {
	constraints := shareOf(w.constraints, part, w.sharedParts)
	for i := range constraints {
		t := &constraints[i]
		bodyA, bodyB := &w.jointBodies[t.bodies[0]], &w.jointBodies[t.bodies[1]]
		t.link.Turn(&bodyA.inverseInertia, &bodyB.inverseInertia)
		a, b := bodyA.end(&t.frames[0]), bodyB.end(&t.frames[1])
		t.aim(&a, &b)
	}
}

func (t *jointConstraint) aim(a, b *jointEnd) {
	j, apart := t.joint, b.point.Sub(a.point)
	t.block.Reset()
	t.bounded = j.limited || j.kind == DistanceJoint
	if j.kind != DistanceJoint {
		t.block.Pin(&t.link, a.arm, b.arm, apart)
	}
	switch j.kind {
	case BallJoint:
		return
	case FixedJoint:
		turn := b.rotation.Mul(a.rotation.Inverse()).Wide()
		if turn.W < 0 {
			turn = turn.Neg()
		}
		for _, axis := range worldAxes {
			t.block.Add(t.link.Twist(axis), 2*turn.Vec().Dot(axis))
		}
		return
	case HingeJoint:
		axes := a.rotation.Wide().Mat3()
		tilt := axes.X.Cross(b.rotation.Rotate(qmath.Vec{X: qmath.Unit}).RatioVec3())
		t.block.Add(t.link.Twist(axes.Y), tilt.Dot(axes.Y))
		t.block.Add(t.link.Twist(axes.Z), tilt.Dot(axes.Z))
		if t.free = t.link.Twist(axes.X); t.bounded {
			t.value = hingeAngle(a, b, (j.min+j.max)/2)
		}
	case DistanceJoint:
		direction := apart.Normalize()
		if direction == (fixed.Vec3{}) {
			direction = worldAxes[1]
		}
		t.free, t.value = t.link.Push(direction, a.arm, b.arm), apart.Len()
	}
	if t.bounded && j.min == j.max {
		t.block.Add(t.free, t.value-j.min)
		t.bounded = false
	}
	if t.hasFreeRow() {
		t.freeMass = fixed.One.Div(max(t.block.Loosen(&t.free), fixed.One>>20))
	}
}

func (t *jointConstraint) hasFreeRow() bool {
	return t.bounded || t.motorLimit > 0 && t.block.Count < solver.BlockRows
}

func (w *World) warmJoints() {
	for i := range w.constraints {
		t := &w.constraints[i]
		impulses := &t.joint.impulses
		t.link.Gather()
		t.block.Apply(&t.link, &impulses.block)
		if t.hasFreeRow() {
			impulses.motor = impulses.motor.Clamp(-t.motorLimit, t.motorLimit)
			t.link.Apply(&t.free, impulses.motor+impulses.lower-impulses.upper)
		}
		t.link.Scatter()
	}
}

// solveJoints makes one pass over the joints. It mends their errors softly, or else only stops them growing.
func (w *World) solveJoints(mend bool) {
	softness := solver.Softness{Firmness: fixed.One}
	if mend {
		softness = w.jointSoftness
	}
	for i := range w.constraints {
		t := &w.constraints[i]
		t.link.Gather()
		t.solve(softness, fixed.Num(w.substepRate))
		t.link.Scatter()
	}
}

func (t *jointConstraint) solve(softness solver.Softness, rate fixed.Num) {
	j, impulses := t.joint, &t.joint.impulses
	bias := func(offBy fixed.Num) fixed.Num {
		return offBy.Clamp(-maxJointError, maxJointError).Mul(softness.Recovery) * rate
	}
	soften := func(change, impulse fixed.Num) fixed.Num { return (change + impulse).Mul(softness.Firmness) - impulse }

	var changes [solver.BlockRows]fixed.Num
	t.block.Speeds(&t.link, &changes)
	for k := range t.block.Count {
		changes[k] = -changes[k] - bias(t.block.Errors[k])
	}
	t.block.Solve(&changes)
	for k, impulse := range impulses.block[:t.block.Count] {
		changes[k] = soften(changes[k], impulse).Clamp(-maxJointImpulse-impulse, maxJointImpulse-impulse)
		impulses.block[k] += changes[k]
	}
	t.block.Apply(&t.link, &changes)
	if !t.hasFreeRow() {
		return
	}
	t.link.Settle(&t.free, &impulses.motor, (j.motor.Speed - t.link.Speed(&t.free)).Mul(t.freeMass), -t.motorLimit, t.motorLimit)
	limit := func(impulse *fixed.Num, sign, room fixed.Num) {
		speed := sign * t.link.Speed(&t.free)
		change := soften(-(speed + bias(room)).Mul(t.freeMass), *impulse)
		if room > 0 {
			change = -min(speed+min(room, MaxMovingReach)*rate, 2*MaxSpin).Mul(t.freeMass)
		}
		change = change.Clamp(-*impulse, maxJointImpulse-*impulse)
		*impulse += change
		t.link.Apply(&t.free, sign*change)
	}
	if t.bounded && (j.kind == HingeJoint || j.min > 0) {
		limit(&impulses.lower, 1, t.value-j.min)
	}
	if t.bounded {
		limit(&impulses.upper, -1, j.max-t.value)
	}
}
