package rollback

import "time"

// timedInput is an input and the earliest tick that it may be placed in.
type timedInput struct {
	tick int
	data []byte
}

// stream holds one player's inputs that are not yet final, numbered from first.
type stream struct {
	first  uint64
	inputs []timedInput
	bytes  int
	// promised is a tick before which the player has no inputs but those here.
	promised int
}

func (s *stream) end() uint64 { return s.first + uint64(len(s.inputs)) }

func (s *stream) get(seq uint64) (timedInput, bool) {
	if seq < s.first || seq-s.first >= uint64(len(s.inputs)) {
		return timedInput{}, false
	}
	return s.inputs[seq-s.first], true
}

// add reports whether there was room for another input.
func (s *stream) add(in timedInput) bool {
	if len(s.inputs) >= maxPendingInputs || s.bytes+len(in.data) > maxPendingBytes {
		return false
	}
	s.inputs = append(s.inputs, in)
	s.bytes += len(in.data)
	s.promised = max(s.promised, in.tick)
	return true
}

// forget drops the inputs before seq.
func (s *stream) forget(seq uint64) {
	for ; s.first < seq && len(s.inputs) > 0; s.first++ {
		s.bytes -= len(s.inputs[0].data)
		s.inputs[0] = timedInput{}
		s.inputs = s.inputs[1:]
	}
	s.first = max(s.first, seq)
}

// cursor is how far a numbered run of items has been queued for one peer. The
// link delivers them, but the peer drops what it cannot use at the time, so the
// cursor goes back when the peer keeps asking for something already delivered.
type cursor struct {
	next   uint64
	wanted uint64
	since  time.Duration // when the peer was last content, or made progress
}

// rewindAfter leaves a peer time to report what it has just been delivered.
const rewindAfter = 300 * time.Millisecond

func (c *cursor) follow(wanted uint64, now time.Duration, roundTrip time.Duration, backlog int) {
	stuck := now-c.since > rewindAfter+2*roundTrip && backlog < maxUrgentBacklog/8
	if wanted >= c.next || stuck {
		c.next, c.since = wanted, now
	}
	if wanted != c.wanted {
		c.wanted, c.since = wanted, now
	}
}
