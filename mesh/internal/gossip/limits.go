package gossip

const (
	// MaxPacket is the largest packet, in bytes. Rumours that do not fit wait for
	// the next one.
	MaxPacket = 400
	// maxWaiting is how many packets, and how many rumours, can wait to be read.
	// Further ones are dropped.
	maxWaiting = 256
	// maxPings is how many of the latest pings are remembered for closing.
	maxPings = 64
)
