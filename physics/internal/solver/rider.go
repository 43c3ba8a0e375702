package solver

// Rider is a contact on a support that turns.
//
// A contact's levers hold for the start of the step. Left so, the support
// carries the rider along a tangent, and it drifts. A Rider moves the support's
// levers with the rider, substep by substep.
type Rider struct {
	bundle      *Bundle
	lane, side  int
	lever, turn [3]vec // what the rows along each tangent, and the normal, gain in a substep
}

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
		axis := c.axis(i)
		r.lever[i] = shift.CrossMeasure(vec{X: int64(axis[0]), Y: int64(axis[1]), Z: int64(axis[2])})
		r.turn[i] = inverse.apply(r.lever[i])
		// A substep's speeds are those of its middle, and its impulses act at its start.
		r.move(i, r.lever[i].Shr(1), vec{})
	}
	return r
}

// Advance moves the levers on to the next substep.
func (r *Rider) Advance() {
	for i := range r.lever {
		r.move(i, r.lever[i], r.turn[i])
	}
}

// move changes the rows along one axis.
func (r *Rider) move(axis int, lever, turn vec) {
	rows := r.bundle.pushes[:r.bundle.points]
	if axis != normalAxis {
		rows = r.bundle.slides[axis : axis+1]
	}
	for i := range rows {
		r.add(&rows[i].lever, lever)
		r.add(&rows[i].turn, turn)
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
