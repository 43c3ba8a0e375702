package rollback

import (
	"errors"
	"fmt"
)

// step is one run of one tick.
type step struct {
	frame   Frame
	hash    uint64 // in a timeline, left to after until the tick is confirmed
	effects []any
	after   Checkpoint // nil if the world after it was not kept
}

func run(game Game, frame Frame) step {
	effects := game.Step(frame)
	return step{frame: frame, hash: game.Hash(), effects: effects}
}

// world is a saved game before a tick.
type world struct {
	tick  int
	hash  uint64
	saved []byte
}

var errLossyLoad = errors.New("its hash differs after Load: Save leaves something out, or it is another game's")

// load puts w into a game. On failure the game's world is undefined.
func (w world) load(game Game) error {
	err := game.Load(w.saved)
	if err == nil && game.Hash() != w.hash {
		err = errLossyLoad
	}
	if err != nil {
		return fmt.Errorf("load the world of tick %d: %w", w.tick, err)
	}
	return nil
}

// timeline runs a game, and remembers enough to go back to any tick that is not
// yet confirmed.
type timeline struct {
	game Game
	// keepEvery is the ticks between checkpoints.
	keepEvery int
	// base is the latest checkpoint that is final. It is the world before tick
	// first, and steps run from there to the present.
	base      Checkpoint
	first     int
	steps     []step
	confirmed int
	spare     []Checkpoint
}

// present is the next tick to run.
func (t *timeline) present() int { return t.first + len(t.steps) }

func (t *timeline) step(tick int) *step { return &t.steps[tick-t.first] }

// finalWorld saves the base.
func (t *timeline) finalWorld() world { return world{t.first, t.base.Hash(), t.base.Save(nil)} }

// restart takes the game's world as final before a tick.
func (t *timeline) restart(tick int) {
	t.base = t.capture()
	t.first, t.steps, t.confirmed = tick, nil, tick
}

// adopt loads a world from another peer, and leaves the game as it was if that fails.
func (t *timeline) adopt(w world) error {
	own := t.capture()
	defer t.recycle(own)
	if err := w.load(t.game); err != nil {
		return errors.Join(err, own.Restore())
	}
	return nil
}

func (t *timeline) advance(frame Frame) {
	s := step{frame: frame, effects: t.game.Step(frame)}
	if (frame.Tick+1)%t.keepEvery == 0 {
		s.after = t.capture()
	} else {
		s.hash = t.game.Hash()
	}
	t.steps = append(t.steps, s)
}

// rewind makes tick the present. It goes back to the last checkpoint, and runs
// the ticks between again.
func (t *timeline) rewind(tick int) error {
	keep := tick - t.first
	for _, s := range t.steps[keep:] {
		t.recycle(s.after)
	}
	t.steps = t.steps[:keep]
	for keep > 0 && t.steps[keep-1].after == nil {
		keep--
	}
	from := t.base
	if keep > 0 {
		from = t.steps[keep-1].after
	}
	if err := from.Restore(); err != nil {
		return fmt.Errorf("the game cannot load its own world of tick %d: %w", t.first+keep, err)
	}
	for _, s := range t.steps[keep:] {
		t.game.Step(s.frame)
	}
	return nil
}

// confirm makes the next tick final and returns it.
func (t *timeline) confirm() step {
	s := *t.step(t.confirmed)
	t.confirmed++
	if s.after != nil {
		s.hash = s.after.Hash()
		t.recycle(t.base)
		t.steps = t.steps[t.confirmed-t.first:]
		t.base, t.first = s.after, t.confirmed
	}
	return s
}

func (t *timeline) capture() Checkpoint {
	if len(t.spare) == 0 {
		t.spare = append(t.spare, newCheckpoint(t.game))
	}
	c := t.spare[len(t.spare)-1]
	t.spare = t.spare[:len(t.spare)-1]
	c.Capture()
	return c
}

func (t *timeline) recycle(c Checkpoint) {
	if c != nil {
		t.spare = append(t.spare, c)
	}
}
