package wire

// The sizes that both ends enforce, in bytes.
const (
	// MaxName bounds the name of a peer or a room.
	MaxName = 64
	// MaxToken bounds a token or a pass, so that the hello fits the 8 KiB that
	// proxies commonly allow a header.
	MaxToken = 4 << 10
	// MaxPayload bounds a relayed payload. An offer with its candidates is
	// about 2 KiB.
	MaxPayload = 16 << 10
	// MaxClientMessage is the largest payload in base64, with its envelope.
	MaxClientMessage = MaxPayload*4/3 + 1<<10
	// MaxServerMessage has room for a welcome that lists MaxMembers peers.
	MaxServerMessage = 512 << 10
	// MaxProperties bounds a room's properties as JSON. They travel in the hello too.
	MaxProperties = 512
	// SecretSize is the length of the secret behind an instance.
	SecretSize = 16
)

// MaxMembers is the most peers that a server may let into one room.
const MaxMembers = 1000

// MissedPings is how many ping intervals of silence end a connection.
const MissedPings = 3
