package compress

import (
	"fmt"
	"strings"

	"github.com/baton/baton/geom"
)

// Format is the precision and range of a room's states. Start from
// [DefaultFormat]. Its other methods need a Format that passes Validate.
type Format struct {
	// TickRate, in ticks a second, and Gravity, in m/s², guide prediction.
	// Values that do not match the world cost bytes, not correctness.
	TickRate int
	Gravity  geom.Vec3

	PositionStep float64 // metres
	RotationBits int     // for each of three components, 4 to 20

	VelocityStep, MaxVelocity float64 // m/s along each axis
	SpinStep, MaxSpin         float64 // rad/s about each axis

	// PosesOnly leaves velocity and spin out. They are then always zero.
	PosesOnly bool
}

// DefaultFormat returns steps of about 1 mm, 0.04°, 4 mm/s and 0.2°/s, for a
// world at 60 Hz under Earth's gravity.
func DefaultFormat() Format {
	return Format{
		TickRate:     60,
		Gravity:      geom.Vec3{0, -9.81, 0},
		PositionStep: 1.0 / 1024,
		RotationBits: 12,
		VelocityStep: 1.0 / 256,
		MaxVelocity:  1024,
		SpinStep:     1.0 / 256,
		MaxSpin:      512,
	}
}

// Validate reports the first setting that is out of bounds.
func (f Format) Validate() error {
	type bound struct {
		name             string
		value, low, high float64
	}
	bounds := []bound{
		{"TickRate", float64(f.TickRate), 1, 1000},
		{"Gravity", f.Gravity.Len(), 0, 1e4},
		{"PositionStep", f.PositionStep, 1e-6, 16},
		{"RotationBits", float64(f.RotationBits), 4, 20},
	}
	if !f.PosesOnly {
		bounds = append(bounds,
			bound{"VelocityStep", f.VelocityStep, 1e-6, 16},
			bound{"MaxVelocity", f.MaxVelocity, f.VelocityStep, maxRate * f.VelocityStep},
			bound{"SpinStep", f.SpinStep, 1e-6, 1},
			bound{"MaxSpin", f.MaxSpin, f.SpinStep, maxRate * f.SpinStep})
	}
	for _, b := range bounds {
		if !(b.value >= b.low && b.value <= b.high) {
			return fmt.Errorf("snapshot format: %s is %g, outside %g to %g", b.name, b.value, b.low, b.high)
		}
	}
	return nil
}

// Clamped tells which parts of a motion were out of range or not numbers.
// Zero means none.
type Clamped uint8

// The parts of a motion.
const (
	ClampedPos Clamped = 1 << iota
	ClampedRot
	ClampedVel
	ClampedSpin
)

// String lists the parts, as in "position, spin".
func (c Clamped) String() string {
	var parts []string
	for i, name := range [...]string{"position", "rotation", "velocity", "spin"} {
		if c>>i&1 != 0 {
			parts = append(parts, name)
		}
	}
	if parts == nil {
		return "nothing"
	}
	return strings.Join(parts, ", ")
}

// Quantise rounds a motion to the format's steps. A component out of range
// becomes the nearest in range, NaN becomes zero, and both are reported.
// Quantising a restored result changes nothing.
func (f Format) Quantise(m geom.Motion) (q Motion, clamped Clamped) {
	steps := func(value, step float64, limit int64, part Clamped) int64 {
		rounded, ok := roundWithin(value/step, limit)
		if !ok {
			clamped |= part
		}
		return rounded
	}
	b := f.bounds()
	for axis := range 3 {
		q.Pos[axis] = steps(m.Pos[axis], f.PositionStep, maxPosition, ClampedPos)
		if !f.PosesOnly {
			q.Vel[axis] = int32(steps(m.Vel[axis], f.VelocityStep, b.vel, ClampedVel))
			q.Spin[axis] = int32(steps(m.Spin[axis], f.SpinStep, b.spin, ClampedSpin))
		}
	}
	var ok bool
	if q.Rot, ok = f.rotations().Quantise(m.Rot); !ok {
		clamped |= ClampedRot
	}
	return q, clamped
}

// Restore returns the motion that q stands for.
func (f Format) Restore(q Motion) geom.Motion {
	m := geom.Motion{Rot: f.rotations().Restore(q.Rot)}
	for axis := range 3 {
		m.Pos[axis] = float64(q.Pos[axis]) * f.PositionStep
		if !f.PosesOnly {
			m.Vel[axis] = float64(q.Vel[axis]) * f.VelocityStep
			m.Spin[axis] = float64(q.Spin[axis]) * f.SpinStep
		}
	}
	return m
}

func (f Format) rotations() SmallestThree { return SmallestThree{f.RotationBits} }

// bounds holds the largest magnitudes that a format allows, in steps.
type bounds struct{ rot, vel, spin int64 }

func (f Format) bounds() bounds {
	b := bounds{rot: f.rotations().top()}
	if !f.PosesOnly {
		b.vel = int64(round(f.MaxVelocity / f.VelocityStep))
		b.spin = int64(round(f.MaxSpin / f.SpinStep))
	}
	return b
}

// outside names a part of s that the format cannot hold, or returns "".
func (b bounds) outside(s *State) string {
	for axis := range 3 {
		switch rot := int64(s.Rot.Others[axis]); {
		case s.Pos[axis] < -maxPosition || s.Pos[axis] > maxPosition:
			return "position"
		case rot < -b.rot-1 || rot > b.rot || s.Rot.Largest > 3:
			return "rotation"
		case abs(int64(s.Vel[axis])) > b.vel:
			return "velocity"
		case abs(int64(s.Spin[axis])) > b.spin:
			return "spin"
		}
	}
	if len(s.Data) > MaxData {
		return "data"
	}
	return ""
}
