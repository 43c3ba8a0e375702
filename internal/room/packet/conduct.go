package packet

import (
	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/wire"
)

// Conduct is the part of a room's rules that bounds what owners do. It converts
// to and from baton.Rules, which explains the fields.
type Conduct struct {
	MaxSpeed, MaxTeleport, MaxAcceleration, Reach float64
	ClaimRate, SpawnRate                          int
	Audit                                         bool
}

// Any reports whether there is any rule at all.
func (c Conduct) Any() bool { return c != Conduct{} }

// JudgesForces reports whether owners answer for what moves their objects, and not only for how fast.
func (c Conduct) JudgesForces() bool { return c.Audit || c.MaxAcceleration != 0 }

// Vote says that the sender would take an object from a peer, and why. With no
// object, it would remove the peer.
type Vote struct {
	Suspect         string
	Object          authority.ObjectID
	Rule            string
	Measured, Limit float64
	From, To        Stamped
}

func (c Conduct) append(b []byte) []byte {
	b = appendFloats(b, c.MaxSpeed, c.MaxTeleport, c.MaxAcceleration, c.Reach)
	return appendBool(wire.AppendCount(wire.AppendCount(b, c.ClaimRate), c.SpawnRate), c.Audit)
}

func readConduct(r *wire.Reader) Conduct {
	return Conduct{
		MaxSpeed: readFinite(r), MaxTeleport: readFinite(r), MaxAcceleration: readFinite(r), Reach: readFinite(r),
		ClaimRate: r.Count(MaxRate), SpawnRate: r.Count(MaxRate), Audit: r.Byte() != 0,
	}
}

func (m Vote) append(b []byte) []byte {
	b = wire.AppendUint64(wire.AppendString(append(b, kindVote), m.Suspect), uint64(m.Object))
	b = appendFloats(wire.AppendString(b, m.Rule), m.Measured, m.Limit)
	return appendStamped(appendStamped(b, &m.From, &compress.State{}), &m.To, &m.From.State)
}

func readVote(r *wire.Reader) Vote {
	m := Vote{
		Suspect: r.String(maxPeerName), Object: authority.ObjectID(r.Uint64()), Rule: r.String(MaxRule),
		Measured: readFinite(r), Limit: readFinite(r), From: readStamped(r, &compress.State{}),
	}
	m.To = readStamped(r, &m.From.State)
	return m
}
