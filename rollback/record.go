package rollback

import (
	"fmt"

	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/internal/wire"
)

const (
	// flushesPerSecond bounds what a killed program loses of its final ticks.
	flushesPerSecond = 4
	// keyTicks is the ticks between saved worlds in a recording, and so the most
	// that a seek runs. It is a multiple of checkpointTicks.
	keyTicks = 10 * checkpointTicks
)

// recorder writes final ticks.
type recorder struct {
	out        *container.Writer
	flushTicks int
	// pending holds the ticks from first up to end.
	pending    []byte
	first, end int
}

func newRecorder(c Config, version string) (*recorder, error) {
	out, err := container.NewWriter(c.Record, container.Header{Kind: container.Inputs, TickRate: c.TickRate, Label: c.Label, GameVersion: version})
	if err != nil {
		return nil, err
	}
	return &recorder{out: out, flushTicks: c.TickRate / flushesPerSecond}, nil
}

func (r *recorder) tick(s step) error {
	r.pending = wire.AppendUint64(appendFrame(r.pending, s.frame), s.hash)
	if r.end++; r.end-r.first < r.flushTicks {
		return nil
	}
	return r.flush()
}

func (r *recorder) flush() error {
	if r.first == r.end {
		return nil
	}
	err := r.out.Write(container.Delta, int64(r.first), int64(r.end), r.pending)
	r.pending, r.first = r.pending[:0], r.end
	return err
}

func (r *recorder) world(t container.Type, w world, seed uint64, players []string) error {
	if err := r.flush(); err != nil {
		return err
	}
	r.first, r.end = w.tick, w.tick
	b := appendNames(wire.AppendUint64(wire.AppendUint64(nil, seed), w.hash), players)
	return r.out.Write(t, int64(w.tick), int64(w.tick), append(b, w.saved...))
}

func (r *recorder) close() error {
	if err := r.flush(); err != nil {
		return err
	}
	return r.out.Close()
}

// record writes the tick that was just confirmed.
func (s *Session) record(final step) {
	if s.recorder == nil {
		return
	}
	err := s.recorder.tick(final)
	if err == nil && s.timeline.confirmed%keyTicks == 0 {
		err = s.recorder.world(container.Key, s.timeline.finalWorld(), s.Seed(), s.Players())
	}
	s.checkRecording(err)
}

// recordJump writes a world that does not follow from the ticks recorded so far.
func (s *Session) recordJump() {
	if s.recorder != nil {
		s.checkRecording(s.recorder.world(container.Jump, s.timeline.finalWorld(), s.Seed(), s.Players()))
	}
}

func (s *Session) checkRecording(err error) {
	if err != nil {
		s.recorder, s.recordErr = nil, fmt.Errorf("the recording has stopped: %w", err)
		s.emit(Fault{s.recordErr})
	}
}

func appendFrame(b []byte, f Frame) []byte {
	b = wire.AppendCount(appendNames(appendNames(b, f.Joined), f.Left), len(f.Inputs))
	for _, in := range f.Inputs {
		b = wire.AppendBytes(wire.AppendString(b, in.Player), in.Data)
	}
	return b
}

func readFrame(r *wire.Reader, tick int, seed uint64) Frame {
	f := Frame{Tick: tick, Seed: seed, Joined: readNames(r), Left: readNames(r)}
	for range r.Count(maxFrameInputs) {
		f.Inputs = append(f.Inputs, Input{r.String(maxName), r.Bytes(MaxInput)})
	}
	return f
}

func appendNames(b []byte, names []string) []byte {
	b = wire.AppendCount(b, len(names))
	for _, name := range names {
		b = wire.AppendString(b, name)
	}
	return b
}

func readNames(r *wire.Reader) []string {
	var names []string
	for range r.Count(MaxPlayers) {
		names = append(names, r.String(maxName))
	}
	return names
}
