package protocol

import (
	"encoding/json"
	"errors"
	"maps"
	"time"

	"github.com/baton/baton/internal/strictjson"
	"github.com/baton/baton/signaling"
)

// Lobby is the room as the signal server has it. A *mesh.Mesh is one.
type Lobby interface {
	Room() signaling.Room
	ChangeRoom(change signaling.Change) error
}

// lobbyPeriod spaces the looks at whether the room has changed.
const lobbyPeriod = 50 * time.Millisecond

// RoomEvent describes a room that this peer is in, or that a list has.
func RoomEvent(room signaling.Room) Event {
	properties := map[string]string{} // never null
	maps.Copy(properties, room.Properties)
	return event("room", field{"room", room.Name}, field{"peers", room.Peers}, field{"size", room.Size},
		field{"listed", room.Listed}, field{"closed", room.Closed}, field{"properties", properties})
}

type roomOp struct {
	bare
	Closed     *bool           `json:"closed"`
	Listed     *bool           `json:"listed"`
	Properties json.RawMessage `json:"properties"`
}

func parseRoom(line []byte) (action, error) {
	var op roomOp
	if err := format.Decode(line, &op); err != nil {
		return nil, err
	}
	change := signaling.Change{Closed: op.Closed, Listed: op.Listed}
	if op.Properties != nil {
		if err := json.Unmarshal(op.Properties, &change.Properties); err != nil {
			return nil, strictjson.At(errors.New(`want an object whose values are text, such as {"mode":"race"}`), "properties")
		}
	}
	return func(c *Client) error { return c.changeRoom(change) }, nil
}

// changeRoom answers at once if the room is as asked. Otherwise the answer is
// the event that the change brings.
func (c *Client) changeRoom(change signaling.Change) error {
	lobby := c.server.lobby
	if change.Closed != nil || change.Listed != nil || change.Properties != nil {
		if err := lobby.ChangeRoom(change); err != nil {
			return err
		}
	}
	if room := lobby.Room(); isAsAsked(room, change) {
		c.send(RoomEvent(room))
	}
	return nil
}

func isAsAsked(room signaling.Room, change signaling.Change) bool {
	return (change.Closed == nil || *change.Closed == room.Closed) &&
		(change.Listed == nil || *change.Listed == room.Listed) &&
		(change.Properties == nil || maps.Equal(change.Properties, room.Properties))
}

// watchLobby sends a room event if the room has changed, other than by who is in it.
func (s *Server) watchLobby(now time.Time) {
	if now.Sub(s.lobbySeen) < lobbyPeriod || !closed(s.ready) {
		return
	}
	room, last := s.lobby.Room(), s.lastRoom
	s.lastRoom, s.lobbySeen = room, now
	if room.Closed != last.Closed || room.Listed != last.Listed || !maps.Equal(room.Properties, last.Properties) {
		observer{s}.Event(RoomEvent(room))
	}
}

// readyEvent is Ready with the room's name.
func (s *Server) readyEvent() Event {
	e := Ready(s.room.Name())
	e.fields = append(e.fields, field{"room", s.lobby.Room().Name})
	return e
}
