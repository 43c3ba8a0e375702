package baton

import (
	"iter"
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

// Scenery may be implemented by an [Engine]. Guesses of where other peers'
// objects are then fall under the scene's gravity, and stay out of static bodies.
type Scenery interface {
	// CastStatic returns the first static surface that would stop a body on the
	// line between two points: a point on it, and its unit normal.
	CastStatic(id BodyID, from, to Vec3) (point, normal Vec3, hit bool)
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
	scenery Scenery // nil unless the engine is one
	has     []bool  // by slot: the engine accepted the body
	moves   []bool  // and it is not static
}

func adaptEngine(engine Engine) sim.Engine {
	if engine == nil {
		return nil
	}
	scenery, _ := engine.(Scenery)
	return &gameEngine{engine: engine, scenery: scenery}
}

func (g *gameEngine) Add(o *world.Object) error {
	err := g.engine.Add(BodyID(o.Slot), o.Body)
	g.has, g.moves = world.Grown(g.has, o.Slot), world.Grown(g.moves, o.Slot)
	g.has[o.Slot], g.moves[o.Slot] = err == nil, err == nil && !o.Static
	return err
}

func (g *gameEngine) Remove(o *world.Object) {
	if g.has[o.Slot] {
		g.engine.Remove(BodyID(o.Slot))
	}
	g.has[o.Slot], g.moves[o.Slot] = false, false
}

func (g *gameEngine) Place(o *world.Object) {
	if g.moves[o.Slot] {
		g.engine.SetState(BodyID(o.Slot), BodyState(o.State))
	}
}

func (g *gameEngine) Follow(remote, _ []*world.Object) {
	for _, o := range remote {
		g.Place(o)
	}
}

func (g *gameEngine) State(o *world.Object) world.State {
	if !g.moves[o.Slot] {
		return o.State
	}
	return world.State(g.engine.State(BodyID(o.Slot)))
}

func (g *gameEngine) Drive(*world.Object)   {}
func (g *gameEngine) Step(dt time.Duration) { g.engine.Step(dt) }
func (g *gameEngine) HasScenery() bool      { return g.scenery != nil }

func (g *gameEngine) AppendMoved(slots []int) []int {
	for slot, moves := range g.moves {
		if moves {
			slots = append(slots, slot)
		}
	}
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
// the velocity and spin that they were given.
func NoPhysics() Engine { return &coasting{} }

type coasting struct{ states []BodyState }

func (c *coasting) Add(id BodyID, body Body) error {
	c.states = world.Grown(c.states, int(id))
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
