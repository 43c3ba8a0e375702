package referee

import (
	"time"

	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

// A newcomer has the world from one peer. Were that false, it would seem to defy
// physics, and so would everybody else to it. So it takes nobody's word for a
// scene that it has, and peers whose worlds may differ do not vote on each other's physics.

const (
	// agreeWithin is how long comparing digests may take to bring what a newcomer was not given.
	agreeWithin = 10 * time.Second
	// lateScene is how long a scene may take to arrive in a room that had none.
	lateScene = 30 * time.Second
)

// ownScene is what a peer with rules keeps of the scene that it brought.
type ownScene struct {
	setting    packet.Setting
	bodies     map[string]*scene.Body
	sceneUntil clock.Uptime
	// bodySum is the fingerprint of the scene's bodies as this peer has them, once summed.
	bodySum uint64
	summed  bool
}

// KeepScene has this peer's own scene count for more than another's word for it.
func (r *Referee) KeepScene(setting packet.Setting, bodies []scene.Body) {
	r.setting, r.bodies = setting, make(map[string]*scene.Body, len(bodies))
	for i := range bodies {
		r.bodies[bodies[i].Name] = &bodies[i]
	}
}

// ExpectScene notes that a room that had no scene has got one.
func (r *Referee) ExpectScene() { r.sceneUntil = r.clock.In(lateScene) }

// TrueSetting returns this peer's own setting in place of one that names its scene.
func (r *Referee) TrueSetting(told packet.Setting) packet.Setting {
	if r.setting.Scene != 0 && r.setting.Scene == told.Scene {
		return r.setting
	}
	return told
}

// TrueDescription does the same for a body of that scene.
func (r *Referee) TrueDescription(record *packet.Record) string {
	body, rooms := r.bodies[record.Name], r.world.Setting.Scene
	if body == nil || record.Birth != (packet.Birth{}) || rooms != 0 && rooms != r.setting.Scene {
		return record.Body
	}
	description, _ := world.Describe(*body) // it was checked on joining
	return description
}

// Bodies returns a fingerprint of the scene's bodies as they were described to this
// peer. It is zero unless the room judges forces.
func (r *Referee) Bodies() uint64 {
	if !r.summed && r.roster.Ready && r.rules().JudgesForces() {
		r.summed = true
		for o := range r.world.All {
			r.toggleBody(o)
		}
	}
	return r.bodySum
}

// toggleBody adds a body to that fingerprint, or takes it out. A spawned one needs
// no place in it, and a transient one comes and goes at different times on each peer.
func (r *Referee) toggleBody(o *world.Object) {
	if !r.summed || !packet.FromScene(o.ID) || o.Body.Transient {
		return
	}
	if o.Description == "" {
		o.Description, _ = world.Describe(o.Body) // it was checked on joining
	}
	r.bodySum ^= uint64(packet.Birth{Seal: packet.SealOf(o.Description)}.ID(o.Name()))
}

// hasSameScene reports whether a peer says that it has this one's gravity and bodies.
func (r *Referee) hasSameScene(p *presence.Peer) bool {
	return p.Welcome.Setting == r.world.Setting && p.Status.Bodies == r.bodySum
}

// hadTimeToAgree reports whether a peer has had time to get this one's objects. An
// early match soon lapses, since this peer may not have heard from everybody by then.
func (r *Referee) hadTimeToAgree(p *presence.Peer) bool {
	together := r.clock.Room() - max(p.Status.ReadyAt, r.roster.ReadyAt)
	agreedAt := r.peers.Of(p).agreedAt
	return agreedAt != 0 && r.clock.Since(agreedAt) < UnsettledFor/2 || together > agreeWithin
}

// NoteSpawn follows up a new object that a peer introduced, or this one if from is nil.
func (r *Referee) NoteSpawn(o *world.Object, from *presence.Peer) {
	if !r.roster.Ready {
		return
	}
	r.toggleBody(o)
	// Only a spawned object's identity covers its description.
	e := r.objects.Of(o)
	e.arrivedAt, e.hearsay = r.clock.Now(), o.Birth.Spawner == 0 && !r.clock.Before(r.sceneUntil)
	if from == nil || !o.Static {
		return
	}
	for p := range r.auditors {
		if p != from {
			r.spread.SendRecord(p, o)
		}
	}
	r.noteNewStatic(o)
}

// NoteDespawn follows up an object that is about to go for good.
func (r *Referee) NoteDespawn(o *world.Object) {
	r.toggleBody(o)
	for _, other := range o.Joined {
		r.NoteJump(o, other.State.Motion)
	}
	r.NoteJump(o, o.State.Motion)
	if o.Static && r.rules().Audit && r.roster.Ready {
		r.demolishedUntil = r.clock.In(time.Second)
	}
	for p := range r.auditors {
		r.spread.SendDespawn(p, o.ID)
	}
}

// auditors yields the peers who must hear at once that a static body came, or that
// any went. Told to some alone, that would make an owner seem to hover or to pass through a wall.
func (r *Referee) auditors(yield func(*presence.Peer) bool) {
	if !r.rules().Audit || !r.roster.Ready {
		return
	}
	for _, p := range r.roster.Members() {
		if p.Streaming && p.Direct && !yield(p) {
			return
		}
	}
}
