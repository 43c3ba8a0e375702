package mesh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	network "github.com/pion/transport/v5"

	"github.com/baton/baton/mesh/internal/gossip"
	"github.com/baton/baton/mesh/internal/rtc"
	"github.com/baton/baton/signaling"
	"github.com/baton/baton/transport"
)

// Options are a peer's settings. Only Name is required.
type Options struct {
	// Name must be unique in the room.
	Name string
	// Token is for a signal server that demands one.
	Token string
	// Room finds a room by quick match or by its code, or makes a private one. The
	// URL then names a game. The default is the room that the URL names.
	Room signaling.Request
	// Loopback keeps the links, and any use of STUN or TURN, on this machine's
	// loopback addresses. The default is every interface. A browser chooses its
	// addresses itself.
	Loopback bool
	// ICEServers are used besides those that the signal server hands out. There
	// are no built-in ones.
	ICEServers []ICEServer
	// RelayLimit is the most that this peer uploads for others that cannot reach
	// each other, in kbit/s on the wire. One sender gets at most half of it, and the
	// rest is dropped. The default is 4,000.
	RelayLimit int
	// HTTPClient, if set, connects to the signal server: for a private certificate
	// authority, say. A browser ignores it.
	HTTPClient *http.Client
	// Logger is told of outages and changes of path. The default is silence.
	Logger *slog.Logger

	// network replaces the machine's network in tests.
	network network.Net
}

// ICEServer is a STUN or TURN server, with the credentials for it.
type ICEServer = signaling.ICEServer

// ErrUnreachable is wrapped by Join's error when the room has peers, but no link
// to any of them could be made.
var ErrUnreachable = errors.New("no peer in the room could be reached")

// Validate reports the first setting, other than the name, that Join would refuse.
func (o Options) Validate() error {
	if o.RelayLimit < 0 {
		return fmt.Errorf("Options.RelayLimit is %d: give it in kbit/s, or 0 for the default", o.RelayLimit)
	}
	if err := checkICEServers(o.ICEServers); err != nil {
		return fmt.Errorf("Options.ICEServers: %w", err)
	}
	return o.Room.Validate()
}

// Join enters the room at a URL such as wss://example.org/garage. If the room is
// empty it returns at once, and the first Poll has no event. Otherwise it returns
// when the first link is up, and the first event is Joined.
//
// The context bounds only the joining, which gives up by itself after 8 s without
// the server, or 20 s without a link or with a server that is restarting. A refusal
// by the server is a *[signaling.Refusal].
func Join(ctx context.Context, url string, options Options) (*Mesh, error) {
	if err := rtc.Check(); err != nil {
		return nil, err
	}
	if err := options.Validate(); err != nil {
		return nil, err
	}
	client, err := signaling.NewClient(url, options.Name, options.Token)
	if err != nil {
		return nil, err
	}
	client.HTTPClient, client.Request = options.HTTPClient, options.Room
	conn, welcome, err := dialFirst(ctx, client)
	if _, refused := errors.AsType[*signaling.Refusal](err); err != nil && !refused && ctx.Err() == nil {
		return nil, fmt.Errorf("%w; check the URL, and that the server is running", err)
	} else if err != nil {
		return nil, err
	}
	m, err := newMesh(client.Self(), options)
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}

	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	m.client, m.stop = client, stop
	m.locked(func(now time.Time) { m.welcomed(welcome, now) })
	m.running.Go(func() { m.stayConnected(life, client, conn) })
	m.running.Go(func() { m.keepTicking(life) })
	if err := m.awaitRoom(ctx); err != nil {
		return nil, errors.Join(err, m.Close())
	}
	return m, nil
}

func newMesh(self transport.Peer, options Options) (*Mesh, error) {
	m := &Mesh{
		self:    self,
		options: options,
		log:     options.Logger,
		changed: make(chan struct{}, 1),
		peers:   map[uint64]*peer{},
		links:   map[*link]bool{},
		listed:  map[uint64]bool{},
		ticked:  time.Now(),
	}
	if m.log == nil {
		m.log = slog.New(slog.DiscardHandler)
	}
	m.relaying = m.newRelayLimiter(1)
	var err error
	if m.keys, err = newKeyring(self.Instance, time.Now()); err != nil {
		return nil, fmt.Errorf("making a key: %w", err)
	}
	if m.gossip, err = gossip.Start(self.Instance, carrier{m}, m.log); err != nil {
		return nil, fmt.Errorf("starting to gossip: %w", err)
	}
	return m, nil
}

func (m *Mesh) awaitRoom(ctx context.Context) error {
	timeout := time.NewTimer(firstLinkTimeout)
	defer timeout.Stop()
	for !m.entered() {
		select {
		case <-m.changed:
		case <-ctx.Done():
			return fmt.Errorf("connecting to the room's peers: %w", context.Cause(ctx))
		case <-timeout.C:
			return m.explainFailure()
		}
	}
	return nil
}

// entered reports whether a peer has joined us, or there is nobody to wait for.
func (m *Mesh) entered() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.events.len() > 0 {
		return true
	}
	for _, p := range m.peers {
		if p.onServer && !p.gone {
			return false
		}
	}
	// However late the first Poll comes, it must show the room as it is now.
	m.events.pauseOnce = m.server.connected
	return m.server.connected
}

func (m *Mesh) wakeJoin() {
	select {
	case m.changed <- struct{}{}:
	default:
	}
}

// stage is how far the making of a link to a peer has ever come.
type stage uint8

const (
	listedByServer stage = iota
	otherVersion
	described
	opened
)

func (m *Mesh) explainFailure() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	var names []string
	var furthest stage
	var fault error
	for _, p := range m.peers {
		names = append(names, p.Name)
		furthest = max(furthest, p.reached)
		fault = cmp.Or(fault, p.fault)
	}
	slices.Sort(names)

	var why string
	switch {
	case furthest == opened:
		why = "a link opened but was not accepted, as when a running peer already has this name; try another name"
	case fault != nil:
		why = "WebRTC failed: " + fault.Error()
	case furthest == described && m.options.Loopback:
		why = "ICE found no path; loopback reaches only peers on this machine, so try without it"
	case furthest == described && m.server.ice.allocations() > 0:
		why = "ICE found no path, even through TURN; check that the TURN server can be reached and that UDP is not blocked"
	case furthest == described:
		why = "ICE found no path; allow UDP in the firewall, or give the signal server a TURN server (signal --turn)"
	case furthest == otherVersion:
		why = "they run another version of the protocol; use the same version of the game"
	case !m.server.connected:
		why = "the signal server was lost during signalling; check that it is running"
	default:
		why = "nobody answered through the signal server, so they may be frozen or cut off; try again"
	}
	if furthest == described && m.server.iceFault != nil {
		why += "; " + m.server.iceFault.Error()
	}
	return fmt.Errorf("%w in %v (%s): %s", ErrUnreachable, firstLinkTimeout, strings.Join(names, ", "), why)
}
