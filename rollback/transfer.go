package rollback

import (
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/container"
	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/wire"
)

// worldInterval is the least time between saved worlds for one peer, counted
// from when the last had all but arrived.
const worldInterval = time.Second

// snapshot is all that a peer needs to follow a room from a final tick.
type snapshot struct {
	room  room
	mark  mark
	world world
}

func (s snapshot) append(b []byte) []byte {
	b = wire.AppendUint64(wire.AppendUint64(b, s.room.id), s.room.seed)
	b = wire.AppendCount(b, compareBool(s.room.blank, false))
	b = appendSeats(wire.AppendCount(s.mark.append(b), s.mark.roster.since), s.mark.roster.seats)
	return container.Deflate(wire.AppendUint64(b, s.world.hash), s.world.saved)
}

func readSnapshot(r *wire.Reader) (snapshot, error) {
	var s snapshot
	s.room = room{r.Uint64(), r.Uint64(), r.Count(1) == 1}
	s.mark.position = readPosition(r)
	s.mark.roster = roster{since: r.Count(s.mark.tick), seats: readSeats(r, roster{})}
	s.world = world{tick: s.mark.tick, hash: r.Uint64()}
	err := r.Err()
	if err == nil {
		s.world.saved, err = container.Inflate(r.Rest())
	}
	if err != nil {
		return snapshot{}, fmt.Errorf("saved world: %w", err)
	}
	return s, nil
}

// receivingWorld reports whether so much is on its way that it may be a world.
func (p *peer) receivingWorld() bool { return p.link.Backlog(link.Bulk) > maxUrgentBacklog }

// sendWorld sends the latest final world after a message's head, unless one may
// be on its way.
func (s *Session) sendWorld(p *peer, head []byte) {
	if p.receivingWorld() {
		p.worldAfter = s.awake + worldInterval
	}
	if s.ledger == nil || s.awake < p.worldAfter {
		return
	}
	p.worldAfter = s.awake + worldInterval
	base := s.timeline.finalWorld()
	message := snapshot{s.ledger.room, s.ledger.at(base.tick), base}.append(head)
	if err := p.link.Queue(link.Bulk, message); err != nil {
		s.fault(p, fmt.Errorf("send a world of %d bytes: %w", len(message), err))
	}
}

// receiveWelcome replaces this peer's log and world with the sealer's. The
// message names the log that the sealer could not continue, which tells a
// current one from a late copy.
func (s *Session) receiveWelcome(p *peer, r *wire.Reader) error {
	var own position
	old := s.ledger
	if old != nil {
		own = old.at(old.matched).position
	}
	if readPosition(r) != own || p != s.leader() {
		return r.Err()
	}
	snap, err := readSnapshot(r)
	if err != nil {
		return err
	}
	if s.synced && snap.mark.tick <= own.tick {
		// The sealer disowns frames that it sent itself.
		if s.accuse(p, own.tick-1); s.term == s.distrusted {
			return nil
		}
	}
	if err := s.timeline.adopt(snap.world); err != nil {
		return err
	}
	before, tick := s.Players(), snap.mark.tick
	if old != nil && old.roster().started() {
		s.own.forget(s.own.end())
		s.own.promised = 0
	}
	s.begin(newLedger(snap.room, snap.mark))
	if old == nil {
		s.emit(Ready{})
	} else {
		s.emit(Restored{tick, p.id.Name})
	}
	after := s.Players()
	for _, name := range before {
		if !slices.Contains(after, name) {
			s.emit(Left{tick, name})
		}
	}
	for _, name := range after {
		if !slices.Contains(before, name) {
			s.emit(Joined{tick, name})
		}
	}
	return nil
}

// begin starts over from a log whose origin is the game's present world.
func (s *Session) begin(l *ledger) {
	s.ledger = l
	s.synced, s.ownUntil = false, 0
	s.forgetAcks()
	s.pace = pace{clock: float64(l.origin.tick)}
	s.restart(l.origin.tick)
}

// restart takes the game's present world as final before a tick.
func (s *Session) restart(tick int) {
	s.timeline.restart(tick)
	s.audit = audit{}
	s.recordJump()
}
