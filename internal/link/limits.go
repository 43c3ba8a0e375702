package link

import "time"

// Sizes, in bytes.
const (
	// MaxUrgent and MaxBulk are the largest messages. Queue refuses larger ones.
	MaxUrgent = 64 << 10
	MaxBulk   = 4 << 20

	// A lane holds this much that is unacked, and as much that is unread.
	// Beyond that, Queue and Receive return ErrQueueFull.
	maxUrgentQueue = 1 << 20
	maxBulkQueue   = 16 << 20

	// streamWindow is how far a lane runs ahead of its first unacked byte,
	// and so what one packet can make the receiver allocate.
	streamWindow = 1 << 20

	// maxRepeated is how much of the newest unacked urgent data every packet
	// repeats. What is older is resent only when lost.
	maxRepeated = 400

	// maxIdleBuffer is the largest buffer that an empty lane keeps.
	maxIdleBuffer = 128 << 10

	// MinRoom is the least payload that Room offers.
	MinRoom = 32
)

// Counts.
const (
	// ackWindow is the packets that one ack can report. A packet that is
	// overtaken by as many is dropped.
	ackWindow = 256

	// ackEvery packets make an ack due at once, so that each is reported
	// several times before it leaves the window.
	ackEvery = 32

	// maxInFlight is the sent packets that are remembered, and the outcomes
	// that wait for Outcomes. The oldest packet is given up; further outcomes
	// are dropped.
	maxInFlight = 4096

	// maxShortGap is how far a 16-bit sequence number may run ahead of the
	// newest ack. Past it, packets carry the whole number.
	maxShortGap = 1 << 14

	// maxGaps is the holes that a lane's received data may have. A packet
	// that might add another gets ErrQueueFull.
	maxGaps = 4096

	// maxSegments is the pieces of reliable data in one packet.
	maxSegments = 3

	// maxNumber bounds numbers from the wire, so that sums cannot overflow.
	maxNumber = 1 << 60
)

// Times.
const (
	// ackDelay is how long the ack of reliable data waits for a ride.
	ackDelay = 50 * time.Millisecond

	// repeatEvery is the longest pause while urgent data is unacked.
	repeatEvery = 50 * time.Millisecond

	// maxHold is the age at which an ack is no longer sent, well before its
	// 16 bits could be mistaken for a later packet's.
	maxHold = 4 * time.Second

	// minGiveUp is the least time before silence alone makes a packet lost.
	minGiveUp = time.Second

	// heartbeat is the pause after which an empty packet is due.
	heartbeat = 100 * time.Millisecond

	// maxSilence is the longest that a spent budget holds back a heartbeat.
	maxSilence = 250 * time.Millisecond

	// maxDebt is how much overspending, in time at the allowed rate, is repaid.
	maxDebt = 3 * time.Second
)
