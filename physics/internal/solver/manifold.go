package solver

import (
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/qmath"
)

// gapShift is how many fraction bits a Gap has fewer than a measure.
const gapShift = 4

// Gap is a separation, as the speed that would close it in one substep.
type Gap int32

const maxGap = 1 << 30

// NewGap converts a separation, given the number of substeps in a second.
func NewGap(separation, rate int64) Gap {
	return Gap(qmath.Clamp((separation*rate+1<<gapShift>>1)>>gapShift, maxGap))
}

// Point is one point of a Manifold.
type Point struct {
	Anchor  qmath.Vec32 // from B's centre of mass
	Gap     Gap         // the solver keeps it up to date as the bodies move
	Impulse int32
}

// Manifold is a contact between bodies A and B as it lasts from step to step.
// Vectors are in the world's axes.
type Manifold struct {
	Normal qmath.Vec32 // from A to B
	Offset qmath.Vec32 // added to an anchor, it gives the anchor from A's centre of mass

	// Friction acts at one anchor, Centre, and resists twisting with a lever of Spread.
	Centre qmath.Vec32
	Spread int32

	Friction, Restitution int32 // coefficients, as measures
	Drag                  qmath.Vec32
	Twist                 int32
	// Load is the sum of the last step's normal impulses, divided by LoadScale.
	Load int32

	Count  int32
	Points [collide.MaxPoints]Point
}

// LoadScale keeps a Manifold's Load within 32 bits.
const LoadScale = 64

// LeastGap returns the gap of the deepest point.
func (m *Manifold) LeastGap() Gap {
	least := m.Points[0].Gap
	for i := range m.Points[:m.Count] {
		least = min(least, m.Points[i].Gap)
	}
	return least
}

// Forget drops the impulses.
func (m *Manifold) Forget() {
	m.Drag, m.Twist, m.Load = qmath.Vec32{}, 0, 0
	for i := range m.Points {
		m.Points[i].Impulse = 0
	}
}

// Renew takes the points of found, which must have some, and hands each old
// impulse to the nearest. The origin of found is B's centre of mass.
func (m *Manifold) Renew(found *collide.Manifold, rate int64) {
	const sameSide = qmath.Unit * 9 / 10
	if m.Count == 0 || m.Normal.Vec().Dot(found.Normal) < sameSide {
		m.Count = 0
		m.Forget()
	}
	points := found.Points[:found.Count]
	var impulses [collide.MaxPoints]int64
	for _, old := range m.Points[:m.Count] {
		heir, nearest := 0, int64(-1)
		for i := range points {
			if d := points[i].Position.Sub(old.Anchor.Vec()); nearest < 0 || d.WideDot(d) < nearest {
				heir, nearest = i, d.WideDot(d)
			}
		}
		impulses[heir] += int64(old.Impulse)
	}
	m.Normal, m.Count = found.Normal.Pack(), int32(len(points))
	for i := range points {
		m.Points[i] = Point{points[i].Position.Pack(), NewGap(points[i].Separation, rate), int32(min(impulses[i], maxImpulse))}
	}
	m.placeFriction(points)
}

// placeFriction centres friction on the points that are near enough to bear weight.
func (m *Manifold) placeFriction(points []collide.Point) {
	if len(points) == 1 {
		m.Centre, m.Spread, m.Twist = m.Points[0].Anchor, 0, 0
		return
	}
	const bearing = 8 * qmath.Millimetre
	least := points[0].Separation
	for i := range points {
		least = min(least, points[i].Separation)
	}
	weight := func(p *collide.Point) int64 { return max(0, min(bearing, bearing+max(least, 0)-p.Separation)) + 1 }
	var centre vec
	var total, spread int64
	for i := range points {
		centre, total = centre.Add(points[i].Position.Times(weight(&points[i]))), total+weight(&points[i])
	}
	centre = vec{X: qmath.ShortDiv(centre.X, total), Y: qmath.ShortDiv(centre.Y, total), Z: qmath.ShortDiv(centre.Z, total)}
	for i := range points {
		spread += points[i].Position.Sub(centre).Bound() * weight(&points[i])
	}
	// Weight is spread over the patch, not carried by its corners.
	m.Centre, m.Spread = centre.Pack(), int32(qmath.ShortDiv(spread*2, 3*total))
}

// tangents returns the two directions of friction. Each has a limit of its own,
// so the first lies along the slip, or else along the force that prevents it:
// then friction is as strong in every direction.
//
// With skids, what slides on through the whole step has no second direction,
// whose grip would keep it to its course as a rail does.
func (m *Manifold) tangents(slip vec, skids bool) (first, second vec) {
	normal, drag, stoppable := m.Normal.Vec(), m.Drag.Vec(), int64(minSlip)
	if skids = skids && m.Load > 0 && drag != (vec{}); skids {
		stoppable += qmath.MulMeasure(int64(m.Load)*LoadScale, int64(m.Friction))
	}
	across := normal.WideCross(slip)
	slides := across.Shr(qmath.RatioBits).Bound() >= stoppable
	if !slides {
		across = normal.WideCross(drag)
	}
	if across == (vec{}) {
		second = normal.Perpendicular()
	} else {
		second, _ = across.Normalize()
	}
	if first = second.Cross(normal); skids && slides {
		return first, vec{}
	}
	return first, second
}
