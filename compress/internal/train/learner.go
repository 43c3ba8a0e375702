package main

import (
	"math"
	"math/rand/v2"

	"github.com/baton/baton/compress/internal/entropy"
	"github.com/baton/baton/compress/internal/prior"
)

// learner is a prior.Net in floating point, fitted to the bits that it would spend.
type learner struct {
	prior.Shape
	embedding layer // a row of hidden units for each feature and level
	heads     layer // the same for each component and output
	biases    layer // outputRows for each component
	// forward is the heads transposed: by component and output row, a row for each hidden unit.
	forward [3][outputRows][rowSize]row
	steps   int
}

const (
	outputRows   = (prior.MaxOutputs + rowSize - 1) / rowSize
	batchSize    = 512
	learningRate = 0.004
)

func newLearner(s prior.Shape, random *rand.Rand) *learner {
	l := &learner{
		Shape:     s,
		embedding: newLayer((s.Shared+s.Own())*prior.Levels, prior.EmbeddingBits, math.MaxInt8),
		heads:     newLayer(3*s.Outputs(), prior.HeadBits, math.MaxInt16),
		biases:    newLayer(3*outputRows, prior.HeadBits, math.MaxInt16),
	}
	for unit := range s.Hidden {
		// Smooth curves to start with leave the rarely seen levels sensible.
		for feature := range s.Shared + s.Own() {
			slope, bend := random.NormFloat64()*0.12, random.NormFloat64()*0.12
			for level := range prior.Levels {
				x := 2*float64(level)/(prior.Levels-1) - 1
				l.embedding.set(feature*prior.Levels+level, unit, float32(0.01+slope*x+bend*(math.Abs(x)-0.4)))
			}
		}
		for r := range l.heads.exact {
			l.heads.set(r, unit, float32(random.NormFloat64()*0.005))
		}
	}
	for component := range 3 {
		l.biases.set(component*outputRows, entropy.Wide, 1)
		l.biases.set(component*outputRows, entropy.Sharp, -0.5)
		l.biases.set(component*outputRows, prior.FaithOutput, -0.5)
	}
	l.transpose()
	return l
}

func (l *learner) transpose() {
	for r := range l.heads.rounded {
		component, output := r/l.Outputs(), r%l.Outputs()
		for unit, weight := range &l.heads.rounded[r] {
			l.forward[component][output/rowSize][unit][output%rowSize] = weight
		}
	}
}

func (l *learner) weights() (w prior.Weights) {
	for r := range l.embedding.rounded {
		for unit := range l.Hidden {
			w.Embedding = append(w.Embedding, int8(l.embedding.integer(r, unit)))
		}
	}
	for component := range 3 {
		for unit := range l.Hidden {
			for output := range l.Outputs() {
				w.Heads = append(w.Heads, l.heads.integer(component*l.Outputs()+output, unit))
			}
		}
		for output := range l.Outputs() {
			w.Heads = append(w.Heads, l.biases.integer(component*outputRows+output/rowSize, output%rowSize))
		}
	}
	return w
}

// learn makes some passes over the samples, as that stretch of the whole training,
// and returns their mean cost in bits on the first.
func (l *learner) learn(samples []sample, passes int, from, to float64) float64 {
	var total float64
	for i := range passes * len(samples) {
		if cost := l.backpropagate(&samples[i%len(samples)]); i < len(samples) {
			total += cost
		}
		if (i+1)%batchSize == 0 {
			l.steps++
			progress := from + (to-from)*float64(i)/float64(passes*len(samples))
			rate := float32(learningRate * (1.001 - progress))
			l.embedding.step(2*rate, l.steps)
			l.heads.step(rate/2, l.steps)
			l.biases.step(rate/2, l.steps)
			l.transpose()
		}
	}
	return total / float64(max(len(samples), 1))
}

// backpropagate adds a sample's gradient, and returns its cost in bits.
func (l *learner) backpropagate(s *sample) float64 {
	var featureRoom [len(s.features)]share
	features := featureRoom[:l.Shared+l.Own()]
	for i := range features {
		features[i] = share{int32(i*prior.Levels + int(s.features[i])), 1}
	}
	var hidden, blame, active row
	gather(&hidden, l.embedding.rounded, features)
	var units [rowSize]share
	for unit, h := range hidden {
		active[unit] = float32(int32(math.Float32bits(0-h) >> 31)) // 1 if h > 0; a branch would be a toss-up
		hidden[unit] *= active[unit]
		units[unit] = share{int32(unit), hidden[unit]}
	}

	var outputs [outputRows * rowSize]float32
	component := int(s.component)
	for r := range outputRows {
		sum := (*row)(outputs[r*rowSize:])
		*sum = l.biases.rounded[component*outputRows+r]
		gather(sum, l.forward[component][r][:], units[:l.Hidden])
	}
	cost := judge(l.Shape, outputs[:l.Outputs()], s)

	var slopeRoom [prior.MaxOutputs]share
	slopes := slopeRoom[:l.Outputs()]
	for i := range slopes {
		slopes[i] = share{int32(component*len(slopes) + i), outputs[i]}
	}
	for r := range outputRows {
		scatter((*row)(outputs[r*rowSize:]), l.biases.gradient, []share{{int32(component*outputRows + r), 1}})
	}
	scatter(&hidden, l.heads.gradient, slopes)
	gather(&blame, l.heads.rounded, slopes)
	for unit := range blame {
		blame[unit] *= active[unit]
	}
	scatter(&blame, l.embedding.gradient, features)
	return cost
}
