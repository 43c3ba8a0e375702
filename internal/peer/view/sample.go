package view

import (
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/protocol"
)

// sample is one point of each chart.
type sample struct {
	// Bandwidth is the bit/s sent to all other peers.
	Bandwidth float64 `json:"bandwidth"`
	// RoundTrip and Buffer are means over the links, in seconds.
	RoundTrip float64 `json:"roundTrip"`
	Buffer    float64 `json:"buffer"`
	// Error is a probe's, in metres.
	Error    float64 `json:"error"`
	TickTime float64 `json:"tickTime"`
}

// meter turns a room's totals into samples.
type meter struct {
	at   time.Time
	sent map[string]uint64
}

func (m *meter) due(now time.Time) bool { return now.Sub(m.at) >= samplePeriod }

func (m *meter) read(stats protocol.Stats, tick float64, now time.Time) *sample {
	s, sent := &sample{TickTime: stats.TickTime}, make(map[string]uint64)
	for _, link := range stats.Links {
		s.RoundTrip += link.RoundTrip / float64(len(stats.Links))
		s.Buffer += link.Delay / float64(len(stats.Links))
		sent[link.Peer] = link.BytesSent
		if before, ok := m.sent[link.Peer]; ok && before <= link.BytesSent {
			s.Bandwidth += float64(link.BytesSent-before) * 8 / now.Sub(m.at).Seconds()
		}
	}
	// The input modes buffer this peer's own inputs instead.
	s.Buffer += stats.Extra["input_delay_ticks"] * tick
	m.at, m.sent = now, sent
	return s
}

// probe measures how wrong a peer's guesses are. It notes where the logic has
// other peers' objects at one moment, and waits until the screen, which has the
// owners' word by then, shows that moment.
type probe struct {
	at      time.Duration
	guesses map[string]geom.Motion
	names   []string // of the guesses that are still open
	scratch protocol.State
	sum     float64
	count   int
	mean    float64
}

// renew returns the latest mean error, and starts the next measurement unless
// one is still running.
func (p *probe) renew(state *protocol.State, self string) float64 {
	if len(p.names) > 0 {
		return p.mean
	}
	mean := p.sum / float64(max(p.count, 1))
	*p = probe{at: state.Time, guesses: make(map[string]geom.Motion), scratch: p.scratch, mean: mean}
	var candidates []*protocol.Object
	for i := range state.Objects {
		if o := &state.Objects[i]; o.Owner != self && !o.Asleep && !o.Stale {
			candidates = append(candidates, o)
		}
	}
	for i := 0; i < len(candidates); i += (len(candidates) + maxProbed - 1) / maxProbed {
		if o := candidates[i]; o.ShownTime >= state.Time {
			p.settle(o, o.Motion)
		} else {
			p.guesses[o.Name], p.names = o.Motion, append(p.names, o.Name)
		}
	}
	return mean
}

// follow is called after every tick.
func (p *probe) follow(room protocol.Room, now time.Duration) {
	if now < p.at || now > p.at+probeTimeout {
		p.names = nil
	}
	if len(p.names) == 0 {
		return
	}
	room.State(&p.scratch, p.names, time.Now())
	p.names = p.names[:0]
	for i := range p.scratch.Objects {
		if o := &p.scratch.Objects[i]; o.ShownTime >= p.at {
			p.settle(o, p.guesses[o.Name])
		} else {
			p.names = append(p.names, o.Name)
		}
	}
}

func (p *probe) settle(o *protocol.Object, guess geom.Motion) {
	p.sum += o.Shown.Pos.Dist(guess.Advance((o.ShownTime - p.at).Seconds()).Pos)
	p.count++
}
