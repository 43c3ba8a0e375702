package baton

import (
	"slices"
	"time"

	"github.com/baton/baton/internal/link"
)

const (
	// leaveWithin is the longest that a departure waits for acks.
	leaveWithin = time.Second
	// goodbyes is how many copies of the last packet are sent, since none can be repeated.
	goodbyes = 3
)

// Leave starts to hand over what this peer owns. Go on calling Update until
// [Session.Departed], and then Close: that way its last messages and states
// arrive even on a lossy link.
func (s *Session) Leave() {
	h := &s.hosting
	if h.leaving || s.closed {
		return
	}
	h.leaving, h.leftAt, h.urgent = true, s.uptime, true
	for o := range s.world.all {
		if o.mine && o.body.Transient && !o.loose() {
			s.despawn(o)
		}
	}
	if s.ready {
		s.tend()
	}
}

// Departed reports whether the others have all that Leave had for them, or a
// second has passed.
func (s *Session) Departed() bool {
	if !s.hosting.leaving {
		return s.closed
	}
	waiting := func(p *peer) bool {
		return s.hears(p) && (len(p.claims)+len(p.records)+len(p.obituaries)+p.link.Backlog(link.Urgent)+p.link.Backlog(link.Bulk) > 0)
	}
	return s.closed || s.uptime-s.hosting.leftAt >= leaveWithin || !slices.ContainsFunc(s.roster.members, waiting)
}

// Close leaves the room and closes the transport. The hosts carry on at once
// with whatever [Session.Leave] has not handed over.
func (s *Session) Close() error {
	if s.closed {
		return nil
	}
	s.Leave()
	s.send(false)
	s.closed = true
	for _, p := range s.roster.members {
		for range goodbyes {
			room, _ := p.link.Room(s.now)
			s.sendPacket(p, max(room, link.MinRoom), nil, nil)
		}
	}
	return s.net.Close()
}
