package recording

import (
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/rollback"
)

// Player plays a recording of states, or of an arena's inputs. It opens at the
// first frame.
type Player struct {
	file   *container.File
	source source
	closer io.Closer
}

// source is one kind of recording.
type source interface {
	span() (first, last time.Duration)
	seek(time.Duration) error
	next() ([]rollback.Event, error)
	frame() Frame
}

// Open opens a file. Close the Player when done.
func Open(path string) (*Player, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var p *Player
	info, err := f.Stat()
	if err == nil {
		p, err = NewPlayer(f, info.Size())
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), f.Close())
	}
	p.closer = f
	return p, nil
}

// NewPlayer opens a recording of size bytes. For the inputs of another game than
// the arena, use rollback.NewReplay.
func NewPlayer(in io.ReaderAt, size int64) (*Player, error) {
	file, err := container.Open(in, size)
	if err != nil {
		return nil, err
	}
	p := &Player{file: file}
	if p.Inputs() {
		p.source, err = openInputs(in, size, file.Label)
	} else {
		p.source, err = openStates(file)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// Inputs reports whether the recording holds inputs, which are re-simulated and
// checked against the recorded hashes.
func (p *Player) Inputs() bool { return p.file.Kind == container.Inputs }

// Complete is false if the recording was cut short, as when its program was
// killed. It then plays up to the cut.
func (p *Player) Complete() bool { return p.file.Complete }

// Span returns the times of the first and last frames.
func (p *Player) Span() (first, last time.Duration) { return p.source.span() }

// Frame returns the present frame, whose objects are oldest first. The caller
// owns its slices, but must not change what its objects point to.
func (p *Player) Frame() Frame { return p.source.frame() }

// Next moves on by one frame. For inputs it returns that tick's events, as
// rollback.Replay.Step does.
//
// The error is io.EOF at the end, a *rollback.HashError for a wrong hash, and
// otherwise says what could not be read. It is repeated until a Seek.
func (p *Player) Next() ([]rollback.Event, error) { return p.source.next() }

// Seek moves to the last frame at or before t, or else to the first. A little
// way forward costs no more than Next, so a viewer may call it for every picture,
// and draw each Motion.Advance by what is left of t.
func (p *Player) Seek(t time.Duration) error { return p.source.seek(t) }

// Close closes the file, if Open opened it.
func (p *Player) Close() error {
	if p.closer == nil {
		return nil
	}
	return p.closer.Close()
}
