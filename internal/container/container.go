// Package container is the file format under every recording: a run of
// checksummed chunks, each stamped with the stretch of time that it covers.
// docs/wire/recordings.md gives the layout.
package container

import (
	"errors"
	"hash/crc32"
)

// Version is the newest version of the format. Version 2 changed only the frames
// of states, so inputs are still written as version 1, which older programs read.
const Version = 2

const (
	magic = "BATONREC"
	// prefixSize covers the magic and the version.
	prefixSize = len(magic) + 2
	// headSize covers a chunk's type, stamps, length and two checksums.
	headSize = 1 + 8 + 8 + 4 + 4 + 4
)

// The ways in which a file is refused.
var (
	ErrNotRecording = errors.New("not a Baton recording")
	ErrVersion      = errors.New("unsupported recording version")
	ErrDamaged      = errors.New("recording is damaged")
)

// Kind says what a recording holds.
type Kind uint8

// The kinds of recording.
const (
	Inputs Kind = iota + 1
	States
)

// Header describes a whole recording.
type Header struct {
	Kind Kind
	// TickRate is in ticks a second. It is zero where stamps are not ticks.
	TickRate int
	// Label names the game that can play the recording.
	Label string
	// GameVersion names the rules under which inputs lead to the recorded hashes.
	GameVersion string
}

// Type says what a chunk holds.
type Type uint8

// The types of chunk. Playing can begin at any Key or Jump.
const (
	header Type = iota + 1
	// Key stands alone, and agrees with what came before it.
	Key
	// Jump stands alone, and does not follow from what came before it.
	Jump
	// Delta continues the chunk before it.
	Delta
	end
)

// Chunk is an entry of a file's index.
type Chunk struct {
	Type Type
	// First and Last stamp the stretch covered, in the unit of the Kind.
	First, Last int64

	offset int64 // of the payload
	length uint32
	sum    uint32
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// headSum starts from the previous head's sum, so that a chunk that was
// removed, repeated or moved shows as damage.
func headSum(previous uint32, head []byte) uint32 {
	return crc32.Update(previous, castagnoli, head[:headSize-4])
}
