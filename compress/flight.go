package compress

import (
	"math/bits"

	"github.com/baton/baton/compress/internal/entropy"
)

// Objects in free flight cost so few bits that a packet holds hundreds. They
// take this short way round the networks, so that time too follows the bytes.

// flightOdds is what a link has learned about free flight.
type flightOdds struct {
	// spread is log₂ of the usual miss in 64ths of an octave, for rotations and
	// positions, by the length of the flight.
	spread [2][4]int16
	// lag is how far the engine's integrator runs ahead of the exact arc, in
	// 1024ths of a tick.
	lag int16
}

// codeCoasting codes whether nothing but gravity has acted on the object. If
// so, its rates are known but for rounding.
func (c *codec) codeCoasting(r *record, pull vec, airborne int) bool {
	base, odds, s := c.past[0], &c.learned.motion, &r.state
	expected := vecOf(&base.state.Vel).add(pull.shr(fraction))
	excess, pulled := vecOf(&s.Vel).sub(expected).array(), pull.array()
	coasting := s.Spin == base.state.Spin
	for axis, e := range excess {
		coasting = coasting && (e == 0 || e == 1 && pulled[axis] != 0)
	}
	if !c.coder.Flag(&odds.coasting[index(base.memo.coasting)][airborne], coasting) {
		return false
	}
	for axis, p := range pulled {
		part := p & (1<<fraction - 1) * int64(len(odds.rounding)) >> fraction
		excess[axis] = int64(index(p != 0 && c.coder.Flag(&odds.rounding[part], excess[axis] == 1)))
	}
	s.Vel, s.Spin = expected.add(vecOf(&excess)).narrow(), base.state.Spin
	r.memo.coasting = true
	return true
}

// codeFlight codes the rotation and position of a coasting object.
func (c *codec) codeFlight(r *record, ticks int64) {
	u, base, odds, s := &c.units, c.past[0], &c.learned.motion.flight, &r.state
	length := min(bits.Len64(uint64(ticks)>>3), len(odds.spread[0])-1)

	in := c.codeChart(s.Rot.Largest, base.memo.quat().turned(vecOf(&s.Spin).scale(u.twist*ticks, 8)), 0)
	kept := c.codeClose(&odds.spread[0][length], vecOf(&s.Rot.Others), in.kept(in.at))
	s.Rot = Rotation{kept.narrow(), in.largest}
	r.memo.orient(u, &s.Rot)

	before, after := vecOf(&base.state.Vel), vecOf(&s.Vel)
	ahead := after.sub(before).scale(u.travel, rateBits+8-fraction)
	expected := vecOf(&base.state.Pos).shl(fraction).
		add(before.add(after).scale(u.travel*ticks>>8, rateBits+1-fraction)).
		add(ahead.scale(int64(odds.lag), 10))
	pos := c.codeClose(&odds.spread[1][length], vecOf(&s.Pos), expected)
	s.Pos = pos.array()
	if pos.shl(fraction).sub(expected).dot(ahead) > 0 {
		odds.lag = min(odds.lag+2, 1024)
	} else {
		odds.lag = max(odds.lag-2, -1024)
	}
}

// codeClose codes a vector that is expected to lie close to a prediction.
func (c *codec) codeClose(spread *int16, value, expected vec) vec {
	scale := int64(*spread >> 2)
	values := value.array()
	for axis, centre := range expected.array() {
		mixture := entropy.Mixture{
			Centres: [...]int64{centre, centre, centre}, Scales: [...]int64{scale, scale + 24, scale}, Doubt: -900, Faith: entropy.NoFaith,
		}
		values[axis] = c.coder.Value(&mixture, values[axis])
	}
	// The spread settles where half of the misses, summed over the axes, exceed 1.75 widths.
	if vecOf(&values).shl(fraction).sub(expected).size() > entropy.Width(scale)*7/4 {
		*spread = min(*spread+2, 4*entropy.MaxScale)
	} else {
		*spread = max(*spread-2, 4*entropy.MinScale)
	}
	return vecOf(&values)
}
