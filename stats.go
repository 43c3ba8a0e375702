package baton

import (
	"cmp"
	"slices"
	"time"

	"github.com/baton/baton/transport"
)

// Stats are a session's measurements.
type Stats struct {
	Tick     uint64
	TickTime time.Duration // what a tick takes, smoothed
	Load     float64       // the share of real time that ticks take
	Hub      bool          // this peer forwards for others, in a large room
	Owned    int           // objects simulated here
	Links    []LinkStats   // in order of name, to every peer
}

// LinkStats are the measurements of the link to one peer.
type LinkStats struct {
	Peer string
	Path transport.Path
	Via  string // the peer that relays, if one does
	// Linked says that the transport has a link to the peer. In a large room, most
	// are reached through a hub instead. Near says that it streams at the full rate.
	Linked, Near bool
	Hub          bool // the peer is Linked, and forwards for others

	RoundTrip, Jitter time.Duration
	Loss              float64 // the recent share of packets sent that were lost
	// BytesSent and BytesReceived are totals on the wire, headers and all.
	BytesSent, BytesReceived uint64
	// PacketsLost counts those sent that never arrived, and PacketsMissed those
	// of the peer's that never came.
	PacketsLost, PacketsMissed uint64
	// Rate is the bit/s that the budget, congestion and the upload limit allow at present.
	Rate int

	// Delay is how far behind the room clock the peer's objects are shown.
	Delay time.Duration
	// LatePackets counts its snapshots that came after their time to be shown.
	LatePackets int
	// Extrapolated is the share of frames that were shown past its newest snapshot.
	Extrapolated float64
	// Correction and MaxCorrection are the mean and the largest revision of a
	// shown path, in metres.
	Correction, MaxCorrection float64
}

// Stats returns the measurements so far.
func (s *Session) Stats() Stats {
	stats := Stats{Tick: s.clock.Tick(), Hub: s.roster.Forwards, Owned: s.world.CountOwnedBy(s.roster.Self)}
	stats.TickTime, stats.Load = s.hosts.Load()
	for _, p := range s.roster.Members() {
		route, sent, shown := s.backbone.Route(p), p.Link.Stats(), s.display.Playout(p).Stats(s.clock.Frame())
		stats.Links = append(stats.Links, LinkStats{
			Peer: p.Name, Path: route.Path, Via: route.Via, Linked: p.Linked, Near: !p.Far, Hub: p.Linked && p.Status.Hub,
			RoundTrip: sent.RTT, Jitter: sent.Jitter, Loss: sent.Loss,
			BytesSent: sent.BytesSent, BytesReceived: sent.BytesReceived, PacketsLost: sent.PacketsLost, PacketsMissed: sent.PacketsMissed, Rate: sent.Rate,
			Delay: shown.Delay, LatePackets: shown.Late, Extrapolated: shown.Extrapolated,
			Correction: shown.Correction, MaxCorrection: shown.MaxCorrection,
		})
	}
	slices.SortFunc(stats.Links, func(a, b LinkStats) int { return cmp.Compare(a.Peer, b.Peer) })
	return stats
}
