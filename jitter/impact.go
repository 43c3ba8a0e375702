package jitter

import (
	"math"
	"time"

	"github.com/baton/baton/geom"
)

const (
	// An acceleration is an impact if it is over impactAccel m/s², and
	// impactRatio times the one before.
	impactAccel = 15.0
	impactRatio = 1.5
	// An impact that is learnt of within this many seconds is still shown as one.
	freshImpact = 0.3
	// A bounce may be shown this much too early or too late.
	bounceSlack = 100 * time.Millisecond
	// A change of velocity under this many m/s may as well fade.
	slightestKick = 0.2
)

func acceleration(a, b *knot) float64 {
	x, y, z := b.Vel[0]-a.Vel[0], b.Vel[1]-a.Vel[1], b.Vel[2]-a.Vel[2]
	return math.Sqrt(x*x+y*y+z*z) / gap(a, b)
}

// endsInImpact reports whether the velocity changed abruptly between the last
// two knots.
func endsInImpact(knots []knot) bool {
	n := len(knots)
	accel := acceleration(&knots[n-2], &knots[n-1])
	return accel > impactAccel && (n < 3 || accel > impactRatio*acceleration(&knots[n-3], &knots[n-2]))
}

// amidImpact reports whether the last gap holds an impact, or the rest of one that began in the gap before.
// The rest must be harder than any swerve.
func amidImpact(knots []knot) bool {
	n := len(knots)
	return endsInImpact(knots) || n > 2 && acceleration(&knots[n-2], &knots[n-1]) > 2*impactAccel && endsInImpact(knots[:n-1])
}

// allowForImpacts returns what was shown at a moment, less any difference from
// its revision that comes of a real impact being shown late or early. Easing
// that out would turn a blow to rubber, or add one bounce to another.
func (p *path) allowForImpacts(moment time.Duration, shown, revised geom.Motion, body *Body) geom.Motion {
	if shown.Vel.Dist(revised.Vel) < slightestKick {
		return shown
	}
	allow := func(from, to *geom.Motion) {
		shown.Vel = kicked(shown.Vel, to.Vel.Sub(from.Vel), revised.Vel)
		shown.Spin = kicked(shown.Spin, to.Spin.Sub(from.Spin), revised.Spin)
	}
	next := p.after(moment)
	for i := min(next, len(p.knots)-1); i > 0; i-- {
		a, b := &p.knots[i-1], &p.knots[i]
		if a.Teleports != b.Teleports || (moment-b.Time).Seconds()+movingTime(a, b) > freshImpact {
			break
		}
		if a.still() || a.run == b.run && endsInImpact(p.knots[:i+1]) {
			allow(&a.Motion, &b.Motion)
		}
	}

	last, newest := &p.knots[max(next-1, 0)], p.newest()
	if last.run != newest.run || last.Teleports != newest.Teleports {
		return shown
	}
	earlier := p.at(max(moment-bounceSlack, min(moment, newest.Time)), body).Motion
	later := p.at(moment+bounceSlack, body).Motion
	if earlier.Vel.Dist(later.Vel) > impactAccel*2*bounceSlack.Seconds() {
		allow(&earlier, &later) // the guess has bounced, and the picture has not
		allow(&later, &earlier) // or the other way round
	}
	return shown
}

// kicked returns a rate, with as much of a kick as brings it nearest to another.
func kicked(rate, kick, towards geom.Vec3) geom.Vec3 {
	size := kick.Dot(kick)
	if size == 0 {
		return rate
	}
	return rate.Add(kick.Scale(clamp(towards.Sub(rate).Dot(kick)/size, 0, 1)))
}
