// Package lifecycle adds objects to the room and removes them, at the game's word
// or at another peer's, in every part that has to know.
package lifecycle

import (
	"cmp"
	"fmt"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/display"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/referee"
	"github.com/baton/baton/internal/room/sim"
	"github.com/baton/baton/internal/room/spread"
	"github.com/baton/baton/internal/room/stream"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

// Lifecycle creates and removes objects.
type Lifecycle struct {
	clock   *clock.Clock
	world   *world.World
	roster  *presence.Roster
	owners  *ownership.Ownership
	display *display.Display
	sim     *sim.Sim
	streams *stream.Streams
	spread  *spread.Spread
	referee *referee.Referee
	events  *event.Queue

	early   earlyClaims
	waiting []batch // that a newcomer has yet to add
}

// New returns a Lifecycle over the parts that hold objects.
func New(c *clock.Clock, w *world.World, roster *presence.Roster, owners *ownership.Ownership, d *display.Display, s *sim.Sim,
	streams *stream.Streams, out *spread.Spread, ref *referee.Referee, events *event.Queue,
) *Lifecycle {
	return &Lifecycle{
		clock: c, world: w, roster: roster, owners: owners, display: d, sim: s,
		streams: streams, spread: out, referee: ref, events: events,
	}
}

// Spawn adds an object that is born now, and tells the room.
func (l *Lifecycle) Spawn(body scene.Body) error {
	if body.Name == "" {
		return fmt.Errorf("%w: a spawned body needs a name", check.ErrUnsuitable)
	}
	if l.world.ByName(body.Name) != nil {
		return fmt.Errorf("cannot spawn %q: %w", body.Name, check.ErrNameTaken)
	}
	if body.Parent != "" && l.world.ByName(body.Parent) == nil {
		return fmt.Errorf("the parent of %q, %q, is %w", body.Name, body.Parent, check.ErrUnknown)
	}
	for _, joint := range body.Joints {
		if l.world.ByName(joint.To) == nil {
			return fmt.Errorf("%q has a joint to %q, which is %w", body.Name, joint.To, check.ErrUnknown)
		}
	}
	description, err := world.Describe(body)
	if err != nil {
		return err
	}
	o, err := l.create(body, description, packet.Birth{Time: l.world.NextBirth(l.clock.Time()), Spawner: l.roster.Self, Seal: packet.SealOf(description)})
	if err != nil {
		if o != nil {
			l.discard(o)
		}
		return err
	}
	l.referee.NoteSpawn(o, nil)
	l.events.Add(event.Event{Kind: event.Spawned, Object: o.Name()})
	l.introduce(o)
	return nil
}

// LoadScene adds those of a scene's bodies that the room has never had.
func (l *Lifecycle) LoadScene(bodies []scene.Body) {
	shared := map[string]string{} // one copy of each description
	for _, body := range bodies {
		if l.world.ByName(body.Name) != nil || l.world.Despawned(packet.Birth{}.ID(body.Name)) {
			continue
		}
		description, _ := world.Describe(body) // the scene was checked on joining
		description = cmp.Or(shared[description], description)
		shared[description] = description
		o, err := l.create(body, description, packet.Birth{})
		if o != nil {
			l.introduce(o)
		}
		if err != nil {
			l.events.Add(event.Event{Kind: event.Problem, Object: body.Name, Err: err})
		}
	}
}

// create adds an unclaimed object whose name is free. If the engine refuses the
// body, the object is returned too, and exists without one.
func (l *Lifecycle) create(body scene.Body, description string, birth packet.Birth) (*world.Object, error) {
	o, err := l.world.Insert(body, birth)
	if err != nil {
		return nil, err
	}
	o.Description = description
	l.owners.Add(o)
	if err := l.sim.Add(o); err != nil {
		return o, fmt.Errorf("the engine refuses %q: %w", body.Name, err)
	}
	return o, nil
}

// introduce claims an object that was made here, and tells the room of it.
func (l *Lifecycle) introduce(o *world.Object) {
	if !o.Static {
		l.display.AddOwn(o)
		l.owners.ClaimNew(o)
	}
	l.spread.AnnounceObject(o)
}

// Despawn removes an object for good, and tells everybody.
func (l *Lifecycle) Despawn(o *world.Object) {
	l.TakeDespawn(o.ID)
	l.spread.AnnounceDespawn(o)
}

// TakeDespawns removes the objects that a peer has despawned. If it owned one, it has the last word on its data.
func (l *Lifecycle) TakeDespawns(p *presence.Peer, despawns packet.Despawns) {
	for _, last := range despawns.Objects {
		if o := l.world.ByID(last.Object); o != nil && o.Claim.Owner == p.ID {
			o.Word, o.Data = last.Word, last.Data
		}
		l.TakeDespawn(last.Object)
	}
}

// TakeDespawn removes an object for good, even one that has not arrived yet.
func (l *Lifecycle) TakeDespawn(id authority.ObjectID) {
	l.world.AddTombstone(id)
	if o := l.world.ByID(id); o != nil {
		l.referee.NoteDespawn(o)
		l.Drop(o)
	}
}

// Drop removes an object here. Unless it has a tombstone, other peers can bring it back.
func (l *Lifecycle) Drop(o *world.Object) {
	l.discard(o)
	l.events.Add(event.Event{Kind: event.Despawned, Object: o.Name()})
}

// discard removes an object without telling anybody.
func (l *Lifecycle) discard(o *world.Object) {
	l.sim.Engine().Remove(o)
	l.owners.Remove(o)
	l.streams.Remove(o)
	l.world.Delete(o)
}

// Clear empties the world of a peer that is not ready yet.
func (l *Lifecycle) Clear() {
	for o := range l.world.All {
		l.discard(o)
	}
	l.world.Reset()
	l.early, l.waiting = earlyClaims{}, nil
}

// TakeTombstones removes the objects that a peer knows to be gone.
func (l *Lifecycle) TakeTombstones(ids []authority.ObjectID) {
	for _, id := range ids {
		l.TakeDespawn(id)
	}
}
