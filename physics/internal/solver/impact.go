package solver

import "github.com/baton/baton/physics/internal/qmath"

// impactRow is one row of a contact, copied out of its lane.
type impactRow struct {
	axis, push  vec // measures; push is the relative velocity that a unit of impulse gives
	lever, turn [2]vec
	mass        int64 // a negated measure
	impulse     int64
	// speed is what the row had before the impact, until the impact is over; then what it had after.
	speed int64
}

// impactRowOf copies a row out of the contact's lane.
func (c *contact) impactRowOf(r *row, axis [3]int32) impactRow {
	sides := func(w *[3]wide) [2]vec {
		x, y, z := w[0][c.i], w[1][c.i], w[2][c.i]
		return [2]vec{{X: int64(x.a), Y: int64(y.a), Z: int64(z.a)}, {X: int64(x.b), Y: int64(y.b), Z: int64(z.b)}}
	}
	along, shares := vec{X: int64(axis[0]), Y: int64(axis[1]), Z: int64(axis[2])}, c.share[c.i]
	lost := (AllAxes &^ c.locks[0]).Drop(along).ScaleMeasure(-int64(shares.a)).Add((AllAxes &^ c.locks[1]).Drop(along).ScaleMeasure(int64(shares.b)))
	return impactRow{
		axis: along, push: along.Sub(lost), lever: sides(&r.lever), turn: sides(&r.turn),
		mass: int64(r.mass[c.i].a) << c.massShift / (qmath.Unit / qmath.Metre),
	}
}

// relative is the velocity of B against A, and the spin of each.
type relative struct {
	linear vec
	spins  [2]vec
}

func relativeOf(a, b *Twist) relative {
	return relative{b.Linear().Sub(a.Linear()), [2]vec{a.Angular(), b.Angular()}}
}

func (v *relative) speed(r *impactRow) int64 {
	return (r.axis.WideDot(v.linear) + r.lever[0].WideDot(v.spins[0]) + r.lever[1].WideDot(v.spins[1]) + halfMeasure) >> qmath.MeasureBits
}

func (v *relative) apply(r *impactRow, impulse int64) {
	v.linear = v.linear.Add(r.push.ScaleMeasure(impulse))
	v.spins[0], v.spins[1] = v.spins[0].Add(r.turn[0].ScaleMeasure(impulse)), v.spins[1].Add(r.turn[1].ScaleMeasure(impulse))
}

// kick is what an impact gives its bodies: an impulse that they share, and a spin for each.
type kick struct {
	impulse vec
	spins   [2]vec
}

func (k *kick) add(r *impactRow, impulse int64) {
	k.impulse = k.impulse.Add(r.axis.ScaleMeasure(impulse))
	k.spins[0], k.spins[1] = k.spins[0].Add(r.turn[0].ScaleMeasure(impulse)), k.spins[1].Add(r.turn[1].ScaleMeasure(impulse))
}

// stop changes a row's impulse to cancel its speed, as far as the bounds allow.
func (v *relative) stop(r *impactRow, low, high int64) {
	impulse := max(low, min(r.impulse+qmath.MulMeasure(qmath.Clamp(v.speed(r), 2*maxImpulse), r.mass), high))
	v.apply(r, impulse-r.impulse)
	r.impulse = impulse
}

// patch is the part of one contact that strikes in an impact.
type patch struct {
	contact *Bouncy
	points  int
	// rows holds the two slides, the twist and then the points.
	rows [frictionRows + len(Bundle{}.pushes)]impactRow
}

const frictionRows = 3

func (p *patch) allRows() []impactRow { return p.rows[:frictionRows+p.points] }
func (p *patch) pushes() []impactRow  { return p.rows[frictionRows:][:p.points] }

func (p *patch) pressure() (total int64) {
	for i := range p.pushes() {
		total += p.pushes()[i].impulse
	}
	return total
}

// rub applies as much friction as the patch's pressure allows.
func (p *patch) rub(v *relative) {
	limit := min(qmath.MulMeasure(p.pressure(), int64(p.contact.Bundle.friction[p.contact.Lane].a)), maxImpulse)
	for i := range frictionRows {
		v.stop(&p.rows[i], -limit, limit)
	}
}

// rebound finds the impulses of an impact between two bodies that move at v.
//
// It follows Poisson: the impulses that stop the bodies are given again, times the
// restitution. With friction that can add energy, so the result is scaled back if it does.
func rebound(patches []patch, v relative, restitution int64) {
	const rounds, settled = 40, 2
	eachRow := func(visit func(r *impactRow)) {
		for p := range patches {
			for i := range patches[p].allRows() {
				visit(&patches[p].rows[i])
			}
		}
	}
	eachRow(func(r *impactRow) { r.speed = v.speed(r) })
	for range rounds {
		before := v
		for p := range patches {
			for i := range patches[p].pushes() {
				v.stop(&patches[p].pushes()[i], 0, maxImpulse)
			}
			patches[p].rub(&v)
		}
		if v.linear.Sub(before.linear).Bound()+v.spins[0].Sub(before.spins[0]).Bound()+v.spins[1].Sub(before.spins[1]).Bound() <= settled {
			break
		}
	}
	for p := range patches {
		for i := range patches[p].pushes() {
			r := &patches[p].pushes()[i]
			again := qmath.MulMeasure(r.impulse, restitution)
			v.apply(r, again)
			r.impulse += again
		}
	}
	for p := range patches {
		patches[p].rub(&v)
	}

	// At s times the impulses, the bodies gain s²×stored/2 − s×absorbed of energy.
	const dropped = 6 // bits, so that the sums fit
	var absorbed, stored int64
	eachRow(func(r *impactRow) {
		absorbed -= r.impulse * r.speed >> dropped
		stored += r.impulse * (v.speed(r) - r.speed) >> dropped
	})
	if stored > 2*absorbed {
		scale := qmath.Fraction(2*absorbed, stored)
		eachRow(func(r *impactRow) { r.impulse = qmath.Mul(r.impulse, scale) })
	}
}
