package baton

import (
	"fmt"
	"slices"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/packet"
)

// world is the set of objects that exist, and of those that never will again.
type world struct {
	slots  []*Object // by BodyID; nil where free
	free   []BodyID
	byID   map[authority.ObjectID]*Object
	byName map[string]*Object
	byTag  map[uint64]*Object
	// jointsTo lists, by name, the objects with a joint to it.
	jointsTo map[string][]*Object

	graves map[authority.ObjectID]struct{}
	// Graves in order of age. Spawned objects cannot crowd out a scene's, which
	// any newcomer with the scene could bring back.
	sceneGraves, spawnGraves []authority.ObjectID
	lastBirth                packet.Birth
}

func newWorld() world {
	return world{
		byID: map[authority.ObjectID]*Object{}, byName: map[string]*Object{}, byTag: map[uint64]*Object{},
		jointsTo: map[string][]*Object{}, graves: map[authority.ObjectID]struct{}{},
	}
}

func (w *world) all(yield func(*Object) bool) {
	// By index, as the loop's body may spawn and despawn.
	for i := 0; i < len(w.slots); i++ { //nolint:intrange // the length changes
		if o := w.slots[i]; o != nil && !yield(o) {
			return
		}
	}
}

func (w *world) at(id BodyID) *Object {
	if id < 0 || int(id) >= len(w.slots) {
		return nil
	}
	return w.slots[id]
}

func (w *world) insert(o *Object) {
	if n := len(w.free); n > 0 {
		o.slot, w.free = w.free[n-1], w.free[:n-1]
	} else {
		o.slot, w.slots = BodyID(len(w.slots)), append(w.slots, nil)
	}
	w.slots[o.slot], w.byID[o.id], w.byName[o.Name()] = o, o, o
	w.lastBirth.Time = max(w.lastBirth.Time, o.birth.Time)

	for _, joint := range o.body.Joints {
		w.jointsTo[joint.To] = append(w.jointsTo[joint.To], o)
		mate(o, w.byName[joint.To])
	}
	for _, other := range w.jointsTo[o.Name()] {
		mate(other, o)
	}
}

// mayJoin reports whether the object's joints to a name mean this bearer of it.
// One that was born later has only inherited the name.
func (o *Object) mayJoin(to *Object) bool { return to != o && to.birth.Time <= o.birth.Time }

// mate follows up a joint from a to b.
func mate(a, b *Object) {
	if b != nil && a.mayJoin(b) && !slices.Contains(a.mates, b) {
		a.mates, b.mates = append(a.mates, b), append(b.mates, a)
	}
}

func (w *world) delete(o *Object) {
	o.gone, o.mine = true, false
	w.slots[o.slot], w.free = nil, append(w.free, o.slot)
	delete(w.byID, o.id)
	delete(w.byName, o.Name())
	delete(w.byTag, o.tag)

	for _, joint := range o.body.Joints {
		if w.jointsTo[joint.To] = without(w.jointsTo[joint.To], o); len(w.jointsTo[joint.To]) == 0 {
			delete(w.jointsTo, joint.To)
		}
	}
	for _, other := range o.mates {
		other.mates = without(other.mates, o)
	}
	o.mates = nil
}

func without[T comparable](list []T, item T) []T {
	return slices.DeleteFunc(list, func(other T) bool { return other == item })
}

func (w *world) buried(id authority.ObjectID) bool {
	_, ok := w.graves[id]
	return ok
}

func (w *world) dig(id authority.ObjectID) {
	if w.buried(id) {
		return
	}
	graves := &w.spawnGraves
	if packet.FromScene(id) {
		graves = &w.sceneGraves
	}
	if len(*graves) == maxGraves {
		delete(w.graves, (*graves)[0])
		*graves = (*graves)[1:]
	}
	w.graves[id], *graves = struct{}{}, append(*graves, id)
}

// create adds an unclaimed object whose name is free. If the engine refuses the
// body, the object is returned too, and exists without one.
func (s *Session) create(body Body, birth packet.Birth) (*Object, error) {
	if len(s.world.byID) >= MaxObjects {
		return nil, fmt.Errorf("%w at %d objects: despawn some before adding %q", ErrFull, MaxObjects, body.Name)
	}
	o := &Object{
		session: s, id: birth.ID(body.Name), birth: birth, body: body, static: body.Static(),
		logic: BodyState{Motion: body.Motion(), Asleep: body.Asleep || body.Static()}, word: body.State, data: body.Data,
	}
	o.track.Body = solidOf(o)
	s.world.insert(o)
	s.register.Merge(o.id, authority.Claim{})
	if err := s.simulator.engine.add(o); err != nil {
		return o, fmt.Errorf("the engine refuses %q: %w", body.Name, err)
	}
	return o, nil
}

// discard removes an object without a word to anybody.
func (s *Session) discard(o *Object) {
	s.simulator.engine.remove(o)
	s.register.Delete(o.id)
	for _, p := range s.roster.members {
		p.forget(o)
	}
	s.world.delete(o)
}

// drop removes an object here. Unless it is buried, other peers can bring it back.
func (s *Session) drop(o *Object) {
	s.discard(o)
	s.emit(Event{Kind: Despawned, Object: o.Name()})
}

// bury removes an object for good, even one that has not arrived yet.
func (s *Session) bury(id authority.ObjectID) {
	s.world.dig(id)
	if o := s.world.byID[id]; o != nil {
		for _, mate := range o.mates {
			s.leaveTrace(o, mate.logic.Motion)
		}
		s.drop(o)
		s.tellOfScenery(o, nil)
		s.leaveTrace(o, o.logic.Motion)
	}
}
