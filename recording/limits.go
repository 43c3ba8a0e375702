package recording

import "time"

// Limits on one frame. Writer.Write refuses more.
const (
	maxObjects = 1 << 17
	maxPeers   = 1024
	maxValues  = 1 << 16
	maxData    = 1 << 16 // bytes of one object's data, or of one value
	maxName    = 255     // bytes of a name or a key
)

const (
	// maxMagnitude bounds each number of a motion, so that it fits an int64 in
	// the finest step.
	maxMagnitude = 1e12

	// flushEvery is the most frame time, and flushBytes the most bytes, that a
	// Writer holds back, and so what a killed program loses.
	flushEvery = 250 * time.Millisecond
	flushBytes = 1 << 20
	// keyEvery is the least time between frames that stand alone.
	keyEvery = 5 * time.Second
)
