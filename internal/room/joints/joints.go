// Package joints makes, changes and removes joints in play. Each is a register of
// the object that lists it, so any peer may write it and late joiners get it.
package joints

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/sim"
	"github.com/baton/baton/internal/room/values"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

const (
	prefix = "joint:"
	// removed is the value that hides a joint of the object's description.
	removed = "-"
	maxID   = 64
)

// Joints keeps the world's joints in line with the registers.
type Joints struct {
	world  *world.World
	values *values.Store
	owners *ownership.Ownership
	sim    *sim.Sim
	events *event.Queue
}

// New returns Joints over a store.
func New(w *world.World, store *values.Store, owners *ownership.Ownership, s *sim.Sim, events *event.Queue) *Joints {
	return &Joints{world: w, values: store, owners: owners, sim: s, events: events}
}

// content is a register's value.
type content struct {
	Body scene.Body // a stand-in that has only the joint, for its spelling and its checks
	// Born is the birth time of the joint's target, which tells it from later bearers of its name.
	Born time.Duration
}

// Set makes a joint, or replaces the one with the same ID.
func (j *Joints) Set(o *world.Object, id string, joint scene.Joint) error {
	to := j.world.ByName(joint.To)
	if to == nil {
		return fmt.Errorf("%q has a joint to %q, which is %w", o.Name(), joint.To, check.ErrUnknown)
	}
	if to == o || o.Static && to.Static {
		return fmt.Errorf("%q is %w: a joint needs two bodies, and one that moves", to.Name(), check.ErrUnsuitable)
	}
	if err := cmp.Or(check.Within("the length of the ID", len(id), 1, maxID), j.owners.MayJoin(o), j.owners.MayJoin(to)); err != nil {
		return err
	}
	if o.JointIndex(id) < 0 && len(o.Joints) == scene.MaxJoints {
		return fmt.Errorf("the number of joints on %q is %w: the most is %d", o.Name(), check.ErrRange, scene.MaxJoints)
	}
	body := scene.Point(o.Name())
	body.Joints = []scene.Joint{joint}
	value, err := json.Marshal(content{body, to.Birth.Time})
	if wrapped, ok := errors.AsType[*json.MarshalerError](err); ok {
		return wrapped.Err
	}
	return j.write(o, id, string(value))
}

// Remove removes a joint.
func (j *Joints) Remove(o *world.Object, id string) error {
	if o.JointIndex(id) < 0 {
		return fmt.Errorf("joint %q of %q is %w", id, o.Name(), check.ErrUnknown)
	}
	if err := j.owners.MayJoin(o); err != nil {
		return err
	}
	return j.write(o, id, absence(o, id))
}

// absence returns the value for a joint that is gone. Only one of the description needs to be remembered.
func absence(o *world.Object, id string) string {
	if n, err := strconv.Atoi(id); err == nil && n >= 0 && n < len(o.Body.Joints) {
		return removed
	}
	return ""
}

func (j *Joints) write(o *world.Object, id, value string) error {
	if err := j.values.Set(o, prefix+id, value); err != nil {
		return err
	}
	j.Take(j.values.Get(o, prefix+id))
	return nil
}

// NoteBreaks removes the joints that the last step broke, if this peer simulates
// the object that lists them. Those of others hold until their owners say so.
func (j *Joints) NoteBreaks() {
	for _, broken := range j.sim.Broken() {
		_ = j.write(broken.Object, broken.ID, absence(broken.Object, broken.ID)) // if the store is full, it holds
	}
}

// Take follows a change of a register.
func (j *Joints) Take(c values.Change) {
	o := c.Object
	id, ours := strings.CutPrefix(c.Name, prefix)
	if !ours || !ownership.OpenToPush(o) && c.Author != o.Claim.Owner && !o.LockedTo(c.Author) {
		return
	}
	var now content
	valid := json.Unmarshal([]byte(c.Value), &now) == nil && len(now.Body.Joints) == 1
	joints, i := slices.Clone(o.Joints), o.JointIndex(id)
	switch {
	case valid && i >= 0 && joints[i].Source != c.Value:
		joints[i] = world.Joint{Joint: now.Body.Joints[0], ID: id, Born: now.Born, Source: c.Value}
	case valid && i < 0 && len(joints) < 2*scene.MaxJoints: // two peers may have added at once
		joints = append(joints, world.Joint{Joint: now.Body.Joints[0], ID: id, Born: now.Born, Source: c.Value})
	case !valid && i >= 0:
		joints = slices.Delete(joints, i, i+1)
		j.events.Add(event.Event{Kind: event.JointRemoved, Object: o.Name(), Key: id})
	default:
		return
	}
	j.world.SetJoints(o, joints)
	j.sim.Rejoin(o)
}
