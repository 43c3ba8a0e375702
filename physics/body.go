package physics

import (
	"fmt"
	"slices"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/bvh"
	"github.com/baton/baton/physics/internal/qmath"
)

// BodyID is a comparable handle that stops working when its body is removed.
// The zero value names no body.
type BodyID struct{ handle }

// BodyIDFromBits undoes BodyID.Bits.
func BodyIDFromBits(bits uint64) BodyID { return BodyID{handleFromBits(bits)} }

// BodyKind says what moves a body.
type BodyKind uint8

const (
	// Dynamic bodies are moved by gravity, forces, contacts and joints.
	Dynamic BodyKind = iota
	// Kinematic bodies keep the velocity they are given, and push dynamic bodies aside.
	Kinematic
	// Static bodies move only by [World.SetState].
	Static
)

// BodyDef describes a body.
type BodyDef struct {
	Kind BodyKind
	State
	// Shapes may be empty, and then the body collides with nothing.
	Shapes []Shape

	// Mass in kg is spread evenly over the solid shapes; 0 means 1 kg. A static
	// body ignores it, and the fields from here to LockRotation.
	Mass fixed.Num
	// CenterOfMass, in the body's frame, replaces the one that the shapes give.
	CenterOfMass *fixed.Vec3
	// Inertia, in kg·m² about the centre of mass, replaces the tensor that the shapes give.
	Inertia *fixed.Mat3
	// LinearDamping and AngularDamping are the rates, in 1/s, at which velocity and spin die away.
	LinearDamping, AngularDamping fixed.Num
	// Gyroscopic makes a lopsided body keep its angular momentum, and so wobble
	// as it tumbles. Otherwise it keeps its spin, which is cheaper and easier to predict.
	Gyroscopic bool
	NoGravity  bool
	NoSleep    bool
	// LockPosition and LockRotation are the world's axes along which a dynamic
	// body's centre of mass cannot move, and about which it cannot turn.
	LockPosition, LockRotation Axes

	// Vehicle makes the body a car.
	Vehicle *VehicleDef
	// Character makes the body walk.
	Character *CharacterDef
	// UserData is the caller's own. It is saved and hashed with the body.
	UserData uint64
}

// Validate reports why AddBody would refuse the definition.
func (d BodyDef) Validate() error {
	_, err := newModel(d)
	return first(d.State.Validate(), err)
}

type body struct {
	model    *model     // nil in a free slot
	position fixed.Vec3 // of the origin
	rotation qmath.Quat
	arm      qmath.Vec32 // from the origin to the centre of mass

	velocity, spin qmath.Vec32 // of the centre of mass
	push, twist    qmath.Vec32 // what forces add to them in each substep of the next step

	bounds      bvh.Box // hold the body until the end of the next step, with room to spare
	leaf        int32   // in its tree, or 0 if it has no shapes
	rest        int32   // grows while the body is slow
	kind        BodyKind
	wantsCrouch bool
	hanging     uint8 // a bit for each wheel that had no ground in the last step
	wander      wander

	generation uint32
	controls   qmath.Vec32 // a car's throttle, steer and brake, as ratios, or a character's controls
	roll       int32       // the angle of a car's wheels, as a measure
	userData   uint64

	_ [8]byte // fills three cache lines
}

func (b *body) centre() fixed.Vec3 { return b.position.Add(b.arm.Vec().MeasureVec3()) }

func (b *body) setRotation(rotation qmath.Quat) {
	b.rotation, b.arm = rotation, rotation.Rotate(b.model.centre).Pack()
}

func (s *state) idOf(slot int32) BodyID {
	return BodyID{handle{uint32(slot), s.bodies[slot].generation}}
}

// lookup returns nil if there is no such body.
func (s *state) lookup(id BodyID) *body {
	if id.slot >= uint32(len(s.bodies)) {
		return nil
	}
	if b := &s.bodies[id.slot]; b.generation == id.generation && b.model != nil {
		return b
	}
	return nil
}

func (s *state) find(id BodyID) (*body, int32, error) {
	b := s.lookup(id)
	if b == nil {
		return nil, 0, fmt.Errorf("body %v: %w", id, ErrNotFound)
	}
	return b, int32(id.slot), nil
}

// AddBody adds a body. It keeps no reference to the definition's slices or pointers.
func (w *World) AddBody(def BodyDef) (BodyID, error) {
	w.configure()
	m, err := w.modelOf(def)
	if err = first(def.State.Validate(), err); err != nil {
		return BodyID{}, err
	}
	slot := w.bodySlots.Take()
	if slot >= MaxBodies {
		w.bodySlots.Free(slot)
		return BodyID{}, fmt.Errorf("%w at %d bodies: remove some first", ErrFull, MaxBodies)
	}
	if int(slot) == len(w.bodies) {
		w.bodies = append(w.bodies, body{})
	}
	b := &w.bodies[slot]
	*b = body{model: w.shareModel(m), kind: def.Kind, generation: nextGeneration(b.generation), userData: def.UserData}
	w.restricted.Put(slot, m.restricted)
	w.put(slot, def.Position, rotationOf(def.Rotation), &def.State)
	if def.Kind != Dynamic {
		w.wakeAround(slot, true)
	}
	return w.idOf(slot), nil
}

// modelOf checks a definition, and that the world's revision has all that it uses.
func (w *World) modelOf(def BodyDef) (*model, error) {
	m, err := newModel(def)
	if err != nil {
		return nil, err
	}
	return m, w.checkRevision(m.restricted, "characters or locked axes")
}

// shareModel seals a new model, and returns it or an equal one.
func (w *World) shareModel(m *model) *model {
	w.scratch = m.seal(w.scratch)
	if w.lastModel == nil || w.lastModel.digest != m.digest {
		w.lastModel = m
	}
	return w.lastModel
}

// RemoveBody removes a body and its joints, and wakes what rested on it.
// The next step reports the end of its contacts.
func (w *World) RemoveBody(id BodyID) error {
	b, slot, err := w.find(id)
	if err != nil {
		return err
	}
	for _, joint := range w.sortedEdges(&w.jointGraph, slot) {
		w.removeJoint(joint)
	}
	w.wakeAround(slot, false)
	for _, pair := range w.sortedEdges(&w.pairGraph, slot) {
		w.pending = w.removePair(w.pending, pair)
	}
	if b.leaf != 0 {
		w.treeOf(b).Remove(b.leaf)
	}
	*b = body{generation: b.generation}
	w.bodySlots.Free(slot)
	for _, set := range w.bodySets() {
		set.Remove(slot)
	}
	return nil
}

// Has reports whether the body exists.
func (w *World) Has(id BodyID) bool { return w.lookup(id) != nil }

// Kind returns a body's kind, or false if there is no such body.
func (w *World) Kind(id BodyID) (BodyKind, bool) {
	if b := w.lookup(id); b != nil {
		return b.kind, true
	}
	return 0, false
}

// SetKind switches a body between Dynamic and Kinematic. It keeps its mass and
// velocity, and stays awake or asleep.
func (w *World) SetKind(id BodyID, kind BodyKind) error {
	b, slot, err := w.find(id)
	if err != nil || b.kind == kind {
		return err
	}
	if b.kind == Static || kind >= Static {
		return invalid("a body can only switch between dynamic and kinematic")
	}
	b.kind, b.push, b.twist, b.hanging = kind, qmath.Vec32{}, qmath.Vec32{}, 0
	w.forgetImpulses(slot)
	return nil
}

// forgetImpulses follows a change of a body's mass, since impulses are stored relative to it.
func (w *World) forgetImpulses(slot int32) {
	for pair := range w.pairGraph.Edges(slot) {
		w.manifolds[pair].Forget()
		w.pairs[pair].flags &^= w.pairs[pair].wheelFlag(slot)
	}
	for joint := range w.jointGraph.Edges(slot) {
		w.joints[joint].impulses = jointImpulses{}
	}
	w.stale.Add(slot)
	w.rebounded.Add(slot)
}

// Mass returns a body's mass, or 0 if it is static or missing.
func (w *World) Mass(id BodyID) fixed.Num {
	if b := w.lookup(id); b != nil {
		return b.model.def.Mass
	}
	return 0
}

// UserData returns a body's BodyDef.UserData, or 0 if there is no such body.
func (w *World) UserData(id BodyID) uint64 {
	if b := w.lookup(id); b != nil {
		return b.userData
	}
	return 0
}

// Def returns a definition that would make the body as it is now, or false if there is no such body.
func (w *World) Def(id BodyID) (BodyDef, bool) {
	b := w.lookup(id)
	if b == nil {
		return BodyDef{}, false
	}
	def := lasting(b.model.def)
	def.Kind, def.UserData = b.kind, b.userData
	def.State, _ = w.State(id)
	return def, true
}

// AppendBodies appends every body, in order of Index.
func (w *World) AppendBodies(dst []BodyID) []BodyID {
	for slot := range w.bodySlots.Used.All {
		dst = append(dst, w.idOf(slot))
	}
	return dst
}

// AppendActive appends the bodies that are awake or fell asleep in the last step, in order of Index.
func (w *World) AppendActive(dst []BodyID) []BodyID {
	w.found = w.justSlept.Append(w.awake.Append(w.found[:0]))
	slices.Sort(w.found)
	for _, slot := range slices.Compact(w.found) {
		dst = append(dst, w.idOf(slot))
	}
	return dst
}
