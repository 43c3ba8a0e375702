package binding

import (
	"fmt"
	"strings"

	"github.com/baton/baton"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

// ID is an object's place in [Room.Poses]. IDs are small and start at zero. One
// stands until the Update after the one that reports its despawn, and is then used again.
type ID int32

// NoID stands for no object.
const NoID ID = -1

// PoseSize is the numbers in a pose: x, y, z, and the rotation's x, y, z, w.
const PoseSize = 7

// objects gives out the IDs.
type objects struct {
	byID []*baton.Object // nil where the ID is free
	// A name has several IDs while a despawn is yet to be reported.
	byName        map[string][]ID
	retired, free []ID
	poses         []float32
	placed        []bool // the object is static, and its pose is written
	inInterest    []bool
}

// find returns an object's ID, or NoID if it has none or its despawn was reported.
func (t *objects) find(o *baton.Object) ID {
	for _, id := range t.byName[o.Name()] {
		if t.byID[id] == o {
			return id
		}
	}
	return NoID
}

func (t *objects) add(o *baton.Object) ID {
	if len(t.free) == 0 {
		t.free = append(t.free, ID(len(t.byID)))
		t.byID, t.placed, t.inInterest = append(t.byID, nil), append(t.placed, false), append(t.inInterest, false)
		t.poses = append(t.poses, make([]float32, PoseSize)...)
	}
	id := t.free[len(t.free)-1]
	t.free = t.free[:len(t.free)-1]
	t.byID[id], t.placed[id], t.byName[o.Name()] = o, false, append(t.byName[o.Name()], id)
	return id
}

// gone returns the oldest object of a name whose despawn is yet to be reported.
func (t *objects) gone(name string, present *baton.Object) ID {
	if ids := t.byName[name]; len(ids) > 0 && t.byID[ids[0]] != present {
		return ids[0]
	}
	return NoID
}

// retire notes that the despawn of what gone returns is reported.
func (t *objects) retire(name string) {
	ids := t.byName[name]
	t.retired, t.byName[name] = append(t.retired, ids[0]), ids[1:]
	if len(ids) == 1 {
		delete(t.byName, name)
	}
}

// recycle frees the IDs whose despawns the game has had a frame to see.
func (t *objects) recycle() {
	for _, id := range t.retired {
		t.byID[id] = nil
		clear(t.poses[id*PoseSize:][:PoseSize])
	}
	t.free, t.retired = append(t.free, t.retired...), t.retired[:0]
}

// ID returns an object's ID, or [NoID] for nil and for one that is gone.
func (r *Room) ID(o *baton.Object) ID {
	if o == nil {
		return NoID
	}
	id := r.objects.find(o)
	if id == NoID && r.session.Object(o.Name()) == o {
		id = r.objects.add(o)
	}
	return id
}

// Object returns the object that has an ID, or nil.
func (r *Room) Object(id ID) *baton.Object {
	if id < 0 || int(id) >= len(r.objects.byID) {
		return nil
	}
	return r.objects.byID[id]
}

// IDs returns one more than the highest ID that has been used.
func (r *Room) IDs() int { return len(r.objects.byID) }

// Poses returns the poses to draw, [PoseSize] numbers for each ID, and zeros for
// a free one. The slice is valid until the next call on the room.
func (r *Room) Poses() []float32 {
	t := &r.objects
	for id, o := range t.byID {
		if o == nil || t.placed[id] {
			continue
		}
		pose, to := o.Shown(), (*[PoseSize]float32)(t.poses[id*PoseSize:])
		to[0], to[1], to[2] = float32(pose.Pos[0]), float32(pose.Pos[1]), float32(pose.Pos[2])
		to[3], to[4], to[5], to[6] = float32(pose.Rot[0]), float32(pose.Rot[1]), float32(pose.Rot[2]), float32(pose.Rot[3])
		t.placed[id], t.inInterest[id] = o.Static(), o.InInterest()
	}
	return t.poses
}

// InInterest says for each ID whether the pose that Poses last gave is kept up to date.
func (r *Room) InInterest() []bool { return r.objects.inInterest }

// Spawn is the session's, but returns the ID. A body without a name gets the peer's and a number.
func (r *Room) Spawn(body scene.Body) (ID, error) {
	id := NoID
	err := r.Act(func(s *baton.Session) error {
		for body.Name == "" {
			r.unnamed++
			name := fmt.Sprintf("%s-%d", strings.ToValidUTF8(s.Name()[:min(len(s.Name()), 48)], ""), r.unnamed)
			if s.Object(name) == nil {
				body.Name = name
			}
		}
		err := s.Spawn(body)
		if err == nil {
			id = r.ID(s.Object(body.Name))
		}
		return err
	})
	return id, err
}

// Wheel is one of a vehicle's wheels, for drawing.
type Wheel struct {
	baton.Pose // in the vehicle's frame; the axle is the x axis
	Radius     float64
	Slip       float64 // m/s at which it slides to its left
	Grounded   bool
}

// Wheels returns front left, front right, rear left and rear right, or false
// unless the object is a vehicle of the built-in engine.
func (r *Room) Wheels(o *baton.Object) (wheels [4]Wheel, ok bool) {
	world := r.session.Physics()
	if world == nil || r.session.Object(o.Name()) != o {
		return wheels, false
	}
	from, ok := world.Wheels(o.PhysicsID())
	for i, w := range from {
		wheels[i] = Wheel{baton.Pose{Pos: w.Position.Floats(), Rot: w.Rotation.Floats()}, w.Radius.Float(), w.Slip.Float(), w.Ground != physics.BodyID{}}
	}
	return wheels, ok
}
