package compress

import "errors"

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
