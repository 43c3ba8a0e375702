package recording

import (
	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

// WriteSession adds a frame of a session's logic states at its latest tick. Call
// it after Update, or from baton.Config.OnTick to miss none.
func (w *Writer) WriteSession(session *baton.Session) error {
	// When two rooms merge, the clock may be put back. Frames may not.
	f := Frame{Time: max(w.last.time, session.Time()), Peers: session.Peers(), Objects: w.objects[:0]}
	for object := range session.Objects() {
		if w.bodies[object] == nil {
			w.bodies[object] = new(object.Body())
		}
		state := object.State()
		f.Objects = append(f.Objects, Object{
			Body: w.bodies[object], Owner: object.Owner(), Held: object.Held(),
			Asleep: state.Asleep, Motion: state.Motion, State: state.Word, Data: state.Data,
		})
	}
	if w.objects = f.Objects; len(w.bodies) > len(f.Objects) {
		for object, body := range w.bodies {
			if session.Object(body.Name) != object {
				delete(w.bodies, object)
			}
		}
	}
	return w.Write(f)
}

// sessionCache is what WriteSession keeps from one frame to the next.
type sessionCache struct {
	// bodies keeps each object's description at one address, as Write asks.
	bodies  map[*baton.Object]*scene.Body
	objects []Object
}

func newSessionCache() sessionCache {
	return sessionCache{bodies: map[*baton.Object]*scene.Body{}}
}
