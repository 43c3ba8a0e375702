package replica

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/world"
)

// A contested object has one owner and many efforts. The other players' pushes go
// to the owner and are summed there, and each pusher predicts its own.

const (
	// pushEvery is the least time between messages about one object. The pushes in between are summed.
	pushEvery = 30 * time.Millisecond
	// maxTwist is the largest angular impulse, in N·m·s.
	maxTwist = 1e9
	// raceLength is how soon after taking an object a peer may learn that another was first.
	raceLength = time.Second
)

// pushes are the impulses on an object that are on their way.
type pushes struct {
	// outgoing is for the object's owner, who last got some at sentAt.
	outgoing packet.Push
	sentAt   clock.Uptime
	// incoming came from other peers, and is applied over its Ticks.
	incoming packet.Push
	listed   bool
}

// Push gives an object an impulse and an angular impulse. It takes the object as
// a touch would, or else sends them to its owner.
func (r *Replicas) Push(o *world.Object, impulse, twist geom.Vec3) error {
	if err := r.checkPush(o, impulse, twist); err != nil {
		return err
	}
	if r.owners.PushTakes(o) {
		r.owners.Touch(o)
		r.applyPush(o, impulse, twist)
		r.sim.NoteEffort(o, impulse.Scale(1/o.Body.Mass))
		return nil
	}
	owner := r.roster.Member(o.Claim.Owner)
	if owner == nil || owner.Congested() {
		return fmt.Errorf("%w: the owner of %q cannot be reached at present", check.ErrBusy, o.Name())
	}
	rec, now := r.objects.Of(o), r.clock.Time()
	first := r.clock.Since(rec.sentAt) > linger && !rec.listed
	r.queuePush(o, impulse, twist)
	r.need(o, now, now, maxContests)
	if c := rec.contest; c != nil {
		if first {
			// Until then, its snapshots are from before this push.
			c.comparedAt = r.clock.TickAt(now + owner.Link.Stats().RTT/2 + pushEvery)
		}
		o.State, c.movedAt = world.State{Motion: r.sim.Pushed(o, impulse, twist)}, now
		r.sim.Engine().Place(o)
	}
	return nil
}

func (r *Replicas) checkPush(o *world.Object, impulse, twist geom.Vec3) error {
	if err := cmp.Or(r.owners.MayPush(o), check.Within("the angular impulse", twist.Len(), 0, maxTwist)); err != nil {
		return err
	}
	return check.Motion(r.sim.Pushed(o, impulse, twist))
}

// applyPush pushes an owned object, so that a handoff does not undo it.
func (r *Replicas) applyPush(o *world.Object, impulse, twist geom.Vec3) {
	if motion := r.sim.Pushed(o, impulse, twist); check.Motion(motion) == nil {
		rec := r.objects.Of(o)
		rec.kick = rec.kick.Add(motion.Vel.Sub(o.State.Vel))
		r.sim.SetMotion(o, motion)
	}
}

func (r *Replicas) queuePush(o *world.Object, impulse, twist geom.Vec3) {
	out := &r.listPushes(o).outgoing
	out.Object, out.Impulse, out.Twist = o.ID, out.Impulse.Add(impulse), out.Twist.Add(twist)
}

func (r *Replicas) listPushes(o *world.Object) *pushes {
	p := &r.objects.Of(o).pushes
	if !p.listed {
		p.listed, r.pushed = true, append(r.pushed, o)
	}
	return p
}

// TakePush takes another peer's push on an owned object.
func (r *Replicas) TakePush(o *world.Object, push packet.Push) {
	if o.Body.Kinematic || o.Parent != nil || push.Twist.Len() > maxTwist {
		return
	}
	r.owners.Touch(o)
	in := &r.listPushes(o).incoming
	in.Impulse, in.Twist, in.Ticks = in.Impulse.Add(push.Impulse), in.Twist.Add(push.Twist), max(in.Ticks, push.Ticks, 1)
}

// exchangePushes sends what this peer has pushed, and applies a tick's share of what others have.
func (r *Replicas) exchangePushes() {
	r.pushed = slices.DeleteFunc(r.pushed, func(o *world.Object) bool {
		p := &r.objects.Of(o).pushes
		in, out := &p.incoming, &p.outgoing
		if out.Object != 0 {
			out.Ticks = min(out.Ticks+1, packet.MaxPushTicks)
		}
		switch owner := r.roster.Member(o.Claim.Owner); {
		case out.Object == 0:
		case o.Mine:
			r.applyPush(o, out.Impulse, out.Twist) // it has come here meanwhile
			*out = packet.Push{}
		case owner == nil || o.Gone:
			*out = packet.Push{}
		case r.clock.Since(p.sentAt) >= pushEvery:
			owner.Tell(*out)
			*out, p.sentAt = packet.Push{}, r.clock.Now()
		}

		if in.Ticks > 0 && o.Mine {
			impulse, twist := in.Impulse.Scale(1/float64(in.Ticks)), in.Twist.Scale(1/float64(in.Ticks))
			r.applyPush(o, impulse, twist)
			*in = packet.Push{Impulse: in.Impulse.Sub(impulse), Twist: in.Twist.Sub(twist), Ticks: in.Ticks - 1}
		} else {
			*in = packet.Push{}
		}
		p.listed = in.Ticks > 0 || out.Object != 0
		return !p.listed
	})
}
