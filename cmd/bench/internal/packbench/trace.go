// Package packbench runs recorded traces through the snapshot codec.
//
// A trace is frames of 901 records at 60 Hz, in the format of Glenn Fiedler's
// data compression challenge. docs/reference/compression.md describes it.
package packbench

import (
	"encoding/binary"
	"fmt"

	"github.com/baton/baton/compress"
	"github.com/baton/baton/geom"
)

const (
	objects     = 901
	recordBytes = 8 * 4
	frameBytes  = objects * recordBytes

	rotationBits = 9
	rotationZero = 1 << (rotationBits - 1) // a trace's components are unsigned

	// ackDelay is the frames that an ack takes: 100 ms.
	ackDelay = 6
	// maxPacket bounds a packed frame, in bytes. No frame needs half of it.
	maxPacket = 1 << 17
)

// frame is the states of one tick.
type frame [objects]compress.State

// format returns a trace's precision. Gravity is in m/s², along −z.
func format(gravity float64) compress.Format {
	f := compress.DefaultFormat()
	f.Gravity, f.PositionStep, f.RotationBits, f.PosesOnly = geom.Vec3{0, 0, -gravity}, 1.0/512, rotationBits, true
	return f
}

// parse reads frameBytes bytes. The interacting flag becomes Awake.
func (f *frame) parse(src []byte) error {
	for i := range f {
		var fields [8]int32
		for j := range fields {
			fields[j] = int32(binary.LittleEndian.Uint32(src[i*recordBytes+4*j:]))
		}
		if uint32(fields[0]) > 3 || uint32(fields[1]|fields[2]|fields[3]) >= 1<<rotationBits {
			return fmt.Errorf("record %d: %v is not a component from 0 to 3 and three of %d bits", i, fields[:4], rotationBits)
		}
		if uint32(fields[7]) > 1 {
			return fmt.Errorf("record %d: the interacting flag is %d, not 0 or 1", i, fields[7])
		}
		s := &f[i]
		s.Rot.Largest, s.Awake = uint8(fields[0]), fields[7] == 1
		for axis := range 3 {
			s.Rot.Others[axis], s.Pos[axis] = fields[1+axis]-rotationZero, int64(fields[4+axis])
		}
	}
	return nil
}

// append is the inverse of parse.
func (f *frame) append(dst []byte) []byte {
	for i := range f {
		s := &f[i]
		fields := [8]int32{0: int32(s.Rot.Largest)}
		for axis := range 3 {
			fields[1+axis], fields[4+axis] = s.Rot.Others[axis]+rotationZero, int32(s.Pos[axis])
		}
		if s.Awake {
			fields[7] = 1
		}
		for _, field := range fields {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(field))
		}
	}
	return dst
}
