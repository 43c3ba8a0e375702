package protocol

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/strictjson"
	"github.com/baton/baton/scene"
)

// action carries out a parsed op for a client, with the server locked.
type action func(c *Client) error

// The fields of each op.
type (
	bare struct {
		Op string `json:"op"`
	}
	target struct {
		bare
		Object string `json:"object" is:"required" count:"name"`
	}
	spawnOp struct {
		bare
		Body json.RawMessage `json:"body" is:"required"`
	}
	driveOp struct {
		target
		Controls
	}
	impulseOp struct {
		target
		Impulse geom.Vec3 `json:"impulse" is:"required" range:"impulse"`
	}
	setOp struct {
		target
		Change
	}
	focusOp struct {
		bare
		Pos geom.Vec3 `json:"pos" is:"required" range:"position"`
	}
	sendOp struct {
		bare
		Data string `json:"data" is:"required"`
		To   string `json:"to" is:"nullable"`
	}
	removeOp struct {
		bare
		Peer string `json:"peer" is:"required"`
	}
	selection struct {
		bare
		Objects []string `json:"objects" is:"nullable"`
	}
	watchOp struct {
		selection
		Hz float64 `json:"hz" is:"required" range:"hz"`
	}
)

const opQuit = "quit"

var parsers = map[string]func(line []byte) (action, error){
	"spawn":    parseSpawn,
	"despawn":  onObject(Room.Despawn),
	"enter":    onObject(Room.Enter),
	"exit":     onObject(Room.Exit),
	"grab":     onObject(Room.Grab),
	"release":  onObject(Room.Release),
	"drive":    parser(func(c *Client, op *driveOp) error { return c.room.Drive(op.Object, op.Controls) }),
	"impulse":  parser(func(c *Client, op *impulseOp) error { return c.room.Impulse(op.Object, op.Impulse) }),
	"set":      parser(func(c *Client, op *setOp) error { return c.room.Set(op.Object, op.Change) }),
	"focus":    parser(func(c *Client, op *focusOp) error { return c.room.Focus(op.Pos) }),
	"send":     parser(func(c *Client, op *sendOp) error { return c.room.Send(op.To, []byte(op.Data)) }),
	"remove":   parser(func(c *Client, op *removeOp) error { return c.room.Remove(op.Peer) }),
	"walk":     parser(func(c *Client, op *walkOp) error { return c.room.Walk(op.Object, op.Gait) }),
	"push":     parser(func(c *Client, op *pushOp) error { return c.room.Push(op.Object, op.Blow) }),
	"attach":   onSession((*Client).attach),
	"sit":      onSession((*Client).sit),
	"detach":   onSession((*Client).detach),
	"force":    onSession((*Client).force),
	"blast":    onSession((*Client).blast),
	"joint":    onSession((*Client).joint),
	"contacts": onSession((*Client).watchContacts),
	"cast":     onSession((*Client).cast),
	"overlap":  onSession((*Client).overlap),
	"was_at":   onSession((*Client).wasAt),
	"put":      onSession((*Client).put),
	"add":      onSession((*Client).add),
	"take":     onSession((*Client).take),
	"ask":      onSession((*Client).ask),
	"answer":   onSession((*Client).answerQuestion),
	"save":     parser(func(c *Client, _ *bare) error { return c.room.Save() }),
	"room":     parseRoom,
	"state":    parser((*Client).state),
	"watch":    parser((*Client).startWatch),
	"bodies":   parser((*Client).bodies),
	"stats":    parser(func(c *Client, _ *bare) error { return c.answer("stats", c.room.Stats()) }),
	opQuit:     parser(func(c *Client, _ *bare) error { c.server.leave(); return nil }),
}

var format = &strictjson.Format{Ranges: ranges, Rule: func(pointer any) error {
	if q, ok := pointer.(*geom.Quat); ok {
		return strictjson.CheckRotation(*q)
	}
	return nil
}}

// parse returns the op's name whenever the line has one, even with an error.
func parse(line []byte) (name string, act action, err error) {
	if err := strictjson.CheckSyntax(line); err != nil {
		return "", nil, err
	}
	if json.Unmarshal(strictjson.Member(line, "op"), &name) != nil || name == "" {
		return "", nil, errors.New(`want an object with an "op", such as {"op":"state"}`)
	}
	parse, ok := parsers[name]
	if !ok {
		return fmt.Sprintf("%.64s", name), nil, strictjson.Unknown("op", name, slices.Sorted(maps.Keys(parsers)))
	}
	act, err = parse(line)
	return name, act, err
}

func parser[Op any](run func(*Client, *Op) error) func([]byte) (action, error) {
	return func(line []byte) (action, error) {
		op := new(Op)
		return func(c *Client) error { return run(c, op) }, format.Decode(line, op)
	}
}

func onObject(run func(Room, string) error) func([]byte) (action, error) {
	return parser(func(c *Client, op *target) error { return run(c.room, op.Object) })
}

func parseSpawn(line []byte) (action, error) {
	var op spawnOp
	if err := format.Decode(line, &op); err != nil {
		return nil, err
	}
	body, err := scene.ParseBody(op.Body)
	return func(c *Client) error {
		if body.Name == "" {
			body.Name = c.server.freeName()
		}
		return c.room.Spawn(body)
	}, strictjson.At(err, "body")
}

func (c *Client) state(op *selection) error {
	names, err := c.existing(op.Objects)
	if err == nil {
		c.sendState(names)
	}
	return err
}

func (c *Client) startWatch(op *watchOp) error {
	names, err := c.existing(op.Objects)
	if err != nil {
		return err
	}
	c.watch = watch{objects: names}
	if op.Hz > 0 {
		c.watch.period = time.Duration(float64(time.Second) / op.Hz)
	}
	return nil
}

func (c *Client) bodies(op *selection) error {
	names, err := c.existing(op.Objects)
	if err != nil {
		return err
	}
	bodies := []scene.Body{}
	if names == nil {
		bodies = append(bodies, c.room.Bodies()...)
	}
	for _, name := range names {
		body, _ := c.room.Body(name)
		bodies = append(bodies, body)
	}
	return c.answer("bodies", map[string]any{"bodies": bodies})
}

// existing returns the names without repeats, or an error if one is unknown.
func (c *Client) existing(names []string) ([]string, error) {
	seen := make(map[string]bool)
	for _, name := range names {
		if _, ok := c.room.Body(name); !ok {
			return nil, fmt.Errorf("there is no object named %.64q", name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool {
		repeat := seen[name]
		seen[name] = true
		return repeat
	}), nil
}
