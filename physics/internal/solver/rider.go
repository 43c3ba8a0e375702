package solver

import "github.com/baton/baton/physics/internal/qmath"

// Rider is a contact on a support that turns.
//
// A contact's levers hold for the start of the step. Left so, friction carries
// the rider along a tangent, and it drifts outward. A Rider moves the support's
// levers of friction with the rider, substep by substep.
type Rider struct {
	bundle      *Bundle
	lane, side  int
	lever, turn [2]vec // what each slide gains in a substep
}

// Rides reports whether a contact needs a Rider, and whether its support is A (0) or B (1).
func Rides(a, b Party) (side int, rides bool) {
	// A support that turns more slowly than this lets a rider 100 m out drift by a millimetre a minute.
	const leastSpin = qmath.Metre / 256
	support, rider := a, b
	if b.Mass.Inverse < a.Mass.Inverse {
		support, rider, side = b, a, 1
	}
	spin := support.Body.Velocity.Angular()
	if spin.Bound() < leastSpin {
		return side, false
	}
	// Among bodies of like mass that tumble past each other, neither is a support.
	const heavier = 16
	return side, support.Mass.Inverse*heavier <= rider.Mass.Inverse || TurnTogether(spin, rider.Body.Velocity.Angular())
}

// TurnTogether reports whether two spins are about the same.
func TurnTogether(a, b vec) bool { return b.Sub(a).Bound() < a.Bound()/8 }

// NewRider takes a lane that has been Set, and the number of substeps in a second.
func NewRider(u *Bundle, lane, side int, a, b Party, rate int64) Rider {
	// A's arm grows by B's travel against it, and B's by the opposite. A's levers are negated, so one shift serves both.
	shift := a.Body.Velocity.Linear().Sub(b.Body.Velocity.Linear()).Over(rate)
	support, share := a, -int64(u.share[lane].a)
	if side == 1 {
		support, share = b, int64(u.share[lane].b)
	}
	var inverse InverseInertia
	inverse.setScaled(&support.Mass.InverseInertia, share)
	r, c := Rider{bundle: u, lane: lane, side: side}, contact{Bundle: u, i: lane}
	for i := range r.lever {
		tangent := c.axis(i)
		r.lever[i] = shift.CrossMeasure(vec{X: int64(tangent[0]), Y: int64(tangent[1]), Z: int64(tangent[2])})
		r.turn[i] = inverse.apply(r.lever[i])
		// A substep's speeds are those of its middle, and its impulses act at its start.
		r.add(&u.slides[i].lever, r.lever[i].Over(2))
	}
	return r
}

// Advance moves the levers on to the next substep.
func (r *Rider) Advance() {
	for i := range r.lever {
		r.add(&r.bundle.slides[i].lever, r.lever[i])
		r.add(&r.bundle.slides[i].turn, r.turn[i])
	}
}

func (r *Rider) add(to *[3]wide, v vec) {
	x, y, z := &to[0][r.lane], &to[1][r.lane], &to[2][r.lane]
	if r.side == 0 {
		x.a, y.a, z.a = x.a+int32(v.X), y.a+int32(v.Y), z.a+int32(v.Z)
	} else {
		x.b, y.b, z.b = x.b+int32(v.X), y.b+int32(v.Y), z.b+int32(v.Z)
	}
}
