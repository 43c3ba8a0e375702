package rollback

import (
	"errors"
	"slices"

	"github.com/baton/baton/internal/link"
)

// Leave stops taking inputs and messages. Go on calling Update until
// [Session.Departed], and then Close: that way the last ones are not lost.
func (s *Session) Leave() {
	if !s.leaving {
		s.leaving, s.leftAt = true, s.awake
	}
}

// Departed reports whether this peer's inputs have been confirmed and its
// messages have arrived, or Config.Timeout has passed since Leave.
func (s *Session) Departed() bool {
	if s.closed || s.err != nil || !s.leaving || s.awake-s.leftAt >= s.config.Timeout {
		return s.leaving
	}
	unconfirmed := s.ledger != nil && s.ledger.roster().started() &&
		(len(s.own.inputs) > 0 || s.timeline.confirmed < s.ownUntil)
	return !unconfirmed && !slices.ContainsFunc(s.peers, func(p *peer) bool {
		return s.alive(p) && p.link.Backlog(link.Bulk) > 0
	})
}

// Close tells the others that this peer is gone, completes the recording and
// closes the transport. It also fails if the recording had stopped early.
func (s *Session) Close() error {
	if s.closed {
		return nil
	}
	s.leaving, s.closed = true, true
	s.sayGoodbye()
	err := s.recordErr
	if s.recorder != nil {
		err = s.recorder.close()
	}
	return errors.Join(err, s.net.Close())
}

// sayGoodbye spares the others their timeout, unless every copy is lost.
func (s *Session) sayGoodbye() {
	const copies = 3
	st := s.status()
	for _, p := range s.peers {
		if p.connected {
			s.queueInputs(p)
			for range copies {
				s.net.Send(p.id, p.link.Pack(s.now, s.statusFor(p, st)))
			}
		}
	}
}
