package wire

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Version is the version of the protocol.
const Version = 1

// Subprotocol is the WebSocket subprotocol that the server selects. It is the
// same in every version, so that a browser gets to read why it was refused.
const Subprotocol = "baton"

const helloPrefix = "hello."

// ErrVersion reports a hello in another version of the protocol.
var ErrVersion = errors.New("protocol versions differ")

// Hello asks for a place in a room. It travels as a second subprotocol in the
// WebSocket handshake. That saves a round trip, is the one header a browser
// may set, and keeps the token out of the URLs that proxies log.
type Hello struct {
	Version int     `json:"version"`
	Name    string  `json:"name"`
	Secret  []byte  `json:"secret"`
	Token   string  `json:"token,omitempty"`
	Pass    string  `json:"pass,omitempty"`
	Request Request `json:"request,omitzero"`
	Return  Return  `json:"return,omitzero"`
}

// Peer returns who the hello speaks for. The instance is a hash of the secret,
// so any server can tell its owner from a room-mate that has merely seen it.
func (h Hello) Peer() Peer {
	sum := sha256.Sum256(h.Secret)
	return Peer{Name: h.Name, Instance: max(binary.BigEndian.Uint64(sum[:]), 1)}
}

// Subprotocols returns the subprotocols that a client offers.
func (h Hello) Subprotocols() []string {
	return []string{Subprotocol, helloPrefix + base64.RawURLEncoding.EncodeToString(marshal(h))}
}

// ParseHello finds the hello in the value of a Sec-WebSocket-Protocol header.
// Its errors never quote the hello, which holds secrets.
func ParseHello(header string) (Hello, error) {
	for offer := range strings.SplitSeq(header, ",") {
		if encoded, ok := strings.CutPrefix(strings.TrimSpace(offer), helloPrefix); ok {
			return decodeHello(encoded)
		}
	}
	return Hello{}, errors.New("the handshake has no hello among its subprotocols")
}

func decodeHello(encoded string) (Hello, error) {
	text, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil {
		return Hello{}, errors.New("the hello is not unpadded base64url")
	}
	var h Hello
	err = json.Unmarshal(text, &h)
	// Another version may give the other fields other types.
	if h.Version != Version && (err == nil || h.Version != 0) {
		return Hello{}, fmt.Errorf("%w: the server speaks version %d and the client %d", ErrVersion, Version, h.Version)
	}
	if err != nil {
		return Hello{}, errors.New("the hello is malformed JSON")
	}
	return h, h.Check()
}

// Check reports the first field that is out of bounds.
func (h Hello) Check() error {
	if len(h.Secret) != SecretSize {
		return fmt.Errorf("the secret has %d bytes, not %d", len(h.Secret), SecretSize)
	}
	if size := max(len(h.Token), len(h.Pass)); size > MaxToken {
		return fmt.Errorf("the token has %d bytes, over the limit of %d", size, MaxToken)
	}
	if h.Returning() {
		if err := cmp.Or(h.Return.Check(), checkSize(h.Return.Peers)); err != nil {
			return err
		}
	}
	return cmp.Or(CheckName("peer", h.Name), h.Request.Check())
}

// Returning reports whether the peer has been in a room, and wants that one again.
func (h Hello) Returning() bool { return !h.Return.IsZero() }

// InGame reports whether the URL's path names a game, and not a room.
func (h Hello) InGame() bool {
	if h.Returning() {
		return h.Return.Size > 0
	}
	return h.Request.InGame()
}

// CheckName reports why a string cannot be the name of a peer, a room or another kind of thing.
func CheckName(kind, name string) error {
	switch {
	case name == "":
		return fmt.Errorf("the %s name is empty", kind)
	case len(name) > MaxName:
		return fmt.Errorf("the %s name has %d bytes, over the limit of %d", kind, len(name), MaxName)
	case !printable(name):
		return fmt.Errorf("the %s name %q is not printable UTF-8", kind, name)
	}
	return nil
}

func printable(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsFunc(text, unicode.IsControl)
}
