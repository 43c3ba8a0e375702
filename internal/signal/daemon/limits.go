package daemon

import "time"

const (
	// busQueue messages may wait in each direction between the server and NATS.
	// Further ones are lost, and the cluster repairs its rosters afterwards.
	busQueue = 1 << 14
	// busRetry spaces the attempts to reach NATS, and busAnswerTimeout bounds its answer to one.
	busRetry         = 500 * time.Millisecond
	busAnswerTimeout = 2 * time.Second
	// busFlushTimeout is how long shutting down waits for NATS to take the rest.
	busFlushTimeout = time.Second
	// maxSecretFile is the largest secret file, in bytes.
	maxSecretFile = 64 << 10
	// drainPoll spaces the looks at whether the last TURN relay has ended.
	drainPoll = 100 * time.Millisecond
)
