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

// jointSolver is the working storage for a step's joints.
type jointSolver struct {
	constraints      []jointConstraint
	pins             []pinConstraint
	jointBodies      []jointBody
	jointBodyIndices []int32 // by body slot
}

// pinConstraint is a ball joint while it is being solved the quick way.
type pinConstraint struct {
	solver.Pin
	joint  *joint
	bodies [2]int32     // indices of jointBodies
	arms   [2]qmath.Vec // from the centres of mass, in the bodies' frames
}

// prepareJoints lists the joints that have an awake dynamic body.
func (w *World) prepareJoints() {
	w.constraints, w.pins = w.constraints[:0], w.pins[:0]
	w.jointBodies, w.jointBodyIndices = w.jointBodies[:0], resize(w.jointBodyIndices, len(w.bodies))
	for slot := range w.jointSlots.Used.All {
		switch j := &w.joints[slot]; {
		case !w.activityOf(j.a).dynamic && !w.activityOf(j.b).dynamic:
		case w.revision >= 2 && j.kind == BallJoint && !j.breakable() && w.suitsPin(j.a, &j.frames[0]) && w.suitsPin(j.b, &j.frames[1]):
			w.preparePin(j)
		default:
			w.prepareConstraint(slot)
		}
	}
	w.aimJoints()
}

func (w *World) suitsPin(slot int32, frame *Pose) bool {
	b := &w.bodies[slot]
	if b.kind != Dynamic {
		return true
	}
	g, arm := &b.model.inverseInertia, b.armOf(frame)
	trace := fixed.Num((g.X.X + g.Y.Y + g.Z.Z) << b.model.inertiaShift)
	return b.model.def.LockPosition == 0 && solver.PinFits(trace, fixed.Num(arm.WideDot(arm)>>(2*qmath.MeasureBits-fixed.FracBits)))
}

func (w *World) preparePin(j *joint) {
	w.pins = resize(w.pins, len(w.pins)+1)
	p, stored := &w.pins[len(w.pins)-1], &j.impulses.block
	p.joint = j
	for side, slot := range [2]int32{j.a, j.b} {
		p.bodies[side], p.arms[side] = w.jointBodyOf(slot), w.bodies[slot].armOf(&j.frames[side])
	}
	p.Set(w.party(j.a), w.party(j.b), fixed.Vec3{X: stored[0], Y: stored[1], Z: stored[2]})
}

func (w *World) prepareConstraint(slot int32) {
	w.constraints = resize(w.constraints, len(w.constraints)+1)
	t, j := &w.constraints[len(w.constraints)-1], &w.joints[slot]
	t.joint, t.slot, t.broken = j, slot, false
	for side, slot := range [2]int32{j.a, j.b} {
		t.bodies[side], t.frames[side] = w.jointBodyOf(slot), w.bodies[slot].fromCentre(&j.frames[side])
	}
	t.link.Set(w.party(j.a), w.party(j.b), w.bodies[j.a].model.restricted || w.bodies[j.b].model.restricted)
	t.motorLimit = min(j.motor.MaxTorque.Mul(w.substep).Mul(t.link.InverseMassSum), maxJointImpulse)
	if j.spring.Frequency > 0 {
		t.spring = j.spring.rates(w.substep)
	}
}

// aimJoints builds the joints' rows for where their bodies are now.
func (w *World) aimJoints() {
	const worthSharing = 32
	if count := len(w.constraints) + len(w.pins); count > 0 {
		w.share(count >= worthSharing, w.jobs.poseJointBodies)
		w.share(count >= worthSharing, w.jobs.aim)
	}
}

func (w *World) aim(part int) {
	pins, constraints := shareOf(w.pins, part, w.sharedParts), shareOf(w.constraints, part, w.sharedParts)
	for i := range pins {
		p := &pins[i]
		a, b := &w.jointBodies[p.bodies[0]], &w.jointBodies[p.bodies[1]]
		armA, armB := a.axes.Apply(p.arms[0]), b.axes.Apply(p.arms[1])
		p.Aim(&a.inverseInertia, &b.inverseInertia, armA, armB, qmath.Measures(b.centre.Sub(a.centre)).Add(armB).Sub(armA))
	}
	for i := range constraints {
		t := &constraints[i]
		bodyA, bodyB := &w.jointBodies[t.bodies[0]], &w.jointBodies[t.bodies[1]]
		t.link.Turn(&bodyA.inverseInertia, &bodyB.inverseInertia)
		a, b := bodyA.end(&t.frames[0]), bodyB.end(&t.frames[1])
		t.aim(&a, &b)
	}
}

// warmJoints applies the impulses of the substep before.
func (w *World) warmJoints() {
	for i := range w.pins {
		w.pins[i].Warm()
	}
	for i := range w.constraints {
		if t := &w.constraints[i]; !t.broken {
			t.link.Gather()
			t.warm()
			t.link.Scatter()
		}
	}
}

func (t *jointConstraint) warm() {
	t.block.Apply(&t.joint.impulses.block)
	for i := range t.axes[:t.count] {
		x, impulses := &t.axes[i], &t.joint.impulses.axes[i]
		if x.springing = 0; x.acts() {
			impulses.motor = impulses.motor.Clamp(-t.motorLimit, t.motorLimit)
			t.link.Apply(&x.row, impulses.sum())
		}
	}
}

// solveJoints makes one pass over the joints. It mends their errors softly, or else only stops them growing.
func (w *World) solveJoints(mend bool) {
	softness, rate := solver.Softness{Firmness: fixed.One}, fixed.Num(w.substepRate)
	if mend {
		softness = w.jointSoftness
	}
	recovery, firmness := qmath.Measure(softness.Recovery*rate), qmath.Ratio(softness.Firmness)
	for i := range w.pins {
		w.pins[i].Solve(qmath.Measure(maxJointError), recovery, firmness)
	}
	for i := range w.constraints {
		t := &w.constraints[i]
		if t.broken {
			continue
		}
		t.link.Gather()
		t.solve(softening{softness, rate}, mend)
		if t.joint.breakable() {
			t.checkLoad(w.substep)
		}
		t.link.Scatter()
	}
}

// softening is the softness of one pass, and the number of substeps in a second.
type softening struct {
	solver.Softness
	rate fixed.Num
}

// bias returns the speed at which an error is mended.
func (s *softening) bias(offBy fixed.Num) fixed.Num {
	return offBy.Clamp(-maxJointError, maxJointError).Mul(s.Recovery) * s.rate
}

func (s *softening) soften(change, impulse fixed.Num) fixed.Num {
	return (change + impulse).Mul(s.Firmness) - impulse
}

func (t *jointConstraint) solve(s softening, withSpring bool) {
	impulses := &t.joint.impulses
	var changes [solver.BlockRows]fixed.Num
	t.block.Speeds(&changes)
	for k := range t.block.Count {
		changes[k] = -changes[k] - s.bias(t.block.Errors[k])
	}
	t.block.Solve(&changes)
	for k, impulse := range impulses.block[:t.block.Count] {
		changes[k] = s.soften(changes[k], impulse).Clamp(-maxJointImpulse-impulse, maxJointImpulse-impulse)
		impulses.block[k] += changes[k]
	}
	t.block.Apply(&changes)
	for i := range t.axes[:t.count] {
		x, impulses := &t.axes[i], &impulses.axes[i]
		if x.powered && withSpring && t.joint.spring.Frequency > 0 {
			change := t.spring.change(x.value-x.rest, t.link.Speed(&x.row))
			t.link.Settle(&x.row, &x.springing, change.Mul(x.mass), -maxJointImpulse, maxJointImpulse)
		}
		if x.powered {
			t.link.Settle(&x.row, &impulses.motor, (x.speed - t.link.Speed(&x.row)).Mul(x.mass), -t.motorLimit, t.motorLimit)
		}
		if x.lower {
			t.limit(x, &s, &impulses.lower, 1, x.value-x.min)
		}
		if x.upper {
			t.limit(x, &s, &impulses.upper, -1, x.max-x.value)
		}
	}
}

// limit keeps an axis from using more room than it has, on the side that sign pushes away from.
func (t *jointConstraint) limit(x *freeAxis, s *softening, impulse *fixed.Num, sign, room fixed.Num) {
	speed := sign * t.link.Speed(&x.row)
	change := s.soften(-(speed + s.bias(room)).Mul(x.mass), *impulse)
	if room > 0 {
		change = -min(speed+min(room, MaxMovingReach)*s.rate, 2*MaxSpin).Mul(x.mass)
	}
	change = change.Clamp(-*impulse, maxJointImpulse-*impulse)
	*impulse += change
	t.link.Apply(&x.row, sign*change)
}

// checkLoad breaks a joint whose impulses in a substep are too great. It takes back
// what the joint could not have borne, so that what smashes through goes on its way.
func (t *jointConstraint) checkLoad(substep fixed.Num) {
	j := t.joint
	var load solver.Load
	for k, impulse := range j.impulses.block[:t.block.Count] {
		load.Add(&t.block.Rows[k], impulse)
	}
	var along [freeAxes]fixed.Num
	for i := range t.axes[:t.count] {
		if x := &t.axes[i]; x.acts() {
			along[i] = j.impulses.axes[i].sum() + x.springing
			load.Add(&x.row, along[i])
		}
	}
	borne := func(most fixed.Num, impulse fixed.Vec3) fixed.Num {
		if actual := impulse.Len().Div(t.link.InverseMassSum); most > 0 && actual > most.Mul(substep) {
			return most.Mul(substep).Div(actual)
		}
		return fixed.One
	}
	excess := fixed.One - min(borne(j.breakForce, load.Linear), borne(j.breakTorque, load.Angular))
	if t.broken = excess > 0; !t.broken {
		return
	}
	var undo [solver.BlockRows]fixed.Num
	for k, impulse := range j.impulses.block {
		undo[k] = -impulse.Mul(excess)
	}
	t.block.Apply(&undo)
	for i := range t.axes[:t.count] {
		t.link.Apply(&t.axes[i].row, -along[i].Mul(excess))
	}
}

// finishJoints stores the pins' impulses, and removes the joints that broke.
func (w *World) finishJoints() {
	for i := range w.pins {
		p := &w.pins[i]
		impulse, stored := p.Impulse(), &p.joint.impulses.block
		stored[0], stored[1], stored[2] = impulse.X, impulse.Y, impulse.Z
	}
	for i := range w.constraints {
		if t := &w.constraints[i]; t.broken {
			j := t.joint
			at := Contact{A: w.idOf(j.a), B: w.idOf(j.b), Point: w.restingEnds(j)[1].point}
			w.events = append(w.events, Event{Kind: JointBroke, Contact: at, Joint: JointID{handle{uint32(t.slot), j.generation}}})
			w.removeJoint(t.slot)
		}
	}
}
