package rollback

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/internal/wire"
)

// Errors in reading a recording.
var (
	ErrNotRecording = container.ErrNotRecording
	ErrVersion      = container.ErrVersion
	ErrDamaged      = container.ErrDamaged
)

// HashError says that re-simulation did not reach a recorded hash. The recording
// was forged or made by a peer that had desynced, or the game is not the same.
type HashError struct {
	Tick                int
	Recorded, Simulated uint64
}

func (e *HashError) Error() string {
	return fmt.Sprintf("wrong hash at tick %d: recorded %016x, but re-simulation gives %016x", e.Tick, e.Recorded, e.Simulated)
}

// Replay re-simulates what Config.Record wrote, and checks every tick's hash.
type Replay struct {
	file *container.File
	game Game

	// ticks is what is left of the chunk before next.
	next  int
	ticks *wire.Reader
	err   error

	tick    int
	seed    uint64
	players []string
}

// NewReplay opens a recording of size bytes, and loads its first world into game.
// The error wraps ErrVersion if the format, or a Versioner's version, is another.
func NewReplay(in io.ReaderAt, size int64, game Game) (*Replay, error) {
	file, err := container.Open(in, size)
	switch {
	case err != nil:
		return nil, err
	case file.Kind != container.Inputs:
		return nil, errors.New("the recording holds states, not inputs: open it with package recording")
	case file.TickRate == 0:
		return nil, fmt.Errorf("%w: it has no tick rate", ErrDamaged)
	}
	// A world that gave way before any tick ran on it is no part of the match.
	for ; len(file.Chunks) > 1 && file.Chunks[1].Type == container.Jump; file.Chunks = file.Chunks[1:] {
		if _, err := file.Read(file.Chunks[0]); err != nil {
			return nil, err
		}
	}
	r := &Replay{file: file, game: game, ticks: wire.NewReader(nil)}
	if err := r.start(); err != nil {
		return nil, err
	}
	return r, nil
}

// start loads the first world. It compares versions afterwards, because a game
// that keeps its old rules takes its version from the world that it loads.
func (r *Replay) start() error {
	own, before := versionOf(r.game), newCheckpoint(r.game)
	before.Capture()
	var err error
	if len(r.file.Chunks) > 0 {
		err = r.enter(0)
	}
	if made := r.file.GameVersion; made != versionOf(r.game) {
		err = fmt.Errorf("%w: it was made with %q, and only that can verify it; this program has %q", ErrVersion, made, own)
		return errors.Join(err, before.Restore())
	}
	return err
}

// Label returns the Config.Label of the session that was recorded.
func (r *Replay) Label() string { return r.file.Label }

// TickRate returns the recording's ticks a second.
func (r *Replay) TickRate() int { return r.file.TickRate }

// Complete is false if the recording was cut short, as when its program was
// killed. It then plays up to the cut.
func (r *Replay) Complete() bool { return r.file.Complete }

// Span returns the least and the greatest value of Tick.
func (r *Replay) Span() (first, last int) {
	from, to := r.file.Span()
	return int(min(from, maxTick)), int(min(to, maxTick))
}

// Tick returns the number of ticks that the game's world has run.
func (r *Replay) Tick() int { return r.tick }

// Players names the players at Tick.
func (r *Replay) Players() []string { return slices.Clone(r.players) }

// Step runs one tick and returns its events, as the session did. Where the
// recording peer was restored, Step loads that world and returns Restored alone:
// nothing vouches for such a jump, so a referee should compare the hashes after
// it with another player's.
//
// The error is io.EOF at the end, a *HashError for a wrong hash, and otherwise
// wraps ErrDamaged or comes from the reader or the game's Load. It is repeated
// until a Seek.
func (r *Replay) Step() ([]Event, error) {
	if r.err != nil {
		return nil, r.err
	}
	var events []Event
	events, r.err = r.step()
	return events, r.err
}

func (r *Replay) step() ([]Event, error) {
	for r.ticks.Len() == 0 {
		if r.next == len(r.file.Chunks) {
			return nil, r.file.End
		}
		if r.file.Chunks[r.next].Type == container.Jump {
			if err := r.enter(r.next); err != nil {
				return nil, err
			}
			return []Event{Restored{Tick: r.tick}}, nil
		}
		if err := r.proceed(); err != nil {
			return nil, err
		}
	}
	c := r.file.Chunks[r.next-1]
	frame, recorded := readFrame(r.ticks, r.tick, r.seed), r.ticks.Uint64()
	if err := r.ticks.Err(); err != nil {
		return nil, c.Damage(err)
	}
	if r.tick++; (r.ticks.Len() == 0) != (int64(r.tick) == c.Last) {
		return nil, c.Damage(errors.New("a chunk's ticks do not match its stamps"))
	}
	r.players = slices.DeleteFunc(append(r.players, frame.Joined...), func(name string) bool {
		return slices.Contains(frame.Left, name)
	})
	if len(r.players) > MaxPlayers {
		return nil, c.Damage(errRoster)
	}
	s := run(r.game, frame)
	if s.hash != recorded {
		return nil, &HashError{frame.Tick, recorded, s.hash}
	}
	return appendFinal(nil, s), nil
}

// proceed moves into a chunk that continues the last.
func (r *Replay) proceed() error {
	c := r.file.Chunks[r.next]
	if c.First != int64(r.tick) || c.Last > maxTick {
		return c.Damage(fmt.Errorf("tick %d follows tick %d", c.First, r.tick))
	}
	if c.Type == container.Key {
		return r.passKey(c)
	}
	payload, err := r.file.Read(c)
	r.ticks = wire.NewReader(payload)
	r.next++
	return err
}

// passKey checks that a Key holds the world that has been reached, or a seek
// would show another match. Play then goes on from the simulated world, since a
// forger can make another with the same hash.
func (r *Replay) passKey(c container.Chunk) error {
	own := newCheckpoint(r.game)
	own.Capture()
	simulated, seed, players := r.game.Hash(), r.seed, r.players
	if err := r.enter(r.next); err != nil {
		return err
	}
	if r.seed != seed || !slices.Equal(r.players, players) {
		return c.Damage(errors.New("the seed or the players change"))
	}
	if recorded := r.game.Hash(); recorded != simulated {
		return &HashError{r.tick - 1, recorded, simulated}
	}
	return own.Restore()
}

// enter loads the world of a Key or Jump chunk.
func (r *Replay) enter(index int) error {
	c := r.file.Chunks[index]
	payload, err := r.file.Read(c)
	if err != nil {
		return err
	}
	in := wire.NewReader(payload)
	seed, hash, players := in.Uint64(), in.Uint64(), readNames(in)
	if c.First > maxTick {
		in.Fail(wire.ErrTooLarge)
	}
	if in.Err() != nil {
		return c.Damage(in.Err())
	}
	if err := (world{int(c.First), hash, in.Rest()}).load(r.game); err != nil {
		return err
	}
	r.next, r.ticks = index+1, wire.NewReader(nil)
	r.tick, r.seed, r.players = int(c.First), seed, players
	return nil
}

// Seek brings the game to where Tick is tick, or as near as the recording goes.
// It runs at most 300 ticks, from the saved world before.
func (r *Replay) Seek(tick int) error {
	if len(r.file.Chunks) == 0 {
		return nil
	}
	if entry := r.file.Entry(int64(tick)); r.err != nil || tick < r.tick || entry >= r.next {
		if r.err = r.enter(entry); r.err != nil {
			return r.err
		}
	}
	for r.tick < tick && !r.atBreak() {
		if _, err := r.Step(); err != nil {
			return err
		}
	}
	return nil
}

// atBreak reports whether the ticks have run out, or a jump comes next.
func (r *Replay) atBreak() bool {
	if r.ticks.Len() > 0 {
		return false
	}
	return r.next == len(r.file.Chunks) || r.file.Chunks[r.next].Type != container.Delta
}
