package rollback

import (
	"maps"
	"slices"
	"time"

	"github.com/baton/baton/transport"
)

// sealer is the state of the peer that writes the log.
type sealer struct {
	// clock is the room's tick in Optimistic. It does not wait even for the
	// sealer's own simulation.
	clock    float64
	progress map[transport.Peer]progress
}

// progress is when a player last did its part, and how far it had got.
type progress struct {
	at      time.Duration
	matched int
	inputs  uint64
}

// seal writes the frames that are due, with any change of players in the last.
// Putting a departure there, and not after the player's last input, confirms
// what the others predicted while they waited.
func (s *Session) seal(elapsedTicks float64) {
	l := s.ledger
	left, joined := s.overdue(), s.applicants()
	end := s.sealable(left, elapsedTicks)
	if len(left) > 0 || len(joined) > 0 && len(l.roster().seats) == 0 {
		end = max(end, l.end()+1)
	}
	for tick := l.end(); tick < end; tick++ {
		d := s.gather(l.roster(), tick)
		if tick == end-1 {
			d.left, d.joined = left, joined
		}
		l.extend(d, d.append(nil))
	}
}

// sealable returns the first tick that cannot be sealed yet.
func (s *Session) sealable(left []int, elapsedTicks float64) int {
	l := s.ledger
	players, limit := l.roster(), min(l.final+maxUnfinal, maxTick-1)
	switch {
	case len(players.seats) == len(left):
		return l.end()
	case s.config.Mode == Optimistic:
		s.sealer.clock = min(max(s.sealer.clock+elapsedTicks, float64(l.end())), float64(limit))
		return int(s.sealer.clock)
	}
	return min(limit, s.promised(players, left))
}

// promised returns the first tick for which some player's input may be missing,
// leaving out the seats in except.
func (s *Session) promised(players roster, except []int) int {
	end := maxTick
	for i, seat := range players.seats {
		if slices.Contains(except, i) {
			continue
		}
		in := s.streamOf(seat.peer)
		if in == nil {
			return 0
		}
		end = min(end, in.promised)
	}
	return end
}

// gather drafts a frame from the inputs at hand. The sealer and those who
// predict it both use this, so with the same inputs they agree.
func (s *Session) gather(players roster, tick int) draft {
	var d draft
	size := 0
	for i, seat := range players.seats {
		from := s.streamOf(seat.peer)
		if from == nil {
			continue
		}
		// Equal shares keep one player from crowding out the next.
		share := len(d.inputs) + maxFrameInputs/len(players.seats)
		for seq := max(seat.next, from.first); len(d.inputs) < share; seq++ {
			in, ok := from.get(seq)
			if !ok || in.tick > tick || size+len(in.data) > maxFrameBytes {
				break
			}
			size += len(in.data)
			d.inputs = append(d.inputs, placedInput{i, seq, in.data})
		}
	}
	return d
}

// follows reports whether p takes this sealer's frames and can use the next.
func (s *Session) follows(p *peer) bool {
	return s.inRoom(p) && p.status.term == s.term && s.ledger.holds(p.status.matched)
}

// overdue returns the seats to drop.
func (s *Session) overdue() []int {
	l := s.ledger
	players := l.roster()
	maps.DeleteFunc(s.sealer.progress, func(id transport.Peer, _ progress) bool { return !players.has(id) })
	timeout := s.config.Timeout
	quorate := s.strength() == majority
	if !quorate {
		timeout = s.config.patience()
	}
	var seats []int
	for i, seat := range players.seats {
		if seat.peer == s.self {
			continue
		}
		p := s.find(seat.peer)
		last, known := s.sealer.progress[seat.peer]
		if !known {
			last = progress{at: s.awake, matched: l.final}
		}
		if s.doesItsPart(p, last) {
			last = progress{s.awake, p.status.matched.tick, p.inputs.end()}
		}
		s.sealer.progress[seat.peer] = last
		gone := p != nil && (s.lost(p) || quorate && p.gone())
		if gone || s.awake-last.at > timeout || quorate && l.end()-last.matched >= maxUnfinal {
			seats = append(seats, i)
		}
	}
	return seats
}

// doesItsPart reports whether a player is taking frames, or has them all and is
// not the one that the room waits for.
func (s *Session) doesItsPart(p *peer, last progress) bool {
	if !s.follows(p) || p.status.orphaned {
		return false
	}
	l, matched := s.ledger, p.status.matched.tick
	// Until the log is final, a player may be out of history through no fault of its own.
	owesInput := s.config.Mode != Optimistic && p.inputs.promised <= l.end() && l.final == l.end()
	return matched > last.matched || matched == l.end() && (!owesInput || p.inputs.end() > last.inputs)
}

// applying reports whether this peer is ready for a seat. Its last one, if any,
// must be gone for good, so that it knows which of its inputs were taken.
func (s *Session) applying() bool {
	l := s.ledger
	return !s.config.Spectator && !l.roster().has(s.self) && !l.at(l.final).roster.has(s.self) &&
		l.end()-s.Tick() <= clockSlack+s.pace.delay && !s.pace.catchingUp
}

// applicants returns the seats to add.
func (s *Session) applicants() []seat {
	l := s.ledger
	players := l.roster()
	var added roster
	admit := func(id transport.Peer, next uint64) {
		if !players.hasName(id.Name) && !added.hasName(id.Name) && len(players.seats)+len(added.seats) < MaxPlayers {
			added.seats = append(added.seats, seat{id, next})
		}
	}
	if s.applying() {
		admit(s.self, s.own.first)
	}
	for _, p := range s.peers {
		// An application from before the last change may be one already granted.
		if st := &p.status; st.applying && s.follows(p) && st.final >= players.since &&
			float64(l.end()-st.matched.tick) <= s.config.ticks(s.config.Timeout/2) {
			admit(p.id, st.first)
		}
	}
	if !players.started() && len(added.seats) < s.config.Players {
		return nil
	}
	return added.seats
}

// serve sends a follower the frames that it lacks, or a world if they would not help.
func (s *Session) serve(p *peer) {
	switch {
	case s.follows(p):
		s.queueFrames(p)
	case s.alive(p) && p.status.term == s.term:
		s.sendWorld(p, p.status.matched.append([]byte{msgWelcome}))
	}
}
