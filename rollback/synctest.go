package rollback

import "fmt"

// SyncError reports a game that did not repeat itself.
type SyncError struct {
	// Tick is the first whose result differed, and From the one before which the
	// world had been loaded.
	Tick, From int
	// Where is what a Differ said of the two results, and otherwise empty.
	Where string
}

func (e *SyncError) Error() string {
	text := fmt.Sprintf("the game is not deterministic: tick %d differs when run again from tick %d", e.Tick, e.From)
	if e.Where != "" {
		text += ", first in " + e.Where
	}
	return text
}

// SyncTest finds a game's own nondeterminism on one machine. After each tick it
// goes back, runs the latest ticks again and compares the hashes.
//
// It is itself a Game. Step it through frames of your own, or give it to a
// Session or a Replay in the game's place, and read Err.
type SyncTest struct {
	game   Game
	depth  int
	before Checkpoint // the world before steps[0]
	steps  []step
	err    error
}

// NewSyncTest wraps a game. Each tick is run again depth times, at least once,
// and each time from a different saved world.
func NewSyncTest(game Game, depth int) *SyncTest {
	return &SyncTest{game: game, depth: max(depth, 1)}
}

// Err returns the first failure: a *SyncError, or an error from the game's Load.
// The checking stops there, and the game goes on.
func (t *SyncTest) Err() error { return t.err }

// Step runs a tick and checks it.
func (t *SyncTest) Step(frame Frame) []any {
	if t.err != nil {
		return t.game.Step(frame)
	}
	if len(t.steps) == 0 {
		t.before = t.capture()
	} else if len(t.steps) == t.depth {
		t.before, t.steps = t.steps[0].after, t.steps[1:]
	}
	s := run(t.game, frame)
	s.after = t.capture()
	t.steps = append(t.steps, s)
	if t.err = t.runAgain(); t.err != nil {
		_ = s.after.Restore() // the first failure is the one to report
	}
	return s.effects
}

func (t *SyncTest) capture() Checkpoint {
	c := newCheckpoint(t.game)
	c.Capture()
	return c
}

// goBack takes turns between the ways in which a session restores a world.
func (t *SyncTest) goBack() error {
	if t.steps[len(t.steps)-1].frame.Tick%2 == 0 {
		return t.game.Load(t.before.Save(nil))
	}
	return t.before.Restore()
}

func (t *SyncTest) runAgain() error {
	from := t.steps[0].frame.Tick
	if err := t.goBack(); err != nil {
		return fmt.Errorf("the game cannot load its own world of tick %d: %w", from, err)
	}
	for _, first := range t.steps {
		if run(t.game, first.frame).hash == first.hash {
			continue
		}
		failure := &SyncError{Tick: first.frame.Tick, From: from}
		if differ, ok := t.game.(Differ); ok {
			failure.Where = differ.Diff(first.after.Save(nil), t.game.Save(nil))
		}
		return failure
	}
	return nil
}

// Save saves the game.
func (t *SyncTest) Save(b []byte) []byte { return t.game.Save(b) }

// Load loads the game, and starts checking afresh from there.
func (t *SyncTest) Load(saved []byte) error {
	t.steps = nil
	return t.game.Load(saved)
}

// Hash returns the game's hash.
func (t *SyncTest) Hash() uint64 { return t.game.Hash() }

// Version returns the game's version, if it is a Versioner.
func (t *SyncTest) Version() string { return versionOf(t.game) }
