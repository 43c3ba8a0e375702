// Package baton keeps one physics world in step across players' machines, with
// no game server.
//
// Each object has one owner, who simulates it and sends snapshots for the others to show.
// Drivers own their vehicles, what they hit passes to them, and elected hosts look after the rest.
//
// A game makes a [Session] on a transport (package mesh for real rooms, netsim
// for tests), calls [Session.Update] once a frame, and draws [Object.Shown].
// Nothing waits for the network, and no other goroutine touches the game. A
// Session and its objects belong to one goroutine at a time.
//
// Units are metres, kilograms, seconds and radians; y is up, and axes are right-handed.
package baton

import (
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/check"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/internal/room/values"
	"github.com/baton/baton/internal/room/world"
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

// Errors of a Session's operations wrap one of these, except that an invalid body
// gets the error of package scene or of the engine. An operation that fails changes nothing.
var (
	// ErrNotReady means that the session does not have the room's world yet.
	ErrNotReady = check.ErrNotReady
	// ErrClosed means that the session has left its room.
	ErrClosed = check.ErrClosed
	// ErrRemoved means that most hosts voted this peer out of the room.
	ErrRemoved = check.ErrRemoved
	// ErrUnknown means that the room has no object or peer of that name.
	ErrUnknown = check.ErrUnknown
	// ErrNameTaken means that another object has the name.
	ErrNameTaken = check.ErrNameTaken
	// ErrTaken means that another peer holds the object, or will not part with it.
	ErrTaken = check.ErrTaken
	// ErrNotOwner means that this peer must own or hold the object first.
	ErrNotOwner = check.ErrNotOwner
	// ErrUnsuitable means that the object is of the wrong kind, such as a crate to drive,
	// or that a value is, such as text to add to.
	ErrUnsuitable = check.ErrUnsuitable
	// ErrRange means that a number or a size is out of range, or not a number.
	ErrRange = check.ErrRange
	// ErrFull means that the room has MaxObjects, or as many values as it can.
	ErrFull = check.ErrFull
	// ErrBusy means that a queue is full. It drains as Update is called.
	ErrBusy = check.ErrBusy
	// ErrTimeout, in an event, means that other peers did not answer in time.
	ErrTimeout = check.ErrTimeout
	// ErrOtherScene, in a [Problem], means that the room was started from another scene than this peer's.
	ErrOtherScene = check.ErrOtherScene
)

// Limits that a game can run into. docs/reference/limits.md lists them all.
const (
	// MaxObjects is the most objects in a room, static ones included. One more
	// is refused with [ErrFull].
	MaxObjects = world.MaxObjects
	// MaxMessage is the most bytes in a message. More is refused with [ErrRange].
	MaxMessage = 60 << 10
	// MaxValues is the most values in a room, players' included, and MaxValueBytes
	// the most bytes in them. More is refused with [ErrFull].
	MaxValues     = values.MaxValues
	MaxValueBytes = values.MaxBytes
	// MaxKey and MaxValue are the most bytes in one value's key and in its JSON.
	// More is refused with [ErrRange].
	MaxKey   = packet.MaxKey
	MaxValue = packet.MaxValue
)
