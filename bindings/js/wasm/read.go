//go:build js

package main

import (
	"unsafe"

	"github.com/baton/baton"
	"github.com/baton/baton/bindings/internal/binding"
)

// The exports cost a hundredth of a js.Func, and make no garbage in JavaScript.
// But no goroutine that they woke would run, so they only read. src/record.js
// has the other half of each layout.

// record carries numbers to and from JavaScript.
var record [40]float64

// lent keeps alive the bytes that the record points to.
var lent []byte

// The parts of an object that can be read.
const (
	partFlags = iota
	partMotion
	partShown
	partEffort
	partWheels
	partName
	partOwner
	partData
	partGround
)

//go:wasmexport recordAddress
func recordAddress() unsafe.Pointer { return unsafe.Pointer(&record) }

// readRoom writes the times, the tick rate and the cell size.
//
//go:wasmexport readRoom
func readRoom(handle uint32) {
	room, _ := rooms.Get(binding.Handle(handle))
	clear(record[:])
	if s := room.Session(); s != nil {
		write(0, s.Time().Seconds(), s.FrameTime().Seconds(), float64(s.TickRate()), s.CellSize())
	}
}

// readPoses writes where the poses and their flags of interest are, and returns how many numbers the poses have.
//
//go:wasmexport readPoses
func readPoses(handle uint32) int32 {
	room, _ := rooms.Get(binding.Handle(handle))
	poses := room.Poses()
	write(0, address(poses), address(room.InInterest()))
	return int32(len(poses))
}

// address returns where a slice is. Go's heap does not move.
func address[T any](slice []T) float64 {
	return float64(uintptr(unsafe.Pointer(unsafe.SliceData(slice))))
}

// readObject writes one part of an object.
//
//go:wasmexport readObject
func readObject(handle uint32, id, part int32) {
	room, _ := rooms.Get(binding.Handle(handle))
	o := room.Object(binding.ID(id))
	switch part {
	case partFlags:
		write(0, bit(o.Static()), bit(o.Mine()), bit(o.Held()), bit(o.Simulated()), bit(o.InInterest()),
			float64(room.ID(o.Parent())), float64(o.Seat()))
	case partGround: // apart from the flags, since it takes a cast
		write(0, float64(room.ID(o.Ground())))
	case partMotion:
		state := o.State()
		write(writeMotion(state.Motion), bit(state.Asleep), float64(state.Word))
	case partShown:
		write(writePose(0, o.Shown()), o.ShownTime().Seconds())
	case partEffort:
		controls, walk := o.Controls(), o.Walk()
		write(0, controls.Throttle, controls.Steer, controls.Brake, walk.Vel[0], walk.Vel[1], walk.Vel[2], walk.Turn, bit(walk.Crouch))
	case partWheels:
		wheels, _ := room.Wheels(o) // without any, the radius is zero
		at := 0
		for _, wheel := range wheels {
			at = write(writePose(at, wheel.Pose), wheel.Radius, bit(wheel.Grounded), wheel.Slip)
		}
	case partName:
		lend(append(lent[:0], o.Name()...))
	case partOwner:
		lend(append(lent[:0], o.Owner()...))
	case partData:
		lend(o.State().Data)
	}
}

func lend(bytes []byte) {
	lent = bytes
	write(0, address(lent), float64(len(lent)))
}

// write puts numbers in the record, and returns the place after them.
func write(at int, numbers ...float64) int { return at + copy(record[at:], numbers) }

func writePose(at int, pose baton.Pose) int { return write(write(at, pose.Pos[:]...), pose.Rot[:]...) }

func writeMotion(m baton.Motion) int {
	return write(write(writePose(0, m.Pose()), m.Vel[:]...), m.Spin[:]...)
}

func vectorAt(at int) baton.Vec3 { return baton.Vec3(record[at:]) }

func bit(b bool) float64 {
	if b {
		return 1
	}
	return 0
}
