package server

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// checkProxy logs each sign of a reverse proxy that is set up wrongly, once.
func (s *Server) checkProxy(r *http.Request) {
	from := remoteIP(r.RemoteAddr)
	trusted, forwarded := within(s.config.Proxies, from), r.Header.Get("X-Forwarded-For") != ""
	var warning string
	switch {
	case isWebSocket(r) && r.Header.Get("Upgrade") == "":
		warning = "a WebSocket's handshake has no Upgrade header: a proxy must pass on Upgrade and Connection, over HTTP/1.1"
	case trusted && !forwarded:
		warning = "a trusted proxy sent no X-Forwarded-For: unless it sets that header, a client can claim any address"
	case !trusted && forwarded && (from.IsLoopback() || from.IsPrivate()):
		warning = "a proxy that is not trusted sent X-Forwarded-For: all of its clients count as one address"
	default:
		return
	}
	if _, logged := s.proxyWarnings.LoadOrStore(warning, true); !logged {
		s.config.Log.Warn(warning, "from", from)
	}
}

// clientAddress follows X-Forwarded-For back through trusted proxies only,
// since a client can put anything at the front of it.
func clientAddress(r *http.Request, proxies []netip.Prefix) netip.Addr {
	address := remoteIP(r.RemoteAddr)
	hops := strings.Split(strings.Join(r.Header.Values("X-Forwarded-For"), ","), ",")
	for _, hop := range slices.Backward(hops) {
		earlier := remoteIP(strings.TrimSpace(hop))
		if !earlier.IsValid() || !within(proxies, address) {
			break
		}
		address = earlier
	}
	return address
}

// remoteIP reads an address with or without a port: proxies write both.
func remoteIP(text string) netip.Addr {
	if remote, err := netip.ParseAddrPort(text); err == nil {
		return remote.Addr().Unmap()
	}
	address, _ := netip.ParseAddr(text) // Whatever is not IP counts as one address.
	return address.Unmap()
}

func within(networks []netip.Prefix, address netip.Addr) bool {
	return slices.ContainsFunc(networks, func(network netip.Prefix) bool { return network.Contains(address) })
}
