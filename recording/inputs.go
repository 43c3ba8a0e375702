package recording

import (
	"fmt"
	"io"
	"time"

	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/rollback/arena"
)

// inputs plays an arena's inputs.
type inputs struct {
	arena  *arena.Arena
	replay *rollback.Replay
}

func openInputs(in io.ReaderAt, size int64, label string) (*inputs, error) {
	if label != arena.Label {
		return nil, fmt.Errorf("the recording is of the game %q, not %q: only that game can replay it", label, arena.Label)
	}
	game, err := arena.New(nil, 0)
	if err != nil {
		return nil, err
	}
	replay, err := rollback.NewReplay(in, size, game)
	return &inputs{game, replay}, err
}

func (p *inputs) timeOf(tick int) time.Duration { return container.TickTime(tick, p.replay.TickRate()) }

func (p *inputs) span() (first, last time.Duration) {
	from, to := p.replay.Span()
	return p.timeOf(from), p.timeOf(to)
}

func (p *inputs) seek(t time.Duration) error {
	_, last := p.span()
	return p.replay.Seek(int(min(max(t, 0), last) * time.Duration(p.replay.TickRate()) / time.Second))
}

func (p *inputs) next() ([]rollback.Event, error) { return p.replay.Step() }

func (p *inputs) frame() Frame {
	f := Frame{Time: p.timeOf(p.replay.Tick()), Peers: p.replay.Players()}
	for o := range p.arena.Objects(1) {
		f.Objects = append(f.Objects, Object{
			Body: o.Body, Owner: o.Owner, Held: o.Held, Asleep: o.Asleep, Motion: o.Motion, Grounded: o.Grounded,
			State: o.Body.State, Data: []byte(o.Body.Data),
		})
	}
	return f
}
