package rollback

import (
	"bytes"
	"slices"
)

// Game is a deterministic simulation. Equal worlds that step through equal
// frames must stay equal, on every machine in the room.
//
// Any mode may call Load and run a tick again, so Step must not touch anything
// outside the world. It returns such things as effects instead.
type Game interface {
	// Step runs one tick. It must accept any bytes as input, and must not change
	// the frame. Its effects come back as Effect events if this run of the tick
	// proves final.
	Step(frame Frame) (effects []any)
	// Save appends to b everything that a later Step or Hash depends on.
	Save(b []byte) []byte
	// Load replaces the world with a saved one, and must not keep the slice.
	// The bytes may come from another peer or a file.
	Load(saved []byte) error
	// Hash digests the world. It is called for every tick.
	Hash() uint64
}

// Checkpointer is a Game that can copy its world in memory faster than it can
// Save and Load it. Rollback keeps a copy for every tick.
type Checkpointer interface {
	NewCheckpoint() Checkpoint
}

// Checkpoint is a reusable copy of one game's world.
type Checkpoint interface {
	// Capture copies the game's present world into the checkpoint.
	Capture()
	// Restore copies it back.
	Restore() error
	// Save appends what Game.Save would have at the time of Capture.
	Save(b []byte) []byte
	// Hash returns what Game.Hash would have. A session asks only once the tick
	// is final, so wrong guesses are never hashed.
	Hash() uint64
}

// savedCheckpoint is the Checkpoint of a game that has none of its own.
type savedCheckpoint struct {
	game  Game
	saved []byte
	hash  uint64
}

func (c *savedCheckpoint) Capture()             { c.saved, c.hash = c.game.Save(c.saved[:0]), c.game.Hash() }
func (c *savedCheckpoint) Hash() uint64         { return c.hash }
func (c *savedCheckpoint) Restore() error       { return c.game.Load(c.saved) }
func (c *savedCheckpoint) Save(b []byte) []byte { return append(b, c.saved...) }

func newCheckpoint(game Game) Checkpoint {
	if g, ok := game.(Checkpointer); ok {
		return g.NewCheckpoint()
	}
	return &savedCheckpoint{game: game}
}

// Versioner is a Game that names the version of its rules. Peers whose versions
// differ do not play together, and a Replay refuses another version's recording
// with ErrVersion, where it would otherwise blame the match for a wrong hash.
type Versioner interface {
	// Version must change whenever the same frames could lead to another world.
	// It has at most 255 bytes. A game that keeps its old rules gives the version of
	// the world that it last loaded, and then replays that version's recordings.
	Version() string
}

func versionOf(game Game) string {
	if g, ok := game.(Versioner); ok {
		return g.Version()
	}
	return ""
}

// Differ is a Game that can say where two saved worlds differ. SyncTest uses it.
type Differ interface {
	// Diff names the first part that differs, such as `body "crate"`.
	Diff(a, b []byte) string
}

// Frame is everything that a tick depends on besides the world. A game applies
// Joined, then Inputs, then Left.
type Frame struct {
	// Tick counts from 0.
	Tick int
	// Seed is the room's random seed, the same in every frame.
	Seed uint64
	// Joined and Left name the players that begin or end with this tick.
	Joined, Left []string
	// Inputs are ordered by how long the player has been in the room, and then
	// as that player gave them.
	Inputs []Input
}

// Input is one call of Session.Input.
type Input struct {
	Player string
	Data   []byte
}

func (f Frame) equal(g Frame) bool {
	return slices.Equal(f.Joined, g.Joined) && slices.Equal(f.Left, g.Left) &&
		slices.EqualFunc(f.Inputs, g.Inputs, func(a, b Input) bool {
			return a.Player == b.Player && bytes.Equal(a.Data, b.Data)
		})
}
