package arena

import (
	"iter"
	"maps"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/jitter"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

// Object is a body at the latest tick.
type Object struct {
	// Body is what it was made from, and must not be changed. Its Name is the object's.
	Body *scene.Body
	// ID is its handle in Arena.World.
	ID physics.BodyID
	// Owner is its driver if it is Held, and otherwise whoever last drove or
	// spawned it and is still in the room.
	Owner        string
	Held, Asleep bool
	// Motion is exact, and jumps when a prediction is corrected.
	Motion geom.Motion
	// Shown is the pose to draw. It lies between the last two ticks, and moves
	// smoothly through a correction.
	Shown geom.Pose
	// Grounded says that it is a character, and stands on something.
	Grounded bool
}

// Objects yields every object, static ones too, oldest first. The fraction is
// Session.Fraction: 0 shows the tick before the latest, and 1 the latest.
func (a *Arena) Objects(fraction float64) iter.Seq[Object] {
	return func(yield func(Object) bool) {
		for i := range a.cast.members {
			if !yield(a.object(&a.cast.members[i], fraction)) {
				return
			}
		}
	}
}

// Object returns one of the Objects, or false if there is none of that name.
func (a *Arena) Object(name string, fraction float64) (Object, bool) {
	if m := a.cast.find(name); m != nil {
		return a.object(m, fraction), true
	}
	return Object{}, false
}

func (a *Arena) object(m *member, fraction float64) Object {
	a.view.correcting = false // the world has been seen as it is, so going on from here is no jump
	motion, asleep := a.motion(m)
	shown := motion.Pose()
	if l := a.view.looks[m.body.Name]; l != nil && l.digest == m.digest {
		if l.previousTick == a.tick-1 {
			shown = geom.Pose{Pos: l.previous.Pos.Lerp(shown.Pos, fraction), Rot: l.previous.Rot.Slerp(shown.Rot, fraction)}
		}
		behind := time.Duration((1 - fraction) * float64(time.Second) / float64(a.tickRate))
		shown = l.offset.Apply(a.Time()-behind, shown)
	}
	o := Object{Body: &m.body, ID: m.id, Owner: m.owner, Held: m.held, Asleep: asleep, Motion: motion, Shown: shown}
	if m.body.Character != nil {
		stance, _ := a.world.Character(m.id)
		o.Grounded = stance.Grounded()
	}
	return o
}

func (a *Arena) motion(m *member) (motion geom.Motion, asleep bool) {
	s, _ := a.world.State(m.id)
	return geom.Motion{Pos: s.Position.Floats(), Rot: s.Rotation.Floats(), Vel: s.Velocity.Floats(), Spin: s.Spin.Floats()}, s.Asleep
}

// view is what drawing needs beyond the world. It is never saved or hashed.
type view struct {
	// looks go by name, since a rollback may give an object another handle.
	looks map[string]*look
	// While correcting, the world has gone back and is running up to tick again.
	correcting bool
	tick       int
}

type look struct {
	digest       uint64 // of its definition
	previous     geom.Pose
	previousTick int
	// before is its motion at view.tick as first simulated, if beforeTick is that.
	before     geom.Motion
	beforeTick int
	offset     jitter.Offset
}

// moving yields the objects that are not static, and their looks.
func (a *Arena) moving(yield func(geom.Motion, *look) bool) {
	if a.view.looks == nil {
		a.view.looks = map[string]*look{}
	}
	for i := range a.cast.members {
		m := &a.cast.members[i]
		if m.body.Static() {
			continue
		}
		l := a.view.looks[m.body.Name]
		if l == nil || l.digest != m.digest {
			l = &look{digest: m.digest, previousTick: -2, beforeTick: -1}
			a.view.looks[m.body.Name] = l
		}
		if motion, _ := a.motion(m); !yield(motion, l) {
			return
		}
	}
}

func (a *Arena) beforeStep() {
	if a.view.correcting && a.tick+1 < a.view.tick {
		return // nobody will see this tick
	}
	for motion, l := range a.moving {
		l.previous, l.previousTick = motion.Pose(), a.tick
	}
	if len(a.view.looks) > 2*len(a.cast.members) {
		maps.DeleteFunc(a.view.looks, func(_ string, l *look) bool { return l.previousTick != a.tick })
	}
}

func (a *Arena) beforeRestore() {
	if a.view.correcting {
		return
	}
	a.view.correcting, a.view.tick = true, a.tick
	for motion, l := range a.moving {
		l.before, l.beforeTick = motion, a.tick
	}
}

// afterChange hides a correction once the world is back at the tick that it left.
func (a *Arena) afterChange() {
	if !a.view.correcting || a.tick < a.view.tick {
		return
	}
	a.view.correcting = false
	for motion, l := range a.moving {
		switch {
		case l.beforeTick != a.tick || a.tick == 0:
			l.offset.Clear()
		case l.before != motion:
			l.offset.Absorb(a.Time(), l.before, motion)
		}
	}
}
