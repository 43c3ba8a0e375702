package signaling

import (
	"errors"
	"fmt"
	"net/http"
)

// Code is the cause of a Refusal. It is an error, for use with errors.Is.
type Code string

// The causes. A newer server may add others.
const (
	ErrVersion    Code = "version"     // client and server speak different versions
	ErrBadRequest Code = "bad-request" // a malformed or oversized name or message
	ErrOrigin     Code = "origin"      // the web page's origin is not allowed
	ErrToken      Code = "token"       // the token is missing or not valid here
	ErrNameTaken  Code = "name-taken"  // a live peer has the name
	ErrReplaced   Code = "replaced"    // a newer connection took the name
	ErrRoomFull   Code = "room-full"   // the room has all the peers it may have
	ErrRoomClosed Code = "room-closed" // the room has closed itself to newcomers
	ErrNoRoom     Code = "no-room"     // no room of the game has the code
	ErrServerFull Code = "server-full" // the server has all the rooms or connections it may have
	ErrRate       Code = "rate"        // too many connections, messages, lists or codes
	ErrDraining   Code = "draining"    // the server is shutting down
)

func (c Code) Error() string { return "signaling: " + string(c) }

// Refusal is the server's answer when it denies or ends a connection.
type Refusal struct {
	Code Code
	// Reason names the cause in words fit to show to a player.
	Reason string
}

func (r *Refusal) Error() string { return "the signal server refused: " + r.Reason }

// Unwrap returns the Code.
func (r *Refusal) Unwrap() error { return r.Code }

// Temporary reports whether the same Dial may succeed later, without anyone
// having to change something or give up a name.
func (r *Refusal) Temporary() bool {
	switch r.Code {
	case ErrVersion, ErrBadRequest, ErrOrigin, ErrToken, ErrNameTaken, ErrReplaced, ErrNoRoom:
		return false
	default:
		return true
	}
}

// ErrUnavailable is wrapped by Dial's error when the server, or a proxy before it,
// answers that it is away for the moment: with HTTP 502, 503 or 504.
var ErrUnavailable = errors.New("it is away for the moment")

// unavailable returns nil for any other status.
func unavailable(status int) error {
	if status < http.StatusBadGateway || status > http.StatusGatewayTimeout {
		return nil
	}
	return fmt.Errorf("%w (HTTP %d %s)", ErrUnavailable, status, http.StatusText(status))
}
