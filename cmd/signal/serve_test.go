package main

import (
	"log/slog"
	"net/netip"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/baton/baton/internal/signal/daemon"
	"github.com/baton/baton/signaling/server"
)

func configFor(t *testing.T, arguments ...string) daemon.Config {
	t.Helper()
	var command serveCommand
	if _, err := kong.Must(&command, environment, limitDefaults()).Parse(arguments); err != nil {
		t.Fatal(err)
	}
	config, err := command.config()
	if err != nil {
		t.Fatal(err)
	}
	return config
}

func TestWithNoFlagsItNeedsNothingElse(t *testing.T) {
	c := configFor(t)
	if c.Listen != "127.0.0.1:7400" || c.NATS != "" || c.TURN.Address.IsValid() || c.Outside.URLs != nil || c.Rooms.Limits != server.DefaultLimits() {
		t.Errorf("%+v", c)
	}
}

func TestTheEnvironmentSetsWhatFlagsDoNot(t *testing.T) {
	t.Setenv("SIGNAL_TURN", "127.0.0.1:3478")
	t.Setenv("SIGNAL_TURN_ALLOW", "10.0.0.0/8,fd00::/8")
	t.Setenv("SIGNAL_LOG_LEVEL", "warn")
	t.Setenv("SIGNAL_MAX_PEERS", "5")
	c := configFor(t, "--max-peers", "6")
	if c.TURN.Address != netip.MustParseAddrPort("127.0.0.1:3478") || len(c.TURN.Allow) != 2 ||
		c.Rooms.Log.Enabled(t.Context(), slog.LevelInfo) || c.Rooms.Limits.PeersPerRoom != 6 {
		t.Errorf("%+v", c)
	}
}

func TestASettingThatWouldDoNothingIsAnError(t *testing.T) {
	for _, argument := range []string{
		"--secret-file=", "--turn-public-ip=203.0.113.7", "--turn-allow=10.0.0.0/8", "--turn-min-port=50000 --turn-max-port=50100",
		"--ice-username=u", "--ice-secret-file=f", "--max-peers=0", "--max-per-address=0", "--join-rate=0", "--ping=0s",
		"--turn-tcp=:443", "--turn-tls=:443", "--turn-host=example.org", "--code-rate=0",
	} {
		flag, _, _ := strings.Cut(argument, "=")
		if _, err := kong.Must(&serveCommand{}, environment, limitDefaults()).Parse(strings.Fields(argument)); err == nil || !strings.Contains(err.Error(), flag) {
			t.Errorf("%s: got %v", argument, err)
		}
	}
}
