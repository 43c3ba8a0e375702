package packet

import (
	"fmt"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/internal/wire"
)

// MaxJuries is the most sets of hosts in a Grant.
const MaxJuries = 32

// Bid asks a host for its vote to take an object. It is repeated until that is decided.
type Bid struct {
	Object authority.ObjectID
	// Since is the room time at which the game asked. Sent is on the sender's own clock.
	Since, Sent time.Duration
}

// Ticket numbers a host's vote on an object.
type Ticket struct {
	Object authority.ObjectID
	Serial uint64
}

// Grant gives a bidder the sender's vote.
type Grant struct {
	Ticket
	Sent time.Duration // of the bid that it answers
	// Juries are the sets of hosts that the sender has lately seen.
	Juries [][]authority.PeerID
}

// Jury gives a newcomer one of those sets, and the time since it was the present one.
type Jury struct {
	Members []authority.PeerID
	Age     time.Duration
}

// Recall asks for a vote back.
type Recall Ticket

// Yield gives a vote back, unused.
type Yield struct {
	Ticket
	Bidding bool // the sender still wants it
}

// Gather asks for the latest states of some objects, to save them.
type Gather struct {
	Round   uint64
	Objects []authority.ObjectID
}

// Gathered answers a Gather, for those of the objects that the sender has.
type Gathered struct {
	Gather
	States []Stamped // one for each object
}

func readGame(kind byte, r *wire.Reader) Message {
	switch kind {
	case kindBid:
		return Bid{authority.ObjectID(r.Uint64()), readTime(r), readTime(r)}
	case kindGrant:
		m := Grant{readTicket(r), readTime(r), make([][]authority.PeerID, r.Count(MaxJuries))}
		for i := range m.Juries {
			m.Juries[i] = readIDs[authority.PeerID](r)
		}
		return m
	case kindJury:
		return Jury{readIDs[authority.PeerID](r), readTime(r)}
	case kindRecall:
		return Recall(readTicket(r))
	case kindYield:
		return Yield{readTicket(r), r.Byte() != 0}
	case kindIncoming:
		return Incoming{r.Count(2 * MaxBody)}
	case kindGather:
		return readGather(r)
	case kindGathered:
		m, previous := Gathered{Gather: readGather(r)}, Stamped{}
		for range m.Objects {
			previous = readStamped(r, &previous.State)
			m.States = append(m.States, previous)
		}
		return m
	}
	r.Fail(fmt.Errorf("%w: unknown kind of message %d", ErrMalformed, kind))
	return nil
}

func readTime(r *wire.Reader) time.Duration { return time.Duration(readAtMost(r, maxCounter)) }

func readTicket(r *wire.Reader) Ticket { return Ticket{authority.ObjectID(r.Uint64()), r.Uvarint()} }

func readGather(r *wire.Reader) Gather { return Gather{r.Uvarint(), readIDs[authority.ObjectID](r)} }

func (t Ticket) appendAs(kind byte, b []byte) []byte {
	return wire.AppendUvarint(wire.AppendUint64(append(b, kind), uint64(t.Object)), t.Serial)
}

func (m Bid) append(b []byte) []byte {
	b = wire.AppendUint64(append(b, kindBid), uint64(m.Object))
	return wire.AppendUvarint(wire.AppendUvarint(b, uint64(m.Since)), uint64(m.Sent))
}

func (m Grant) append(b []byte) []byte {
	b = wire.AppendCount(wire.AppendUvarint(m.appendAs(kindGrant, b), uint64(m.Sent)), len(m.Juries))
	for _, jury := range m.Juries {
		b = appendIDs(b, jury)
	}
	return b
}

func (m Jury) append(b []byte) []byte {
	return wire.AppendUvarint(appendIDs(append(b, kindJury), m.Members), uint64(m.Age))
}

func (m Recall) append(b []byte) []byte { return Ticket(m).appendAs(kindRecall, b) }
func (m Yield) append(b []byte) []byte  { return appendBool(m.appendAs(kindYield, b), m.Bidding) }

func (m Gather) append(b []byte) []byte {
	return appendIDs(wire.AppendUvarint(append(b, kindGather), m.Round), m.Objects)
}

func (m Gathered) append(b []byte) []byte {
	b = appendIDs(wire.AppendUvarint(append(b, kindGathered), m.Round), m.Objects)
	previous := &compress.State{}
	for i := range m.States {
		b, previous = appendStamped(b, &m.States[i], previous), &m.States[i].State
	}
	return b
}
