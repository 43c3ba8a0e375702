package baton

import (
	"time"

	"github.com/baton/baton/internal/room/display"
	"github.com/baton/baton/internal/room/world"
)

// State is what changes about an object.
type State struct {
	Motion
	Asleep bool
	// Word and Data are the game's own: 16 bits, and up to 256 bytes.
	Word uint16
	Data []byte
}

// Controls are a vehicle's inputs.
type Controls struct {
	Throttle float64 // −1 to 1
	Steer    float64 // −1 to 1, positive left
	Brake    float64 // 0 to 1
}

// Object is one body in the room. After it is despawned, it keeps its last values.
type Object struct {
	session *Session
	object  *world.Object
	path    *display.Path
}

// handle returns the one Object that stands for an object, or nil for nil.
func (s *Session) handle(o *world.Object) *Object {
	if o == nil {
		return nil
	}
	h := s.handles.Of(o)
	if h.object == nil {
		*h = Object{session: s, object: o, path: s.display.Path(o)}
	}
	return h
}

// Name returns the object's name, which is unique in the room.
func (o *Object) Name() string { return o.object.Name() }

// Body returns the description that the object was made from. Do not change
// what it points to.
func (o *Object) Body() Body { return o.object.Body }

// Static reports whether the object never moves. It then has no owner.
func (o *Object) Static() bool { return o.object.Static }

// Owner returns the name of the peer that simulates the object. It is empty for
// a static one, and for a moment if this peer has not met the owner.
func (o *Object) Owner() string { return o.session.roster.NameOf(o.object.Claim.Owner) }

// Mine reports whether this peer simulates the object.
func (o *Object) Mine() bool { return o.object.Mine }

// Simulated reports whether this peer's engine moves the object: it is this peer's,
// or another's that is about to meet one of this peer's.
func (o *Object) Simulated() bool { return o.object.Mine || o.session.replicas.Simulates(o.object) }

// Held reports whether its owner is driving the object or has grabbed it.
func (o *Object) Held() bool { return o.object.Held() }

// InInterest reports whether the object's state is kept up to date here.
func (o *Object) InInterest() bool { return o.session.interest.Covers(o.object) }

// Controls returns what its driver last set.
func (o *Object) Controls() Controls { return Controls(o.object.Controls) }

// State returns the logic state at [Session.Time], which is what physics
// collides with: exact on the owner, and predicted everywhere else.
func (o *Object) State() State {
	return State{Motion: o.object.State.Motion, Asleep: o.object.State.Asleep, Word: o.object.Word, Data: bytesOf(o.object.Data)}
}

// bytesOf returns nil for no data.
func bytesOf(data string) []byte { return append([]byte(nil), data...) }

// Shown returns the pose to draw in this frame. It jumps only when the owner
// teleported the object, when the object comes back into sight, or for a
// correction of over 8 m.
func (o *Object) Shown() Pose {
	pose, _ := o.ShownAt(o.session.clock.Frame())
	return pose
}

// ShownTime returns the moment on the room clock that Shown depicts. It
// goes back only when an object changes owner at rest.
func (o *Object) ShownTime() time.Duration {
	_, moment := o.ShownAt(o.session.clock.Frame())
	return moment
}

// ShownAt returns the pose to draw at a time on the room clock, which should be
// within a frame of [Session.FrameTime], and the moment that it depicts.
func (o *Object) ShownAt(t time.Duration) (Pose, time.Duration) {
	if o.object.Static {
		return o.object.State.Pose(), t
	}
	return o.session.display.Shown(o.path, t)
}
