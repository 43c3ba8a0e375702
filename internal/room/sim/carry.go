package sim

import (
	"math"
	"slices"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/world"
)

// An attached object has no body in the engine, so it collides with nothing and
// adds no weight. Its logic state follows its parent's.

// PickUp takes an object out of the engine.
func (s *Sim) PickUp(o *world.Object) {
	s.EndMove(o)
	s.engine.Remove(o)
	o.PredictAt = 0
}

// PutDown gives it back, as it leaves a parent.
func (s *Sim) PutDown(o, parent *world.Object) {
	o.State.Asleep = false
	if o.Body.Character != nil { // it would count as knocked over
		ahead := o.State.Rot.Rotate(geom.Vec3{2: 1})
		o.State.Rot, o.State.Spin = geom.Rotation(geom.Vec3{1: math.Atan2(ahead[0], ahead[2])}), geom.Vec3{}
	}
	_ = s.engine.Add(o) // if the engine refuses it, that was reported when it came
	// The seat of an upturned car is under the ground.
	if solid := &s.display.Track(o).Body; o.Mine && solid.Scenery != nil && !parent.Static {
		if point, normal, hit := solid.Scenery.Cast(parent.State.Pos, o.State.Pos); hit {
			s.shift(o, point.Add(normal.Scale(solid.Radius+slices.Min(solid.HalfSize[:]))))
		}
	}
	s.engine.Place(o)
	if len(o.Joined) > 0 {
		s.engine.Rejoin(o)
	}
	if o.Mine {
		s.SetMotion(o, o.State.Motion)
	}
}

// shift moves an owned object at once, unless the room's rules would take that for cheating.
func (s *Sim) shift(o *world.Object, to geom.Vec3) {
	switch rules := &s.world.Rules.Conduct; {
	case rules.MaxSpeed == 0:
		o.State.Pos = to
	case o.State.Pos.Dist(to) <= rules.MaxTeleport:
		o.State.Pos = to
		o.Teleports++
	}
}

// Carry sets the logic state of an attached object.
func (s *Sim) Carry(o *world.Object, state world.State) {
	o.CarriedAt = s.clock.Now()
	if !o.Mine {
		o.State = state
		return
	}
	// Its snapshots keep to the speed limit, even on the way to its place.
	if limit, dt := s.world.Rules.Conduct.MaxSpeed, s.clock.TickLength().Seconds(); limit != 0 {
		if s.objects.Of(o).carriedTick == s.clock.Tick() {
			return
		}
		slowed := audit.Govern(&state.Motion, o.State.Pos, limit, dt)
		state.Asleep, s.objects.Of(o).carriedTick = state.Asleep && !slowed, s.clock.Tick()
	}
	o.MovedAt = s.clock.Now() // so that it stays with its owner
	if state != o.State {
		o.State = state
		s.MarkChanged(o)
		s.display.AddOwn(o)
	}
}

// Rejoin gives the engine an object's joints anew.
func (s *Sim) Rejoin(o *world.Object) {
	if o.Parent == nil {
		s.engine.Rejoin(o)
	}
}

// Broken returns the joints of this peer's objects that broke in the last step.
func (s *Sim) Broken() []BrokenJoint {
	if s.builtin == nil {
		return nil
	}
	return s.builtin.mendJoints(s.world)
}

// BrokenJoint names a joint that broke.
type BrokenJoint struct {
	Object *world.Object
	ID     string
}
