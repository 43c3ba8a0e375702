package protocol

import (
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/scene"
)

type (
	// probe is the convex shape of a query, and what the query passes over.
	probe struct {
		bare
		Box     geom.Vec3 `json:"box"`
		Sphere  float64   `json:"sphere"`
		Capsule *struct {
			Radius float64 `json:"radius" is:"required"`
			Length float64 `json:"length" is:"required"`
		} `json:"capsule"`
		Rot    geom.Quat `json:"rot" range:"rotation"`
		Ignore []string  `json:"ignore" is:"nullable"`
	}
	castOp struct {
		probe
		From geom.Vec3 `json:"from" is:"required" range:"position"`
		To   geom.Vec3 `json:"to" is:"required" range:"position"`
	}
	overlapOp struct {
		probe
		Pos geom.Vec3 `json:"pos" is:"required" range:"position"`
	}
	wasAtOp struct {
		target
		Pos    geom.Vec3 `json:"pos" is:"required" range:"position"`
		Time   float64   `json:"time" is:"required" range:"time"`
		Within float64   `json:"within" is:"required"`
	}
)

func (p *probe) shape() scene.Shape {
	return scene.Shape{Box: p.Box, Sphere: p.Sphere, Capsule: (*scene.CapsuleSize)(p.Capsule)}
}

func (c *Client) cast(s *baton.Session, op *castOp) (err error) {
	var hit baton.Hit
	if op.Box == (geom.Vec3{}) && op.Sphere == 0 && op.Capsule == nil {
		hit, err = s.Cast(op.From, op.To, op.Ignore...)
	} else {
		hit, err = s.CastShape(op.shape(), geom.Pose{Pos: op.From, Rot: op.Rot.Normalize()}, op.To, op.Ignore...)
	}
	switch {
	case err != nil:
	case hit.Object == nil:
		c.send(event("hit"))
	default:
		c.send(event("hit", field{"object", hit.Object.Name()}, field{"pos", hit.Pos}, field{"normal", hit.Normal}, field{"time", hit.Time.Seconds()}))
	}
	return err
}

func (c *Client) overlap(s *baton.Session, op *overlapOp) error {
	objects, err := s.Overlaps(op.shape(), geom.Pose{Pos: op.Pos, Rot: op.Rot.Normalize()}, op.Ignore...)
	if err != nil {
		return err
	}
	names := []string{}
	for _, o := range objects {
		names = append(names, o.Name())
	}
	c.send(event("overlaps", field{"objects", names}))
	return nil
}

func (c *Client) wasAt(s *baton.Session, op *wasAtOp) error {
	was, err := s.WasAt(op.Object, op.Pos, time.Duration(op.Time*float64(time.Second)), op.Within)
	if err == nil {
		c.send(event("was_at", field{"object", op.Object}, field{"was", was}))
	}
	return err
}
