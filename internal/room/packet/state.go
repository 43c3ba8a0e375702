package packet

import (
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/wire"
)

// A state without a baseline is written as its pose and its details, so that
// Records can keep like with like for the compressor. Its Tag follows from its claim.

const poseNumbers = 7

// poseOf lists the position, less the previous state's, and the rotation.
func poseOf(s, previous *compress.State) (pose [poseNumbers]int64) {
	for i := range s.Pos {
		pose[i], pose[4+i] = s.Pos[i]-previous.Pos[i], int64(s.Rot.Others[i])
	}
	pose[3] = int64(s.Rot.Largest)
	return pose
}

func appendDetails(b []byte, s *Stamped) []byte {
	b = appendInts(appendInts(appendBool(b, s.Awake), s.Vel), s.Spin)
	b = wire.AppendUvarint(wire.AppendUvarint(b, uint64(s.Word)), uint64(s.Input))
	return wire.AppendUvarint(wire.AppendString(append(b, s.Teleports), s.Data), s.Tick)
}

func appendStamped(b []byte, s *Stamped, previous *compress.State) []byte {
	for _, number := range poseOf(&s.State, previous) {
		b = wire.AppendVarint(b, number)
	}
	return appendDetails(b, s)
}

func readStamped(r *wire.Reader, previous *compress.State) Stamped {
	var pose [poseNumbers]int64
	for i := range pose {
		pose[i] = r.Varint()
	}
	return readDetails(r, pose, previous)
}

func readDetails(r *wire.Reader, pose [poseNumbers]int64, previous *compress.State) (s Stamped) {
	for i := range s.Pos {
		s.Pos[i], s.Rot.Others[i] = previous.Pos[i]+pose[i], int32(pose[4+i])
	}
	s.Rot.Largest = uint8(pose[3] & 3)
	s.Awake, s.Vel, s.Spin = r.Byte() != 0, readInts(r), readInts(r)
	s.Word, s.Input = uint16(r.Uvarint()), uint32(r.Uvarint())
	s.Teleports, s.Data, s.Tick = r.Byte(), r.String(compress.MaxData), readAtMost(r, maxTick)
	return s
}

func appendInts(b []byte, v [3]int32) []byte {
	for _, x := range v {
		b = wire.AppendVarint(b, int64(x))
	}
	return b
}

func readInts(r *wire.Reader) [3]int32 {
	return [3]int32{int32(r.Varint()), int32(r.Varint()), int32(r.Varint())}
}

func appendBool(b []byte, v bool) []byte {
	if v {
		return append(b, 1)
	}
	return append(b, 0)
}
