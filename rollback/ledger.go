package rollback

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/baton/baton/internal/wire"
)

// room is what a founder fixes for good.
type room struct {
	id    uint64 // the founder's instance, never zero
	seed  uint64
	blank bool // the founder had no starting world
}

// position identifies a log by its length and a digest of all its frames.
type position struct {
	tick  int
	chain uint64
}

func (p position) append(b []byte) []byte {
	return wire.AppendUint64(wire.AppendCount(b, p.tick), p.chain)
}

func readPosition(r *wire.Reader) position { return position{r.Count(maxTick), r.Uint64()} }

// mark is the state of the log before a tick.
type mark struct {
	position
	roster roster
}

type entry struct {
	encoded []byte
	frame   Frame
	after   mark
}

// ledger is this peer's copy of the room's log. Its frames fall in three runs:
// those before final never change, those before matched are known to be the
// present sealer's, and the rest are left from an earlier sealer. The rest are
// kept until they are contradicted, since another peer may hold them as final.
type ledger struct {
	room           room
	origin         mark
	entries        []entry
	final, matched int
}

func newLedger(r room, origin mark) *ledger {
	return &ledger{room: r, origin: origin, final: origin.tick, matched: origin.tick}
}

// end is the first tick that has no frame.
func (l *ledger) end() int { return l.origin.tick + len(l.entries) }

func (l *ledger) entry(tick int) *entry { return &l.entries[tick-l.origin.tick] }

// at returns the state before a tick, which must be from origin to end.
func (l *ledger) at(tick int) mark {
	if tick == l.origin.tick {
		return l.origin
	}
	return l.entry(tick - 1).after
}

func (l *ledger) roster() roster { return l.at(l.end()).roster }

func (l *ledger) covers(tick int) bool { return tick >= l.origin.tick && tick <= l.end() }

// holds reports whether the log at p is a prefix of this one.
func (l *ledger) holds(p position) bool { return l.covers(p.tick) && l.at(p.tick).position == p }

// extend makes d the frame of tick matched. It keeps encoded.
func (l *ledger) extend(d draft, encoded []byte) {
	before := l.at(l.matched)
	digest := sha256.Sum256(append(wire.AppendUint64(make([]byte, 0, 64), before.chain), encoded...))
	after := position{before.tick + 1, binary.LittleEndian.Uint64(digest[:])}
	l.matched++
	if l.holds(after) {
		return
	}
	frame, players := d.apply(before.roster, before.tick, l.room.seed)
	l.entries = append(l.entries[:before.tick-l.origin.tick], entry{encoded, frame, mark{after, players}})
}

// forget drops the frames before a final tick.
func (l *ledger) forget(tick int) {
	if n := tick - l.origin.tick; n > 0 {
		l.origin = l.at(tick)
		clear(l.entries[:n])
		l.entries = l.entries[n:]
	}
}
