package baton

import (
	"iter"
	"time"
)

// BodyID names a body to an Engine. IDs are small, start at zero, and are used
// again after Remove.
type BodyID int

// BodyState is the part of a State that an Engine moves.
type BodyState struct {
	Motion
	Asleep bool
}

// Engine is a physics engine that a game brings in place of the built-in one.
//
// The session adds every object of the room. Before each step it overwrites
// those that other peers own, and afterwards it reads back its own. The game may
// apply forces to its own objects directly, such as from [Object.Controls].
type Engine interface {
	// Add makes a body, in the pose that the description gives.
	Add(id BodyID, body Body) error
	// Remove destroys a body.
	Remove(id BodyID)
	// SetState overwrites the state of a body that is not static.
	SetState(id BodyID, state BodyState)
	// State returns the state of a body that is not static.
	State(id BodyID) BodyState
	// Step advances the world by one tick.
	Step(dt time.Duration)
	// Contacts yields the pairs of bodies that touched in the last step.
	// Ownership spreads along them.
	Contacts() iter.Seq2[BodyID, BodyID]
}
