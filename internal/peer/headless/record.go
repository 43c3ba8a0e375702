package headless

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/recording"
)

// Recorder makes one recording for the peers that share it. In the state mode
// one of them writes at a time, and another takes over when it leaves. In the
// input modes only the first writes, since a session records from its start or never.
type Recorder struct {
	path string

	mu      sync.Mutex
	file    *os.File
	users   int
	states  *recording.Writer
	author  *stateRoom // whose ticks are written
	stopped error      // why the recording of states ended early
}

// NewRecorder returns nil if the path is empty. The file is made when the first
// peer has joined, so that failing to join does not cost an earlier recording.
func NewRecorder(path string) *Recorder {
	if path == "" {
		return nil
	}
	return &Recorder{path: path}
}

// join counts one more user, which must call leave. In the input modes, the
// first is given the file to write.
func (r *Recorder) join(mode Mode) (inputs io.Writer, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.file != nil {
		r.users++
		return nil, nil
	}
	file, err := os.Create(r.path)
	if err != nil {
		return nil, fmt.Errorf("cannot record: %w", err)
	}
	if mode.SendsInputs() {
		inputs = file
	} else if r.states, err = recording.NewWriter(file); err != nil {
		return nil, errors.Join(fmt.Errorf("cannot record: %w", err), file.Close())
	}
	r.file, r.users = file, 1
	return inputs, nil
}

// write records a room's tick, if that room is the author. It returns an error
// once, when the recording stops.
func (r *Recorder) write(room *stateRoom) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.author == nil || r.author.leaving.Load() && !room.leaving.Load() {
		r.author = room
	}
	if r.author != room || r.stopped != nil {
		return nil
	}
	if err := r.states.WriteSession(room.Session); err != nil {
		r.stopped = fmt.Errorf("the recording has stopped: %w", err)
	}
	return r.stopped
}

// leave completes the recording if this was its last user.
func (r *Recorder) leave() (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.users--
	if r.users > 0 {
		return nil
	}
	if r.states != nil {
		err = cmp.Or(r.stopped, r.states.Close())
	}
	return errors.Join(err, r.file.Close())
}

// recordedRoom leaves its recorder after closing.
type recordedRoom struct {
	protocol.Room
	recorder *Recorder
}

func (r recordedRoom) Close() error { return errors.Join(r.Room.Close(), r.recorder.leave()) }
