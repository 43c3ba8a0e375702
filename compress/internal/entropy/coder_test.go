package entropy

import (
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"
)

// symbol is one call to a Coder.
type symbol struct {
	kind, width int
	value       uint64
	mixture     Mixture
}

func (s *symbol) code(c *Coder, odds []Odds, value uint64) uint64 {
	switch s.kind {
	case 0:
		return c.Bits(value, s.width)
	case 1:
		return c.Number(odds, value)
	}
	return uint64(c.Value(&s.mixture, int64(value)))
}

func symbols() *rapid.Generator[symbol] {
	return rapid.Custom(func(t *rapid.T) symbol {
		s := symbol{kind: rapid.IntRange(0, 3).Draw(t, "kind"), width: rapid.IntRange(0, 64).Draw(t, "width")}
		s.value = rapid.Uint64().Draw(t, "value") & (1<<s.width - 1)
		scales := rapid.Int64Range(2*MinScale, 2*MaxScale)
		for bell := range Bells {
			s.mixture.Centres[bell], s.mixture.Scales[bell] = rapid.Int64().Draw(t, "centre"), scales.Draw(t, "scale")
		}
		shares := rapid.Int64Range(-8192, 8192)
		s.mixture.Faith, s.mixture.Doubt = shares.Draw(t, "faith"), shares.Draw(t, "doubt")
		return s
	})
}

func TestAnySymbolsComeBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kept, undone := rapid.SliceOfN(symbols(), 0, 60).Draw(t, "kept"), symbols().Draw(t, "undone")
		var c Coder
		var odds, otherOdds [3]Odds
		c.StartWriting()
		for _, s := range kept {
			s.code(&c, odds[:], s.value)
			mark := c.Mark()
			undone.code(&c, otherOdds[:], undone.value)
			c.Rewind(mark)
		}
		most := c.Len()
		bytes := c.Finish(nil)
		if len(bytes) > most {
			t.Fatalf("%d bytes, but Len was %d", len(bytes), most)
		}

		odds = [3]Odds{}
		c.StartReading(bytes)
		for i, s := range kept {
			if got := s.code(&c, odds[:], 0); got != s.value {
				t.Fatalf("symbol %d: got %d, want %d", i, got, s.value)
			}
		}
		if !c.AtEnd() {
			t.Fatal("the reader is not at the end")
		}
	})
}

func TestAGoodModelCostsItsEntropy(t *testing.T) {
	const count = 8000
	random := rand.New(rand.NewPCG(1, 2))
	for name, c := range map[string]struct {
		bits float64
		code func(*Coder, *Odds)
	}{
		"a flag set one time in ten": {0.469, func(c *Coder, odds *Odds) { c.Flag(odds, random.IntN(10) == 0) }},
		"a normal deviate of 100": {8.69, func(c *Coder, _ *Odds) {
			c.Value(&Mixture{Scales: [Bells]int64{Narrow: 126, Wide: 160}, Doubt: -4096, Faith: NoFaith}, int64(100*random.NormFloat64()))
		}},
	} {
		var coder Coder
		var odds Odds
		coder.StartWriting()
		for range count {
			c.code(&coder, &odds)
		}
		if got := 8 * float64(coder.Len()) / count; got > 1.06*c.bits {
			t.Errorf("%s takes %.3f bits, against an entropy of %.3f", name, got, c.bits)
		}
	}
}
