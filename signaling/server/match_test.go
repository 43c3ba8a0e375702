package server

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/internal/wire"
	"github.com/baton/baton/transport"
)

type (
	want  = signaling.Request
	props = map[string]string
)

var closeRoom = signaling.Change{Closed: new(true)}

// seeker looks for a room of the game "kart".
func seeker(name string, request signaling.Request) *signaling.Client {
	client := newClient("kart", name, "")
	client.Request = request
	return client
}

func (s *site) seek(name string, request signaling.Request) *guest {
	s.t.Helper()
	return s.admits(seeker(name, request))
}

func (g *guest) room() string { return g.client.Room().Name }

// change alters the room, and gives the news time to reach every server.
func (g *guest) change(t *testing.T, change signaling.Change) {
	t.Helper()
	if err := g.client.ChangeRoom(change); err != nil {
		t.Fatal(err)
	}
	time.Sleep(300 * time.Millisecond)
}

func expectRoom(t *testing.T, g, other *guest, same bool) {
	t.Helper()
	if (g.room() == other.room()) != same {
		t.Fatalf("%s is in %s and %s in %s", g.self.Name, g.room(), other.self.Name, other.room())
	}
}

// rushForMatches has 40 peers ask for a match of three at once, and checks that
// they got as few rooms as can hold them.
func rushForMatches(t *testing.T, sites []*site, random *rand.Rand) {
	var joining sync.WaitGroup
	guests := make([]*guest, 40)
	for i := range guests {
		s, wait := sites[random.IntN(len(sites))], time.Duration(random.IntN(3))*10*time.Millisecond
		joining.Go(func() {
			time.Sleep(wait)
			guests[i] = must(s.dial(seeker(fmt.Sprint(i), want{Match: 3})))
		})
	}
	joining.Wait()
	spread()
	rooms := map[string][]*guest{}
	for _, g := range guests {
		rooms[g.room()] = append(rooms[g.room()], g)
	}
	for name, members := range rooms {
		if len(members) > 3 || len(rooms) != 14 {
			t.Fatalf("%s has %d peers, and is one of %d rooms", name, len(members), len(rooms))
		}
		checkOneOrder(t, members)
	}
}

func TestARushNeverOverfillsARoom(t *testing.T) {
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var sites []*site
				ports := newBus(t, seed)[:1+seed%3]
				for _, p := range ports {
					sites = append(sites, newSite(t, Config{Bus: p}))
				}
				if len(ports) == 3 && seed%2 == 0 { // One has just died, and the others still wait for it.
					ports[2].down.Store(true)
					sites = sites[:2]
				}
				rushForMatches(t, sites, rand.New(rand.NewPCG(seed, 1)))
			})
		})
	}
}

func TestALongRushOnDistantServersOverfillsNoRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ports := newBus(t, 1)
		for _, p := range ports {
			for to := range p.delay {
				p.delay[to] += 40 * time.Millisecond
			}
		}
		var sites []*site
		for _, p := range ports {
			sites = append(sites, newSite(t, Config{Bus: p}))
		}
		var joining sync.WaitGroup
		guests := make([]*guest, 120)
		for i := range guests {
			joining.Go(func() {
				time.Sleep(time.Duration(i) * 10 * time.Millisecond)
				start := time.Now()
				guests[i] = must(sites[i%len(sites)].dial(seeker(fmt.Sprint(i), want{Match: 4})))
				if waited := time.Since(start); waited >= turnTimeout {
					t.Errorf("peer %d waited %v", i, waited)
				}
			})
		}
		joining.Wait()
		spread()
		rooms := map[string][]*guest{}
		for _, g := range guests {
			rooms[g.room()] = append(rooms[g.room()], g)
		}
		for name, members := range rooms {
			if len(members) != 4 {
				t.Fatalf("%s has %d peers", name, len(members))
			}
			checkOneOrder(t, members)
		}
	})
}

func TestAMatchIsTheFullestRoomThatSuits(t *testing.T) {
	race := props{"mode": "race"}
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		s.join("kart", "named") // The room at the game's URL stays apart.
		s.seek("private", want{Create: 8, Properties: race})
		s.seek("battle", want{Match: 8, Properties: props{"mode": "battle"}})
		other := newClient("golf", "golfer", "")
		other.Request = want{Match: 8, Properties: race}
		s.admits(other)

		a := s.seek("a", want{Match: 3, Properties: race})
		a.found(t)
		host := s.seek("host", want{Create: 4, Listed: true, Properties: props{"mode": "race", "map": "dunes"}})
		s.seek("friend", want{Code: host.room()})
		expectRoom(t, s.seek("pair", want{Match: 2, Properties: race}), a, true)
		expectRoom(t, s.seek("b", want{Match: 8, Properties: race}), a, true) // It has waited longer.
		expectRoom(t, s.seek("c", want{Match: 8, Properties: race}), host, true)
		s.seek("host", want{Match: 8, Properties: race}).found(t) // A namesake goes elsewhere.
		expectRoom(t, s.seek("d", want{Match: 8, Properties: race}), host, true)
		s.refuses(seeker("e", want{Code: host.room()}), signaling.ErrRoomFull)
		if refusal := s.refuses(seeker("e", want{Match: 129}), signaling.ErrBadRequest); !strings.Contains(refusal.Reason, "at most 128") {
			t.Error(refusal.Reason)
		}
	})
}

func TestAPeerWhoseWelcomeWasLostGetsOneSeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, hello := newSite(t, Config{}), helloFrom("a")
		hello.Request.Match = 2
		first := s.raw("kart", hello.Subprotocols(), nil).read()
		if again := s.raw("kart", hello.Subprotocols(), nil).read(); again.Room.Code != first.Room.Code || s.Stats().Peers != 1 {
			t.Errorf("first %+v, then %+v", first, again)
		}
	})
}

func TestOnlyItsCodeLeadsToAPrivateRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		east, west, _, _, _ := twoServers(t)
		host := east.seek("host", want{Create: 4})
		code := host.room()
		west.seek("a", want{Match: 4}).found(t)
		west.join(code, "b").found(t)
		west.join("kart/"+code, "b").found(t)
		other := newClient("golf", "c", "")
		other.Request.Code = code
		west.refuses(other, signaling.ErrNoRoom)
		west.refuses(seeker("host", want{Code: code}), signaling.ErrNameTaken)
		west.seek("friend", want{Code: " " + strings.ToLower(code[:3]) + "-" + code[3:]}).found(t, host.self)
	})
}

func TestCodesCannotBeTriedInBulk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		right := s.seek("host", want{Create: 4}).room()
		for i := range 2 * DefaultLimits().CodesPerMinute {
			s.refuses(seeker("a", want{Code: wire.CodeOf(fmt.Sprint(i))}), signaling.ErrNoRoom)
		}
		s.refuses(seeker("a", want{Code: right}), signaling.ErrRate) // The answer gives nothing away.
		s.seek("b", want{Match: 2})
		time.Sleep(3 * time.Second)
		s.seek("a", want{Code: right})
	})
}

func TestManyAddressesBuyFewGuesses(t *testing.T) {
	for format, most := range map[string]int{"2001:db8:0:%x::": 40, "2001:db8:%x::": 3000} {
		g, now, tried := newGate(DefaultLimits()), time.Now(), 0
		for i := range 5000 {
			if g.tryCode(netip.MustParseAddr(fmt.Sprintf(format, i)), now) == nil {
				tried++
			}
		}
		if tried != most {
			t.Errorf("%s: %d codes were tried, want %d", format, tried, most)
		}
	}
}

func TestAClosedRoomAdmitsOnlyItsMembers(t *testing.T) {
	for _, request := range []want{{}, {Match: 4}} {
		synctest.Test(t, func(t *testing.T) {
			east, west, _, _, _ := twoServers(t)
			a, b := east.seek("a", request), west.seek("b", request)
			late := seeker("late", want{})
			if request.Match > 0 {
				late.Request.Code = a.room()
			}
			b.Close() // It misses the closing.
			a.change(t, closeRoom)
			west.refuses(late, signaling.ErrRoomClosed)
			west.seek("other", want{Match: 4}).found(t)
			b = west.admits(b.client)
			b.found(t, a.self)
			if !a.client.Room().Closed || !b.client.Room().Closed {
				t.Errorf("a has %+v and b %+v", a.client.Room(), b.client.Room())
			}
			b.change(t, signaling.Change{Closed: new(false)})
			east.admits(late).found(t, a.self, b.self)
		})
	}
}

func TestAMadeUpReturnNeitherOpensNorFindsARoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, hello := newSite(t, Config{}), helloFrom("stranger")
		s.join("yard", "a").change(t, closeRoom)
		hello.Return = wire.Return{Settings: wire.Settings{Key: "guess", Stamp: 1<<64 - 1}, Peers: 1}
		if m := s.raw("yard", hello.Subprotocols(), nil).read(); m.Code != string(signaling.ErrRoomClosed) {
			t.Errorf("got %+v", m)
		}
		hello.Return.Code, hello.Return.Size = s.seek("host", want{Create: 4}).room(), 4
		m := s.raw("kart", hello.Subprotocols(), nil).read()
		if len(m.Members) > 0 || m.Room.Code != wire.CodeOf("guess") || m.Room.Stamp > uint64(time.Now().Add(time.Second).UnixNano()) {
			t.Errorf("got %+v", m)
		}
	})
}

func TestAMadeUpReturnDoesNotTakeOverACode(t *testing.T) {
	const key, twin = "1316", "6307"
	if wire.CodeOf(key) != wire.CodeOf(twin) {
		t.Fatal("the keys have different codes")
	}
	synctest.Test(t, func(t *testing.T) {
		s, host, stranger := newSite(t, Config{}), helloFrom("host"), helloFrom("stranger")
		host.Return = wire.Return{Settings: wire.Settings{Key: key, Size: 4, Stamp: 2}, Peers: 1}
		stranger.Return = wire.Return{Settings: wire.Settings{Key: twin, Size: 4, Stamp: 1}, Peers: 1}
		s.raw("kart", host.Subprotocols(), nil).read()
		s.raw("kart", stranger.Subprotocols(), nil).read()
		s.seek("friend", want{Code: wire.CodeOf(key)}).found(t, transport.Peer(host.Peer()))
	})
}

func TestARoomOutlivesItsServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first, request := newSite(t, Config{}), want{Match: 3, Listed: true, Properties: props{"v": "1"}}
		a, b, c := first.seek("a", request), first.seek("b", request), first.seek("c", request)
		closed := first.seek("closed", request)
		closed.change(t, closeRoom)
		before := a.client.Room()
		first.Close()
		b.change(t, signaling.Change{Properties: props{"v": "1", "lap": "2"}}) // It waits for a server.

		second := newSite(t, Config{})
		second.admits(a.client)
		second.admits(closed.client)
		second.refuses(seeker("d", want{Code: closed.room()}), signaling.ErrRoomClosed)
		second.refuses(seeker("d", want{Code: before.Name}), signaling.ErrRoomFull)
		second.admits(b.client).found(t, a.self)
		d := second.seek("d", request)
		expectRoom(t, d, a, false) // c's place is held,
		d.Close()
		time.Sleep(holdTime)
		expectRoom(t, second.seek("e", request), a, true) // but not for good.
		second.admits(c.client)
		synctest.Wait()
		if got := a.client.Room(); got.Name != before.Name || got.Size != 3 || got.Peers != 4 || !got.Listed || len(got.Properties) != 2 {
			t.Errorf("%+v came back as %+v", before, got)
		}
	})
}

func TestAPlaceIsHeldOnlyForAPeerThatDidNotChooseToGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		east, west, westPort, _, _ := twoServers(t)
		pair := want{Match: 2}
		a := east.seek("a", pair)
		late := seeker("late", want{Code: a.room()})
		west.seek("leaves", pair).Close()
		spread()
		b := west.seek("b", pair)
		expectRoom(t, b, a, true)

		b.cut.Store(true)
		time.Sleep(5 * defaultPingInterval)
		east.refuses(late, signaling.ErrRoomFull)
		b = west.admits(b.client)
		spread()
		westPort.down.Store(true)
		time.Sleep(2 * nodeTimeout)
		east.refuses(late, signaling.ErrRoomFull)
		east.admits(b.client).Close()
		synctest.Wait()
		east.admits(late)
	})
}

func TestAPlaceIsHeldWhenASocketClosesWithoutAGoodbye(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		east, west, _, _, _ := twoServers(t)
		pair := want{Match: 2}
		a, b := east.seek("a", pair), west.seek("b", pair)
		late := seeker("late", want{Code: a.room()})
		b.Drop()
		spread()
		west.refuses(late, signaling.ErrRoomFull)
		expectRoom(t, east.seek("newcomer", pair), a, false)
		b = west.admits(b.client)
		b.found(t, a.self)

		b.Drop()
		time.Sleep(holdTime - time.Second)
		east.refuses(late, signaling.ErrRoomFull)
		time.Sleep(2 * time.Second)
		east.admits(late)
	})
}

func TestARoomWhoseMembersAllRedialIsNotOverfilled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		east, west, _, _, _ := twoServers(t)
		pair := want{Match: 2}
		a, b := east.seek("a", pair), west.seek("b", pair)
		b.Drop()
		spread() // a hears that it is alone.
		a.Drop()
		spread()
		west.refuses(seeker("late", want{Code: a.room()}), signaling.ErrNoRoom)
		a = east.admits(a.client)
		expectRoom(t, west.seek("newcomer", pair), a, false)
		b = west.admits(b.client)
		b.found(t, a.self)

		a.Drop()
		b.Drop()
		time.Sleep(holdTime + time.Second)
		if east.Stats().Rooms != 2 || west.Stats().Rooms != 2 {
			t.Errorf("the servers have %d and %d rooms, want the yard and the newcomer's", east.Stats().Rooms, west.Stats().Rooms)
		}
	})
}

func TestAProgramThatRestartsGetsItsHeldPlace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		east, west, _, _, _ := twoServers(t)
		pair := want{Match: 2}
		a, b := east.seek("a", pair), west.seek("b", pair)
		east.seek("waiting", pair)
		for _, request := range []want{pair, {Code: a.room()}} {
			b.Drop()
			spread()
			b = east.seek("b", request)
			b.found(t, a.self)
		}
		host := east.seek("host", want{Create: 4})
		host.Drop()
		spread()
		expectRoom(t, west.seek("host", want{Code: host.room()}), host, true)
	})
}

func TestATokenHasOnePlaceInAGame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ports := newBus(t, 1)
		east, west := newSite(t, Config{Bus: ports[0], Secret: testSecret}), newSite(t, Config{Bus: ports[1], Secret: testSecret})
		client := func(name string, request want) *signaling.Client {
			c := newClient("kart", name, sign(testSecret, "kart", name, time.Now().Add(time.Hour)))
			c.Request = request
			return c
		}
		host := east.admits(client("host", want{Create: 2}))
		invited := want{Code: host.room()}
		a := east.admits(client("a", want{Match: 2}))
		for _, request := range []want{{Match: 2}, {Create: 2}, invited} {
			west.refuses(client("a", request), signaling.ErrNameTaken)
		}

		a.cut.Store(true) // A seat that does not answer is given up,
		a = west.admits(client("a", invited))
		a.Drop() // and so is a held place.
		spread()
		east.refuses(client("b", invited), signaling.ErrRoomFull)
		a = west.admits(client("a", want{Match: 2}))
		b := east.admits(client("b", invited))

		for _, g := range []*guest{a, b, host} {
			g.Close()
		}
		spread()
		for _, s := range []*site{east, west} {
			s.hub.mu.Lock()
			if left := len(s.hub.rooms) + len(s.hub.games) + len(s.hub.places); left > 0 {
				t.Errorf("%d entries outlive the players", left)
			}
			s.hub.mu.Unlock()
		}
	})
}

func TestJoinsFromTheListAreNoGuesses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ports, limits := newBus(t, 1), Limits{CodesPerMinute: 1}
		east, west := newSite(t, Config{Bus: ports[0], Limits: limits}), newSite(t, Config{Bus: ports[1], Limits: limits})
		listed, private := east.seek("host", want{Create: 16, Listed: true}), east.seek("host", want{Create: 16})
		// Whoever "returns" to a room has picked its code, so the first join is a guess.
		picker := helloFrom("picker")
		picker.Return = wire.Return{Settings: wire.Settings{Key: "picked", Size: 16, Listed: true, Stamp: 1}}
		east.raw("kart", picker.Subprotocols(), nil).read()
		spread()
		for i := range 5 {
			west.seek(fmt.Sprint(i), want{Code: listed.room()})
			west.seek(fmt.Sprint(i), want{Code: wire.CodeOf("picked")})
		}
		west.seek("friend", want{Code: private.room()})
		west.refuses(seeker("other", want{Code: private.room()}), signaling.ErrRate)
		west.seek("other", want{Code: listed.room()})
	})
}

func TestALostChangeIsRepaired(t *testing.T) {
	for _, closerLeaves := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			ports := newBus(t, 1)
			east, west := newSite(t, Config{Bus: ports[0]}), newSite(t, Config{Bus: ports[1]})
			a, b := east.join("yard", "a"), west.join("yard", "b")
			spread()
			ports[0].lose.Store(new(`"kind":"settings"`))
			a.change(t, closeRoom)
			if closerLeaves {
				a.Close()
			}
			if b.client.Room().Closed {
				t.Fatal("the change was not lost")
			}
			ports[0].lose.Store(nil)
			time.Sleep(2 * beatInterval)
			if !b.client.Room().Closed {
				t.Errorf("b has %+v", b.client.Room())
			}
		})
	}
}

func TestAGameMayChangeItsRoomEveryFrame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{})
		a, b := s.join("yard", "a"), s.join("yard", "b")
		a.change(t, signaling.Change{Listed: new(true)})
		for frame := range 3600 {
			if err := a.client.ChangeRoom(signaling.Change{Properties: props{"frame": fmt.Sprint(frame)}}); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Second / 60)
		}
		time.Sleep(time.Second)
		if got := b.client.Room(); a.ended() != nil || !got.Listed || !maps.Equal(got.Properties, props{"frame": "3599"}) {
			t.Errorf("b has %+v, and a ended with %v", got, a.ended())
		}
		a.change(t, signaling.Change{Properties: props{}})
		if got := b.client.Room().Properties; len(got) > 0 {
			t.Errorf("%v remain", got)
		}
		for _, change := range []signaling.Change{{Listed: new(false)}, closeRoom} {
			must(0, a.client.ChangeRoom(change))
			synctest.Wait()
		}
		a.Close()
		synctest.Wait()
		if !b.client.Room().Closed {
			t.Error("the change before leaving was lost")
		}
	})
}

func TestAGameNeedsATokenForItsName(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t, Config{Secret: testSecret, Limits: Limits{CodesPerMinute: 1}})
		client := func(game, name string, request want) *signaling.Client {
			c := newClient("kart", name, sign(testSecret, game, name, time.Now().Add(time.Minute)))
			c.Request = request
			return c
		}
		host := s.admits(client("kart", "host", want{Create: 4}))
		for _, request := range slices.Repeat([]want{{Match: 4}, {Create: 4}, {Code: host.room()}}, 3) {
			s.refuses(seeker("a", request), signaling.ErrToken)
			s.refuses(client("golf", "a", request), signaling.ErrToken)
		}
		a := s.admits(client("kart", "a", want{Code: host.room()})) // Strangers have used up no codes.
		time.Sleep(time.Hour)
		s.admits(a.client).found(t, host.self)
		if !errors.Is(a.ended(), signaling.ErrReplaced) {
			t.Error(a.ended())
		}
	})
}

// fullGame returns a hub with all the rooms that a server allows, of which every hundredth has two peers.
func fullGame(request wire.Request) *hub {
	h := must(newHub(must(Config{}.withDefaults())))
	for i := range h.limits.Rooms {
		settings := h.newSettings(request)
		settings.Code = wire.CodeOf(settings.Key)
		for _, name := range []string{"a", "b"}[min(i%100, 1):] {
			h.addRemote(ticket{gameRoomID("kart", settings.Key), wire.Peer{Name: name, Instance: 1}, h.stamp()}, h.self, settings, 0)
		}
	}
	return h
}

func TestAListThatIsCutKeepsTheFullest(t *testing.T) {
	list := fullGame(wire.Request{Match: 4, Listed: true}).list("kart", nil, time.Now())
	if len(list) != maxListed || list[99].Peers != 2 || list[100].Peers != 1 || !slices.IsSortedFunc(list, compareListings) {
		t.Errorf("got %v", list)
	}
}

// BenchmarkAFullGame times what holds the hub's lock.
func BenchmarkAFullGame(b *testing.B) {
	request := wire.Request{Match: 4, Listed: true, Properties: wire.Properties{"mode": "race"}}
	h, now := fullGame(request), time.Now()
	b.Run("match", func(b *testing.B) {
		for c := (&conn{path: "kart", hello: wire.Hello{Request: request}}); b.Loop(); {
			h.match(c, now)
		}
	})
	b.Run("list", func(b *testing.B) {
		for b.Loop() {
			h.list("kart", request.Properties, now)
		}
	})
}
