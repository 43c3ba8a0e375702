package main

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/baton/baton/compress/internal/entropy"
	"github.com/baton/baton/compress/internal/prior"
)

// The learner has a floating-point copy of the codec's model. If the two drift
// apart, it trains for a codec that does not exist.
func TestTheCodecSpendsWhatTheLearnerLearned(t *testing.T) {
	const step = 1 << entropy.Fraction
	random, shape := rand.New(rand.NewPCG(1, 1)), prior.Shapes[prior.LonePosition]
	samples := make([]sample, 20_000)
	for i := range samples {
		// A feature says whether a term applies, and some samples hit the exact guess.
		s := &samples[i]
		s.component, s.features[0] = uint8(i%3), uint8(random.IntN(2))
		s.terms[0], s.terms[1], s.exact = float32(random.IntN(41)-20), float32(random.IntN(2001)-1000), float32(random.IntN(101)-50)
		for i, term := range s.terms {
			s.features[shape.Shared+i] = prior.Signed(int64(term) * step)
		}
		if s.offset = s.terms[0]*float32(s.features[0]) + float32(math.Round(4*random.NormFloat64())); i%4 == 0 {
			s.offset = s.exact
		}
	}
	l := newLearner(shape, random)
	l.learn(samples, 12, 0, 1)

	net := prior.NewNet(shape, l.weights())
	var coder entropy.Coder
	coder.StartWriting()
	var expected float64
	for i := range samples {
		s := &samples[i]
		in := prior.Input{Exact: int64(s.exact) * step, Flip: 1}
		in.Shared[0], in.Terms[0], in.Terms[1] = s.features[0], int32(s.terms[0])*step, int32(s.terms[1])*step
		var sums prior.Sums
		var mixture entropy.Mixture
		net.Begin(&sums, &in)
		net.Predict(&mixture, &sums, int(s.component), &in, 0)
		coder.Value(&mixture, int64(s.offset))
		expected += l.backpropagate(s) / float64(len(samples))
	}
	const entropyBits = 3.83
	if spent := 8 * float64(coder.Len()) / float64(len(samples)); math.Abs(spent/expected-1) > 0.01 || spent > 1.12*entropyBits {
		t.Errorf("the codec spends %.3f bits and the learner expects %.3f, against an entropy of %.2f", spent, expected, entropyBits)
	}
}
