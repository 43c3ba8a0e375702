// Package baton keeps one physics world in step across players' machines, with
// no game server.
//
// Every object is simulated by exactly one peer. Drivers own their vehicles,
// what they hit passes to them, and elected hosts look after the rest. Owners
// send snapshots, and everybody else shows them smoothly.
//
// A game makes a [Session] on a transport (package mesh for real rooms, netsim
// for tests), calls [Session.Update] once a frame, and draws [Object.Shown].
// Nothing waits for the network, and no other goroutine touches the game. A
// Session and its objects belong to one goroutine at a time.
//
// Units are metres, kilograms, seconds and radians; y is up, and axes are
// right-handed.
package baton

import (
	"github.com/baton/baton/geom"
	"github.com/baton/baton/scene"
)

// Types from other packages that every game needs.
type (
	// Vec3 is a vector or a point: x, y, z.
	Vec3 = geom.Vec3
	// Quat is a rotation: x, y, z, w.
	Quat = geom.Quat
	// Pose is a position and a rotation.
	Pose = geom.Pose
	// Motion is a pose with its velocity and spin.
	Motion = geom.Motion
	// Body describes an object. Package scene has constructors for it.
	Body = scene.Body
)
