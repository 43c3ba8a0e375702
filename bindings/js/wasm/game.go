//go:build js

package main

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"iter"
	"slices"
	"syscall/js"
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
)

// game calls a game's functions, through the Hooks of src/hooks.js. Those never throw.
type game struct {
	room *binding.Room
}

// enter gives the room that the game has joined its handle.
func (g *game) enter(room *binding.Room, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	g.room = room
	return rooms.Add(room), nil
}

// hook sets those of a session's callbacks that the game has.
func hook(config *baton.Config, hooks js.Value) *game {
	g := &game{}
	if onTick := hooks.Get("onTick"); onTick.Truthy() {
		config.OnTick = func() { onTick.Invoke() }
	}
	if grant := hooks.Get("grant"); grant.Truthy() {
		config.Grant = func(o *baton.Object, peer string) bool { return grant.Invoke(int(g.room.ID(o)), peer).Truthy() }
	}
	if validator := hooks.Get("validator"); validator.Truthy() {
		config.Validator = func(o *baton.Object, move baton.Evidence) baton.Rule {
			text, err := json.Marshal(evidenceOf(&move))
			id := g.room.ID(o)
			if err != nil || id == binding.NoID {
				return move.Rule
			}
			return baton.Rule(validator.Invoke(int(id), string(text)).String())
		}
	}
	if functions := hooks.Get("engine"); functions.Truthy() {
		config.Engine = newEngine(functions)
	}
	return g
}

// engine is a game's own. States and vectors pass through the record.
type engine struct {
	add, remove, setState, state, step, contacts, moved, contact, castStatic js.Value

	// last stands in for a state that the game fails to give.
	last  map[baton.BodyID]baton.BodyState
	bytes []byte
}

func newEngine(f js.Value) baton.Engine {
	e := &engine{
		add: f.Get("add"), remove: f.Get("remove"), setState: f.Get("setState"), state: f.Get("state"), step: f.Get("step"),
		contacts: f.Get("contacts"), moved: f.Get("moved"), contact: f.Get("contact"), castStatic: f.Get("castStatic"),
		last: map[baton.BodyID]baton.BodyState{},
	}
	return binding.Extend(e, ifHas[baton.MoveTracker](e.moved, e), ifHas[baton.Scenery](e.castStatic, e), ifHas[baton.ContactDetails](e.contact, e))
}

func ifHas[T any](function js.Value, ability T) (absent T) {
	if function.Truthy() {
		return ability
	}
	return absent
}

func (e *engine) Add(id baton.BodyID, body baton.Body) error {
	text, err := body.MarshalJSON()
	if err != nil {
		return err
	}
	if refusal := e.add.Invoke(int(id), string(text)); refusal.Truthy() {
		return errors.New(refusal.String())
	}
	e.last[id] = baton.BodyState{Motion: body.Motion()}
	return nil
}

func (e *engine) Remove(id baton.BodyID) { e.remove.Invoke(int(id)) }
func (e *engine) Step(dt time.Duration)  { e.step.Invoke(dt.Seconds()) }

func (e *engine) SetState(id baton.BodyID, state baton.BodyState) {
	e.last[id] = state
	write(writeMotion(state.Motion), bit(state.Asleep))
	e.setState.Invoke(int(id))
}

func (e *engine) State(id baton.BodyID) baton.BodyState {
	if e.state.Invoke(int(id)).Truthy() {
		motion := baton.Motion{Pos: vectorAt(0), Rot: baton.Quat(record[3:]), Vel: vectorAt(7), Spin: vectorAt(10)}
		e.last[id] = baton.BodyState{Motion: motion, Asleep: record[13] != 0}
	}
	return e.last[id]
}

// appendIDs calls a function that returns the bytes of an Int32Array.
func (e *engine) appendIDs(ids []baton.BodyID, function js.Value) []baton.BodyID {
	array := function.Invoke()
	size := array.Length()
	e.bytes = slices.Grow(e.bytes[:0], size)[:size]
	js.CopyBytesToGo(e.bytes, array)
	for word := range slices.Chunk(e.bytes, 4) {
		ids = append(ids, baton.BodyID(int32(binary.LittleEndian.Uint32(word))))
	}
	return ids
}

func (e *engine) AppendMoved(ids []baton.BodyID) []baton.BodyID { return e.appendIDs(ids, e.moved) }

func (e *engine) Contacts() iter.Seq2[baton.BodyID, baton.BodyID] {
	return func(yield func(a, b baton.BodyID) bool) {
		for pair := range slices.Chunk(e.appendIDs(nil, e.contacts), 2) {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

func (e *engine) Contact(a, b baton.BodyID) (point, normal baton.Vec3, impulse float64) {
	if !e.contact.Invoke(int(a), int(b)).Truthy() {
		return point, normal, 0
	}
	return vectorAt(0), vectorAt(3), record[6]
}

func (e *engine) CastStatic(id baton.BodyID, from, to baton.Vec3) (point, normal baton.Vec3, hit bool) {
	write(write(0, from[:]...), to[:]...)
	hit = e.castStatic.Invoke(int(id)).Truthy()
	return vectorAt(0), vectorAt(3), hit
}
