package mesh

import (
	"errors"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strconv"

	"github.com/pion/stun/v4"
	"github.com/pion/webrtc/v4"

	"github.com/baton/baton/mesh/internal/rtc"
)

// iceURL is one way to reach a STUN or TURN server.
type iceURL struct {
	text, username, credential string
	// address is HOST:PORT.
	address  string
	loopback bool
	// turnTransport is as in rtc.Path, and empty for STUN.
	turnTransport string
}

// pion's parser never returns if anything but a port or a query follows a bracket.
var strayBracket = regexp.MustCompile(`\][^:?]`)

func parseICEURL(text string, server ICEServer) (iceURL, error) {
	malformed := fmt.Errorf("%q is not of the form stun:HOST:PORT or turn:HOST:PORT", text)
	if strayBracket.MatchString(text) {
		return iceURL{}, malformed
	}
	uri, err := stun.ParseURI(text)
	if err != nil {
		return iceURL{}, fmt.Errorf("%w: %w", malformed, err)
	}
	url := iceURL{
		text:     text,
		address:  net.JoinHostPort(uri.Host, strconv.Itoa(uri.Port)),
		loopback: uri.Host == "localhost" || net.ParseIP(uri.Host).IsLoopback(),
	}
	switch {
	case uri.Scheme == stun.SchemeTypeTURN:
		url.turnTransport = uri.Proto.String()
	case uri.Scheme == stun.SchemeTypeTURNS && uri.Proto == stun.ProtoTypeUDP:
		url.turnTransport = "dtls"
	case uri.Scheme == stun.SchemeTypeTURNS:
		url.turnTransport = "tls"
	default:
		return url, nil
	}
	if server.Username == "" || server.Credential == "" {
		return iceURL{}, fmt.Errorf("%q needs a username and a credential", text)
	}
	url.username, url.credential = server.Username, server.Credential
	return url, nil
}

func (u iceURL) isTURN() bool { return u.turnTransport != "" }

func (u iceURL) server() webrtc.ICEServer {
	return webrtc.ICEServer{URLs: []string{u.text}, Username: u.username, Credential: u.credential}
}

// checkICEServers finds the game's own mistakes.
func checkICEServers(servers []ICEServer) error {
	for _, server := range servers {
		if len(server.URLs) == 0 {
			return errors.New("an ICE server has no URL")
		}
		for _, text := range server.URLs {
			if _, err := parseICEURL(text, server); err != nil {
				return err
			}
		}
	}
	return nil
}

// useICEServers sets the servers for new links: the game's and the signal server's.
// A URL that cannot be used here is left out, and the rest still serve.
func (m *Mesh) useICEServers(handedOut []ICEServer) {
	var usable iceURLs
	m.server.iceFault = nil
	for _, server := range slices.Concat(m.options.ICEServers, handedOut) {
		for _, text := range server.URLs {
			url, err := parseICEURL(text, server)
			if err == nil {
				err = rtc.CheckICEServer(url.server())
			}
			if err != nil {
				m.log.Warn("ignoring an ICE server", "url", text, "error", err)
				m.server.iceFault = fmt.Errorf("the ICE server %q was ignored: %w", text, err)
			} else if url.loopback || !m.options.Loopback {
				usable = append(usable, url)
			}
		}
	}
	if !slices.Equal(usable, m.server.ice) {
		m.server.ice = usable
		m.server.iceEdition++
	}
}

// iceURLs are the servers that a link is made with.
//
// A link holds an allocation at each of its TURN URLs for as long as it lives,
// used or not, and no browser can be told to give one up. So links are made lean
// when they can be: with only the TURN URLs that the last link needed.
type iceURLs []iceURL

// lean returns the URLs that a link needs in order to take a path again.
func (all iceURLs) lean(path rtc.Path) iceURLs {
	inUse := func(u iceURL) bool { return path.OwnTURN && u.isTURN() && u.turnTransport == path.TURNTransport }
	if path.OwnTURN && !slices.ContainsFunc(all, inUse) {
		return all
	}
	var kept iceURLs
	for _, url := range all {
		if url.isTURN() && !inUse(url) {
			if url.turnTransport != "udp" {
				continue
			}
			// A TURN server is a STUN server too, and may be the only one.
			url = iceURL{text: "stun:" + url.address, address: url.address, loopback: url.loopback}
		}
		if !slices.Contains(kept, url) {
			kept = append(kept, url)
		}
	}
	return kept
}

// allocations returns how many of the URLs are TURN's.
func (all iceURLs) allocations() (n int) {
	for _, url := range all {
		if url.isTURN() {
			n++
		}
	}
	return n
}

func (all iceURLs) servers() (servers []webrtc.ICEServer) {
	for _, url := range all {
		servers = append(servers, url.server())
	}
	return servers
}
