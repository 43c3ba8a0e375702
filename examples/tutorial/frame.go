package main

import (
	"errors"
	"log"
	"time"

	"github.com/baton/baton"
)

// frame plays one frame of the game.
func frame(room *baton.Session, now time.Time) (err error) {
	for _, event := range room.Update(now) {
		switch {
		case event.Kind == baton.Ready:
			err = errors.Join(err, spawnPlayer(room))
		case event.Kind == baton.Taken && event.Peer == room.Name():
			err = errors.Join(err, score(room, event.Object)) // step 5
		case event.Kind == baton.ValueChanged:
			log.Printf("%s has %s", event.Player, event.Data)
		}
	}
	collect(room) // step 5
	if me := room.Object(room.Name()); me != nil {
		err = errors.Join(err, chase(room, me))
	}
	return errors.Join(err, room.Err())
}
