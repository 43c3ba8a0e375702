package headless

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/protocol"
	"github.com/baton/baton/recording"
	"github.com/baton/baton/scene"
)

// recordedRoom closes a room's recording after the room.
type recordedRoom struct {
	protocol.Room
	file *os.File
}

func (r recordedRoom) Close() error { return errors.Join(r.Room.Close(), r.file.Close()) }

// stateRecorder writes a frame for every tick of a session.
type stateRecorder struct {
	writer *recording.Writer
	frame  recording.Frame
	// bodies keeps each object's description at one address, as the writer asks.
	bodies map[*baton.Object]*scene.Body
	err    error
}

func newStateRecorder(out io.Writer) (*stateRecorder, error) {
	writer, err := recording.NewWriter(out)
	return &stateRecorder{writer: writer, bodies: make(map[*baton.Object]*scene.Body)}, err
}

// record returns an error once, and then records no more.
func (r *stateRecorder) record(session *baton.Session) error {
	if r.err != nil {
		return nil
	}
	// When two rooms merge, the clock may be put back. Frames may not.
	r.frame = recording.Frame{Time: max(r.frame.Time, session.Time()), Peers: session.Peers(), Objects: r.frame.Objects[:0]}
	for object := range session.Objects() {
		if r.bodies[object] == nil {
			r.bodies[object] = new(object.Body())
		}
		state := object.State()
		r.frame.Objects = append(r.frame.Objects, recording.Object{
			Body: r.bodies[object], Owner: object.Owner(), Held: object.Held(),
			Asleep: state.Asleep, Motion: state.Motion, State: state.Word, Data: state.Data,
		})
	}
	if len(r.bodies) > len(r.frame.Objects) {
		for object, body := range r.bodies {
			if session.Object(body.Name) != object {
				delete(r.bodies, object)
			}
		}
	}
	if err := r.writer.Write(r.frame); err != nil {
		r.err = fmt.Errorf("the recording has stopped: %w", err)
	}
	return r.err
}

func (r *stateRecorder) close() error { return cmp.Or(r.err, r.writer.Close()) }
