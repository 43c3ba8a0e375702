package packet

import (
	"fmt"
	"math"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/compress"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/wire"
)

// Message is something that must arrive, and so goes in a link's reliable lanes.
type Message interface{ append(b []byte) []byte }

const (
	kindWelcome byte = iota + 1
	kindStatus
	kindInterest
	kindFetch
	kindRecords
	kindFetched
	kindBuried
	kindWant
	kindSummary
	kindText
	kindVote
	kindDespawns
)

// Rules are fixed by the peer that founds a room.
type Rules struct {
	Format   compress.Format
	CellSize float64 // metres
	Quota    authority.Quota
	Conduct  Conduct
}

// Setting is what a scene says about the world as a whole.
type Setting struct {
	// Scene fingerprints the room's starting world. It is zero if there was none.
	Scene    uint64
	Gravity  geom.Vec3
	NoSleep  bool
	Substeps int
	// FirstStatic is the starting world's first static body, or zero if it has none.
	FirstStatic authority.ObjectID
}

// Welcome describes the sender's room. Only a peer that has the world sends it.
type Welcome struct {
	Room    uint32
	Rules   Rules
	Setting Setting
	Objects int
}

// Status describes the sender.
type Status struct {
	Ready    bool
	ReadyAt  time.Duration // the longest-standing peer keeps the clock
	Members  int           // how many ready peers it knows, itself included
	Interval time.Duration // between its snapshots
	Fitness  float64
	Capacity int
	Sitting  bool
	// Sparse says that it links to only some peers. It is then a Hub or not, and
	// could carry so many Clients as one.
	Sparse, Hub bool
	Clients     int
	// Bodies fingerprints its descriptions of the scene's bodies, in a room that judges forces.
	Bodies uint64
}

// Cell is a column of the world: its x and z.
type Cell [2]int32

// Interest says which objects the sender wants streamed.
type Interest struct {
	Focus geom.Vec3
	Cells []Cell // none means everywhere
}

// Fetch asks for the objects of the listed owners, or for all the others.
type Fetch struct {
	Round  uint64
	Owners []authority.PeerID
	Others bool
	Near   geom.Vec3 // nearest first
	// Levels are the hashes of descriptions that need not be sent.
	Levels []uint64
}

// Fetched follows the last of the Records that answer a Fetch.
type Fetched struct{ Round uint64 }

// Buried lists objects that were despawned at some time.
type Buried []authority.ObjectID

// Despawns lists the objects that the sender has just despawned.
type Despawns struct {
	Tick    uint64
	Objects []Despawn
}

// Despawn is one of them, with the game's data as the sender last had it.
type Despawn struct {
	Object authority.ObjectID
	Word   uint16
	Data   string
}

// Want asks for the Records of objects that the sender has only heard claims on.
type Want []authority.ObjectID

// Summary invites the receiver to send its claims where their registers differ.
type Summary struct {
	Sums authority.Summary
	// Reunion says that differences are not just claims on their way.
	Reunion bool
}

// Text is a message from one game to another. Numbers rise, so one that is
// queued again on a new link still arrives only once.
type Text struct {
	Number uint64
	// Asks says that it wants an answer. Answers is the number of the one that it answers, if any.
	Asks    bool
	Answers uint64
	// InParcel says that the receiver has its Data already.
	InParcel bool
	Data     []byte
}

// Encode returns the bytes of a message.
func Encode(m Message) []byte { return m.append(nil) }

// Decode is the inverse of Encode. The message does not alias data.
func Decode(data []byte) (Message, error) {
	r := wire.NewReader(data)
	m := read(r.Byte(), r)
	if r.Len() > 0 {
		r.Fail(fmt.Errorf("%w: %d bytes after a message", ErrMalformed, r.Len()))
	}
	if r.Err() != nil {
		return nil, r.Err()
	}
	return m, nil
}

func read(kind byte, r *wire.Reader) Message {
	switch kind {
	case kindWelcome:
		return readWelcome(r)
	case kindStatus:
		return Status{
			Ready: r.Byte() != 0, ReadyAt: time.Duration(readAtMost(r, uint64(MaxClock))), Members: r.Count(math.MaxUint16),
			Interval: time.Duration(readAtMost(r, uint64(time.Minute))), Fitness: readFinite(r),
			Capacity: r.Count(authority.FullCapacity), Sitting: r.Byte() != 0,
			Sparse: r.Byte() != 0, Hub: r.Byte() != 0, Clients: r.Count(MaxPeers), Bodies: r.Uvarint(),
		}
	case kindInterest:
		m := Interest{Focus: readVec(r), Cells: make([]Cell, r.Count(MaxCells))}
		for i := range m.Cells {
			m.Cells[i] = Cell{int32(r.Varint()), int32(r.Varint())}
		}
		return m
	case kindFetch:
		return Fetch{Round: r.Uvarint(), Owners: readIDs[authority.PeerID](r), Others: r.Byte() != 0, Near: readVec(r), Levels: readIDs[uint64](r)}
	case kindRecords:
		return readRecords(r)
	case kindFetched:
		return Fetched{r.Uvarint()}
	case kindBuried:
		return Buried(readIDs[authority.ObjectID](r))
	case kindDespawns:
		m := Despawns{Tick: readAtMost(r, maxTick), Objects: make([]Despawn, r.Count(MaxIDs))}
		for i := range m.Objects {
			m.Objects[i] = Despawn{authority.ObjectID(r.Uint64()), uint16(r.Uvarint()), r.String(compress.MaxData)}
		}
		return m
	case kindWant:
		return Want(readIDs[authority.ObjectID](r))
	case kindSummary:
		m := Summary{Reunion: r.Byte() != 0}
		for i := range m.Sums {
			m.Sums[i] = r.Uint32()
		}
		return m
	case kindText:
		return Text{r.Uvarint(), r.Byte() != 0, r.Uvarint(), r.Byte() != 0, append([]byte{}, r.Rest()...)}
	case kindRole:
		return readRole(r)
	case kindReach:
		return Reach(readIDs[authority.PeerID](r))
	case kindNews:
		return readNews(r)
	case kindReceipt:
		return readReceipt(r)
	case kindVote:
		return readVote(r)
	}
	return readPlay(kind, r)
}

func (m Welcome) append(b []byte) []byte {
	f := m.Rules.Format
	b = wire.AppendUint32(append(b, kindWelcome), m.Room)
	b = appendBool(wire.AppendCount(wire.AppendCount(b, f.TickRate), f.RotationBits), f.PosesOnly)
	b = appendFloats(appendFloats(b, f.Gravity[:]...), f.PositionStep, m.Rules.CellSize, f.VelocityStep, f.MaxVelocity, f.SpinStep, f.MaxSpin)
	b = m.Rules.Conduct.append(appendFloats(wire.AppendCount(b, m.Rules.Quota.Floor), m.Rules.Quota.Share))
	b = appendBool(appendFloats(wire.AppendUint64(b, m.Setting.Scene), m.Setting.Gravity[:]...), m.Setting.NoSleep)
	b = wire.AppendUint64(b, uint64(m.Setting.FirstStatic))
	return wire.AppendCount(wire.AppendCount(b, m.Setting.Substeps), m.Objects)
}

func readWelcome(r *wire.Reader) Welcome {
	return Welcome{
		Room:  r.Uint32(),
		Rules: readRules(r),
		Setting: Setting{
			Scene: r.Uint64(), Gravity: readVec(r), NoSleep: r.Byte() != 0,
			FirstStatic: authority.ObjectID(r.Uint64()), Substeps: r.Count(math.MaxUint8),
		},
		Objects: r.Count(math.MaxInt32),
	}
}

func readRules(r *wire.Reader) (rules Rules) {
	f := &rules.Format
	f.TickRate, f.RotationBits, f.PosesOnly, f.Gravity = r.Count(math.MaxUint16), r.Count(32), r.Byte() != 0, readVec(r)
	f.PositionStep, rules.CellSize = readFinite(r), readFinite(r)
	f.VelocityStep, f.MaxVelocity, f.SpinStep, f.MaxSpin = readFinite(r), readFinite(r), readFinite(r), readFinite(r)
	rules.Quota = authority.Quota{Floor: r.Count(math.MaxUint16), Share: readFinite(r)}
	rules.Conduct = readConduct(r)
	return rules
}

func (m Status) append(b []byte) []byte {
	b = wire.AppendCount(wire.AppendUvarint(appendBool(append(b, kindStatus), m.Ready), uint64(m.ReadyAt)), m.Members)
	b = appendFloats(wire.AppendUvarint(b, uint64(m.Interval)), m.Fitness)
	return wire.AppendUvarint(wire.AppendCount(appendBool(appendBool(appendBool(wire.AppendCount(b, m.Capacity), m.Sitting), m.Sparse), m.Hub), m.Clients), m.Bodies)
}

func (m Interest) append(b []byte) []byte {
	b = wire.AppendCount(appendFloats(append(b, kindInterest), m.Focus[:]...), len(m.Cells))
	for _, cell := range m.Cells {
		b = wire.AppendVarint(wire.AppendVarint(b, int64(cell[0])), int64(cell[1]))
	}
	return b
}

func (m Fetch) append(b []byte) []byte {
	b = appendIDs(wire.AppendUvarint(append(b, kindFetch), m.Round), m.Owners)
	return appendIDs(appendFloats(appendBool(b, m.Others), m.Near[:]...), m.Levels)
}

func (m Summary) append(b []byte) []byte {
	b = appendBool(append(b, kindSummary), m.Reunion)
	for _, sum := range m.Sums {
		b = wire.AppendUint32(b, sum)
	}
	return b
}

func (m Despawns) append(b []byte) []byte {
	b = wire.AppendCount(wire.AppendUvarint(append(b, kindDespawns), m.Tick), len(m.Objects))
	for _, o := range m.Objects {
		b = wire.AppendString(wire.AppendUvarint(wire.AppendUint64(b, uint64(o.Object)), uint64(o.Word)), o.Data)
	}
	return b
}

func (m Text) append(b []byte) []byte {
	b = appendBool(wire.AppendUvarint(append(b, kindText), m.Number), m.Asks)
	return append(appendBool(wire.AppendUvarint(b, m.Answers), m.InParcel), m.Data...)
}

func (m Fetched) append(b []byte) []byte { return wire.AppendUvarint(append(b, kindFetched), m.Round) }
func (m Buried) append(b []byte) []byte  { return appendIDs(append(b, kindBuried), m) }
func (m Want) append(b []byte) []byte    { return appendIDs(append(b, kindWant), m) }
