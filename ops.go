package baton

import (
	"cmp"
	"fmt"

	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/world"
)

// Spawn adds an object to the room. This peer owns it until it comes to rest,
// or for good if it is locked or transient.
//
// If two peers spawn one name at once, one object remains and the other peer
// gets a [Problem] that wraps [ErrNameTaken].
func (s *Session) Spawn(body Body) error {
	if err := cmp.Or(s.open(), body.Validate()); err != nil {
		return err
	}
	if err := s.lifecycle.Spawn(body); err != nil {
		return err
	}
	return s.attachments.Load(s.world.ByName(body.Name))
}

// Despawn removes an object from the room for good. Any peer may, unless the
// object is locked to another.
func (s *Session) Despawn(name string) error {
	o, err := s.find(name)
	if err != nil {
		return err
	}
	if err := s.owners.MayDespawn(o); err != nil {
		return err
	}
	s.lifecycle.Despawn(o)
	return nil
}

// Enter takes a vehicle's driving seat. It takes effect at once; a peer that
// loses a race for the seat gets [Revoked] about a round trip later.
//
// If the vehicle's policy is [scene.Request], Enter only asks its owner, and
// the answer is [OwnerChanged] or [Revoked].
func (s *Session) Enter(name string) error {
	o, err := s.findMovable(name)
	if err != nil {
		return err
	}
	if err := checkVehicle(o); err != nil {
		return err
	}
	return s.owners.Hold(o, true)
}

// Exit leaves a vehicle's seat. This peer goes on simulating it until somebody
// else gets in.
func (s *Session) Exit(name string) error { return s.Release(name) }

// Grab holds any object, as Enter does a vehicle. Holding is ownership only:
// physics goes on.
func (s *Session) Grab(name string) error {
	o, err := s.findMovable(name)
	if err != nil {
		return err
	}
	return s.owners.Hold(o, s.owners.Driving(o))
}

// Release lets go of a held object, or stops asking for it. It goes to a host
// once it is at rest.
func (s *Session) Release(name string) error {
	if o, err := s.find(name); err == nil && s.owners.Asking(o) {
		s.owners.StopAsking(o)
		return nil
	}
	o, err := s.findHeld(name)
	if err != nil {
		return err
	}
	s.sim.EndMove(o)
	s.owners.Release(o)
	return nil
}

// Drive sets the controls of a vehicle that this peer holds. They stay until the
// next Drive or Exit.
func (s *Session) Drive(name string, controls Controls) error {
	o, err := s.findHeld(name)
	if err != nil {
		return err
	}
	if err := cmp.Or(
		checkVehicle(o), check.Within("throttle", controls.Throttle, -1, 1),
		check.Within("steer", controls.Steer, -1, 1), check.Within("brake", controls.Brake, 0, 1),
	); err != nil {
		return err
	}
	s.sim.Steer(o, world.Controls(controls))
	return nil
}

// Set overwrites the whole state of an object that this peer owns, and wakes it.
// To change a part, start from [Object.State]. A change of pose is shown as a
// quick glide.
func (s *Session) Set(name string, state State) error { return s.set(name, state, false) }

// Teleport is Set, shown as a jump.
func (s *Session) Teleport(name string, state State) error { return s.set(name, state, true) }

func (s *Session) set(name string, state State, teleport bool) error {
	o, err := s.findFree(name)
	if err != nil {
		return err
	}
	if err := cmp.Or(check.Motion(state.Motion), checkData(state.Data)); err != nil {
		return err
	}
	s.replicas.SetData(o, state.Word, state.Data)
	if teleport {
		o.Teleports++
		s.referee.NoteJump(o, o.State.Motion)
	}
	state.Rot, o.GuessUntil = state.Rot.Normalize(), 0
	s.sim.EndMove(o)
	s.sim.SetMotion(o, state.Motion)
	return nil
}

// Move puts an object that this peer owns where the game has it in this frame.
// It is for what the game moves itself, such as an avatar, a cursor or a thing in
// a hand. Call it after Update, in every frame that the object moves.
//
// Velocity and spin follow from the poses, so the others see a smooth path, and
// an object that is released in motion flies on. When the calls stop, it stops
// at the last pose. For a jump, use [Session.Teleport].
func (s *Session) Move(name string, pose Pose) error {
	o, err := s.findFree(name)
	if err != nil {
		return err
	}
	if err := check.Motion(Motion{Pos: pose.Pos, Rot: pose.Rot}); err != nil {
		return err
	}
	pose.Rot, o.GuessUntil = pose.Rot.Normalize(), 0
	s.sim.Move(o, pose)
	return nil
}

// SetData sets the game's own part of the [State] of an object that this peer
// owns. It leaves the motion alone, and a sleeping object asleep.
func (s *Session) SetData(name string, word uint16, data []byte) error {
	o, err := s.findOwned(name)
	if err := cmp.Or(err, checkData(data)); err != nil {
		return err
	}
	s.replicas.SetData(o, word, data)
	return nil
}

// Send sends a message to one peer, or to all the others if to is empty. Each
// peer gets this peer's messages once and in order, for as long as it is in the room.
func (s *Session) Send(to string, data []byte) error {
	if err := s.maySend(data); err != nil {
		return err
	}
	receivers, err := s.roster.Receivers(to)
	if err != nil {
		return err
	}
	s.sender.Text(s.roster.NewText(data), receivers...)
	return nil
}

// open reports why the session takes no operations.
func (s *Session) open() error {
	switch {
	case s.roster.Leaving:
		return ErrClosed
	case !s.roster.Ready:
		return ErrNotReady
	case s.events.Full():
		return fmt.Errorf("%w: call Update to collect the events", ErrBusy)
	}
	return nil
}

func (s *Session) find(name string) (*world.Object, error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	if o := s.world.ByName(name); o != nil {
		return o, nil
	}
	return nil, fmt.Errorf("object %q is %w", name, ErrUnknown)
}

func (s *Session) findMovable(name string) (*world.Object, error) {
	o, err := s.find(name)
	if err == nil && o.Static {
		return nil, fmt.Errorf("%q is %w: it is static", name, ErrUnsuitable)
	}
	return o, err
}

func (s *Session) findOwned(name string) (*world.Object, error) {
	o, err := s.findMovable(name)
	if err == nil && !o.Mine {
		return nil, fmt.Errorf("%q is %w: %s owns it, so grab it first", name, ErrNotOwner, s.owners.OwnerName(o))
	}
	return o, err
}

// findFree finds an object whose pose this peer may set.
func (s *Session) findFree(name string) (*world.Object, error) {
	o, err := s.findOwned(name)
	if err == nil && o.Parent != nil {
		return nil, fmt.Errorf("%q is %w: it is attached to %q, so detach it first", name, ErrUnsuitable, o.Parent.Name())
	}
	return o, err
}

func (s *Session) findHeld(name string) (*world.Object, error) {
	o, err := s.findMovable(name)
	if err == nil && (!o.Mine || !o.Held()) {
		return nil, fmt.Errorf("%q is %w: enter or grab it first", name, ErrNotOwner)
	}
	return o, err
}

func checkVehicle(o *world.Object) error {
	if o.Body.Vehicle == nil {
		return fmt.Errorf("%q is %w: it is not a vehicle", o.Name(), ErrUnsuitable)
	}
	return nil
}

func checkData(data []byte) error {
	return check.Within("the size of the data", len(data), 0, compress.MaxData)
}
