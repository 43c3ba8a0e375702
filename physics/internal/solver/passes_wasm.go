//go:build !purego

package solver

// runKernel makes the pass with generated WebAssembly, and reports whether it could.
func (p Pass) runKernel(bundles []Bundle, bodies []Body, tuning *Tuning) bool {
	switch p {
	case Warm:
		warmWasm(&bundles[0], len(bundles), &bodies[0], tuning)
	case Solve:
		solveWasm(&bundles[0], len(bundles), &bodies[0], tuning)
	case Relax:
		relaxWasm(&bundles[0], len(bundles), &bodies[0], tuning)
	default:
		return false
	}
	return true
}

//go:noescape
func warmWasm(bundles *Bundle, count int, bodies *Body, tuning *Tuning)

//go:noescape
func solveWasm(bundles *Bundle, count int, bodies *Body, tuning *Tuning)

//go:noescape
func relaxWasm(bundles *Bundle, count int, bodies *Body, tuning *Tuning)
