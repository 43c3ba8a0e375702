package link

import (
	"errors"
	"fmt"

	"github.com/baton/baton/internal/wire"
)

// Version is the wire version of everything that a link carries, payloads and
// messages included. Peers of different versions refuse each other.
// Its parts only ever rise, so a change of either makes a new one.
const Version = revision + wire.SnapshotVersion - 1

// revision counts the formats of all but snapshots.
const revision = 2

// Mode is what a room synchronises. Peers of different modes refuse each other.
type Mode uint8

// The modes. Their numbers are part of the wire format.
const (
	State Mode = iota
	Lockstep
	Optimistic
	Rollback
)

func (m Mode) String() string {
	if names := [...]string{"state", "lockstep", "optimistic", "rollback"}; int(m) < len(names) {
		return names[m]
	}
	return fmt.Sprintf("unknown (%d)", uint8(m))
}

var (
	// ErrStale marks a packet that is repeated, too old or from an earlier
	// generation. It is normal on a real network.
	ErrStale = errors.New("stale packet")
	// ErrMalformed marks a packet that no Link would send.
	ErrMalformed = errors.New("malformed packet")
	// ErrTooLarge marks a message that exceeds its lane's limit.
	ErrTooLarge = errors.New("message is too large")
	// ErrQueueFull says that a lane cannot hold more until it has drained.
	ErrQueueFull = errors.New("message queue is full")
)

// Protocol is what two ends must share to understand each other.
type Protocol struct {
	Version uint8
	Mode    Mode
}

// MismatchError reports a packet from a peer of another Protocol.
type MismatchError struct {
	Local, Remote Protocol
}

func (e *MismatchError) Error() string {
	if e.Local.Version != e.Remote.Version {
		return fmt.Sprintf("the other peer speaks wire version %d and this one version %d: run the same release on both",
			e.Remote.Version, e.Local.Version)
	}
	return fmt.Sprintf("the other peer is in %v mode and this one in %v mode: a room has one mode",
		e.Remote.Mode, e.Local.Mode)
}
