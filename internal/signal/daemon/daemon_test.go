package daemon

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	natsserver "github.com/nats-io/nats-server/v2/server"
	"github.com/pion/stun/v4"
	pion "github.com/pion/turn/v5"
	"go.uber.org/goleak"

	"github.com/baton/baton/internal/signal/turn"
	"github.com/baton/baton/signaling"
	"github.com/baton/baton/transport"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const anyPort = "127.0.0.1:0"

// patience is generous, since it is used up only when a test fails.
const patience = 30 * time.Second

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type running struct {
	*Daemon
	interrupt context.CancelFunc
	wait      func() error
}

func start(t *testing.T, config Config) running {
	t.Helper()
	config.Listen = anyPort
	daemon := must(Open(t.Context(), config))
	ctx, interrupt := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- daemon.Serve(ctx) }()
	r := running{daemon, interrupt, sync.OnceValue(func() error { return <-served })}
	t.Cleanup(func() {
		if err := r.wait(); err != nil {
			t.Error(err)
		}
	})
	return r
}

func (r running) get(path string) (status int, body string) {
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Get("http://" + r.Addr().String() + path)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

type member struct {
	*signaling.Conn
	self    transport.Peer
	welcome signaling.Welcome
}

func (r running) join(t *testing.T, name string) (member, error) {
	client := must(signaling.NewClient("ws://"+r.Addr().String()+"/metrics", name, "")) // No name is reserved.
	conn, welcome, err := client.Dial(t.Context())
	if err == nil {
		t.Cleanup(func() { conn.Close() })
	}
	return member{conn, client.Self(), welcome}, err
}

func (m member) expect(t *testing.T, kind signaling.EventKind, from member) signaling.Event {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	event, err := m.Receive(ctx)
	if err != nil || event.Kind != kind || event.Peer != from.self {
		t.Fatalf("%s got %+v, %v; want kind %d from %s", m.self.Name, event, err, kind, from.self.Name)
	}
	return event
}

func TestHealthAndMetrics(t *testing.T) {
	d := start(t, Config{})
	must(d.join(t, "a"))
	if _, err := d.join(t, "a"); !errors.Is(err, signaling.ErrNameTaken) {
		t.Error(err)
	}
	if status, body := d.get("/healthz"); status != http.StatusOK {
		t.Error(status, body)
	}
	_, metrics := d.get("/metrics")
	for _, line := range []string{"baton_signal_peers 1\n", `baton_signal_refusals_total{code="name-taken"} 1`, "# TYPE go_goroutines"} {
		if !strings.Contains(metrics, line) {
			t.Errorf("no %q in:\n%s", line, metrics)
		}
	}
}

func startNATS(t *testing.T, port int, users ...*natsserver.User) *natsserver.Server {
	t.Helper()
	broker := must(natsserver.NewServer(&natsserver.Options{Host: "127.0.0.1", Port: port, Users: users, NoLog: true, NoSigs: true}))
	broker.Start()
	t.Cleanup(broker.Shutdown)
	if !broker.ReadyForConnections(patience) {
		t.Fatal("NATS did not start")
	}
	return broker
}

func TestTwoServersShareARoomThroughANATSOutage(t *testing.T) {
	onTheWallClock(t)
	t.Parallel()
	broker := startNATS(t, natsserver.RANDOM_PORT)
	east, west := start(t, Config{NATS: broker.ClientURL()}), start(t, Config{NATS: broker.ClientURL()})
	a, b := must(east.join(t, "a")), must(west.join(t, "b"))
	a.expect(t, signaling.Joined, b)
	if members := b.welcome.Members; len(members) != 1 || members[0] != a.self {
		t.Fatalf("b found %v", members)
	}
	if _, err := west.join(t, "a"); !errors.Is(err, signaling.ErrNameTaken) {
		t.Fatalf("a second a got %v", err)
	}

	port := broker.Addr().(*net.TCPAddr).Port
	broker.Shutdown()
	a.expect(t, signaling.Left, b)
	b.expect(t, signaling.Left, a)
	east.awaitHealth(t, http.StatusServiceUnavailable)
	if status, body := east.get("/livez"); status != http.StatusOK {
		t.Error(status, body)
	}
	startNATS(t, port)
	a.expect(t, signaling.Joined, b)
	b.expect(t, signaling.Joined, a)

	east.awaitHealth(t, http.StatusOK)
	if err := b.Send(a.self, []byte("offer")); err != nil {
		t.Fatal(err)
	}
	if got := a.expect(t, signaling.Signal, b).Payload; string(got) != "offer" {
		t.Errorf("got %q", got)
	}
	west.interrupt()
	a.expect(t, signaling.Left, b)
}

func onTheWallClock(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs on the wall clock")
	}
}

func (r running) awaitHealth(t *testing.T, want int) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(10 * time.Millisecond) {
		if status, body := r.get("/healthz"); status == want {
			return
		} else if time.Now().After(deadline) {
			t.Fatalf("/healthz stays at %d %s", status, body)
		}
	}
}

func TestANATSThatDeniesEndsTheStartAtOnce(t *testing.T) {
	nothing := &natsserver.SubjectPermission{Deny: []string{">"}}
	broker := startNATS(t, natsserver.RANDOM_PORT,
		&natsserver.User{Username: "deaf", Password: "hunter2", Permissions: &natsserver.Permissions{Subscribe: nothing}},
		&natsserver.User{Username: "mute", Password: "hunter2", Permissions: &natsserver.Permissions{Publish: nothing}})
	for user, says := range map[string]string{"stranger": "authorization violation", "deaf": "for subscription", "mute": "for publish"} {
		ctx, cancel := context.WithTimeout(t.Context(), patience)
		defer cancel()
		_, err := Open(ctx, Config{Listen: "127.0.0.1:0", NATS: "nats://" + user + ":hunter2@" + broker.Addr().String(), NATSWait: time.Hour})
		if err == nil || !strings.Contains(strings.ToLower(err.Error()), says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s got %v", user, err)
		}
	}
}

func TestDrainingWaitsForARelayInUse(t *testing.T) {
	d := start(t, Config{TURN: turn.Config{Address: netip.MustParseAddrPort("127.0.0.1:0")}, Drain: patience})
	a := must(d.join(t, "a"))
	ice := a.welcome.ICEServers[1]
	socket := must(net.ListenPacket("udp4", "127.0.0.1:0"))
	defer socket.Close()
	address, _, _ := strings.Cut(strings.TrimPrefix(ice.URLs[0], "turn:"), "?")
	client := must(pion.NewClient(&pion.ClientConfig{TURNServerAddr: address, Conn: socket, Username: ice.Username, Password: ice.Credential}))
	defer client.Close()
	if err := client.Listen(); err != nil {
		t.Fatal(err)
	}
	relay := must(client.Allocate())

	d.interrupt()
	if _, err := a.Receive(t.Context()); !errors.Is(err, signaling.ErrDraining) {
		t.Errorf("the peer got %v", err)
	}
	if status, body := d.get("/healthz"); status != http.StatusServiceUnavailable {
		t.Error(status, body)
	}
	if err := client.CreatePermission(socket.LocalAddr()); err != nil {
		t.Errorf("the relay is gone: %v", err)
	}
	relay.Close()
	if err := d.wait(); err != nil || d.turn.Allocations() != 0 {
		t.Errorf("stopped with %d relays: %v", d.turn.Allocations(), err)
	}
}

func write(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOutsideServers(t *testing.T) {
	urls, expiry := []string{"turn:turn.test", "stun:stun.test:3478"}, time.Unix(99, 0)
	_, password := turn.Credentials([]byte("secret"), "a", expiry)
	for username, want := range map[string][2]string{"": {"99:a", password}, "fixed": {"fixed", "secret"}} {
		got := must(Outside{urls, []byte("secret"), username}.source())("a", expiry)
		if len(got) != 2 || got[0].URLs[0] != urls[1] || got[0].Credential != "" || [2]string{got[1].Username, got[1].Credential} != want {
			t.Errorf("got %+v", got)
		}
	}
	if got := must(start(t, Config{}).join(t, "a")).welcome.ICEServers; got != nil {
		t.Errorf("by default, peers get %v", got)
	}
}

var iceURLs = map[string]bool{
	"stun:stun.test": true, "STUN:[::1]": true, "turn:192.0.2.1:3478": true, "turns:turn.test:443?transport=tcp": true,
	"stun:[::1]x": false, "stun:stun.test:0": false, "stun:stun.test:99999": false, "turn:turn.test?transport=sctp": false,
	"turn:user@turn.test": false, "turn://turn.test": false, "stun: stun.test": false,
}

func TestOnlyURLsThatPeersCanUseAreHandedOut(t *testing.T) {
	for text, want := range iceURLs {
		if isICEURL(text) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func FuzzICEURL(f *testing.F) {
	for text := range iceURLs {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if isICEURL(text) && must(stun.ParseURI(text)).Port>>16 != 0 {
			t.Errorf("accepted %q", text)
		}
	})
}

func TestOpenNamesWhatIsWrongButNoPassword(t *testing.T) {
	hangsUp := httptest.NewUnstartedServer(nil)
	hangsUp.Config.ConnState = func(conn net.Conn, _ http.ConnState) { conn.Close() }
	hangsUp.Start()
	defer hangsUp.Close()
	for says, config := range map[string]Config{
		"TLS certificate":  {TLSCert: filepath.Join(t.TempDir(), "missing")},
		"connect to NATS":  {NATS: "nats://user:hunter2@" + hangsUp.Listener.Addr().String()},
		"NATS URL":         {NATS: "nats://user:hunter2@[bad"},
		"needs --tls-cert": {TURNTLS: anyPort},
		"--turn-tcp":       {TURNTCP: hangsUp.Listener.Addr().String()},
		"ICE URL 1":        {Outside: Outside{URLs: []string{"https://user:hunter2@turn.test"}}},
		"ice-secret-file":  {Outside: Outside{URLs: []string{"turn:turn.test"}}},
	} {
		config.Listen = "127.0.0.1:0"
		if _, err := Open(t.Context(), config); err == nil || !strings.Contains(err.Error(), says) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q", err, says)
		}
	}
}

func TestReadSecret(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret")
	for content, want := range map[string]string{" a b\r\n": "a b", "\n": "", strings.Repeat("x", maxSecretFile+1): ""} {
		if got, err := ReadSecret(write(t, path, []byte(content))); string(got) != want || (err == nil) != (want != "") {
			t.Errorf("%.10q gave %.10q, %v", content, got, err)
		}
	}
}
