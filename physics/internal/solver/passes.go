package solver

import (
	"github.com/baton/baton/physics/internal/qmath"
)

//go:generate go run ./gen

// Pass is one sweep over the contacts.
type Pass uint8

// A substep is Accelerate, Warm, Solve, Advance and Relax. Bounce ends a step.
const (
	// Warm applies the impulses of the substep before.
	Warm Pass = iota
	// Solve stops approach and pushes overlaps apart.
	Solve
	// Relax takes back the speed that pushing apart gave, and applies friction.
	Relax
	// Bounce applies restitution in revision 1. Later ones have a Bouncer.
	Bounce
)

// Run makes a pass over the bundles, in order.
func (p Pass) Run(bundles []Bundle, bodies []Body, tuning *Tuning) {
	if len(bundles) > 0 && !p.runKernel(bundles, bodies, tuning) {
		p.runGo(bundles, bodies, tuning)
	}
}

// What follows defines the results. The generator in ./gen does the same
// operations in the same order, and wraps where these wrap.

const (
	halfMeasure = qmath.Metre / 2
	halfRatio   = qmath.Unit / 2
)

func mul(a, b int32) int64 { return int64(a) * int64(b) }

// narrow turns a product of two measures into a measure.
func narrow(product int64) int32 { return int32(product >> qmath.MeasureBits) }

// contact is one lane while it is being solved. The 64-bit numbers are sums of
// products, and start from a half so that narrowing them rounds to nearest.
type contact struct {
	*Bundle
	i            int
	a, b         *Body
	spinA, spinB [3]int64
	impulse      [3]int64
}

func (p Pass) runGo(bundles []Bundle, bodies []Body, tuning *Tuning) {
	var c contact
	for u := range bundles {
		c.Bundle = &bundles[u]
		for c.i = 0; c.i < Lanes && (p != Bounce || c.bouncy); c.i++ {
			if c.read[1][c.i] == 0 {
				continue
			}
			c.gather(bodies)
			switch p {
			case Warm:
				c.warm()
			case Solve:
				c.solve(tuning)
			case Relax:
				c.relax()
			case Bounce:
				c.bounce()
			}
			c.scatter(bodies)
		}
	}
}

func (c *contact) gather(bodies []Body) {
	c.a, c.b = &bodies[c.read[0][c.i]], &bodies[c.read[1][c.i]]
	for k := range 3 {
		c.spinA[k] = int64(c.a.Velocity.parts[k].b)<<qmath.MeasureBits + halfMeasure
		c.spinB[k] = int64(c.b.Velocity.parts[k].b)<<qmath.MeasureBits + halfMeasure
		c.impulse[k] = halfMeasure
	}
}

func (c *contact) scatter(bodies []Body) {
	a, b, share := &bodies[c.write[0][c.i]], &bodies[c.write[1][c.i]], c.share[c.i]
	for k := range 3 {
		impulse := narrow(c.impulse[k])
		freeA, freeB := int32(c.locks[0]>>k&1)-1, int32(c.locks[1]>>k&1)-1 // all ones, or none
		a.Velocity.parts[k] = twin{c.a.Velocity.parts[k].a + narrow(mul(share.a&freeA, impulse)+halfMeasure), narrow(c.spinA[k])}
		b.Velocity.parts[k] = twin{c.b.Velocity.parts[k].a + narrow(mul(share.b&freeB, impulse)+halfMeasure), narrow(c.spinB[k])}
	}
}

// axis returns the normal, or tangent 0 or 1.
func (c *contact) axis(tangent int) [3]int32 {
	i := c.i & (Lanes - 1)
	switch tangent {
	case 0:
		return [3]int32{c.tangents[0][i].a, c.tangents[1][i].a, c.tangents[2][i].a}
	case 1:
		return [3]int32{c.tangents[0][i].b, c.tangents[1][i].b, c.tangents[2][i].b}
	}
	return [3]int32{c.normal[0][i].a, c.normal[1][i].a, c.normal[2][i].a}
}

const normalAxis = 2

// parting returns how fast b's centre leaves a's along an axis, as a product.
func parting(a, b *Twist, axis [3]int32) int64 {
	return mul(axis[0], b.parts[0].a-a.parts[0].a) + mul(axis[1], b.parts[1].a-a.parts[1].a) + mul(axis[2], b.parts[2].a-a.parts[2].a)
}

// speed returns the speed along a row, given the part that does not come from spin.
func (c *contact) speed(r *row, linear int64) int32 {
	i := c.i & (Lanes - 1)
	x, y, z := r.lever[0][i], r.lever[1][i], r.lever[2][i]
	return narrow(linear + mul(x.a, narrow(c.spinA[0])) + mul(y.a, narrow(c.spinA[1])) + mul(z.a, narrow(c.spinA[2])) +
		mul(x.b, narrow(c.spinB[0])) + mul(y.b, narrow(c.spinB[1])) + mul(z.b, narrow(c.spinB[2])))
}

// turn applies the angular part of an impulse.
func (c *contact) turn(r *row, impulse int32) {
	i := c.i & (Lanes - 1)
	x, y, z := r.turn[0][i], r.turn[1][i], r.turn[2][i]
	c.spinA[0] += mul(x.a, impulse)
	c.spinA[1] += mul(y.a, impulse)
	c.spinA[2] += mul(z.a, impulse)
	c.spinB[0] += mul(x.b, impulse)
	c.spinB[1] += mul(y.b, impulse)
	c.spinB[2] += mul(z.b, impulse)
}

// push applies the linear part of an impulse.
func (c *contact) push(axis [3]int32, impulse int32) {
	c.impulse[0] += mul(axis[0], impulse)
	c.impulse[1] += mul(axis[1], impulse)
	c.impulse[2] += mul(axis[2], impulse)
}

// toStop returns the impulse that cancels a speed.
func (c *contact) toStop(mass, speed int32) int32 {
	if c.massShift != 0 {
		return int32(qmath.Clamp(mul(mass, speed)>>(qmath.RatioBits-lockedShift), maxImpulse))
	}
	return int32((mul(mass, speed) + halfRatio) >> qmath.RatioBits)
}

// accumulate adds to a row's impulse what its bounds allow of change, turns the bodies, and returns that.
func (c *contact) accumulate(r *row, change, low, high int32) int32 {
	impulse := &r.state[c.i&(Lanes-1)].a
	change = min(max(change, low-*impulse), high-*impulse)
	*impulse += change
	c.turn(r, change)
	return change
}

func (c *contact) warm() {
	var total int32
	for i := range c.pushes[:c.points] {
		r := &c.pushes[i]
		c.turn(r, r.state[c.i].a)
		total += r.state[c.i].a
	}
	c.push(c.axis(normalAxis), total)
	if c.points > 1 {
		c.turn(&c.twist, c.twist.state[c.i].a)
	}
	for i := range c.slides {
		r := &c.slides[i]
		c.turn(r, r.state[c.i].a)
		c.push(c.axis(i), r.state[c.i].a)
	}
}

func (c *contact) solve(tuning *Tuning) {
	normal := c.axis(normalAxis)
	linear := parting(&c.a.Velocity, &c.b.Velocity, normal) + halfMeasure
	var total int32
	for i := range c.pushes[:c.points] {
		r := &c.pushes[i]
		impulse, gap := r.state[c.i].a, r.state[c.i].b
		mass, bias, leak := r.mass[c.i].a, min(gap, maxOpening)<<gapShift, int32(0)
		if gap <= 0 {
			mass = r.mass[c.i].b
			bias = max(int32(int64(gap)*tuning.recovery>>(qmath.RatioBits-gapShift)), -maxPush)
			leak = int32(int64(impulse) * tuning.leak >> qmath.RatioBits)
		}
		change := c.accumulate(r, c.toStop(mass, c.speed(r, linear)+bias)-leak, 0, maxImpulse)
		linear += mul(change, c.yield)
		total += change
	}
	c.push(normal, total)
}

func (c *contact) relax() {
	normal := c.axis(normalAxis)
	linear := parting(&c.a.Velocity, &c.b.Velocity, normal) + halfMeasure
	parted := parting(&c.a.moved, &c.b.moved, normal) + halfMeasure<<gapShift
	var total, pressure int32
	for i := range c.pushes[:c.points] {
		r := &c.pushes[i]
		state, opened := &r.state[c.i], parted
		for k := range 3 {
			opened += mul(r.lever[k][c.i].a, c.a.moved.parts[k].b) + mul(r.lever[k][c.i].b, c.b.moved.parts[k].b)
		}
		state.b += int32(opened >> (qmath.MeasureBits + gapShift))
		bias := min(max(state.b, 0), maxOpening) << gapShift
		change := c.accumulate(r, c.toStop(r.mass[c.i].a, c.speed(r, linear)+bias), 0, maxImpulse)
		linear += mul(change, c.yield)
		total += change
		pressure += state.a >> 2
	}
	c.push(normal, total)

	friction := &c.friction[c.i]
	friction.b += pressure >> 4
	limit := min(int32(mul(friction.a, min(pressure, maxPressure))>>(qmath.MeasureBits-2)), maxImpulse)
	if r := &c.twist; c.points > 1 {
		c.accumulate(r, c.toStop(r.mass[c.i].a, c.speed(r, halfMeasure)), -limit, limit)
	}
	for i := range c.slides {
		r, tangent := &c.slides[i], c.axis(i)
		speed := c.speed(r, parting(&c.a.Velocity, &c.b.Velocity, tangent)+halfMeasure)
		c.push(tangent, c.accumulate(r, c.toStop(r.mass[c.i].a, speed), -limit, limit))
	}
}

// bounce sends apart the points that struck in this step. Its impulses are not kept for the next.
func (c *contact) bounce() {
	const rounds = 6
	// Points that are still this much farther apart than the nearest have not struck.
	const reach = 2 * qmath.Metre >> gapShift
	if c.friction[c.i].b == 0 {
		return
	}
	rebound, nearest := c.rebound[c.i], int32(1<<30)
	for i, speed := range rebound {
		if speed > 0 {
			nearest = min(nearest, c.pushes[i].state[c.i].b)
		}
	}
	normal := c.axis(normalAxis)
	linear := parting(&c.a.Velocity, &c.b.Velocity, normal) + halfMeasure
	var given [len(rebound)]int32
	for range rounds {
		for i, speed := range rebound {
			if r := &c.pushes[i]; speed > 0 && r.state[c.i].b <= max(nearest, 0)+reach {
				change := max(c.toStop(r.mass[c.i].a, c.speed(r, linear)-speed), -given[i])
				given[i] += change
				linear += mul(change, c.yield)
				c.turn(r, change)
				c.push(normal, change)
			}
		}
	}
}

// AnyBouncy reports whether the Bounce pass has anything to do.
func AnyBouncy(bundles []Bundle) bool {
	for i := range bundles {
		if bundles[i].bouncy {
			return true
		}
	}
	return false
}
