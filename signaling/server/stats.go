package server

import (
	"maps"
	"sync"
	"sync/atomic"

	"github.com/baton/baton/signaling"
)

// Stats is a server's state, and its totals since it started.
type Stats struct {
	// Peers are connected to this server. Rooms and Servers count the cluster's.
	Peers, Rooms, Servers int
	// Joins counts admissions and Signals the payloads that peers sent.
	Joins, Signals uint64
	// Silent and Slow count the peers cut off for not answering and not reading.
	Silent, Slow uint64
	// Refusals counts connections denied or ended, by cause.
	Refusals map[signaling.Code]uint64
}

// Stats returns the present figures.
func (s *Server) Stats() Stats {
	c := &s.counters
	stats := Stats{Joins: c.joins.Load(), Signals: c.signals.Load(), Silent: c.silent.Load(), Slow: c.slow.Load()}
	stats.Peers, stats.Rooms, stats.Servers = s.hub.size()
	c.mu.Lock()
	defer c.mu.Unlock()
	stats.Refusals = maps.Clone(c.refusals)
	return stats
}

type counters struct {
	joins, signals, silent, slow atomic.Uint64

	mu       sync.Mutex
	refusals map[signaling.Code]uint64
}

func (c *counters) refuse(code signaling.Code) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.refusals == nil {
		c.refusals = map[signaling.Code]uint64{}
	}
	c.refusals[code]++
}
