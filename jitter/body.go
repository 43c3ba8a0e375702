package jitter

import (
	"math"

	"github.com/baton/baton/geom"
)

const (
	// A guess meets at most this many surfaces, enough for a corner of a room.
	maxSurfaces = 3
	// After this many bounces it lies on the surface.
	maxBounces = 6
	// A way shorter than this many metres is not worth a cast.
	shortestCast = 0.002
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
	// Radius is the least distance from the object's centre to its surface.
	Radius float64
	// Restitution is the share of its speed that it keeps in a bounce.
	Restitution float64
}

// surface is a plane that the centre stays in front of.
type surface struct {
	point, normal geom.Vec3
}

func (s surface) height(p geom.Vec3) float64 { return p.Sub(s.point).Dot(s.normal) }

// obstacle finds a surface in the way of the centre.
func (b *Body) obstacle(from, to geom.Vec3) (surface, bool) {
	if b.Scenery == nil {
		return surface{}, false
	}
	way := to.Sub(from)
	length := way.Len()
	if length < shortestCast {
		return surface{}, false
	}
	// The line ends a radius further on, and a radius lower if the object
	// sinks, so that it also finds a floor approached at a shallow angle.
	end := to.Add(way.Scale(b.Radius / length))
	if way[1] < -shortestCast {
		end[1] = min(end[1], to[1]-b.Radius)
	}
	point, normal, hit := b.Scenery.Cast(from, end)
	if !hit {
		return surface{}, false
	}
	// What the owner reported stands, even if it is closer than the radius.
	clearance := min(b.Radius, from.Sub(point).Dot(normal))
	found := surface{point.Add(normal.Scale(clearance)), normal}
	return found, found.height(to) < 0
}

// confine returns to, pushed out of whatever lies between it and from.
func (b *Body) confine(from, to geom.Vec3) geom.Vec3 {
	for range maxSurfaces {
		wall, hit := b.obstacle(from, to)
		if !hit {
			break
		}
		to = to.Sub(wall.normal.Scale(wall.height(to)))
	}
	return to
}

// deflect corrects a guess, made some seconds on from a known state, for the
// surfaces in its way. Motion along a surface is left alone.
func (b *Body) deflect(from, guess geom.Motion, seconds float64) geom.Motion {
	for range maxSurfaces {
		wall, hit := b.obstacle(from.Pos, guess.Pos)
		if !hit {
			break
		}
		start, end := max(wall.height(from.Pos), 0), wall.height(guess.Pos)
		rate := from.Vel.Dot(wall.normal)
		accel := 2 * (end - start - rate*seconds) / (seconds * seconds)
		height, rate := bounce(start, rate, accel, b.Restitution, seconds)
		guess.Pos = guess.Pos.Add(wall.normal.Scale(height - end))
		guess.Vel = guess.Vel.Add(wall.normal.Scale(rate - guess.Vel.Dot(wall.normal)))
	}
	return guess
}

// bounce returns the height and its rate of change some seconds on, for a point
// under constant acceleration that rebounds at height zero.
func bounce(height, rate, accel, restitution, seconds float64) (float64, float64) {
	for range maxBounces {
		impactSpeed := math.Sqrt(max(rate*rate-2*accel*height, 0))
		flight := math.Inf(1)
		switch {
		case rate < 0:
			flight = 2 * height / (impactSpeed - rate)
		case accel < 0:
			flight = -(rate + impactSpeed) / accel
		}
		if flight > seconds {
			return max(height+(rate+accel*seconds/2)*seconds, 0), rate + accel*seconds
		}
		// A push away from the surface was braking, which ends there.
		height, rate, accel = 0, restitution*impactSpeed, min(accel, 0)
		seconds -= flight
	}
	return 0, 0
}
