package mesh

import (
	"errors"
	"fmt"
	"net"
	"reflect"
	"slices"
	"strings"

	"github.com/pion/stun/v4"
	"github.com/pion/webrtc/v4"
)

// useICEServers sets the servers for new links: the game's and the signal server's.
func (m *Mesh) useICEServers(handedOut []ICEServer) {
	var usable []webrtc.ICEServer
	for _, server := range slices.Concat(m.options.ICEServers, handedOut) {
		loopback, err := checkICEServer(server)
		if err != nil {
			m.log.Warn("ignoring one of the signal server's ICE servers", "error", err)
		} else if loopback || !m.options.Loopback {
			usable = append(usable, webrtc.ICEServer{URLs: server.URLs, Username: server.Username, Credential: server.Credential})
		}
	}
	if !reflect.DeepEqual(usable, m.server.ice) {
		m.server.ice = usable
		m.server.iceEdition++
	}
}

// checkICEServer finds what would keep a link from being made at all, and reports
// whether all of the server's URLs are on loopback.
func checkICEServer(server ICEServer) (loopback bool, err error) {
	if len(server.URLs) == 0 {
		return false, errors.New("an ICE server has no URL")
	}
	loopback = true
	for _, url := range server.URLs {
		uri, err := stun.ParseURI(url)
		if err != nil {
			return false, fmt.Errorf("%q is not of the form stun:HOST:PORT or turn:HOST:PORT: %w", url, err)
		}
		if isTURN(url) && (server.Username == "" || server.Credential == "") {
			return false, fmt.Errorf("%q needs a username and a credential", url)
		}
		loopback = loopback && (uri.Host == "localhost" || net.ParseIP(uri.Host).IsLoopback())
	}
	return loopback, nil
}

func isTURN(url string) bool { return strings.HasPrefix(url, "turn") }

func hasTURN(servers []webrtc.ICEServer) bool {
	return slices.ContainsFunc(servers, func(s webrtc.ICEServer) bool { return slices.ContainsFunc(s.URLs, isTURN) })
}
