//go:build !amd64 || purego

package solver

// Accelerate begins a substep.
func Accelerate(bodies []Body, courses []Course) { accelerateGo(bodies, courses) }

// Advance moves the bodies through a substep.
func Advance(bodies []Body, courses []Course) { advanceGo(bodies, courses) }

// Prefetch does nothing on this processor.
func (*Bundle) Prefetch(int32) {}
