package packet

import (
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/wire"
)

// A state without a baseline is written in three parts, so that Records can
// keep like with like for the compressor. Its Tag follows from its claim.

func appendOffset(b []byte, s, previous *compress.State) []byte {
	for i, x := range s.Pos {
		b = wire.AppendVarint(b, x-previous.Pos[i])
	}
	return b
}

func appendRotation(b []byte, rot compress.Rotation) []byte {
	return appendInts(append(b, rot.Largest), rot.Others)
}

func appendDetails(b []byte, s *Stamped) []byte {
	b = appendInts(appendInts(appendBool(b, s.Awake), s.Vel), s.Spin)
	b = wire.AppendUvarint(wire.AppendUvarint(b, uint64(s.Word)), uint64(s.Input))
	return wire.AppendUvarint(wire.AppendString(append(b, s.Teleports), s.Data), s.Tick)
}

func appendStamped(b []byte, s *Stamped, previous *compress.State) []byte {
	return appendDetails(appendRotation(appendOffset(b, &s.State, previous), s.Rot), s)
}

func readStamped(offsets, rotations, details *wire.Reader, previous *compress.State) (s Stamped) {
	for i := range s.Pos {
		s.Pos[i] = previous.Pos[i] + offsets.Varint()
	}
	s.Rot.Largest, s.Rot.Others = rotations.Byte()&3, readInts(rotations)
	s.Awake, s.Vel, s.Spin = details.Byte() != 0, readInts(details), readInts(details)
	s.Word, s.Input = uint16(details.Uvarint()), uint32(details.Uvarint())
	s.Teleports, s.Data, s.Tick = details.Byte(), details.String(compress.MaxData), readAtMost(details, maxTick)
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
