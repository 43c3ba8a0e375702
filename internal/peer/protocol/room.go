// Package protocol is the line protocol of peer join: ops in and events out, one
// JSON object a line. It knows a room only through the Room interface, so the
// state mode and the input modes speak it alike.
package protocol

import (
	"time"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/scene"
)

// Room is one peer's side of a room. A Server makes one call on it at a time.
type Room interface {
	Actor
	// Update moves the room on to now, and tells the observer what happens on
	// the way. An error ends the peer.
	Update(now time.Time, observer Observer) error
	// NextUpdate is when Update is next due.
	NextUpdate() time.Time
	// Name is this peer's.
	Name() string
	// State overwrites s with the latest tick's state of the named objects that
	// exist, or of every moving one if names is nil.
	State(s *State, names []string, now time.Time)
	// Body returns the description of an object, static or not.
	Body(object string) (scene.Body, bool)
	// Bodies returns the description of every object.
	Bodies() []scene.Body
	Stats() Stats
	Rules() Rules
	// Leave starts to hand over what this peer owns. Update goes on until Departed.
	Leave()
	Departed() bool
	Close() error
}

// Actor carries out the ops that act on the room. An error means that nothing changed.
type Actor interface {
	Spawn(body scene.Body) error
	Despawn(object string) error
	Enter(object string) error
	Exit(object string) error
	Drive(object string, controls Controls) error
	Grab(object string) error
	Release(object string) error
	Impulse(object string, impulse geom.Vec3) error
	Push(object string, blow Blow) error
	Walk(object string, gait Gait) error
	Set(object string, change Change) error
	Focus(pos geom.Vec3) error
	Send(to string, data []byte) error
	Remove(peer string) error
	Save() error
	// StateSession returns the session for the ops that only the state mode has.
	StateSession() (*baton.Session, error)
}

// Observer hears what happens in an Update.
type Observer interface {
	Event(event Event)
	// Ticked says that State now gives the tick at this time on the room clock.
	Ticked(at time.Duration)
}

// Rules are what every peer of a room has alike.
type Rules struct {
	TickRate int
	// CellSize is in metres, and 0 in the input modes, which have no cells.
	CellSize float64
}

// Controls are a vehicle's.
type Controls struct {
	Throttle float64 `json:"throttle" range:"signed"`
	Steer    float64 `json:"steer" range:"signed"`
	Brake    float64 `json:"brake" range:"share"`
}

// Change is the parts of an object's state to overwrite. Nil ones stay.
type Change struct {
	Pos      *geom.Vec3 `json:"pos" range:"position"`
	Rot      *geom.Quat `json:"rot" range:"rotation"`
	Vel      *geom.Vec3 `json:"vel" range:"speed"`
	Spin     *geom.Vec3 `json:"spin" range:"spin"`
	Word     *uint16    `json:"state" range:"word"`
	Data     *string    `json:"data" count:"data"`
	Teleport bool       `json:"teleport"`
}

// Apply overwrites the given parts of a state.
func (c Change) Apply(motion *geom.Motion, word *uint16, data *[]byte) {
	overwrite(&motion.Pos, c.Pos)
	overwrite(&motion.Vel, c.Vel)
	overwrite(&motion.Spin, c.Spin)
	overwrite(word, c.Word)
	if c.Rot != nil {
		motion.Rot = c.Rot.Normalize()
	}
	if c.Data != nil {
		*data = []byte(*c.Data)
	}
}

func overwrite[T any](target, value *T) {
	if value != nil {
		*target = *value
	}
}

// Stats are a peer's measurements. Times are in seconds.
type Stats struct {
	Tick uint64 `json:"tick"`
	// TickTime is what a tick takes, on average.
	TickTime float64     `json:"tick_time"`
	Owned    int         `json:"owned"`
	Links    []LinkStats `json:"links"`
	// Hub says that this peer forwards for others, in a large room.
	Hub bool `json:"hub,omitempty"`
	// Extra has the figures that only some modes have, by name.
	Extra map[string]float64 `json:"extra,omitempty"`
}

// LinkStats describe the link to one peer. Bytes are totals on the wire.
type LinkStats struct {
	Peer          string  `json:"peer"`
	Path          string  `json:"path"`
	Via           string  `json:"via,omitempty"`
	Hub           bool    `json:"hub,omitempty"`
	RoundTrip     float64 `json:"rtt"`
	Jitter        float64 `json:"jitter"`
	Loss          float64 `json:"loss"`
	BytesSent     uint64  `json:"bytes_sent"`
	BytesReceived uint64  `json:"bytes_received"`
	// Delay is how far behind the room clock that peer's objects are shown.
	Delay float64            `json:"delay"`
	Extra map[string]float64 `json:"extra,omitempty"`
}
