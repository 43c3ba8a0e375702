// Package recording writes recordings of object states, and plays those and the
// input recordings of an [arena.Arena] in one way: seek to a time, and read the
// objects.
//
// A recording is checksummed, and readable up to the cut if its program was
// killed. docs/wire/recordings.md gives the format.
package recording

import (
	"encoding/json"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/scene"
)

// Errors in reading a recording.
var (
	ErrNotRecording = container.ErrNotRecording
	ErrVersion      = container.ErrVersion
	ErrDamaged      = container.ErrDamaged
)

// Frame is a whole room at one moment. An object is spawned in the first frame
// that lists it, and despawned in the first that does not.
type Frame struct {
	// Time is on the room's clock.
	Time    time.Duration
	Peers   []string
	Objects []Object
	// Values are the room's and the players', as JSON. A player's frames share
	// the map, so do not change it.
	Values map[ValueKey]json.RawMessage
}

// Object is one body in a frame.
type Object struct {
	// Body is its definition, and Body.Name its name. Keep the same pointer from
	// frame to frame, and do not change what it points to.
	Body         *scene.Body
	Owner        string
	Held, Asleep bool
	Motion       geom.Motion
	State        uint16
	Data         []byte
	// Parent names what it is attached to, if anything.
	Parent string
	// Grounded says that it is a character, and stands on something.
	Grounded bool
}
