package physics

import (
	"errors"

	"github.com/baton/baton/fixed"
)

var errPending = errors.New("physics: not implemented yet")

// Config sets up a world. The zero value is a weightless world at 60 Hz.
type Config struct {
	Gravity  fixed.Vec3 // m/s²
	StepRate int        // steps a second; 0 means 60
	Substeps int        // solver substeps a step; 0 means enough for 240 a second
	Workers  int        // threads a step may use; 0 means 1. Results do not depend on it.
	NoSleep  bool       // keeps every moving body awake
}

// DefaultConfig returns a Config with the gravity of Earth.
func DefaultConfig() Config { return Config{} }

// World is a set of bodies and joints.
type World struct{}

// NewWorld returns an empty world.
func NewWorld(config Config) (*World, error) { return &World{}, nil }

// Config returns the world's settings, with defaults filled in.
func (w *World) Config() Config { return Config{} }

// Step advances the world by 1/StepRate seconds.
func (w *World) Step() {}

// Stats are counts that describe a world.
type Stats struct {
	Steps                        uint64
	Bodies, Awake, Joints, Pairs int
	PairsFull                    bool
}

// Stats returns the world's counts.
func (w *World) Stats() Stats { return Stats{} }

// BodyID is a comparable handle. The zero value names no body.
type BodyID struct{ slot, generation uint32 }

// Index is a small number, unique among living bodies, for indexing slices.
func (id BodyID) Index() int { return int(id.slot) }

// Bits returns the handle as a number, which is valid in saved copies of the world too.
func (id BodyID) Bits() uint64 { return uint64(id.generation) }

// BodyIDFromBits undoes BodyID.Bits.
func BodyIDFromBits(bits uint64) BodyID { return BodyID{} }

// BodyKind says what moves a body.
type BodyKind uint8

// The kinds of body.
const (
	Dynamic BodyKind = iota
	Kinematic
	Static
)

// Pose is a position and a rotation. A zero Rotation means none.
type Pose struct {
	Position fixed.Vec3
	Rotation fixed.Quat
}

// State is the pose and motion of a body's origin. A zero Rotation means none.
type State struct {
	Position fixed.Vec3
	Rotation fixed.Quat
	Velocity fixed.Vec3
	Spin     fixed.Vec3
	Asleep   bool
}

// Validate reports why the state is outside the working range.
func (s State) Validate() error { return nil }

// BodyDef describes a body.
type BodyDef struct {
	Kind BodyKind
	State
	Shapes []Shape
	// Mass in kg is spread evenly over the solid shapes. 0 means 1 kg. Static bodies ignore it.
	Mass fixed.Num
	// CenterOfMass and Inertia (kg·m², about that centre) replace what the shapes give.
	CenterOfMass                  *fixed.Vec3
	Inertia                       *fixed.Mat3
	LinearDamping, AngularDamping fixed.Num
	Gyroscopic                    bool // tumble as a lopsided body does
	NoGravity                     bool
	NoSleep                       bool
	Vehicle                       *VehicleDef
	UserData                      uint64
}

// Validate reports why AddBody would refuse the definition.
func (d BodyDef) Validate() error { return nil }

// Geometry is a Sphere, Box, Capsule, *Hull or *Mesh.
type Geometry interface{ geometry() }

// Sphere is a ball.
type Sphere struct{ Radius fixed.Num }

// Box has full edge lengths.
type Box struct{ Size fixed.Vec3 }

// Capsule lies along y. Length is between the centres of its caps.
type Capsule struct{ Radius, Length fixed.Num }

// Hull is an immutable convex polyhedron.
type Hull struct{}

// Mesh is an immutable set of one-sided triangles, for static bodies.
type Mesh struct{}

func (Sphere) geometry()  {}
func (Box) geometry()     {}
func (Capsule) geometry() {}
func (*Hull) geometry()   {}
func (*Mesh) geometry()   {}

// NewHull returns the convex hull of the points.
func NewHull(points []fixed.Vec3) (*Hull, error) { return nil, errPending }

// NewMesh returns a mesh. A triangle is solid from the side where its corners run anticlockwise.
func NewMesh(vertices []fixed.Vec3, triangles [][3]int) (*Mesh, error) { return nil, errPending }

// Shape is one part of a body.
type Shape struct {
	Geometry    Geometry
	Offset      Pose // in the body's frame
	Friction    fixed.Num
	Restitution fixed.Num
	Layers      uint32 // bits; 0 means 1
	Mask        uint32 // layers it collides with; 0 means all
	Sensor      bool
}

// AddBody adds a body.
func (w *World) AddBody(def BodyDef) (BodyID, error) { return BodyID{}, errPending }

// RemoveBody removes a body and its joints, and wakes what rested on it.
func (w *World) RemoveBody(id BodyID) error { return errPending }

// Has reports whether the body exists.
func (w *World) Has(id BodyID) bool { return false }

// State returns a body's state, or false if there is no such body.
func (w *World) State(id BodyID) (State, bool) { return State{}, false }

// SetState overwrites a body's state.
func (w *World) SetState(id BodyID, state State) error { return errPending }

// Kind returns a body's kind.
func (w *World) Kind(id BodyID) (BodyKind, bool) { return 0, false }

// SetKind switches a body between Dynamic and Kinematic.
func (w *World) SetKind(id BodyID, kind BodyKind) error { return errPending }

// Mass returns a body's mass, or 0 if it is static or missing.
func (w *World) Mass(id BodyID) fixed.Num { return 0 }

// UserData returns BodyDef.UserData, or 0.
func (w *World) UserData(id BodyID) uint64 { return 0 }

// Wake wakes a body.
func (w *World) Wake(id BodyID) error { return errPending }

// ApplyImpulse pushes the centre of mass (N·s).
func (w *World) ApplyImpulse(id BodyID, impulse fixed.Vec3) error { return errPending }

// ApplyImpulseAt pushes at a point in the world.
func (w *World) ApplyImpulseAt(id BodyID, impulse, point fixed.Vec3) error { return errPending }

// ApplyAngularImpulse twists a body (N·m·s).
func (w *World) ApplyAngularImpulse(id BodyID, impulse fixed.Vec3) error { return errPending }

// ApplyForce acts through the next step.
func (w *World) ApplyForce(id BodyID, force fixed.Vec3) error { return errPending }

// ApplyForceAt acts at a point in the world through the next step.
func (w *World) ApplyForceAt(id BodyID, force, point fixed.Vec3) error { return errPending }

// ApplyTorque acts through the next step.
func (w *World) ApplyTorque(id BodyID, torque fixed.Vec3) error { return errPending }

// AppendBodies appends every body, in order of Index.
func (w *World) AppendBodies(dst []BodyID) []BodyID { return dst }

// AppendActive appends the bodies that are awake or fell asleep in the last step.
func (w *World) AppendActive(dst []BodyID) []BodyID { return dst }

// Contact is a pair of shapes that touch.
type Contact struct {
	A, B           BodyID
	ShapeA, ShapeB int
	Point          fixed.Vec3
	Normal         fixed.Vec3 // from A to B
	Impulse        fixed.Num  // N·s in the last step
}

// AppendContacts appends the contacts of the active bodies. Sensors are left out, wheels count.
func (w *World) AppendContacts(dst []Contact) []Contact { return dst }

// AppendContactsOf appends one body's contacts, awake or not, with that body as A.
func (w *World) AppendContactsOf(dst []Contact, id BodyID) []Contact { return dst }

// EventKind says what happened.
type EventKind uint8

// The kinds of event.
const (
	ContactBegan EventKind = iota + 1
	ContactEnded
	SensorEntered
	SensorExited
	LeftWorld
)

// Event is something that happened in a step.
type Event struct {
	Kind EventKind
	Contact
}

// Events returns the events of the last step, valid until the next.
func (w *World) Events() []Event { return nil }

// JointID is a comparable handle. The zero value names no joint.
type JointID struct{ slot, generation uint32 }

// Bits returns the handle as a number.
func (id JointID) Bits() uint64 { return uint64(id.generation)<<32 | uint64(id.slot) }

// JointIDFromBits undoes JointID.Bits.
func JointIDFromBits(bits uint64) JointID { return JointID{} }

// JointKind says what a joint holds.
type JointKind uint8

// The kinds of joint.
const (
	BallJoint JointKind = iota + 1
	HingeJoint
	DistanceJoint
	FixedJoint
)

// Motor drives a hinge at Speed (rad/s) with at most MaxTorque (N·m; 0 is off).
type Motor struct{ Speed, MaxTorque fixed.Num }

// JointDef describes a joint by a frame local to each body.
// A hinge turns about the x axis of its frames.
type JointDef struct {
	Kind           JointKind
	A, B           BodyID
	FrameA, FrameB Pose
	Limited        bool      // a hinge keeps its angle within Min and Max
	Min, Max       fixed.Num // hinge: radians; distance: metres (equal for a rod, Min 0 for a rope)
	Motor          Motor
	Collide        bool // whether A and B still collide
}

// Validate reports what is wrong with the definition, apart from its bodies.
func (d JointDef) Validate() error { return nil }

// AddJoint adds a joint.
func (w *World) AddJoint(def JointDef) (JointID, error) { return JointID{}, errPending }

// RemoveJoint removes a joint.
func (w *World) RemoveJoint(id JointID) error { return errPending }

// Joint returns a joint's definition.
func (w *World) Joint(id JointID) (JointDef, bool) { return JointDef{}, false }

// SetMotor changes a hinge's motor.
func (w *World) SetMotor(id JointID, motor Motor) error { return errPending }

// HingeAngle returns a hinge's angle.
func (w *World) HingeAngle(id JointID) (fixed.Num, bool) { return 0, false }

// VehicleDef makes a body a four-wheeled car that faces +z. Start from DefaultVehicle.
type VehicleDef struct {
	Track, Wheelbase fixed.Num // m between the wheels, across and along
	MountHeight      fixed.Num // y of a fully raised wheel's centre, in the body's frame
	WheelRadius      fixed.Num
	Travel           fixed.Num // m of suspension
	SpringRate       fixed.Num // Hz
	SpringDamping    fixed.Num // ratio
	Acceleration     fixed.Num // m/s² at full throttle
	TopSpeed         fixed.Num // m/s
	Braking          fixed.Num // m/s² at full brake
	Coasting         fixed.Num // m/s² lost with no throttle
	MaxSteer         fixed.Num // rad
	Grip             fixed.Num // tyre friction coefficient
}

// DefaultVehicle returns a car that suits a box of the given size.
func DefaultVehicle(size fixed.Vec3) VehicleDef { return VehicleDef{} }

// Controls are a car's inputs: Throttle and Steer (positive left) -1 to 1, Brake 0 to 1.
type Controls struct{ Throttle, Steer, Brake fixed.Num }

// SetControls sets a car's controls, which hold until the next call.
func (w *World) SetControls(id BodyID, controls Controls) error { return errPending }

// Controls returns a car's controls, or false if the body is not a car.
func (w *World) Controls(id BodyID) (Controls, bool) { return Controls{}, false }

// Wheel is one wheel, for drawing. Its axle is its x axis.
type Wheel struct {
	Pose   // in the car's frame
	Radius fixed.Num
	Ground BodyID    // zero in the air
	Slip   fixed.Num // sideways m/s
}

// Wheels returns front left, front right, rear left and rear right.
func (w *World) Wheels(id BodyID) ([4]Wheel, bool) { return [4]Wheel{}, false }

// Filter narrows a query. The zero value finds every solid shape.
type Filter struct {
	Mask       uint32 // 0 means all layers
	StaticOnly bool
	Sensors    bool // find sensors too
	Ignore     BodyID
}

// Hit is where a cast first touches. Body is zero if it touches nothing.
type Hit struct {
	Body     BodyID
	Shape    int
	Fraction fixed.Num // of the translation
	Point    fixed.Vec3
	Normal   fixed.Vec3
}

// Found reports whether the cast hit anything.
func (h Hit) Found() bool { return h.Body != BodyID{} }

// CastRay finds the first shape on the way from origin to origin+translation.
func (w *World) CastRay(origin, translation fixed.Vec3, filter Filter) (Hit, error) {
	return Hit{}, errPending
}

// CastShape finds the first shape that a convex geometry meets as it moves.
func (w *World) CastShape(geometry Geometry, from Pose, translation fixed.Vec3, filter Filter) (Hit, error) {
	return Hit{}, errPending
}

// AppendOverlaps appends the bodies that a convex geometry overlaps.
func (w *World) AppendOverlaps(dst []BodyID, geometry Geometry, at Pose, filter Filter) ([]BodyID, error) {
	return dst, errPending
}

// Snapshot is a reusable in-memory copy of a world. The zero value is ready for Save.
type Snapshot struct{}

// Save copies the world into s.
func (w *World) Save(s *Snapshot) {}

// Restore makes the world what it was when s was saved, from this or another world.
func (w *World) Restore(s *Snapshot) error { return errPending }

// AppendBinary appends the portable form of the world.
func (w *World) AppendBinary(dst []byte) ([]byte, error) { return dst, errPending }

// MarshalBinary returns the portable form of the world.
func (w *World) MarshalBinary() ([]byte, error) { return nil, errPending }

// UnmarshalBinary replaces the world, and its Config except Workers. On error nothing changes.
func (w *World) UnmarshalBinary(data []byte) error { return errPending }

// Hash digests everything that decides the world's future.
func (w *World) Hash() uint64 { return 0 }

// FirstDifference names the first body that differs between two worlds, and in what.
// The text is empty if they are the same, and the body is zero if they differ elsewhere.
func FirstDifference(a, b *World) (BodyID, string) { return BodyID{}, "" }
