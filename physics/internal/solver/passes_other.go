//go:build !(amd64 || wasm) || purego

package solver

func (Pass) runKernel([]Bundle, []Body, *Tuning) bool { return false }
