// Package sim runs the physics engine, and keeps the logic state of this peer's
// objects. Its lists keep the work of a tick in proportion to what moves.
package sim

import (
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/display"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/physics"
)

// Engine is what a session asks of physics.
type Engine interface {
	Add(o *world.Object) error
	Remove(o *world.Object)
	// Place gives the engine an object's logic state and controls, to simulate on from.
	Place(o *world.Object)
	// Follow is Place for the objects of other peers, before a step.
	Follow(remote, own, contested []*world.Object)
	Drive(o *world.Object)
	// Rejoin follows a change of the joints that an object lists.
	Rejoin(o *world.Object)
	State(o *world.Object) world.State
	Step(dt time.Duration)
	// AppendMoved appends the slots of at least the bodies that the last step changed.
	AppendMoved(slots []int) []int
	AppendContacts(pairs [][2]int) [][2]int
	// HasImpulses reports whether Between knows anything.
	HasImpulses() bool
	// Between returns how two objects touched in the last step.
	Between(a, b *world.Object) Touch
	// HasScenery reports whether CastStatic finds anything.
	HasScenery() bool
	// CastStatic returns the first static surface that would stop an object between two points.
	CastStatic(o *world.Object, from, to geom.Vec3) (point, normal geom.Vec3, hit bool)
}

// Touch is how two objects touched in a step.
type Touch struct {
	Point   geom.Vec3
	Normal  geom.Vec3 // from the first to the second
	Impulse float64   // along it, in N·s
}

// Sim is the engine, and what it has lately moved.
type Sim struct {
	clock   *clock.Clock
	world   *world.World
	display *display.Display
	engine  Engine
	builtin *builtin // nil if the engine is the game's
	predict bool

	objects  world.Table[record]
	changed  []*world.Object
	active   []*world.Object
	guided   []*guide
	pushed   []*world.Object
	contacts []world.Contact

	encounters []Encounter
	touching   map[world.Contact]uint64 // the last tick of each pair, in a game's engine

	disturbed []*world.Object
	slots     []int
	pairs     [][2]int
}

type record struct {
	changed     bool   // it is in Sim.changed
	guide       *guide // while the game moves it by poses
	pushing     pushing
	mass        *massProperties // once it is needed
	carriedTick uint64
}

// New returns a Sim that runs the game's engine, or package physics if that is
// nil. With predict, it solves every moving object and not only those nearby.
func New(engine Engine, predict bool, c *clock.Clock, w *world.World, d *display.Display) *Sim {
	return &Sim{clock: c, world: w, display: d, engine: engine, predict: predict}
}

// Rebuild moves the objects to a built-in engine that suits a tick rate and a setting.
func (s *Sim) Rebuild(tickRate int, setting packet.Setting) error {
	if s.engine != nil && s.builtin == nil {
		return nil
	}
	engine, err := newBuiltin(tickRate, setting, s.predict)
	if err != nil {
		return err
	}
	s.engine, s.builtin = engine, engine
	for o := range s.world.All {
		if o.Parent != nil {
			engine.bodies = world.Grown(engine.bodies, o.Slot)
		} else if err := engine.Add(o); err == nil && !o.Static {
			engine.Place(o)
		}
	}
	return nil
}

// Engine returns the engine in use.
func (s *Sim) Engine() Engine { return s.engine }

// Physics returns the built-in engine's world, or nil.
func (s *Sim) Physics() *physics.World {
	if s.builtin == nil {
		return nil
	}
	return s.builtin.world
}

// BodyOf returns an object's body in Physics.
func (s *Sim) BodyOf(o *world.Object) physics.BodyID {
	if s.builtin == nil || o.Gone {
		return physics.BodyID{}
	}
	s.builtin.unpark(o)
	return s.builtin.bodies[o.Slot].id
}

// Def returns an object's body for package physics. It shares the engine's meshes, if it can.
func (s *Sim) Def(o *world.Object) (physics.BodyDef, error) {
	if s.builtin != nil && !o.Parked {
		if def, ok := s.builtin.world.Def(s.BodyOf(o)); ok {
			return def, nil
		}
	}
	return o.Body.Def()
}

// ObjectOf returns the object that a body of Physics stands for, or nil.
func (s *Sim) ObjectOf(id physics.BodyID) *world.Object {
	if s.builtin == nil || !s.builtin.world.Has(id) {
		return nil
	}
	return s.world.At(s.builtin.slotOf(id))
}

// Overlaps returns the bodies of Physics, which must not be nil, in a sphere.
// The result is valid until the next call or step.
func (s *Sim) Overlaps(centre geom.Vec3, radius float64, staticOnly bool) ([]physics.BodyID, error) {
	if err := check.Position(centre); err != nil {
		return nil, err
	}
	return s.builtin.overlaps(centre, radius, staticOnly)
}

// Active returns the objects of this peer's that the last step moved, or that a player had.
func (s *Sim) Active() []*world.Object { return s.active }

// Contacts returns those of the last step.
func (s *Sim) Contacts() []world.Contact { return s.contacts }

// Step runs one tick, and reads back this peer's objects. The handled ones count
// as active even at rest. It returns the objects of others that may have moved.
func (s *Sim) Step(handled []*world.Object) (disturbed []*world.Object) {
	s.measureEfforts()
	s.engine.Step(s.clock.TickLength())
	s.clock.Step()

	s.slots, s.active, s.disturbed = s.engine.AppendMoved(s.slots[:0]), append(s.active[:0], handled...), s.disturbed[:0]
	for _, slot := range s.slots {
		if o := s.world.At(slot); o != nil && o.Mine {
			s.readBack(o)
		} else if o != nil {
			s.disturbed = append(s.disturbed, o)
		}
	}

	s.pairs, s.contacts = s.engine.AppendContacts(s.pairs[:0]), s.contacts[:0]
	for _, pair := range s.pairs {
		if a, b := s.world.At(pair[0]), s.world.At(pair[1]); a != nil && b != nil && !a.Static && !b.Static {
			s.contacts = append(s.contacts, world.Contact{a, b})
		}
	}
	return s.disturbed
}

func (s *Sim) readBack(o *world.Object) {
	state, before := s.engine.State(o), o.State.Pos
	if o.Guided && !o.Body.Kinematic {
		// The game carries it, so it neither falls nor is knocked aside.
		state = world.State{Motion: s.guidedMotion(s.objects.Of(o).guide), Asleep: state.Asleep}
	}
	if state.Asleep && state == o.State {
		return
	}
	o.State, s.active = state, append(s.active, o)
	// An honest peer stays within the speed limit, whatever others do to its objects.
	if limit := s.world.Rules.Conduct.MaxSpeed; limit != 0 {
		slowed := audit.Govern(&o.State.Motion, before, limit, s.clock.TickLength().Seconds())
		if slowed {
			s.engine.Place(o)
		}
	}
	if o.State.Moving() {
		o.MovedAt = s.clock.Now()
	}
	s.MarkChanged(o)
	s.display.AddOwn(o)
}

// TakeOver starts to simulate an object here, from its logic state.
func (s *Sim) TakeOver(o *world.Object) {
	o.MovedAt, o.Effort, o.Crouch = s.clock.Now(), geom.Vec3{}, false
	s.EndMove(o)
	if s.builtin != nil && s.builtin.restsInPile(o) {
		s.builtin.solve(o)
		s.builtin.Drive(o)
	} else {
		s.engine.Place(o)
	}
	s.display.Follow(o, o.Claim.Owner)
	s.display.AddOwn(o)
}

// SetMotion sets the motion of an owned object, and wakes it.
func (s *Sim) SetMotion(o *world.Object, motion geom.Motion) {
	o.State, o.MovedAt = world.State{Motion: motion}, s.clock.Now()
	s.engine.Place(o)
	s.MarkChanged(o)
	s.display.AddOwn(o)
}

// Steer sets a vehicle's controls.
func (s *Sim) Steer(o *world.Object, controls world.Controls) {
	if controls == o.Controls {
		return
	}
	o.Controls = controls
	s.engine.Drive(o)
	if o.Mine {
		s.MarkChanged(o)
	}
}

// Pushed returns a dynamic object's motion after an impulse and an angular impulse.
func (s *Sim) Pushed(o *world.Object, impulse, twist geom.Vec3) geom.Motion {
	motion := o.State.Motion
	motion.Vel = motion.Vel.Add(impulse.Scale(1 / o.Body.Mass))
	if twist != (geom.Vec3{}) {
		m := s.massOf(o)
		spin := motion.Rot.Rotate(m.spinFrom(motion.Rot.Inverse().Rotate(twist)))
		motion.Vel, motion.Spin = motion.Vel.Sub(spin.Cross(motion.Rot.Rotate(m.centre))), motion.Spin.Add(spin)
	}
	return motion
}

// MarkChanged notes that an owned object has something new to say.
func (s *Sim) MarkChanged(o *world.Object) {
	s.world.MarkUntended(o)
	if r := s.objects.Of(o); !r.changed {
		r.changed, s.changed = true, append(s.changed, o)
	}
}

// Changed reports whether an object has changed since the last TakeChanged.
func (s *Sim) Changed(o *world.Object) bool { return len(s.changed) > 0 && s.objects.Of(o).changed }

// TakeChanged returns the objects that have changed since the last call. The
// result is valid until one changes again.
func (s *Sim) TakeChanged() []*world.Object {
	changed := s.changed
	for _, o := range changed {
		s.objects.Of(o).changed = false
	}
	s.changed = changed[:0]
	return changed
}
