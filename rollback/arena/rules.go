package arena

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/baton/baton/fixed"
	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/scene"
)

// apply carries out one input, and appends its effect if it has one.
func (a *Arena) apply(effects []any, in rollback.Input) []any {
	r := wire.NewReader(in.Data)
	o, name := op(r.Byte()), r.String(scene.MaxName)
	effect, err := a.carryOut(in.Player, o, name, r)
	switch {
	case err != nil:
		return append(effects, Refused{in.Player, o.String(), name, err})
	case effect != nil:
		return append(effects, effect)
	}
	return effects
}

func (a *Arena) carryOut(player string, o op, name string, r *wire.Reader) (effect any, err error) {
	// A recording of physics revision 1 was played without the later ops.
	if r.Err() != nil || o < opSpawn || o > lastOp || o >= opPush && a.world.Config().Revision == 1 {
		return nil, errors.New("not an arena's input, or its object's name is too long")
	}
	if o == opSpawn {
		return Spawned{name}, a.spawn(player, name, r.Rest())
	}
	m := a.cast.find(name)
	switch {
	case m == nil:
		return nil, fmt.Errorf("there is no object %q", name)
	case o == opImpulse, o == opPush, o == opTwist:
		return nil, a.push(m, o, r)
	case m.held && m.owner != player:
		return nil, fmt.Errorf("%q is driven by %q", name, m.owner)
	case o == opDespawn:
		return a.despawn(m), nil
	case o == opWalk || o == opJump:
		return nil, a.moveCharacter(player, m, o, r)
	case m.body.Vehicle == nil && (m.body.Character == nil || o == opDrive):
		return nil, fmt.Errorf("%q is not a vehicle", name)
	case o == opEnter && m.held:
		return nil, nil
	case o == opEnter:
		return a.seat(name, player, true), nil
	case !m.held:
		return nil, fmt.Errorf("%q is not in %q: enter it first", player, name)
	case o == opExit:
		return a.seat(name, player, false), nil
	}
	return nil, a.drive(m, r)
}

func (a *Arena) spawn(player, name string, source []byte) error {
	body, err := scene.ParseBody(source)
	switch {
	case err != nil:
		return err
	case name == "" || body.Name != name:
		return errors.New("a spawned body needs a name")
	case a.cast.find(name) != nil:
		return fmt.Errorf("there is already an object %q", name)
	case len(a.cast.members) >= MaxObjects:
		return fmt.Errorf("the arena is full at %d objects", MaxObjects)
	}
	for _, joint := range body.Joints {
		if a.cast.find(joint.To) == nil {
			return fmt.Errorf("there is no object %q to join it to", joint.To)
		}
	}
	id, err := a.build(body)
	if err == nil {
		a.editCast().add(member{definition: define(body, bytes.Clone(source)), id: id, owner: player})
	}
	return err
}

// build adds a body and its joints to the world, or nothing.
func (a *Arena) build(body scene.Body) (physics.BodyID, error) {
	def, err := body.Def()
	if err != nil {
		return physics.BodyID{}, err
	}
	id, err := a.world.AddBody(def)
	if err != nil {
		return id, err
	}
	for _, joint := range body.Joints {
		if _, err := a.world.AddJoint(joint.Def(id, a.cast.find(joint.To).id)); err != nil {
			return id, errors.Join(err, a.world.RemoveBody(id))
		}
	}
	return id, nil
}

func (a *Arena) despawn(m *member) Despawned {
	name := m.body.Name
	_ = a.world.RemoveBody(m.id) // every member has a body
	a.editCast().remove(name)
	return Despawned{name}
}

func (a *Arena) seat(name, player string, held bool) Seat {
	m := a.editCast().find(name)
	m.owner, m.held = player, held
	if !held {
		a.releaseControls(m)
	}
	return Seat{name, player, held}
}

// releaseControls stops a car being driven, or a character walking. Other objects have nothing to release.
func (a *Arena) releaseControls(m *member) {
	if m.body.Character != nil {
		_ = a.world.SetCharacterControls(m.id, physics.CharacterControls{})
	} else {
		_ = a.world.SetControls(m.id, physics.Controls{})
	}
}

func (a *Arena) moveCharacter(player string, m *member, o op, r *wire.Reader) error {
	switch {
	case m.body.Character == nil:
		return fmt.Errorf("%q is not a character", m.body.Name)
	case m.owner != player:
		return fmt.Errorf("%q is not %q: enter it first", player, m.body.Name)
	case o == opJump:
		speed, err := readNumber(r)
		if err == nil {
			_, err = a.world.Jump(m.id, speed)
		}
		return err
	}
	v, err := readVector(r)
	crouch := r.Count(1) == 1
	if err = errors.Join(err, r.Err()); err != nil {
		return err
	}
	return a.world.SetCharacterControls(m.id, physics.CharacterControls{Velocity: v, Turn: v.Y, Crouch: crouch})
}

func (a *Arena) drive(m *member, r *wire.Reader) error {
	v, err := readVector(r)
	if err != nil || v.X.Abs() > fixed.One || v.Y.Abs() > fixed.One || v.Z < 0 || v.Z > fixed.One {
		return errors.New("throttle and steer must be from -1 to 1, and brake from 0 to 1")
	}
	return a.world.SetControls(m.id, physics.Controls{Throttle: v.X, Steer: v.Y, Brake: v.Z})
}

func (a *Arena) push(m *member, o op, r *wire.Reader) error {
	impulse, err := readVector(r)
	switch {
	case err != nil:
		return err
	case m.body.Static():
		return fmt.Errorf("%q is static", m.body.Name)
	case o == opImpulse:
		return a.world.ApplyImpulse(m.id, impulse)
	case o == opTwist:
		return a.world.ApplyAngularImpulse(m.id, impulse)
	}
	at, err := readVector(r)
	if err != nil {
		return err
	}
	return a.world.ApplyImpulseAt(m.id, impulse, at)
}

func readNumber(r *wire.Reader) (fixed.Num, error) {
	f := r.Float64()
	n, ok := fixed.FromFloatChecked(f)
	if !ok {
		return 0, fmt.Errorf("%g is out of range", f)
	}
	return n, r.Err()
}

func readVector(r *wire.Reader) (v fixed.Vec3, err error) {
	for _, part := range [...]*fixed.Num{&v.X, &v.Y, &v.Z} {
		if *part, err = readNumber(r); err != nil {
			break
		}
	}
	return v, err
}

// dismiss frees what a player that left had, and removes what was transient.
func (a *Arena) dismiss(effects []any, player string) []any {
	for _, m := range slices.Clone(a.cast.members) {
		switch {
		case m.owner != player:
		case m.body.Transient:
			effects = append(effects, a.despawn(&m))
		default:
			if m.held {
				effects = append(effects, a.seat(m.body.Name, player, false))
			} else {
				a.releaseControls(&m)
			}
			a.editCast().find(m.body.Name).owner = ""
		}
	}
	return effects
}
