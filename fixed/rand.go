package fixed

import "math/bits"

// Rand is a seeded random generator (SplitMix64) whose sequence is the same on
// every machine and in every release. A copy of it, or of State, saves its
// place. It is no source of secrets.
type Rand struct{ State uint64 }

// NewRand returns the generator that starts from a seed.
func NewRand(seed uint64) Rand { return Rand{State: seed} }

// Uint64 returns 64 random bits. It makes *Rand a math/rand/v2 Source.
func (r *Rand) Uint64() uint64 {
	r.State += 0x9e3779b97f4a7c15
	z := r.State
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// IntN returns a number from 0 up to but not including n, or 0 if n is not
// above zero.
func (r *Rand) IntN(n int) int { return int(r.below(uint64(max(n, 1)))) }

// Num returns a number from 0 up to but not including One.
func (r *Rand) Num() Num { return Num(r.Uint64() >> FracBits) }

// Range returns a number from low up to but not including high, or low if there
// is none.
func (r *Rand) Range(low, high Num) Num {
	if high <= low {
		return low
	}
	return low + Num(r.below(uint64(high-low)))
}

// Direction returns a unit vector, with every direction as likely.
func (r *Rand) Direction() Vec3 {
	z := r.Range(-One, One)
	ring := Vec2{X: (One - z.Mul(z)).Sqrt()}.Rotate(r.Range(0, TwoPi))
	return Vec3{ring.X, ring.Y, z}.Normalize()
}

// Rotation returns a unit quaternion, with every rotation as likely.
func (r *Rand) Rotation() Quat {
	share := r.Num()
	a := Vec2{X: share.Sqrt()}.Rotate(r.Range(0, TwoPi))
	b := Vec2{X: (One - share).Sqrt()}.Rotate(r.Range(0, TwoPi))
	return Quat{a.X, a.Y, b.X, b.Y}.Normalize()
}

// below draws without bias, by rejecting the few products that would add it.
func (r *Rand) below(n uint64) uint64 {
	for {
		if hi, lo := bits.Mul64(r.Uint64(), n); lo >= n || lo >= -n%n {
			return hi
		}
	}
}
