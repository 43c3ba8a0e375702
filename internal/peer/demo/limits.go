package demo

import "time"

// MaxPeers is the most peers in a demo. One process pays for every link twice.
const MaxPeers = 32

const (
	// maxCars is the most cars in the yard. Further peers look on, and may host.
	maxCars = 8
	// maxNotices are kept for a page that opens late.
	maxNotices = 64
	// trailLength is how far back a moving object can be shown, and still be judged.
	trailLength = 5 * time.Second
	// readyTimeout is how long the peers may take to get the world.
	readyTimeout = 30 * time.Second
	// Once the cars brake, the world has restTimeout to rest, and the peers settleTimeout to agree.
	restTimeout   = 20 * time.Second
	settleTimeout = 25 * time.Second
)

// What counts as the same resting world.
const (
	maxDistance = 0.004 // m
	maxDegrees  = 0.6
	restSpeed   = 0.02 // m/s
	restSpin    = 0.05 // rad/s
)

// How far a peer may show a moving object from where its owner had it at that moment.
const (
	maxMovingDistance = 0.05 // m
	maxMovingDegrees  = 2
)
