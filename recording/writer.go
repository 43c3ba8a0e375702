package recording

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/baton/baton/internal/container"
)

// Writer records frames of states, and stores only what changes. Motions are
// kept to 1/16,384 of their unit. It writes a few times a second of frame time.
type Writer struct {
	out *container.Writer
	// last is the latest frame, and spare the storage of the one before.
	last  room
	spare []item
	index map[string]int // scratch: where each name is in the frame being written

	// pending holds the frames since first that are not yet written.
	pending []byte
	first   time.Duration
	// keyAt and keySize describe the last frame that stood alone, and keySize is
	// zero before the first. sinceKey is the bytes that have followed it.
	keyAt             time.Duration
	keySize, sinceKey int

	sessionCache
}

// NewWriter starts a recording.
func NewWriter(out io.Writer) (*Writer, error) {
	w, err := container.NewWriter(out, container.Header{Kind: container.States})
	if err != nil {
		return nil, err
	}
	return &Writer{out: w, index: map[string]int{}, sessionCache: newSessionCache()}, nil
}

// Write adds a frame, whose time must not be before the last one's. It keeps no
// slice of the frame. A frame that is refused leaves the recording intact.
func (w *Writer) Write(f Frame) error {
	next, removed, err := w.follow(f)
	if err != nil {
		return fmt.Errorf("record the frame at %v: %w", f.Time, err)
	}
	// A quiet room gets few keys: a seek costs what the frames since one weigh.
	if w.keySize == 0 || f.Time-w.keyAt >= keyEvery && w.sinceKey >= w.keySize {
		err = w.Flush()
		key := next.appendFrame(nil, &room{}, nil)
		w.keyAt, w.keySize, w.sinceKey = f.Time, len(key), 0
		if err == nil {
			err = w.out.Write(container.Key, int64(f.Time), int64(f.Time), key)
		}
	} else {
		if len(w.pending) == 0 {
			w.first = f.Time
		}
		before := len(w.pending)
		w.pending = next.appendFrame(w.pending, &w.last, removed)
		w.sinceKey += len(w.pending) - before
	}
	w.last, w.spare = next, w.last.items
	if err == nil && (f.Time-w.first >= flushEvery || len(w.pending) >= flushBytes) {
		return w.Flush()
	}
	return err
}

// follow converts a frame, with the last frame's surviving objects first.
func (w *Writer) follow(f Frame) (next room, removed []int, err error) {
	if err := w.check(f); err != nil {
		return room{}, nil, err
	}
	values, err := keepValues(f.Values, w.last.values)
	if err != nil {
		return room{}, nil, err
	}
	next = room{f.Time, slices.Clone(f.Peers), w.spare[:0], values}
	for i, old := range w.last.items {
		at, ok := w.index[old.body.Name]
		if !ok {
			removed = append(removed, i)
			continue
		}
		it, err := newItem(f.Objects[at], old)
		switch {
		case err != nil:
			return room{}, nil, err
		case it.body != old.body && !bytes.Equal(it.source, old.source):
			removed = append(removed, i) // another object has taken its name
		default:
			next.items = append(next.items, it)
			delete(w.index, old.body.Name)
		}
	}
	for _, o := range f.Objects {
		if _, fresh := w.index[o.Body.Name]; fresh {
			it, err := newItem(o, item{})
			if err != nil {
				return room{}, nil, err
			}
			next.items = append(next.items, it)
		}
	}
	return next, removed, nil
}

// check also fills index.
func (w *Writer) check(f Frame) error {
	switch {
	case f.Time < w.last.time:
		return fmt.Errorf("time must not go back from %v", w.last.time)
	case len(f.Objects) > maxObjects || len(f.Peers) > maxPeers:
		return fmt.Errorf("the limits are %d objects and %d peers", maxObjects, maxPeers)
	case slices.ContainsFunc(f.Peers, func(name string) bool { return len(name) > maxName }):
		return fmt.Errorf("a peer's name exceeds %d bytes", maxName)
	}
	clear(w.index)
	for i, o := range f.Objects {
		if o.Body == nil {
			return errors.New("an object has no Body")
		}
		if w.index[o.Body.Name] = i; len(w.index) <= i {
			return fmt.Errorf("two objects are named %q", o.Body.Name)
		}
	}
	return nil
}

// newItem converts an object, and shares what it can with its earlier self.
func newItem(o Object, old item) (item, error) {
	it := item{
		body: o.Body, source: old.source, owner: o.Owner, held: o.Held, asleep: o.Asleep, state: o.State, data: old.data,
		parent: o.Parent, grounded: o.Grounded,
	}
	if !bytes.Equal(o.Data, old.data) {
		it.data = bytes.Clone(o.Data)
	}
	var err error
	it.motion, err = quantise(o.Motion)
	if len(o.Data) > maxData || len(o.Owner) > maxName || len(o.Parent) > maxName {
		err = fmt.Errorf("the limits are %d bytes of data and %d of an owner's or a parent's name", maxData, maxName)
	}
	if err == nil && o.Body != old.body {
		it.source, err = o.Body.MarshalJSON()
	}
	if err != nil {
		return item{}, fmt.Errorf("object %q: %w", o.Body.Name, err)
	}
	return it, nil
}

// Flush writes the frames that are held back.
func (w *Writer) Flush() error {
	if len(w.pending) == 0 {
		return nil
	}
	err := w.out.Write(container.Delta, int64(w.first), int64(w.last.time), w.pending)
	w.pending = w.pending[:0]
	return err
}

// Close completes the recording. It leaves the underlying writer open.
func (w *Writer) Close() error {
	if err := w.Flush(); err != nil {
		return err
	}
	return w.out.Close()
}
