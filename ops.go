package baton

import (
	"cmp"
	"fmt"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/physics"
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
	if body.Name == "" {
		return fmt.Errorf("%w: a spawned body needs a name", ErrUnsuitable)
	}
	if s.Object(body.Name) != nil {
		return fmt.Errorf("cannot spawn %q: %w", body.Name, ErrNameTaken)
	}
	for _, joint := range body.Joints {
		if s.Object(joint.To) == nil {
			return fmt.Errorf("%q has a joint to %q, which is %w", body.Name, joint.To, ErrUnknown)
		}
	}
	o, err := s.spawn(body)
	if err != nil {
		if o != nil {
			s.discard(o)
		}
		return err
	}
	s.emit(Event{Kind: Spawned, Object: o.Name()})
	s.introduce(o, authority.Claim{}.Seize(s.self, o.restingRank()))
	return nil
}

// Despawn removes an object from the room for good. Any peer may, unless the
// object is locked to another.
func (s *Session) Despawn(name string) error {
	o, err := s.find(name)
	if err != nil {
		return err
	}
	if o.lockedAway() && (!o.loose() || s.present(o.birth.Spawner)) {
		return o.locked()
	}
	s.despawn(o)
	return nil
}

func (s *Session) despawn(o *Object) {
	s.bury(o.id)
	for _, p := range s.roster.members {
		p.obituaries = append(p.obituaries, o.id)
	}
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
	if o.body.Vehicle == nil {
		return fmt.Errorf("%q is %w: it is not a vehicle", name, ErrUnsuitable)
	}
	return s.hold(o, true)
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
	return s.hold(o, o.seated && o.mine && o.Held())
}

// Release lets go of a held object, or stops asking for it. It goes to a host
// once it is at rest.
func (s *Session) Release(name string) error {
	if o, err := s.find(name); err == nil && s.endRequest(o) {
		return nil
	}
	o, err := s.findHeld(name)
	if err == nil {
		s.release(o)
	}
	return err
}

// Drive sets the controls of a vehicle that this peer holds. They stay until the
// next Drive or Exit.
func (s *Session) Drive(name string, controls Controls) error {
	o, err := s.findHeld(name)
	if err != nil {
		return err
	}
	if o.body.Vehicle == nil {
		return fmt.Errorf("%q is %w: it is not a vehicle", name, ErrUnsuitable)
	}
	if err := cmp.Or(
		within("throttle", controls.Throttle, -1, 1), within("steer", controls.Steer, -1, 1), within("brake", controls.Brake, 0, 1),
	); err != nil {
		return err
	}
	s.steer(o, controls)
	return nil
}

// Impulse pushes an object's centre, in N·s, and takes the object as a touch
// would. If a touch cannot take it, its owner is asked to push it.
func (s *Session) Impulse(name string, impulse Vec3) error {
	o, err := s.findMovable(name)
	if err != nil {
		return err
	}
	_, err = o.pushed(impulse)
	if err = cmp.Or(err, s.mayTake(o)); err != nil {
		return err
	}
	if o.lockedAway() {
		return o.locked()
	}
	if !o.mine {
		if err := o.pushable(); err != nil {
			return err
		}
		if !o.touchable() || o.towedByOwner() {
			return s.tellOwner(o, packet.Push{Object: o.id, Impulse: impulse})
		}
	}
	s.push(o, impulse)
	return nil
}

// Set overwrites the whole state of an object that this peer owns, and wakes it.
// To change a part, start from [Object.State]. A change of pose is shown as a
// quick glide.
func (s *Session) Set(name string, state State) error { return s.set(name, state, false) }

// Teleport is Set, shown as a jump.
func (s *Session) Teleport(name string, state State) error { return s.set(name, state, true) }

func (s *Session) set(name string, state State, teleport bool) error {
	o, err := s.findOwned(name)
	if err != nil {
		return err
	}
	if err := checkMotion(state.Motion); err != nil {
		return err
	}
	if err := s.setData(o, state.Word, state.Data); err != nil {
		return err
	}
	if teleport {
		o.teleports++
		s.leaveTrace(o, o.logic.Motion)
	}
	state.Rot, o.guide, o.legacy.blindUntil = state.Rot.Normalize(), nil, 0
	s.overwrite(o, state.Motion)
	return nil
}

// SetData sets the game's own part of the [State] of an object that this peer
// owns. It leaves the motion alone, and a sleeping object asleep.
func (s *Session) SetData(name string, word uint16, data []byte) error {
	o, err := s.findOwned(name)
	if err != nil {
		return err
	}
	return s.setData(o, word, data)
}

func (s *Session) setData(o *Object, word uint16, data []byte) error {
	if err := within("the size of the data", len(data), 0, compress.MaxData); err != nil {
		return err
	}
	if o.word != word || o.data != string(data) {
		o.word, o.data = word, string(data)
		o.legacy.ownData, o.legacy.dataUntil = true, s.uptime+freshData
		s.simulator.markChanged(o)
	}
	return nil
}

// Send sends a message to one peer, or to all the others if to is empty. Each
// peer gets this peer's messages once and in order, for as long as it is in the room.
func (s *Session) Send(to string, data []byte) error {
	if err := cmp.Or(s.open(), within("the size of the message", len(data), 0, MaxMessage)); err != nil {
		return err
	}
	var receivers []*peer
	for _, p := range s.roster.members {
		if !p.lapsed && (p.Name == to || to == "" && (p.room == s.room || p.announced)) {
			if p.congested() {
				return fmt.Errorf("%w to go to %s", ErrBusy, p.Name)
			}
			receivers = append(receivers, p)
		}
	}
	if to != "" && receivers == nil {
		return fmt.Errorf("peer %q is %w", to, ErrUnknown)
	}
	s.lastText++
	for _, p := range receivers {
		s.sendNews(p) // so that a message about a spawn follows it
		p.tell(packet.Text{Number: s.lastText, Data: data})
	}
	return nil
}

// open reports why the session takes no operations.
func (s *Session) open() error {
	switch {
	case s.closed || s.hosting.leaving:
		return ErrClosed
	case !s.ready:
		return ErrNotReady
	case len(s.events) >= maxEvents:
		return fmt.Errorf("%w: call Update to collect the events", ErrBusy)
	}
	return nil
}

func (s *Session) find(name string) (*Object, error) {
	if err := s.open(); err != nil {
		return nil, err
	}
	if o := s.Object(name); o != nil {
		return o, nil
	}
	return nil, fmt.Errorf("object %q is %w", name, ErrUnknown)
}

func (s *Session) findMovable(name string) (*Object, error) {
	o, err := s.find(name)
	if err == nil && o.static {
		return nil, fmt.Errorf("%q is %w: it is static", name, ErrUnsuitable)
	}
	return o, err
}

func (s *Session) findOwned(name string) (*Object, error) {
	o, err := s.findMovable(name)
	if err == nil && !o.mine {
		return nil, fmt.Errorf("%q is %w: %s owns it, so grab it first", name, ErrNotOwner, o.ownerForErrors())
	}
	return o, err
}

func (s *Session) findHeld(name string) (*Object, error) {
	o, err := s.findMovable(name)
	if err == nil && (!o.mine || !o.Held()) {
		return nil, fmt.Errorf("%q is %w: enter or grab it first", name, ErrNotOwner)
	}
	return o, err
}

func (o *Object) taken(how string) error {
	return fmt.Errorf("%q is %w: it is %s %s", o.Name(), ErrTaken, how, o.ownerForErrors())
}

func (o *Object) ownerForErrors() string { return cmp.Or(o.Owner(), "another peer") }

func checkMotion(m Motion) error {
	rotation := Vec3{m.Rot[0], m.Rot[1], m.Rot[2]}.Len() + max(m.Rot[3], -m.Rot[3])
	return cmp.Or(
		checkPosition(m.Pos),
		within("the rotation's size", rotation, 0, 1e6),
		within("the speed", m.Vel.Len(), 0, physics.MaxSpeed.Float()),
		within("the spin", m.Spin.Len(), 0, physics.MaxSpin.Float()),
	)
}

func checkPosition(pos Vec3) error {
	limit := physics.MaxPosition.Float()
	return cmp.Or(within("x", pos[0], -limit, limit), within("y", pos[1], -limit, limit), within("z", pos[2], -limit, limit))
}
