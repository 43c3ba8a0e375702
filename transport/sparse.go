package transport

// MaxSealOverhead is the most bytes that [Directory.Seal] adds to a message.
const MaxSealOverhead = 24

// Sparse is a Transport that can keep links to only some of a room's peers. A
// large room needs one. Over any other Transport, a room is a full mesh.
type Sparse interface {
	Transport
	// Directory returns nil if the transport cannot do so after all, as when it
	// wraps one that is not Sparse.
	Directory() Directory
}

// Directory lists a room's peers, linked or not, and chooses the links. The
// transport's Joined and Left events, Send and Route go on being about links.
//
// It is used by the goroutine that uses its transport, and never waits.
type Directory interface {
	// AppendMembers appends the other peers that have entered the room and are not
	// known to have gone, in an order that does not change.
	AppendMembers(peers []Peer) []Peer
	// Want replaces the peers that this one wants links to. Nil means everybody,
	// which also holds if it is not called before the first Poll. A link is kept
	// while either end wants it.
	Want(peers []Peer)
	// Seal appends a message in a form that third peers can pass on, but not forge.
	// It returns nil if it has no key for that peer.
	Seal(out []byte, to Peer, message []byte) []byte
	// Open is the inverse of Seal, and may overwrite sealed. It returns nil unless
	// that peer sealed the message for this one.
	Open(from Peer, sealed []byte) []byte
}
