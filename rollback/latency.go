package rollback

import (
	"slices"
	"time"
)

// latency holds a link's latest round trips. The link's own averages will not do
// for pacing alone: a peer that wakes answers packets that are seconds old, and
// a few such samples would hold everyone's input back long afterwards.
type latency struct {
	samples [16]time.Duration
	count   int
	// median and spread, the range of the middle half, ignore those few.
	median, spread time.Duration
}

// add ignores a sample beyond limit, at which the peer would have been dropped.
func (l *latency) add(sample, limit time.Duration) {
	if sample > limit {
		return
	}
	l.samples[l.count%len(l.samples)] = sample
	l.count++
	all := l.samples
	sorted := all[:min(l.count, len(all))]
	slices.Sort(sorted)
	n := len(sorted)
	l.median, l.spread = sorted[n/2], sorted[3*n/4]-sorted[n/4]
}

// roundTrip and jitter take the link's steadier figures unless they are higher.
func (p *peer) roundTrip() time.Duration { return min(p.link.Stats().RTT, p.latency.median) }
func (p *peer) jitter() time.Duration    { return min(p.link.Stats().Jitter, p.latency.spread) }
