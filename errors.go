package baton

import "errors"

// Errors of a Session's operations wrap one of these. An operation that fails
// changes nothing.
var (
	// ErrNotReady means that the session does not have the room's world yet.
	ErrNotReady = errors.New("the session is not ready")
	// ErrClosed means that the session has left its room.
	ErrClosed = errors.New("the session has left the room")
	// ErrRemoved means that most hosts voted this peer out of the room.
	ErrRemoved = errors.New("this peer was removed from the room by a vote of its hosts")
	// ErrUnknown means that the room has no object or peer of that name.
	ErrUnknown = errors.New("not in the room")
	// ErrNameTaken means that another object has the name.
	ErrNameTaken = errors.New("the name is taken")
	// ErrTaken means that another peer holds the object, or will not part with it.
	ErrTaken = errors.New("taken")
	// ErrNotOwner means that this peer must own or hold the object first.
	ErrNotOwner = errors.New("not this peer's")
	// ErrUnsuitable means that the object is of the wrong kind, such as a crate to drive.
	ErrUnsuitable = errors.New("the wrong kind of object")
	// ErrRange means that a number or a size is out of range, or not a number.
	ErrRange = errors.New("out of range")
	// ErrFull means that the room has MaxObjects.
	ErrFull = errors.New("the room is full")
	// ErrBusy means that a queue is full. It drains as Update is called.
	ErrBusy = errors.New("too much is waiting")
)
