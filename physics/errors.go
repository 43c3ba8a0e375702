package physics

import "errors"

// Every error of this package wraps one of these.
var (
	// ErrRange means that a number lies outside the working range.
	ErrRange = errors.New("out of range")
	// ErrInvalid means that a definition or a call makes no sense.
	ErrInvalid = errors.New("invalid")
	// ErrNotFound means that a handle is zero, or its body or joint was removed.
	ErrNotFound = errors.New("not found")
	// ErrFull means that the world has reached one of its capacities.
	ErrFull = errors.New("world is full")
	// ErrCorrupt means that bytes are not a saved world that this version reads.
	ErrCorrupt = errors.New("not a valid saved world")
)
