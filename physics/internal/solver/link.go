package solver

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
)

// Link is two bodies that a joint acts between. Links are few and
// their rows vary widely in scale, so they are solved one at a time in Q32.32.
type Link struct {
	// InverseMassSum is the sum of the inverse masses. It turns an impulse into the solver's unit.
	InverseMassSum fixed.Num
	sides          [2]linkSide
	restricted     bool
}

type linkSide struct {
	body            *Body
	share           fixed.Num
	inverseInertia  fixed.Mat3 // scaled by the share
	linear, angular fixed.Vec3
	locked          Axes
}

// free returns a change of velocity without its parts along the body's locked axes.
func (s *linkSide) free(v fixed.Vec3) fixed.Vec3 {
	if s.locked == 0 {
		return v
	}
	kept := s.locked.Drop(vec{X: int64(v.X), Y: int64(v.Y), Z: int64(v.Z)})
	return fixed.Vec3{X: fixed.Num(kept.X), Y: fixed.Num(kept.Y), Z: fixed.Num(kept.Z)}
}

// parting returns the velocity of B against A that a push gives.
func (l *Link) parting(push fixed.Vec3) fixed.Vec3 {
	a, b := &l.sides[0], &l.sides[1]
	if a.locked|b.locked == 0 {
		return push
	}
	return a.free(push).Scale(a.share).Add(b.free(push).Scale(b.share))
}

// Set joins two bodies, of which at least one must yield. If restricted,
// one may have locked axes. Call Turn next.
func (l *Link) Set(a, b Party, restricted bool) {
	l.InverseMassSum, l.restricted = a.Mass.Inverse+b.Mass.Inverse, restricted
	for i, party := range [2]Party{a, b} {
		l.sides[i].body, l.sides[i].share = party.Body, party.Mass.Inverse.Div(l.InverseMassSum)
		l.sides[i].locked = party.Mass.Locked
	}
}

// Turn sets the bodies' inverse inertias.
func (l *Link) Turn(a, b *InverseInertia) {
	for i, g := range [2]*InverseInertia{a, b} {
		s := &l.sides[i]
		scaled := func(x int64) fixed.Num { return fixed.Num(x << (fixed.FracBits - InertiaBits)).Mul(s.share) }
		xy, xz, yz := scaled(g.XY), scaled(g.XZ), scaled(g.YZ)
		s.inverseInertia.X = fixed.Vec3{X: scaled(g.XX), Y: xy, Z: xz}
		s.inverseInertia.Y = fixed.Vec3{X: xy, Y: scaled(g.YY), Z: yz}
		s.inverseInertia.Z = fixed.Vec3{X: xz, Y: yz, Z: scaled(g.ZZ)}
	}
}

// Gather reads the bodies' velocities. Speed and Apply work on that copy.
func (l *Link) Gather() {
	for i := range l.sides {
		s := &l.sides[i]
		s.linear, s.angular = s.body.Velocity.Linear().MeasureVec3(), s.body.Velocity.Angular().MeasureVec3()
	}
}

// Scatter writes the velocities back.
func (l *Link) Scatter() {
	for i := range l.sides {
		if s := &l.sides[i]; s.share != 0 {
			s.body.Velocity.Set(qmath.Measures(s.linear), qmath.Measures(s.angular))
		}
	}
}

// Row is one direction in which a Link acts, on B and oppositely on A.
type Row struct {
	// The speed along the row comes from direction and lever, and a unit impulse acts by push and turn.
	direction, push fixed.Vec3
	lever, turn     [2]fixed.Vec3
}

// Push returns the row along a direction, at an arm from each centre of mass.
func (l *Link) Push(direction, armA, armB fixed.Vec3) Row {
	return l.row(direction, direction.Cross(armA), armB.Cross(direction))
}

// Twist returns the row about an axis.
func (l *Link) Twist(axis fixed.Vec3) Row { return l.row(fixed.Vec3{}, axis.Neg(), axis) }

func (l *Link) row(direction, leverA, leverB fixed.Vec3) Row {
	r := Row{direction: direction, push: direction, lever: [2]fixed.Vec3{leverA, leverB}}
	for i := range l.sides {
		if l.sides[i].share != 0 {
			r.turn[i] = l.sides[i].inverseInertia.MulVec(r.lever[i])
		}
	}
	return r
}

// coupling returns the speed along a row that a unit impulse along it gives.
func (l *Link) coupling(r *Row) fixed.Num {
	return r.direction.Dot(l.parting(r.push)) + r.lever[0].Dot(r.turn[0]) + r.lever[1].Dot(r.turn[1])
}

// lockedOut reports whether a row's coupling is so far below what free bodies would have that locked axes hold it already.
func (l *Link) lockedOut(r *Row, coupling fixed.Num) bool {
	if !l.restricted {
		return false
	}
	free := r.direction.LenSq()
	for i := range l.sides {
		g := &l.sides[i].inverseInertia
		free += r.lever[i].LenSq().Mul(g.X.X + g.Y.Y + g.Z.Z)
	}
	return coupling <= free>>16
}

// Load is the sum of a joint's impulses on B. Angular is about the joint.
type Load struct{ Linear, Angular fixed.Vec3 }

// Add adds an impulse along a row.
func (l *Load) Add(r *Row, impulse fixed.Num) {
	l.Linear = l.Linear.Add(r.push.Scale(impulse))
	if r.direction == (fixed.Vec3{}) {
		l.Angular = l.Angular.Add(r.lever[1].Scale(impulse))
	}
}

// Speed returns the speed along a row.
func (l *Link) Speed(r *Row) fixed.Num {
	a, b := &l.sides[0], &l.sides[1]
	return r.direction.Dot(b.linear.Sub(a.linear)) + r.lever[0].Dot(a.angular) + r.lever[1].Dot(b.angular)
}

// Apply applies an impulse along a row.
func (l *Link) Apply(r *Row, impulse fixed.Num) {
	if impulse == 0 {
		return
	}
	for i, sign := range [2]fixed.Num{-1, 1} {
		if s := &l.sides[i]; s.share != 0 {
			s.linear = s.linear.Add(s.free(r.push.Scale(sign * s.share.Mul(impulse))))
			s.angular = s.angular.Add(r.turn[i].Scale(impulse))
		}
	}
}

// Settle changes an accumulated impulse by as much of change as its bounds allow, and applies that.
func (l *Link) Settle(r *Row, impulse *fixed.Num, change, low, high fixed.Num) {
	change = change.Clamp(low-*impulse, high-*impulse)
	*impulse += change
	l.Apply(r, change)
}
