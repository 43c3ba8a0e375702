package sim

import (
	"iter"
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

// The types here mirror those of package baton, which explains them. ID and S
// stand for its BodyID and BodyState, which this package cannot import.

type state interface {
	~struct {
		geom.Motion
		Asleep bool
	}
}

// GameEngine is a game's own engine.
type GameEngine[ID ~int, S state] interface {
	Add(id ID, body scene.Body) error
	Remove(id ID)
	SetState(id ID, state S)
	State(id ID) S
	Step(dt time.Duration)
	Contacts() iter.Seq2[ID, ID]
}

// What it may implement besides.
type (
	staticCaster[ID any] interface {
		CastStatic(id ID, from, to geom.Vec3) (point, normal geom.Vec3, hit bool)
	}
	moveTracker[ID any]    interface{ AppendMoved(ids []ID) []ID }
	contactDetails[ID any] interface {
		Contact(a, b ID) (point, normal geom.Vec3, impulse float64)
	}
)

// adapter is the Engine of a GameEngine.
type adapter[ID ~int, S state] struct {
	engine  GameEngine[ID, S]
	scenery staticCaster[ID] // nil unless the engine is one
	tracker moveTracker[ID]  // likewise
	details contactDetails[ID]

	accepted world.SlotSet // by the engine
	movable  world.SlotSet // those of them that are not static
	changed  world.SlotSet // since the last AppendMoved
	ids      []ID
}

// Adapt returns the Engine of a game's, or nil for nil.
func Adapt[ID ~int, S state](engine GameEngine[ID, S]) Engine {
	if engine == nil {
		return nil
	}
	g := &adapter[ID, S]{engine: engine}
	g.scenery, _ = engine.(staticCaster[ID])
	g.tracker, _ = engine.(moveTracker[ID])
	g.details, _ = engine.(contactDetails[ID])
	return g
}

func (g *adapter[ID, S]) Add(o *world.Object) error {
	if err := g.engine.Add(ID(o.Slot), o.PresentBody()); err != nil {
		return err
	}
	g.accepted.Add(o.Slot)
	if !o.Static {
		g.movable.Add(o.Slot)
	}
	return nil
}

func (g *adapter[ID, S]) Remove(o *world.Object) {
	if g.accepted.Has(o.Slot) {
		g.engine.Remove(ID(o.Slot))
	}
	g.accepted.Remove(o.Slot)
	g.movable.Remove(o.Slot)
	g.changed.Remove(o.Slot)
}

func (g *adapter[ID, S]) Place(o *world.Object) {
	if g.movable.Has(o.Slot) {
		g.engine.SetState(ID(o.Slot), S(o.State))
		g.changed.Add(o.Slot)
	}
}

// Rejoin makes the body anew, since a GameEngine gets joints only with a body. So it
// must those that list a joint to it, since their joints go with it.
func (g *adapter[ID, S]) Rejoin(o *world.Object) {
	remade := []*world.Object{o}
	for next := 0; next != len(remade); next++ {
		for _, other := range remade[next].Joined {
			lists := slices.ContainsFunc(other.Joints, func(j world.Joint) bool { return j.Reaches(remade[next]) })
			if lists && g.accepted.Has(other.Slot) && !slices.Contains(remade, other) {
				remade = append(remade, other)
			}
		}
	}
	for _, o := range remade {
		g.Remove(o)
	}
	for _, o := range remade {
		_ = g.Add(o) // the engine took it before
		g.Place(o)
	}
}

func (g *adapter[ID, S]) Follow(remote, _, _ []*world.Object) {
	for _, o := range remote {
		g.Place(o)
	}
}

func (g *adapter[ID, S]) State(o *world.Object) world.State {
	if !g.movable.Has(o.Slot) {
		return o.State
	}
	return world.State(g.engine.State(ID(o.Slot)))
}

func (g *adapter[ID, S]) Drive(*world.Object)   {}
func (g *adapter[ID, S]) Step(dt time.Duration) { g.engine.Step(dt) }
func (g *adapter[ID, S]) HasScenery() bool      { return g.scenery != nil }

func (g *adapter[ID, S]) HasImpulses() bool { return g.details != nil }

func (g *adapter[ID, S]) Between(a, b *world.Object) (touch Touch) {
	if g.details != nil {
		touch.Point, touch.Normal, touch.Impulse = g.details.Contact(ID(a.Slot), ID(b.Slot))
	}
	return touch
}

func (g *adapter[ID, S]) AppendMoved(slots []int) []int {
	if g.tracker == nil {
		return slices.AppendSeq(slots, g.movable.All)
	}
	g.ids = g.tracker.AppendMoved(g.ids[:0])
	for _, id := range g.ids {
		if g.movable.Has(int(id)) {
			g.changed.Add(int(id))
		}
	}
	slots = slices.AppendSeq(slots, g.changed.All)
	g.changed.Clear()
	return slots
}

func (g *adapter[ID, S]) AppendContacts(pairs [][2]int) [][2]int {
	for a, b := range g.engine.Contacts() {
		pairs = append(pairs, [2]int{int(a), int(b)})
	}
	return pairs
}

func (g *adapter[ID, S]) CastStatic(o *world.Object, from, to geom.Vec3) (point, normal geom.Vec3, hit bool) {
	if g.scenery == nil {
		return point, normal, false
	}
	return g.scenery.CastStatic(ID(o.Slot), from, to)
}
