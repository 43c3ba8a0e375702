package view

import (
	"errors"
	"time"

	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/internal/peer/protocol"
)

// atWheel carries out enter, drive, walk and exit. A page drives as one peer at a
// time, whose bot stands by meanwhile.
func (v *liveVisit) atWheel(peer *headless.Peer, r request) error {
	if v.driver != peer {
		v.letGo()
	}
	if r.Op == "exit" && v.demo != nil { // the bot keeps the seat
		v.letGo()
		return nil
	}
	v.driver = peer
	v.setManual(peer, true)
	return peer.With(func(room protocol.Room) error {
		car := carOf(room)
		switch {
		case r.Op == "walk":
			v.walker = r.Object
			return room.Walk(r.Object, protocol.Gait{Vel: r.Vel, Turn: r.Turn, Jump: r.Jump})
		case r.Op == "exit" && car == "" && v.walker != "":
			return room.Walk(v.walker, protocol.Gait{})
		case r.Op == "exit" && car == "":
			return nil
		case r.Op == "enter":
			if err := room.Enter(r.Object); err != nil || car == "" || car == r.Object {
				return err
			}
			return room.Exit(car)
		case car == "":
			return errors.New("this peer is not in a car")
		case r.Op == "exit":
			return room.Exit(car)
		}
		return room.Drive(car, r.Controls)
	})
}

// letGo takes this page's hands off the controls, which would otherwise hold for good.
func (v *liveVisit) letGo() {
	if v.driver == nil {
		return
	}
	// It fails only if the seat or the peer is gone, and the controls with it.
	_ = v.driver.With(func(room protocol.Room) error { return room.Drive(carOf(room), protocol.Controls{}) })
	if v.walker != "" {
		_ = v.driver.With(func(room protocol.Room) error { return room.Walk(v.walker, protocol.Gait{}) })
	}
	v.setManual(v.driver, false)
	v.driver, v.walker = nil, ""
}

// carOf returns the vehicle that a room's own peer holds, or nothing.
func carOf(room protocol.Room) string {
	var state protocol.State
	room.State(&state, nil, time.Now())
	for _, object := range state.Objects {
		if object.Held && object.Owner == room.Name() {
			if body, _ := room.Body(object.Name); body.Vehicle != nil {
				return object.Name
			}
		}
	}
	return ""
}
