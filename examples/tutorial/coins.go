package main

import (
	"errors"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

// collect asks for each coin that this player has just touched.
func collect(room *baton.Session) {
	for contact := range room.Contacts() {
		if contact.Sensor && contact.Began && contact.B.Name() == room.Name() {
			_ = room.Take(contact.A.Name()) // fails if the coin has just gone
		}
	}
}

// score counts a coin that this player has won, and puts it back elsewhere.
func score(room *baton.Session, name string) error {
	coin := scene.Sphere(name, 0.4, 0)
	coin.Pos, coin.Sensor = somewhere(room), true
	return errors.Join(room.PlayerValues(room.Name()).Add("score", 1), room.Spawn(coin))
}
