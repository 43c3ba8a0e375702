// Package attach carries objects in the frames of others: a passenger in a seat, a
// plank on a trolley. Each keeps its owner.
//
// An attachment is a register of the child's. Every peer has the same registers,
// and so works out the same parents, and the same winner of each seat.
package attach

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/display"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/ownership"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/sim"
	"github.com/baton/baton/internal/room/values"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/scene"
)

const (
	register = "parent"
	// maxDepth is the longest chain of attachments.
	maxDepth = 8
	// maxOffset is how far from its parent's origin a child may be, in metres.
	maxOffset = 1000
	// NoSeat is the seat of an object that is attached anywhere else.
	NoSeat = -1
)

// Attachments are the objects that are carried, or want to be.
type Attachments struct {
	clock   *clock.Clock
	world   *world.World
	roster  *presence.Roster
	values  *values.Store
	owners  *ownership.Ownership
	display *display.Display
	sim     *sim.Sim
	events  *event.Queue

	// wanted is in order of time, which is the order in which they count.
	wanted  []*attachment
	granted map[*world.Object]*attachment
	seats   map[seat]*world.Object
	carried []*world.Object
}

type attachment struct {
	packet.Attachment
	child, parent *world.Object // the parent is nil until it is here
	time          time.Duration
}

type seat struct {
	vehicle *world.Object
	number  int
}

// New returns Attachments with nothing attached.
func New(c *clock.Clock, w *world.World, roster *presence.Roster, store *values.Store, owners *ownership.Ownership,
	d *display.Display, s *sim.Sim, events *event.Queue,
) *Attachments {
	return &Attachments{
		clock: c, world: w, roster: roster, values: store, owners: owners, display: d, sim: s, events: events,
		granted: map[*world.Object]*attachment{}, seats: map[seat]*world.Object{},
	}
}

// Attach carries an owned object at a pose in another's frame.
func (a *Attachments) Attach(child, parent *world.Object, at geom.Pose, number int) error {
	at.Rot = at.Rot.Normalize()
	want := &attachment{Attachment: packet.Attachment{Parent: parent.ID, Pose: at, Seat: number}, child: child, parent: parent}
	if err := cmp.Or(check.Within("the offset", at.Pos.Len(), 0, maxOffset), a.obstacle(want)); err != nil {
		return err
	}
	if err := a.values.Set(child, register, want.Encode()); err != nil {
		return err
	}
	a.owners.Touch(child)
	a.Take(a.values.Get(child, register))
	a.Resolve()
	return nil
}

// Sit attaches an owned object to one of a vehicle's seats.
func (a *Attachments) Sit(child, vehicle *world.Object, number int) error {
	v := vehicle.Body.Vehicle
	if v == nil || v.Seats == nil || len(*v.Seats) == 0 {
		return fmt.Errorf("%q is %w: it has no seats", vehicle.Name(), check.ErrUnsuitable)
	}
	if err := check.Within("the seat", number, 0, len(*v.Seats)-1); err != nil {
		return err
	}
	return a.Attach(child, vehicle, geom.Pose{Pos: (*v.Seats)[number]}, number)
}

// Detach lets an owned object go, with the speed that it has.
func (a *Attachments) Detach(child *world.Object) error {
	if child.Parent == nil {
		return fmt.Errorf("%q is %w: it is not attached", child.Name(), check.ErrUnsuitable)
	}
	a.clear(child)
	a.Resolve()
	return nil
}

func (a *Attachments) clear(child *world.Object) {
	_ = a.values.Set(child, register, "") // deleting cannot fail
	a.Take(values.Change{Object: child, Name: register})
}

// Carried returns the objects that are attached.
func (a *Attachments) Carried() []*world.Object { return a.carried }

// Seat returns the number of an object's seat, or NoSeat.
func (a *Attachments) Seat(child *world.Object) int {
	if at := a.granted[child]; at != nil {
		return at.Seat
	}
	return NoSeat
}

// LoadScene attaches the bodies of this peer's scene that name a parent.
func (a *Attachments) LoadScene() {
	for o := range a.world.OwnedBy(a.roster.Self) {
		if err := a.Load(o); err != nil {
			a.events.Add(event.Event{Kind: event.Problem, Object: o.Name(), Err: err})
		}
	}
}

// Load attaches a new object where it is, if its body names a parent.
func (a *Attachments) Load(o *world.Object) error {
	if o.Body.Parent == "" {
		return nil
	}
	parent := a.world.ByName(o.Body.Parent)
	if parent == nil {
		return fmt.Errorf("the parent of %q, %q, is %w", o.Name(), o.Body.Parent, check.ErrUnknown)
	}
	back := parent.State.Rot.Inverse()
	return a.Attach(o, parent, geom.Pose{Pos: back.Rotate(o.State.Pos.Sub(parent.State.Pos)), Rot: back.Mul(o.State.Rot)}, NoSeat)
}

// Save puts the bodies of a saved scene in their places on their parents, if those are saved too.
func (a *Attachments) Save(saved *scene.Scene) {
	byName := map[string]*scene.Body{}
	for i := range saved.Bodies {
		saved.Bodies[i].Parent, byName[saved.Bodies[i].Name] = "", &saved.Bodies[i]
	}
	var place func(child *world.Object)
	place = func(child *world.Object) {
		if child.Parent == nil || byName[child.Name()] == nil || byName[child.Parent.Name()] == nil {
			return
		}
		place(child.Parent)
		body, parent := byName[child.Name()], byName[child.Parent.Name()]
		m := parent.Motion().Carry(child.Place)
		body.Parent, body.Pos, body.Rot = parent.Name, m.Pos, m.Rot
	}
	for _, child := range a.carried {
		place(child)
	}
}

// Take follows a change of a register. It counts from the next Resolve.
func (a *Attachments) Take(c values.Change) {
	if c.Name != register {
		return
	}
	a.wanted = slices.DeleteFunc(a.wanted, func(at *attachment) bool { return at.child == c.Object })
	content, err := packet.DecodeAttachment(c.Value)
	mayCarry := !c.Object.Static && (c.Object.Body.Policy != scene.Locked || c.Object.Birth.Spawner == 0 || c.Object.LockedTo(c.Author))
	if err != nil || !mayCarry || content.Pos.Len() > maxOffset {
		return
	}
	a.wanted = append(a.wanted, &attachment{Attachment: content, child: c.Object, time: c.Time})
	slices.SortFunc(a.wanted, func(x, y *attachment) int {
		return cmp.Or(cmp.Compare(x.time, y.time), cmp.Compare(x.child.ID, y.child.ID))
	})
}

// obstacle returns why an attachment cannot be granted beside those that are.
func (a *Attachments) obstacle(want *attachment) error {
	if sitter := a.seats[seat{want.parent, want.Seat}]; sitter != nil && sitter != want.child {
		return fmt.Errorf("seat %d of %q is %w by %q", want.Seat, want.parent.Name(), check.ErrTaken, sitter.Name())
	}
	for depth, o := 1, want.parent; ; depth++ {
		next := a.granted[o]
		switch {
		case o == want.child:
			return fmt.Errorf("%q is %w: it would carry itself", o.Name(), check.ErrUnsuitable)
		case depth > maxDepth:
			return fmt.Errorf("the chain of attachments is %w: the most is %d", check.ErrRange, maxDepth)
		case next == nil:
			return nil
		}
		o = next.parent
	}
}

// Resolve works out who carries whom. An owner gives up an attachment that has lost.
func (a *Attachments) Resolve() {
	if len(a.wanted)+len(a.carried) == 0 {
		return
	}
	lost := a.grant()
	// All let go before any takes hold, so that the parents never form a loop.
	a.carried = slices.DeleteFunc(a.carried, func(child *world.Object) bool {
		want := a.granted[child]
		stays := want != nil && want.parent == child.Parent
		if !stays {
			a.putDown(child)
		}
		return !stays
	})
	for _, want := range a.wanted {
		if a.granted[want.child] != nil && (want.child.Parent == nil || want.child.Place != want.Pose) {
			a.pickUp(want)
		}
	}
	for _, child := range lost {
		if child.Mine {
			a.clear(child)
		}
	}
}

// grant decides which attachments stand, and returns the children of those that never will.
func (a *Attachments) grant() (lost []*world.Object) {
	clear(a.granted)
	clear(a.seats)
	a.wanted = slices.DeleteFunc(a.wanted, func(want *attachment) bool { return want.child.Gone })
	for _, want := range a.wanted {
		hadParent := want.parent != nil
		want.parent = a.world.ByID(want.Parent)
		if want.parent == nil {
			if hadParent || a.world.Despawned(want.Parent) {
				lost = append(lost, want.child)
			}
		} else if err := a.obstacle(want); err != nil {
			a.revoke(want, err)
			lost = append(lost, want.child)
		} else {
			a.granted[want.child] = want
			if want.Seat != NoSeat {
				a.seats[seat{want.parent, want.Seat}] = want.child
			}
		}
	}
	// A later attachment may have made an earlier one's chain too long.
	for _, want := range a.wanted {
		if a.granted[want.child] != nil && a.obstacle(want) != nil {
			delete(a.granted, want.child)
			lost = append(lost, want.child)
		}
	}
	return lost
}

func (a *Attachments) revoke(want *attachment, err error) {
	if !want.child.Mine {
		return
	}
	e := event.Event{Kind: event.Revoked, Object: want.child.Name(), Err: err}
	if sitter := a.seats[seat{want.parent, want.Seat}]; sitter != nil {
		e.Peer = a.roster.NameOf(sitter.Claim.Owner)
	}
	a.events.Add(e)
}

func (a *Attachments) pickUp(want *attachment) {
	child := want.child
	if child.Parent == nil {
		a.carried = append(a.carried, child)
		a.sim.PickUp(child)
		a.events.Add(event.Event{Kind: event.Attached, Object: child.Name()})
	}
	child.Parent, child.Place = want.parent, want.Pose
	a.display.SetParent(child)
	a.carry(child)
}

func (a *Attachments) putDown(child *world.Object) {
	parent := child.Parent
	child.Parent = nil
	a.display.SetParent(child)
	if !child.Gone {
		a.sim.PutDown(child, parent)
		a.events.Add(event.Event{Kind: event.Detached, Object: child.Name()})
	}
}

// Advance moves the children's logic states with their parents', after a step.
func (a *Attachments) Advance() {
	for _, child := range a.carried {
		if !child.Gone {
			a.carry(child)
		}
	}
}

func (a *Attachments) carry(child *world.Object) {
	parent := child.Parent
	if parent.Parent != nil && !parent.Gone {
		a.carry(parent)
	}
	a.sim.Carry(child, world.State{Motion: parent.State.Carry(child.Place), Asleep: parent.State.Asleep})
}
