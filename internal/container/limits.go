package container

const (
	// MaxPayload is the most bytes in a chunk, before or after compression.
	// Writing more is an error, and a file that claims more is damaged.
	MaxPayload = 64 << 20
	// MaxLabel is the most bytes in a header's label, and in its game's version.
	MaxLabel = 255
	// MaxTickRate is the most ticks a second that a header may state.
	MaxTickRate = 1000
)
