// Package check has the errors that a session's operations wrap, and the range
// checks that its parts share. Package baton exports and explains the errors.
package check

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/physics"
)

// The reasons for which an operation is refused.
var (
	ErrNotReady   = errors.New("the session is not ready")
	ErrClosed     = errors.New("the session has left the room")
	ErrRemoved    = errors.New("this peer was removed from the room by a vote of its hosts")
	ErrUnknown    = errors.New("not in the room")
	ErrNameTaken  = errors.New("the name is taken")
	ErrTaken      = errors.New("taken")
	ErrNotOwner   = errors.New("not this peer's")
	ErrUnsuitable = errors.New("the wrong kind of object")
	ErrRange      = errors.New("out of range")
	ErrFull       = errors.New("the room is full")
	ErrBusy       = errors.New("too much is waiting")
	ErrTimeout    = errors.New("time ran out")
	ErrOtherScene = errors.New("the room was started from another scene, so this peer's is not used")
)

// Within refuses a value outside a range, and NaN.
func Within[T cmp.Ordered](what string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("%s is %w: %v is not from %v to %v", what, ErrRange, value, least, most)
}

// Motion refuses a motion that the physics cannot hold.
func Motion(m geom.Motion) error {
	rotation := geom.Vec3{m.Rot[0], m.Rot[1], m.Rot[2]}.Len() + max(m.Rot[3], -m.Rot[3])
	return cmp.Or(
		Position(m.Pos),
		Within("the rotation's size", rotation, 0, 1e6),
		Within("the speed", m.Vel.Len(), 0, physics.MaxSpeed.Float()),
		Within("the spin", m.Spin.Len(), 0, physics.MaxSpin.Float()),
	)
}

// Position refuses a point outside the world.
func Position(pos geom.Vec3) error {
	limit := physics.MaxPosition.Float()
	return cmp.Or(Within("x", pos[0], -limit, limit), Within("y", pos[1], -limit, limit), Within("z", pos[2], -limit, limit))
}

// Rules refuses rules that a room cannot be played by.
func Rules(rules packet.Rules) error {
	c, f := rules.Conduct, rules.Format
	err := cmp.Or(
		Within("TickRate", f.TickRate, physics.MinStepRate, physics.MaxStepRate),
		Within("CellSize", rules.CellSize, 1, 1e6),
		Within("MinHosts", rules.Quota.Floor, 1, packet.MaxPeers),
		Within("HostShare", rules.Quota.Share, 0, 1),
		f.Validate(),
		Within("MaxSpeed", c.MaxSpeed, 0, physics.MaxSpeed.Float()),
		Within("MaxTeleport", c.MaxTeleport, 0, 4*physics.MaxPosition.Float()),
		Within("MaxAcceleration", c.MaxAcceleration, 0, 1e6),
		Within("Reach", c.Reach, 0, 4*physics.MaxPosition.Float()),
		Within("ClaimRate", c.ClaimRate, 0, packet.MaxRate),
		Within("SpawnRate", c.SpawnRate, 0, packet.MaxRate),
	)
	switch {
	case err != nil:
		return err
	case c.MaxTeleport != 0 && c.MaxSpeed == 0:
		return errors.New("MaxTeleport needs MaxSpeed: without it, any jump could be a fast move")
	case c.Audit && (f.PositionStep > 0.01 || f.VelocityStep > 0.05 || f.RotationBits < 9):
		return errors.New("an audit needs a Precision of at least 0.01 m, 0.05 m/s and 9 rotation bits")
	}
	return nil
}
