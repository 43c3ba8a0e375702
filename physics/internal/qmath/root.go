package qmath

import (
	"math/bits"

	"github.com/baton/baton/fixed"
)

const seedBits = 10

// rootSeeds holds 1/√x, with 14 fraction bits, for x from ¼ to 1.
var rootSeeds = func() (seeds [1 << seedBits]uint16) {
	for i := len(seeds) / 4; i < len(seeds); i++ {
		seeds[i] = uint16(fixed.Ratio(2<<seedBits, int64(2*i+1)).Sqrt() >> (fixed.FracBits - 14))
	}
	return seeds
}()

// inverseRoot returns 1/√x as a ratio, for x from ¼ to 1 with 32 fraction bits.
func inverseRoot(x uint64) uint64 {
	y := uint64(rootSeeds[x>>(32-seedBits)%(1<<seedBits)])
	y = y * ((3<<60 - y*y*x) >> 28) >> 17
	return y * ((3<<62 - y*y>>RatioBits*x) >> 32) >> 31
}

// Normalize returns the direction of v and its length, in v's own scale, which
// may be any. The zero vector has the direction zero.
func (v Vec) Normalize() (direction Vec, length int64) {
	a := v.Abs()
	size := bits.Len64(uint64(a.X | a.Y | a.Z))
	if size == 0 {
		return Vec{}, 0
	}
	up, down := uint(max(30-size, 0))%64, uint(max(size-30, 0))%64
	v = Vec{v.X << up >> down, v.Y << up >> down, v.Z << up >> down}
	square := uint64(v.WideDot(v))
	small := uint(0)
	if square < 1<<60 {
		small = 1
	}
	x := square << (2 * small) >> 30
	y := inverseRoot(x)
	length = int64((x*y>>(31+small)<<down + 1<<up>>1) >> up)
	factor := int64(y << small)
	return Vec{(v.X*factor + Unit) >> 31, (v.Y*factor + Unit) >> 31, (v.Z*factor + Unit) >> 31}, length
}
