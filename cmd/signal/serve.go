package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net/netip"
	"os"
	"strconv"
	"time"

	"github.com/alecthomas/kong"

	"github.com/baton/baton/internal/cli"
	"github.com/baton/baton/internal/signal/daemon"
	"github.com/baton/baton/internal/signal/turn"
	"github.com/baton/baton/signaling/server"
)

type serveCommand struct {
	cli.Version
	Listen    string        `default:"127.0.0.1:7400" help:"Serve rooms, /healthz and /metrics at this HOST:PORT."`
	NATS      string        `placeholder:"URL" help:"Share rooms with every other signal server on this NATS."`
	NATSWait  time.Duration `default:"30s" help:"At start, wait this long for a NATS that cannot be reached."`
	Ping      time.Duration `default:"2s" help:"Ping each peer this often. Three intervals of silence end a connection."`
	Drain     time.Duration `default:"10s" help:"On SIGTERM, wait this long for TURN relays that are in use."`
	LogLevel  slog.Level    `default:"info" help:"Log from this level up: debug, info, warn or error."`
	LogFormat string        `default:"text" enum:"text,json" help:"Log as text or json."`

	SecretFile *string        `group:"Access" placeholder:"F" help:"Admit only peers with a token signed by this file's content."`
	TLSCert    string         `group:"Access" placeholder:"F" and:"tls" help:"Serve wss:// with this PEM certificate chain, read again when it changes."`
	TLSKey     string         `group:"Access" placeholder:"F" and:"tls" help:"The certificate's PEM key."`
	Origin     []string       `group:"Access" placeholder:"PATTERN" help:"Admit web pages only from these origins, such as https://*.example.org."`
	TrustProxy []netip.Prefix `group:"Access" placeholder:"CIDR" help:"Believe X-Forwarded-For from these networks."`

	TURN          netip.AddrPort `group:"STUN and TURN" placeholder:"IP:PORT" help:"Run the embedded TURN server on this UDP address."`
	TURNTCP       string         `group:"STUN and TURN" name:"turn-tcp" placeholder:"HOST:PORT" help:"Also serve it over TCP. This may be the address of --listen."`
	TURNTLS       string         `group:"STUN and TURN" name:"turn-tls" placeholder:"HOST:PORT" help:"Also serve it over TLS, with --tls-cert. This may be the address of --listen."`
	TURNHost      string         `group:"STUN and TURN" placeholder:"HOST[:PORT]" help:"Where peers dial --turn-tls. The default is the certificate's first name."`
	TURNPublicIP  netip.Addr     `group:"STUN and TURN" placeholder:"IP" help:"Where peers reach it, if it is behind a NAT."`
	TURNMinPort   uint16         `group:"STUN and TURN" placeholder:"PORT" and:"ports" help:"The lowest port to relay from."`
	TURNMaxPort   uint16         `group:"STUN and TURN" placeholder:"PORT" and:"ports" help:"The highest port to relay from."`
	TURNAllow     []netip.Prefix `group:"STUN and TURN" placeholder:"CIDR" help:"Also relay to these loopback, link-local or private networks."`
	ICE           []string       `group:"STUN and TURN" placeholder:"URL" help:"Hand peers these outside servers, such as stun:HOST:3478 or turn:HOST:3478."`
	ICESecretFile string         `group:"STUN and TURN" placeholder:"F" help:"The outside TURN servers' shared secret, or the password of --ice-username."`
	ICEUsername   string         `group:"STUN and TURN" placeholder:"NAME" help:"A fixed user of the outside TURN servers."`
	CredentialTTL time.Duration  `group:"STUN and TURN" default:"1h" help:"How long TURN credentials last. They are renewed halfway."`

	MaxPeers       int `group:"Limits" default:"${peers}" help:"Peers in a room."`
	MaxRooms       int `group:"Limits" default:"${rooms}" help:"Rooms."`
	MaxConnections int `group:"Limits" default:"${connections}" help:"Connections to this server."`
	MaxPerAddress  int `group:"Limits" default:"${perAddress}" help:"Connections from one IPv4 address or IPv6 /64."`
	JoinRate       int `group:"Limits" default:"${joins}" help:"New connections a second from one address."`
	MessageRate    int `group:"Limits" default:"${messages}" help:"Messages a second from one peer."`
	CodeRate       int `group:"Limits" default:"${codes}" help:"Joins by code a minute from one IPv4 address or IPv6 /48."`
}

func limitDefaults() kong.Vars {
	limits := server.DefaultLimits()
	return kong.Vars{
		"peers":       strconv.Itoa(limits.PeersPerRoom),
		"rooms":       strconv.Itoa(limits.Rooms),
		"connections": strconv.Itoa(limits.Connections),
		"perAddress":  strconv.Itoa(limits.ConnectionsPerAddress),
		"joins":       strconv.Itoa(limits.JoinsPerSecond),
		"messages":    strconv.Itoa(limits.MessagesPerSecond),
		"codes":       strconv.Itoa(limits.CodesPerMinute),
	}
}

// Validate refuses settings that would silently do nothing.
func (c *serveCommand) Validate() error {
	switch {
	case c.SecretFile != nil && *c.SecretFile == "": // an unset variable in a script
		return errors.New("--secret-file is empty: name a file, or leave it out to admit anyone")
	case !c.TURN.IsValid() && (c.TURNPublicIP.IsValid() || c.TURNMaxPort != 0 || len(c.TURNAllow) > 0):
		return errors.New("--turn-public-ip, --turn-min-port, --turn-max-port and --turn-allow need --turn")
	case !c.TURN.IsValid() && c.TURNTCP+c.TURNTLS != "":
		return errors.New("--turn-tcp and --turn-tls need --turn, since what they carry is relayed as UDP")
	case c.TURNHost != "" && c.TURNTLS == "":
		return errors.New("--turn-host needs --turn-tls")
	case len(c.ICE) == 0 && (c.ICEUsername != "" || c.ICESecretFile != ""):
		return errors.New("--ice-username and --ice-secret-file need --ice")
	case min(c.MaxPeers, c.MaxRooms, c.MaxConnections, c.MaxPerAddress, c.JoinRate, c.MessageRate, c.CodeRate) < 1:
		return errors.New("--max-peers, --max-rooms, --max-connections, --max-per-address, --join-rate, --message-rate and --code-rate must be at least 1")
	case min(c.Ping, c.CredentialTTL) <= 0:
		return errors.New("--ping and --credential-ttl must be positive")
	}
	return nil
}

func (c *serveCommand) Run(ctx context.Context) error {
	config, err := c.config()
	if err != nil {
		return err
	}
	running, err := daemon.Open(ctx, config)
	if errors.Is(err, context.Canceled) {
		return nil // It was told to stop while it waited for NATS.
	} else if err != nil {
		return err
	}
	return running.Serve(ctx)
}

func (c *serveCommand) config() (daemon.Config, error) {
	secret, err := daemon.ReadSecret(*cmp.Or(c.SecretFile, new("")))
	if err != nil {
		return daemon.Config{}, err
	}
	iceSecret, err := daemon.ReadSecret(c.ICESecretFile)
	if err != nil {
		return daemon.Config{}, err
	}
	return daemon.Config{
		Listen:   c.Listen,
		TLSCert:  c.TLSCert,
		TLSKey:   c.TLSKey,
		NATS:     c.NATS,
		NATSWait: c.NATSWait,
		Drain:    c.Drain,
		TURNTCP:  c.TURNTCP,
		TURNTLS:  c.TURNTLS,
		TURNHost: c.TURNHost,
		Outside:  daemon.Outside{URLs: c.ICE, Secret: iceSecret, Username: c.ICEUsername},
		TURN: turn.Config{
			Address:  c.TURN,
			PublicIP: c.TURNPublicIP,
			MinPort:  c.TURNMinPort,
			MaxPort:  c.TURNMaxPort,
			Allow:    c.TURNAllow,
		},
		Rooms: server.Config{
			Secret:             secret,
			Origins:            c.Origin,
			Proxies:            c.TrustProxy,
			CredentialLifetime: c.CredentialTTL,
			PingInterval:       c.Ping,
			Log:                c.logger(),
			Limits: server.Limits{
				PeersPerRoom:          c.MaxPeers,
				Rooms:                 c.MaxRooms,
				Connections:           c.MaxConnections,
				ConnectionsPerAddress: c.MaxPerAddress,
				JoinsPerSecond:        c.JoinRate,
				MessagesPerSecond:     c.MessageRate,
				CodesPerMinute:        c.CodeRate,
			},
		},
	}, nil
}

func (c *serveCommand) logger() *slog.Logger {
	options := &slog.HandlerOptions{Level: c.LogLevel}
	if c.LogFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}
