package jitter

import (
	"math"

	"github.com/baton/baton/geom"
)

const (
	// After this many bounces an object lies on the surface.
	maxBounces = 6
	// A solid ball's inertia is this share of its mass times its radius squared.
	ballInertia = 0.4
	// tumblingGrip is the share of sliding friction that slows a box which
	// rolls over its corners.
	tumblingGrip = 0.6
)

// deflect corrects a guess, made some seconds on from a known state, for the
// surfaces in its way.
func (b *Body) deflect(from, guess geom.Motion, seconds float64) geom.Motion {
	for range maxSurfaces {
		wall, hit := b.obstacle(from.Pose(), guess.Pose())
		if !hit {
			break
		}
		f := fall{height: max(wall.height(from.Pos), 0), rate: from.Vel.Dot(wall.normal), restitution: b.Restitution}
		f.accel = 2 * (wall.height(guess.Pos) - f.height - f.rate*seconds) / (seconds * seconds)
		distance, speed := f.push(seconds)
		closing := f.rate + f.accel*seconds + speed - guess.Vel.Dot(wall.normal)
		guess.Pos, guess.Vel = guess.Pos.Add(wall.normal.Scale(distance)), guess.Vel.Add(wall.normal.Scale(closing))
		if b.isBall() {
			guess = b.roll(guess, wall.normal, f, seconds)
			continue
		}
		// Friction slows its turning too, so another corner may be the lowest.
		reach := b.reach(guess.Rot, wall.normal)
		guess = b.scrape(guess, wall.normal, f, seconds)
		guess.Pos = guess.Pos.Add(wall.normal.Scale(b.reach(guess.Rot, wall.normal) - reach))
	}
	return guess
}

// roll applies friction to a ball, until it no longer slips.
func (b *Body) roll(m geom.Motion, normal geom.Vec3, f fall, seconds float64) geom.Motion {
	slip := along(m.Vel.Sub(m.Spin.Cross(normal.Scale(b.Radius))), normal)
	loss := slip.Scale(-ballInertia / (1 + ballInertia))
	share, sum := f.grip(b.Friction, loss.Len(), seconds)
	twist := loss.Cross(normal).Scale(1 / (ballInertia * b.Radius))
	return changed(m, loss, twist, share, sum)
}

// scrape applies friction to any other shape, until it stops.
func (b *Body) scrape(m geom.Motion, normal geom.Vec3, f fall, seconds float64) geom.Motion {
	slip := along(m.Vel, normal)
	speed := max(slip.Len(), m.Spin.Len()*b.HalfSize.Len()/2)
	share, sum := f.grip(tumblingGrip*b.Friction, speed, seconds)
	return changed(m, slip.Scale(-1), m.Spin.Scale(-1), share, sum)
}

// along returns the part of v that lies along a surface.
func along(v, normal geom.Vec3) geom.Vec3 { return v.Sub(normal.Scale(v.Dot(normal))) }

// changed returns m after a share of a change of velocity and spin. The sum is
// that share's integral over time.
func changed(m geom.Motion, vel, spin geom.Vec3, share, sum float64) geom.Motion {
	return geom.Motion{
		Pos: m.Pos.Add(vel.Scale(sum)), Rot: geom.Rotation(spin.Scale(sum)).Mul(m.Rot),
		Vel: m.Vel.Add(vel.Scale(share)), Spin: m.Spin.Add(spin.Scale(share)),
	}
}

// fall is a point under constant acceleration that rebounds at height zero.
type fall struct {
	height, rate, accel, restitution float64
}

// push returns the distance and the speed that the surface has added after some seconds.
func (f fall) push(seconds float64) (distance, speed float64) {
	height, rate := f.at(seconds)
	return height - f.height - (f.rate+f.accel*seconds/2)*seconds, rate - f.rate - f.accel*seconds
}

// grip returns the share of a speed that friction has taken after some seconds,
// and that share's integral over time.
func (f fall) grip(friction, speed, seconds float64) (share, sum float64) {
	if speed == 0 {
		return 0, 0
	}
	rate := friction / speed
	if distance, pushed := f.push(seconds); rate*pushed < 1 {
		return rate * max(pushed, 0), rate * max(distance, 0)
	}
	early, late := 0.0, seconds
	for range 16 {
		middle := (early + late) / 2
		if _, pushed := f.push(middle); rate*pushed < 1 {
			early = middle
		} else {
			late = middle
		}
	}
	distance, _ := f.push(early)
	return 1, rate*max(distance, 0) + seconds - early
}

// at returns the height and its rate of change after some seconds.
func (f fall) at(seconds float64) (height, rate float64) {
	height, rate, accel := f.height, f.rate, f.accel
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
		height, rate, accel = 0, f.restitution*impactSpeed, min(accel, 0)
		seconds -= flight
	}
	return 0, 0
}
