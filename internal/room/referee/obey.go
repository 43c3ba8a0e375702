package referee

import (
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/audit"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
)

// An honest peer stays within the rules, whatever other peers do to its objects.
// That is what makes a breach its owner's own fault.

const (
	// remotePushEvery is the least time between pushes for other peers. An audit bears one kick.
	remotePushEvery = time.Second
	// recentOwner is how long after parting with an object a peer still answers for where it is.
	recentOwner = 2 * time.Second
	// jostledFor is how long an object counts as jostled. It outlasts any stretch that is judged.
	jostledFor = maxStretch + 100*time.Millisecond
	// newFor is how long other peers may be without an object that arrived here.
	newFor = 5 * time.Second
)

// lastPlace is where this peer last had an object, even under a claim that it has withdrawn, since others may have seen that.
type lastPlace struct {
	pos   geom.Vec3
	at    time.Duration
	until clock.Uptime
}

// NoteJostling marks the owned objects that another peer's have touched or pulled
// in a tick, directly or not. That peer may have shown its object there to nobody else.
func (r *Referee) NoteJostling() {
	if !r.rules().JudgesForces() {
		return
	}
	now := r.clock.Time()
	unproven := func(o *world.Object) bool {
		arrivedAt, unpublished := r.objects.Of(o).arrivedAt, r.clock.Before(o.GuessUntil)
		return unpublished || arrivedAt != 0 && o.Birth.Spawner != r.roster.Self && r.clock.Since(arrivedAt) < newFor
	}
	jostle := func(o, by *world.Object) {
		if !by.Mine || unproven(by) {
			r.jostle(o, now+jostledFor)
		} else {
			r.jostle(o, r.objects.Of(by).jostledUntil)
		}
	}
	for _, pair := range r.sim.Contacts() {
		jostle(pair[0], pair[1])
		jostle(pair[1], pair[0])
	}
	for _, o := range r.sim.Active() {
		if o.State.Asleep {
			continue
		}
		for _, other := range o.Joined {
			if !other.Static || unproven(other) {
				jostle(o, other)
			}
		}
		o.Jostled = now < r.objects.Of(o).jostledUntil
	}
}

func (r *Referee) jostle(o *world.Object, until time.Duration) {
	if e := r.objects.Of(o); o.Mine {
		e.jostledUntil = max(e.jostledUntil, until)
	}
}

// noteNewStatic marks the owned objects that a static body from another peer may
// have appeared in, and so throw out.
func (r *Referee) noteNewStatic(static *world.Object) {
	if !r.rules().JudgesForces() {
		return
	}
	near, _ := r.objectsNear(static, static.State.Pos, static.Reach, r.clock.Time())
	for _, o := range near {
		r.jostle(o, r.clock.Time()+UnsettledFor)
	}
}

// rectify corrects the state that a takeover starts from, if the object got
// there by breaking the rules.
func (r *Referee) rectify(o *world.Object) {
	e := r.objects.Of(o)
	if t := e.trail; t != nil && r.clock.Before(t.taintedUntil) {
		o.State = world.State{Motion: geom.Motion{Pos: t.lawful.Pos, Rot: t.lawful.Rot}}
		o.Teleports++
	}
	e.trail = nil
	r.keepToSpeed(o)
}

// TakeHandoff takes the last owner's word for where an owned object is, as far as the rules allow.
func (r *Referee) TakeHandoff(p *presence.Peer, o *world.Object, state packet.Stamped) {
	if resumed := r.replicas.TakeHandoff(p, o, state); resumed && r.rules().MaxSpeed != 0 {
		r.keepToSpeed(o)
		r.sim.SetMotion(o, o.State.Motion)
	}
}

// keepToSpeed brings a state from another owner within the speed limit.
func (r *Referee) keepToSpeed(o *world.Object) {
	limit := r.rules().MaxSpeed
	if limit == 0 {
		return
	}
	o.State.Vel = audit.Capped(o.State.Vel, limit)
	// Hosts that missed the other owner would see one unbroken path, and blame this peer for it.
	if left := r.objects.Of(o).left; left != nil && r.clock.Before(left.until) {
		away := max(r.clock.Time()-left.at, 0)
		o.State.Pos = left.pos.Add(audit.Capped(o.State.Pos.Sub(left.pos), limit*away.Seconds()))
	}
}

// TakePush applies another peer's impulse to an object of this one's, as far as the rules allow.
func (r *Referee) TakePush(push packet.Push) {
	o := r.world.ByID(push.Object)
	if o == nil || !o.Mine || !ownership.OpenToPush(o) {
		return
	}
	e, mass := r.objects.Of(o), o.Body.Mass
	cost, perSecond, burst := 0.0, 1.0, 1.0
	if limit := r.rules().MaxAcceleration; limit != 0 && !o.Loose() {
		// All other peers together get half of what the object's owner may use.
		perSecond, burst = limit/2, limit/2*gainWindow.Seconds()/2
		push.Impulse = audit.Capped(push.Impulse, mass*burst)
		cost = push.Impulse.Len() / mass
	}
	allowed := r.spend(&e.remoteGain, cost/burst, perSecond/burst, 1)
	if allowed && r.rules().Audit {
		allowed = r.spend(&e.remotePushes, 1, 1/remotePushEvery.Seconds(), 1)
		push.Ticks = 1
	}
	if allowed {
		r.replicas.TakePush(o, push)
	}
}

// carried reports whether an object is attached to another, or was a moment ago. It then answers only for its speed.
func (r *Referee) carried(o *world.Object) bool {
	return o.CarriedAt != 0 && r.clock.Since(o.CarriedAt) < UnsettledFor
}
