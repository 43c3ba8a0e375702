//go:build !purego

package solver

import "golang.org/x/sys/cpu"

// runKernel makes the pass with AVX2, and reports whether it could.
func (p Pass) runKernel(bundles []Bundle, bodies []Body, tuning *Tuning) bool {
	switch {
	case !cpu.X86.HasAVX2:
		return false
	case p == Warm:
		warmAVX2(&bundles[0], len(bundles), &bodies[0], tuning)
	case p == Solve:
		solveAVX2(&bundles[0], len(bundles), &bodies[0], tuning)
	case p == Relax:
		relaxAVX2(&bundles[0], len(bundles), &bodies[0], tuning)
	default:
		return false
	}
	return true
}

//go:noescape
func warmAVX2(bundles *Bundle, count int, bodies *Body, tuning *Tuning)

//go:noescape
func solveAVX2(bundles *Bundle, count int, bodies *Body, tuning *Tuning)

//go:noescape
func relaxAVX2(bundles *Bundle, count int, bodies *Body, tuning *Tuning)
