package prior

import (
	"math"
	"testing"

	"github.com/baton/baton/compress/internal/entropy"
	"pgregory.net/rapid"
)

func TestTheTablesFitTheShapes(t *testing.T) {
	want := 0
	for _, s := range Shapes {
		want += s.EmbeddingSize() + 2*s.HeadsSize()
	}
	if len(tables) != want {
		t.Errorf("tables.bin has %d bytes, want %d: run go generate", len(tables), want)
	}
}

func TestTheFastNetsMatchThePlainOnes(t *testing.T) {
	if Nets[0].fast == nil {
		t.Skip("this machine has only the plain ones")
	}
	rapid.Check(t, func(t *rapid.T) {
		for _, fast := range Nets {
			in := Input{Flip: rapid.SampledFrom([]int32{1, -1}).Draw(t, "flip")}
			for i := range in.Shared {
				in.Shared[i] = rapid.Uint8Max(Levels-1).Draw(t, "level")
			}
			for i := range in.Extra {
				in.Extra[i] = rapid.Int32Range(0, Levels-1).Draw(t, "level")
			}
			for i := range MaxTerms {
				in.Terms[i] = rapid.OneOf(rapid.Int32(), rapid.Int32Range(-1<<17, 1<<17), rapid.Just[int32](math.MinInt32)).Draw(t, "term")
			}
			predict := func(n *Net, in Input, component int) (m entropy.Mixture) {
				var sums Sums
				n.Begin(&sums, &in)
				n.Predict(&m, &sums, component, &in, 0)
				return m
			}
			for component := range 3 {
				if got, want := predict(fast, in, component), predict(&Net{fast.Shape, fast.weights, nil}, in, component); got != want {
					t.Fatalf("got %v, want %v", got, want)
				}
			}
		}
	})
}
