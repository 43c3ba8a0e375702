package jitter

import (
	"math"

	"github.com/baton/baton/geom"
)

const (
	// A guess meets at most this many surfaces, enough for a corner of a room.
	maxSurfaces = 3
	// A way shorter than this many metres is not worth a cast.
	shortestCast = 0.002
	// touchSlack is the depth in metres that is only rounding.
	touchSlack = 1e-7
)

// Scenery is the static geometry of a world.
type Scenery interface {
	// Cast returns the first surface that the line between two points enters:
	// a point on it and its unit normal, which faces from.
	Cast(from, to geom.Vec3) (point, normal geom.Vec3, hit bool)
}

// Body tells a [Track] how its object meets the scenery.
type Body struct {
	Scenery Scenery // nil for none
	// The shape is a box of HalfSize, rounded off by Radius. So a ball has only
	// a Radius, and a capsule also half its length along one axis.
	HalfSize geom.Vec3
	Radius   float64
	// Restitution is the share of its speed that it keeps in a bounce.
	Restitution float64
	// Friction is the coefficient with which a bounce slows it.
	Friction float64
	// Gravity is its acceleration along y in free flight, in m/s². It is assumed
	// when the samples are too few to tell. Leave it zero for a body that holds
	// itself up, such as a vehicle.
	Gravity float64
}

// surface is a plane that the centre stays in front of.
type surface struct {
	point, normal geom.Vec3
}

func (s surface) height(p geom.Vec3) float64 { return p.Sub(s.point).Dot(s.normal) }

func (b *Body) isBall() bool { return b.Radius > 0 && b.HalfSize == geom.Vec3{} }

// reach returns how far the shape extends along a unit direction.
func (b *Body) reach(rot geom.Quat, direction geom.Vec3) float64 {
	if b.HalfSize == (geom.Vec3{}) {
		return b.Radius
	}
	d := rot.Inverse().Rotate(direction)
	return b.Radius + math.Abs(d[0])*b.HalfSize[0] + math.Abs(d[1])*b.HalfSize[1] + math.Abs(d[2])*b.HalfSize[2]
}

func (b *Body) bottom(pose geom.Pose) float64 {
	return pose.Pos[1] - b.reach(pose.Rot, geom.Vec3{1: 1})
}

// obstacle finds a surface in the way from one pose to another.
func (b *Body) obstacle(from, to geom.Pose) (surface, bool) {
	if b.Scenery == nil || from == to {
		return surface{}, false
	}
	// The line ends at the shape's front, and at its bottom if that sinks, so
	// that it also finds a floor approached at a shallow angle or by turning.
	end := to.Pos
	if length := to.Pos.Dist(from.Pos); length >= shortestCast {
		ahead := to.Pos.Sub(from.Pos).Scale(1 / length)
		end = end.Add(ahead.Scale(b.reach(to.Rot, ahead)))
	}
	if bottom := b.bottom(to); bottom < b.bottom(from)-shortestCast {
		end[1] = min(end[1], bottom)
	} else if end == to.Pos {
		return surface{}, false
	}
	point, normal, hit := b.Scenery.Cast(from.Pos, end)
	if !hit {
		return surface{}, false
	}
	// What the owner reported stands, even if it overlaps the surface.
	overlap := max(b.reach(from.Rot, normal)-from.Pos.Sub(point).Dot(normal), 0)
	found := surface{point.Add(normal.Scale(b.reach(to.Rot, normal) - overlap)), normal}
	return found, found.height(to.Pos) < -touchSlack
}

// confine returns to, pushed out of whatever lies between it and from.
func (b *Body) confine(from, to geom.Pose) geom.Pose {
	for range maxSurfaces {
		wall, hit := b.obstacle(from, to)
		if !hit {
			break
		}
		to.Pos = to.Pos.Sub(wall.normal.Scale(wall.height(to.Pos)))
	}
	return to
}
