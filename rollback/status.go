package rollback

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/internal/wire"
)

// term is one sealer's reign. Within a term the log only grows.
type term struct {
	number int
	sealer uint64 // its instance, or zero for none
}

func (t term) compare(u term) int {
	return cmp.Or(cmp.Compare(t.number, u.number), cmp.Compare(t.sealer, u.sealer))
}

// standing ranks the sides of a split, and rooms that were founded apart.
type standing struct {
	// size is the number of players that are in touch.
	size int
	// since is the roster's. Of two equal sides, the one that has not dropped
	// the other has the earlier, and loses nothing by yielding.
	since  int
	final  int
	blank  bool
	sealer uint64
}

// youngTicks is the length below which a match has nothing much to lose.
const youngTicks = 256

// age is the number of times that the match has doubled in length. Final ticks
// themselves would not do: each of two like sides has later news of its own.
func (a standing) age() int { return bits.Len(uint(a.final / youngTicks)) }

func (a standing) beats(b standing) bool {
	return cmp.Or(
		cmp.Compare(min(a.since, 1), min(b.since, 1)),
		cmp.Compare(a.size, b.size),
		cmp.Compare(a.since, b.since),
		cmp.Compare(a.age(), b.age()),
		compareBool(b.blank, a.blank),
		cmp.Compare(a.sealer, b.sealer),
	) > 0
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// status is what every packet says about its sender. Only the newest matters.
type status struct {
	spectator bool
	blank     bool // its room, or else the sender, has no starting world
	applying  bool // it has caught up and wants a seat
	orphaned  bool // it has no sealer that it hears and trusts
	synced    bool // its log has been checked by this term's sealer
	seatsYou  bool // the receiver is a player in its log
	leaving   bool

	tickRate int
	version  uint32
	room     uint64 // zero for none
	term     term
	matched  position
	final    int
	size     int
	since    int
	clock    float64 // in ticks

	// Its own inputs that are not final are numbered from first up to end, and
	// it will give no other for a tick before promised.
	first, end uint64
	promised   int
	// wanted numbers the next input that it needs from the receiver.
	wanted uint64
	// versionName is the game's version in full. It is sent only until the receiver is known to share it.
	versionName string
}

// maxVersion is the most bytes of a game's version.
const maxVersion = 255

// clockSteps is the parts of a tick to which a clock is sent.
const clockSteps = 16

func (s *status) standing() standing {
	return standing{s.size, s.since, s.final, s.blank, s.term.sealer}
}

func (s *status) flags() [7]*bool {
	return [...]*bool{&s.spectator, &s.blank, &s.applying, &s.orphaned, &s.synced, &s.seatsYou, &s.leaving}
}

func (s *status) append(b []byte) []byte {
	var flags byte
	for i, set := range s.flags() {
		if *set {
			flags |= 1 << i
		}
	}
	b = wire.AppendUint32(wire.AppendCount(append(b, flags), s.tickRate), s.version)
	b = wire.AppendUint64(b, s.room)
	b = s.matched.append(wire.AppendUint64(wire.AppendCount(b, s.term.number), s.term.sealer))
	for _, n := range [...]int{s.final, s.size, s.since, s.promised} {
		b = wire.AppendCount(b, n)
	}
	for _, n := range [...]uint64{uint64(s.clock * clockSteps), s.first, s.end, s.wanted} {
		b = wire.AppendUvarint(b, n)
	}
	return append(b, s.versionName...)
}

func parseStatus(b []byte) (status, error) {
	var s status
	r := wire.NewReader(b)
	flags := r.Byte()
	for i, set := range s.flags() {
		*set = flags&(1<<i) != 0
	}
	s.tickRate, s.version, s.room = r.Count(container.MaxTickRate), r.Uint32(), r.Uint64()
	s.term, s.matched = term{r.Count(maxTick), r.Uint64()}, readPosition(r)
	s.final, s.size, s.since, s.promised = r.Count(maxTick), r.Count(MaxPlayers), r.Count(maxTick), r.Count(maxTick)
	s.clock = math.Min(float64(r.Uvarint())/clockSteps, maxTick)
	s.first, s.end, s.wanted = r.Uvarint(), r.Uvarint(), r.Uvarint()
	name := r.Rest()
	s.versionName = string(name[:min(len(name), maxVersion)])
	return s, r.Err()
}

// status describes this peer, but for the fields that depend on the receiver.
func (s *Session) status() status {
	st := status{
		spectator: s.config.Spectator, blank: s.config.Blank, leaving: s.closed,
		orphaned: s.orphaned(), synced: s.synced,
		tickRate: s.config.TickRate, version: s.version, term: s.term,
		first: s.own.first, end: s.own.end(), promised: s.own.promised,
	}
	if l := s.ledger; l != nil {
		own := s.standing()
		st.room, st.matched, st.final = l.room.id, l.at(l.matched).position, l.final
		st.size, st.since, st.blank = own.size, own.since, own.blank
		st.applying, st.clock = s.applying(), s.pace.clock
	}
	return st
}
