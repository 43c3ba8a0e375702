package packet

import (
	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/wire"
)

// The messages about play have kinds of their own range.
const (
	kindRequest byte = iota + 64
	kindRefusal
	kindPush
)

// Request asks an object's owner to let the sender hold it.
type Request struct{ Object authority.ObjectID }

// Refusal turns a Request down.
type Refusal struct{ Object authority.ObjectID }

// Push asks an owner to apply an impulse to an object that it keeps.
type Push struct {
	Object  authority.ObjectID
	Impulse geom.Vec3
}

func readPlay(kind byte, r *wire.Reader) Message {
	switch kind {
	case kindRequest:
		return Request{authority.ObjectID(r.Uint64())}
	case kindRefusal:
		return Refusal{authority.ObjectID(r.Uint64())}
	case kindPush:
		return Push{authority.ObjectID(r.Uint64()), readVec(r)}
	}
	return readValues(kind, r)
}

func (m Push) append(b []byte) []byte {
	return appendFloats(wire.AppendUint64(append(b, kindPush), uint64(m.Object)), m.Impulse[:]...)
}

func (m Request) append(b []byte) []byte {
	return wire.AppendUint64(append(b, kindRequest), uint64(m.Object))
}

func (m Refusal) append(b []byte) []byte {
	return wire.AppendUint64(append(b, kindRefusal), uint64(m.Object))
}
