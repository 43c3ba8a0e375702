package signaling

import (
	"time"

	"github.com/baton/baton/signaling/internal/wire"
)

// MaxPayload is the largest payload that Send takes, in bytes.
const MaxPayload = wire.MaxPayload

const (
	// maxEvents wait for Receive. Beyond that the connection stops reading,
	// and soon ends as if the server had gone silent.
	maxEvents = 256
	// dialTimeout bounds Dial, whatever its context allows.
	dialTimeout = 10 * time.Second
	// changeInterval spaces a client's changes to its room, which the server
	// counts as several messages each.
	changeInterval = 200 * time.Millisecond
	// backoffMemory is the longest that Firefox holds a failed WebSocket against
	// the next: a minute's delay, and a minute after that.
	backoffMemory = 2 * time.Minute
	// closeTimeout is how long Close waits for the server to see it leave.
	closeTimeout = 300 * time.Millisecond
)
