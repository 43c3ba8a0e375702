package prior

import (
	"math/bits"

	"github.com/baton/baton/compress/internal/entropy"
)

// Input is what a network is told about one component of a vector.
type Input struct {
	Shared [MaxShared]uint8 // features, each below Levels
	Extra  [MaxExtra]int32  // more of them, for this component alone
	Terms  [lanes]int32     // with entropy.Fraction bits
	Exact  int64            // the sharp bell's centre, from the plain prediction
	Flip   int32            // 1, or −1 to take the terms' features as in a mirror

	// Own is set by Predict: the terms' features, and then the extra ones.
	Own [lanes]int32
}

// lanes is MaxTerms and MaxExtra together, which fill three vector registers.
const lanes = MaxTerms + MaxExtra

// Net is a network. This file defines what it computes. Where the processor
// allows, vector instructions get the same results faster.
type Net struct {
	Shape
	weights Weights
	fast    *fastNet // or nil
}

// NewNet returns the network with those weights.
func NewNet(s Shape, w Weights) *Net { return &Net{s, w, newFastNet(s, w)} }

// Sums is the shared features' part in the hidden units.
type Sums [MaxHidden]int16

// Begin sums the shared features of a vector.
func (n *Net) Begin(sums *Sums, in *Input) {
	if n.fast != nil {
		n.fast.begin(sums, in.Shared[:n.Shared])
		return
	}
	*sums = Sums{}
	for feature, level := range in.Shared[:n.Shared] {
		n.embed(sums, feature, int(level))
	}
}

func (n *Net) embed(sums *Sums, feature, level int) {
	row := n.weights.Embedding[(feature*Levels+level)*n.Hidden:][:n.Hidden]
	for unit := 0; unit < len(row); unit += 8 {
		s, w := (*[8]int16)(sums[unit:]), (*[8]int8)(row[unit:])
		s[0], s[1], s[2], s[3] = s[0]+int16(w[0]), s[1]+int16(w[1]), s[2]+int16(w[2]), s[3]+int16(w[3])
		s[4], s[5], s[6], s[7] = s[4]+int16(w[4]), s[5]+int16(w[5]), s[6]+int16(w[6]), s[7]+int16(w[7])
	}
}

// Predict sets m to the distribution of a vector's first, second or third
// component, around a plain prediction.
func (n *Net) Predict(m *entropy.Mixture, sums *Sums, component int, in *Input, plain int64) {
	var narrow, wide int64
	if n.fast != nil {
		narrow, wide = n.fast.predict(m, sums, component, in)
	} else {
		narrow, wide = n.predict(m, *sums, component, in)
	}
	m.Centres[entropy.Narrow] = plain + narrow>>outputBits
	m.Centres[entropy.Wide] = m.Centres[entropy.Narrow] + wide>>outputBits
	m.Centres[entropy.Sharp] = plain + in.Exact
}

// predict sets all of m but its centres, and returns the weighted sums of the terms.
func (n *Net) predict(m *entropy.Mixture, hidden Sums, component int, in *Input) (narrow, wide int64) {
	for i, term := range in.Terms[:n.Terms] {
		in.Own[i] = int32(Signed(int64(term) * int64(in.Flip)))
	}
	copy(in.Own[n.Terms:], in.Extra[:])
	for i, level := range in.Own[:n.Own()] {
		n.embed(&hidden, n.Shared+i, int(level))
	}

	var room [MaxOutputs]int32
	outputs := room[:n.Outputs()]
	head := n.weights.Heads[component*(n.Hidden+1)*len(outputs):]
	for i, bias := range head[n.Hidden*len(outputs):][:len(outputs)] {
		outputs[i] = int32(bias) << EmbeddingBits
	}
	for unit, h := range hidden[:n.Hidden] {
		if h > 0 {
			for i, weight := range head[unit*len(outputs):][:len(outputs)] {
				outputs[i] += int32(h) * int32(weight)
			}
		}
	}

	limit := describe(m, (*[FirstWeight]int32)(outputs))
	for i, term := range in.Terms[:n.Terms] {
		bounded := int64(min(max(term, -limit), limit))
		if narrow += soften(outputs[FirstWeight+i]) * bounded; i < n.WideTerms {
			wide += soften(outputs[FirstWeight+n.Terms+i]) * bounded
		}
	}
	return narrow, wide
}

// describe sets m's scales and shares, and returns the limit of a term.
func describe(m *entropy.Mixture, outputs *[FirstWeight]int32) (limit int32) {
	for bell := range m.Scales {
		m.Scales[bell] = int64(outputs[bell]>>(outputBits-5)) + 16*ScaleOrigin
	}
	m.Doubt, m.Faith = int64(outputs[DoubtOutput]>>(outputBits-8)), int64(outputs[FaithOutput]>>(outputBits-9))
	return TermLimit * int32(entropy.Width(m.Scales[entropy.Narrow])+1<<(entropy.Fraction-1))
}

// soften squares a weight below a half, so that the network's noise stays out of
// terms that it means to ignore.
func soften(weight int32) int64 {
	const half = 1 << (outputBits - 1)
	small := min(max(weight, -half), half)
	return int64(weight - small + small*max(small, -small)>>outputBits)
}

// Signed turns a value with entropy.Fraction bits into a feature, in octaves on
// either side of zero.
func Signed(v int64) uint8 {
	const middle = Levels / 2
	sign := v >> 63
	octave := int64(min(bits.Len64(uint64(v^sign-sign)>>(entropy.Fraction-1)), middle))
	return uint8(middle + (octave ^ sign - sign))
}
