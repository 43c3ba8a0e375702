package compress

import (
	"math/bits"

	"github.com/baton/baton/compress/internal/entropy"
)

// Objects in free flight cost so few bits that a packet holds hundreds. They
// take this short way round the networks, so that time too follows the bytes.

// flightOdds is what a link has learned about free flight.
type flightOdds struct {
	gliding [3]entropy.Odds
	misses  [2][4]missOdds // for rotations and positions, by the length of the flight
	// lag is how far the engine's integrator runs ahead of the exact arc, in
	// 1024ths of a tick.
	lag int16
}

// missOdds is how a close prediction misses. The flags go by how far it lies
// from the nearest step.
type missOdds struct {
	missed, back [4]entropy.Odds
	size         [4]entropy.Odds
}

// codeCoasting codes whether nothing but gravity has acted on the object, or
// not even that, as on a platform or a rolling ball. If so, its rates are known
// but for rounding.
func (c *codec) codeCoasting(r *record, pull vec, airborne int) bool {
	base, odds, s := c.past[0], &c.learned.motion, &r.state
	expected := vecOf(&base.state.Vel).add(pull.shr(fraction))
	excess, pulled := vecOf(&s.Vel).sub(expected).array(), pull.array()
	falling := true
	for axis, e := range excess {
		falling = falling && (e == 0 || e == 1 && pulled[axis] != 0)
	}
	gliding := s.Vel == base.state.Vel && (s.Vel != [3]int32{} || s.Spin != [3]int32{})
	if !c.coder.Flag(&odds.coasting[index(base.memo.coasting)][airborne], s.Spin == base.state.Spin && (falling || gliding)) {
		return false
	}
	s.Spin, r.memo.coasting = base.state.Spin, true
	if c.coder.Flag(&odds.flight.gliding[airborne], gliding) {
		s.Vel = base.state.Vel
		return true
	}
	for axis, p := range pulled {
		part := p & (1<<fraction - 1) * int64(len(odds.rounding)) >> fraction
		excess[axis] = int64(index(p != 0 && c.coder.Flag(&odds.rounding[part], excess[axis] == 1)))
	}
	s.Vel = expected.add(vecOf(&excess)).narrow()
	return true
}

// codeFlight codes the rotation and position of a coasting object.
func (c *codec) codeFlight(r *record, ticks int64) {
	u, base, odds, s := &c.units, c.past[0], &c.learned.motion.flight, &r.state
	length := min(bits.Len64(uint64(ticks)>>3), len(odds.misses[0])-1)

	in := c.codeChart(s.Rot.Largest, base.memo.quat().turned(vecOf(&s.Spin).scale(u.twist*ticks, 8)), 0)
	kept := c.codeClose(&odds.misses[0][length], vecOf(&s.Rot.Others), in.kept(in.at))
	s.Rot = Rotation{kept.narrow(), in.largest}
	r.memo.orient(u, &s.Rot)

	before, after := vecOf(&base.state.Vel), vecOf(&s.Vel)
	ahead := after.sub(before).scale(u.travel, rateBits+8-fraction)
	expected := vecOf(&base.state.Pos).shl(fraction).
		add(before.add(after).scale(u.travel*ticks>>8, rateBits+1-fraction)).
		add(ahead.scale(int64(odds.lag), 10))
	pos := c.codeClose(&odds.misses[1][length], vecOf(&s.Pos), expected)
	s.Pos = pos.array()
	if lead := pos.shl(fraction).sub(expected).dot(ahead); lead > 0 {
		odds.lag = min(odds.lag+2, 1024)
	} else if lead < 0 {
		odds.lag = max(odds.lag-2, -1024)
	}
}

// codeClose codes a vector that is expected to lie close to a prediction.
func (c *codec) codeClose(odds *missOdds, value, expected vec) vec {
	return vec{c.codeStep(odds, value.x, expected.x), c.codeStep(odds, value.y, expected.y), c.codeStep(odds, value.z, expected.z)}
}

func (c *codec) codeStep(odds *missOdds, value, expected int64) int64 {
	nearest := (expected + 1<<(fraction-1)) >> fraction
	lean := expected - nearest<<fraction
	side, part := lean>>63|1, (lean^lean>>63)>>(fraction-3)
	if !c.coder.Flag(&odds.missed[part], value != nearest) {
		return nearest
	}
	if c.coder.Flag(&odds.back[part], (value-nearest)*side < 0) {
		side = -side
	}
	return nearest + side*(1+int64(c.coder.Number(odds.size[:], uint64((value-nearest)*side-1))))
}
