package rollback

// finalise makes final the frames that every player holds.
func (s *Session) finalise() {
	l := s.ledger
	// Without this, a sealer that has no new frame could never check a full log.
	if leader := s.leader(); leader != nil && leader.status.matched == l.at(l.matched).position {
		s.synced = true
	}
	if !s.synced {
		return
	}
	for _, p := range s.peers {
		s.checkClaim(p)
	}
	players, held := l.at(l.matched).roster, l.matched
	for _, seat := range players.seats {
		if seat.peer != s.self {
			held = min(held, s.heldBy(s.find(seat.peer)))
		}
	}
	// A dropped player's word is needed until all the rest know it was dropped.
	// Before that, one of them might yet follow it as sealer.
	if held < players.since {
		return
	}
	for ; l.final < held; l.final++ {
		s.forgetOwnInputs(l.final)
	}
}

// heldBy returns how much of the log a player is known to hold. For one that
// this peer does not hear, the sealer's word is taken.
func (s *Session) heldBy(p *peer) int {
	held := 0
	if p != nil {
		held = p.acked
	}
	if leader := s.leader(); leader != nil && !s.alive(p) {
		held = max(held, min(leader.acked, leader.status.final))
	}
	return held
}

// checkClaim compares the log that p reports with this peer's.
func (s *Session) checkClaim(p *peer) {
	l, st := s.ledger, &p.status
	if !s.inRoom(p) || st.term != s.term || !st.synced {
		p.claim = position{}
		return
	}
	for _, claim := range [...]position{p.claim, st.matched} {
		switch {
		case claim.tick == 0 || claim.tick > l.matched || !l.covers(claim.tick):
		case l.holds(claim):
			p.acked = claim.tick
		case s.sealer == nil && l.roster().has(p.id):
			// One term has two logs, so its sealer has told two stories.
			if leader := s.leader(); leader != nil {
				s.accuse(leader, claim.tick-1)
			}
		}
	}
	if p.claim.tick <= l.matched || p.claim.tick > st.matched.tick {
		p.claim = st.matched
	}
}

// forgetOwnInputs drops this player's inputs up to those of a final tick.
func (s *Session) forgetOwnInputs(tick int) {
	before := s.ledger.at(tick).roster
	own := before.index(s.self)
	if e := s.ledger.entry(tick); own >= 0 && len(e.frame.Inputs) > 0 {
		// The roster after would not do: the frame may also unseat this player.
		d, _ := parseDraft(e.encoded, before) // it was checked on entry
		for _, in := range d.inputs {
			if in.seat == own {
				s.own.forget(min(in.seq+1, s.own.end()))
				s.ownUntil = tick + 1
			}
		}
	}
}

// forgetFrames drops the frames that neither this peer nor a follower needs.
func (s *Session) forgetFrames() {
	l := s.ledger
	keep := l.final - keptFrames
	for _, p := range s.peers {
		switch {
		case s.sealer == nil || !s.alive(p) || p.status.term != s.term:
		case s.follows(p):
			keep = min(keep, p.status.matched.tick)
		default:
			keep = l.origin.tick // its world is on the way
		}
	}
	l.forget(min(max(keep, l.final-maxKeptFrames), s.timeline.first))
}
