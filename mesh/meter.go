package mesh

import "sync/atomic"

// meter splits the bytes on the wire to one peer into those that datagrams paid
// for, at their length plus Overhead, and the rest, which is Upkeep. The rest is
// measured, not estimated, so retransmissions and extra acks are in it too.
type meter struct {
	wire    atomic.Uint64
	settled uint64
	credit  int64
	upkeep  uint64
}

func (t *meter) prepay(bytes int) { t.credit += int64(bytes) }

// settle accounts for what has reached the sockets. Bytes to a peer that is not
// a member are not charged, lest it start with a debt.
func (t *meter) settle(member bool) {
	wire := t.wire.Load()
	t.credit -= int64(wire - t.settled)
	t.settled = wire
	if t.credit < 0 && member {
		t.upkeep += uint64(-t.credit)
	}
	t.credit = min(max(t.credit, 0), maxCredit)
}
