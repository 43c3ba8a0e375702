//go:build !amd64 || purego

package solver

func (Pass) runVector([]Bundle, []Body, *Tuning) bool { return false }
