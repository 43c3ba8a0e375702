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
	kindReaction
)

// Request asks an object's owner to let the sender hold it.
type Request struct{ Object authority.ObjectID }

// Refusal turns a Request down.
type Refusal struct{ Object authority.ObjectID }

// Push asks an owner to apply an impulse and an angular impulse to an object.
type Push struct {
	Object         authority.ObjectID
	Impulse, Twist geom.Vec3
	// Ticks is how many the sender took to give them, and so the owner should.
	Ticks int
}

// Reaction says what impulse an object of the sender's has had from one of the
// receiver's, between the last Reaction and a tick.
type Reaction struct {
	Object, From authority.ObjectID
	Tick         uint64
	Impulse      geom.Vec3
}

// MaxPushTicks is the most that one Push is spread over.
const MaxPushTicks = 64

func readPlay(kind byte, r *wire.Reader) Message {
	switch kind {
	case kindRequest:
		return Request{authority.ObjectID(r.Uint64())}
	case kindRefusal:
		return Refusal{authority.ObjectID(r.Uint64())}
	case kindReaction:
		return Reaction{authority.ObjectID(r.Uint64()), authority.ObjectID(r.Uint64()), readAtMost(r, maxTick), readVec(r)}
	case kindPush:
		return Push{authority.ObjectID(r.Uint64()), readVec(r), readVec(r), r.Count(MaxPushTicks)}
	}
	return readValues(kind, r)
}

func (m Push) append(b []byte) []byte {
	b = appendFloats(wire.AppendUint64(append(b, kindPush), uint64(m.Object)), m.Impulse[:]...)
	return wire.AppendCount(appendFloats(b, m.Twist[:]...), m.Ticks)
}

func (m Request) append(b []byte) []byte {
	return wire.AppendUint64(append(b, kindRequest), uint64(m.Object))
}

func (m Refusal) append(b []byte) []byte {
	return wire.AppendUint64(append(b, kindRefusal), uint64(m.Object))
}

func (m Reaction) append(b []byte) []byte {
	b = wire.AppendUint64(wire.AppendUint64(append(b, kindReaction), uint64(m.Object)), uint64(m.From))
	return appendFloats(wire.AppendUvarint(b, m.Tick), m.Impulse[:]...)
}
