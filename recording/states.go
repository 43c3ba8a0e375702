package recording

import (
	"errors"
	"slices"
	"time"

	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/scene"
)

// states plays what a Writer wrote.
type states struct {
	file *container.File
	room room
	// frames is what is left of the chunk before chunk.
	chunk  int
	frames wire.Reader
	err    error
	// bodies holds parsed definitions by their source, so that an object keeps
	// its pointer across a key. older is the generation before.
	bodies, older map[string]*scene.Body
}

func openStates(file *container.File) (*states, error) {
	p := &states{file: file}
	if len(file.Chunks) == 0 {
		return p, nil
	}
	return p, p.advance()
}

func (p *states) span() (first, last time.Duration) {
	from, to := p.file.Span()
	return time.Duration(from), time.Duration(to)
}

func (p *states) seek(t time.Duration) error {
	if len(p.file.Chunks) == 0 {
		return nil
	}
	if entry := p.file.Entry(int64(t)); p.err != nil || t < p.room.time || entry >= p.chunk {
		p.chunk, p.frames = entry, wire.Reader{}
		p.err = p.advance()
	}
	for p.err == nil && p.nextIsBy(t) {
		p.err = p.advance()
	}
	return p.err
}

// nextIsBy reports whether there is a next frame that is not after t.
func (p *states) nextIsBy(t time.Duration) bool {
	if peek := p.frames; peek.Len() > 0 {
		return time.Duration(peek.Uvarint()) <= t
	}
	return p.chunk < len(p.file.Chunks) && p.file.Chunks[p.chunk].First <= int64(t)
}

func (p *states) next() ([]rollback.Event, error) {
	if p.err == nil {
		p.err = p.advance()
	}
	return nil, p.err
}

func (p *states) advance() error {
	if p.frames.Len() == 0 {
		if err := p.openChunk(); err != nil {
			return err
		}
	}
	c, before := p.file.Chunks[p.chunk-1], p.room.time
	err := p.room.readFrame(&p.frames, p.file.Version, p.define)
	if t := p.room.time; err == nil && (t < before || int64(t) < c.First || int64(t) > c.Last) {
		err = errors.New("a frame's time is out of order")
	}
	if err != nil {
		return c.Damage(err)
	}
	return nil
}

func (p *states) openChunk() error {
	if p.chunk == len(p.file.Chunks) {
		return p.file.End
	}
	c := p.file.Chunks[p.chunk]
	payload, err := p.file.Read(c)
	if err != nil {
		return err
	}
	p.chunk, p.frames = p.chunk+1, *wire.NewReader(payload)
	if c.Type != container.Delta {
		p.room = room{items: p.room.items[:0]}
		p.bodies, p.older = map[string]*scene.Body{}, p.bodies
	}
	return nil
}

func (p *states) define(source []byte) (*scene.Body, error) {
	body := p.older[string(source)]
	if body == nil {
		parsed, err := scene.ParseBody(source)
		if err != nil {
			return nil, err
		}
		body = &parsed
	}
	if len(p.bodies) < maxObjects {
		p.bodies[string(source)] = body
	}
	return body, nil
}

func (p *states) frame() Frame {
	f := Frame{p.room.time, slices.Clone(p.room.peers), make([]Object, len(p.room.items)), p.room.values}
	for i, it := range p.room.items {
		f.Objects[i] = Object{it.body, it.owner, it.held, it.asleep, it.motion.motion(), it.state, it.data, it.parent, it.grounded}
	}
	return f
}
