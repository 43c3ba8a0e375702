//go:build !purego

package solver

import (
	"unsafe"

	"golang.org/x/sys/cpu"
)

// Accelerate begins a substep.
func Accelerate(bodies []Body, courses []Course) {
	if cpu.X86.HasAVX2 && len(bodies) > 0 {
		accelerateAVX2(&bodies[0], &courses[:len(bodies)][0], len(bodies))
	} else {
		accelerateGo(bodies, courses)
	}
}

// Advance moves the bodies through a substep.
func Advance(bodies []Body, courses []Course) {
	if cpu.X86.HasAVX2 && len(bodies) > 0 {
		advanceAVX2(&bodies[0], &courses[:len(bodies)][0], len(bodies))
	} else {
		advanceGo(bodies, courses)
	}
}

// Prefetch asks the cache for as much of a bundle as contacts of that many points fill.
func (u *Bundle) Prefetch(points int32) {
	prefetch(u, unsafe.Offsetof(u.pushes)+uintptr(points)*unsafe.Sizeof(row{}))
}

//go:noescape
func accelerateAVX2(bodies *Body, courses *Course, count int)

//go:noescape
func advanceAVX2(bodies *Body, courses *Course, count int)

//go:noescape
func prefetch(bundle *Bundle, size uintptr)
