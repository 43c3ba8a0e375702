package main

// #include "glue.h"
import "C"

import (
	"errors"
	"iter"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
)

// engine is a baton.Engine, with all the optional abilities, over a game's callbacks.
type engine struct {
	c     *C.baton_engine
	pairs []C.baton_pair
	moved []C.int32_t // has a place for every body
}

func goEngine(o *C.baton_options) (baton.Engine, error) {
	switch {
	case o.engine != nil && bool(o.no_physics):
		return nil, errors.New("options has both an engine and no_physics")
	case bool(o.no_physics):
		return baton.NoPhysics(), nil
	case o.engine == nil:
		return nil, nil
	}
	c, err := load("options.engine", o.engine)
	if err != nil {
		return nil, err
	}
	if c.add == nil || c.remove == nil || c.set_state == nil || c.get_state == nil || c.step == nil || c.contacts == nil {
		return nil, errors.New("options.engine needs all of add, remove, set_state, get_state, step and contacts")
	}
	var (
		e       = &engine{c: c, pairs: make([]C.baton_pair, 256), moved: make([]C.int32_t, 1)}
		tracker baton.MoveTracker
		scenery baton.Scenery
		details baton.ContactDetails
	)
	if c.moved != nil {
		tracker = e
	}
	if c.cast_static != nil {
		scenery = e
	}
	if c.contact != nil {
		details = e
	}
	return binding.Extend(e, tracker, scenery, details), nil
}

func (e *engine) Add(id baton.BodyID, body baton.Body) error {
	var m memory
	defer m.free()
	description, err := m.body(body)
	if err != nil {
		return err
	}
	if why := C.call_add(e.c, C.int32_t(id), &description); why != nil {
		return errors.New(goText(why))
	}
	for len(e.moved) <= int(id) {
		e.moved = append(e.moved, 0)
	}
	return nil
}

func (e *engine) Remove(id baton.BodyID) { C.call_remove(e.c, C.int32_t(id)) }

func (e *engine) SetState(id baton.BodyID, state baton.BodyState) {
	C.call_set_state(e.c, C.int32_t(id), cMotion(state.Motion), C.bool(state.Asleep))
}

func (e *engine) State(id baton.BodyID) baton.BodyState {
	state := C.call_get_state(e.c, C.int32_t(id))
	return baton.BodyState{Motion: goMotion(state.motion), Asleep: bool(state.asleep)}
}

func (e *engine) Step(dt time.Duration) { C.call_step(e.c, C.double(dt.Seconds())) }

func (e *engine) Contacts() iter.Seq2[baton.BodyID, baton.BodyID] {
	fetch := func() int { return int(min(C.call_contacts(e.c, &e.pairs[0], C.size_t(len(e.pairs))), maxItems)) }
	return func(yield func(a, b baton.BodyID) bool) {
		count := fetch()
		if count > len(e.pairs) {
			e.pairs = make([]C.baton_pair, min(2*count, maxItems))
			count = min(fetch(), len(e.pairs))
		}
		for _, pair := range e.pairs[:count] {
			if !yield(baton.BodyID(pair.a), baton.BodyID(pair.b)) {
				return
			}
		}
	}
}

func (e *engine) Contact(a, b baton.BodyID) (point, normal baton.Vec3, impulse float64) {
	t := C.call_contact(e.c, C.int32_t(a), C.int32_t(b))
	return goVec(t.pos), goVec(t.normal), float64(t.impulse)
}

func (e *engine) AppendMoved(ids []baton.BodyID) []baton.BodyID {
	capacity := C.size_t(len(e.moved))
	for _, id := range e.moved[:min(C.call_moved(e.c, &e.moved[0], capacity), capacity)] {
		ids = append(ids, baton.BodyID(id))
	}
	return ids
}

func (e *engine) CastStatic(id baton.BodyID, from, to baton.Vec3) (point, normal baton.Vec3, hit bool) {
	t := C.call_cast_static(e.c, C.int32_t(id), cVec(from), cVec(to))
	return goVec(t.pos), goVec(t.normal), bool(t.hit)
}
