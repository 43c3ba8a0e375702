package baton

import "time"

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

// grown returns a slice that id indexes.
func grown[T any](slice []T, id BodyID) []T {
	if missing := int(id) + 1 - len(slice); missing > 0 {
		return append(slice, make([]T, missing)...)
	}
	return slice
}
