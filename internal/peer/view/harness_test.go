package view

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/baton/baton"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/demo"
	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/mesh"
	"github.com/baton/baton/scene"
	"github.com/baton/baton/signaling/server"
)

// patience is generous, for a loaded machine that draws in software.
const patience = 90 * time.Second

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func smallWorld() *scene.Scene {
	return &scene.Scene{Bodies: []scene.Body{
		scene.Floor("floor", 4000), scene.Car("car"), scene.Car("spare").At(6, 1, 0),
		scene.Box("crate", geom.Vec3{1, 1, 1}, 10).At(-6, 0.5, 0),
	}}
}

// join runs a peer alone in a room until it quits or the test ends. The channel
// is closed once it has left.
func join(t testing.TB, name string, world *scene.Scene, options headless.Options) (*headless.Peer, <-chan struct{}) {
	t.Helper()
	signal, err := server.Listen("127.0.0.1:0", server.Config{})
	must(t, err)
	options.URL, options.Mesh, options.Session = signal.URL("yard"), mesh.Options{Name: name, Loopback: true}, baton.Config{Scene: world}
	peer, err := headless.Join(t.Context(), options)
	must(t, err)
	left := make(chan struct{})
	go func() {
		defer close(left)
		if err := peer.Run(t.Context()); err != nil {
			t.Error(err)
		}
	}()
	t.Cleanup(func() {
		<-left
		signal.Close()
	})
	select {
	case <-peer.Ready():
	case <-left:
		t.FailNow()
	}
	return peer, left
}

func startDemo(t *testing.T, options demo.Options) *demo.Demo {
	t.Helper()
	d, err := demo.Start(t.Context(), options)
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	return d
}

func serve(t *testing.T, subject Subject) *Server {
	t.Helper()
	s, err := Listen(0)
	must(t, err)
	s.Show(subject)
	t.Cleanup(s.Close)
	return s
}

// objectOf returns an object as a peer has it.
func objectOf(peer *headless.Peer, name string) protocol.Object {
	state, _ := peer.State()
	if i := slices.IndexFunc(state.Objects, func(o protocol.Object) bool { return o.Name == name }); i >= 0 {
		return state.Objects[i]
	}
	return protocol.Object{}
}

// dial connects to a server under any host name, origin and token, and returns the HTTP status.
func dial(ctx context.Context, s *Server, host, origin, token string) (*websocket.Conn, int) {
	header := http.Header{}
	if origin != "" {
		header.Set("Origin", origin)
	}
	url := "ws://" + s.listener.Addr().String() + "/socket?token=" + token
	socket, response, _ := websocket.Dial(ctx, url, &websocket.DialOptions{Host: host, HTTPHeader: header}) //nolint:bodyclose // Dial closes it
	if response == nil {
		return nil, 0
	}
	return socket, response.StatusCode
}

// client does what a page does, without a browser.
type client struct {
	t      *testing.T
	socket *websocket.Conn
	// These add up what the pictures have told of the first screen.
	bodies  map[string]figure
	moving  []string
	owners  []string
	notices []string
}

func connect(t *testing.T, s *Server) *client {
	t.Helper()
	host := s.listener.Addr().String()
	socket, status := dial(t.Context(), s, host, "http://"+host, s.token)
	if socket == nil {
		t.Fatalf("connecting got status %d", status)
	}
	socket.SetReadLimit(-1)
	t.Cleanup(func() { _ = socket.CloseNow() })
	return &client{t: t, socket: socket}
}

func (c *client) send(request string) {
	c.t.Helper()
	must(c.t, c.socket.Write(c.t.Context(), websocket.MessageText, []byte(request)))
}

// look takes any fields to add to the request, each after a comma.
func (c *client) look(fields string) (p picture) {
	c.t.Helper()
	c.send(`{"op":"look"` + fields + `}`)
	_, message, err := c.socket.Read(c.t.Context())
	must(c.t, err)
	end := 4 + binary.LittleEndian.Uint32(message)
	must(c.t, json.Unmarshal(message[4:end], &p))
	rest := message[end:]
	for _, s := range p.Screens {
		s.poses, rest = rest[:s.Moving*poseSize], rest[s.Moving*poseSize:]
	}
	if end%4 != 0 || len(rest) > 0 {
		c.t.Fatalf("the poses start at byte %d, and %d bytes follow them", end, len(rest))
	}
	c.notices = append(c.notices, p.Notices...)
	if len(p.Screens) > 0 && p.Screens[0].Cast != nil {
		c.recast(p.Screens[0].Cast)
	}
	return p
}

func (c *client) recast(change *castChange) {
	if change.Fresh {
		c.bodies = make(map[string]figure)
	}
	for _, name := range change.Removed {
		delete(c.bodies, name)
	}
	for _, added := range change.Added {
		c.bodies[added.Body.Name] = added
	}
	c.moving = change.Moving
}

// numbers returns an object's poses on the first screen of a new picture.
func (c *client) numbers(name, fields string) (numbers [poseSize / 4]float32) {
	c.t.Helper()
	s := c.look(fields).Screens[0]
	c.owners = s.Owners
	_, err := binary.Decode(s.poses[slices.Index(c.moving, name)*poseSize:], binary.LittleEndian, &numbers)
	must(c.t, err)
	return numbers
}

// seen returns where an object is drawn on the first screen, and its owner.
func (c *client) seen(name, fields string) (pos geom.Vec3, owner string) {
	c.t.Helper()
	n := c.numbers(name, fields)
	return geom.Vec3{float64(n[0]), float64(n[1]), float64(n[2])}, c.owners[int(n[14])]
}

func onTheWallClock(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs on the wall clock")
	}
}
