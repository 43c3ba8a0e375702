package server

import "time"

// answers reports whether the peer in a seat shows in time that it is alive.
func (h *hub) answers(s *seat) bool {
	h.mu.Lock()
	ended := h.probe(s)
	h.mu.Unlock()

	select {
	case <-ended:
	case <-time.After(probeTimeout):
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.seated(s)
}

// probe pings a seat's peer, wherever it is connected. The channel is closed
// when it has answered or gone.
func (h *hub) probe(s *seat) <-chan struct{} {
	if s.probed == nil {
		s.probed = make(chan struct{})
		if s.conn != nil {
			s.probeID = s.conn.ping()
		}
	}
	ended := s.probed
	if !h.seated(s) {
		s.endProbe()
	} else if s.conn == nil {
		h.publish(s.node.id, note{Kind: noteProbe, Seat: s.ticket})
	}
	return ended
}

// pong ends a probe, unless it answers an earlier ping: the peer may have
// crashed with that answer on its way.
func (h *hub) pong(s *seat, id uint32) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if s.probed != nil && id >= s.probeID {
		s.endProbe()
		h.publish(everyNode, note{Kind: noteAlive, Seat: s.ticket})
	}
}

func (s *seat) endProbe() {
	if s.probed != nil {
		close(s.probed)
		s.probed = nil
	}
}
