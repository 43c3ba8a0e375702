package turn

import (
	"net"
	"net/netip"
	"strings"
	"testing"
	"time"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"
	"go.uber.org/goleak"

	"github.com/baton/baton/signaling"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var loopback = netip.MustParseAddrPort("127.0.0.1:0")

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func start(t *testing.T, config Config) *Server {
	t.Helper()
	config.Address = loopback
	s, err := Listen(config)
	check(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func socket(t *testing.T) net.PacketConn {
	t.Helper()
	conn, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(loopback))
	check(t, err)
	t.Cleanup(func() { conn.Close() })
	return conn
}

func credentials(s *Server, user string, lifetime time.Duration) signaling.ICEServer {
	return s.ICEServers(user, time.Now().Add(lifetime))[1]
}

// allocate always talks to the server's loopback socket, whatever it advertises.
func allocate(t *testing.T, s *Server, ice signaling.ICEServer) (*turn.Client, net.PacketConn, error) {
	t.Helper()
	return allocateOver(t, socket(t), s, ice)
}

func allocateOver(t *testing.T, conn net.PacketConn, s *Server, ice signaling.ICEServer) (*turn.Client, net.PacketConn, error) {
	t.Helper()
	client, err := turn.NewClient(&turn.ClientConfig{
		TURNServerAddr: netip.AddrPortFrom(loopback.Addr(), s.Addr().Port()).String(),
		Conn:           conn,
		Username:       ice.Username,
		Password:       ice.Credential,
		LoggerFactory:  &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled},
	})
	check(t, err)
	t.Cleanup(client.Close)
	check(t, client.Listen())
	relay, err := client.Allocate()
	if err == nil {
		t.Cleanup(func() { relay.Close() })
	}
	return client, relay, err
}

func carries(t *testing.T, from, to net.PacketConn) {
	t.Helper()
	_, err := from.WriteTo([]byte("datagram"), to.LocalAddr())
	check(t, err)
	check(t, to.SetReadDeadline(time.Now().Add(20*time.Second)))
	buffer := make([]byte, 100)
	n, sender, err := to.ReadFrom(buffer)
	check(t, err)
	if string(buffer[:n]) != "datagram" || sender.String() != from.LocalAddr().String() {
		t.Fatalf("got %q from %v", buffer[:n], sender)
	}
}

func TestRelaysBothWaysFromItsPortRange(t *testing.T) {
	s := start(t, Config{MinPort: 24000, MaxPort: 24999})
	_, relay, err := allocate(t, s, credentials(s, "a", time.Hour))
	check(t, err)
	peer := socket(t)
	carries(t, relay, peer)
	carries(t, peer, relay)
	if port := addrPort(relay.LocalAddr()).Port(); port/1000 != 24 || s.Allocations() != 1 || s.BytesSent() != 8 {
		t.Errorf("port %d, %d allocations, %d bytes", port, s.Allocations(), s.BytesSent())
	}
}

func TestEveryPortOfASmallRangeCanBeHad(t *testing.T) {
	const ports = 60
	s := start(t, Config{MinPort: 25000, MaxPort: 25000 + ports - 1})
	for i := range ports + 1 {
		if _, _, err := allocate(t, s, credentials(s, "a", time.Hour)); (err == nil) != (i < ports) {
			t.Fatalf("allocation %d: %v", i, err)
		}
	}
}

func TestOnlyItsOwnFreshCredentialsAllocate(t *testing.T) {
	s := start(t, Config{})
	extended := credentials(s, "a", -time.Hour)
	extended.Username = credentials(s, "a", time.Hour).Username
	for name, ice := range map[string]signaling.ICEServer{
		"made-up":          {Username: "a", Credential: "b"},
		"expired":          credentials(s, "a", -time.Minute),
		"extended":         extended,
		"another server's": credentials(start(t, Config{}), "a", time.Hour),
	} {
		if _, _, err := allocate(t, s, ice); err == nil {
			t.Errorf("%s credentials got a relay", name)
		}
	}
}

func TestARelayOutlivesItsCredentials(t *testing.T) {
	s := start(t, Config{})
	ice := credentials(s, "a", time.Hour)
	_, relay, err := allocate(t, s, ice)
	check(t, err)

	s.mu.Lock()
	s.now = func() time.Time { return time.Now().Add(2 * time.Hour) }
	s.mu.Unlock()
	carries(t, relay, socket(t)) // A new peer needs a permission, which is authenticated.
	if _, _, err := allocate(t, s, ice); err == nil {
		t.Error("expired credentials got a second relay")
	}
}

func TestAPublicServerKeepsOffLoopbackUnlessAllowed(t *testing.T) {
	for _, allow := range [][]netip.Prefix{nil, prefixes("127.0.0.0/8")} {
		s := start(t, Config{PublicIP: netip.MustParseAddr("203.0.113.7"), Allow: allow})
		client, _, err := allocate(t, s, credentials(s, "a", time.Hour))
		check(t, err)
		if err := client.CreatePermission(socket(t).LocalAddr()); (err == nil) != (allow != nil) {
			t.Errorf("allowing %v: %v", allow, err)
		}
	}
}

func TestEachUserHasAQuota(t *testing.T) {
	s := start(t, Config{})
	for i := range maxAllocationsPerUser + 1 {
		if _, _, err := allocate(t, s, credentials(s, "a", time.Hour)); (err == nil) != (i < maxAllocationsPerUser) {
			t.Fatalf("allocation %d: %v", i, err)
		}
	}
	_, _, err := allocate(t, s, credentials(s, "b", time.Hour))
	check(t, err)
}

func TestEachRelayHasAQuotaOfDestinations(t *testing.T) {
	s := start(t, Config{})
	client, relay, err := allocate(t, s, credentials(s, "a", time.Hour))
	check(t, err)
	// A permission sends nothing to its address.
	permit := func(i int) error {
		return client.CreatePermission(&net.UDPAddr{IP: net.IPv4(127, 0, 0, byte(1+i)), Port: 9})
	}
	for i := range maxDestinations + 1 {
		if err := permit(i); (err == nil) != (i < maxDestinations) {
			t.Fatalf("destination %d: %v", i, err)
		}
	}
	check(t, permit(0)) // Those that it has can be renewed.

	check(t, relay.Close())
	_, other, err := allocate(t, s, credentials(s, "a", time.Hour)) // The server takes requests in order.
	check(t, err)
	carries(t, other, socket(t))
	s.destinations.mu.Lock()
	defer s.destinations.mu.Unlock()
	if len(s.destinations.of) != 1 {
		t.Errorf("with one relay left, it remembers %v", s.destinations.of)
	}
}

func TestEachRelayHasAQuotaOfChannels(t *testing.T) {
	s := start(t, Config{})
	client, relay, err := allocate(t, s, credentials(s, "a", time.Hour))
	check(t, err)
	first := socket(t)
	carries(t, relay, first) // The client binds a channel to each, in the background.
	for range maxChannels - 2 {
		carries(t, relay, socket(t))
	}
	check(t, client.CreatePermission(first.LocalAddr()))
	carries(t, relay, socket(t))
	for deadline := time.Now().Add(20 * time.Second); client.CreatePermission(first.LocalAddr()) == nil; {
		if time.Now().After(deadline) {
			t.Fatal("it may bind more")
		}
	}
}

func TestCredentialsFollowTheRESTScheme(t *testing.T) {
	username, password := Credentials([]byte("secret"), "a", time.Now().Add(time.Hour))
	_, key, ok := turn.LongTermTURNRESTAuthHandler("secret", nil)(&turn.RequestAttributes{Username: username, Realm: realm})
	if !ok || string(key) != string(turn.GenerateAuthKey(username, realm, password)) {
		t.Errorf("pion does not accept %s", username)
	}
}

func TestBadConfigs(t *testing.T) {
	for says, config := range map[string]Config{
		"public IP": {Address: netip.MustParseAddrPort("0.0.0.0:0")},
		"range":     {Address: loopback, MinPort: 9, MaxPort: 8},
	} {
		if _, err := Listen(config); err == nil || !strings.Contains(err.Error(), says) {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}
