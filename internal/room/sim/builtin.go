package sim

import (
	"time"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/physics"
)

// builtin is the Engine of package physics.
//
// Errors from the world are dropped once a body is in it. They can only mean
// that another peer sent a state out of range, and the body then stays as it was.
type builtin struct {
	world  *physics.World
	bodies []engineBody               // by slot
	defs   map[string]physics.BodyDef // by description
	// solveAll keeps every followed body dynamic, as prediction needs.
	solveAll bool
	steps    uint64
	near     neighbourhood

	// Nothing is parked in busy places, or once the world is exposed to the game.
	busy     neighbourhood
	busier   bool // it has grown since the parked were looked at
	surveyAt clock.Uptime
	sensors  world.SlotSet
	exposed  bool

	active   []physics.BodyID
	contacts []physics.Contact
	found    []physics.BodyID
	row      []physics.BodyID
}

type engineBody struct {
	id        physics.BodyID
	reach     float64
	obstacles physics.Filter
	joints    []engineJoint
	// carried says that it is kinematic for now. A far body of another peer's
	// costs the solver nothing that way.
	carried bool
	// switchedAt is the step before which that last changed.
	switchedAt uint64
}

func newBuiltin(tickRate int, setting packet.Setting, solveAll bool) (*builtin, error) {
	w, err := physics.NewWorld(physics.Config{
		Gravity: fixed.Vec3FromFloats(setting.Gravity), StepRate: tickRate, Substeps: setting.Substeps, NoSleep: setting.NoSleep,
	})
	return &builtin{world: w, solveAll: solveAll}, err
}

func (b *builtin) slotOf(id physics.BodyID) int { return int(b.world.UserData(id)) }

func (b *builtin) Add(o *world.Object) error {
	b.bodies = world.Grown(b.bodies, o.Slot)
	def, err := b.defOf(o)
	if err != nil {
		return err
	}
	def.UserData = uint64(o.Slot)
	id, err := b.world.AddBody(def)
	if err != nil {
		return err
	}
	b.bodies[o.Slot], o.Parked = engineBody{id: id, reach: o.Reach, obstacles: obstaclesOf(&o.Body)}, false
	if hasSensor(&o.Body) {
		b.sensors.Add(o.Slot)
		b.markBusy(o)
	}
	for _, other := range o.Joined {
		if err := b.join(o, other); err != nil {
			return err
		}
		if err := b.join(other, o); err != nil {
			return err
		}
	}
	return nil
}

// defOf returns an object's body for package physics. Converting one is slow, and most are like another.
func (b *builtin) defOf(o *world.Object) (physics.BodyDef, error) {
	const maxDefs, maxDescription = 256, 4 << 10
	if def, ok := b.defs[o.Description]; ok {
		def.State = fixedState(&o.State)
		return def, nil
	}
	def, err := o.Body.Def()
	if err == nil && !o.Static && o.Description != "" && len(o.Description) <= maxDescription {
		if b.defs == nil || len(b.defs) == maxDefs {
			b.defs = map[string]physics.BodyDef{}
		}
		b.defs[o.Description] = def
	}
	return def, err
}

func (b *builtin) Remove(o *world.Object) {
	_ = b.world.RemoveBody(b.bodies[o.Slot].id)
	b.bodies[o.Slot], o.Parked = engineBody{}, false
	b.sensors.Remove(o.Slot)
}

func (b *builtin) Place(o *world.Object) {
	b.solve(o)
	b.set(o)
	b.Drive(o)
}

// solve has the solver move a body from now on.
func (b *builtin) solve(o *world.Object) {
	if o.Mine {
		b.markBusy(o)
	}
	b.unpark(o)
	b.carry(o, false)
}

func (b *builtin) set(o *world.Object) {
	_ = b.world.SetState(b.bodies[o.Slot].id, fixedState(&o.State))
}

func fixedState(s *world.State) physics.State {
	return physics.State{
		Position: fixed.Vec3FromFloats(s.Pos), Rotation: fixed.QuatFromFloats(s.Rot),
		Velocity: fixed.Vec3FromFloats(s.Vel), Spin: fixed.Vec3FromFloats(s.Spin), Asleep: s.Asleep,
	}
}

func (b *builtin) Drive(o *world.Object) {
	if o.Body.Vehicle != nil {
		_ = b.world.SetControls(b.bodies[o.Slot].id, o.Controls.Fixed())
	} else if o.Body.Character != nil {
		wanted := fixed.Vec3FromFloats(o.Effort)
		_ = b.world.SetCharacterControls(b.bodies[o.Slot].id, physics.CharacterControls{Velocity: wanted, Turn: wanted.Y, Crouch: o.Crouch})
	}
}

func (b *builtin) State(o *world.Object) world.State {
	s, ok := b.world.State(b.bodies[o.Slot].id)
	if !ok {
		return o.State
	}
	return world.State{
		Motion: geom.Motion{Pos: s.Position.Floats(), Rot: s.Rotation.Floats(), Vel: s.Velocity.Floats(), Spin: s.Spin.Floats()},
		Asleep: s.Asleep,
	}
}

func (b *builtin) Step(time.Duration) {
	b.world.Step()
	b.steps++
}

// switched reports whether an object became kinematic, or ceased to be, just before the last step.
func (b *builtin) switched(o *world.Object) bool {
	return o != nil && b.bodies[o.Slot].switchedAt == b.steps
}

func (b *builtin) AppendMoved(slots []int) []int {
	b.active = b.world.AppendActive(b.active[:0])
	for _, id := range b.active {
		slots = append(slots, b.slotOf(id))
	}
	return slots
}

func (b *builtin) AppendContacts(pairs [][2]int) [][2]int {
	b.contacts = b.world.AppendContacts(b.contacts[:0])
	for i := range b.contacts {
		pairs = append(pairs, [2]int{b.slotOf(b.contacts[i].A), b.slotOf(b.contacts[i].B)})
	}
	return pairs
}

func (b *builtin) HasImpulses() bool { return true }

func (b *builtin) Between(o, other *world.Object) (touch Touch) {
	id, otherID := b.bodies[o.Slot].id, b.bodies[other.Slot].id
	var total geom.Vec3
	b.contacts = b.world.AppendContactsOf(b.contacts[:0], id)
	for _, c := range b.contacts {
		if c.A != otherID && c.B != otherID {
			continue
		}
		touch.Point, touch.Normal = c.Point.Floats(), c.Normal.Floats()
		if c.B == id {
			touch.Normal = touch.Normal.Scale(-1)
		}
		total = total.Add(touch.Normal.Scale(c.Impulse.Float()))
	}
	if total != (geom.Vec3{}) {
		touch.Normal, touch.Impulse = total.Scale(1/total.Len()), total.Len()
	}
	return touch
}

func (b *builtin) HasScenery() bool { return true }

func (b *builtin) CastStatic(o *world.Object, from, to geom.Vec3) (point, normal geom.Vec3, hit bool) {
	// A cast that is out of the engine's range finds nothing.
	found, err := b.world.CastRay(fixed.Vec3FromFloats(from), fixed.Vec3FromFloats(to.Sub(from)), b.bodies[o.Slot].obstacles)
	return found.Point.Floats(), found.Normal.Floats(), err == nil && found.Found() && found.Fraction > 0
}

// overlaps returns the bodies in a sphere, in a slice that the next call reuses.
func (b *builtin) overlaps(centre geom.Vec3, radius float64, staticOnly bool) (_ []physics.BodyID, err error) {
	sphere := physics.Sphere{Radius: fixed.FromFloat(min(radius, physics.MaxMovingReach.Float()/2))}
	b.found, err = b.world.AppendOverlaps(b.found[:0], sphere, physics.Pose{Position: fixed.Vec3FromFloats(centre)}, physics.Filter{StaticOnly: staticOnly})
	return b.found, err
}
