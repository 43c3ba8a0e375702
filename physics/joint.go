package physics

import (
	"fmt"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/solver"
)

// JointID is a comparable handle that stops working when its joint is removed.
// The zero value names no joint.
type JointID struct{ handle }

// JointIDFromBits undoes JointID.Bits.
func JointIDFromBits(bits uint64) JointID { return JointID{handleFromBits(bits)} }

type joint struct {
	kind             JointKind // 0 in a free slot
	limited, collide bool
	generation       uint32
	a, b             int32
	frames           [2]Pose // with unit rotations
	min, max         fixed.Num
	motor            Motor
	jointExtras
	impulses jointImpulses
}

// jointExtras is what a joint can have from revision 2 on.
type jointExtras struct {
	cone                    fixed.Num
	spring                  Spring
	breakForce, breakTorque fixed.Num
}

func (e *jointExtras) breakable() bool { return e.breakForce > 0 || e.breakTorque > 0 }

func (d *JointDef) extras() jointExtras {
	return jointExtras{d.Cone, d.Spring, d.BreakForce, d.BreakTorque}
}

type jointImpulses struct {
	block [solver.BlockRows]fixed.Num
	axes  [freeAxes]axisImpulses
}

type axisImpulses struct{ lower, upper, motor fixed.Num }

func (i *axisImpulses) sum() fixed.Num { return i.motor + i.lower - i.upper }

func (s *state) defOf(j *joint) JointDef {
	return JointDef{
		j.kind, s.idOf(j.a), s.idOf(j.b), j.frames[0], j.frames[1], j.limited, j.min, j.max, j.motor, j.collide,
		j.cone, j.spring, j.breakForce, j.breakTorque,
	}
}

func jointOf(def *JointDef, generation uint32) joint {
	unit := func(p Pose) Pose { return Pose{p.Position, rotationOf(p.Rotation).Wide()} }
	return joint{
		kind: def.Kind, limited: def.Limited, collide: def.Collide, generation: generation,
		a: int32(def.A.slot), b: int32(def.B.slot), frames: [2]Pose{unit(def.FrameA), unit(def.FrameB)},
		min: def.Min, max: def.Max, motor: def.Motor, jointExtras: def.extras(),
	}
}

// checkJoint reports what is wrong with a definition in this world.
func (s *state) checkJoint(def *JointDef) error {
	a, _, errA := s.find(def.A)
	b, _, errB := s.find(def.B)
	err := first(def.Validate(), errA, errB,
		s.checkRevision(def.Kind > FixedJoint || def.extras() != jointExtras{}, "sliders, cone-twist joints, springs or breaking joints"))
	switch {
	case err != nil:
		return err
	case a == b || a.kind == Static && b.kind == Static:
		return invalid("a joint needs two bodies, of which one can move")
	}
	if a.kind != Static {
		err = atMost("anchor", def.FrameA.Position, MaxMovingReach)
	}
	if b.kind != Static {
		err = first(err, atMost("anchor", def.FrameB.Position, MaxMovingReach))
	}
	return err
}

// AddJoint adds a joint. Sleeping bodies stay asleep if it is already met within 5 mm,
// and has no spring or running motor.
func (w *World) AddJoint(def JointDef) (JointID, error) {
	if err := w.checkJoint(&def); err != nil {
		return JointID{}, err
	}
	slot := w.jointSlots.Take()
	if slot >= MaxJoints {
		w.jointSlots.Free(slot)
		return JointID{}, fmt.Errorf("%w at %d joints: remove some first", ErrFull, MaxJoints)
	}
	if int(slot) == len(w.joints) {
		w.joints = append(w.joints, joint{})
	}
	j := &w.joints[slot]
	*j = jointOf(&def, nextGeneration(j.generation))
	w.jointGraph.Link(slot, j.a, j.b)
	w.rejoin(j, !w.isMet(j) || j.motor.Speed != 0 || j.spring.Frequency > 0)
	return JointID{handle{uint32(slot), j.generation}}, nil
}

// rejoin has the pairs of a joint's bodies looked at again, and wakes the bodies if asked.
func (w *World) rejoin(j *joint, wake bool) {
	for _, slot := range [2]int32{j.a, j.b} {
		if w.bodies[slot].kind == Static {
			continue
		}
		w.stale.Add(slot)
		w.rebounded.Add(slot)
		if wake {
			w.wake(slot)
		}
	}
}

func (s *state) findJoint(id JointID) (*joint, error) {
	if id.slot < uint32(len(s.joints)) {
		if j := &s.joints[id.slot]; j.kind != 0 && j.generation == id.generation {
			return j, nil
		}
	}
	return nil, fmt.Errorf("joint %v: %w", id, ErrNotFound)
}

// RemoveJoint removes a joint and wakes its bodies.
func (w *World) RemoveJoint(id JointID) error {
	_, err := w.findJoint(id)
	if err == nil {
		w.removeJoint(int32(id.slot))
	}
	return err
}

func (w *World) removeJoint(slot int32) {
	j := &w.joints[slot]
	w.rejoin(j, true)
	w.jointGraph.Unlink(slot)
	w.jointSlots.Free(slot)
	*j = joint{generation: j.generation}
}

// Joint returns a joint's definition, or false if there is no such joint.
func (w *World) Joint(id JointID) (JointDef, bool) {
	j, err := w.findJoint(id)
	if err != nil {
		return JointDef{}, false
	}
	return w.defOf(j), true
}

// AppendJoints appends every joint, in order of Index.
func (w *World) AppendJoints(dst []JointID) []JointID {
	for slot := range w.jointSlots.Used.All {
		dst = append(dst, JointID{handle{uint32(slot), w.joints[slot].generation}})
	}
	return dst
}

// SetJoint changes all of a joint's definition but its Kind and bodies, and wakes
// them if that is a change. Start from [World.Joint].
func (w *World) SetJoint(id JointID, def JointDef) error {
	j, err := w.findJoint(id)
	if err != nil {
		return err
	}
	def.Kind, def.A, def.B = j.kind, w.idOf(j.a), w.idOf(j.b)
	if err := w.checkJoint(&def); err != nil {
		return err
	}
	changed := jointOf(&def, j.generation)
	if changed.impulses = j.impulses; changed == *j {
		return nil
	}
	// A limit that has gone must not go on pushing.
	if changed.limited != j.limited || changed.min != j.min || changed.max != j.max {
		changed.impulses.axes[mainAxis] = axisImpulses{}
	}
	*j = changed
	w.rejoin(j, true)
	return nil
}

// SetMotor changes a joint's motor, and wakes its bodies if that is a change.
func (w *World) SetMotor(id JointID, motor Motor) error {
	j, err := w.findJoint(id)
	if err = first(err, motor.validate()); err != nil {
		return err
	}
	if !j.kind.hasMotor() {
		return errNoMotor
	}
	if j.motor != motor {
		j.motor = motor
		w.wake(j.a)
		w.wake(j.b)
	}
	return nil
}

// HingeAngle returns how far B's frame is turned from A's about their x axis,
// from −π to π, or false if there is no such hinge.
func (w *World) HingeAngle(id JointID) (fixed.Num, bool) {
	j, err := w.findJoint(id)
	if err != nil || j.kind != HingeJoint {
		return 0, false
	}
	ends := w.restingEnds(j)
	return hingeAngle(&ends[0], &ends[1], 0), true
}

// SliderOffset returns how far B's frame lies along the x axis of A's, or false if there is no such slider.
func (w *World) SliderOffset(id JointID) (fixed.Num, bool) {
	j, err := w.findJoint(id)
	if err != nil || j.kind != SliderJoint {
		return 0, false
	}
	ends := w.restingEnds(j)
	return ends[1].point.Sub(ends[0].point).Dot(ends[0].xAxis()), true
}
