package scene

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/physics"
)

// Joint ties the body that lists it to another.
type Joint struct {
	// Type says what the joint holds.
	Type JointType `json:"type" is:"required" oneof:"ball,hinge,distance,fixed"`
	// To names the other body.
	To string `json:"to" is:"required" count:"name"`
	// Anchor is where the joint is, in this body's frame.
	Anchor geom.Vec3 `json:"anchor" range:"offset"`
	// ToAnchor is where the joint is, in the other body's frame.
	ToAnchor geom.Vec3 `json:"to_anchor" range:"offset"`
	// Axis is what a hinge turns about, the same in both bodies' frames.
	Axis *geom.Vec3 `json:"axis" range:"offset"`
	// Frame turns the joint in this body's frame. A hinge turns about the x axis of its frames.
	Frame geom.Quat `json:"frame,omitzero" range:"rotation"`
	// ToFrame turns the joint in the other body's frame.
	ToFrame geom.Quat `json:"to_frame,omitzero" range:"rotation"`
	// Limits are the least and greatest angle of a hinge, or length of a distance joint.
	Limits *[2]float64 `json:"limits" range:"offset"`
	// Motor drives a hinge.
	Motor *Motor `json:"motor"`
	// Collide lets the two bodies still collide with each other.
	Collide bool `json:"collide"`
}

// JointType says what a joint holds.
type JointType string

// The types of joint.
const (
	BallJoint     JointType = "ball"     // the anchors stay together
	HingeJoint    JointType = "hinge"    // and the bodies turn about one axis
	DistanceJoint JointType = "distance" // the anchors stay within Limits of each other
	FixedJoint    JointType = "fixed"    // the bodies move as one
)

var jointKinds = map[JointType]physics.JointKind{
	BallJoint:     physics.BallJoint,
	HingeJoint:    physics.HingeJoint,
	DistanceJoint: physics.DistanceJoint,
	FixedJoint:    physics.FixedJoint,
}

// Motor drives a hinge.
type Motor struct {
	// Speed is how fast it turns this body against the other, in rad/s.
	Speed float64 `json:"speed" range:"spin"`
	// MaxTorque is the most that it exerts, in N·m.
	MaxTorque float64 `json:"max_torque" is:"required" range:"torque"`
}

// Def converts a valid joint, given the handles of the body that lists it and
// of the one that it names.
func (j Joint) Def(body, to physics.BodyID) physics.JointDef {
	// Physics measures B against A, so that angles and speeds are this body's.
	def := physics.JointDef{
		Kind:    jointKinds[j.Type],
		A:       to,
		B:       body,
		FrameA:  pose(j.ToAnchor, j.ToFrame),
		FrameB:  pose(j.Anchor, j.Frame),
		Collide: j.Collide,
	}
	if j.Axis != nil {
		def.FrameA.Rotation = turnXTo(vec(*j.Axis).Normalize())
		def.FrameB.Rotation = def.FrameA.Rotation
	}
	if j.Limits != nil {
		def.Limited = j.Type == HingeJoint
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
