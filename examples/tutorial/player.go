package main

import (
	"math"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

// somewhere picks a place on a circle round the yard.
func somewhere(room *baton.Session) baton.Vec3 {
	angle := float64(room.Time().Milliseconds())
	return baton.Vec3{8 * math.Cos(angle), 1, 8 * math.Sin(angle)}
}

func spawnPlayer(room *baton.Session) error {
	me := scene.Person(room.Name())
	me.Pos = somewhere(room)
	me.Policy, me.Transient = scene.Locked, true
	return room.Spawn(me)
}

// chase walks toward the nearest coin.
func chase(room *baton.Session, me *baton.Object) error {
	way, nearest := baton.Vec3{}, math.Inf(1)
	for object := range room.Objects() {
		to := object.State().Pos.Sub(me.State().Pos)
		if object.Body().Sensor && to.Len() < nearest {
			way, nearest = to, to.Len()
		}
	}
	return room.Walk(me.Name(), baton.Walk{Vel: way.Scale(3 / max(nearest, 1))})
}
