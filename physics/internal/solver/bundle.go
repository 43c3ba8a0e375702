package solver

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/collide"
	"github.com/baton/baton/physics/internal/qmath"
)

// Lanes is the number of contacts in a Bundle.
const Lanes = 4

const (
	// maxImpulse bounds an accumulated impulse, so that a sum of two fits 32 bits.
	maxImpulse = 1023 * qmath.Metre
	// maxPressure bounds a quarter of the normal impulse that friction grows with.
	maxPressure = 127 * qmath.Metre
	// maxOpening is the Gap past which a contact does not slow anything.
	maxOpening = maxImpulse >> gapShift
	// maxPush is the speed at which overlapping bodies are pushed apart.
	maxPush = 3 * qmath.Metre
	// minBounce is the least speed of approach that bounces.
	minBounce = qmath.Metre
	// minSlip is the speed above which a contact counts as sliding.
	minSlip = 20 * qmath.Millimetre
)

// wide is one vector register: a twin in each lane.
type wide [Lanes]twin

// row is one direction in which a contact pushes. Twins hold A's and B's numbers unless noted.
type row struct {
	lever [3]wide // the speed along the row for each unit of spin
	mass  wide    // negated ratios: a is rigid, b is soft
	turn  [3]wide // the spin gained for each unit of impulse
	state wide    // a is the impulse, b the Gap
}

// Bundle is up to four contacts that share no moving body, ready to be solved together.
type Bundle struct {
	// read and write index the bodies A and B. One that does not yield is written to a spare.
	read, write [2][Lanes]int32

	points int32
	bouncy bool
	// These are as Reset leaves them, but for a locked contact.
	locks     [2]Axes
	massShift uint8
	yield     int32 // the speed along the normal that a unit of impulse gives without turning, as a measure
	_         [52]byte

	share    wide    // of the impulse; A's is negated
	friction wide    // a is the coefficient, b the load
	normal   [3]wide // in a
	tangents [3]wide // a is the first, b the second
	slides   [2]row
	pushes   [collide.MaxPoints]row
	twist    row
	rebound  [Lanes][collide.MaxPoints]int32
}

// Party is one body of a contact.
type Party struct {
	Index int32
	Body  *Body
	Mass  *Mass
}

// Reset empties the bundle for contacts of up to the given number of points.
// No other thread may use the body at index spare.
func (u *Bundle) Reset(points, spare int32) {
	u.points, u.bouncy, u.locks, u.massShift, u.yield = points, false, [2]Axes{}, 0, qmath.Metre
	u.read = [2][Lanes]int32{}
	for side := range u.write {
		w := &u.write[side]
		w[0], w[1], w[2], w[3] = spare, spare, spare, spare
	}
}

// lane is the making of one contact's rows.
type lane struct {
	index    int
	a, b     InverseInertia // each scaled by its share
	diagonal bool           // both are, as those of balls and cubes always are
	aYields  bool
	firmness int64
}

// Set puts a contact in one lane.
func (u *Bundle) Set(index int, m *Manifold, a, b Party, tuning *Tuning) {
	l := lane{index: index % Lanes, firmness: tuning.firmness}
	index = l.index
	var shareA int64
	if a.Mass.Inverse != 0 {
		shareA = qmath.Div(int64(a.Mass.Inverse)<<qmath.MeasureBits, int64(a.Mass.Inverse+b.Mass.Inverse))
	}
	shareB := qmath.Metre - shareA
	l.b.setScaled(&b.Mass.InverseInertia, shareB)
	u.read[0][index], u.read[1][index] = a.Index, b.Index
	if l.aYields = shareA != 0; l.aYields {
		l.a.setScaled(&a.Mass.InverseInertia, shareA)
		u.write[0][index] = a.Index
	}
	l.diagonal = l.a.XY|l.a.XZ|l.a.YZ|l.b.XY|l.b.XZ|l.b.YZ == 0
	if shareB != 0 {
		u.write[1][index] = b.Index
	}
	u.share[index] = twin{int32(-shareA), int32(shareB)}
	u.friction[index] = twin{a: m.Friction}

	normal, offset := m.Normal.Vec(), m.Offset.Vec()
	shift := offset.Cross(normal)
	for i := range m.Points[:m.Count] {
		p := &m.Points[i]
		lever := p.Anchor.Vec().Cross(normal)
		l.fill(&u.pushes[i], lever.Add(shift), lever, qmath.Metre)
		u.pushes[i].state[index] = twin{p.Impulse, int32(p.Gap)}
	}
	for i := m.Count; i < u.points; i++ {
		u.pushes[i].clear(index)
	}
	if u.points > 1 {
		lever := normal.Scale(int64(m.Spread))
		l.fill(&u.twist, lever, lever, 0)
		u.twist.state[index].a = m.Twist
	}

	centre, drag := m.Centre.Vec(), m.Drag.Vec()
	slip := b.Body.Velocity.at(centre).Sub(a.Body.Velocity.at(centre.Add(offset)))
	first, second := m.tangents(slip, tuning.Skids)
	for i, tangent := range [2]vec{first, second} {
		if tangent == (vec{}) {
			u.slides[i].clear(index)
			continue
		}
		l.fill(&u.slides[i], centre.Add(offset).Cross(tangent), centre.Cross(tangent), qmath.Metre)
		u.slides[i].state[index].a = int32(qmath.Clamp(drag.Dot(tangent), maxImpulse))
	}
	setLane(&u.normal, index, coarse(normal), vec{})
	setLane(&u.tangents, index, coarse(first), coarse(second))
}

// SetRebound readies a lane for the Bounce pass of revision 1.
func (u *Bundle) SetRebound(index int, m *Manifold, a, b Party) {
	normal, offset := m.Normal.Vec(), m.Offset.Vec()
	u.rebound[index] = [collide.MaxPoints]int32{}
	for i := 0; m.Restitution > 0 && i < int(m.Count); i++ {
		anchor := m.Points[i].Anchor.Vec()
		if approach := normal.Dot(a.Body.Velocity.at(anchor.Add(offset)).Sub(b.Body.Velocity.at(anchor))); approach > minBounce {
			u.rebound[index][i], u.bouncy = int32(min(qmath.MulMeasure(approach, int64(m.Restitution)), maxImpulse)), true
		}
	}
}

// Replace sets the contact of a bundle that has one anew, within a step. It keeps the load so far.
func (u *Bundle) Replace(m *Manifold, a, b Party, spare int32, tuning *Tuning) {
	load := u.friction[0].b
	u.Reset(m.Count, spare)
	if u.Set(0, m, a, b, tuning); a.Mass.Locked|b.Mass.Locked != 0 {
		u.Lock(a.Mass.Locked, b.Mass.Locked, tuning)
	}
	u.friction[0].b = load
}

// Part makes a lane's contact do nothing, as if its bodies were far apart.
func (u *Bundle) Part(index int) {
	for i := range u.pushes {
		u.pushes[i].state[index] = twin{b: maxGap}
	}
	u.twist.state[index].a, u.slides[0].state[index].a, u.slides[1].state[index].a = 0, 0, 0
}

// at returns the velocity of a point of the body.
func (t *Twist) at(anchor vec) vec {
	x, y, z := t.parts[0], t.parts[1], t.parts[2]
	return vec{
		X: int64(x.a) + (int64(y.b)*anchor.Z-int64(z.b)*anchor.Y+halfMeasure)>>qmath.MeasureBits,
		Y: int64(y.a) + (int64(z.b)*anchor.X-int64(x.b)*anchor.Z+halfMeasure)>>qmath.MeasureBits,
		Z: int64(z.a) + (int64(x.b)*anchor.Y-int64(y.b)*anchor.X+halfMeasure)>>qmath.MeasureBits,
	}
}

// coarse turns ratios into measures.
func coarse(v vec) vec {
	const gap = qmath.RatioBits - qmath.MeasureBits
	return v.Add(qmath.Splat(1 << gap >> 1)).Shr(gap)
}

func setLane(w *[3]wide, index int, a, b vec) {
	w[0][index] = twin{int32(a.X), int32(b.X)}
	w[1][index] = twin{int32(a.Y), int32(b.Y)}
	w[2][index] = twin{int32(a.Z), int32(b.Z)}
}

// fill sets a row from the levers of A and B. yield is what the row gives
// without turning anything: 1 if it pushes, 0 if it only twists.
//
// Most of the time of Set is spent here, so it is written out, with no call.
func (l *lane) fill(r *row, a, b vec, yield int64) {
	const round = 1 << InertiaBits >> 1
	if r == nil {
		return // or the compiler's own test would read the row, and wait for memory that is only to be written
	}
	i := l.index & (Lanes - 1)
	a = a.Neg()
	setLane(&r.lever, i, a, b)
	yield <<= qmath.MeasureBits

	var turnA, turnB vec
	if l.diagonal {
		turnA = vec{X: l.a.XX * a.X, Y: l.a.YY * a.Y, Z: l.a.ZZ * a.Z}
		turnB = vec{X: l.b.XX * b.X, Y: l.b.YY * b.Y, Z: l.b.ZZ * b.Z}
	} else if turnB = l.b.wideApply(b); l.aYields {
		turnA = l.a.wideApply(a)
	}
	turnA, turnB = turnA.Add(qmath.Splat(round)).Shr(InertiaBits), turnB.Add(qmath.Splat(round)).Shr(InertiaBits)
	setLane(&r.turn, i, turnA, turnB)
	yield += turnA.WideDot(a) + turnB.WideDot(b)

	// A row that yields very little is solved a bit at a time, so that its mass fits.
	const leastYield = qmath.Metre/2 + 1
	mass := -qmath.ShortDiv(qmath.Unit<<qmath.MeasureBits, max(yield>>qmath.MeasureBits, leastYield))
	r.mass[i] = twin{int32(mass), int32(qmath.Mul(mass, l.firmness))}
}

func (r *row) clear(index int) {
	setLane(&r.lever, index, vec{}, vec{})
	setLane(&r.turn, index, vec{}, vec{})
	r.mass[index], r.state[index] = twin{}, twin{}
}

// Store copies one lane's results back to its contact.
func (u *Bundle) Store(index int, m *Manifold) {
	index &= Lanes - 1
	for i := range m.Points[:m.Count] {
		state := u.pushes[i].state[index]
		m.Points[i].Impulse, m.Points[i].Gap = state.a, Gap(state.b)
	}
	if m.Count > 1 {
		m.Twist = u.twist.state[index].a
	}
	drag := func(axis int) int32 {
		t := u.tangents[axis][index]
		return narrow(mul(t.a, u.slides[0].state[index].a) + mul(t.b, u.slides[1].state[index].a) + halfMeasure)
	}
	m.Drag = qmath.Vec32{X: drag(0), Y: drag(1), Z: drag(2)}
	m.Load = u.friction[index].b
}

// Tuning holds the constants of contacts.
type Tuning struct {
	recovery, leak, firmness int64 // ratios
	// Skids lets a sideways force turn a sliding body, as it does from revision 2.
	Skids bool
}

// NewTuning returns the constants for contacts of the given softness.
func NewTuning(s Softness) Tuning {
	return Tuning{recovery: qmath.Ratio(s.Recovery), leak: qmath.Ratio(fixed.One - s.Firmness), firmness: qmath.Ratio(s.Firmness)}
}
