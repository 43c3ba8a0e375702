package rollback

import (
	"time"

	"github.com/baton/baton/transport"
)

// Stats describes how a session is doing.
type Stats struct {
	// InputDelay is the ticks by which local input is now held back. In
	// Optimistic the delay is the round trip to the sealer instead.
	InputDelay int
	// Ahead is how many ticks this peer's clock leads the room's.
	Ahead float64
	// Rollbacks counts the corrections, and Resimulated the ticks that they undid.
	Rollbacks, Resimulated int
	// Links has an entry for each connected peer, player or not.
	Links []LinkStats
}

// LinkStats describes the link to one peer.
type LinkStats struct {
	Peer        string
	Path        transport.Path
	RTT, Jitter time.Duration
	// Loss is the recent share of packets that were not acked, from 0 to 1.
	Loss float64
	// BytesSent and BytesReceived are totals on the wire.
	BytesSent, BytesReceived uint64
}

// Stats returns the present figures.
func (s *Session) Stats() Stats {
	stats := s.stats
	stats.InputDelay, stats.Ahead = s.pace.delay, -s.pace.lag
	for _, p := range s.peers {
		if !p.gone() {
			l := p.link.Stats()
			stats.Links = append(stats.Links, LinkStats{
				Peer: p.id.Name, Path: s.net.Route(p.id).Path,
				RTT: l.RTT, Jitter: l.Jitter, Loss: l.Loss,
				BytesSent: l.BytesSent, BytesReceived: l.BytesReceived,
			})
		}
	}
	return stats
}

// Peers names the other peers that are connected, players or not.
func (s *Session) Peers() []string {
	var names []string
	for _, p := range s.peers {
		if !p.gone() {
			names = append(names, p.id.Name)
		}
	}
	return names
}
