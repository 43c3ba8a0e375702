//go:build js

package main

import (
	"cmp"
	"encoding/json"
	"reflect"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
	"github.com/baton/baton/internal/strictjson"
	"github.com/baton/baton/scene"
)

// The arguments of the ops, in the words of the line protocol.
type (
	target struct {
		Object string `json:"object" is:"required"`
	}
	poseOp struct {
		target
		Pos *baton.Vec3 `json:"pos"`
		Rot *baton.Quat `json:"rot"`
	}
	setOp struct {
		poseOp
		Vel      *baton.Vec3 `json:"vel"`
		Spin     *baton.Vec3 `json:"spin"`
		State    *uint16     `json:"state"`
		Data     *string     `json:"data" is:"binary"`
		Teleport bool        `json:"teleport"`
	}
	driveOp struct {
		target
		Throttle float64 `json:"throttle"`
		Steer    float64 `json:"steer"`
		Brake    float64 `json:"brake"`
	}
	walkOp struct {
		target
		Vel    baton.Vec3 `json:"vel"`
		Turn   float64    `json:"turn"`
		Crouch bool       `json:"crouch"`
		Jump   float64    `json:"jump"`
	}
	jumpOp struct {
		target
		Speed float64 `json:"speed" is:"required"`
	}
	pushOp struct {
		target
		Impulse baton.Vec3  `json:"impulse"`
		At      *baton.Vec3 `json:"at"`
		Twist   baton.Vec3  `json:"twist"`
	}
	forceOp struct {
		target
		Force  baton.Vec3  `json:"force"`
		Torque baton.Vec3  `json:"torque"`
		At     *baton.Vec3 `json:"at"`
	}
	blastOp struct {
		Pos     baton.Vec3 `json:"pos" is:"required"`
		Radius  float64    `json:"radius" is:"required"`
		Impulse float64    `json:"impulse" is:"required"`
	}
	attachOp struct {
		poseOp
		To string `json:"to" is:"required"`
	}
	sitOp struct {
		target
		To   string `json:"to" is:"required"`
		Seat int    `json:"seat" is:"required"`
	}
	jointOp struct {
		target
		ID    string          `json:"id" is:"required"`
		Joint json.RawMessage `json:"joint" is:"required"`
	}
	probe struct {
		Box     baton.Vec3   `json:"box"`
		Sphere  float64      `json:"sphere"`
		Hull    []baton.Vec3 `json:"hull"`
		Capsule *struct {
			Radius float64 `json:"radius" is:"required"`
			Length float64 `json:"length" is:"required"`
		} `json:"capsule"`
		Rot    baton.Quat `json:"rot"`
		Ignore []string   `json:"ignore"`
	}
	castOp struct {
		probe
		From baton.Vec3 `json:"from" is:"required"`
		To   baton.Vec3 `json:"to" is:"required"`
	}
	overlapOp struct {
		probe
		Pos baton.Vec3 `json:"pos" is:"required"`
	}
	wasAtOp struct {
		target
		Pos    baton.Vec3 `json:"pos" is:"required"`
		Time   float64    `json:"time" is:"required"`
		Within float64    `json:"within" is:"required"`
	}
	valueOp struct {
		Player string          `json:"player"`
		Key    string          `json:"key"`
		Value  json.RawMessage `json:"value"`
	}
	addOp struct {
		valueOp
		Amount float64 `json:"amount" is:"required"`
	}
	messageOp struct {
		Data     string  `json:"data" is:"binary"`
		To       string  `json:"to"`
		Timeout  float64 `json:"timeout"`
		Question uint64  `json:"question"`
	}
)

// opCalls act on a session, or ask it something.
var opCalls = map[string]call{
	"spawn":   on(&rooms, spawn),
	"despawn": onObject((*baton.Session).Despawn),
	"enter":   onObject((*baton.Session).Enter),
	"exit":    onObject((*baton.Session).Exit),
	"grab":    onObject((*baton.Session).Grab),
	"release": onObject((*baton.Session).Release),
	"detach":  onObject((*baton.Session).Detach),
	"take":    onObject((*baton.Session).Take),
	"set":     do(set),
	"walk":    do(walk),
	"joint":   do(joint),
	"cast":    ask(cast),
	"overlap": ask(overlap),
	"move": do(func(s *baton.Session, op *poseOp) error {
		return s.Move(op.Object, op.over(stateOf(s, op.Object).Pose()))
	}),
	"attach": do(func(s *baton.Session, op *attachOp) error { return s.Attach(op.Object, op.To, op.over(baton.Pose{})) }),
	"sit":    do(func(s *baton.Session, op *sitOp) error { return s.Sit(op.Object, op.To, op.Seat) }),
	"jump":   do(func(s *baton.Session, op *jumpOp) error { return s.Jump(op.Object, op.Speed) }),
	"blast":  do(func(s *baton.Session, op *blastOp) error { return s.Blast(op.Pos, op.Radius, op.Impulse) }),
	"focus":  do(func(s *baton.Session, pos *baton.Vec3) error { return s.Focus(*pos) }),
	"remove": do(func(s *baton.Session, peer *string) error { return s.Remove(*peer) }),
	"save":   do(func(s *baton.Session, _ *none) error { return s.Save() }),
	"away":   do(func(s *baton.Session, away *bool) error { s.SetAway(*away); return nil }),
	"send":   do(func(s *baton.Session, op *messageOp) error { return s.Send(op.To, []byte(op.Data)) }),
	"answer": do(func(s *baton.Session, op *messageOp) error { return s.Answer(op.Question, []byte(op.Data)) }),
	"put":    do(func(s *baton.Session, op *valueOp) error { return s.PlayerValues(op.Player).Put(op.Key, op.Value) }),
	"add":    do(func(s *baton.Session, op *addOp) error { return s.PlayerValues(op.Player).Add(op.Key, op.Amount) }),
	"drive": do(func(s *baton.Session, op *driveOp) error {
		return s.Drive(op.Object, baton.Controls{Throttle: op.Throttle, Steer: op.Steer, Brake: op.Brake})
	}),
	"push": do(func(s *baton.Session, op *pushOp) error {
		return s.Push(op.Object, baton.Push{Impulse: op.Impulse, At: op.At, Twist: op.Twist})
	}),
	"force": do(func(s *baton.Session, op *forceOp) error {
		return s.Force(op.Object, baton.Force{Force: op.Force, Torque: op.Torque, At: op.At})
	}),
	"wasAt": ask(func(_ *binding.Room, s *baton.Session, op *wasAtOp) (any, error) {
		return s.WasAt(op.Object, op.Pos, binding.Duration(op.Time), op.Within)
	}),
	"ask": on(&rooms, func(r *binding.Room, op *messageOp) (question any, err error) {
		err = r.Act(func(s *baton.Session) error {
			question, err = s.Ask(op.To, []byte(op.Data), binding.Duration(op.Timeout))
			return err
		})
		return question, err
	}),
	"value": ask(func(_ *binding.Room, s *baton.Session, op *valueOp) (any, error) {
		return payload(s.PlayerValues(op.Player).Get(op.Key)), nil
	}),
}

// ask makes a call that reads a session.
func ask[Args any](run func(*binding.Room, *baton.Session, *Args) (any, error)) call {
	return on(&rooms, func(r *binding.Room, args *Args) (result any, err error) {
		err = r.Do(func(s *baton.Session) error {
			result, err = run(r, s, args)
			return err
		})
		return result, err
	})
}

// do makes one that changes it.
func do[Args any](run func(*baton.Session, *Args) error) call {
	return on(&rooms, func(r *binding.Room, args *Args) (any, error) {
		return nil, r.Act(func(s *baton.Session) error { return run(s, args) })
	})
}

func onObject(run func(*baton.Session, string) error) call {
	return do(func(s *baton.Session, name *string) error { return run(s, *name) })
}

func spawn(r *binding.Room, file *json.RawMessage) (any, error) {
	body, err := scene.ParseBody(*file)
	if err != nil {
		return nil, err
	}
	return r.Spawn(body)
}

// stateOf returns the zero state for an unknown object, whose name the op itself refuses.
func stateOf(s *baton.Session, name string) (state baton.State) {
	if object := s.Object(name); object != nil {
		state = object.State()
	}
	return state
}

// over returns a pose with the op's parts in place of its own.
func (op *poseOp) over(pose baton.Pose) baton.Pose {
	return baton.Pose{Pos: *cmp.Or(op.Pos, &pose.Pos), Rot: cmp.Or(op.Rot, &pose.Rot).Normalize()}
}

func set(s *baton.Session, op *setOp) error {
	state := stateOf(s, op.Object)
	state.Word = *cmp.Or(op.State, &state.Word)
	if op.Data != nil {
		state.Data = []byte(*op.Data)
	}
	if cmp.Or(op.Pos, op.Vel, op.Spin) == nil && op.Rot == nil {
		return s.SetData(op.Object, state.Word, state.Data)
	}
	pose := op.over(state.Pose())
	state.Motion = baton.Motion{Pos: pose.Pos, Rot: pose.Rot, Vel: *cmp.Or(op.Vel, &state.Vel), Spin: *cmp.Or(op.Spin, &state.Spin)}
	if op.Teleport {
		return s.Teleport(op.Object, state)
	}
	return s.Set(op.Object, state)
}

func walk(s *baton.Session, op *walkOp) error {
	err := s.Walk(op.Object, baton.Walk{Vel: op.Vel, Turn: op.Turn, Crouch: op.Crouch})
	if err != nil || op.Jump == 0 {
		return err
	}
	return s.Jump(op.Object, op.Jump)
}

func joint(s *baton.Session, op *jointOp) error {
	if string(op.Joint) == "null" {
		return s.RemoveJoint(op.Object, op.ID)
	}
	parsed, err := scene.ParseJoint(op.Joint)
	if err != nil {
		return strictjson.At(err, "joint")
	}
	return s.SetJoint(op.Object, op.ID, parsed)
}

func (p *probe) shape() scene.Shape {
	return scene.Shape{Box: p.Box, Sphere: p.Sphere, Hull: p.Hull, Capsule: (*scene.CapsuleSize)(p.Capsule)}
}

func cast(r *binding.Room, s *baton.Session, op *castOp) (_ any, err error) {
	var hit baton.Hit
	if shape := op.shape(); reflect.ValueOf(shape).IsZero() {
		hit, err = s.Cast(op.From, op.To, op.Ignore...)
	} else {
		hit, err = s.CastShape(shape, baton.Pose{Pos: op.From, Rot: op.Rot.Normalize()}, op.To, op.Ignore...)
	}
	if hit.Object == nil {
		return nil, err
	}
	return fields{"object": r.ID(hit.Object), "pos": hit.Pos, "normal": hit.Normal, "share": hit.Share, "time": hit.Time.Seconds()}, err
}

func overlap(r *binding.Room, s *baton.Session, op *overlapOp) (any, error) {
	objects, err := s.Overlaps(op.shape(), baton.Pose{Pos: op.Pos, Rot: op.Rot.Normalize()}, op.Ignore...)
	ids := []binding.ID{}
	for _, object := range objects {
		ids = append(ids, r.ID(object))
	}
	return ids, err
}
