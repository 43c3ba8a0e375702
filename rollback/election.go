package rollback

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/transport"
)

// election is whom this peer takes frames from.
//
// There is no vote. A tick is final only when every player holds it, so any
// player's log is fit to continue, and a peer never lets a frame replace a final
// one. The rules here only make the peers settle on one sealer soon.
type election struct {
	term        term
	highestTerm int
	// synced is true once this term's sealer has sent a frame, or is seen to have
	// the same log.
	synced bool
	// distrusted is a term whose sealer sent bad or conflicting frames. If it
	// is still sealing at pardonAt, the rest of the room is content with it, and
	// this peer can only go along.
	distrusted, pardoned term
	pardonAt             time.Duration
	// led is when this peer last had a sealer.
	led time.Duration
}

// leader returns the other peer that this one follows, if it is heard, trusted
// and still sealing.
func (s *Session) leader() *peer {
	for _, p := range s.peers {
		if p.id.Instance == s.term.sealer && s.alive(p) && p.status.term == s.term && s.term != s.distrusted {
			return p
		}
	}
	return nil
}

func (s *Session) orphaned() bool { return s.sealer == nil && s.leader() == nil }

// ally reports whether p and this peer are in touch and count each other as players.
func (s *Session) ally(p *peer) bool {
	if !s.inRoom(p) {
		return false
	}
	players := s.ledger.roster()
	return players.has(p.id) && (p.status.seatsYou || !players.has(s.self))
}

// standing ranks this peer's side as it sees it.
func (s *Session) standing() standing {
	players := s.ledger.roster()
	own := standing{since: players.since, final: s.ledger.final, blank: s.ledger.room.blank, sealer: s.term.sealer}
	for _, seat := range players.seats {
		if seat.peer == s.self || s.ally(s.find(seat.peer)) {
			own.size++
		}
	}
	return own
}

// strength is how a side of a split compares with the players that are not on
// it, and are not lost.
type strength int

const (
	minority strength = iota
	// lesserHalf may replace the sealer, which makes nothing final. If it could
	// also drop the other half at the timeout, both would, and the match would fork.
	lesserHalf
	// majority includes the half that has the longest-seated player.
	majority
)

func (s *Session) strength() strength {
	size, least := s.standing().size, majority
	for _, players := range [...]roster{s.ledger.at(s.ledger.final).roster, s.ledger.roster()} {
		present, hasFirst := 0, true
		for _, seat := range players.seats {
			if p := s.find(seat.peer); p == nil || !s.lost(p) {
				if present++; present == 1 {
					hasFirst = seat.peer == s.self || s.ally(p)
				}
			}
		}
		switch {
		case 2*size < present:
			return minority
		case 2*size == present && !hasFirst:
			least = lesserHalf
		}
	}
	return least
}

// distrust stops following the sealer, so that another player takes over.
func (s *Session) distrust() {
	if s.term != s.pardoned {
		s.distrusted, s.pardonAt = s.term, s.awake+s.config.patience()
	}
}

func (s *Session) elect() {
	if s.distrusted != (term{}) && s.awake >= s.pardonAt {
		s.distrusted, s.pardoned = term{}, s.distrusted
	}
	if p := s.betterSealer(); p != nil {
		s.enter(p.status.term)
	}
	switch {
	case !s.orphaned():
		s.led = s.awake
	case s.ledger == nil:
		if s.err = s.shutOut(); s.err == nil && !s.config.Spectator && s.shouldFound() {
			s.found()
		}
	case !s.config.Spectator && s.shouldTakeOver():
		s.takeOver()
	}
}

// betterSealer returns a sealer to follow instead of the present one, or nil.
func (s *Session) betterSealer() *peer {
	var best *peer
	for _, p := range s.peers {
		if !s.alive(p) || !p.leads() || p.status.term == s.term || p.status.term == s.distrusted || !s.prefers(p) {
			p.passedOver = s.awake
			continue
		}
		// Yielding to a stranger voids final ticks, so its lead must last. A peer
		// that has just woken counts allies that it lost long ago.
		if l := s.ledger; l != nil && l.roster().has(s.self) && !l.roster().has(p.id) && s.awake-p.passedOver < s.config.Timeout/2 {
			continue
		}
		if best == nil || p.status.standing().beats(best.status.standing()) {
			best = p
		}
	}
	return best
}

func (s *Session) prefers(p *peer) bool {
	leader := s.leader()
	switch {
	case s.ally(p) && s.sealer != nil:
		return p.status.term.compare(s.term) > 0
	case s.ally(p) && leader == nil:
		return true
	case s.ally(p) && s.ally(leader):
		return false // the two settle it between them
	case leader != nil:
		return p.status.standing().beats(leader.status.standing())
	}
	if s.ledger == nil {
		return !s.hasBetterWorld(p)
	}
	return p.status.standing().beats(s.standing())
}

// hasBetterWorld reports whether this peer has a starting world, while p has
// none and has not begun to play.
func (s *Session) hasBetterWorld(p *peer) bool {
	return !s.config.Blank && !s.config.Spectator && p.status.blank && p.status.since == 0
}

// enter begins a term as a follower.
func (s *Session) enter(t term) {
	s.term, s.synced, s.sealer = t, false, nil
	if s.ledger != nil {
		s.ledger.matched = s.ledger.final
	}
	s.forgetAcks()
}

func (s *Session) forgetAcks() {
	for _, p := range s.peers {
		p.acked, p.claim, p.sentFrames = 0, position{}, cursor{}
	}
}

// shutOut returns a mismatch if this peer has met only peers that it cannot play
// with, and has left time for any others to connect.
func (s *Session) shutOut() error {
	var err error
	for _, p := range s.peers {
		switch {
		case !p.connected || p.status.leaving:
		case p.mismatch == nil || s.awake-p.changed < s.config.Timeout/2:
			return nil
		default:
			err = p.mismatch
		}
	}
	return err
}

// shouldFound reports whether nobody has a room, and this peer comes first of
// those who could found one. A transport connects its peers one by one, so any
// sign of others is a reason to wait for the rest.
func (s *Session) shouldFound() bool {
	return !slices.ContainsFunc(s.peers, func(p *peer) bool {
		switch {
		case s.awake < s.config.Timeout/2:
			return true
		case !s.alive(p):
			return s.awake-max(p.changed, p.heard) < s.config.patience()
		case s.hasBetterWorld(p):
			return false
		case p.status.spectator:
			return p.status.room != 0 && (!p.status.orphaned || s.awake-p.changed < s.config.patience())
		}
		return p.status.room != 0 || s.config.Blank && !p.status.blank || p.id.Name < s.self.Name
	})
}

func (s *Session) found() {
	r := room{id: s.self.Instance, seed: cmp.Or(s.config.Seed, s.self.Instance), blank: s.config.Blank}
	s.begin(newLedger(r, mark{position: position{chain: r.id}}))
	s.emit(Ready{})
	s.takeOver()
}

// shouldTakeOver reports whether an orphan should become the sealer.
func (s *Session) shouldTakeOver() bool {
	own := s.standing()
	for _, p := range s.peers {
		suspect := p.leads() && p.status.term == s.distrusted
		if s.alive(p) && p.status.room != 0 && !p.status.orphaned && !suspect && (s.ally(p) || p.status.standing().beats(own)) {
			return false // the room is well, and the fault is on this peer's link
		}
	}
	players, waited := s.ledger.roster(), s.awake-s.led
	switch {
	case !players.started():
		return true
	case !players.has(s.self):
		return own.size == 0 && waited > s.config.patience()
	case s.strength() == minority:
		waited -= s.config.patience()
	}
	return waited >= time.Duration(s.heirsAhead(players))*s.config.silence()
}

// heirsAhead counts the allies that come before this peer, going round the
// seats from the last sealer's.
func (s *Session) heirsAhead(players roster) int {
	last := slices.IndexFunc(players.seats, func(seat seat) bool { return seat.peer.Instance == s.term.sealer })
	ahead := 0
	for i := last + 1; ; i++ {
		id := players.seats[i%len(players.seats)].peer
		if id == s.self {
			return ahead
		}
		if s.ally(s.find(id)) {
			ahead++
		}
	}
}

func (s *Session) takeOver() {
	s.highestTerm = min(s.highestTerm+1, maxTick)
	s.enter(term{s.highestTerm, s.self.Instance})
	s.ledger.matched, s.synced = s.ledger.end(), true
	s.sealer = &sealer{clock: float64(s.ledger.end()), progress: map[transport.Peer]progress{}}
}
