package solver

import (
	"slices"

	"github.com/baton/baton/physics/internal/qmath"
)

const (
	// slowestBounce is the least speed of approach that bounces.
	slowestBounce = 50 * qmath.Millimetre
	// A contact does not bounce if gravity would close it again within 2/hopRate seconds.
	hopRate = 30
	// impactReach is how far apart, as a speed over one substep, points that strike together may be.
	impactReach = qmath.Metre / 2
	// maxImpactRounds bounds the impacts of one contact in a substep. Later ones do not bounce.
	maxImpactRounds = 24
	// hiddenGap, added to a Gap, keeps the passes from acting on its point.
	hiddenGap = 2 * maxOpening
)

// Bouncy is a contact whose impacts are timed within the substep.
type Bouncy struct {
	Bundle      *Bundle
	Lane        int
	Restitution int32 // a measure

	threshold int64 // the least speed of approach that bounces
	seen      int32 // the count of impacts when it was last looked at
	closing   uint8 // a bit for each point that approaches faster than the threshold, and is not due yet
}

func (c *Bouncy) bodies() (a, b int32) { return c.Bundle.read[0][c.Lane], c.Bundle.read[1][c.Lane] }

// Bouncer bounces contacts at the moment, within a substep, at which they strike.
//
// Impacts are between two bodies at a time, and none adds energy. A blow passes
// along a row of touching bodies as one impact after another.
type Bouncer struct {
	// Contacts must be in an order that is the same on every machine, with those of two bodies together.
	Contacts []Bouncy

	bodies  []Body
	courses []Course
	struck  []struck // by body
	impacts []impact
	patches []patch
	settled bool // the rounds did not run out
}

// struck is what this substep's impacts have done to a body.
type struck struct {
	// lag corrects the substep's travel, since the body had its old velocity until the impact.
	lag Twist
	// These are from its latest impact.
	velocity Twist
	passed   int64 // the ratio of the substep before it
	last     int32 // the count of impacts after it
}

// change notes that the body's velocity became v at the time of its latest impact.
func (s *struck) change(v *Twist) {
	linear, angular := v.Linear().Sub(s.velocity.Linear()), v.Angular().Sub(s.velocity.Angular())
	s.lag.Set(s.lag.Linear().Sub(linear.Scale(s.passed)), s.lag.Angular().Sub(angular.Scale(s.passed)))
	s.velocity = *v
}

// impact is a range of patches.
type impact struct{ from, to int }

// Strike makes a substep's impacts, after Accelerate. It hides from the passes the
// points that will strike later, which they would otherwise slow down beforehand.
func (s *Bouncer) Strike(bodies []Body, courses []Course, rate int64) {
	s.bodies, s.courses, s.impacts, s.patches = bodies, courses, s.impacts[:0], s.patches[:0]
	if s.settled = true; len(s.Contacts) == 0 {
		return
	}
	s.struck = slices.Grow(s.struck[:0], len(bodies))[:len(bodies)]
	for i := range s.Contacts {
		k := &s.Contacts[i]
		a, b := k.bodies()
		c := contact{Bundle: k.Bundle, i: k.Lane}
		var still Twist
		normal := c.axis(normalAxis)
		pull := max(qmath.Abs(parting(&still, &courses[a].Gain, normal)), qmath.Abs(parting(&still, &courses[b].Gain, normal)))
		k.threshold, k.seen = max(slowestBounce, pull>>qmath.MeasureBits*rate/hopRate), -1
		s.struck[a], s.struck[b] = struck{}, struck{}
	}
	s.settled = false
	for round := 0; round < maxImpactRounds && !s.settled; round++ {
		before := len(s.impacts)
		s.round()
		s.settled = len(s.impacts) == before
	}
	s.shiftClosing(hiddenGap)
}

func (s *Bouncer) shiftClosing(by int32) {
	for i := range s.Contacts {
		k := &s.Contacts[i]
		for point := 0; k.closing>>point != 0; point++ {
			k.Bundle.pushes[point].state[k.Lane].b += by * int32(k.closing>>point&1)
		}
	}
}

// round looks at each two bodies of which one has been struck since the last look.
func (s *Bouncer) round() {
	for rest := s.Contacts; len(rest) > 0; {
		a, b := rest[0].bodies()
		n := 1
		for n < len(rest) && rest[n].Bundle.read[0][rest[n].Lane] == a && rest[n].Bundle.read[1][rest[n].Lane] == b {
			n++
		}
		if rest[0].seen < max(s.struck[a].last, s.struck[b].last) {
			rest[0].seen = int32(len(s.impacts))
			s.meet(rest[:n])
		}
		rest = rest[n:]
	}
}

// eachPoint visits the points of a contact, with how fast each approaches and
// its gap, as a speed, at the end of the substep.
func (s *Bouncer) eachPoint(k *Bouncy, visit func(point int, approach, gap int64)) {
	c := contact{Bundle: k.Bundle, i: k.Lane}
	c.gather(s.bodies)
	a, b := k.bodies()
	normal := c.axis(normalAxis)
	linear := parting(&c.a.Velocity, &c.b.Velocity, normal) + halfMeasure
	for point := range c.pushes[:c.points] {
		r := &c.pushes[point]
		if r.mass[c.i].a == 0 {
			return // the lane has fewer points than its bundle
		}
		speed := int64(c.speed(r, linear))
		gap := int64(r.state[c.i].b)<<gapShift + speed
		if s.struck[a].last|s.struck[b].last != 0 {
			lag, row := relativeOf(&s.struck[a].lag, &s.struck[b].lag), c.impactRowOf(r, normal)
			gap += lag.speed(&row)
		}
		visit(point, -speed, gap)
	}
}

// meet makes the earliest impact that is due among the contacts of two bodies.
func (s *Bouncer) meet(contacts []Bouncy) {
	var first *Bouncy
	var left int64 // the ratio of the substep that follows the impact
	for i := range contacts {
		k := &contacts[i]
		k.closing = 0
		s.eachPoint(k, func(point int, approach, gap int64) {
			switch {
			case approach <= k.threshold:
			case gap >= 0:
				k.closing |= 1 << point
			case first == nil || qmath.Fraction(-gap, approach) > left:
				first, left = k, qmath.Fraction(-gap, approach)
			}
		})
	}
	if first == nil {
		return
	}
	from := len(s.patches)
	for i := range contacts {
		p, c := patch{contact: &contacts[i]}, contact{Bundle: contacts[i].Bundle, i: contacts[i].Lane}
		s.eachPoint(p.contact, func(point int, approach, gap int64) {
			if gap+qmath.Mul(approach, left) > impactReach {
				return
			}
			if p.points++; p.points == 1 {
				p.rows[0], p.rows[1] = c.impactRowOf(&c.slides[0], c.axis(0)), c.impactRowOf(&c.slides[1], c.axis(1))
			} else {
				p.rows[2] = c.impactRowOf(&c.twist, [3]int32{})
			}
			p.pushes()[p.points-1] = c.impactRowOf(&c.pushes[point], c.axis(normalAxis))
		})
		if p.points > 0 {
			s.patches = append(s.patches, p)
		}
	}
	if len(s.patches) > from {
		s.impacts = append(s.impacts, impact{from, len(s.patches)})
		s.bounce(s.patches[from:], int64(first.Restitution), left)
	}
}

// bounce applies an impact after which the given ratio of the substep is left.
func (s *Bouncer) bounce(patches []patch, restitution, left int64) {
	k := patches[0].contact
	a, b := k.bodies()
	// A substep's velocity is that of its middle. The bounce needs that of the moment of impact.
	v := relativeOf(&s.bodies[a].Velocity, &s.bodies[b].Velocity)
	v.linear = v.linear.Add(s.courses[b].Gain.Linear().Sub(s.courses[a].Gain.Linear()).Scale(qmath.Unit/2 - left))
	rebound(patches, v, restitution)

	var change kick
	for p := range patches {
		for i := range patches[p].allRows() {
			change.add(&patches[p].rows[i], patches[p].rows[i].impulse)
		}
		load := &patches[p].contact.Bundle.friction[patches[p].contact.Lane].b
		*load = int32(min(int64(*load)+(patches[p].pressure()+LoadScale-1)/LoadScale, maxImpulse))
	}
	s.give(k, &change, qmath.Unit-left, int32(len(s.impacts)))
	v = relativeOf(&s.bodies[a].Velocity, &s.bodies[b].Velocity)
	for p := range patches {
		for i := range patches[p].pushes() {
			patches[p].pushes()[i].speed = v.speed(&patches[p].pushes()[i])
		}
	}
}

// give shares a kick between a contact's bodies, when the given
// ratio of the substep has passed and count impacts have been made.
func (s *Bouncer) give(k *Bouncy, change *kick, passed int64, count int32) {
	shares := k.Bundle.share[k.Lane]
	for side, share := range [2]int32{shares.a, shares.b} {
		if share == 0 {
			continue
		}
		body := k.Bundle.read[side][k.Lane]
		v, hit := &s.bodies[body].Velocity, &s.struck[body]
		hit.velocity, hit.passed, hit.last = *v, passed, count
		v.Set(v.Linear().Add(k.Bundle.locks[side].Drop(change.impulse).ScaleMeasure(int64(share))), v.Angular().Add(change.spins[side]))
		hit.change(v)
	}
}

// Advance corrects the travel of the struck bodies, after the package's Advance.
func (s *Bouncer) Advance() {
	for i := range s.impacts {
		a, b := s.patches[s.impacts[i].from].contact.bodies()
		for _, body := range [2]int32{a, b} {
			hit, moved, course := &s.struck[body], &s.bodies[body].moved, &s.courses[body]
			if hit.last != int32(i+1) {
				continue
			}
			// What other contacts did to it since, they did in answer to the impact.
			hit.change(moved)
			moved.Set(moved.Linear().Add(hit.lag.Linear()), moved.Angular().Add(hit.lag.Angular()))
			course.Linear, course.Angular = course.Linear.Add(hit.lag.Linear()), course.Angular.Add(hit.lag.Angular())
		}
	}
}

// Turns splits a body's spin through the substep into the parts before and after
// its latest impact. It is for a body of one of the Contacts, after Advance.
func (s *Bouncer) Turns(body int32) (before, after qmath.Vec) {
	hit := &s.struck[body]
	before = hit.velocity.Angular().Scale(hit.passed).Add(hit.lag.Angular())
	return before, s.bodies[body].moved.Angular().Sub(before)
}

// Finish ends a substep, after Relax.
//
// An impact takes its bodies to be free. If joints or other contacts held one
// back, the other gets the speed that it lacks: a ball bounces as high from a
// crate on the floor as from the floor.
func (s *Bouncer) Finish() {
	if s.shiftClosing(-hiddenGap); !s.settled {
		return
	}
	for i, hit := range s.impacts {
		k := s.patches[hit.from].contact
		a, b := k.bodies()
		if max(s.struck[a].last, s.struck[b].last) > int32(i+1) {
			continue
		}
		v, change := relativeOf(&s.bodies[a].Velocity, &s.bodies[b].Velocity), kick{}
		for p := hit.from; p < hit.to; p++ {
			for j := range s.patches[p].pushes() {
				if r := &s.patches[p].pushes()[j]; r.impulse > 0 && v.speed(r) < r.speed {
					impulse := min(qmath.MulMeasure(max(v.speed(r)-r.speed, -maxImpulse), r.mass), maxImpulse)
					v.apply(r, impulse)
					change.add(r, impulse)
				}
			}
		}
		s.give(k, &change, 0, int32(i+1))
	}
}
