package compress

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/bits"

	"github.com/baton/baton/compress/internal/entropy"
)

// ErrMalformed is wrapped by the errors for bytes that no encoder wrote.
var ErrMalformed = errors.New("malformed snapshot")

// Motion is a geom.Motion in a Format's steps.
type Motion struct {
	Pos  [3]int64
	Rot  Rotation
	Vel  [3]int32
	Spin [3]int32
}

// State is all that a snapshot says about one object. States compare with ==.
// Apart from Motion, a field costs next to nothing while it does not change.
type State struct {
	Motion
	Tag       uint64 // which object this is, under which claim; opaque to the codec
	Data      string // up to MaxData of the game's own bytes
	Input     uint32 // controls, coded byte by byte
	Word      uint16 // the game's own flags
	Teleports uint8  // counts jumps; motion is not predicted across one
	Awake     bool
}

// Entry is a state and the slot that names its object on one link.
type Entry struct {
	Slot  uint16
	State *State
}

// AppendState appends s in a form that needs no baseline, for messages and
// files. It fails only if the format cannot hold s.
func (f Format) AppendState(dst []byte, s *State) ([]byte, error) {
	if part := f.bounds().outside(s); part != "" {
		return dst, fmt.Errorf("the state's %s is outside the format's range", part)
	}
	size, width := f.cellSteps()
	var cells [3]int64
	var offsets [3]uint64
	for axis, pos := range s.Pos {
		offset := ((pos+size/2)%size + size) % size
		cells[axis], offsets[axis] = (pos+size/2-offset)/size, uint64(offset)
	}
	fields := [plainFields]uint64{s.Tag, uint64(len(s.Data)), uint64(s.Input), uint64(s.Word), uint64(s.Teleports)}
	for axis := range 3 {
		fields[5+axis] = entropy.Zigzag(cells[axis])
		fields[8+axis] = entropy.Zigzag(int64(s.Vel[axis]))
		fields[11+axis] = entropy.Zigzag(int64(s.Spin[axis]))
	}

	w := BitWriter{bytes: dst}
	w.WriteBool(s.Awake)
	for _, offset := range offsets {
		w.Write(offset, width)
	}
	f.rotations().Write(&w, s.Rot)
	for _, field := range fields {
		w.WriteBool(field != 0)
	}
	dst = w.Bytes()
	for _, field := range fields {
		if field != 0 {
			dst = binary.AppendUvarint(dst, field)
		}
	}
	return append(dst, s.Data...), nil
}

// ParseState reads what AppendState wrote and returns the bytes after it.
func (f Format) ParseState(src []byte) (s State, rest []byte, err error) {
	size, width := f.cellSteps()
	r := BitReader{bytes: src}
	s.Awake = r.ReadBool()
	for axis := range s.Pos {
		s.Pos[axis] = int64(r.Read(width)) - size/2
	}
	s.Rot = f.rotations().Read(&r)
	present := r.Read(plainFields)
	if r.Err() != nil {
		return State{}, nil, fmt.Errorf("%w: a state is cut short", ErrMalformed)
	}

	rest = r.Rest()
	var fields [plainFields]uint64
	farthest := 2*uint64(maxPosition/size) + 2
	for i, limit := range [plainFields]uint64{
		math.MaxUint64, MaxData, math.MaxUint32, math.MaxUint16, math.MaxUint8, farthest, farthest, farthest,
		2 * maxRate, 2 * maxRate, 2 * maxRate, 2 * maxRate, 2 * maxRate, 2 * maxRate,
	} {
		if present>>i&1 == 0 {
			continue
		}
		value, n := binary.Uvarint(rest)
		if n <= 0 || value > limit {
			return State{}, nil, fmt.Errorf("%w: field %d of a state is cut short or too large", ErrMalformed, i)
		}
		fields[i], rest = value, rest[n:]
	}
	if fields[1] > uint64(len(rest)) {
		return State{}, nil, fmt.Errorf("%w: a state's data is cut short", ErrMalformed)
	}
	s.Tag, s.Data, rest = fields[0], string(rest[:fields[1]]), rest[fields[1]:]
	s.Input, s.Word, s.Teleports = uint32(fields[2]), uint16(fields[3]), uint8(fields[4])
	for axis := range 3 {
		s.Pos[axis] += entropy.Unzigzag(fields[5+axis]) * size
		s.Vel[axis] = int32(entropy.Unzigzag(fields[8+axis]))
		s.Spin[axis] = int32(entropy.Unzigzag(fields[11+axis]))
	}
	if part := f.bounds().outside(&s); part != "" {
		return State{}, nil, fmt.Errorf("%w: a state's %s is out of range", ErrMalformed, part)
	}
	return s, rest, nil
}

// plainFields counts the numbers that AppendState leaves out when they are zero.
const plainFields = 14

// cellSteps returns a cell's edge in steps and the bits that an offset takes.
func (f Format) cellSteps() (size int64, width int) {
	size = int64(math.Round(f.CellSize / f.PositionStep))
	return size, bits.Len64(uint64(size - 1))
}
