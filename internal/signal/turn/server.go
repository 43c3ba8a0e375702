// Package turn is the signal command's embedded TURN server: pion/turn,
// with short-lived credentials, quotas and a guard on where it relays to.
package turn

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"

	"github.com/baton/baton/signaling"
)

const realm = "baton"

// Config sets up a Server. Only Address is required.
type Config struct {
	// Address is the UDP address to listen on. Relays use its IP too.
	Address netip.AddrPort
	// PublicIP is where peers reach the server, if that is not Address.
	PublicIP netip.Addr
	// MinPort and MaxPort bound the relays' ports. Zeros leave them to the system.
	MinPort, MaxPort uint16
	// Allow lists loopback, link-local or private networks to relay to.
	Allow []netip.Prefix
	// Streams are TCP and TLS ports to serve too. The server closes their
	// listeners, even if it fails to start.
	Streams []Stream
}

// Server relays UDP for the holders of its credentials, who reach it by UDP, TCP or TLS.
type Server struct {
	turn         *turn.Server
	destinations destinations
	relays       *relays
	conns        connections
	address      netip.AddrPort
	urls         []string
	secret       []byte

	mu      sync.Mutex
	now     func() time.Time
	holders map[endpoint]string // the user of each client's allocation
	held    map[string]int      // each user's count of allocations
}

// Listen starts a server, which the caller must Close.
func Listen(config Config) (*Server, error) {
	s, err := listen(config)
	if err != nil {
		for _, stream := range config.Streams {
			stream.Listener.Close()
		}
	}
	return s, err
}

func listen(config Config) (*Server, error) {
	bind := config.Address.Addr().Unmap()
	public := cmp.Or(config.PublicIP.Unmap(), bind)
	if !bind.IsValid() || public.IsUnspecified() {
		return nil, fmt.Errorf("peers cannot reach a TURN server at %v: give its public IP", config.Address)
	}
	if config.MinPort > config.MaxPort || config.MinPort == 0 && config.MaxPort != 0 {
		return nil, fmt.Errorf("%d to %d is not a range of TURN relay ports", config.MinPort, config.MaxPort)
	}
	socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(config.Address))
	if err != nil {
		return nil, fmt.Errorf("start the TURN server: %w", err)
	}
	s := &Server{
		relays:  &relays{bind: bind, guard: guard{public, config.Allow}, minPort: config.MinPort, maxPort: config.MaxPort},
		address: netip.AddrPortFrom(public, addrPort(socket.LocalAddr()).Port()),
		secret:  []byte(rand.Text()),
		now:     time.Now,
		holders: map[endpoint]string{},
		held:    map[string]int{},

		destinations: destinations{of: map[endpoint]*reach{}},
	}
	s.urls = []string{"turn:" + s.address.String() + "?transport=udp"}
	var streams []turn.ListenerConfig
	for _, stream := range config.Streams {
		s.urls = append(s.urls, stream.url(public))
		streams = append(streams, turn.ListenerConfig{
			Listener: streamListener{stream.Listener, &s.conns}, RelayAddressGenerator: s.relays, PermissionHandler: s.permits,
		})
	}
	s.turn, err = turn.NewServer(turn.ServerConfig{
		Realm:        realm,
		AuthHandler:  s.authenticate,
		QuotaHandler: s.withinQuota,
		EventHandler: turn.EventHandler{
			OnAllocationCreated: s.allocated, OnAllocationDeleted: s.freed,
			OnPermissionCreated: s.destinations.permitted, OnPermissionDeleted: s.destinations.lapsed,
			OnChannelCreated: s.destinations.bound, OnChannelDeleted: s.destinations.unbound,
		},
		// Pion logs each stray packet, with which anyone could fill a disk.
		LoggerFactory: &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled},
		// The default family follows the socket, which is IPv6 when bound to 0.0.0.0.
		StrictAddressFamily: public.Is4(),
		PacketConnConfigs:   []turn.PacketConnConfig{{PacketConn: socket, RelayAddressGenerator: s.relays, PermissionHandler: s.permits}},
		ListenerConfigs:     streams,
	})
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start the TURN server: %w", err), socket.Close())
	}
	return s, nil
}

// Addr returns where peers reach the server.
func (s *Server) Addr() netip.AddrPort { return s.address }

// ICEServers returns this server with credentials for a user. It suits the
// field of that name in the signal server's Config.
func (s *Server) ICEServers(user string, expiry time.Time) []signaling.ICEServer {
	username, password := Credentials(s.secret, user, expiry)
	return []signaling.ICEServer{
		{URLs: []string{"stun:" + s.address.String()}},
		{URLs: slices.Clone(s.urls), Username: username, Credential: password},
	}
}

// Allocations returns how many relays are in use.
func (s *Server) Allocations() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.holders)
}

// BytesSent returns the total that the relays have sent on their clients' behalf.
func (s *Server) BytesSent() uint64 { return s.relays.bytesOut.Load() }

// Close stops the server and its relays.
func (s *Server) Close() error {
	s.conns.close()
	return s.turn.Close()
}

func (s *Server) permits(client net.Addr, peer net.IP) bool {
	return s.relays.guard.permits(addr(peer)) && s.destinations.fits(client, peer)
}

// authenticate lets expired credentials keep up an allocation that they hold,
// though not make one. A WebRTC stack cannot change the credentials of a live
// allocation, so otherwise every relayed link would break when they expire.
func (s *Server) authenticate(request *turn.RequestAttributes) (user string, key []byte, ok bool) {
	user, expiry, ok := parseUsername(request.Username)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !ok || s.now().After(expiry) && s.holders[endpointOf(request.SrcAddr)] != user {
		return "", nil, false
	}
	return user, turn.GenerateAuthKey(request.Username, realm, passwordFor(s.secret, request.Username)), true
}

func (s *Server) withinQuota(user, _ string, _ net.Addr) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held[user] < maxAllocationsPerUser && len(s.holders) < maxAllocations
}

func (s *Server) allocated(client, _ net.Addr, _, user, _ string, _ net.Addr, _ int) {
	s.keepOpen(client)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.holders[endpointOf(client)] = user
	s.held[user]++
}

func (s *Server) freed(client, _ net.Addr, _, user, _ string) {
	s.closeSoon(client)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.holders, endpointOf(client))
	s.held[user]--
	if s.held[user] <= 0 {
		delete(s.held, user)
	}
}
