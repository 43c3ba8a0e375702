package prior

import "github.com/baton/baton/compress/internal/entropy"

// Input is what a network is told about one component of a vector.
type Input struct {
	Shared [MaxShared]uint8 // features, each below Levels
	Own    [MaxOwn]uint8
	Terms  [MaxTerms]int64 // with entropy.Fraction bits
}

// Net is a network laid out for speed. Several numbers share each 64-bit word,
// four hidden units or three outputs, so one addition or product serves them all.
type Net struct {
	Shape
	blocks []block
	bias   [3][maxOutputs / 3]uint64
}

const (
	maxOutputs = 21
	outputLane = 21
	// The offsets keep every lane positive, so that none borrows from the next.
	hiddenOffsets = 0x8000_8000_8000_8000
	outputOffset  = 1 << (outputLane - 1)
)

// block is the weights of eight hidden units.
type block struct {
	shared [MaxShared][32][2]uint64 // 32 levels, to spare a bounds check
	own    [MaxOwn][32][2]uint64
	heads  [3][maxOutputs / 3][8]uint64
}

// NewNet lays out weights of the given shape.
func NewNet(s Shape, w Weights) *Net {
	n := &Net{Shape: s, blocks: make([]block, s.Hidden/8)}
	for i, weight := range w.Embedding {
		feature, level, unit := i/s.Hidden/Levels, i/s.Hidden%Levels, i%s.Hidden
		b := &n.blocks[unit/8]
		table := &b.own[max(feature-s.Shared, 0)]
		if feature < s.Shared {
			table = &b.shared[feature]
		}
		table[level][unit%8/4] += uint64(weight) << (unit % 4 * 16)
	}
	for i, weight := range w.Heads {
		row, output := i/s.Outputs(), i%s.Outputs()
		component, unit, lane := row/(s.Hidden+1), row%(s.Hidden+1), output%3*outputLane
		if unit == s.Hidden {
			n.bias[component][output/3] += (uint64(weight)<<EmbeddingBits + outputOffset) << lane
		} else {
			n.blocks[unit/8].heads[component][output/3][unit%8] += uint64(weight) << lane
		}
	}
	return n
}

// Sums is the shared features' part in the hidden units.
type Sums [MaxHidden / 8][2]uint64

// Begin sums the shared features of a vector.
func (n *Net) Begin(sums *Sums, in *Input) {
	for i := range n.blocks {
		b := &n.blocks[i]
		var low, high uint64 = hiddenOffsets, hiddenOffsets
		for feature, level := range in.Shared[:n.Shared] {
			row := &b.shared[feature][level&31]
			low, high = low+row[0], high+row[1]
		}
		sums[i] = [2]uint64{low, high}
	}
}

// Predict sets m to the distribution of a vector's first, second or third
// component, around a plain prediction.
func (n *Net) Predict(m *entropy.Mixture, sums *Sums, component int, in *Input, plain int64) {
	packed := n.bias[component]
	words := packed[:n.Outputs()/3]
	for i := range n.blocks {
		b := &n.blocks[i]
		low, high := sums[i][0], sums[i][1]
		for feature, level := range in.Own[:n.Own] {
			row := &b.own[feature][level&31]
			low, high = low+row[0], high+row[1]
		}
		low, high = rectify(low), rectify(high)
		h0, h1, h2, h3 := low&0xffff, low>>16&0xffff, low>>32&0xffff, low>>48
		h4, h5, h6, h7 := high&0xffff, high>>16&0xffff, high>>32&0xffff, high>>48
		head := &b.heads[component]
		for word := range words {
			w := &head[word]
			words[word] += h0*w[0] + h1*w[1] + h2*w[2] + h3*w[3] + h4*w[4] + h5*w[5] + h6*w[6] + h7*w[7]
		}
	}

	var weights [maxOutputs - 3]int64
	for word, lanes := range words[1:] {
		w := weights[3*word:][:3]
		w[0], w[1], w[2] = unpack(lanes)
	}
	var narrow, wide int64
	for i, term := range in.Terms[:n.Terms] {
		narrow += weights[i] * term
	}
	for i, weight := range weights[n.Terms:][:n.WideTerms] {
		wide += weight * in.Terms[i]
	}
	narrowScale, wideScale, doubt := unpack(words[0])
	m.Narrow = plain + narrow>>outputBits
	m.Wide = m.Narrow + wide>>outputBits
	m.NarrowScale = narrowScale>>(outputBits-5) + 16*ScaleOrigin
	m.WideScale = wideScale>>(outputBits-5) + 16*ScaleOrigin
	m.Doubt = doubt >> (outputBits - 8)
}

// rectify takes the offsets off four hidden units, and zeroes the negative ones.
func rectify(units uint64) uint64 {
	positive := units & hiddenOffsets
	return units & (positive - positive>>15)
}

func unpack(word uint64) (a, b, c int64) {
	const mask = 1<<outputLane - 1
	return int64(word&mask) - outputOffset, int64(word>>outputLane&mask) - outputOffset, int64(word>>(2*outputLane)&mask) - outputOffset
}
