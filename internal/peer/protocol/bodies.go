package protocol

import (
	"encoding/json"
	"slices"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/strictjson"
	"github.com/baton/baton/scene"
)

// The ops on characters, attachments, forces, joints and contacts, and their events.

// Gait is what a character is trying to do. It holds, but for the jump.
type Gait struct {
	Vel    geom.Vec3 `json:"vel" range:"walk"`
	Turn   float64   `json:"turn" range:"walk"`
	Crouch bool      `json:"crouch"`
	Jump   float64   `json:"jump" range:"jump"`
}

// Blow is an impulse, at a point in the world or at the centre of mass, and an angular one.
type Blow struct {
	Impulse geom.Vec3  `json:"impulse" range:"impulse"`
	At      *geom.Vec3 `json:"at" is:"nullable" range:"position"`
	Twist   geom.Vec3  `json:"twist" range:"impulse"`
}

type (
	walkOp struct {
		target
		Gait
	}
	pushOp struct {
		target
		Blow
	}
	attachOp struct {
		target
		To  string    `json:"to" is:"required" count:"name"`
		Pos geom.Vec3 `json:"pos" range:"position"`
		Rot geom.Quat `json:"rot" range:"rotation"`
	}
	sitOp struct {
		target
		To   string `json:"to" is:"required" count:"name"`
		Seat int    `json:"seat"`
	}
	forceOp struct {
		target
		Force  geom.Vec3  `json:"force"`
		Torque geom.Vec3  `json:"torque"`
		At     *geom.Vec3 `json:"at" is:"nullable" range:"position"`
	}
	blastOp struct {
		bare
		Pos     geom.Vec3 `json:"pos" is:"required" range:"position"`
		Radius  float64   `json:"radius" is:"required"`
		Impulse float64   `json:"impulse" is:"required"`
	}
	jointOp struct {
		target
		ID    string          `json:"id" is:"required"`
		Joint json.RawMessage `json:"joint" is:"required"`
	}
	contactsOp struct {
		selection
		Off bool `json:"off"`
	}
)

func (*Client) attach(s *baton.Session, op *attachOp) error {
	return s.Attach(op.Object, op.To, geom.Pose{Pos: op.Pos, Rot: op.Rot})
}

func (*Client) sit(s *baton.Session, op *sitOp) error     { return s.Sit(op.Object, op.To, op.Seat) }
func (*Client) detach(s *baton.Session, op *target) error { return s.Detach(op.Object) }

func (*Client) force(s *baton.Session, op *forceOp) error {
	return s.Force(op.Object, baton.Force{Force: op.Force, Torque: op.Torque, At: op.At})
}

func (*Client) blast(s *baton.Session, op *blastOp) error {
	return s.Blast(op.Pos, op.Radius, op.Impulse)
}

func (*Client) joint(s *baton.Session, op *jointOp) error {
	if string(op.Joint) == "null" {
		return s.RemoveJoint(op.Object, op.ID)
	}
	joint, err := scene.ParseJoint(op.Joint)
	if err != nil {
		return strictjson.At(err, "joint")
	}
	return s.SetJoint(op.Object, op.ID, joint)
}

// contactWatch is a client's standing request for contacts.
type contactWatch struct {
	session *baton.Session // nil if there is none
	objects []string       // nil for all
}

func (c *Client) watchContacts(s *baton.Session, op *contactsOp) error {
	names, err := c.existing(op.Objects)
	switch {
	case err != nil:
	case op.Off:
		c.contacts = contactWatch{}
	default:
		c.contacts = contactWatch{s, names}
	}
	return err
}

// sendContacts follows an Update.
func (c *Client) sendContacts() {
	if c.contacts.session == nil {
		return
	}
	for contact := range c.contacts.session.Contacts() {
		a, b, wanted := contact.A.Name(), contact.B.Name(), c.contacts.objects
		if wanted != nil && !slices.Contains(wanted, a) && !slices.Contains(wanted, b) {
			continue
		}
		e := event("contact", field{"a", a}, field{"b", b}, field{"began", contact.Began}, field{"sensor", contact.Sensor}, field{"mine", contact.Mine})
		if contact.Began && !contact.Sensor {
			e.fields = append(e.fields, field{"pos", contact.Point}, field{"normal", contact.Normal}, field{"impulse", contact.Impulse})
		}
		c.send(e)
	}
}

// Attached says what carries an object now.
func Attached(object, parent string) Event {
	return event("attached", field{"object", object}).with("parent", parent)
}

// Detached says that nothing does.
func Detached(object string) Event { return event("detached", field{"object", object}) }

// JointRemoved says that one of an object's joints broke or was removed.
func JointRemoved(object, id string) Event {
	return event("joint_removed", field{"object", object}, field{"id", id})
}
