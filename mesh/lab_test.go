//go:build !js

package mesh

import (
	"context"
	"encoding/binary"
	"flag"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"

	"github.com/baton/baton/mesh/internal/fakenet"
	"github.com/baton/baton/signaling/server"
	"github.com/baton/baton/transport"
)

var (
	seed    = flag.Uint64("seed", 1, "the seed of the network's losses")
	verbose = flag.Bool("log", false, "print the peers' debug logs")
)

var (
	good = fakenet.Quality{Delay: 10 * time.Millisecond, Jitter: 2 * time.Millisecond}
	wifi = fakenet.Quality{Delay: 40 * time.Millisecond, Jitter: 10 * time.Millisecond, Loss: 0.02}
	bad  = fakenet.Quality{Delay: 80 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.10}
)

// lab runs real meshes and the real signal server on a fake network, in virtual
// time. synctest fails the test if any goroutine outlives it.
type lab struct {
	*testing.T
	*fakenet.Network
	serverHost *fakenet.Host
	config     server.Config
	options    Options
	turn       *turn.Server
	// allocated counts every TURN allocation that was ever made.
	allocated atomic.Int64

	mu         sync.Mutex
	rooms      *server.Server
	listener   *fakenet.Listener
	stopServer func()
	cleanups   []func()
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it plays for long")
	}
}

func inLab(t *testing.T, quality fakenet.Quality, test func(l *lab)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		l := &lab{T: t, Network: fakenet.New(*seed, quality)}
		l.serverHost = l.NewHost()
		l.startServer()
		defer l.close()
		test(l)
	})
}

func (l *lab) close() {
	for _, cleanup := range slices.Backward(l.cleanups) {
		cleanup()
	}
	l.stopServer()
	if n := l.Sockets(); n != 0 {
		l.Errorf("%d sockets are still open", n)
	}
	if l.Failed() {
		l.Logf("the seed was %d", *seed)
	}
	time.Sleep(3 * time.Minute) // The fake network's streams take a while to give up.
}

func (l *lab) later(cleanup func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.cleanups = append(l.cleanups, cleanup)
}

func (l *lab) startServer() {
	rooms, err := server.New(l.config)
	if err != nil {
		l.Fatal(err)
	}
	listener, web := l.serverHost.Listen(), &http.Server{Handler: rooms, ReadHeaderTimeout: time.Minute}
	go web.Serve(listener) //nolint:errcheck // It ends when the listener closes.
	l.mu.Lock()
	defer l.mu.Unlock()
	l.rooms, l.listener = rooms, listener
	l.stopServer = func() {
		listener.Close()
		web.Close()
		rooms.Close()
	}
}

// startTURN restarts the signal server with a TURN server that, as most do,
// refuses to refresh an allocation whose credentials have expired.
func (l *lab) startTURN(credentialLifetime time.Duration) {
	address := l.serverHost.IP().String()
	conn, err := l.serverHost.ListenPacket("udp4", address+":3478")
	if err != nil {
		l.Fatal(err)
	}
	quiet := &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled}
	relay, err := turn.NewServer(turn.ServerConfig{
		LoggerFactory:      quiet,
		AllocationLifetime: credentialLifetime,
		AuthHandler:        turn.LongTermTURNRESTAuthHandler("secret", quiet.NewLogger("")),
		EventHandler:       turn.EventHandler{OnAllocationCreated: func(_, _ net.Addr, _, _, _ string, _ net.Addr, _ int) { l.allocated.Add(1) }},
		PacketConnConfigs: []turn.PacketConnConfig{{
			PacketConn: conn,
			RelayAddressGenerator: &turn.RelayAddressGeneratorStatic{
				RelayAddress: net.ParseIP(address), Address: address, Net: l.serverHost,
			},
		}},
	})
	if err != nil {
		l.Fatal(err)
	}
	l.turn = relay
	l.later(func() {
		relay.Close()
		synctest.Wait()
	})
	l.config.CredentialLifetime = credentialLifetime
	l.config.ICEServers = func(user string, expiry time.Time) []ICEServer {
		name, password, _ := turn.GenerateLongTermTURNRESTCredentials("secret", user, time.Until(expiry))
		return []ICEServer{{URLs: []string{"turn:" + address + ":3478"}, Username: name, Credential: password}}
	}
	l.stopServer()
	l.startServer()
}

func (l *lab) url() string { return fmt.Sprintf("ws://%s:7400/yard", l.serverHost.IP()) }

func (l *lab) httpClient(host *fakenet.Host) *http.Client {
	return &http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			l.mu.Lock()
			listener := l.listener
			l.mu.Unlock()
			return listener.Connect(ctx, host)
		},
	}}
}

func (l *lab) tryJoin(name string, host *fakenet.Host) (*player, error) {
	options := l.options
	options.Name, options.HTTPClient, options.network = name, l.httpClient(host), host
	if *verbose {
		options.Logger = slog.New(slog.NewTextHandler(l.Output(), &slog.HandlerOptions{Level: slog.LevelDebug})).With("self", name)
	}
	m, err := Join(l.Context(), l.url(), options)
	if err != nil {
		return nil, err
	}
	p := newPlayer(l.T, m)
	p.host = host
	l.later(p.quit)
	return p, nil
}

func (l *lab) joinFrom(name string, host *fakenet.Host) *player {
	l.Helper()
	p, err := l.tryJoin(name, host)
	if err != nil {
		l.Fatal(err)
	}
	return p
}

func (l *lab) join(name string) *player {
	l.Helper()
	return l.joinFrom(name, l.NewHost())
}

// gather starts a player for each letter, and waits until all have direct links.
func (l *lab) gather(names string) []*player {
	l.Helper()
	var players []*player
	for _, name := range names {
		players = append(players, l.join(string(name)))
	}
	l.within(15*time.Second, "every pair has a link", func() bool {
		return everyPair(players, func(a, b *player) bool { return a.hears(b) && a.Route(b.Self()).Via == "" })
	})
	return players
}

func (l *lab) within(limit time.Duration, what string, done func() bool) {
	l.Helper()
	within(l.T, limit, what, done)
}

func within(t *testing.T, limit time.Duration, what string, done func() bool) {
	t.Helper()
	start := time.Now()
	for !done() {
		if time.Since(start) > limit {
			t.Fatalf("not within %v: %s", limit, what)
		}
		time.Sleep(10 * time.Millisecond)
	}
	t.Logf("after %v: %s", time.Since(start).Round(time.Millisecond), what)
}

func everyPair(players []*player, holds func(a, b *player) bool) bool {
	for _, a := range players {
		for _, b := range players {
			if a != b && !holds(a, b) {
				return false
			}
		}
	}
	return true
}

// playing returns a condition: everyone has a datagram that each other one sent
// after this call.
func playing(players ...*player) func() bool {
	since := time.Now()
	return func() bool {
		return everyPair(players, func(a, b *player) bool { return a.latest(b).After(since) })
	}
}

func (l *lab) expectNoLeft(players ...*player) {
	l.Helper()
	for _, p := range players {
		if n := p.lefts(); n != 0 {
			l.Errorf("%s saw %d peers leave", p.Self().Name, n)
		}
	}
}

// player stands in for a session. It sends every member the time, and holds the
// events to the promises of package transport.
type player struct {
	*Mesh
	t    *testing.T
	host *fakenet.Host
	quit func()

	state    sync.Mutex
	size     int
	interval time.Duration
	members  map[transport.Peer]time.Time // when the newest datagram was sent
	left     int
	stale    int // datagrams that took over half a second
	charged  map[transport.Peer]int
}

func newPlayer(t *testing.T, m *Mesh) *player {
	p := &player{
		Mesh: m, t: t, size: 20, interval: 100 * time.Millisecond,
		members: map[transport.Peer]time.Time{}, charged: map[transport.Peer]int{},
	}
	stop := make(chan struct{})
	var running sync.WaitGroup
	running.Go(func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(p.frame()):
			}
		}
	})
	p.quit = sync.OnceFunc(func() {
		close(stop)
		running.Wait()
		m.Close()
	})
	return p
}

func (p *player) frame() time.Duration {
	p.state.Lock()
	defer p.state.Unlock()
	p.poll()
	datagram := make([]byte, p.size)
	binary.BigEndian.PutUint64(datagram, uint64(time.Now().UnixNano()))
	for member := range p.members {
		p.charged[member] += len(datagram) + p.Route(member).Overhead
		p.Send(member, datagram)
	}
	return p.interval
}

func (p *player) poll() {
	for event, ok := p.Poll(); ok; event, ok = p.Poll() {
		newest, member := p.members[event.Peer]
		if member == (event.Kind == transport.Joined) {
			p.t.Errorf("%s got event %d of %s, whose membership is %v", p.Self().Name, event.Kind, event.Peer.Name, member)
		}
		switch event.Kind {
		case transport.Joined:
			for other := range p.members {
				if other.Name == event.Peer.Name {
					p.t.Errorf("%s has two members named %s", p.Self().Name, other.Name)
				}
			}
			p.members[event.Peer] = time.Time{}
		case transport.Left:
			delete(p.members, event.Peer)
			p.left++
		case transport.Received:
			sent := time.Unix(0, int64(binary.BigEndian.Uint64(event.Data)))
			if sent.After(newest) {
				p.members[event.Peer] = sent
			}
			if time.Since(sent)-event.Waited > time.Second/2 {
				p.stale++
			}
		}
	}
}

// look reads the player's state when it is up to date.
func look[T any](p *player, read func() T) T {
	p.state.Lock()
	defer p.state.Unlock()
	p.poll()
	return read()
}

func (p *player) pace(size int, interval time.Duration) {
	p.state.Lock()
	defer p.state.Unlock()
	p.size, p.interval = size, interval
}

func (p *player) latest(from *player) time.Time {
	return look(p, func() time.Time { return p.members[from.Self()] })
}

func (p *player) sees(other *player) bool {
	return look(p, func() bool { _, ok := p.members[other.Self()]; return ok })
}

func (p *player) hears(from *player) bool        { return !p.latest(from).IsZero() }
func (p *player) lefts() int                     { return look(p, func() int { return p.left }) }
func (p *player) path(to *player) transport.Path { return p.Route(to.Self()).Path }

// spent returns what a session would reckon that it has cost to reach a peer.
func (p *player) spent(to *player) int {
	return look(p, func() int { return p.charged[to.Self()] + int(p.Route(to.Self()).Upkeep) })
}

func (p *player) lists(other *player) (listed bool) {
	p.locked(func(time.Time) { listed = p.listed[other.Self().Instance] })
	return listed
}
