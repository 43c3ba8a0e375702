package rollback

// forecast yields the best frame known for each tick in turn: the log's, and
// after its end what the sealer will write if no other input comes.
type forecast struct {
	s       *Session
	tick    int
	players roster
}

func (s *Session) forecastFrom(tick int) forecast {
	return forecast{s, tick, s.ledger.roster()}
}

func (f *forecast) next() Frame {
	l, tick := f.s.ledger, f.tick
	f.tick++
	if tick < l.end() {
		return l.entry(tick).frame
	}
	var frame Frame
	frame, f.players = f.s.gather(f.players, tick).apply(f.players, tick, l.room.seed)
	return frame
}

// simulate corrects the ticks that ran on a wrong frame, runs those that are
// due, and confirms those that are final.
func (s *Session) simulate() {
	t := &s.timeline
	target := s.due()
	s.applyRepair()

	frames := s.forecastFrom(t.confirmed)
	for frames.tick < min(t.present(), target) {
		ahead := frames
		if frame := ahead.next(); !frame.equal(t.step(frame.Tick).frame) {
			break
		}
		frames = ahead
	}
	if undone := t.present() - frames.tick; undone > 0 {
		s.stats.Rollbacks++
		s.stats.Resimulated += undone
		if err := t.rewind(frames.tick); err != nil {
			s.emit(Fault{err})
		}
	}
	for t.present() < target {
		t.advance(frames.next())
	}

	for t.confirmed < min(s.ledger.final, t.present()) {
		final := t.confirm()
		s.events = appendFinal(s.events, final)
		s.noteHash(final)
		s.record(final)
	}
}
