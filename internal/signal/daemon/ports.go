package daemon

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/baton/baton/internal/signal/turn"
)

// listen opens the HTTP server's port, and returns TURN's TCP and TLS ports.
func (d *Daemon) listen(config Config) (streams []turn.Stream, err error) {
	var cert *certificate
	if config.TLSCert != "" || config.TLSKey != "" {
		if cert, err = loadCertificate(config.TLSCert, config.TLSKey, d.log); err != nil {
			return nil, err
		}
	}
	if d.listener, err = d.claim(config.Listen); err != nil {
		return nil, err
	}
	// A port that is shared is split on the way up: TURN over TCP below TLS, and
	// TURN over TLS above it.
	if config.TURNTCP != "" {
		var stream turn.Stream
		if config.TURNTCP == config.Listen {
			stream.Listener, d.listener = turn.Split(d.listener)
		} else if stream.Listener, err = d.claim(config.TURNTCP); err != nil {
			return nil, fmt.Errorf("--turn-tcp: %w", err)
		}
		streams = append(streams, stream)
	}
	if cert != nil {
		d.listener = cert.secure(d.listener)
	}
	if config.TURNTLS == "" {
		return streams, nil
	}
	stream, err := secureStream(config, cert)
	if err != nil {
		return nil, err
	}
	if config.TURNTLS == config.Listen {
		stream.Listener, d.listener = turn.Split(d.listener)
		return append(streams, stream), nil
	}
	port, err := d.claim(config.TURNTLS)
	if err != nil {
		return nil, fmt.Errorf("--turn-tls: %w", err)
	}
	stream.Listener = cert.secure(port)
	return append(streams, stream), nil
}

func (d *Daemon) claim(address string) (net.Listener, error) {
	listener, err := net.Listen("tcp", address)
	if err == nil {
		d.opened = append(d.opened, listener)
	}
	return listener, err
}

// secureStream says where peers dial TURN over TLS. They fail without a word if
// the certificate is not valid for that name, so it is checked here.
func secureStream(config Config, cert *certificate) (turn.Stream, error) {
	if cert == nil {
		return turn.Stream{}, errors.New("--turn-tls needs --tls-cert and --tls-key")
	}
	leaf, given := cert.current.Leaf, url.URL{Host: config.TURNHost}
	port, err := strconv.ParseUint(cmp.Or(given.Port(), "0"), 10, 16)
	if err != nil {
		return turn.Stream{}, fmt.Errorf("--turn-host %q is not of the form HOST or HOST:PORT", config.TURNHost)
	}
	exact := slices.DeleteFunc(slices.Clone(leaf.DNSNames), func(name string) bool { return strings.HasPrefix(name, "*") })
	public := cmp.Or(config.TURN.PublicIP, config.TURN.Address.Addr()).String()
	host := cmp.Or(given.Hostname(), append(exact, public)[0])
	if err := leaf.VerifyHostname(host); err != nil {
		return turn.Stream{}, fmt.Errorf("peers would refuse TURN over TLS; give --turn-host a name on the certificate: %w", err)
	}
	return turn.Stream{TLS: true, Host: host, Port: uint16(port)}, nil
}

func (c *certificate) secure(listener net.Listener) net.Listener {
	return tls.NewListener(listener, &tls.Config{GetCertificate: c.get})
}
