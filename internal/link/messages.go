package link

import (
	"fmt"
	"iter"
)

// Lane is a stream of reliable, ordered messages. Neither waits for the other.
type Lane uint8

const (
	// Urgent messages go at once, and small ones in every packet until acked.
	Urgent Lane = iota
	// Bulk messages go within the share that SetBulkShare allows.
	Bulk

	lanes = 2
)

var laneLimits = [lanes]struct {
	name           string
	message, queue int
}{
	Urgent: {"urgent", MaxUrgent, maxUrgentQueue},
	Bulk:   {"bulk", MaxBulk, maxBulkQueue},
}

func (lane Lane) String() string { return laneLimits[lane].name }

// Message is a message that has not been acked.
type Message struct {
	Lane Lane
	Data []byte
	// Sent says that all of it went out, so the peer may have it. Otherwise it
	// can be queued again with no risk of arriving twice.
	Sent bool
}

// Queue sends a copy of a message, to arrive once and in its lane's order.
func (l *Link) Queue(lane Lane, message []byte) error {
	limits, out := laneLimits[lane], &l.out[lane]
	if len(message) > limits.message {
		return fmt.Errorf("%w: %d bytes, and the most for %v messages is %d", ErrTooLarge, len(message), lane, limits.message)
	}
	if held := len(out.held()); held+len(message) > limits.queue {
		return fmt.Errorf("%w: %d bytes of %v messages await the peer's ack; send less or raise the budget", ErrQueueFull, held, lane)
	}
	out.queue(message)
	return nil
}

// Backlog returns the bytes of a lane from its first unacked one on.
func (l *Link) Backlog(lane Lane) int { return l.out[lane].unacked().size() }

// Idle reports whether all messages have been acked, in both directions.
func (l *Link) Idle() bool {
	return l.Backlog(Urgent)+l.Backlog(Bulk) == 0 && !l.window.hurried && l.window.unreported < ackEvery
}

// Messages yields the messages that have arrived, urgent ones first. Each is
// valid until the next Receive.
func (l *Link) Messages() iter.Seq2[Lane, []byte] {
	return func(yield func(Lane, []byte) bool) {
		for lane := range Lane(lanes) {
			for l.in[lane].hasMessage() {
				if !yield(lane, l.in[lane].take()) {
					return
				}
			}
		}
	}
}

// Unacked returns copies of the messages that await an ack, in each lane's
// order, for a caller that is about to drop the link.
func (l *Link) Unacked() []Message {
	var messages []Message
	for lane := range Lane(lanes) {
		messages = l.out[lane].appendUnacked(messages, lane)
	}
	return messages
}

// Abandoned returns, once, what Unacked held at the latest reset.
func (l *Link) Abandoned() []Message {
	messages := l.abandoned
	l.abandoned = nil
	return messages
}
