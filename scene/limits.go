package scene

import (
	"math"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/internal/strictjson"
	"github.com/baton/baton/physics"
)

// Limits on size. Whatever exceeds one is refused with an error that states it.
// Package physics has those on masses, speeds and distances.
const (
	// MaxFileSize is in bytes. It holds the largest mesh, and bounds the memory
	// that reading a wrong file can take.
	MaxFileSize = 64 << 20
	// MaxBodies is the most bodies in a scene.
	MaxBodies = 100_000
	// MaxName is in bytes. A name travels in every spawn.
	MaxName = 64
	// MaxData is in bytes. An object's data must fit a datagram beside its state.
	MaxData = 256
	// MaxJoints is the most joints that one body lists.
	MaxJoints = 16
	// MaxSeats is the most seats in a vehicle.
	MaxSeats = 16
)

var (
	maxReach = decimal(physics.MaxStaticReach)
	minSize  = decimal(physics.MinSize)
)

// ranges are the limits that the fields' tags name.
var ranges = map[string]strictjson.Range{
	"anchor":    within(physics.MaxMovingReach, "m"),
	"cone":      {Max: decimal(physics.MaxCone), Unit: "rad"},
	"damping":   {Max: decimal(physics.MaxDamping), Unit: "a second"},
	"edge":      {Min: minSize, Max: 2 * maxReach, Unit: "m"},
	"force":     {Max: decimal(physics.MaxForce), Unit: "N"},
	"frequency": {Max: decimal(physics.MaxSpringFrequency), Unit: "Hz"},
	"friction":  {Max: decimal(physics.MaxFriction)},
	"gravity":   within(physics.MaxGravity, "m/s²"),
	"inertia":   {Min: -2e9, Max: 2e9, Unit: "kg·m²"},
	"layer":     {Max: 31},
	"length":    {Max: 2 * maxReach, Unit: "m"},
	"mass":      {Min: decimal(physics.MinMass), Max: decimal(physics.MaxMass), Unit: "kg", OrZero: true},
	"moment":    {Max: decimal(physics.MaxForce), Unit: "N·m"},
	"offset":    within(physics.MaxStaticReach, "m"),
	"pace":      {Max: decimal(physics.MaxSpeed), Unit: "m/s"},
	"position":  within(physics.MaxPosition, "m"),
	"radius":    {Min: minSize / 2, Max: maxReach, Unit: "m"},
	"ratio":     {Max: decimal(physics.MaxSpringDamping)},
	"rotation":  {Min: -2, Max: 2},
	"share":     {Max: 1},
	"slope":     {Max: 1.3, Unit: "rad"},
	"span":      {Min: minSize, Max: 2 * decimal(physics.MaxMovingReach), Unit: "m"},
	"speed":     within(physics.MaxSpeed, "m/s"),
	"spin":      within(physics.MaxSpin, "rad/s"),
	"steer":     {Max: 1.5, Unit: "rad"},
	"step":      {Max: decimal(physics.MaxMovingReach), Unit: "m"},
	"substeps":  {Max: physics.MaxSubsteps},
	"torque":    {Max: decimal(physics.MaxMotorTorque), Unit: "N·m"},
	"tuning":    {Max: 1000},
	"version":   {Min: 1, Max: Version},
	"vertex":    {Max: physics.MaxMeshTriangles - 1},
	"word":      {Max: math.MaxUint16},

	"bodies":    {Max: MaxBodies, Unit: "bodies"},
	"data":      {Max: MaxData, Unit: "bytes"},
	"heights":   {Min: 2, Max: physics.MaxHeightFieldCells + 1, Unit: "rows"},
	"hull":      {Min: 4, Max: physics.MaxHullPoints, Unit: "points"},
	"joints":    {Max: MaxJoints, Unit: "joints"},
	"layers":    {Min: 1, Max: 32, Unit: "layers"},
	"name":      {Min: 1, Max: MaxName, Unit: "bytes"},
	"seats":     {Max: MaxSeats, Unit: "seats"},
	"shapes":    {Max: physics.MaxShapes, Unit: "shapes"},
	"triangles": {Min: 1, Max: physics.MaxMeshTriangles, Unit: "triangles"},
	"vertices":  {Min: 3, Max: physics.MaxMeshTriangles, Unit: "vertices"},
}

func within(limit fixed.Num, unit string) strictjson.Range {
	return strictjson.Range{Min: -decimal(limit), Max: decimal(limit), Unit: unit}
}

// decimal returns the round number that a limit stands for.
func decimal(limit fixed.Num) float64 { return math.Round(limit.Float()*1e6) / 1e6 }
