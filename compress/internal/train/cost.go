package main

import (
	"math"

	"github.com/baton/baton/compress/internal/entropy"
	"github.com/baton/baton/compress/internal/prior"
)

// judge returns a sample's cost in bits under the mixture that the outputs
// describe, and replaces each output by the slope of that cost.
func judge(shape prior.Shape, outputs []float32, s *sample) float64 {
	weights, wideWeights := outputs[prior.FirstWeight:][:shape.Terms], outputs[prior.FirstWeight+shape.Terms:]
	narrowWidth := width(outputs[entropy.Narrow])
	limit := float32(prior.TermLimit * (narrowWidth + 0.5))
	terms := s.terms
	for i, term := range terms[:shape.Terms] {
		terms[i] = clamp(term, limit)
	}
	miss := s.offset - weigh(weights, terms[:])
	narrow := newBell(miss, narrowWidth, true)
	wide := newBell(miss-weigh(wideWeights, terms[:]), width(outputs[entropy.Wide]), false)
	sharp := newBell(s.offset-s.exact, width(outputs[entropy.Sharp]), true)
	doubt, doubtSlope := cumulative(float64(outputs[prior.DoubtOutput]), false)
	faith, faithSlope := cumulative(2*float64(outputs[prior.FaithOutput]), false)
	rest := (1-doubt)*narrow.p + doubt*wide.p
	p := (1-faith)*rest + faith*sharp.p + 1e-9

	narrowPart, widePart := (1-faith)*(1-doubt)/p, (1-faith)*doubt/p
	outputs[entropy.Narrow] = scaleSlope(outputs[entropy.Narrow], -narrowPart*narrow.byScale)
	outputs[entropy.Wide] = scaleSlope(outputs[entropy.Wide], -widePart*wide.byScale)
	outputs[entropy.Sharp] = scaleSlope(outputs[entropy.Sharp], -faith*sharp.byScale/p)
	outputs[prior.DoubtOutput] = float32(-(1 - faith) * doubtSlope * (wide.p - narrow.p) / p)
	outputs[prior.FaithOutput] = float32(-2 * faithSlope * (sharp.p - rest) / p)
	weightSlopes(weights, terms[:], float32(narrowPart*narrow.byMiss+widePart*wide.byMiss))
	weightSlopes(wideWeights, terms[:], float32(widePart*wide.byMiss))
	return -math.Log2(p)
}

// weigh returns the sum of the terms under softened weights, and replaces each
// weight by the slope of its softening.
func weigh(weights, terms []float32) (sum float32) {
	for i, weight := range weights {
		small := clamp(weight, 0.5)
		size := math.Float32frombits(math.Float32bits(small) &^ signBit)
		sum += (weight - small + small*size) * terms[i]
		weights[i] = 2 * size
	}
	return sum
}

// weightSlopes finishes what weigh began, given the cost's slope by the sum.
func weightSlopes(weights, terms []float32, bySum float32) {
	const steepest = 12 // so that no sample drowns the others
	for i := range weights {
		weights[i] = clamp(weights[i]*bySum*terms[i], steepest)
	}
}

// clamp needs no branch, and unlike min and max it spends nothing on NaN.
func clamp(v, limit float32) float32 {
	bits := math.Float32bits(v)
	return math.Float32frombits(bits&signBit | min(bits&^signBit, math.Float32bits(limit)))
}

const signBit = 1 << 31

const leastOctaves, mostOctaves = entropy.MinScale / 16, entropy.MaxScale / 16

func octaves(output float32) float64 { return 2*float64(output) + prior.ScaleOrigin }

func width(output float32) float64 {
	return math.Exp(min(max(octaves(output), leastOctaves), mostOctaves) * math.Ln2)
}

// scaleSlope drops a slope that would lead further beyond the bounds of a scale.
func scaleSlope(output float32, slope float64) float32 {
	if octaves(output) < leastOctaves && slope > 0 || octaves(output) > mostOctaves && slope < 0 {
		return 0
	}
	return float32(slope)
}

// bell is the probability of an integer under one part of a mixture, and its
// slopes by the miss and by the output that sets the width.
type bell struct{ p, byMiss, byScale float64 }

func newBell(miss float32, width float64, narrow bool) bell {
	inverse := 1 / width
	low, high := (float64(miss)-0.5)*inverse, (float64(miss)+0.5)*inverse
	from, fromSlope := cumulative(low, narrow)
	to, toSlope := cumulative(high, narrow)
	return bell{to - from, (toSlope - fromSlope) * inverse, 2 * math.Ln2 * (fromSlope*low - toSlope*high)}
}

// cumulative returns the share of a bell of width 1 below z, and its density there.
func cumulative(z float64, narrow bool) (share, density float64) {
	d := math.Abs(z)
	tail := 0.5 / (1 + d + d*d)
	density = 2 * tail * tail * (1 + 2*d)
	if narrow {
		tail, density = 2*tail*tail, 4*tail*density
	}
	if z < 0 {
		return tail, density
	}
	return 1 - tail, density
}
