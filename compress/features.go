package compress

import (
	"math/bits"

	"github.com/baton/baton/compress/internal/prior"
)

// A feature is a rough fact for a network, as a number below prior.Levels.

// magnitude turns a size into a feature, in half octaves from half a step.
func magnitude(v int64) uint8 {
	size := uint64(abs(v))>>(fraction-2) + 1
	octave := bits.Len64(size)
	return uint8(min(max(2*octave-3+int(size<<1>>((octave-1)&63)&1), 0), prior.Levels-1))
}

// signed turns a value into a feature, in octaves on either side of zero.
func signed(v int64) uint8 { return prior.Signed(v) }

// count turns a small number of ticks into a feature.
func count(ticks int64) uint8 { return magnitude(ticks << fraction) }

// spacing turns a squared distance into a feature, in half octaves of the distance.
func spacing(squared int64) uint8 {
	return uint8(min(max(bits.Len64(uint64(squared))-8, 0), prior.Levels-1))
}

// flags packs up to four truths into a feature.
func flags(a, b, c, d bool) uint8 { return uint8(index(a) | index(b)<<1 | index(c)<<2 | index(d)<<3) }
