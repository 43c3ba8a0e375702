package baton

import (
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/world"
)

// Errors of a Session's operations wrap one of these, except that an invalid body
// gets the error of package scene or of the engine. An operation that fails changes nothing.
var (
	// ErrNotReady means that the session does not have the room's world yet.
	ErrNotReady = check.ErrNotReady
	// ErrClosed means that the session has left its room.
	ErrClosed = check.ErrClosed
	// ErrRemoved means that most hosts voted this peer out of the room.
	ErrRemoved = check.ErrRemoved
	// ErrUnknown means that the room has no object or peer of that name.
	ErrUnknown = check.ErrUnknown
	// ErrNameTaken means that another object has the name.
	ErrNameTaken = check.ErrNameTaken
	// ErrTaken means that another peer holds the object, or will not part with it.
	ErrTaken = check.ErrTaken
	// ErrNotOwner means that this peer must own or hold the object first.
	ErrNotOwner = check.ErrNotOwner
	// ErrUnsuitable means that the object is of the wrong kind, such as a crate to drive.
	ErrUnsuitable = check.ErrUnsuitable
	// ErrRange means that a number or a size is out of range, or not a number.
	ErrRange = check.ErrRange
	// ErrFull means that the room has MaxObjects.
	ErrFull = check.ErrFull
	// ErrBusy means that a queue is full. It drains as Update is called.
	ErrBusy = check.ErrBusy
)

// Limits that a game can run into. docs/limits.md lists them all.
const (
	// MaxObjects is the most objects in a room, static ones included. One more
	// is refused with [ErrFull].
	MaxObjects = world.MaxObjects
	// MaxMessage is the most bytes in a message. More is refused with [ErrRange].
	MaxMessage = 60 << 10
)
