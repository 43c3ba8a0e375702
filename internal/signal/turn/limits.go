package turn

import "time"

const (
	// maxAllocationsPerUser allows one for each link in a room of 64, and as
	// many again while links are rebuilt. Further ones get error 486.
	maxAllocationsPerUser = 128
	// maxAllocations bounds the sockets in all. Further ones get error 486.
	maxAllocations = 10_000
	// maxDestinations is the IP addresses that one allocation may have
	// permission for. A link needs one for each address of its other end.
	// Further ones are refused.
	maxDestinations = 64
	// maxChannels is far more than a link binds. An allocation that has so many
	// is refused any permission or channel until some expire.
	maxChannels = 128
	// maxBytesPerSecond is what one allocation may send, with a second's worth
	// as its burst: 30 times a link's default budget. The rest is dropped.
	maxBytesPerSecond = 1 << 20
	// portAttempts is how many ports of a range that other programs hold are
	// tried for one allocation. After that it gets error 508.
	portAttempts = 100

	// maxConnections and maxConnectionsPerSubnet bound TCP and TLS connections.
	// Further ones are closed. They also bound, apart, those that Split has yet to sort.
	maxConnections          = 12_000
	maxConnectionsPerSubnet = 1024
	// allocateTimeout is how long a connection may stay open without an allocation.
	allocateTimeout = 10 * time.Second
	// acceptPause follows a failure to accept a connection.
	acceptPause = 100 * time.Millisecond
)
