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
}

// surface is a plane that the centre stays in front of.
type surface struct {
	point, normal geom.Vec3
}

func (s surface) height(p geom.Vec3) float64 { return p.Sub(s.point).Dot(s.normal) }

// reach returns how far the shape extends along a unit direction.
func (b *Body) reach(rot geom.Quat, direction geom.Vec3) float64 {
	if b.HalfSize == (geom.Vec3{}) {
		return b.Radius
	}
	d := rot.Inverse().Rotate(direction)
	return b.Radius + math.Abs(d[0])*b.HalfSize[0] + math.Abs(d[1])*b.HalfSize[1] + math.Abs(d[2])*b.HalfSize[2]
}

// obstacle finds a surface in the way from one pose to another.
func (b *Body) obstacle(from, to geom.Pose) (surface, bool) {
	if b.Scenery == nil {
		return surface{}, false
	}
	way := to.Pos.Sub(from.Pos)
	length := way.Len()
	if length < shortestCast {
		return surface{}, false
	}
	// The line ends at the shape's front, and at its bottom if it sinks, so
	// that it also finds a floor approached at a shallow angle.
	ahead := way.Scale(1 / length)
	end := to.Pos.Add(ahead.Scale(b.reach(to.Rot, ahead)))
	if way[1] < -shortestCast {
		end[1] = min(end[1], to.Pos[1]-b.reach(to.Rot, geom.Vec3{1: 1}))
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

// deflect corrects a guess, made some seconds on from a known state, for the
// surfaces in its way.
func (b *Body) deflect(from, guess geom.Motion, seconds float64) geom.Motion {
	for range maxSurfaces {
		wall, hit := b.obstacle(from.Pose(), guess.Pose())
		if !hit {
			break
		}
		start, end := max(wall.height(from.Pos), 0), wall.height(guess.Pos)
		rate := from.Vel.Dot(wall.normal)
		accel := 2 * (end - start - rate*seconds) / (seconds * seconds)
		height, rate := bounce(start, rate, accel, b.Restitution, seconds)
		kick := rate - guess.Vel.Dot(wall.normal)
		push := wall.normal.Sub(b.drag(from, wall.normal, kick))
		guess.Pos, guess.Vel = guess.Pos.Add(push.Scale(height-end)), guess.Vel.Add(push.Scale(kick))
	}
	return guess
}

// drag returns the velocity that friction takes for each m/s of a surface's
// kick. It takes no more than leaves the object rolling.
func (b *Body) drag(m geom.Motion, normal geom.Vec3, kick float64) geom.Vec3 {
	const rollingLoss = 2.0 / 7 // the share of its slip that a ball loses
	slip := m.Vel.Sub(m.Spin.Cross(normal.Scale(b.reach(m.Rot, normal))))
	slip = slip.Sub(normal.Scale(slip.Dot(normal)))
	speed := slip.Len()
	if speed == 0 || kick <= 0 {
		return geom.Vec3{}
	}
	return slip.Scale(min(b.Friction/speed, rollingLoss/kick))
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
