// Package world holds what exists: the objects, the joints between them, the
// tombstones of those that are gone, and the rules that they all move under.
package world

import (
	"fmt"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/scene"
)

const (
	// MaxObjects is the most objects in a room, static ones included.
	MaxObjects = 1<<16 - 1
	// maxTombstones are kept of spawned objects, and as many of a scene's. The oldest is forgotten.
	maxTombstones = 1 << 16
)

// World is the set of objects that exist, and of those that never will again.
type World struct {
	// Rules and Setting are the room's. Package join sets them.
	Rules   packet.Rules
	Setting packet.Setting
	// Levels are those that this peer has brought.
	Levels Levels

	version uint64
	slots   []*Object // nil where free
	free    []int
	byID    map[authority.ObjectID]*Object
	byName  map[string]*Object
	byTag   map[uint64]*Object
	byOwner map[authority.PeerID]*SlotSet
	// untended are the objects that ownership has to look at again.
	untended SlotSet
	// jointsTo lists, by name, the objects with a joint to it.
	jointsTo map[string][]*Object

	tombstones map[authority.ObjectID]struct{}
	// The tombstones in order of age. Spawned objects cannot crowd out a scene's,
	// which any newcomer with the scene could bring back.
	sceneTombstones, spawnTombstones []authority.ObjectID
	lastBirth                        time.Duration
}

// New returns an empty world.
func New() *World {
	return &World{
		byID: map[authority.ObjectID]*Object{}, byName: map[string]*Object{}, byTag: map[uint64]*Object{},
		byOwner: map[authority.PeerID]*SlotSet{}, jointsTo: map[string][]*Object{}, tombstones: map[authority.ObjectID]struct{}{},
	}
}

// Reset forgets all but the rules, the setting and the levels. The objects must have been deleted.
func (w *World) Reset() {
	empty := New()
	empty.Rules, empty.Setting, empty.Levels = w.Rules, w.Setting, w.Levels
	*w = *empty
}

// Version counts the objects that have come and gone.
func (w *World) Version() uint64 { return w.version }

// Len returns the number of objects.
func (w *World) Len() int { return len(w.byID) }

// All yields every object. The loop may add and delete objects.
func (w *World) All(yield func(*Object) bool) {
	for i := 0; i < len(w.slots); i++ { //nolint:intrange // the length changes
		if o := w.slots[i]; o != nil && !yield(o) {
			return
		}
	}
}

// OwnedBy yields a peer's objects, or for zero the static ones. The loop may
// change their owners.
func (w *World) OwnedBy(owner authority.PeerID) iter.Seq[*Object] {
	return func(yield func(*Object) bool) {
		for slot := range w.byOwner[owner].All {
			if !yield(w.slots[slot]) {
				return
			}
		}
	}
}

// CountOwnedBy returns how many objects a peer has.
func (w *World) CountOwnedBy(owner authority.PeerID) int { return w.byOwner[owner].Len() }

// At returns the object in a slot, or nil.
func (w *World) At(slot int) *Object {
	if slot < 0 || slot >= len(w.slots) {
		return nil
	}
	return w.slots[slot]
}

// ByID returns the object with an identity, or nil.
func (w *World) ByID(id authority.ObjectID) *Object { return w.byID[id] }

// ByName returns the object with a name, or nil.
func (w *World) ByName(name string) *Object { return w.byName[name] }

// ByTag returns the object whose claim in force has a tag, or nil.
func (w *World) ByTag(tag uint64) *Object { return w.byTag[tag] }

// NextBirth returns a time of birth that is later than any seen, so that the
// newborn replaces an earlier bearer of its name.
func (w *World) NextBirth(now time.Duration) time.Duration { return max(now, w.lastBirth+1) }

// Insert adds an unclaimed object, whose name must be free.
func (w *World) Insert(body scene.Body, birth packet.Birth) (*Object, error) {
	if w.Len() >= MaxObjects {
		return nil, fmt.Errorf("%w at %d objects: despawn some before adding %q", check.ErrFull, MaxObjects, body.Name)
	}
	o := &Object{ID: birth.ID(body.Name), Birth: birth, Body: body, Static: body.Static(), Reach: reachOf(&body)}
	o.State, o.Word, o.Data = State{Motion: body.Motion(), Asleep: body.Asleep || o.Static}, body.State, body.Data
	if n := len(w.free); n > 0 {
		o.Slot, w.free = w.free[n-1], w.free[:n-1]
	} else {
		o.Slot, w.slots = len(w.slots), append(w.slots, nil)
	}
	w.slots[o.Slot], w.byID[o.ID], w.byName[o.Name()] = o, o, o
	w.index(o)
	w.version++
	w.lastBirth = max(w.lastBirth, birth.Time)

	var joints []Joint
	for i, joint := range body.Joints {
		joints = append(joints, Joint{Joint: joint, ID: strconv.Itoa(i), Born: birth.Time})
	}
	w.SetJoints(o, joints)
	return o, nil
}

// Delete removes an object. It keeps its last values.
func (w *World) Delete(o *Object) {
	w.unindex(o)
	w.MarkTended(o)
	o.Gone, o.Mine = true, false
	w.version++
	w.slots[o.Slot], w.free = nil, append(w.free, o.Slot)
	delete(w.byID, o.ID)
	delete(w.byName, o.Name())
	w.SetJoints(o, nil)
}

// SetClaim puts a claim in force. Only package ownership calls it.
func (w *World) SetClaim(o *Object, claim authority.Claim, self authority.PeerID) {
	w.unindex(o)
	o.Claim, o.Tag, o.Mine = claim, claim.Tag(o.ID), claim.Owner == self
	w.byTag[o.Tag] = o
	w.index(o)
	w.MarkUntended(o)
}

// MarkUntended notes that an object may be due to change hands: it has moved, or
// its claim or its joints have changed.
func (w *World) MarkUntended(o *Object) {
	if !o.Gone {
		w.untended.Add(o.Slot)
	}
}

// MarkTended undoes MarkUntended.
func (w *World) MarkTended(o *Object) { w.untended.Remove(o.Slot) }

// Untended yields the objects so marked. The loop may mark and delete objects.
func (w *World) Untended(yield func(*Object) bool) {
	for slot := range w.untended.All {
		if !yield(w.slots[slot]) {
			return
		}
	}
}

func (w *World) index(o *Object) {
	if w.byOwner[o.Claim.Owner] == nil {
		w.byOwner[o.Claim.Owner] = &SlotSet{}
	}
	w.byOwner[o.Claim.Owner].Add(o.Slot)
}

func (w *World) unindex(o *Object) {
	delete(w.byTag, o.Tag)
	w.byOwner[o.Claim.Owner].Remove(o.Slot)
}

// AppendOwners appends the peers that own anything, in order of ID.
func (w *World) AppendOwners(owners []authority.PeerID) []authority.PeerID {
	start := len(owners)
	for owner, slots := range w.byOwner {
		if slots.Len() == 0 {
			delete(w.byOwner, owner)
		} else if owner != 0 {
			owners = append(owners, owner)
		}
	}
	slices.Sort(owners[start:])
	return owners
}

// Despawned reports whether an object has a tombstone.
func (w *World) Despawned(id authority.ObjectID) bool {
	_, ok := w.tombstones[id]
	return ok
}

// AddTombstone keeps an object from ever being added again.
func (w *World) AddTombstone(id authority.ObjectID) {
	if w.Despawned(id) {
		return
	}
	list := &w.spawnTombstones
	if packet.FromScene(id) {
		list = &w.sceneTombstones
	}
	if len(*list) == maxTombstones {
		delete(w.tombstones, (*list)[0])
		*list = (*list)[1:]
	}
	w.tombstones[id], *list = struct{}{}, append(*list, id)
}

// Tombstones returns all of a scene's, and the most recent of the others.
func (w *World) Tombstones(recent int) []authority.ObjectID {
	return slices.Concat(w.sceneTombstones, w.spawnTombstones[max(len(w.spawnTombstones)-recent, 0):])
}

func without(list []*Object, o *Object) []*Object {
	return slices.DeleteFunc(list, func(other *Object) bool { return other == o })
}

// RoomLabel identifies a room in a saved scene, by its number and the scene that it started from.
func RoomLabel(room uint32, setting packet.Setting) string {
	return fmt.Sprintf("%08x", room^uint32(setting.Scene>>32))
}

// LacksScenery reports whether the scene has static objects, and none has come yet.
func (w *World) LacksScenery() bool {
	first := w.Setting.FirstStatic
	if first == 0 {
		return false
	}
	for o := range w.OwnedBy(0) {
		if packet.FromScene(o.ID) {
			return false
		}
	}
	return !w.Despawned(first) // or the game may have despawned them all
}
