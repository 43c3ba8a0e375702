package daemon

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/pion/stun/v4"

	"github.com/baton/baton/internal/signal/turn"
	"github.com/baton/baton/signaling"
)

// Outside describes STUN and TURN servers that someone else runs.
type Outside struct {
	// URLs are such as stun:HOST:3478 or turns:HOST:443?transport=tcp.
	URLs []string
	// Secret is what the TURN servers check short-lived credentials with, or,
	// if there is a Username, that user's fixed password.
	Secret   []byte
	Username string
}

// iceSource returns the ICE servers for one user.
type iceSource func(user string, expiry time.Time) []signaling.ICEServer

// iceURL captures the port. pion's parser takes any number for one, and never
// returns from some text with brackets.
var iceURL = regexp.MustCompile(`^(?i:stuns?|turns?):(?:\[[0-9a-fA-F:.]+\]|[^][\s:/?@]+)(?::(\d+))?(?:\?.*)?$`)

func isICEURL(text string) bool {
	parts := iceURL.FindStringSubmatch(text)
	if parts == nil {
		return false
	}
	port, portErr := strconv.ParseUint(cmp.Or(parts[1], "3478"), 10, 16)
	_, err := stun.ParseURI(text)
	return err == nil && portErr == nil && port != 0
}

func (o Outside) source() (iceSource, error) {
	var stunURLs, turnURLs []string
	for i, text := range o.URLs {
		switch {
		case !isICEURL(text): // Not quoted: people do put passwords in these.
			return nil, fmt.Errorf("ICE URL %d is not of the form stun:HOST:PORT or turn:HOST:PORT", i+1)
		case strings.HasPrefix(strings.ToLower(text), "stun"):
			stunURLs = append(stunURLs, text)
		default:
			turnURLs = append(turnURLs, text)
		}
	}
	if len(turnURLs) > 0 && len(o.Secret) == 0 {
		return nil, errors.New("an outside TURN server needs --ice-secret-file")
	}
	return func(user string, expiry time.Time) []signaling.ICEServer {
		relay := signaling.ICEServer{URLs: turnURLs, Username: o.Username, Credential: string(o.Secret)}
		if o.Username == "" {
			relay.Username, relay.Credential = turn.Credentials(o.Secret, user, expiry)
		}
		return slices.DeleteFunc([]signaling.ICEServer{{URLs: stunURLs}, relay},
			func(server signaling.ICEServer) bool { return len(server.URLs) == 0 })
	}, nil
}
