package baton

import (
	"iter"
	"time"

	"github.com/baton/baton/internal/room/sim"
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
	// Contact describes a pair that Contacts has just yielded, in either order: a point where they
	// touch, the unit normal from a to b, and the impulse along it in the last step, in N·s.
	Contact(a, b BodyID) (point, normal Vec3, impulse float64)
}

// Physics returns the built-in engine's world, for ray casts, contact events and
// wheels, or nil if the game brought an Engine. Only read it, and ask for it
// anew each frame: joining a room replaces it.
//
// In a large room, far objects cost more once this has been called.
func (s *Session) Physics() *physics.World {
	s.sim.Expose()
	return s.sim.Physics()
}

// PhysicsID returns the object's body in [Session.Physics].
func (o *Object) PhysicsID() physics.BodyID {
	o.session.sim.Expose()
	return o.session.sim.BodyOf(o.object)
}

// ObjectOf returns the object that a body of [Session.Physics] stands for, or nil.
func (s *Session) ObjectOf(id physics.BodyID) *Object { return s.handle(s.sim.ObjectOf(id)) }

// NoPhysics returns an Engine for a game that moves its objects itself, with
// [Session.Move] or [Session.Set]. Nothing falls or collides, and objects keep
// the velocity and spin that they were given. It is a [MoveTracker].
func NoPhysics() Engine { return &sim.Coasting[BodyID, BodyState]{} }
