package rollback

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/internal/link"
)

// Mode says how a room trades waiting against guessing.
type Mode uint8

const (
	// Rollback applies local input at once and predicts that the others give
	// none. A wrong guess restores the world and runs the ticks again.
	Rollback Mode = iota
	// Lockstep runs a tick when every player's input for it has arrived.
	Lockstep
	// Optimistic ticks at a fixed rate. A late input moves to a later tick.
	Optimistic
)

var modeNames = []string{Rollback: "rollback", Lockstep: "lockstep", Optimistic: "optimistic"}

// ParseMode is the inverse of Mode.String.
func ParseMode(name string) (Mode, error) {
	i := slices.Index(modeNames, name)
	if i < 0 {
		return 0, fmt.Errorf("unknown mode %q: use lockstep, optimistic or rollback", name)
	}
	return Mode(i), nil
}

// String returns "rollback", "lockstep" or "optimistic".
func (m Mode) String() string {
	if int(m) >= len(modeNames) {
		return fmt.Sprintf("Mode(%d)", m)
	}
	return modeNames[m]
}

func (m Mode) onLink() link.Mode {
	return [...]link.Mode{Rollback: link.Rollback, Lockstep: link.Lockstep, Optimistic: link.Optimistic}[m]
}

// Config sets up a Session. The zero value works. Mode and TickRate must be the
// same on every peer.
type Config struct {
	Mode Mode
	// TickRate is in ticks a second. Zero means 60.
	TickRate int
	// Players is how many players tick 0 waits for, if this peer is then the
	// sealer, so give every peer the same. Zero means 1.
	Players int
	// Spectator follows the room without giving input. Nobody waits for it.
	Spectator bool
	// Blank says that this peer's game has no starting world of its own, so
	// that a peer which has one founds the room in preference.
	Blank bool
	// Seed becomes the room's seed if this peer founds it. Zero picks one.
	Seed uint64
	// InputDelay holds local input back by so many ticks. In Rollback that
	// makes corrections smaller. In Lockstep it is the least that the adaptive
	// delay falls to.
	InputDelay int
	// History is how many ticks Rollback runs past the last final one before it
	// waits. Zero means 200.
	History int
	// MaxCatchUp is the most new ticks that one Update runs. Zero means 10.
	MaxCatchUp int
	// Timeout is how long a player may hold up the room before it is dropped.
	// A silent sealer is replaced after a quarter of it, and the smaller side of
	// a split waits three times as long. Zero means 2 s.
	Timeout time.Duration
	// Budget is the most sent to any one peer, in bit/s on the wire. Zero means
	// 256,000.
	Budget int
	// Record receives a recording of the final ticks, a few writes a second,
	// from inside Update. See Replay.
	Record io.Writer
	// Label is stored in the recording, to say which game can play it.
	Label string
}

// Validate returns the error that NewSession would give for these settings.
func (c Config) Validate() error {
	_, err := c.complete()
	return err
}

// complete fills in the defaults and checks the result.
func (c Config) complete() (Config, error) {
	c.TickRate = cmp.Or(c.TickRate, 60)
	c.Players = cmp.Or(c.Players, 1)
	c.History = cmp.Or(c.History, 200)
	c.MaxCatchUp = cmp.Or(c.MaxCatchUp, 10)
	c.Timeout = cmp.Or(c.Timeout, 2*time.Second)
	err := errors.Join(
		within("Mode", c.Mode, Rollback, Optimistic),
		within("TickRate", c.TickRate, 1, container.MaxTickRate),
		within("Players", c.Players, 1, MaxPlayers),
		within("InputDelay", c.InputDelay, 0, maxInputDelay),
		within("History", c.History, 1, maxUnfinal),
		within("MaxCatchUp", c.MaxCatchUp, 2, maxUnfinal),
		within("Timeout", c.Timeout, 400*time.Millisecond, time.Hour),
	)
	if c.Budget != 0 {
		err = errors.Join(err, within("Budget", c.Budget, minBudget, 1<<30))
	}
	return c, err
}

func within[T cmp.Ordered](field string, value, low, high T) error {
	if value < low || value > high {
		return fmt.Errorf("rollback: Config.%s is %v, and must be from %v to %v", field, value, low, high)
	}
	return nil
}

// silence is how long a peer may go unheard and still count as in touch.
func (c Config) silence() time.Duration { return c.Timeout / 4 }

// patience is how long a minority waits for the rest before it goes on alone.
func (c Config) patience() time.Duration { return 3 * c.Timeout }

func (c Config) ticks(d time.Duration) float64 { return d.Seconds() * float64(c.TickRate) }
