package rollback

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/link"
	"github.com/baton/baton/internal/wire"
)

// batchTicks is the number of final hashes that are sent and compared together.
const batchTicks = 15

// hashBatch holds the hashes of the ticks just before end. Batches are compared
// only if their logs are the same, so the sides of a split accuse nobody.
type hashBatch struct {
	end    position
	hashes [batchTicks]uint64
	at     time.Duration // when this peer completed its own
}

// audit compares this peer's final hashes with the players'.
type audit struct {
	filling hashBatch
	filled  int
	waiting []hashBatch

	// donor was asked for its world, and may be replaced after askAfter. It is
	// nil unless this peer has desynced.
	donor    *peer
	askAfter time.Duration
	repair   *snapshot
}

func appendBatch(batches []hashBatch, b hashBatch) []hashBatch {
	return append(batches[max(len(batches)-maxAudits+1, 0):], b)
}

func (s *Session) noteHash(final step) {
	a, tick := &s.audit, final.frame.Tick
	a.filling.hashes[tick%batchTicks] = final.hash
	if a.filled++; (tick+1)%batchTicks != 0 {
		return
	}
	if after := s.ledger.at(tick + 1); a.filled == batchTicks {
		a.filling.end, a.filling.at = after.position, s.awake
		a.waiting = appendBatch(a.waiting, a.filling)
		if after.roster.has(s.self) && !s.leaving {
			message := after.append([]byte{msgHashes})
			for _, hash := range a.filling.hashes {
				message = wire.AppendUint64(message, hash)
			}
			s.broadcast(link.Bulk, message)
		}
	}
	a.filled = 0
}

func (p *peer) receiveHashes(r *wire.Reader) {
	b := hashBatch{end: readPosition(r)}
	for i := range b.hashes {
		b.hashes[i] = r.Uint64()
	}
	if r.Err() == nil {
		p.hashes = appendBatch(p.hashes, b)
	}
}

// ballot is one player's batch. Its peer is nil for this one.
type ballot struct {
	peer   *peer
	hashes *[batchTicks]uint64
}

func (s *Session) compareHashes() {
	a := &s.audit
	for len(a.waiting) > 0 {
		own := &a.waiting[0]
		if s.ledger.covers(own.end.tick) {
			ballots, complete := s.ballots(own)
			if !complete && s.awake-own.at < s.config.Timeout {
				return
			}
			s.judge(own, ballots)
		}
		a.waiting = a.waiting[1:]
	}
}

// ballots returns the players' versions of a batch, in seat order, and whether
// no more are to be expected.
func (s *Session) ballots(own *hashBatch) (ballots []ballot, complete bool) {
	complete = true
	for _, seat := range s.ledger.at(own.end.tick).roster.seats {
		p := s.find(seat.peer)
		if seat.peer == s.self {
			ballots = append(ballots, ballot{nil, &own.hashes})
		}
		if p == nil {
			continue
		}
		p.hashes = slices.DeleteFunc(p.hashes, func(b hashBatch) bool { return b.end.tick < own.end.tick })
		if i := slices.IndexFunc(p.hashes, func(b hashBatch) bool { return b.end == own.end }); i >= 0 {
			ballots = append(ballots, ballot{p, &p.hashes[i].hashes})
		} else if len(p.hashes) == 0 && s.alive(p) {
			complete = false
		}
	}
	return ballots, complete
}

// judge names everyone whose batch differs from the most common one.
func (s *Session) judge(own *hashBatch, ballots []ballot) {
	var winner ballot
	most := 0
	for _, candidate := range ballots {
		votes := 0
		for _, b := range ballots {
			if *b.hashes == *candidate.hashes {
				votes++
			}
		}
		if votes > most {
			winner, most = candidate, votes
		}
	}
	if most == 0 {
		return
	}
	name := func(peer string, hashes *[batchTicks]uint64) {
		i := 0
		for hashes[i] == winner.hashes[i] {
			i++
		}
		s.emit(Desync{own.end.tick - batchTicks + i, peer, 2*most > len(ballots)})
	}
	for _, b := range ballots {
		if b.peer == nil {
			continue
		}
		wrong := *b.hashes != *winner.hashes
		if wrong && !b.peer.desynced {
			name(b.peer.id.Name, b.hashes)
		}
		b.peer.desynced = wrong
	}
	if own.hashes == *winner.hashes {
		s.audit.donor, s.audit.repair = nil, nil
		return
	}
	if s.audit.donor == nil {
		name(s.self.Name, &own.hashes)
	}
	s.askRepair(winner.peer, own.end.tick)
}

// askRepair stays with one donor while it lives, since a world may be long in coming.
func (s *Session) askRepair(donor *peer, from int) {
	a := &s.audit
	if !s.inRoom(a.donor) {
		a.donor, a.askAfter = donor, 0
	}
	if s.awake >= a.askAfter {
		a.askAfter = s.awake + s.config.Timeout
		a.donor.offer(wire.AppendCount([]byte{msgAskRepair}, from))
	}
}

func (p *peer) receiveAskRepair(r *wire.Reader) {
	if from := r.Count(maxTick); r.Err() == nil && !p.receivingWorld() {
		p.repairFrom = from
	}
}

// serveRepair waits for a world from after the fault, since the peer might well
// go wrong again in running the same tick.
func (s *Session) serveRepair(p *peer) {
	if p.repairFrom > 0 && s.timeline.first >= p.repairFrom && s.awake >= p.worldAfter {
		p.repairFrom = 0
		s.sendWorld(p, []byte{msgRepair})
	}
}

func (s *Session) receiveRepair(p *peer, r *wire.Reader) error {
	if p != s.audit.donor {
		return nil
	}
	snap, err := readSnapshot(r)
	if err == nil {
		s.audit.repair = &snap
	}
	return err
}

// applyRepair brings a donor's world up to the last confirmed tick and goes on
// from there, so that no tick is confirmed twice or not at all.
func (s *Session) applyRepair() {
	snap, donor, t := s.audit.repair, s.audit.donor, &s.timeline
	if snap == nil || snap.mark.tick > t.confirmed {
		return
	}
	s.audit.repair = nil
	if !s.ledger.holds(snap.mark.position) {
		return
	}
	if err := t.adopt(snap.world); err != nil {
		s.fault(donor, err)
		return
	}
	for tick := snap.mark.tick; tick < t.confirmed; tick++ {
		t.game.Step(s.ledger.entry(tick).frame)
	}
	s.restart(t.confirmed)
	s.emit(Restored{t.confirmed, donor.id.Name})
}
