package recording

import (
	"reflect"
	"slices"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

// WriteSession adds a frame of a session's logic states at its latest tick. Call
// it after Update, or from baton.Config.OnTick to miss none.
func (w *Writer) WriteSession(session *baton.Session) error {
	// When two rooms merge, the clock may be put back. Frames may not.
	f := Frame{Time: max(w.last.time, session.Time()), Peers: session.Peers(), Objects: w.objects[:0]}
	revised := session.Values().Revision() != w.revision
	f.Values = w.valuesOf(session, f.Peers)
	for object := range session.Objects() {
		if body := w.bodies[object]; body == nil || revised && !reflect.DeepEqual(body.Joints, object.PresentBody().Joints) {
			w.bodies[object] = new(object.PresentBody())
		}
		parent := ""
		if object.Parent() != nil {
			parent = object.Parent().Name()
		}
		state := object.State()
		f.Objects = append(f.Objects, Object{
			Body: w.bodies[object], Owner: object.Owner(), Held: object.Held(),
			Asleep: state.Asleep, Motion: state.Motion, State: state.Word, Data: state.Data,
			Parent: parent, Grounded: object.Grounded(),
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

// valuesOf returns the values of the room and of those in it. It copies them only after a change.
func (c *sessionCache) valuesOf(session *baton.Session, peers []string) values {
	revision := session.Values().Revision()
	if session != c.session || revision != c.revision || !slices.Equal(peers, c.peers) {
		c.session, c.revision, c.peers, c.values = session, revision, peers, values{}
		for _, player := range append([]string{""}, peers...) {
			for key, value := range session.PlayerValues(player).All() {
				c.values[ValueKey{player, key}] = value
			}
		}
	}
	return c.values
}

// sessionCache is what WriteSession keeps from one frame to the next.
type sessionCache struct {
	// bodies keeps each object's description at one address, as Write asks.
	bodies  map[*baton.Object]*scene.Body
	objects []Object

	// The values are as of these.
	session  *baton.Session
	revision uint64
	peers    []string
	values   values
}

func newSessionCache() sessionCache {
	return sessionCache{bodies: map[*baton.Object]*scene.Body{}}
}
