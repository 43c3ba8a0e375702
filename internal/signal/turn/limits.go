package turn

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
	// portAttempts is how many ports of a range are tried for one allocation.
	// After that it gets error 508.
	portAttempts = 100
)
