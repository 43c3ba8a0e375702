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
	knots  []knot // in order of time
	trend  trend  // at the newest knot, if fitted
	fitted bool
}

func (p *path) clear() { p.knots, p.fitted = p.knots[:0], false }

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

// insert adds k, in place of all that other runs said of its time and later.
func (p *path) insert(k knot) {
	k.Rot = k.Rot.Normalize()
	if k.Asleep {
		k.Vel, k.Spin = geom.Vec3{}, geom.Vec3{}
	}
	from := p.after(k.Time - 1)
	to := from
	for to < len(p.knots) && (p.knots[to].Time == k.Time || p.knots[to].run != k.run) {
		to++
	}
	p.knots, p.fitted = slices.Replace(p.knots, from, to, k), false
}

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

func gap(a, b *knot) float64 { return (b.Time - a.Time).Seconds() }

func (p *path) at(moment time.Duration, body *Body) point {
	i := p.after(moment)
	switch {
	case len(p.knots) == 0:
		return point{Motion: geom.Motion{Rot: geom.Identity()}}
	case i == 0:
		return point{p.knots[0].Motion, 0, p.knots[0].Teleports}
	case i == len(p.knots) || !joined(&p.knots[i-1], &p.knots[i]):
		return p.beyond(i-1, moment, body)
	}
	return point{interpolate(p.knots[:i+1], moment), 1, p.knots[i].Teleports}
}

// beyond extrapolates from knot i as if it were the newest.
func (p *path) beyond(i int, moment time.Duration, body *Body) point {
	from := &p.knots[i]
	if from.Asleep || moment == from.Time {
		return from.point()
	}
	course := &p.trend
	if i < len(p.knots)-1 {
		earlier := fitTrend(p.knots[:i+1])
		course = &earlier
	} else if !p.fitted {
		p.trend, p.fitted = fitTrend(p.knots), true
	}
	seconds, pace := course.limit((moment - from.Time).Seconds())
	return point{body.deflect(from.Motion, course.advance(from.Motion, seconds), seconds), pace, from.Teleports}
}
