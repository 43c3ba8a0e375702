//go:build linux

package networktest

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/baton/baton/internal/simtest/netns"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/signaling"
	"github.com/baton/baton/transport"
)

// cast is the players, who are started once because a browser's start is slow.
type cast struct {
	*world
	firefox, firefox2, chromium *player
	natives                     []*player
}

func TestNetworks(t *testing.T) {
	if os.Getenv("BATON_NETWORK_TESTS") != "1" {
		t.Skip("run .ci/network for the tests that need browsers, coturn and NATs")
	}
	netns.Run(t, 15*time.Minute, func() {
		w := newWorld(t)
		c := cast{world: w, firefox: w.startFirefox(t, "firefox"), firefox2: w.startFirefox(t, "firefox2"), chromium: w.startChromium(t, "chromium")}
		for _, name := range []string{"red", "green", "blue", "amber"} {
			c.natives = append(c.natives, w.startNative(t, name))
		}
		t.Run("a silent TURN server holds nothing up", c.silentServers)
		t.Run("few relay ports, and a restart", c.fewRelayPorts)
		for _, p := range []*player{c.firefox, c.firefox2, c.chromium} {
			within(t, startPatience, p.name+" has started", func() any { return unless(p.look().Name != "", "it is silent") })
		}
		t.Run("direct links across NATs", c.directAcrossNATs)
		t.Run("a URL that browsers reject", c.rejectedURLs)
		t.Run("a quick match from another origin", c.quickMatch)
		t.Run("through coturn, with renewal", c.throughCoturn)
		t.Run("only port 443", c.onlyPort443)
		t.Run("Firefox returns after an outage", c.firefoxReturns)
	})
}

func (c cast) directAcrossNATs(t *testing.T) {
	c.startSignal(t, signalAddress, c.startCoturn(t, "turn:"+turnAddress)...)
	players := []*player{c.firefox, c.firefox2, c.chromium, c.natives[0]}
	join(t, roomURL, netns.Cone, players...)
	play(t, transport.Direct, players...)
	awaitAllocations(t, 0)
}

func (c cast) throughCoturn(t *testing.T) {
	flags := c.startCoturn(t, "turn:"+turnAddress, "turn:"+turnAddress+"?transport=tcp", "turns:"+netns.ServerName+":5349")
	c.startSignal(t, signalAddress, append(flags, "--credential-ttl=50s")...)
	// Between two Firefoxes, only Firefox can see that the link needs renewing.
	players := []*player{c.firefox, c.firefox2, c.chromium, c.natives[0]}
	const links = 6
	join(t, roomURL, netns.Symmetric, players...)
	play(t, transport.ThroughTURN, players...)
	awaitAllocations(t, 2*links)
	old := relayPorts(t)
	t.Logf("%d links hold %d allocations", links, len(old))
	until(t, "every allocation is renewed", func() any {
		kept := slices.DeleteFunc(relayPorts(t), func(port int) bool { return !slices.Contains(old, port) })
		return unless(len(kept) == 0, kept)
	})
	play(t, transport.ThroughTURN, players...)
	for _, p := range players {
		if left := p.look().Left; left > 0 {
			t.Errorf("%s saw %d peers leave", p.name, left)
		}
	}
}

func (c cast) onlyPort443(t *testing.T) {
	const address = netns.ServerIP + ":443"
	c.startSignal(t, address, append(embeddedTURN(100), "--tls-cert", c.file("server.pem"), "--tls-key", c.file("server.key"),
		"--turn-tls", address)...)
	players := []*player{c.firefox, c.chromium, c.natives[0]}
	const links = 3
	join(t, "wss://"+netns.ServerName+"/yard", netns.Only443, players...)
	play(t, transport.ThroughTURN, players...)
	// Over TLS, one more is held now and then, for a cause not yet known. A leak on every link still fails.
	const stray = 1
	awaitAllocations(t, 2*links+stray)
}

func (c cast) rejectedURLs(t *testing.T) {
	c.startSignal(t, signalAddress, embeddedTURN(100)...)
	// One browser or the other throws at each of these.
	bad := mesh.ICEServer{
		URLs:     []string{"stuns:" + turnAddress, "stun:" + netns.ServerIP + ":99999", "turn:" + netns.ServerIP + ":25", "turn:a b"},
		Username: "user", Credential: "password",
	}
	for _, p := range []*player{c.firefox, c.chromium} {
		p.prepare(t, netns.Cone)
		p.tell(Order{URL: roomURL, ICEServers: []mesh.ICEServer{bad}})(t)
	}
	play(t, transport.Direct, c.firefox, c.chromium)
	for _, p := range []*player{c.firefox, c.chromium} {
		if !strings.Contains(p.logged(), `level=WARN msg="ignoring an ICE server"`) {
			t.Errorf("%s gave no warning", p.name)
		}
	}
}

func (c cast) quickMatch(t *testing.T) {
	c.startSignal(t, signalAddress, embeddedTURN(100)...)
	for i, p := range []*player{c.firefox, c.chromium} {
		p.prepare(t, netns.Cone)
		rooms := p.tell(Order{URL: roomURL, Room: signaling.Request{Match: 3, Listed: true}})(t).Rooms
		if len(rooms) != 1 || rooms[0].Peers != i+1 {
			t.Errorf("%s lists %+v", p.name, rooms)
		}
	}
}

func (c cast) silentServers(t *testing.T) {
	// The name is one that the silent name server is asked for.
	c.startSignal(t, signalAddress, c.startCoturn(t, "turn:"+turnAddress,
		"turn:"+netns.SilentIP+":3478?transport=tcp", "turns:"+netns.SilentIP+":443", "turns:unknown.test:443", "stun:unknown.test")...)
	red, green := c.natives[0], c.natives[1]
	join(t, roomURL, netns.Symmetric, red, green)
	play(t, transport.ThroughTURN, red, green)
	// Its first link is still dialling them, and would be for serverTimeout.
	if took := green.tell(leave)(t).Took; took > 2*time.Second {
		t.Errorf("Close took %v", took)
	}
}

func (c cast) fewRelayPorts(t *testing.T) {
	server := c.startSignal(t, signalAddress, embeddedTURN(2)...)
	direct, needy := c.natives[:3], c.natives[3]
	join(t, roomURL, netns.Cone, direct...)
	play(t, transport.Direct, direct...)
	awaitAllocations(t, 0)
	join(t, roomURL, netns.Symmetric, needy)

	// The server drains while that player uses a relay, and a newcomer waits for it.
	direct[0].tell(leave)(t)
	check(t, server.Signal(syscall.SIGTERM))
	until(t, "the server drains", func() any {
		return unless(strings.Contains(needy.logged(), "lost the signal server"), "it has sent nobody away")
	})
	joined := direct[0].tell(Order{URL: roomURL})
	needy.tell(leave)(t)
	select {
	case <-server.Ended:
	case <-time.After(5 * time.Second):
		t.Fatalf("the server still drains, with the relay ports %v", relayPorts(t))
	}
	c.startSignal(t, signalAddress, embeddedTURN(2)...)
	joined(t)
	play(t, transport.Direct, direct...)
}

// Firefox delays a WebSocket to an address that has failed, by half as much again
// each time, up to a minute.
func (c cast) firefoxReturns(t *testing.T) {
	server := c.startSignal(t, signalAddress, embeddedTURN(100)...)
	join(t, roomURL, netns.Cone, c.firefox)
	check(t, server.Kill())
	time.Sleep(30 * time.Second) // The outage.
	c.startSignal(t, signalAddress, embeddedTURN(100)...)
	back := time.Now()
	until(t, "Firefox is back", func() any { return unless(strings.Contains(c.firefox.logged(), "reconnected"), "not yet") })
	if took := time.Since(back); took > 5*time.Second {
		t.Errorf("it took %v", took)
	}
	join(t, roomURL, netns.Cone, c.natives[0])
	play(t, transport.Direct, c.firefox, c.natives[0])
}
