package baton

import (
	"math"
	"time"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/physics"
)

// Physics returns the built-in engine's world, for ray casts, contact events and
// wheels, or nil if the game brought an Engine. Only read it, and ask for it
// anew each frame: joining a room replaces it.
func (s *Session) Physics() *physics.World {
	if engine, ok := s.simulator.engine.(*builtin); ok {
		return engine.world
	}
	return nil
}

// PhysicsID returns the object's body in [Session.Physics].
func (o *Object) PhysicsID() physics.BodyID {
	if engine, ok := o.session.simulator.engine.(*builtin); ok && !o.gone {
		return engine.bodies[o.slot].id
	}
	return physics.BodyID{}
}

// ObjectOf returns the object that a body of [Session.Physics] stands for, or nil.
func (s *Session) ObjectOf(id physics.BodyID) *Object {
	if world := s.Physics(); world != nil && world.Has(id) {
		return s.world.at(BodyID(world.UserData(id)))
	}
	return nil
}

// builtin is the backend of package physics.
//
// Errors from the world are dropped once a body is in it. They can only mean
// that another peer sent a state out of range, and the body then stays as it was.
type builtin struct {
	world  *physics.World
	bodies []engineBody // by BodyID
	// simulateAll keeps every followed body dynamic, as prediction needs.
	simulateAll bool
	near        neighbourhood

	active   []physics.BodyID
	contacts []physics.Contact
}

type engineBody struct {
	id    physics.BodyID
	reach float64 // from its origin to its farthest point
	// carried says that it is kinematic for now. A far body of another peer's
	// costs the solver nothing that way.
	carried bool
}

func newBuiltin(tickRate int, setting packet.Setting, smoothing Smoothing) (backend, error) {
	world, err := physics.NewWorld(physics.Config{
		Gravity: fixed.Vec3FromFloats(setting.Gravity), StepRate: tickRate, Substeps: setting.Substeps, NoSleep: setting.NoSleep,
	})
	if err != nil {
		return nil, err
	}
	return &builtin{world: world, simulateAll: smoothing == Predict}, nil
}

func (b *builtin) add(o *Object) error {
	b.bodies = grown(b.bodies, o.slot)
	def, err := o.body.Def()
	if err != nil {
		return err
	}
	def.UserData = uint64(o.slot)
	id, err := b.world.AddBody(def)
	if err != nil {
		return err
	}
	b.bodies[o.slot] = engineBody{id: id, reach: reachOf(&o.body)}
	for _, mate := range o.mates {
		if int(mate.slot) < len(b.bodies) && b.world.Has(b.bodies[mate.slot].id) {
			if err := b.join(o, mate); err != nil {
				return err
			}
			if err := b.join(mate, o); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builtin) join(o, to *Object) error {
	for _, joint := range o.body.Joints {
		if joint.To == to.Name() && o.mayJoin(to) {
			if _, err := b.world.AddJoint(joint.Def(b.bodies[o.slot].id, b.bodies[to.slot].id)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *builtin) remove(o *Object) {
	_ = b.world.RemoveBody(b.bodies[o.slot].id)
	b.bodies[o.slot] = engineBody{}
}

func (b *builtin) place(o *Object) {
	b.carry(o, false)
	b.set(o)
	b.drive(o)
}

func (b *builtin) set(o *Object) {
	_ = b.world.SetState(b.bodies[o.slot].id, physics.State{
		Position: fixed.Vec3FromFloats(o.logic.Pos), Rotation: fixed.QuatFromFloats(o.logic.Rot),
		Velocity: fixed.Vec3FromFloats(o.logic.Vel), Spin: fixed.Vec3FromFloats(o.logic.Spin), Asleep: o.logic.Asleep,
	})
}

func (b *builtin) carry(o *Object, carried bool) {
	body := &b.bodies[o.slot]
	if body.carried == carried || o.body.Kinematic {
		return
	}
	kind := physics.Dynamic
	if body.carried = carried; carried {
		kind = physics.Kinematic
	}
	_ = b.world.SetKind(body.id, kind)
}

func (b *builtin) follow(remote, own []*Object) {
	if len(remote) == 0 {
		return
	}
	b.near.clear()
	for _, o := range own {
		if o.mine {
			b.near.add(o.logic.Pos, b.bodies[o.slot].reach+o.logic.Vel.Len()*lookAhead)
		}
	}
	for _, o := range remote {
		reach := b.bodies[o.slot].reach + o.logic.Vel.Len()*lookAhead
		// An avatar's contacts tell what it rides on.
		simulated := b.simulateAll || !o.moving() || len(o.mates) > 0 || o.body.Transient && !o.loose() || b.near.has(o.logic.Pos, reach)
		b.carry(o, !simulated)
		if o.moving() || !b.restsAt(o) {
			b.set(o)
		}
	}
}

// restsAt reports whether a body is as good as where its resting object is.
// Setting it again would keep it awake, and whatever leans on it.
func (b *builtin) restsAt(o *Object) bool {
	const metres, radians = 0.003, 0.01
	state := b.state(o)
	return state.Pos.Dist(o.logic.Pos) < metres && state.Rot.Angle(o.logic.Rot) < radians
}

func (b *builtin) drive(o *Object) {
	if o.body.Vehicle != nil {
		_ = b.world.SetControls(b.bodies[o.slot].id, o.controls.forPhysics())
	}
}

func (c Controls) forPhysics() physics.Controls {
	return physics.Controls{Throttle: fixed.FromFloat(c.Throttle), Steer: fixed.FromFloat(c.Steer), Brake: fixed.FromFloat(c.Brake)}
}

func (b *builtin) state(o *Object) BodyState {
	state, ok := b.world.State(b.bodies[o.slot].id)
	if !ok {
		return o.logic
	}
	return BodyState{
		Motion: Motion{Pos: state.Position.Floats(), Rot: state.Rotation.Floats(), Vel: state.Velocity.Floats(), Spin: state.Spin.Floats()},
		Asleep: state.Asleep,
	}
}

func (b *builtin) step(time.Duration) { b.world.Step() }

func (b *builtin) appendMoved(ids []BodyID) []BodyID {
	b.active = b.world.AppendActive(b.active[:0])
	for _, id := range b.active {
		ids = append(ids, BodyID(b.world.UserData(id)))
	}
	return ids
}

func (b *builtin) appendContacts(pairs [][2]BodyID) [][2]BodyID {
	b.contacts = b.world.AppendContacts(b.contacts[:0])
	for i := range b.contacts {
		pairs = append(pairs, [2]BodyID{BodyID(b.world.UserData(b.contacts[i].A)), BodyID(b.world.UserData(b.contacts[i].B))})
	}
	return pairs
}

// lookAhead is the seconds of travel that count as near.
const lookAhead = 0.1

// neighbourhood is a coarse set of places that may say yes too often, never no.
type neighbourhood [1 << 10]uint64

func (n *neighbourhood) clear() { *n = neighbourhood{} }

func (n *neighbourhood) add(centre Vec3, radius float64) {
	n.visit(centre, radius+1, func(word *uint64, bit uint64) bool { *word |= bit; return false })
}

func (n *neighbourhood) has(centre Vec3, radius float64) bool {
	return n.visit(centre, radius, func(word *uint64, bit uint64) bool { return *word&bit != 0 })
}

// visit calls found for each column that a circle may overlap, until it returns true.
func (n *neighbourhood) visit(centre Vec3, radius float64, found func(word *uint64, bit uint64) bool) bool {
	const columnWidth, side = 8, 256
	radius = min(radius, columnWidth*side/2) // which is everywhere
	column := func(x float64) int { return int(math.Floor(x / columnWidth)) }
	for x := column(centre[0] - radius); x <= column(centre[0]+radius); x++ {
		for z := column(centre[2] - radius); z <= column(centre[2]+radius); z++ {
			if i := x&(side-1)*side + z&(side-1); found(&n[i/64], 1<<(i%64)) {
				return true
			}
		}
	}
	return false
}
