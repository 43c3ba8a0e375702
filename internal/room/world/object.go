package world

import (
	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/packet"
	"github.com/baton/baton/scene"
)

// Object is one body in the room: the facts that every part reads. What only one
// part needs, it keeps in a [Table].
type Object struct {
	// Package ownership writes these, through [World.SetClaim].
	Claim authority.Claim
	Tag   uint64
	Mine  bool

	Gone   bool
	Static bool
	Slot   int // small, and used again once the object is gone

	// The logic state, at the latest tick. Package sim writes that of this
	// peer's objects, and package replica that of the others.
	State State
	// PredictAt is the tick until which a far peer's object keeps its course, unless news comes.
	PredictAt uint64
	Parked    bool // it has no body in the engine for now; see package sim
	Word      uint16
	Teleports uint8
	Jostled   bool // another peer's object has lately touched it; see package referee
	Guided    bool // its owner's game moves it by poses
	Controls  Controls
	// Effort is the acceleration that its owner's game keeps giving it. For a
	// character it is the wanted velocity along x and z, and the turn about y.
	Effort geom.Vec3
	Crouch bool
	Data   string
	// MovedAt is when it last moved here, under this peer.
	MovedAt clock.Uptime
	// Until GuessUntil, this peer owns it but waits to hear where it is.
	GuessUntil clock.Uptime

	// Package attach writes these. The object is at Place in the frame of Parent, or last was at CarriedAt,
	// which the referee also takes from snapshots.
	Parent    *Object
	Place     geom.Pose
	CarriedAt clock.Uptime

	Joints []Joint   // those that it lists at present
	Reach  float64   // from its origin to its farthest point
	Joined []*Object // by a joint, in either direction
	ID     authority.ObjectID
	Birth  packet.Birth
	Body   scene.Body
	// Description is the body as records spell it.
	Description string
}

// State is the part of an object that an engine moves.
type State struct {
	geom.Motion
	Asleep bool
}

// Moving tells real motion from the tremor of a body at rest.
func (s *State) Moving() bool {
	const speed, spin = 0.05, 0.1
	return !s.Asleep && (s.Vel.Dot(s.Vel) > speed*speed || s.Spin.Dot(s.Spin) > spin*spin)
}

// Contact is two objects that touched in a tick. Neither is static.
type Contact [2]*Object

// Name returns the object's name, which is unique in the room.
func (o *Object) Name() string { return o.Body.Name }

// Held reports whether its owner is driving the object or has grabbed it.
func (o *Object) Held() bool { return o.Claim.Rank == authority.Held }

// Loose reports whether no player holds or keeps the object.
func (o *Object) Loose() bool { return o.Claim.Loose() }

// Avatar reports whether the object stays with its owner, and leaves with them.
func (o *Object) Avatar() bool { return o.Body.Transient && !o.Loose() }

// Guarded reports whether the object's policy keeps others from just taking it.
func (o *Object) Guarded() bool { return o.Body.Policy != "" && o.Body.Policy != scene.Free }

// LockedTo reports whether a peer may always have the object back.
func (o *Object) LockedTo(id authority.PeerID) bool {
	return o.Body.Policy == scene.Locked && o.Birth.Spawner == id
}

// Gap returns the distance between two objects' bounding spheres.
func (o *Object) Gap(other *Object) float64 {
	return o.State.Pos.Dist(other.State.Pos) - o.Reach - other.Reach
}

// Describe spells a body for records. It leaves out what a state says, so that
// like bodies share one description.
func Describe(body scene.Body) (string, error) {
	name := body.Name
	body.Name = ""
	if !body.Static() {
		body.Pos, body.Rot, body.Vel, body.Spin = geom.Vec3{}, geom.Quat{}, geom.Vec3{}, geom.Vec3{}
		body.Asleep, body.State, body.Data = false, 0, ""
	}
	return spell(name, body)
}

func reachOf(body *scene.Body) float64 {
	reach := shapeReach(&body.Shape)
	for i := range body.Shapes {
		reach = max(reach, body.Shapes[i].Pos.Len()+shapeReach(&body.Shapes[i].Shape))
	}
	return reach
}

func shapeReach(shape *scene.Shape) float64 {
	reach := max(shape.Box.Len()/2, shape.Sphere)
	if c := shape.Capsule; c != nil {
		reach = c.Length/2 + c.Radius
	}
	for _, point := range shape.Hull {
		reach = max(reach, point.Len())
	}
	return reach
}
