package send

import (
	"math"

	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/presence"
)

// The states that a hub relays to its clients grow with the crowd, and not with its
// own play. So they get what all else leaves of its upload, the most needed first.
// If the least ration is still too much, the hub lets its farthest near peers go.

const (
	// hubUpload is the bit/s that a hub aims to stay under, unless the game gives it a limit.
	hubUpload = 920_000
	// limitShare of such a limit is the aim, since sharing it among links leaves some unused.
	limitShare = 0.8
	// A client's ration is within these bytes a beat. The most carries about 300 moving objects.
	leastRation, mostRation = 600, 4 << 10
	// Each nearCost bytes that the least ration is too much cost a near peer, up to maxShed.
	nearCost, maxShed = 100, 8
	// rationGain is the part of an error that one beat corrects. The measure of upload lags by two.
	rationGain = 0.4
)

// ration is the bytes of states that each client gets in a beat.
type ration struct {
	bytes    int // under leastRation, by the cost of the near peers that are let go
	adjustAt clock.Uptime
}

func (s *Sender) adjustRation() {
	if s.clock.Before(s.ration.adjustAt) {
		return
	}
	s.ration.adjustAt = s.clock.In(presence.Beat)
	if !s.roster.Forwards {
		s.ration.bytes = mostRation
		s.backbone.Shed(0)
		return
	}
	spare, clients := float64(hubUpload), 0
	if s.limit != 0 {
		spare = limitShare * float64(s.limit)
	}
	for _, p := range s.roster.Members() {
		spare -= float64(p.Link.Stats().Usage)
		if p.Tie == presence.Client {
			clients++
		}
	}
	change := rationGain * spare / 8 * presence.Beat.Seconds() / float64(max(clients, 1))
	s.ration.bytes = min(max(s.ration.bytes+int(change), leastRation-maxShed*nearCost), mostRation)
	s.backbone.Shed(max(leastRation-s.ration.bytes, 0) / nearCost)
}

// allowance returns the bytes of states that a peer may yet get in this beat.
func (s *Sender) allowance(p *presence.Peer) int {
	if p.Tie != presence.Client || !p.BeatDue {
		return math.MaxInt
	}
	return max(max(s.ration.bytes, leastRation)-p.BeatBytes, 0)
}
