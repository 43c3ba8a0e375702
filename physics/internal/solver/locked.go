package solver

import "github.com/baton/baton/physics/internal/qmath"

// A body that cannot move along some axes yields less than its share. A contact that presses
// it along one has a bundle to itself, which only the Go form of the passes can solve.

// lockedShift is how many fraction bits the masses of such a contact give up, to be larger.
const lockedShift = 8

// PressesLock reports whether a normal has a part worth minding along any of the axes.
func PressesLock(normal qmath.Vec32, locked Axes) bool {
	return (AllAxes &^ locked).Drop(normal.Vec()).Bound() > qmath.Unit/16
}

// Lock tells a bundle with one contact, after Set, the axes along which its bodies cannot move.
func (u *Bundle) Lock(a, b Axes, tuning *Tuning) {
	c := contact{Bundle: u}
	u.locks, u.massShift = [2]Axes{a, b}, lockedShift
	weigh := func(r *row, axis [3]int32) {
		const immovable, leastYield = 16, qmath.Metre>>(lockedShift+1) + 1
		k := c.impactRowOf(r, axis)
		yield := (k.axis.WideDot(k.push) + k.lever[0].WideDot(k.turn[0]) + k.lever[1].WideDot(k.turn[1])) >> qmath.MeasureBits
		mass := -qmath.ShortDiv(qmath.Unit<<(qmath.MeasureBits-lockedShift), max(yield, leastYield))
		if yield < immovable {
			mass, r.state[0].a = -1, 0
		}
		r.mass[0] = twin{int32(mass), int32(qmath.Mul(mass, tuning.firmness))}
	}
	for i := range u.pushes[:u.points] {
		weigh(&u.pushes[i], c.axis(normalAxis))
	}
	if u.points > 1 {
		weigh(&u.twist, [3]int32{})
	}
	for i := range u.slides {
		weigh(&u.slides[i], c.axis(i))
	}
	normal := c.impactRowOf(&u.pushes[0], c.axis(normalAxis))
	u.yield = int32(normal.axis.WideDot(normal.push) >> qmath.MeasureBits)
}

// RunLocked makes a pass over bundles that have been locked.
func (p Pass) RunLocked(bundles []Bundle, bodies []Body, tuning *Tuning) {
	p.runGo(bundles, bodies, tuning)
}
