package scene

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/physics"
)

// Joint ties the body that lists it to another.
type Joint struct {
	// Type says what the joint holds.
	Type JointType `json:"type" is:"required" oneof:"ball,hinge,distance,fixed,slider,cone_twist"`
	// To names the other body.
	To string `json:"to" is:"required" count:"name"`
	// Anchor is where the joint is, in this body's frame.
	Anchor geom.Vec3 `json:"anchor" range:"offset"`
	// ToAnchor is where the joint is, in the other body's frame.
	ToAnchor geom.Vec3 `json:"to_anchor" range:"offset"`
	// Axis is what the joint turns about or slides along, the same in both bodies' frames.
	Axis *geom.Vec3 `json:"axis" range:"offset"`
	// Frame turns the joint in this body's frame. Its axis is the x axis of its frames.
	Frame geom.Quat `json:"frame,omitzero" range:"rotation"`
	// ToFrame turns the joint in the other body's frame.
	ToFrame geom.Quat `json:"to_frame,omitzero" range:"rotation"`
	// Limits are the least and greatest angle about the axis, offset along it, or length of a distance joint.
	Limits *[2]float64 `json:"limits" range:"offset"`
	// Motor drives a hinge, a slider, or the twist of a cone-twist joint.
	Motor *Motor `json:"motor"`
	// Collide lets the two bodies still collide with each other.
	Collide bool `json:"collide"`
	// Cone is how far a cone-twist joint may swing from its axis.
	Cone float64 `json:"cone" range:"cone"`
	// Spring draws the joint toward a rest.
	Spring *Spring `json:"spring"`
	// BreakForce is the force that breaks the joint, in N.
	BreakForce float64 `json:"break_force" range:"force"`
	// BreakTorque is the torque that breaks the joint, in N·m.
	BreakTorque float64 `json:"break_torque" range:"moment"`
}

// JointType says what a joint holds.
type JointType string

// The types of joint.
const (
	BallJoint      JointType = "ball"       // the anchors stay together
	HingeJoint     JointType = "hinge"      // and the bodies turn about one axis
	DistanceJoint  JointType = "distance"   // the anchors stay within Limits of each other
	FixedJoint     JointType = "fixed"      // the bodies move as one
	SliderJoint    JointType = "slider"     // this body only slides along one axis
	ConeTwistJoint JointType = "cone_twist" // a ball joint that swings within a cone
)

var jointKinds = map[JointType]physics.JointKind{
	BallJoint:      physics.BallJoint,
	HingeJoint:     physics.HingeJoint,
	DistanceJoint:  physics.DistanceJoint,
	FixedJoint:     physics.FixedJoint,
	SliderJoint:    physics.SliderJoint,
	ConeTwistJoint: physics.ConeTwistJoint,
}

// Motor drives a joint. With no speed it is the joint's friction.
type Motor struct {
	// Speed is how fast it moves this body against the other, in rad/s, or for a slider m/s.
	Speed float64 `json:"speed" range:"spin"`
	// MaxTorque is the most that it exerts, in N·m, or for a slider N.
	MaxTorque float64 `json:"max_torque" is:"required" range:"torque"`
}

// Spring draws a joint toward a rest.
type Spring struct {
	// Frequency is that at which the two bodies alone would bounce on it, in Hz.
	Frequency float64 `json:"frequency" is:"required" range:"frequency"`
	// Damping is the ratio to critical damping.
	Damping float64 `json:"damping" range:"ratio"`
	// Rest is the angle, offset or length that it draws toward.
	Rest float64 `json:"rest" range:"offset"`
}

// Def converts a valid joint, given the handles of the body that lists it and
// of the one that it names.
func (j Joint) Def(body, to physics.BodyID) physics.JointDef {
	// Physics measures B against A, so that angles and speeds are this body's.
	def := physics.JointDef{
		Kind:        jointKinds[j.Type],
		A:           to,
		B:           body,
		FrameA:      pose(j.ToAnchor, j.ToFrame),
		FrameB:      pose(j.Anchor, j.Frame),
		Collide:     j.Collide,
		Cone:        fixed.FromFloat(j.Cone),
		BreakForce:  fixed.FromFloat(j.BreakForce),
		BreakTorque: fixed.FromFloat(j.BreakTorque),
	}
	if s := j.Spring; s != nil {
		def.Spring = physics.Spring{Frequency: fixed.FromFloat(s.Frequency), Damping: fixed.FromFloat(s.Damping), Rest: fixed.FromFloat(s.Rest)}
	}
	if j.Axis != nil {
		def.FrameA.Rotation = turnXTo(vec(*j.Axis).Normalize())
		def.FrameB.Rotation = def.FrameA.Rotation
	}
	if j.Limits != nil {
		def.Limited = j.Type != DistanceJoint
		def.Min, def.Max = fixed.FromFloat(j.Limits[0]), fixed.FromFloat(j.Limits[1])
	}
	if j.Motor != nil {
		def.Motor = physics.Motor{Speed: fixed.FromFloat(j.Motor.Speed), MaxTorque: fixed.FromFloat(j.Motor.MaxTorque)}
	}
	return def
}

// turnXTo returns the shortest rotation of the x axis onto a unit vector.
func turnXTo(axis fixed.Vec3) fixed.Quat {
	if axis == (fixed.Vec3{X: -fixed.One}) {
		return fixed.Quat{Y: fixed.One}
	}
	return fixed.Quat{Y: -axis.Z, Z: axis.Y, W: fixed.One + axis.X}.Normalize()
}
