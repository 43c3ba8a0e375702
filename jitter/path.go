package jitter

import (
	"slices"
	"time"

	"github.com/baton/baton/geom"
)

// knot is a sample on a path.
type knot struct {
	Sample
	// run tells which unbroken simulation the sample came from.
	run uint8
	// joined says whether it continues the knot before, once that is judged.
	judged, joined bool
}

// still reports whether the object neither moves nor turns.
func (k *knot) still() bool {
	return k.Asleep || k.Vel == geom.Vec3{} && k.Spin == geom.Vec3{}
}

func (k *knot) point() point { return point{k.Motion, 1, k.Teleports} }

// point is a place on a path.
type point struct {
	geom.Motion
	// pace is the share of its velocity at which the pose really advances. It
	// is below 1 where the path runs out.
	pace      float64
	teleports uint8
}

// drawn returns the motion as the eye sees it.
func (p point) drawn() geom.Motion {
	p.Vel, p.Spin = p.Vel.Scale(p.pace), p.Spin.Scale(p.pace)
	return p.Motion
}

// path is an object's motion as a function of time. It is continuous, except
// between knots that are not joined.
type path struct {
	knots []knot // in order of time

	// The trend and the curve are worked out when first needed, and kept.
	fitted, curved bool
	curveEnd       time.Duration
	trend          trend // at the newest knot, if fitted
	curve          curve // into the knot at curveEnd, if curved
}

func (p *path) clear() { *p = path{knots: p.knots[:0]} }

// joined reports whether a curve leads into knot i.
func (p *path) joined(i int) bool {
	k := &p.knots[i]
	if !k.judged {
		k.judged, k.joined = true, joined(&p.knots[i-1], k)
	}
	return k.joined
}

// settled reports whether the kept curve covers a moment, so that no knot has
// changed the path there since it was last read.
func (p *path) settled(moment time.Duration) bool {
	i := p.after(moment)
	return p.curved && i < len(p.knots) && p.knots[i].Time == p.curveEnd
}

// newest returns the last knot, or a zero one.
func (p *path) newest() *knot {
	if len(p.knots) == 0 {
		return &knot{}
	}
	return &p.knots[len(p.knots)-1]
}

// after returns the index of the first knot later than at.
func (p *path) after(at time.Duration) int {
	i := len(p.knots)
	for i > 0 && p.knots[i-1].Time > at {
		i--
	}
	return i
}

// restsSince reports whether the object has no more than trembled since a moment.
func (p *path) restsSince(moment time.Duration) bool {
	const speed, spin = 0.05, 0.1
	knots := p.knots[max(p.after(moment)-1, 0):]
	return !slices.ContainsFunc(knots, func(k knot) bool {
		return k.Vel.Len() > speed || k.Spin.Len() > spin || k.Teleports != knots[0].Teleports ||
			k.Pos.Dist(knots[0].Pos) > joinSlack || k.Rot.Angle(knots[0].Rot) > joinTurnSlack
	})
}

// beginWith replaces the path, as far as another reaches, by that one.
func (p *path) beginWith(other *path) {
	const metres, speed = 0.1, 2
	last := other.newest()
	end := p.after(last.Time)
	// Where the two agree there is no seam, or an impact in the next step would be eased away.
	agree := end > 0 && p.knots[end-1].Pos.Dist(last.Pos) < metres && p.knots[end-1].Vel.Dist(last.Vel) < speed
	for i := end; i < len(p.knots); i++ {
		if p.knots[i].judged = false; agree {
			p.knots[i].run = last.run
		}
	}
	p.knots = slices.Replace(p.knots, 0, end, other.knots...)
	p.fitted, p.curved = false, false
}

// insert adds a sample, in place of all that other runs said of its time and later.
func (p *path) insert(sample *Sample, run uint8) {
	from := p.after(sample.Time - 1)
	to := from
	for to < len(p.knots) && (p.knots[to].Time == sample.Time || p.knots[to].run != run) {
		to++
	}
	if from == len(p.knots) {
		p.knots = append(p.knots, knot{})
	} else {
		p.knots = slices.Replace(p.knots, from, to, knot{})
	}
	k := &p.knots[from]
	k.Sample, k.run = *sample, run
	k.Rot = sample.Rot.Normalize()
	if k.Asleep {
		k.Vel, k.Spin = geom.Vec3{}, geom.Vec3{}
	}
	if from+1 < len(p.knots) {
		p.knots[from+1].judged = false
	}
	p.fitted, p.curved = false, p.curved && k.Time > p.curveEnd
}

// crowded reports whether the path should be trimmed. Waiting until it would
// have to grow saves moving the knots each time.
func (p *path) crowded() bool { return len(p.knots) >= min(cap(p.knots), maxSamples) }

// trim drops the knots that neither the path from the oldest moment on nor the
// trend depends on.
func (p *path) trim(oldest time.Duration) {
	const lookBack = 3 // the knot before the moment, and two to judge an impact by
	drop := min(p.after(oldest)-lookBack, len(p.knots)-trendKnots)
	if drop = max(drop, len(p.knots)-maxSamples); drop > 0 {
		p.knots = slices.Delete(p.knots, 0, drop)
	}
}

// spacing returns the usual seconds between the latest knots. One long gap is
// an outage or a sleep, and does not count.
func (p *path) spacing() float64 { return spacing(p.knots) }

func spacing(knots []knot) float64 {
	n := len(knots)
	if n < 3 || knots[n-2].Asleep {
		return 0
	}
	return min(gap(&knots[n-2], &knots[n-1]), gap(&knots[n-3], &knots[n-2]))
}

func gap(a, b *knot) float64 { return float64(b.Time-a.Time) / float64(time.Second) }

func (p *path) at(moment time.Duration, body *Body) (here point) {
	p.read(&here, moment, body)
	return here
}

// read is at without the copies, which cost as much as a simple guess does.
func (p *path) read(into *point, moment time.Duration, body *Body) {
	switch i := p.after(moment); {
	case len(p.knots) == 0:
		*into = point{Motion: geom.Motion{Rot: geom.Identity()}}
	case i == 0:
		*into = point{p.knots[0].Motion, 0, p.knots[0].Teleports}
	case i == len(p.knots) || !p.joined(i):
		p.beyond(into, i-1, moment, body)
	default:
		*into = p.before(i, moment, body)
	}
}

// before interpolates on the curve into knot i.
func (p *path) before(i int, moment time.Duration, body *Body) point {
	a, b := &p.knots[i-1], &p.knots[i]
	if !p.curved || p.curveEnd != b.Time {
		p.curve, p.curveEnd, p.curved = newCurve(p.knots[:i+1]), b.Time, true
	}
	m := p.curve.at(a, b, moment)
	if corner := p.curve.change; corner.start == corner.end {
		// The corner of a bounce is an estimate, and may lie inside the floor.
		nearer := a
		if p.curve.length-(b.Time-moment).Seconds() > corner.end {
			nearer = b
		}
		m.Pos = body.confine(nearer.Pose(), m.Pose()).Pos
	}
	return point{m, 1, b.Teleports}
}

// beyond extrapolates from knot i as if it were the newest.
func (p *path) beyond(into *point, i int, moment time.Duration, body *Body) {
	from := &p.knots[i]
	if from.Asleep || moment == from.Time {
		*into = from.point()
		return
	}
	course := &p.trend
	if i < len(p.knots)-1 {
		earlier := fitTrend(p.knots[:i+1], body.Gravity)
		course = &earlier
	} else if !p.fitted {
		p.trend, p.fitted = fitTrend(p.knots, body.Gravity), true
	}
	seconds, pace := course.limit(float64(moment-from.Time) / float64(time.Second))
	into.pace, into.teleports = pace, from.Teleports
	course.advance(&into.Motion, &from.Motion, seconds)
	if body.Scenery != nil {
		into.Motion = body.deflect(from.Motion, into.Motion, seconds)
	}
}
