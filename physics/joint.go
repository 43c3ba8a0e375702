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

// JointKind says what a joint holds.
type JointKind uint8

const (
	// BallJoint keeps the origins of two frames together.
	BallJoint JointKind = iota + 1
	// HingeJoint also keeps their x axes in line.
	HingeJoint
	// DistanceJoint keeps their origins from Min to Max apart.
	DistanceJoint
	// FixedJoint keeps the frames together.
	FixedJoint
)

// Motor drives a hinge.
type Motor struct {
	Speed     fixed.Num // rad/s of B against A
	MaxTorque fixed.Num // N·m; 0 turns the motor off
}

// JointDef describes a joint by a frame in each body. It does not depend on
// where the bodies are: if they are out of place, the joint pulls them in.
type JointDef struct {
	Kind           JointKind
	A, B           BodyID
	FrameA, FrameB Pose
	// Limited makes a hinge keep its angle from Min to Max.
	Limited bool
	// Min and Max are a hinge's limits, from −π to π, or a distance joint's
	// lengths: equal for a rod, and with Min 0 for a rope.
	Min, Max fixed.Num
	Motor    Motor
	// Collide lets A and B go on colliding with each other.
	Collide bool
}

// Validate reports what is wrong with the definition, apart from its bodies.
func (d JointDef) Validate() error {
	err := first(atMost("anchor", d.FrameA.Position, MaxStaticReach), atMost("anchor", d.FrameB.Position, MaxStaticReach), d.Motor.validate())
	switch {
	case d.Kind < BallJoint || d.Kind > FixedJoint:
		return invalid("there is no joint kind %d", d.Kind)
	case d.Kind != HingeJoint && (d.Motor != Motor{} || d.Limited && d.Kind != DistanceJoint):
		return invalid("only a hinge has a motor or limits")
	case d.Kind == DistanceJoint:
		return first(err, within("greatest length", d.Max, MinSize, MaxStaticReach), within("least length", d.Min, 0, d.Max))
	case d.Limited:
		// π is often written rounded up.
		const pi = fixed.Pi + fixed.One/1000
		return first(err, within("upper limit", d.Max, -pi, pi), within("lower limit", d.Min, -pi, d.Max))
	}
	return err
}

func (m Motor) validate() error {
	return first(within("motor speed", m.Speed, -MaxSpin, MaxSpin), within("motor torque", m.MaxTorque, 0, MaxMotorTorque))
}

type joint struct {
	kind             JointKind // 0 in a free slot
	limited, collide bool
	generation       uint32
	a, b             int32
	frames           [2]Pose // with unit rotations
	min, max         fixed.Num
	motor            Motor
	impulses         jointImpulses
}

type jointImpulses struct {
	block               [solver.BlockRows]fixed.Num
	lower, upper, motor fixed.Num
}

func (s *state) defOf(j *joint) JointDef {
	return JointDef{j.kind, s.idOf(j.a), s.idOf(j.b), j.frames[0], j.frames[1], j.limited, j.min, j.max, j.motor, j.collide}
}

// checkJoint reports what is wrong with a definition in this world.
func (s *state) checkJoint(def *JointDef) error {
	a, _, errA := s.find(def.A)
	b, _, errB := s.find(def.B)
	err := first(def.Validate(), errA, errB)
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

// AddJoint adds a joint. Sleeping bodies stay asleep if it is already met within 5 mm.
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
	unit := func(p Pose) Pose { return Pose{p.Position, rotationOf(p.Rotation).Wide()} }
	*j = joint{
		kind: def.Kind, limited: def.Limited, collide: def.Collide, generation: nextGeneration(j.generation),
		a: int32(def.A.slot), b: int32(def.B.slot), frames: [2]Pose{unit(def.FrameA), unit(def.FrameB)},
		min: def.Min, max: def.Max, motor: def.Motor,
	}
	w.jointGraph.Link(slot, j.a, j.b)
	w.rejoin(j, !w.isMet(j) || j.motor.Speed != 0)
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

// SetMotor changes a hinge's motor, and wakes its bodies if that is a change.
func (w *World) SetMotor(id JointID, motor Motor) error {
	j, err := w.findJoint(id)
	if err = first(err, motor.validate()); err != nil {
		return err
	}
	if j.kind != HingeJoint {
		return invalid("only a hinge has a motor")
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
