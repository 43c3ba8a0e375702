package compress

import (
	"math/bits"

	"github.com/baton/baton/compress/internal/prior"
)

// chart is the three components that a Rotation keeps, near a predicted quaternion.
type chart struct {
	units   *units
	at      quat // with the omitted component positive
	largest uint8
}

// kept returns q's kept components, in steps with fraction bits.
func (c *chart) kept(q quat) vec { return c.units.rotationSteps(c.omit(q)) }

func (c *chart) omit(q quat) vec {
	switch c.largest {
	case 0:
		q.x = q.y
		fallthrough
	case 1:
		q.y = q.z
		fallthrough
	case 2:
		q.z = q.w
	}
	return q.axis()
}

// along returns how a small turn changes the kept components.
func (c *chart) along(turn vec) vec { return c.kept(quat{turn.x, turn.y, turn.z, 0}.mul(c.at)) }

// towards returns how the kept components change on the way to q.
func (c *chart) towards(q quat) vec {
	if q.axis().dot(c.at.axis())+q.w*c.at.w < 0 {
		return vec{}.sub(c.kept(q)).sub(c.kept(c.at))
	}
	return c.kept(q).sub(c.kept(c.at))
}

// codeChart codes which component a rotation omits, given a prediction and the
// size of the turn by which that may be off.
func (c *codec) codeChart(largest uint8, predicted quat, doubt int64) chart {
	var keys [4]int64
	for i, component := range predicted.array() {
		keys[i] = abs(component)&(1<<40-1)<<2 | int64(3-i)
	}
	best := max(keys[0], keys[1], keys[2], keys[3])
	keys[3-best&3] = -1
	next := max(keys[0], keys[1], keys[2], keys[3])
	first, second := uint8(3-best&3), uint8(3-next&3)

	lead := bits.Len64(uint64(best-next)>>2) - bits.Len64(uint64(doubt+c.units.rotationStep>>20))
	odds := &c.learned.motion
	switch {
	case !c.coder.Flag(&odds.otherChart[min(max(lead+3, 0), len(odds.otherChart)-1)], largest != first):
		largest = first
	case !c.coder.Flag(&odds.thirdChart, largest != second):
		largest = second
	default:
		largest = uint8(c.coder.Bits(uint64(largest), 2))
	}
	if predicted.array()[largest] < 0 {
		predicted = quat{-predicted.x, -predicted.y, -predicted.z, -predicted.w}
	}
	return chart{&c.units, predicted, largest}
}

// beginRotation starts the forecast of a chart's components. A quaternion's length
// is fixed, so they can hardly all grow, and the less so the smaller the omitted one is.
func (f *forecast) beginRotation(kind prior.Kind, in *chart, shared [prior.MaxShared]uint8) {
	f.begin(kind, in.kept(in.at), shared)
	omitted := in.at.array()[in.largest] >> (unitBits - frameBits)
	f.planes[0] = plane{normal: in.omit(in.at).shr(unitBits - frameBits), slack: omitted * omitted}
}

// codeRotation codes a record's rotation against c.forecast, and returns the
// size of the miss.
func (c *codec) codeRotation(r *record, in *chart) int64 {
	kept, miss := c.codeVector(vecOf(&r.state.Rot.Others))
	r.state.Rot = Rotation{kept.narrow(), in.largest}
	r.memo.orient(&c.units, &r.state.Rot)
	return miss.size()
}
