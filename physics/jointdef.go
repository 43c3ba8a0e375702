package physics

import "github.com/baton/baton/fixed"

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
	// SliderJoint lets B's frame only slide along A's x axis.
	SliderJoint
	// ConeTwistJoint is a ball joint that keeps B's x axis within Cone of A's, as a shoulder does.
	ConeTwistJoint
)

func (k JointKind) hasMotor() bool { return k == HingeJoint || k == SliderJoint || k == ConeTwistJoint }

var errNoMotor = invalid("only a hinge, a slider or a cone-twist joint has a motor")

// Motor drives a hinge, a slider, or the twist of a cone-twist joint, whose swing
// it brakes. With no Speed it is the joint's friction.
type Motor struct {
	Speed     fixed.Num // rad/s, or for a slider m/s, of B against A
	MaxTorque fixed.Num // N·m, or for a slider N; 0 turns the motor off
}

// JointDef describes a joint by a frame in each body. It does not depend on
// where the bodies are: if they are out of place, the joint pulls them in.
type JointDef struct {
	Kind           JointKind
	A, B           BodyID
	FrameA, FrameB Pose
	// Limited makes a hinge, slider or cone-twist joint keep from Min to Max.
	Limited bool
	// Min and Max limit a hinge's angle or a twist, from −π to π, or a slider's offset.
	// They are a distance joint's lengths: equal for a rod, and with Min 0 for a rope.
	Min, Max fixed.Num
	Motor    Motor
	// Collide lets A and B go on colliding with each other.
	Collide bool

	// Cone is the greatest angle between the x axes of a cone-twist joint.
	Cone fixed.Num
	// Spring acts on any joint but a ball or a fixed one, within its limits.
	Spring Spring
	// BreakForce and BreakTorque, in N and N·m, break the joint if they are not 0
	// and it bears more. It is then removed, with a [JointBroke] event.
	BreakForce, BreakTorque fixed.Num
}

// Validate reports what is wrong with the definition, apart from its bodies.
func (d JointDef) Validate() error {
	// π is often written rounded up.
	reach := fixed.Pi + fixed.One/1000
	if d.Kind == DistanceJoint || d.Kind == SliderJoint {
		reach = MaxStaticReach
	}
	err := first(atMost("anchor", d.FrameA.Position, MaxStaticReach), atMost("anchor", d.FrameB.Position, MaxStaticReach),
		d.Motor.validate(), d.Spring.validate(reach), within("cone", d.Cone, 0, MaxCone),
		within("breaking force", d.BreakForce, 0, MaxForce), within("breaking torque", d.BreakTorque, 0, MaxForce))
	rigid := d.Kind == BallJoint || d.Kind == FixedJoint
	switch {
	case d.Kind < BallJoint || d.Kind > ConeTwistJoint:
		return invalid("there is no joint kind %d", d.Kind)
	case rigid && (d.Limited || d.Spring != Spring{}):
		return invalid("a ball or fixed joint has no limits or spring")
	case d.Motor != Motor{} && !d.Kind.hasMotor():
		return errNoMotor
	case (d.Cone != 0) != (d.Kind == ConeTwistJoint):
		return invalid("a cone-twist joint needs a cone, and no other has one")
	case d.Kind == DistanceJoint:
		return first(err, within("greatest length", d.Max, MinSize, MaxStaticReach), within("least length", d.Min, 0, d.Max))
	case d.Limited:
		return first(err, within("upper limit", d.Max, -reach, reach), within("lower limit", d.Min, -reach, d.Max))
	}
	return err
}

func (m Motor) validate() error {
	return first(within("motor speed", m.Speed, -MaxSpin, MaxSpin), within("motor torque", m.MaxTorque, 0, MaxMotorTorque))
}
