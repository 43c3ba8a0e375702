package sim

import (
	"slices"

	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/physics"
)

// engineJoint is a joint of an object's in the built-in engine.
type engineJoint struct {
	id     physics.JointID
	name   string
	source string // as in [world.Joint]
}

// Rejoin leaves alone the joints that are as they were, so that they stay warm.
func (b *builtin) Rejoin(o *world.Object) {
	body := &b.bodies[o.Slot]
	body.joints = slices.DeleteFunc(body.joints, func(j engineJoint) bool {
		if i := o.JointIndex(j.name); i < 0 || o.Joints[i].Source != j.source {
			_ = b.world.RemoveJoint(j.id) // it may have gone with its other body
		}
		_, stands := b.world.Joint(j.id)
		return !stands
	})
	for _, other := range o.Joined {
		_ = b.join(o, other) // a joint that the engine refuses has no effect
	}
}

// join adds the joints from o to another object that the engine lacks.
func (b *builtin) join(o, to *world.Object) error {
	if max(o.Slot, to.Slot) >= len(b.bodies) || !b.world.Has(b.bodies[o.Slot].id) || !b.world.Has(b.bodies[to.Slot].id) {
		return nil
	}
	body := &b.bodies[o.Slot]
	body.joints = slices.DeleteFunc(body.joints, func(j engineJoint) bool {
		_, stands := b.world.Joint(j.id)
		return !stands
	})
	for i := range o.Joints {
		joint := &o.Joints[i]
		if !joint.Reaches(to) || slices.ContainsFunc(body.joints, func(j engineJoint) bool { return j.name == joint.ID }) {
			continue
		}
		id, err := b.world.AddJoint(joint.Def(body.id, b.bodies[to.Slot].id))
		if err != nil {
			return err
		}
		body.joints = append(body.joints, engineJoint{id, joint.ID, joint.Source})
	}
	return nil
}

// mendJoints returns the joints that the last step broke and that this peer
// decides on, and puts the others back.
func (b *builtin) mendJoints(w *world.World) (broken []BrokenJoint) {
	for _, e := range b.world.Events() {
		if e.Kind != physics.JointBroke || !b.world.Has(e.A) || !b.world.Has(e.B) {
			continue
		}
		o, to := w.At(b.slotOf(e.B)), w.At(b.slotOf(e.A))
		i := slices.IndexFunc(b.bodies[o.Slot].joints, func(j engineJoint) bool { return j.id == e.Joint })
		if i >= 0 && (o.Mine || o.Static && to.Mine) {
			broken = append(broken, BrokenJoint{o, b.bodies[o.Slot].joints[i].name})
		} else {
			b.Rejoin(o)
		}
	}
	return broken
}
