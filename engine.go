package baton

import (
	"iter"
	"slices"
	"time"

	"github.com/baton/baton/internal/room/sim"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/physics"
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
// apply forces directly to the objects that are [Object.Simulated], such as from
// [Object.Controls]. Other peers know of no such force but the controls.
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

// Scenery may be implemented by an [Engine]. Guesses of where other peers'
// objects are then fall under the scene's gravity, and stay out of static bodies.
type Scenery interface {
	// CastStatic returns the first static surface that would stop a body on the
	// line between two points: a point on it, and its unit normal.
	CastStatic(id BodyID, from, to Vec3) (point, normal Vec3, hit bool)
}

// MoveTracker may be implemented by an [Engine]. The session then asks for the
// State of only the bodies that move, so that those at rest cost nothing.
type MoveTracker interface {
	// AppendMoved is called after each Step. It appends, in any order, the bodies
	// that have moved or fallen asleep since the call before. It may leave out what
	// the session did by SetState, and listing too many does no harm.
	AppendMoved(ids []BodyID) []BodyID
}

// ContactDetails may be implemented by an [Engine]. Players who push each other then
// keep their momentum exactly, and a [Contact] says where and how hard it was.
type ContactDetails interface {
	// Contact describes a pair that Contacts has just yielded: a point where they
	// touch, the unit normal from a to b, and the impulse along it in the last step, in N·s.
	Contact(a, b BodyID) (point, normal Vec3, impulse float64)
}

// Physics returns the built-in engine's world, for ray casts, contact events and
// wheels, or nil if the game brought an Engine. Only read it, and ask for it
// anew each frame: joining a room replaces it.
func (s *Session) Physics() *physics.World { return s.sim.Physics() }

// PhysicsID returns the object's body in [Session.Physics].
func (o *Object) PhysicsID() physics.BodyID { return o.session.sim.BodyOf(o.object) }

// ObjectOf returns the object that a body of [Session.Physics] stands for, or nil.
func (s *Session) ObjectOf(id physics.BodyID) *Object { return s.handle(s.sim.ObjectOf(id)) }

// gameEngine is a game's Engine as package sim runs it.
type gameEngine struct {
	engine  Engine
	scenery Scenery     // nil unless the engine is one
	tracker MoveTracker // likewise
	details ContactDetails

	accepted world.SlotSet // by the engine
	movable  world.SlotSet // those of them that are not static
	changed  world.SlotSet // since the last AppendMoved
	ids      []BodyID
}

func adaptEngine(engine Engine) sim.Engine {
	if engine == nil {
		return nil
	}
	scenery, _ := engine.(Scenery)
	tracker, _ := engine.(MoveTracker)
	details, _ := engine.(ContactDetails)
	return &gameEngine{engine: engine, scenery: scenery, tracker: tracker, details: details}
}

func (g *gameEngine) Add(o *world.Object) error {
	if err := g.engine.Add(BodyID(o.Slot), o.PresentBody()); err != nil {
		return err
	}
	g.accepted.Add(o.Slot)
	if !o.Static {
		g.movable.Add(o.Slot)
	}
	return nil
}

func (g *gameEngine) Remove(o *world.Object) {
	if g.accepted.Has(o.Slot) {
		g.engine.Remove(BodyID(o.Slot))
	}
	g.accepted.Remove(o.Slot)
	g.movable.Remove(o.Slot)
	g.changed.Remove(o.Slot)
}

func (g *gameEngine) Place(o *world.Object) {
	if g.movable.Has(o.Slot) {
		g.engine.SetState(BodyID(o.Slot), BodyState(o.State))
		g.changed.Add(o.Slot)
	}
}

// Rejoin makes the body anew, since an Engine gets joints only with a body.
func (g *gameEngine) Rejoin(o *world.Object) {
	g.Remove(o)
	_ = g.Add(o) // the engine took it before
	g.Place(o)
}

func (g *gameEngine) Follow(remote, _ []*world.Object) {
	for _, o := range remote {
		g.Place(o)
	}
}

func (g *gameEngine) State(o *world.Object) world.State {
	if !g.movable.Has(o.Slot) {
		return o.State
	}
	return world.State(g.engine.State(BodyID(o.Slot)))
}

func (g *gameEngine) Drive(*world.Object)   {}
func (g *gameEngine) Step(dt time.Duration) { g.engine.Step(dt) }
func (g *gameEngine) HasScenery() bool      { return g.scenery != nil }

func (g *gameEngine) HasImpulses() bool { return g.details != nil }

func (g *gameEngine) Between(a, b *world.Object) (touch sim.Touch) {
	if g.details != nil {
		touch.Point, touch.Normal, touch.Impulse = g.details.Contact(BodyID(a.Slot), BodyID(b.Slot))
	}
	return touch
}

func (g *gameEngine) AppendMoved(slots []int) []int {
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

func (g *gameEngine) AppendContacts(pairs [][2]int) [][2]int {
	for a, b := range g.engine.Contacts() {
		pairs = append(pairs, [2]int{int(a), int(b)})
	}
	return pairs
}

func (g *gameEngine) CastStatic(o *world.Object, from, to Vec3) (point, normal Vec3, hit bool) {
	if g.scenery == nil {
		return point, normal, false
	}
	return g.scenery.CastStatic(BodyID(o.Slot), from, to)
}

// NoPhysics returns an Engine for a game that moves its objects itself, with
// [Session.Move] or [Session.Set]. Nothing falls or collides, and objects keep
// the velocity and spin that they were given. It is a [MoveTracker].
func NoPhysics() Engine { return &coasting{} }

type coasting struct {
	states []BodyState
	awake  world.SlotSet // and those that were set since the last step
	moved  []BodyID
}

func (c *coasting) Add(id BodyID, body Body) error {
	c.states = world.Grown(c.states, int(id))
	c.SetState(id, BodyState{Motion: body.Motion()})
	return nil
}

func (c *coasting) Remove(id BodyID) {
	c.states[id] = BodyState{Asleep: true}
	c.awake.Remove(int(id))
}

func (c *coasting) SetState(id BodyID, state BodyState) {
	c.states[id] = state
	c.awake.Add(int(id))
}

func (c *coasting) State(id BodyID) BodyState         { return c.states[id] }
func (c *coasting) AppendMoved(ids []BodyID) []BodyID { return append(ids, c.moved...) }

func (c *coasting) Step(dt time.Duration) {
	c.moved = c.moved[:0]
	seconds := dt.Seconds()
	for slot := range c.awake.All {
		state := &c.states[slot]
		c.moved = append(c.moved, BodyID(slot))
		state.Asleep = state.Vel == Vec3{} && state.Spin == Vec3{}
		if state.Asleep {
			c.awake.Remove(slot)
		} else {
			state.Motion = state.Advance(seconds)
		}
	}
}

func (c *coasting) Contacts() iter.Seq2[BodyID, BodyID] { return func(func(BodyID, BodyID) bool) {} }
