package solver

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
)

// Link is two bodies that a joint or a wheel acts between. Links are few and
// their rows vary widely in scale, so they are solved one at a time in Q32.32.
type Link struct {
	// Yield is the sum of the inverse masses. It turns an impulse into the solver's unit.
	Yield fixed.Num
	sides [2]linkSide
}

type linkSide struct {
	body            *Body
	share           fixed.Num
	agility         fixed.Mat3 // scaled by the share
	linear, angular fixed.Vec3
}

// Set joins two bodies, of which at least one must yield.
func (l *Link) Set(a, b Party) {
	l.Yield = a.Mass.Inverse + b.Mass.Inverse
	for i, party := range [2]Party{a, b} {
		share := party.Mass.Inverse.Div(l.Yield)
		l.sides[i] = linkSide{body: party.Body, share: share, agility: party.Mass.Agility.Mat3().Scale(share)}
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
			r.turn[i] = l.sides[i].agility.MulVec(r.lever[i])
		}
	}
	return r
}

// Coupling returns the speed along r that a unit impulse along other gives.
func (r *Row) Coupling(other *Row) fixed.Num {
	return r.direction.Dot(other.push) + r.lever[0].Dot(other.turn[0]) + r.lever[1].Dot(other.turn[1])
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
			s.linear = s.linear.Add(r.push.Scale(sign * s.share.Mul(impulse)))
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

// BlockRows is the most rows in a Block.
const BlockRows = 6

// Block is rows that are solved exactly, all at once.
type Block struct {
	Rows   [BlockRows]Row
	Errors [BlockRows]fixed.Num
	Count  int
	// factors holds L below its diagonal and D on it, where LDLᵀ is the rows' coupling.
	factors [BlockRows][BlockRows]fixed.Num
}

// Add adds a row, with how far the bodies are from where it wants them.
func (b *Block) Add(r Row, offBy fixed.Num) {
	i := b.Count
	b.Rows[i], b.Errors[i] = r, offBy
	b.Count++
	var scaled [BlockRows]fixed.Num
	own := r.Coupling(&r)
	pivot := own
	for j := range i {
		scaled[j] = r.Coupling(&b.Rows[j])
		for k := range j {
			scaled[j] -= scaled[k].Mul(b.factors[j][k])
		}
		b.factors[i][j] = scaled[j].Div(b.factors[j][j])
		pivot -= scaled[j].Mul(b.factors[i][j])
	}
	// Rounding must not leave a pivot at or below zero.
	b.factors[i][i] = max(pivot, own>>20+fixed.Epsilon)
}

// Solve turns speeds along the rows into the impulses that give them.
func (b *Block) Solve(x *[BlockRows]fixed.Num) {
	for i := range b.Count {
		for j := range i {
			x[i] -= b.factors[i][j].Mul(x[j])
		}
	}
	for i := b.Count - 1; i >= 0; i-- {
		x[i] = x[i].Div(b.factors[i][i])
		for j := i + 1; j < b.Count; j++ {
			x[i] -= b.factors[j][i].Mul(x[j])
		}
	}
}

// Loosen adds to a row's impulse the block's answer to it, so that it no longer
// disturbs the block, and returns the row's coupling with itself. A door's motor
// then turns the door about its hinge, not about its centre of mass.
func (b *Block) Loosen(r *Row) fixed.Num {
	var answer [BlockRows]fixed.Num
	for i := range b.Count {
		answer[i] = -b.Rows[i].Coupling(r)
	}
	b.Solve(&answer)
	for i := range b.Count {
		r.push = r.push.Add(b.Rows[i].push.Scale(answer[i]))
		for side := range r.turn {
			r.turn[side] = r.turn[side].Add(b.Rows[i].turn[side].Scale(answer[i]))
		}
	}
	return r.Coupling(r)
}
