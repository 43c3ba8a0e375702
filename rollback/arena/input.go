package arena

import (
	"errors"
	"fmt"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/scene"
)

// An input is an op, an object's name, and what the op needs. Numbers travel as
// float64, whose conversion to fixed point is exact on every machine.
type op byte

const (
	opSpawn op = iota + 1
	opDespawn
	opEnter
	opExit
	opDrive
	opImpulse
	opWalk
	opJump
	opPush
	opTwist

	lastOp = opTwist
)

func (o op) String() string {
	if o < opSpawn || o > lastOp {
		return "unknown"
	}
	return [...]string{"spawn", "despawn", "enter", "exit", "drive", "impulse", "walk", "jump", "push", "twist"}[o-opSpawn]
}

func (o op) on(object string, numbers ...float64) []byte {
	b := wire.AppendString([]byte{byte(o)}, object)
	for _, n := range numbers {
		b = wire.AppendFloat64(b, n)
	}
	return b
}

// Controls are a car's. They hold until the next Drive or Exit.
type Controls struct {
	Throttle float64 // -1 to 1
	Steer    float64 // -1 to 1, positive left
	Brake    float64 // 0 to 1
}

// Spawn returns the input that adds a named body. The bodies that its joints
// name must exist by then.
func Spawn(body scene.Body) ([]byte, error) {
	if body.Name == "" {
		return nil, errors.New("a spawned body needs a name")
	}
	source, err := body.MarshalJSON()
	if err != nil {
		return nil, fmt.Errorf("spawn %q: %w", body.Name, err)
	}
	return append(opSpawn.on(body.Name), source...), nil
}

// Despawn returns the input that removes an object that nobody else is driving.
func Despawn(object string) []byte { return opDespawn.on(object) }

// Enter returns the input that takes a car's seat, or control of a character, if it is free.
func Enter(car string) []byte { return opEnter.on(car) }

// Exit returns the input that gives up what Enter took. A car coasts, and a character stands still.
func Exit(car string) []byte { return opExit.on(car) }

// Drive returns the input that sets the controls of a car that the player is in.
func Drive(car string, c Controls) []byte { return opDrive.on(car, c.Throttle, c.Steer, c.Brake) }

// Gait is what a character is trying to do. It holds until the next Walk or Exit.
type Gait struct {
	Vel    geom.Vec3 // m/s over its ground; y is ignored
	Turn   float64   // rad/s, positive left
	Crouch bool
}

// Walk returns the input that sets the gait of a character that the player has entered or spawned.
func Walk(character string, g Gait) []byte {
	var crouch byte
	if g.Crouch {
		crouch = 1
	}
	return append(opWalk.on(character, g.Vel[0], g.Turn, g.Vel[2]), crouch)
}

// Jump returns the input that makes such a character jump, at a speed in m/s. In the air it does nothing.
func Jump(character string, speed float64) []byte { return opJump.on(character, speed) }

// Impulse returns the input that pushes an object at its centre of mass, in N·s.
func Impulse(object string, impulse geom.Vec3) []byte { return opImpulse.on(object, impulse[:]...) }

// Push returns the input that strikes an object at a point in the world, in N·s.
func Push(object string, impulse, at geom.Vec3) []byte {
	return opPush.on(object, append(impulse[:], at[:]...)...)
}

// Twist returns the input that gives an object an angular impulse, in N·m·s.
func Twist(object string, twist geom.Vec3) []byte { return opTwist.on(object, twist[:]...) }

// Spawned is the effect of a Spawn.
type Spawned struct{ Object string }

// Despawned is the effect of a Despawn, and of a transient object's owner leaving.
type Despawned struct{ Object string }

// Seat is the effect of a player taking or leaving a car's seat or a character.
type Seat struct {
	Object, Player string
	Held           bool
}

// Refused is the effect of an input that could not be carried out, and changed nothing.
type Refused struct {
	Player string
	// Op is "spawn", "despawn", "enter", "exit", "drive", "impulse", "walk", "jump", "push", "twist" or "unknown".
	Op     string
	Object string
	Err    error
}
