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

// NoPhysics returns an Engine for a game that moves its objects itself, with
// [Session.Move] or [Session.Set]. Nothing falls or collides, and objects keep
// the velocity and spin that they were given.
func NoPhysics() Engine { return &coasting{} }

type coasting struct{ states []BodyState }

func (c *coasting) Add(id BodyID, body Body) error {
	c.states = grown(c.states, id)
	c.states[id] = BodyState{Motion: body.Motion()}
	return nil
}

func (c *coasting) Remove(id BodyID)                    { c.states[id] = BodyState{Asleep: true} }
func (c *coasting) SetState(id BodyID, state BodyState) { c.states[id] = state }
func (c *coasting) State(id BodyID) BodyState           { return c.states[id] }

func (c *coasting) Step(dt time.Duration) {
	for i := range c.states {
		state := &c.states[i]
		if state.Asleep = state.Vel == (Vec3{}) && state.Spin == (Vec3{}); !state.Asleep {
			state.Motion = state.Advance(dt.Seconds())
		}
	}
}

func (c *coasting) Contacts() iter.Seq2[BodyID, BodyID] { return func(func(BodyID, BodyID) bool) {} }

// grown returns a slice that id indexes.
func grown[T any](slice []T, id BodyID) []T {
	if missing := int(id) + 1 - len(slice); missing > 0 {
		return append(slice, make([]T, missing)...)
	}
	return slice
}

// backend is what the session asks of physics: an Engine, and the short cuts
// that the built-in one can take.
type backend interface {
	add(o *Object) error
	remove(o *Object)
	// place gives the engine an object's logic state and controls, to simulate on from.
	place(o *Object)
	// follow is place for the objects of other peers, before a step.
	follow(remote []*Object, own []*Object)
	drive(o *Object)
	state(o *Object) BodyState
	step(dt time.Duration)
	// appendMoved appends at least the bodies that the last step changed.
	appendMoved(ids []BodyID) []BodyID
	appendContacts(pairs [][2]BodyID) [][2]BodyID
}

// foreign is the backend of a game's own Engine.
type foreign struct {
	engine Engine
	has    []bool // by BodyID: the engine accepted the body
	moves  []bool // and it is not static
}

func (f *foreign) add(o *Object) error {
	f.has, f.moves = grown(f.has, o.slot), grown(f.moves, o.slot)
	if err := f.engine.Add(o.slot, o.body); err != nil {
		return err
	}
	f.has[o.slot], f.moves[o.slot] = true, !o.static
	return nil
}

func (f *foreign) remove(o *Object) {
	if f.has[o.slot] {
		f.engine.Remove(o.slot)
	}
	f.has[o.slot], f.moves[o.slot] = false, false
}

func (f *foreign) place(o *Object) {
	if f.moves[o.slot] {
		f.engine.SetState(o.slot, o.logic)
	}
}

func (f *foreign) follow(remote, _ []*Object) {
	for _, o := range remote {
		f.place(o)
	}
}

func (f *foreign) state(o *Object) BodyState {
	if !f.moves[o.slot] {
		return o.logic
	}
	return f.engine.State(o.slot)
}

func (f *foreign) drive(*Object)         {}
func (f *foreign) step(dt time.Duration) { f.engine.Step(dt) }

func (f *foreign) appendMoved(ids []BodyID) []BodyID {
	for id, moves := range f.moves {
		if moves {
			ids = append(ids, BodyID(id))
		}
	}
	return ids
}

func (f *foreign) appendContacts(pairs [][2]BodyID) [][2]BodyID {
	for a, b := range f.engine.Contacts() {
		pairs = append(pairs, [2]BodyID{a, b})
	}
	return pairs
}
