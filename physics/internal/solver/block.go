package solver

import "github.com/baton/baton/fixed"

// BlockRows is the most rows in a Block.
const BlockRows = 6

// Block is rows that are solved exactly, all at once.
type Block struct {
	Rows   [BlockRows]Row
	Errors [BlockRows]fixed.Num
	Count  int
	link   *Link
	// pinned counts the first rows if Pin made them. They are mostly zeros, so they go by the arms.
	pinned int
	arms   [2]fixed.Vec3
	// factors holds L below its diagonal and D on it, where LDLᵀ is the rows' coupling.
	factors [BlockRows][BlockRows]fixed.Num
}

// Reset empties the block for rows of a link.
func (b *Block) Reset(l *Link) { b.link, b.Count, b.pinned = l, 0, 0 }

// Pin gives an empty block the three rows that hold two points together, along the world's axes.
func (b *Block) Pin(armA, armB, apart fixed.Vec3) {
	b.pinned, b.arms = 3, [2]fixed.Vec3{armA.Neg(), armB}
	x, y, z := &b.Rows[0], &b.Rows[1], &b.Rows[2]
	x.direction, y.direction, z.direction = fixed.Vec3{X: fixed.One}, fixed.Vec3{Y: fixed.One}, fixed.Vec3{Z: fixed.One}
	x.push, y.push, z.push = x.direction, y.direction, z.direction
	for side, r := range b.arms {
		g := &b.link.sides[side].inverseInertia
		x.lever[side], x.turn[side] = fixed.Vec3{Y: r.Z, Z: -r.Y}, g.Y.Scale(r.Z).Sub(g.Z.Scale(r.Y))
		y.lever[side], y.turn[side] = fixed.Vec3{X: -r.Z, Z: r.X}, g.Z.Scale(r.X).Sub(g.X.Scale(r.Z))
		z.lever[side], z.turn[side] = fixed.Vec3{X: r.Y, Y: -r.X}, g.X.Scale(r.Y).Sub(g.Y.Scale(r.X))
	}
	b.factor(apart.X)
	b.factor(apart.Y)
	b.factor(apart.Z)
}

// Add adds a row, with how far the bodies are from where it wants them.
func (b *Block) Add(r Row, offBy fixed.Num) {
	b.Rows[b.Count] = r
	b.factor(offBy)
}

// factor takes the next row into the block.
func (b *Block) factor(offBy fixed.Num) {
	i := b.Count
	b.Errors[i] = offBy
	b.Count++
	var scaled [BlockRows]fixed.Num
	r := &b.Rows[i]
	b.speeds(&scaled, b.link.parting(r.push), &r.turn)
	own := scaled[i]
	pivot := own
	for j := range i {
		for k := range j {
			scaled[j] -= scaled[k].Mul(b.factors[j][k])
		}
		b.factors[i][j] = scaled[j].Div(b.factors[j][j])
		pivot -= scaled[j].Mul(b.factors[i][j])
	}
	// Rounding must not leave a pivot at or below zero.
	b.factors[i][i] = max(pivot, own>>20+fixed.Epsilon)
	if b.link.lockedOut(r, pivot) {
		b.factors[i][i] = fixed.MaxNum // so the row gets no impulse
	}
}

// speeds finds the speed along each row, given B's velocity against A's, and their spins.
func (b *Block) speeds(into *[BlockRows]fixed.Num, linear fixed.Vec3, spins *[2]fixed.Vec3) {
	if b.pinned > 0 {
		v := linear.Add(spins[0].Cross(b.arms[0])).Add(spins[1].Cross(b.arms[1]))
		into[0], into[1], into[2] = v.X, v.Y, v.Z
	}
	for i := b.pinned; i < b.Count; i++ {
		r := &b.Rows[i]
		into[i] = r.direction.Dot(linear) + r.lever[0].Dot(spins[0]) + r.lever[1].Dot(spins[1])
	}
}

// Speeds finds the speed of the link's bodies along each row.
func (b *Block) Speeds(into *[BlockRows]fixed.Num) {
	l := b.link
	b.speeds(into, l.sides[1].linear.Sub(l.sides[0].linear), &[2]fixed.Vec3{l.sides[0].angular, l.sides[1].angular})
}

// Apply applies an impulse along each row.
func (b *Block) Apply(impulses *[BlockRows]fixed.Num) {
	var push fixed.Vec3
	if b.pinned > 0 {
		push = fixed.Vec3{X: impulses[0], Y: impulses[1], Z: impulses[2]}
	}
	for i := b.pinned; i < b.Count; i++ {
		push = push.Add(b.Rows[i].push.Scale(impulses[i]))
	}
	for side, sign := range [2]fixed.Num{-1, 1} {
		if s := &b.link.sides[side]; s.share != 0 {
			s.linear = s.linear.Add(s.free(push.Scale(sign * s.share)))
			for i, impulse := range impulses[:b.Count] {
				s.angular = s.angular.Add(b.Rows[i].turn[side].Scale(impulse))
			}
		}
	}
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
	b.speeds(&answer, b.link.parting(r.push), &r.turn)
	b.Solve(&answer)
	for i := range b.Count {
		r.push = r.push.Sub(b.Rows[i].push.Scale(answer[i]))
		for side := range r.turn {
			r.turn[side] = r.turn[side].Sub(b.Rows[i].turn[side].Scale(answer[i]))
		}
	}
	return b.link.coupling(r)
}
