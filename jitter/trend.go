package jitter

import (
	"math"

	"github.com/baton/baton/geom"
)

const (
	// A trend is fitted to at most trendKnots knots of the last trendWindow
	// seconds.
	trendKnots  = 10
	trendWindow = 0.5
	// Below this many m/s, the direction of travel is mostly noise.
	slowestTurn = 0.3
	// In a gap of this many seconds, a flight may begin or end unseen.
	sparse = 0.2
)

// trend is how an object's velocity was changing at a knot.
//
// Along the ground it is told as speed and heading, in which driving, sliding
// and circling are all nearly linear. Upwards it is an acceleration, which is
// exact for anything thrown.
type trend struct {
	speed, heading series // change since the knot, in m/s and radians about y
	lift           float64
	stop           float64 // seconds until braking ends at a standstill
	steered        bool    // the body turns with its direction of travel
	reach          float64 // seconds for which the trend is trusted
}

// fitTrend returns the trend at the last knot.
func fitTrend(knots []knot, gravity float64) trend {
	knots = knots[max(len(knots)-trendKnots, 0):]
	last := &knots[len(knots)-1]
	mostLift := 3*impactAccel + math.Abs(last.Vel[1])/minReach
	t := trend{
		lift:  clamp(fitLift(knots), -mostLift, mostLift),
		reach: clamp(1.5*spacing(knots), minReach, maxReach),
		stop:  math.Inf(1),
	}

	if gravity != 0 && inFlight(knots, gravity) {
		t.lift = gravity
	} else if gravity != 0 && spacing(knots) > sparse {
		t.lift = 0 // bounces between the samples make a fit worthless
	}

	var speeds, headings history
	speed := groundSpeed(last.Vel)
	turning := speed > slowestTurn
	for i := len(knots) - 1; i > 0; i-- {
		a, b := &knots[i-1], &knots[i]
		if speeds.enough() || !oneMotion(a, b) || amidImpact(knots[:i+1]) {
			break
		}
		if a.run != b.run {
			continue // two simulations' velocities differ without any force
		}
		seconds := gap(a, b)
		speeds.prepend(seconds, groundSpeed(b.Vel)-groundSpeed(a.Vel))
		if turning = turning && groundSpeed(a.Vel) > slowestTurn; turning {
			headings.prepend(seconds, turnBetween(a.Vel, b.Vel))
		}
	}
	if speed == 0 {
		return t
	}
	t.speed = speeds.fit(speedPrior)
	t.heading = headings.fit(headingPrior.withNoise(speedPrior.noise / speed))
	t.stop = t.speed.reaches(-speed, t.reach+glideTime)

	const spinSlack = 0.3 // rad/s
	t.steered = math.Abs(last.Spin[1]-t.heading[0]) < spinSlack+math.Abs(t.heading[0])/2
	return t
}

// oneMotion reports whether the velocities at a and b say anything of the
// forces between them.
func oneMotion(a, b *knot) bool {
	return a.Teleports == b.Teleports && !a.Asleep && gap(a, b) <= maxReach
}

// inFlight reports whether an object is probably falling freely at the last knot.
func inFlight(knots []knot, gravity float64) bool {
	const (
		leap      = 0.5  // m/s
		tolerance = 0.15 // of gravity
	)
	n := len(knots)
	b := &knots[n-1]
	leaping := math.Abs(b.Vel[1]) > leap
	if n == 1 || !oneMotion(&knots[n-2], b) {
		return leaping
	}
	a := &knots[n-2]
	seconds, gain := gap(a, b), b.Vel[1]-a.Vel[1]
	if math.Abs(gain/seconds-gravity) < tolerance*math.Abs(gravity) {
		return true
	}
	return leaping && (endsInImpact(knots) || seconds > sparse && math.Abs(gain) > leap/2)
}

// fitLift returns the upward acceleration that the last few gaps agree on. It
// looks past bounces, since gravity is the same after one.
func fitLift(knots []knot) float64 {
	const enough = 3
	var lift float64
	for i, seen := len(knots)-1, 0; i > 0 && seen < enough && oneMotion(&knots[i-1], &knots[i]); i-- {
		a, b := &knots[i-1], &knots[i]
		accel := (b.Vel[1] - a.Vel[1]) / gap(a, b)
		switch {
		case a.run != b.run:
		case endsInImpact(knots[:i+1]) || lift < 0 && accel > 0 && a.Vel[1] < 0 && b.Vel[1] > 0:
			if math.Abs(knots[len(knots)-1].Vel[1]) < slowestTurn && seen == 0 {
				return 0 // it landed
			}
		case seen == 0:
			lift, seen = accel, 1
		default:
			lift, seen = agreed(lift, accel), seen+1
		}
	}
	return lift
}

// agreed returns the smaller of two rates, or zero if their signs differ.
func agreed(a, b float64) float64 { return clamp(a, min(b, 0), max(b, 0)) }

func groundSpeed(v geom.Vec3) float64 { return math.Sqrt(v[0]*v[0] + v[2]*v[2]) }

// turnBetween returns the angle about y from one direction to another.
func turnBetween(a, b geom.Vec3) float64 {
	return math.Atan2(a[2]*b[0]-a[0]*b[2], a[0]*b[0]+a[2]*b[2])
}

// limit returns how many seconds to extrapolate when some have passed, and at
// what pace that grows: in step with them at first, then gliding to a stop.
func (t *trend) limit(passed float64) (seconds, pace float64) {
	glided := min(passed-t.reach, glideTime)
	if glided <= 0 {
		return passed, 1
	}
	return t.reach + glided - glided*glided/(2*glideTime), 1 - glided/glideTime
}

// advance sets to to the motion some seconds after the knot's.
func (t *trend) advance(to, from *geom.Motion, seconds float64) {
	*to = from.Advance(seconds)
	to.Pos[1] += t.lift * seconds * seconds / 2
	to.Vel[1] += t.lift * seconds
	if t.speed == (series{}) && t.heading == (series{}) {
		return
	}

	moving := min(seconds, t.stop)
	start := groundSpeed(from.Vel)
	ahead, left := t.travel(start, moving)
	x, z := from.Vel[0], from.Vel[2]
	to.Pos[0], to.Pos[2] = from.Pos[0]+x*ahead+z*left, from.Pos[2]+z*ahead-x*left
	ahead, left = t.groundVelocity(start, moving)
	to.Vel[0], to.Vel[2] = x*ahead+z*left, z*ahead-x*left
	if t.steered {
		turn, rate := t.heading.at(moving)
		to.Rot = geom.Rotation(geom.Vec3{1: turn - t.heading[0]*moving}).Mul(to.Rot)
		to.Spin[1] += rate - t.heading[0]
	}
}

// groundVelocity returns the velocity along and across that at the knot, in
// multiples of the speed there.
func (t *trend) groundVelocity(speed, seconds float64) (ahead, left float64) {
	gain, _ := t.speed.at(seconds)
	turn, _ := t.heading.at(seconds)
	sin, cos := math.Sincos(turn)
	// A few jolts in a row can look like a force that nothing could keep up.
	scale := max(1+min(gain, speed+impactAccel*seconds)/speed, 0)
	return scale * cos, scale * sin
}

// travel integrates the ground velocity by two-point Gauss quadrature.
func (t *trend) travel(speed, seconds float64) (ahead, left float64) {
	const (
		piece = 0.2                // seconds
		node  = 0.2886751345948129 // 1/√12
	)
	for from := 0.0; from < seconds; from += piece {
		length := min(piece, seconds-from)
		earlyAhead, earlyLeft := t.groundVelocity(speed, from+length*(0.5-node))
		lateAhead, lateLeft := t.groundVelocity(speed, from+length*(0.5+node))
		ahead, left = ahead+(earlyAhead+lateAhead)*length/2, left+(earlyLeft+lateLeft)*length/2
	}
	return ahead, left
}
