package link

import "time"

// Packet is what a datagram brought.
type Packet struct {
	// Reset says that the peer has made a new Link, and that this one has
	// started afresh to match: its queues are empty (see Abandoned) and nothing
	// is in flight. The caller must forget what it believed the peer to know
	// before it uses Payload. A Packet may be a Reset and nothing else.
	Reset bool
	Seq   uint64
	// Payload aliases the datagram, and may be empty.
	Payload []byte
	Arrived time.Time
	// RTT is a round trip that ended with this packet, less the time that the
	// peer held it. It is set only if HasRTT is.
	RTT    time.Duration
	HasRTT bool
}

// Receive takes a datagram that has waited since its arrival. Packets are
// delivered as they come, at most once each. One that gets an error is not
// acked: ErrStale, ErrMalformed, ErrQueueFull or a *MismatchError.
func (l *Link) Receive(now time.Time, datagram []byte, waited time.Duration) (Packet, error) {
	l.stats.BytesReceived += uint64(len(datagram) + l.budget.overhead)
	var p packet
	if err := p.parse(datagram, l.protocol); err != nil {
		return Packet{}, err
	}
	arrived := now.Add(-waited)
	reset := p.long && l.meet(p.generation)
	result, err := l.accept(&p, arrived)
	if err != nil && reset {
		return Packet{Reset: true, Arrived: arrived}, nil
	}
	result.Reset = reset
	return result, err
}

// Decline has a packet's sender told that its payload was not used. It must
// come before the next Pack. The packet's messages and acks still count, and
// it is not taken for a loss.
func (l *Link) Decline(seq uint64) {
	if l.window.covers(seq) && l.window.seen.has(seq) {
		l.window.declined.set(seq)
	}
}

// meet follows the peer to a newer generation, and says whether that reset the
// link. A reset leaves our own generation alone, so it never causes another.
func (l *Link) meet(generation uint64) (reset bool) {
	if generation <= l.peerGeneration {
		return false
	}
	if reset = l.peerGeneration != 0; reset {
		l.abandoned = l.Unacked()
		l.flight, l.window, l.peerFirst = newFlight(l.flight.next), window{}, 0
		for lane := range l.out {
			l.out[lane].reset()
		}
		l.lastSent = min(l.lastSent, l.budget.refilled-heartbeat) // answer at once
	}
	l.peerGeneration = generation
	return reset
}

// place gives a packet its whole sequence number, and says whether it is for
// this pair of generations and not seen before.
func (l *Link) place(p *packet) bool {
	switch {
	case !p.long:
		if l.window.newest == 0 || p.tag != tag(l.peerGeneration, l.generation) {
			return false
		}
		p.seq = l.window.expand(uint16(p.seq))
	case p.generation != l.peerGeneration, p.peerGeneration != 0 && p.peerGeneration != l.generation:
		return false
	case p.first > l.peerFirst:
		l.peerFirst = p.first
		for lane, base := range p.bases {
			l.in[lane].skipTo(base)
		}
	}
	return p.seq >= l.peerFirst && l.window.isFresh(p.seq)
}

func (l *Link) accept(p *packet, arrived time.Time) (Packet, error) {
	if !l.place(p) {
		return Packet{}, ErrStale
	}
	at := arrived.Sub(l.start)
	if err := l.storeSegments(p.segments[:p.count], at); err != nil {
		return Packet{}, err
	}
	l.countMissed(p.seq)
	l.window.record(p.seq, at)
	l.window.settled = max(l.window.settled, l.peerFirst-1)
	if p.seq < l.window.newest {
		l.flight.reopen(p.seq)
	}
	if p.count > 0 || len(p.payload) > 0 {
		l.window.unreported++
	}
	l.stats.PacketsReceived++
	if arrived.After(l.lastHeard) {
		l.lastHeard = arrived
	}
	result := Packet{Seq: p.seq, Payload: p.payload, Arrived: arrived}
	if p.hasAck {
		result.RTT, result.HasRTT = l.applyAck(&p.ack, at)
	}
	return result, nil
}

func (l *Link) countMissed(seq uint64) {
	s := &l.stats
	if newest := l.window.newest; seq < newest {
		s.PacketsMissed -= min(s.PacketsMissed, 1)
		s.LossIn = max(s.LossIn-1.0/lossMemory, 0)
	} else if newest != 0 {
		gap := seq - newest - 1
		s.PacketsMissed += gap
		s.LossIn += (1 - s.LossIn) * float64(min(gap, lossMemory)) / lossMemory
		s.LossIn -= s.LossIn / lossMemory
	}
}

func (l *Link) storeSegments(segments []segment, arrived time.Duration) error {
	for _, s := range segments {
		in := &l.in[s.lane]
		if !in.isNew(s) {
			if l.quiet {
				l.window.hurry(arrived) // the first ack may be lost, and no heartbeat will repeat it
			}
			continue
		}
		if err := in.store(s); err != nil {
			return err
		}
		l.window.hurry(arrived)
	}
	return nil
}
