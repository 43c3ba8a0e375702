package compress

import (
	"github.com/baton/baton/compress/internal/entropy"
	"github.com/baton/baton/compress/internal/prior"
)

// forecast is all that is known about a vector before it is coded. Its vectors
// are in steps, with fraction bits.
type forecast struct {
	kind  prior.Kind
	plain vec // the prediction that the terms correct
	exact vec // a correction that is either just right or no use

	// axes holds an Input for each axis. The first one's shared features serve all.
	axes [3]prior.Input
	// The last terms depend on the axes coded so far. Guides are directions in which
	// the prediction is likely to miss; planes are where the vector is likely to end.
	guides [2][3]int64
	planes [2]plane
	// upright says that the vertical axis is special, as for a position.
	upright bool
}

// plane is the corrections c for which normal·(c − origin) is the distance.
type plane struct {
	normal, origin  vec // the normal has frameBits fractional bits
	distance, slack int64
	firm            bool // it takes the place of the exact correction
}

// begin starts a forecast and sets its shared features.
func (f *forecast) begin(kind prior.Kind, plain vec, shared [prior.MaxShared]uint8) {
	f.kind, f.plain, f.exact, f.axes[0].Shared = kind, plain, vec{}, shared
	f.upright = kind == prior.LonePosition || kind == prior.Position || kind == prior.Velocity
}

func (f *forecast) term(i int, v vec) {
	f.axes[0].Terms[i], f.axes[1].Terms[i], f.axes[2].Terms[i] = int32(v.x), int32(v.y), int32(v.z)
}

func (f *forecast) guide(first, second vec) { f.guides = [2][3]int64{first.array(), second.array()} }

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

	values, plain, exact := value.array(), f.plain.array(), f.exact.array()
	planes := f.planes[:net.Planes]
	var misses [3]int64
	var along, length, freedom [2]int64
	for i := range planes {
		freedom[i] = planes[i].normal.dot(planes[i].normal) + planes[i].slack
	}
	var last, beforeLast int32
	for component, axis := range f.order(c.units.upAxis) {
		in := &f.axes[axis]
		late, extra := in.Terms[net.Terms-2-len(planes):][:4], &in.Extra
		for i := range f.guides {
			late[i], extra[i] = 0, int32(magnitude(f.guides[i][axis]))
			if component > 0 {
				// The added length keeps a short guide from magnifying noise.
				g := f.guides[i][axis] >> 2
				late[i] = int32(quotient(g*along[i], abs(length[i]+g*g>>5)|1))
			}
		}
		extra[2], extra[3] = last, beforeLast
		in.Exact = exact[axis]
		firmest := int64(-1)
		for i := range planes {
			// This axis makes up its part of the distance that is left.
			p := &planes[i]
			n := p.normal.at(axis)
			pull := quotient(n<<(frameBits+12), max(freedom[i], 1))
			late[2+i] = int32(p.origin.at(axis) + pull*p.distance>>12)
			share := min(max(pull*n*prior.Levels>>(frameBits+12), 0), prior.Levels-1)
			if extra[4+i] = int32(share); p.firm && component > 0 && share > firmest {
				in.Exact, firmest = int64(late[2+i]), share
			}
		}
		// Mirror images are alike, so signs count relative to the first term's, or to up.
		if in.Flip = in.Terms[0]>>31 | 1; f.upright && component == 0 {
			in.Flip = int32(c.units.up.at(axis))
		}

		var mixture entropy.Mixture
		net.Predict(&mixture, &sums, component, in, plain[axis])
		values[axis] = c.coder.Value(&mixture, values[axis])
		correction := values[axis]<<fraction - plain[axis]
		if prior.Observe != nil {
			in.Shared = f.axes[0].Shared
			prior.Observe(f.kind, component, in, correction)
		}

		misses[axis] = values[axis]<<fraction - mixture.Centres[entropy.Narrow]
		last, beforeLast = int32(magnitude(misses[axis])), last
		for i := range f.guides {
			g := f.guides[i][axis] >> 2
			along[i] += g * misses[axis]
			length[i] += g * g
		}
		for i := range planes {
			p := &planes[i]
			n := p.normal.at(axis)
			p.distance -= n * (correction - p.origin.at(axis)) >> frameBits
			freedom[i] -= n * n
		}
	}
	return vecOf(&values), vecOf(&misses)
}
