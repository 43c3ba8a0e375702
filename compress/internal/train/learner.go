package main

import (
	"math"
	"math/rand/v2"

	"github.com/baton/baton/compress/internal/entropy"
	"github.com/baton/baton/compress/internal/prior"
)

// learner is a prior.Net in floating point, fitted with Adam to the bits that
// it would spend.
type learner struct {
	prior.Shape
	embedding, heads layer
	steps            int
}

// layer is a set of weights and their optimiser's state.
type layer struct {
	scale, limit float32 // of the stored integers
	// The network runs on the rounded weights, so that it learns to live with the rounding.
	exact, rounded          []float32
	gradient, mean, squares []float32
}

const (
	batchSize    = 256
	learningRate = 0.006
)

func newLayer(size, fractionBits int, limit float32) layer {
	blank := func() []float32 { return make([]float32, size) }
	return layer{float32(int(1) << fractionBits), limit, blank(), blank(), blank(), blank(), blank()}
}

func newLearner(s prior.Shape, random *rand.Rand) *learner {
	l := &learner{
		Shape:     s,
		embedding: newLayer(s.EmbeddingSize(), prior.EmbeddingBits, math.MaxInt8),
		heads:     newLayer(s.HeadsSize(), prior.HeadBits, math.MaxInt16),
	}
	// Smooth curves to start with leave the rarely seen levels sensible.
	for feature := range s.Shared + s.Own {
		for unit := range s.Hidden {
			slope, bend := random.NormFloat64()*0.15, random.NormFloat64()*0.15
			for level := range prior.Levels {
				x := 2*float64(level)/(prior.Levels-1) - 1
				l.embedding.exact[(feature*prior.Levels+level)*s.Hidden+unit] = float32(0.02 + slope*x + bend*(math.Abs(x)-0.4))
			}
		}
	}
	for component := range 3 {
		head := l.heads.exact[component*(s.Hidden+1)*s.Outputs():]
		for i := range s.Hidden * s.Outputs() {
			head[i] = float32(random.NormFloat64() * 0.01)
		}
		head[s.Hidden*s.Outputs()+1] = 1.5 // the wide bell starts three octaves wider
	}
	l.embedding.step(0, 1)
	l.heads.step(0, 1)
	return l
}

// step applies and clears the gradient.
func (l *layer) step(rate float32, number int) {
	rate *= float32(math.Sqrt(1 - math.Pow(0.998, float64(number))))
	for i, g := range l.gradient {
		if g != 0 { // a level that was not seen stays as it is
			l.mean[i] += 0.1 * (g - l.mean[i])
			l.squares[i] += 0.002 * (g*g - l.squares[i])
			l.exact[i] -= rate * l.mean[i] / (float32(math.Sqrt(float64(l.squares[i]))) + 0.3)
			l.gradient[i] = 0
		} else if rate != 0 {
			continue
		}
		l.exact[i] = min(max(l.exact[i], -l.limit/l.scale), l.limit/l.scale)
		l.rounded[i] = float32(math.RoundToEven(float64(l.exact[i]*l.scale))) / l.scale
	}
}

func (l *learner) weights() prior.Weights {
	return prior.Weights{Embedding: integers[int8](&l.embedding), Heads: integers[int16](&l.heads)}
}

func integers[T int8 | int16](l *layer) []T {
	stored := make([]T, len(l.rounded))
	for i, weight := range l.rounded {
		stored[i] = T(weight * l.scale)
	}
	return stored
}

// learn makes one pass over the samples, as that stretch of the whole training,
// and returns their mean cost in bits.
func (l *learner) learn(samples []sample, from, to float64) float64 {
	var total float64
	for i := range samples {
		total += l.backpropagate(&samples[i])
		if (i+1)%batchSize == 0 {
			l.steps++
			progress := from + (to-from)*float64(i)/float64(len(samples))
			rate := float32(learningRate * (1.001 - progress))
			l.embedding.step(2*rate, l.steps)
			l.heads.step(rate/2, l.steps)
		}
	}
	return total / float64(max(len(samples), 1))
}

// backpropagate adds a sample's gradient, and returns its cost in bits.
func (l *learner) backpropagate(s *sample) float64 {
	var hiddenRoom, blameRoom [prior.MaxHidden + 1]float32
	var outputRoom [3 + 2*prior.MaxTerms]float32
	hidden, outputs := hiddenRoom[:l.Hidden+1], outputRoom[:l.Outputs()]
	features := s.features[:l.Shared+l.Own]
	for feature, level := range features {
		addScaled(hidden[:l.Hidden], 1, l.embedding.rounded[(feature*prior.Levels+int(level))*l.Hidden:])
	}
	hidden[l.Hidden] = 1
	head := int(s.component) * len(hidden) * len(outputs)
	for unit, h := range hidden {
		if h > 0 {
			addScaled(outputs, h, l.heads.rounded[head+unit*len(outputs):])
		}
	}

	cost := l.judge(outputs, s)

	for unit, h := range hidden {
		if h > 0 {
			at := head + unit*len(outputs)
			addScaled(l.heads.gradient[at:][:len(outputs)], h, outputs)
			var blame float32
			for i, weight := range l.heads.rounded[at:][:len(outputs)] {
				blame += weight * outputs[i]
			}
			blameRoom[unit] = blame
		}
	}
	for feature, level := range features {
		addScaled(l.embedding.gradient[(feature*prior.Levels+int(level))*l.Hidden:][:l.Hidden], 1, blameRoom[:])
	}
	return cost
}

func addScaled(sum []float32, factor float32, v []float32) {
	// Every length is even, and this loop is most of the training's time.
	v = v[:len(sum)]
	for i := 0; i < len(v)-1; i += 2 {
		sum[i] += factor * v[i]
		sum[i+1] += factor * v[i+1]
	}
}

// judge returns a sample's cost in bits under the mixture that the outputs
// describe, and replaces each output by the slope of that cost.
func (l *learner) judge(outputs []float32, s *sample) float64 {
	weights, wideWeights := outputs[3:][:l.Terms], outputs[3+l.Terms:]
	miss := s.offset
	for i, weight := range weights {
		miss -= weight * s.terms[i]
	}
	wideMiss := miss
	for i, weight := range wideWeights {
		wideMiss -= weight * s.terms[i]
	}
	narrow, wide := newBell(miss, outputs[0], true), newBell(wideMiss, outputs[1], false)
	share, shareSlope := cumulative(float64(outputs[2]), false)
	p := (1-share)*narrow.p + share*wide.p + 1e-9

	outputs[0] = float32(-(1 - share) * narrow.byScale / p)
	outputs[1] = float32(-share * wide.byScale / p)
	outputs[2] = float32(-shareSlope * (wide.p - narrow.p) / p)
	byWide := float32(share * wide.byMiss / p)
	byBoth := float32((1-share)*narrow.byMiss/p) + byWide
	// A large term under a sharp bell has a slope that would drown all others.
	const steepest = 12
	for i := range weights {
		weights[i] = min(max(byBoth*s.terms[i], -steepest), steepest)
	}
	for i := range wideWeights {
		wideWeights[i] = min(max(byWide*s.terms[i], -steepest), steepest)
	}
	return -math.Log2(p)
}

// bell is the probability of an integer under one part of a mixture, and its
// slopes by the miss and by the output that sets the width.
type bell struct{ p, byMiss, byScale float64 }

func newBell(miss, output float32, narrow bool) bell {
	octaves := 2*float64(output) + prior.ScaleOrigin
	clamped := min(max(octaves, entropy.MinScale/16), entropy.MaxScale/16)
	inverse := math.Exp(-clamped * math.Ln2)
	low, high := (float64(miss)-0.5)*inverse, (float64(miss)+0.5)*inverse
	from, fromSlope := cumulative(low, narrow)
	to, toSlope := cumulative(high, narrow)
	b := bell{to - from, (toSlope - fromSlope) * inverse, 2 * math.Ln2 * (fromSlope*low - toSlope*high)}
	if (octaves-clamped)*b.byScale > 0 {
		b.byScale = 0
	}
	return b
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
