package physics

import "github.com/baton/baton/fixed"

// The working range. Input outside it is refused with [ErrRange].
const (
	// MaxPosition bounds each coordinate of a position, in metres. A body that
	// reaches it stops there, with a [LeftWorld] event.
	MaxPosition = 2_000_000 * fixed.One
	// MaxSpeed bounds a body's speed, in m/s. The solver holds bodies to it.
	MaxSpeed = 500 * fixed.One
	// MaxSpin bounds a body's spin, in rad/s. The solver also slows a body
	// whose rim would move faster than MaxSpeed.
	MaxSpin = 500 * fixed.One
	// MaxGravity bounds the strength of gravity, in m/s².
	MaxGravity = 1000 * fixed.One

	// MinMass and MaxMass bound the mass of a moving body, in kg.
	MinMass = fixed.One / 1000
	MaxMass = 1_000_000 * fixed.One

	// MinSize is the least edge of a box and the least diameter of a sphere,
	// capsule or hull, in metres.
	MinSize = fixed.One / 100
	// MaxMovingReach is how far the shapes of a dynamic or kinematic body may
	// reach from its origin, in metres. It also bounds query shapes and the
	// joint anchors on such a body.
	MaxMovingReach = 100 * fixed.One
	// MaxStaticReach is the same for a static body: a floor 4 km square fits.
	MaxStaticReach = 3000 * fixed.One
	// MaxCastLength bounds the length of a ray or shape cast, in metres.
	MaxCastLength = 4000 * fixed.One

	// MaxFriction bounds a friction coefficient.
	MaxFriction = 4 * fixed.One
	// MaxMotorTorque bounds the torque or force of a joint's motor, in N·m or N.
	MaxMotorTorque = 10_000_000 * fixed.One
	// MaxCone bounds the cone of a cone-twist joint, in radians. Nearer to π, twist loses its meaning.
	MaxCone = 5 * fixed.One / 2
	// MaxSpringFrequency, in Hz, and MaxSpringDamping bound a joint's spring.
	MaxSpringFrequency = 100 * fixed.One
	MaxSpringDamping   = 100 * fixed.One
	// MaxForce bounds a character's strength, and the force or torque that breaks a joint, in N or N·m.
	MaxForce = 1_000_000_000 * fixed.One
	// MaxCharacterSlope bounds the slope that a character walks on: 75°, in radians.
	MaxCharacterSlope = fixed.Pi * 75 / 180
	// MaxDamping bounds linear and angular damping, in 1/s.
	MaxDamping = 1000 * fixed.One

	// MinStepRate and MaxStepRate bound Config.StepRate, in Hz.
	MinStepRate = 20
	MaxStepRate = 480
	// MaxSubsteps bounds Config.Substeps.
	MaxSubsteps = 16
	// MaxWorkers bounds Config.Workers.
	MaxWorkers = 64
)

// Capacities. Storage grows on demand up to them.
const (
	// MaxBodies is the most bodies in a world. One more is refused with [ErrFull].
	MaxBodies = 1 << 18
	// MaxJoints is the most joints in a world. One more is refused with [ErrFull].
	MaxJoints = 1 << 16
	// MaxPairs is the most pairs of nearby shapes that a world tracks. Pairs
	// past it do not collide, and Stats.PairsFull says so.
	MaxPairs = 1 << 20
	// MaxShapes is the most shapes on one body.
	MaxShapes = 32
	// MaxHullPoints is the most points that a hull is made from.
	MaxHullPoints = 64
	// MaxMeshTriangles is the most triangles, and vertices, in one mesh.
	MaxMeshTriangles = 1 << 19
	// MaxHeightFieldCells is the most cells in a height field, such as 512 by 512.
	MaxHeightFieldCells = MaxMeshTriangles / 2
)
