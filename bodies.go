package baton

import (
	"cmp"
	"fmt"
	"iter"
	"time"

	"github.com/baton/baton/internal/room/attach"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/replica"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

// Walk is what a character is trying to do.
type Walk struct {
	// Vel is the velocity that it wants over its ground, in m/s. Y is ignored.
	Vel Vec3
	// Turn is how fast it turns to its left, in rad/s.
	Turn   float64
	Crouch bool
}

// maxWalk bounds a Walk's speed and turn.
const maxWalk = 500

// Walk steers a character that this peer owns, from the next tick until the next Walk.
func (s *Session) Walk(name string, walk Walk) error {
	effort := Vec3{walk.Vel[0], walk.Turn, walk.Vel[2]}
	o, err := s.findCharacter(name)
	if err := cmp.Or(err, check.Within("the speed or the turn", effort.Len(), 0, maxWalk)); err != nil {
		return err
	}
	s.owners.Touch(o)
	s.sim.Walk(o, effort, walk.Crouch)
	return nil
}

// Jump sends a character that this peer owns up from its ground, in m/s. In the air it does nothing.
func (s *Session) Jump(name string, speed float64) error {
	o, err := s.findCharacter(name)
	if err := cmp.Or(err, check.Within("the jump", speed, 0, maxWalk)); err != nil || o.Parent != nil {
		return err
	}
	return s.sim.Jump(o, speed)
}

func (s *Session) findCharacter(name string) (*world.Object, error) {
	o, err := s.findOwned(name)
	if err == nil && o.Body.Character == nil {
		return nil, fmt.Errorf("%q is %w: it is not a character", name, ErrUnsuitable)
	}
	return o, err
}

// Walk returns what a character's owner last set.
func (o *Object) Walk() Walk {
	if o.object.Body.Character == nil {
		return Walk{}
	}
	return Walk{Vel: Vec3{0: o.object.Effort[0], 2: o.object.Effort[2]}, Turn: o.object.Effort[1], Crouch: o.object.Crouch}
}

// Ground returns what a character stands on, or nil. It needs the built-in engine.
func (o *Object) Ground() *Object { return o.session.handle(o.session.sim.Ground(o.object)) }

// Grounded reports whether a character stands on something.
func (o *Object) Grounded() bool { return o.Ground() != nil }

// Attach carries an object of this peer's at a pose in the frame of any other, on
// every screen. Each keeps its owner. Meanwhile it collides with nothing, but casts find it.
func (s *Session) Attach(name, to string, at Pose) error {
	o, err := s.findOwned(name)
	parent, noParent := s.find(to)
	if err := cmp.Or(err, noParent, check.Motion(Motion{Pos: at.Pos, Rot: at.Rot})); err != nil {
		return err
	}
	return s.attachments.Attach(o, parent, at, attach.NoSeat)
}

// Sit attaches an object to one of a vehicle's [scene.Vehicle.Seats], counted from
// zero. Of two who sit down at once, the later gets [Revoked] about a round trip later.
func (s *Session) Sit(name, vehicle string, seat int) error {
	o, err := s.findOwned(name)
	parent, noParent := s.find(vehicle)
	if err := cmp.Or(err, noParent); err != nil {
		return err
	}
	return s.attachments.Sit(o, parent, seat)
}

// Detach lets an attached object go, with the speed of its place. That also happens when its parent is gone.
func (s *Session) Detach(name string) error {
	o, err := s.findOwned(name)
	if err != nil {
		return err
	}
	return s.attachments.Detach(o)
}

// Parent returns what the object is attached to, or nil.
func (o *Object) Parent() *Object { return o.session.handle(o.object.Parent) }

// Seat returns the number of the object's seat in its parent, or −1.
func (o *Object) Seat() int { return o.session.attachments.Seat(o.object) }

// Push is a blow to an object.
type Push struct {
	Impulse Vec3  // N·s
	At      *Vec3 // the point in the world where it acts; nil is the centre of mass
	Twist   Vec3  // an angular impulse, in N·m·s
}

// Push strikes an object, and takes it as a touch would. If another player has
// it or is pushing it too, the blow goes to that player's peer, where all are
// summed, and is predicted here meanwhile. A locked object must be [scene.Body.Pushable].
func (s *Session) Push(name string, push Push) error {
	o, err := s.findMovable(name)
	if err != nil {
		return err
	}
	if push.At != nil {
		push.Twist = push.Twist.Add(s.sim.TwistOf(o, push.Impulse, *push.At))
	}
	return s.replicas.Push(o, push.Impulse, push.Twist)
}

// Impulse is a [Session.Push] at the centre of mass, in N·s.
func (s *Session) Impulse(name string, impulse Vec3) error {
	return s.Push(name, Push{Impulse: impulse})
}

// Force is a steady push.
type Force struct {
	Force, Torque Vec3  // N and N·m, along the world's axes
	At            *Vec3 // where Force acts, in the object's frame; nil is the centre of mass
}

// Force sets this peer's force on an object, which holds until the next Force. The
// zero Force ends it. All peers' forces add.
func (s *Session) Force(name string, force Force) error {
	o, err := s.findMovable(name)
	if err != nil {
		return err
	}
	return s.replicas.SetForce(o, replica.Force(force))
}

// Blast pushes whatever this peer may push away from a point. The impulse, in N·s,
// is that at the centre, and falls to nothing at the radius.
func (s *Session) Blast(centre Vec3, radius, impulse float64) error {
	err := cmp.Or(s.open(), check.Position(centre), check.Within("the radius", radius, 0, 1e4), check.Within("the impulse", impulse, 0, 1e12))
	if err == nil {
		s.replicas.Blast(centre, radius, impulse)
	}
	return err
}

// SetJoint gives an object a joint, or replaces the one that has this ID, as to
// change its motor. Those of its description have the IDs "0", "1" and so on. Any
// peer may join objects that it could push. Drivers and avatars keep their owners.
func (s *Session) SetJoint(name, id string, joint scene.Joint) error {
	o, err := s.find(name)
	if err != nil {
		return err
	}
	return s.joints.Set(o, id, joint)
}

// RemoveJoint removes one of an object's joints.
func (s *Session) RemoveJoint(name, id string) error {
	o, err := s.find(name)
	if err != nil {
		return err
	}
	return s.joints.Remove(o, id)
}

// Joints returns the object's present joints, by ID.
func (o *Object) Joints() map[string]scene.Joint {
	joints := make(map[string]scene.Joint, len(o.object.Joints))
	for _, joint := range o.object.Joints {
		joints[joint.ID] = joint.Joint
	}
	return joints
}

// Contact is two objects beginning or ceasing to touch, or B entering or leaving the sensor A.
type Contact struct {
	A, B          *Object
	Began, Sensor bool
	// Point, Normal (from A to B) and Impulse (N·s) describe a touch as it begins.
	Point, Normal Vec3
	Impulse       float64
	// Mine is set on one peer only, the owner of one of the two. Act on those to act once in the room.
	Mine bool
}

// Contacts yields those of the last Update, as this peer's engine saw them.
func (s *Session) Contacts() iter.Seq[Contact] {
	return func(yield func(Contact) bool) {
		for _, e := range s.sim.Encounters() {
			if !yield(Contact{s.handle(e.A), s.handle(e.B), e.Began, e.Sensor, e.Point, e.Normal, e.Impulse, e.Mine}) {
				return
			}
		}
	}
}

// Hit is where a cast met what this peer shows. For a miss, Object is nil.
type Hit struct {
	Object      *Object
	Pos, Normal Vec3
	// Share is how much of its way the cast had gone, from 0 to 1.
	Share float64
	// Time is the moment that the object is shown at, for its owner's [Session.WasAt].
	Time time.Duration
}

// Cast returns the first solid object on the line between two points, as this
// peer shows them, apart from those to ignore. It works with any engine.
func (s *Session) Cast(from, to Vec3, ignore ...string) (Hit, error) {
	return s.cast(nil, Pose{Pos: from}, to, ignore)
}

// CastShape is like [Session.Cast] for a convex shape that moves without turning.
func (s *Session) CastShape(shape scene.Shape, from Pose, to Vec3, ignore ...string) (Hit, error) {
	return s.cast(&shape, from, to, ignore)
}

func (s *Session) cast(shape *scene.Shape, from Pose, to Vec3, ignore []string) (Hit, error) {
	if err := s.open(); err != nil {
		return Hit{}, err
	}
	hit, err := s.index.Cast(shape, from, to, s.existing(ignore))
	if hit.Object == nil {
		return Hit{}, err
	}
	o := s.handle(hit.Object)
	return Hit{o, hit.Pos, hit.Normal, hit.Share, o.ShownTime()}, nil
}

// Overlaps returns the solid objects that a convex shape touches, as this peer shows them.
func (s *Session) Overlaps(shape scene.Shape, at Pose, ignore ...string) (objects []*Object, err error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	found, err := s.index.Overlaps(&shape, at, s.existing(ignore))
	for _, o := range found {
		objects = append(objects, s.handle(o))
	}
	return objects, err
}

func (s *Session) existing(names []string) (objects []*world.Object) {
	for _, name := range names {
		if o := s.world.ByName(name); o != nil {
			objects = append(objects, o)
		}
	}
	return objects
}

// WasAt checks another peer's [Hit] on an object that this one holds or keeps: it
// reports whether any part of it was within some metres of a point, at a time in the last 2 s.
func (s *Session) WasAt(name string, pos Vec3, at time.Duration, within float64) (bool, error) {
	o, err := s.findOwned(name)
	if err != nil {
		return false, err
	}
	return s.index.WasAt(o, pos, at, within)
}
