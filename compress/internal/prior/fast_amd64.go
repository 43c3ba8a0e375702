//go:build !purego

package prior

import (
	"golang.org/x/sys/cpu"

	"github.com/baton/baton/compress/internal/entropy"
)

// fastNet is a Net laid out for AVX2. What a shape does not use is zero.
type fastNet struct {
	terms       int
	shared, own []table
	heads       [3]head
}

// table is a feature's rows. With 32 of them, a mask stands in for a bounds check.
type table [32]Sums

// head holds the weights of the outputs, which are in this order: the narrow
// weights, the outputs before FirstWeight in the lanes that no term uses, and
// from lanes on the wide weights.
type head struct {
	bias  [lanes + 8]int32
	pairs [MaxHidden / 2][lanes + 8][2]int16
}

func newFastNet(s Shape, w Weights) *fastNet {
	if !cpu.X86.HasAVX2 {
		return nil
	}
	tables := make([]table, s.Shared+s.Own())
	for i, weight := range w.Embedding {
		tables[i/s.Hidden/Levels][i/s.Hidden%Levels][i%s.Hidden] = int16(weight)
	}
	n := &fastNet{terms: s.Terms, shared: tables[:s.Shared], own: tables[s.Shared:]}
	for i, weight := range w.Heads {
		row, lane := i/s.Outputs(), i%s.Outputs()-FirstWeight
		if lane < 0 {
			lane += MaxTerms + FirstWeight
		} else if lane >= s.Terms {
			lane += lanes - s.Terms
		}
		if h, unit := &n.heads[row/(s.Hidden+1)], row%(s.Hidden+1); unit == s.Hidden {
			h.bias[lane] = int32(weight) << EmbeddingBits
		} else {
			h.pairs[unit/2][lane][unit%2] = weight
		}
	}
	return n
}

func (n *fastNet) begin(sums *Sums, levels []uint8) { sumRows(sums, n.shared, &levels[0]) }

func (n *fastNet) predict(m *entropy.Mixture, sums *Sums, component int, in *Input) (narrow, wide int64) {
	signedLevels(&in.Own, &in.Terms, in.Flip)
	*(*[MaxExtra]int32)(in.Own[n.terms:]) = in.Extra
	var outputs [lanes + 8]int32
	forward(&outputs, sums, n.own, &in.Own, &n.heads[component])
	return weigh(&outputs, &in.Terms, describe(m, (*[FirstWeight]int32)(outputs[MaxTerms:])))
}

//go:noescape
func sumRows(sums *Sums, tables []table, levels *uint8)

//go:noescape
func signedLevels(levels, terms *[lanes]int32, flip int32)

//go:noescape
func forward(outputs *[lanes + 8]int32, sums *Sums, tables []table, levels *[lanes]int32, weights *head)

//go:noescape
func weigh(outputs *[lanes + 8]int32, terms *[lanes]int32, limit int32) (narrow, wide int64)
