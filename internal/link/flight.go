package link

import (
	"iter"
	"time"
)

const (
	// keepBehind packets before the newest acked are kept, so that an ack
	// that was overtaken still gives a round trip.
	keepBehind = 8
	// lossMemory is the number of packets over which Stats.Loss is smoothed.
	lossMemory = 64
)

// Outcome is what became of a packet.
type Outcome struct {
	Seq uint64
	// Acked is false if the packet was declined or given up as lost. One that
	// was given up may yet have arrived.
	Acked bool
}

// sent is the record of a packet.
type sent struct {
	at        time.Duration
	reported  uint64 // the peer's packet up to which its ack was complete
	carried   [maxSegments]span
	lanes     [maxSegments]Lane
	size      int32 // on the wire
	resolved  bool  // its outcome is known
	delivered bool
}

// flight holds the records of the packets from oldest up to next.
type flight struct {
	ring         []sent
	first        uint64 // the first packet since the link last reset
	oldest, next uint64
	unresolved   uint64 // the oldest packet with no outcome
	uncounted    uint64 // the oldest packet that congestion has not been told of
	newestAcked  uint64
	outcomes     []Outcome
}

func newFlight(first uint64) flight {
	return flight{first: first, oldest: first, next: first, unresolved: first, uncounted: first}
}

func (f *flight) at(seq uint64) *sent { return &f.ring[seq&uint64(len(f.ring)-1)] }

func (f *flight) push(record sent) {
	if int(f.next-f.oldest) == len(f.ring) {
		full := *f
		f.ring = make([]sent, max(16, 2*len(f.ring)))
		for seq := f.oldest; seq < f.next; seq++ {
			*f.at(seq) = *full.at(seq)
		}
	}
	*f.at(f.next) = record
	f.next++
}

// reopen notes that the peer's packet seq came after acks that left it out.
func (f *flight) reopen(seq uint64) {
	for ours := f.oldest; ours < f.next; ours++ {
		f.at(ours).reported = min(f.at(ours).reported, seq-1)
	}
}

// Outcomes yields, once each, the fate of every packet that has become known.
// Packets that were in flight at a reset have none.
func (l *Link) Outcomes(now time.Time) iter.Seq[Outcome] {
	return func(yield func(Outcome) bool) { l.drainOutcomes(now, yield) }
}

func (l *Link) drainOutcomes(now time.Time, yield func(Outcome) bool) {
	l.advance(now)
	f, taken := &l.flight, 0
	for more := true; more && taken < len(f.outcomes); taken++ {
		more = yield(f.outcomes[taken])
	}
	f.outcomes = append(f.outcomes[:0], f.outcomes[taken:]...)
}

// applyAck settles the packets that an ack reports, and returns its round trip.
func (l *Link) applyAck(a *ack, arrived time.Duration) (rtt time.Duration, ok bool) {
	f := &l.flight
	behind := uint64(uint16(f.next-1) - a.newest)
	if behind >= f.next-f.oldest {
		return 0, false
	}
	newest := f.next - 1 - behind
	for i := min(uint64(8*a.size), newest-f.oldest+1); i > 0; i-- {
		if a.seen.has(i - 1) {
			l.deliver(newest-(i-1), !a.declined.has(i-1))
		}
	}
	sentAt := f.at(newest).at
	rtt = max(arrived-sentAt-a.hold, 0)
	l.roundTrip.add(rtt)
	if newest > f.newestAcked {
		f.newestAcked, l.lastAck, l.lastSeen = newest, l.start.Add(arrived), l.start.Add(sentAt)
	}

	// The ack speaks for what we had sent by this time. A packet that was
	// overtaken gets a little longer; one that may be in a queue, a lot.
	horizon := sentAt + a.hold - l.roundTrip.reordering()
	l.giveUp(newest, horizon)
	l.giveUp(f.next, horizon-l.roundTrip.smoothed-ackDelay)

	for ; f.uncounted < min(f.unresolved, f.newestAcked+1); f.uncounted++ {
		l.congestion.count(f.at(f.uncounted))
	}
	l.congestion.observe(arrived, sentAt, rtt, l.roundTrip.jitter, l.budget.limit)
	if f.uncounted > f.oldest+keepBehind {
		f.oldest = f.uncounted - keepBehind
	}
	return rtt, true
}

// deliver handles a packet's arrival, even if it had been given up.
func (l *Link) deliver(seq uint64, accepted bool) {
	record := l.flight.at(seq)
	if record.delivered {
		return
	}
	record.delivered = true
	l.window.settled = max(l.window.settled, record.reported)
	l.congestion.delivered += float64(record.size)
	for i, s := range record.carried {
		l.out[record.lanes[i]].acknowledge(s)
	}
	if !record.resolved {
		l.stats.Loss -= l.stats.Loss / lossMemory
		l.resolve(seq, accepted)
	}
}

// giveUp declares lost the packets below end that were sent before a time.
func (l *Link) giveUp(end uint64, before time.Duration) {
	for f := &l.flight; f.unresolved < end && f.at(f.unresolved).at < before; {
		l.lose(f.unresolved)
	}
}

func (l *Link) lose(seq uint64) {
	record := l.flight.at(seq)
	for i, s := range record.carried {
		l.out[record.lanes[i]].lose(s)
	}
	l.stats.PacketsLost++
	l.stats.Loss += (1 - l.stats.Loss) / lossMemory
	l.resolve(seq, false)
}

func (l *Link) resolve(seq uint64, acked bool) {
	f := &l.flight
	f.at(seq).resolved = true
	if len(f.outcomes) < maxInFlight {
		f.outcomes = append(f.outcomes, Outcome{seq, acked})
	}
	for f.unresolved < f.next && f.at(f.unresolved).resolved {
		f.unresolved++
	}
}

// remember records the next packet, at the cost of the oldest if need be.
func (l *Link) remember(record sent) {
	f := &l.flight
	if f.next-f.oldest == maxInFlight {
		if f.unresolved == f.oldest {
			l.lose(f.oldest)
		}
		f.oldest++
		f.uncounted = max(f.uncounted, f.oldest)
	}
	f.push(record)
}

// roundTrip smooths the samples of the round trip.
type roundTrip struct {
	sampled                  bool
	latest, smoothed, jitter time.Duration
}

func (r *roundTrip) add(sample time.Duration) {
	if !r.sampled {
		*r = roundTrip{sampled: true, latest: sample, smoothed: sample, jitter: sample / 8}
		return
	}
	r.smoothed += (sample - r.smoothed) / 8
	r.jitter += ((sample - r.latest).Abs() - r.jitter) / 16
	r.latest = sample
}

// reordering is how much later than its successor a packet may well arrive.
func (r *roundTrip) reordering() time.Duration { return 4*r.jitter + 10*time.Millisecond }
