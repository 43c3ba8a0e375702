package sim

import (
	"iter"
	"math"

	"github.com/baton/baton/geom"
)

// neighbourhood is a coarse set of places that may say yes too often, never no.
type neighbourhood [1 << 10]uint64

func (n *neighbourhood) clear() { *n = neighbourhood{} }

func (n *neighbourhood) add(centre geom.Vec3, radius float64) {
	for i := range columns(centre, radius+1) {
		n[i/64] |= 1 << (i % 64)
	}
}

func (n *neighbourhood) has(centre geom.Vec3, radius float64) bool {
	for i := range columns(centre, radius) {
		if n[i/64]&(1<<(i%64)) != 0 {
			return true
		}
	}
	return false
}

// columns yields the bit of each column that a circle may overlap.
func columns(centre geom.Vec3, radius float64) iter.Seq[int] {
	const width, side = 8, 256
	radius = min(radius, width*side/2) // which is everywhere
	column := func(x float64) int { return int(math.Floor(x / width)) }
	return func(yield func(int) bool) {
		for x := column(centre[0] - radius); x <= column(centre[0]+radius); x++ {
			for z := column(centre[2] - radius); z <= column(centre[2]+radius); z++ {
				if !yield(x&(side-1)*side + z&(side-1)) {
					return
				}
			}
		}
	}
}
