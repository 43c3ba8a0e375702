package compress

import (
	"math/bits"

	"github.com/baton/baton/compress/internal/entropy"
	"github.com/baton/baton/compress/internal/prior"
)

// forecast is all that is known about a vector before it is coded. Its vectors
// are in steps, with fraction bits.
type forecast struct {
	kind  prior.Kind
	plain vec // the prediction that the terms correct

	// axes holds an Input for each axis. The first one's shared features serve all.
	axes [3]prior.Input
	// guides are directions in which the prediction is likely to miss. The miss on
	// the axes coded so far, carried along each, makes the last two terms.
	guides [2][3]int64
	// upright says that the vertical axis is special, as for a position.
	upright bool
}

// begin starts a forecast and sets its shared features.
func (f *forecast) begin(kind prior.Kind, plain vec, shared [prior.MaxShared]uint8) {
	f.kind, f.plain, f.axes[0].Shared = kind, plain, shared
	f.upright = kind == prior.LonePosition || kind == prior.Position || kind == prior.Velocity
}

func (f *forecast) term(i int, v vec) {
	f.axes[0].Terms[i], f.axes[1].Terms[i], f.axes[2].Terms[i] = v.x, v.y, v.z
}

// hint sets one of the features that follow those of the terms and misses.
func (f *forecast) hint(i int, v vec) {
	i += prior.Shapes[f.kind].Terms + 2
	f.axes[0].Own[i], f.axes[1].Own[i], f.axes[2].Own[i] = magnitude(v.x), magnitude(v.y), magnitude(v.z)
}

func (f *forecast) guide(first, second vec) { f.guides = [2][3]int64{first.array(), second.array()} }

// magnitude turns a size into a feature, in half octaves from half a step.
func magnitude(v int64) uint8 {
	size := uint64(abs(v))>>(fraction-2) + 1
	octave := bits.Len64(size)
	return uint8(min(max(2*octave-3+int(size<<1>>((octave-1)&63)&1), 0), prior.Levels-1))
}

// signed turns a value into a feature, in octaves on either side of zero.
func signed(v int64) uint8 {
	const middle = prior.Levels / 2
	sign := v >> 63
	octave := int64(min(bits.Len64(uint64(v^sign-sign)>>(fraction-1)), middle))
	return uint8(middle + (octave ^ sign - sign))
}

// order returns the axes in the order of coding: the vertical if it is special,
// then by the first guide, so that early axes say most about later ones.
func (f *forecast) order(upAxis uint8) (order [3]uint8) {
	var rank [3]int64
	for axis, g := range f.guides[0] {
		rank[axis] = abs(g)<<2 | int64(2-axis)
	}
	if f.upright {
		rank[upAxis] = 1<<62 | int64(2-upAxis)
	}
	first, last := max(rank[0], rank[1], rank[2]), min(rank[0], rank[1], rank[2])
	a, c := uint8(2-first&3), uint8(2-last&3)
	return [3]uint8{a, 3 - a - c, c}
}

// codeVector codes a vector against c.forecast. It also returns by how much the
// prediction missed.
func (c *codec) codeVector(value vec) (coded, miss vec) {
	f := &c.forecast
	net := prior.Nets[f.kind]
	var sums prior.Sums
	net.Begin(&sums, &f.axes[0])

	values, plain := value.array(), f.plain.array()
	var misses [3]int64
	var along, length [2]int64
	var last, beforeLast uint8
	for component, axis := range f.order(c.units.upAxis) {
		in := &f.axes[axis]
		terms := in.Terms[:net.Terms]
		for i := range f.guides {
			terms[len(terms)-2+i] = 0
			if component > 0 {
				// The added length keeps a short guide from magnifying noise.
				g := f.guides[i][axis] >> 2
				terms[len(terms)-2+i] = g * along[i] / (abs(length[i]+g*g>>5) | 1)
			}
		}
		// Mirror images are alike, so signs count relative to the first term's, or to up.
		flip := terms[0] >> 63
		if f.upright && component == 0 {
			flip = c.units.up.dot(vec{1, 1, 1}) >> 63
		}
		own := in.Own[:len(terms)+2]
		for i, term := range terms {
			own[i] = signed(term ^ flip - flip)
		}
		own[len(terms)], own[len(terms)+1] = last, beforeLast

		var mixture entropy.Mixture
		net.Predict(&mixture, &sums, component, in, plain[axis])
		values[axis] = c.coder.Value(&mixture, values[axis])
		if prior.Observe != nil {
			in.Shared = f.axes[0].Shared
			prior.Observe(f.kind, component, in, values[axis]<<fraction-plain[axis])
		}

		misses[axis] = values[axis]<<fraction - mixture.Narrow
		last, beforeLast = magnitude(misses[axis]), last
		for i := range f.guides {
			g := f.guides[i][axis] >> 2
			along[i] += g * misses[axis]
			length[i] += g * g
		}
	}
	return vecOf(&values), vecOf(&misses)
}

// chart is the three components that a Rotation keeps, near a predicted quaternion.
type chart struct {
	units   *units
	at      quat // with the omitted component positive
	largest uint8
}

// kept returns q's kept components, in steps with fraction bits.
func (c *chart) kept(q quat) vec {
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
	return c.units.rotationSteps(q.axis())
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

// codeRotation codes a record's rotation against c.forecast, and returns the
// size of the miss.
func (c *codec) codeRotation(r *record, in *chart) int64 {
	kept, miss := c.codeVector(vecOf(&r.state.Rot.Others))
	r.state.Rot = Rotation{kept.narrow(), in.largest}
	r.memo.orient(&c.units, &r.state.Rot)
	return miss.size()
}
