package physics

import (
	"fmt"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
)

// decimal prints a number for an error message.
func decimal(n fixed.Num) string { return fmt.Sprintf("%.7g", n.Float()) }

func within(name string, n, low, high fixed.Num) error {
	if n < low || n > high {
		return fmt.Errorf("%s %s is %w: use %s to %s", name, decimal(n), ErrRange, decimal(low), decimal(high))
	}
	return nil
}

func eachWithin(name string, v fixed.Vec3, low, high fixed.Num) error {
	return first(within(name, v.X, low, high), within(name, v.Y, low, high), within(name, v.Z, low, high))
}

func checkPosition(name string, v fixed.Vec3) error {
	return eachWithin(name, v, -MaxPosition, MaxPosition)
}

// atMost checks the length of a vector.
func atMost(name string, v fixed.Vec3, limit fixed.Num) error {
	safe := limit / 2
	if max(v.X, v.Y, v.Z) <= safe && min(v.X, v.Y, v.Z) >= -safe {
		return nil
	}
	return within(name, v.Len(), 0, limit)
}

func first(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// Pose is a position and a rotation.
type Pose struct {
	Position fixed.Vec3
	// Rotation is normalised on the way in. Zero means no rotation.
	Rotation fixed.Quat
}

func rotationOf(q fixed.Quat) qmath.Quat {
	if q == (fixed.Quat{}) {
		return qmath.Identity
	}
	return qmath.Rotation(q)
}

func (p Pose) frame() qmath.Frame {
	return qmath.Frame{Origin: qmath.Measures(p.Position), Rotation: rotationOf(p.Rotation)}
}
