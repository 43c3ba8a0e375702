package world

import (
	"slices"
	"time"

	"github.com/baton/baton/scene"
)

// Joint is one of an object's joints, from its description or made in play.
type Joint struct {
	scene.Joint
	ID string
	// Born is the latest birth time that its target can have. A later bearer has only inherited the name.
	Born time.Duration
	// Source is the register's value that it came from, if any.
	Source string
}

// Reaches reports whether an object is the joint's target.
func (j *Joint) Reaches(to *Object) bool { return j.To == to.Name() && to.Birth.Time <= j.Born }

// JointIndex returns the place in Joints of the one with an ID, or −1.
func (o *Object) JointIndex(id string) int {
	return slices.IndexFunc(o.Joints, func(j Joint) bool { return j.ID == id })
}

// PresentBody returns the object's description with the joints that it has now.
func (o *Object) PresentBody() scene.Body {
	body := o.Body
	body.Joints = nil
	for _, joint := range o.Joints {
		body.Joints = append(body.Joints, joint.Joint)
	}
	return body
}

// SetJoints replaces the joints that an object lists.
func (w *World) SetJoints(o *Object, joints []Joint) {
	for _, joint := range o.Joints {
		w.jointsTo[joint.To] = without(w.jointsTo[joint.To], o)
		if len(w.jointsTo[joint.To]) == 0 {
			delete(w.jointsTo, joint.To)
		}
	}
	for _, other := range o.Joined {
		other.Joined = without(other.Joined, o)
		w.MarkUntended(other)
	}
	o.Joints, o.Joined = joints, nil
	if o.Gone {
		return
	}
	for _, joint := range joints {
		w.jointsTo[joint.To] = append(w.jointsTo[joint.To], o)
		w.connect(o, w.byName[joint.To])
	}
	for _, other := range w.jointsTo[o.Name()] {
		w.connect(other, o)
	}
}

// connect notes a joint from a to b, if there is one.
func (w *World) connect(a, b *Object) {
	if b != nil && a != b && !slices.Contains(a.Joined, b) && slices.ContainsFunc(a.Joints, func(j Joint) bool { return j.Reaches(b) }) {
		a.Joined, b.Joined = append(a.Joined, b), append(b.Joined, a)
		w.MarkUntended(a)
		w.MarkUntended(b)
	}
}

// Group returns the object, and then all that moves with it through joints.
func (o *Object) Group() []*Object {
	group := []*Object{o}
	if len(o.Joined) == 0 {
		return group
	}
	seen := map[*Object]bool{o: true}
	for next := 0; next != len(group); next++ {
		for _, other := range group[next].Joined {
			if !other.Static && !seen[other] {
				group, seen[other] = append(group, other), true
			}
		}
	}
	return group
}

// FindInGroup returns the first member of the object's group that a test holds for, or nil.
func (o *Object) FindInGroup(holds func(*Object) bool) *Object {
	if holds(o) {
		return o
	}
	if len(o.Joined) > 0 {
		for _, member := range o.Group()[1:] {
			if holds(member) {
				return member
			}
		}
	}
	return nil
}
