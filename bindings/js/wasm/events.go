//go:build js

package main

import (
	"encoding/json"
	"fmt"
	"math"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
)

// event is the RawEvent of src/events.js, which gives each kind its public shape.
type event struct {
	Kind     string     `json:"kind"`
	Peer     string     `json:"peer"`
	Object   string     `json:"object"`
	ID       binding.ID `json:"id"`
	Held     bool       `json:"held,omitzero"`
	Key      string     `json:"key,omitzero"`
	Player   string     `json:"player,omitzero"`
	Parent   string     `json:"parent,omitzero"`
	Question uint64     `json:"question,omitzero"`
	Data     payload    `json:"data,omitzero"`
	Code     string     `json:"code,omitzero"`
	Message  string     `json:"message,omitzero"`
	// Details are the fields that only one or two kinds have.
	Details any `json:"details,omitzero"`
}

// update returns the events, or nil if there are none.
func update(r *binding.Room) (any, error) {
	events, err := r.Update()
	if len(events) == 0 {
		return nil, err
	}
	list := json.RawMessage{'['}
	for i := range events {
		text, err := json.Marshal(eventOf(r, &events[i]))
		if err != nil { // a game's engine gave a number that JSON cannot spell
			text, _ = json.Marshal(event{Kind: "error", Code: binding.Range.String(), Message: fmt.Sprintf("a %s event is lost: %v", events[i].Kind, err)})
		}
		list = append(append(list, text...), ',')
	}
	list[len(list)-1] = ']'
	return list, nil
}

func eventOf(r *binding.Room, e *binding.Event) event {
	to := event{
		Kind: e.Kind.String(), Peer: e.Peer, Object: e.Object, ID: e.ID, Held: e.Held,
		Key: e.Key, Player: e.Player, Parent: e.Parent, Question: e.Question, Data: e.Data,
	}
	if e.Err != nil {
		to.Code, to.Message = binding.CodeOf(e.Err).String(), e.Err.Error()
	}
	switch c := &e.Contact; {
	case e.Kind == binding.EventContact:
		to.Details = contact{c.A.Name(), c.B.Name(), c.Began, c.Sensor, c.Mine, c.Point, c.Normal, c.Impulse}
	case e.Kind == binding.EventReady:
		ids := []binding.ID{}
		for object := range r.Session().Objects() {
			ids = append(ids, r.ID(object))
		}
		to.Details = fields{"room": e.Room.Name, "ids": ids}
	case e.Kind == binding.EventRoom:
		to.Details = infoOf(e.Room)
	case e.Kind == binding.EventProgress:
		to.Details = fields{"bytes": e.Bytes, "total": e.Total}
	case e.Evidence != nil:
		to.Details = evidenceOf(e.Evidence)
	}
	return to
}

type contact struct {
	A       string     `json:"a"`
	B       string     `json:"b"`
	Began   bool       `json:"began"`
	Sensor  bool       `json:"sensor"`
	Mine    bool       `json:"mine"`
	Pos     baton.Vec3 `json:"pos"`
	Normal  baton.Vec3 `json:"normal"`
	Impulse float64    `json:"impulse"`
}

type evidence struct {
	Rule     baton.Rule `json:"rule"`
	Measured float64    `json:"measured"`
	Limit    float64    `json:"limit"`
	From     *sighting  `json:"from,omitzero"`
	To       *sighting  `json:"to,omitzero"`
	Voters   []string   `json:"voters,omitzero"`
}

type sighting struct {
	Time float64    `json:"time"`
	Pos  baton.Vec3 `json:"pos"`
	Rot  baton.Quat `json:"rot"`
	Vel  baton.Vec3 `json:"vel"`
	Spin baton.Vec3 `json:"spin"`
}

func evidenceOf(e *baton.Evidence) evidence {
	to := evidence{Rule: e.Rule, Measured: min(e.Measured, math.MaxFloat64), Limit: e.Limit, Voters: e.Voters}
	if e.End != 0 {
		to.From = &sighting{e.Start.Seconds(), e.From.Pos, e.From.Rot, e.From.Vel, e.From.Spin}
		to.To = &sighting{e.End.Seconds(), e.To.Pos, e.To.Rot, e.To.Vel, e.To.Spin}
	}
	return to
}
