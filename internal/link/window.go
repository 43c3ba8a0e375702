package link

import "time"

// bitmap has a bit for each packet of the ack window.
type bitmap [ackWindow / 8]byte

func (b *bitmap) has(i uint64) bool { return b[i%ackWindow/8]>>(i%8)&1 != 0 }
func (b *bitmap) set(i uint64)      { b[i%ackWindow/8] |= 1 << (i % 8) }
func (b *bitmap) clear(i uint64)    { b[i%ackWindow/8] &^= 1 << (i % 8) }

// window remembers which of the peer's packets have arrived.
type window struct {
	newest         uint64
	arrived        time.Duration // when the newest did
	seen, declined bitmap        // by sequence number
	// settled is the packet up to which the peer is known to have our report,
	// so that acks need not reach back further.
	settled uint64

	unreported  int           // packets with content since our last packet
	hurried     bool          // one of them had new reliable data
	hurriedFrom time.Duration // when the first of those arrived
}

// expand returns the sequence number nearest to the newest with these low bits.
// One before the first packet comes out as zero, which is never fresh.
func (w *window) expand(low uint16) uint64 {
	return uint64(max(int64(w.newest)+int64(int16(low-uint16(w.newest))), 0))
}

func (w *window) covers(seq uint64) bool { return seq <= w.newest && w.newest-seq < ackWindow }

func (w *window) isFresh(seq uint64) bool {
	return seq > w.newest || w.covers(seq) && !w.seen.has(seq)
}

func (w *window) record(seq uint64, arrived time.Duration) {
	if seq > w.newest {
		for i := range min(seq-w.newest, ackWindow) {
			w.seen.clear(seq - i)
			w.declined.clear(seq - i)
		}
		w.newest, w.arrived = seq, arrived
	}
	w.seen.set(seq)
	w.settled = min(w.settled, seq-1)
}

func (w *window) hurry(arrived time.Duration) {
	if !w.hurried {
		w.hurried, w.hurriedFrom = true, arrived
	}
}

func (w *window) isAckDue(now time.Duration) bool {
	return w.unreported >= ackEvery || w.hurried && now-w.hurriedFrom >= ackDelay
}

// report fills in an ack, unless nothing has arrived lately.
func (w *window) report(a *ack, now time.Duration) bool {
	if w.newest == 0 || now-w.arrived > maxHold {
		return false
	}
	a.newest, a.hold = uint16(w.newest), max(now-w.arrived, 0)
	count := min(w.newest-w.settled, ackWindow)
	a.size = int(count+7) / 8
	for i := range count {
		if w.seen.has(w.newest - i) {
			a.seen.set(i)
		}
		if w.declined.has(w.newest - i) {
			a.declined.set(i)
		}
	}
	return true
}
