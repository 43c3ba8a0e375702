package view

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/demo"
	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/scene"
)

var modes = []headless.Mode{headless.State, headless.Lockstep, headless.Optimistic, headless.Rollback}

func TestAPagePlaysInEveryMode(t *testing.T) {
	onTheWallClock(t)
	for _, mode := range modes {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			peer, _ := join(t, "red", smallWorld(), headless.Options{Mode: mode})
			c := connect(t, serve(t, Peer(peer)))
			until(t, "the wheels that the page draws stand on the ground", func() bool {
				pos, _ := c.seen("car", "")
				wheels := c.bodies["car"].Wheels
				return objectOf(peer, "car").Vel.Len() < 0.01 && math.Abs(pos[1]+wheels.FrontLeft[1]-wheels.Radius) < 0.01
			})
			if len(c.bodies) != 4 || c.look("").Screens[0].Cast != nil {
				t.Errorf("the page knows %d bodies, or is told of them again", len(c.bodies))
			}

			c.send(`{"op":"push","peer":"red","object":"crate","impulse":[-50,20,0]}`)
			until(t, "the crate is seen to move", func() bool { pos, _ := c.seen("crate", ""); return pos[0] < -7 })

			c.send(`{"op":"enter","peer":"red","object":"spare"}`)
			until(t, "it is in the spare car", func() bool { return objectOf(peer, "spare").Held })
			c.send(`{"op":"enter","peer":"red","object":"car"}`)
			until(t, "it has changed cars", func() bool { return objectOf(peer, "car").Held && !objectOf(peer, "spare").Held })
			c.send(`{"op":"drive","peer":"red","throttle":1}`)
			until(t, "the car is seen to move", func() bool { pos, owner := c.seen("car", ""); return pos[2] > 1 && owner == "red" })
			if len(c.notices) > 0 {
				t.Errorf("the page was told %q", c.notices)
			}

			_ = c.socket.CloseNow()
			var fastest float64
			until(t, "the car slows, with its page gone", func() bool {
				speed := objectOf(peer, "car").Vel.Len()
				fastest = max(fastest, speed)
				return speed < fastest-0.5 && fastest < 39
			})
		})
	}
}

func TestAPageFollowsChangesToTheBodies(t *testing.T) {
	onTheWallClock(t)
	for _, mode := range []headless.Mode{headless.State, headless.Rollback} {
		peer, _ := join(t, "red", smallWorld(), headless.Options{Mode: mode})
		c := connect(t, serve(t, Peer(peer)))
		for what, step := range map[string]struct {
			change func(protocol.Room) error
			seen   func() bool
		}{
			"a static body comes": {
				func(room protocol.Room) error { return room.Spawn(scene.Sphere("post", 1, 0).At(0, 9, 0)) },
				func() bool { return c.bodies["post"].Body.Sphere == 1 },
			},
			"a body goes": {
				func(room protocol.Room) error { return room.Despawn("spare") },
				func() bool { _, known := c.bodies["spare"]; return !known && !slices.Contains(c.moving, "spare") },
			},
			"a body is replaced under its name": {
				func(room protocol.Room) error {
					must(t, room.Despawn("crate"))
					return room.Spawn(scene.Sphere("crate", 2, 1).At(-9, 2, 0))
				},
				func() bool { return c.bodies["crate"].Body.Sphere == 2 },
			},
		} {
			c.look("")
			must(t, peer.With(step.change))
			until(t, fmt.Sprintf("%s in the %s mode", what, mode), func() bool { c.look(""); return step.seen() })
		}
	}
}

func TestAPageThatDoesNotReadHoldsNothingUp(t *testing.T) {
	onTheWallClock(t)
	world := smallWorld()
	for i := range 2000 { // pictures of 128 kB soon fill the socket
		world.Bodies = append(world.Bodies, scene.Point(fmt.Sprint("point", i)))
	}
	peer, _ := join(t, "red", world, headless.Options{})
	s := serve(t, Peer(peer))
	stuck := connect(t, s)
	for range 1000 {
		stuck.send(`{"op":"look"}`)
	}
	stuck.send(`{"op":"cut","peer":"red","cut":true}`)

	other := connect(t, s)
	start := other.look("").Screens[0].Time
	until(t, "the peer has run for three more seconds", func() bool { return other.look("").Screens[0].Time > start+3 })
	if peer.Link.IsCut() {
		t.Error("the pictures were queued, and did not wait for their reader")
	}
	closing := time.Now()
	if s.Close(); time.Since(closing) > writeTimeout/2 {
		t.Errorf("closing waited %v for the page", time.Since(closing))
	}
}

func TestAPageDirectsADemo(t *testing.T) {
	onTheWallClock(t)
	for _, mode := range []headless.Mode{headless.State, headless.Rollback} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			d := startDemo(t, demo.Options{Peers: 2, Mode: mode, Scene: smallWorld(), Wait: true, Record: filepath.Join(t.TempDir(), "demo.rec")})
			c, red := connect(t, serve(t, Demo(d))), d.Member("red")
			shown := func(fields string) (peers []string) {
				for _, s := range c.look(fields).Screens {
					peers = append(peers, s.Peer)
				}
				return peers
			}
			if got := shown(`,"screens":["blue"]`); !slices.Equal(got, []string{"blue", "red"}) {
				t.Errorf("the screens are %q", got)
			}

			c.send(`{"op":"link","peer":"red","delay":0.05,"jitter":0.01,"loss":0.02}`)
			until(t, "the charts show the bad link", func() bool {
				s := c.look("").Screens[1].Sample
				return s != nil && s.RoundTrip > 0.08 && s.Bandwidth > 0 && s.TickTime > 0 && (mode != headless.State || s.Buffer > 0.05 && s.Error > 0)
			})

			c.send(`{"op":"drive","peer":"red","brake":1}`)
			until(t, "the bot stands by", red.Manual.Load)
			c.send(`{"op":"exit","peer":"red"}`)
			until(t, "the bot is back", func() bool { return !red.Manual.Load() })

			must(t, red.With(func(room protocol.Room) error { return room.Despawn("crate") }))
			until(t, "the crate is gone", func() bool { return objectOf(d.Member("blue").Peer, "crate").Name == "" })
			c.send(`{"op":"restack","peer":"blue"}`)
			until(t, "the crate is back", func() bool { return objectOf(red.Peer, "crate").Name != "" })

			c.send(`{"op":"kill","peer":"red"}`)
			c.send(`{"op":"kill","peer":"blue"}`)
			c.send(`{"op":"add"}`)
			if got := shown(`,"screens":["red","blue"]`); !slices.Equal(got, []string{"green", "blue"}) {
				t.Errorf("after a kill and an add, the screens are %q, with the notices %q", got, c.notices)
			}
			if told := strings.Contains(strings.Join(c.notices, " "), "The recording ends"); told != mode.SendsInputs() {
				t.Errorf("the notices are %q", c.notices)
			}
		})
	}
}

func TestADemoTellsOnlyOfWhatGoesWrongForAPerson(t *testing.T) {
	member := &demo.Member{}
	f := &feed{peer: &headless.Peer{Name: "red"}, member: member}
	for _, manual := range []bool{false, true} {
		member.Manual.Store(manual)
		f.Event(protocol.Revoked("car", "blue", "it went to blue"))
		f.Event(protocol.Error("enter", errors.New("it is taken")))
		if told := f.notices.take(); len(told) != map[bool]int{true: 2}[manual] {
			t.Errorf("with a person at the wheel %v, the page is told %q", manual, told)
		}
	}
}

func TestAPageIsToldOfALevelItsJointsAndACrouch(t *testing.T) {
	onTheWallClock(t)
	wedge, err := scene.LoadModel("../../../scene/testdata/wedge.gltf")
	must(t, err)
	world := smallWorld()
	world.Bodies = append(world.Bodies, scene.Mesh("level", wedge.Vertices, wedge.Triangles).At(0, 0, 40), scene.Person("me").At(0, 0.9, -8))
	peer, _ := join(t, "red", world, headless.Options{})
	c := connect(t, serve(t, Peer(peer)))
	c.look("")
	if level, share := c.bodies["level"].Body, c.bodies["me"].CrouchHeight; len(level.Mesh.Triangles) != len(wedge.Triangles) || math.Abs(*share-0.6) > 1e-3 {
		t.Errorf("the level is %+v, and a crouch %v of the height", level, *share)
	}
	must(t, peer.With(func(room protocol.Room) error {
		session, err := room.StateSession()
		must(t, err)
		must(t, session.SetJoint("crate", "rope", scene.Joint{Type: scene.DistanceJoint, To: "spare", Limits: &[2]float64{0, 20}}))
		return room.Walk("me", protocol.Gait{Crouch: true})
	}))
	until(t, "the page has the joint and the crouch", func() bool {
		return int(c.numbers("me", "")[15])&flagCrouched != 0 && len(c.bodies["crate"].Body.Joints) == 1
	})
}

// lateRoom shows an object 100 ms late, and 0.3 m to the side of where its logic has it.
type lateRoom struct {
	protocol.Room
	now time.Duration
}

func (r *lateRoom) State(s *protocol.State, _ []string, _ time.Time) {
	start, shownTime := geom.Motion{Rot: geom.Identity(), Vel: geom.Vec3{0, 0, 10}}, r.now-100*time.Millisecond
	shown := start.Advance(shownTime.Seconds()).Pose()
	shown.Pos[0] = 0.3
	*s = protocol.State{Time: r.now, Objects: []protocol.Object{
		{Name: "car", Owner: "blue", Motion: start.Advance(r.now.Seconds()), Shown: shown, ShownTime: shownTime},
	}}
}

func TestTheErrorLeavesOutTheDelay(t *testing.T) {
	room := &lateRoom{now: time.Second}
	for self, want := range map[string]float64{"red": 0.3, "blue": 0} {
		var p probe
		var state protocol.State
		room.State(&state, nil, time.Time{})
		p.renew(&state, self)
		for range 10 {
			room.now += time.Second / 60
			p.follow(room, room.now)
		}
		if got := p.renew(&state, self); math.Abs(got-want) > 1e-6 {
			t.Errorf("the error on %s is %v m, want %v", self, got, want)
		}
	}
}

// BenchmarkPicture gives what one screen costs the peer's process.
func BenchmarkPicture(b *testing.B) {
	world := &scene.Scene{}
	for i := range 1000 {
		world.Bodies = append(world.Bodies, scene.Point(fmt.Sprint("point", i)))
	}
	peer, _ := join(b, "red", world, headless.Options{})
	visit := Peer(peer).visit()
	defer visit.close()
	visit.look(request{})
	for b.Loop() {
		message, err := visit.look(request{}).encode()
		must(b, err)
		b.SetBytes(int64(len(message)))
	}
}
