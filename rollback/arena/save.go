package arena

import (
	"bytes"
	"errors"
	"fmt"
	"math"

	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/scene"
)

// saveVersion is the first byte of a saved arena.
const saveVersion = 1

// Save appends the whole arena to b.
func (a *Arena) Save(b []byte) []byte {
	b = wire.AppendCount(wire.AppendCount(append(b, saveVersion), a.tickRate), a.tick)
	b = wire.AppendCount(b, len(a.cast.members))
	for _, m := range a.cast.members {
		b = m.appendState(wire.AppendBytes(b, m.source))
	}
	b, _ = a.world.AppendBinary(b) // it has no way to fail
	return b
}

// Load replaces the arena with a saved one. On an error nothing changes.
func (a *Arena) Load(saved []byte) error {
	loaded, err := parse(saved, a.cast)
	if err != nil {
		return fmt.Errorf("saved arena: %w", err)
	}
	a.beforeRestore()
	a.world, a.cast, a.castShared = loaded.world, loaded.cast, false
	a.tick, a.tickRate = loaded.tick, loaded.tickRate
	a.afterChange()
	return nil
}

// parse reads a saved arena. It shares the definitions that known has already.
func parse(saved []byte, known *cast) (*Arena, error) {
	r := wire.NewReader(saved)
	if version := r.Byte(); version != saveVersion {
		return nil, fmt.Errorf("it has version %d, and this program reads %d", version, saveVersion)
	}
	a := &Arena{world: &physics.World{}, cast: newCast(), tickRate: r.Count(physics.MaxStepRate), tick: r.Count(math.MaxInt32)}
	definitions := make(map[uint64]*definition, len(known.members))
	for _, m := range known.members {
		definitions[m.digest] = m.definition
	}
	for range r.Count(MaxObjects) {
		source := r.Bytes(scene.MaxFileSize)
		m := member{definitions[digest(source)], physics.BodyIDFromBits(r.Uint64()), r.String(maxPlayerName), r.Count(1) == 1}
		if r.Err() != nil {
			break
		}
		if m.definition == nil || !bytes.Equal(m.source, source) {
			body, err := scene.ParseBody(source)
			if err != nil {
				return nil, err
			}
			m.definition = define(body, bytes.Clone(source))
		}
		if a.cast.find(m.body.Name) != nil {
			return nil, fmt.Errorf("two objects are named %q", m.body.Name)
		}
		a.cast.add(m)
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	if err := a.world.UnmarshalBinary(r.Rest()); err != nil {
		return nil, err
	}
	return a, a.checkLoaded()
}

func (a *Arena) checkLoaded() error {
	if a.tickRate < physics.MinStepRate {
		return errors.New("its tick rate is too low")
	}
	taken := make(map[physics.BodyID]bool, len(a.cast.members))
	for _, m := range a.cast.members {
		if _, ok := a.world.State(m.id); !ok || taken[m.id] {
			return fmt.Errorf("%q has no body of its own", m.body.Name)
		}
		taken[m.id] = true
	}
	return nil
}

// Diff names the first body that differs between two saved arenas, and in what.
func (a *Arena) Diff(first, second []byte) string {
	x, errX := parse(first, a.cast)
	y, errY := parse(second, a.cast)
	if err := errors.Join(errX, errY); err != nil {
		return "a world that does not load: " + err.Error()
	}
	id, what := physics.FirstDifference(x.world, y.world)
	for _, m := range x.cast.members {
		other := y.cast.find(m.body.Name)
		switch {
		case m.id == id:
			return fmt.Sprintf("body %q: %s", m.body.Name, what)
		case what != "":
		case other == nil || other.digest != m.digest || other.owner != m.owner || other.held != m.held:
			return fmt.Sprintf("body %q: definition or driver", m.body.Name)
		}
	}
	return what
}

// NewCheckpoint returns an in-memory copy that costs far less than Save and Load.
// A game that embeds an Arena and has state of its own must override this too.
func (a *Arena) NewCheckpoint() rollback.Checkpoint { return &checkpoint{arena: a} }

type checkpoint struct {
	arena          *Arena
	world          physics.Snapshot
	cast           *cast
	tick, tickRate int
}

func (c *checkpoint) Capture() {
	a := c.arena
	a.world.Save(&c.world)
	c.cast, a.castShared = a.cast, true
	c.tick, c.tickRate = a.tick, a.tickRate
}

func (c *checkpoint) Hash() uint64 { return c.world.Hash() ^ c.cast.hash() }

func (c *checkpoint) Restore() error {
	c.arena.beforeRestore()
	defer c.arena.afterChange()
	return c.restoreInto(c.arena)
}

func (c *checkpoint) restoreInto(a *Arena) error {
	if err := a.world.Restore(&c.world); err != nil {
		return err
	}
	a.cast, a.castShared = c.cast, true
	a.tick, a.tickRate = c.tick, c.tickRate
	return nil
}

func (c *checkpoint) Save(b []byte) []byte {
	then := &Arena{world: &physics.World{}}
	if c.restoreInto(then) != nil {
		return b // nothing was captured
	}
	return then.Save(b)
}
