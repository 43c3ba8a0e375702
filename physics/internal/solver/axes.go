package solver

import (
	"github.com/baton/baton/fixed"
	"github.com/baton/baton/physics/internal/qmath"
)

// Axes is a set of the world's axes: bit 0 is x, 1 is y and 2 is z.
type Axes uint8

// AllAxes has x, y and z.
const AllAxes Axes = 7

// Has reports whether axis 0, 1 or 2 is in the set.
func (a Axes) Has(axis int) bool { return a>>axis&1 != 0 }

// Drop returns v without its parts along the axes.
func (a Axes) Drop(v qmath.Vec) qmath.Vec {
	free := ^int64(a)
	return vec{X: v.X * (free & 1), Y: v.Y * (free >> 1 & 1), Z: v.Z * (free >> 2 & 1)}
}

// Lock makes g the inverse inertia of a body that cannot turn about the axes.
// That takes a Schur complement: zeroing rows would leave a lopsided body too easy to turn.
func (g *InverseInertia) Lock(axes Axes) {
	if axes == AllAxes {
		*g = InverseInertia{}
		return
	}
	if axes.Has(0) {
		eliminate(&g.XX, &g.XY, &g.XZ, &g.YY, &g.YZ, &g.ZZ)
	}
	if axes.Has(1) {
		eliminate(&g.YY, &g.XY, &g.YZ, &g.XX, &g.XZ, &g.ZZ)
	}
	if axes.Has(2) {
		eliminate(&g.ZZ, &g.XZ, &g.YZ, &g.XX, &g.XY, &g.YY)
	}
}

// eliminate removes axis k from a symmetric matrix whose other axes are u and v.
func eliminate(kk, ku, kv, uu, uv, vv *int64) {
	if *kk > 0 {
		part := func(a, b int64) int64 { return int64(fixed.Num(a).Mul(fixed.Num(b).Div(fixed.Num(*kk)))) }
		*uu, *uv, *vv = max(*uu-part(*ku, *ku), 0), *uv-part(*ku, *kv), max(*vv-part(*kv, *kv), 0)
	}
	*kk, *ku, *kv = 0, 0, 0
}
