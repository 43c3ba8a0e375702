package server

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/transport"
)

// port is one server's end of an in-memory bus. Each pair of ports has its own
// delay, so no two servers hear the others in the same order.
type port struct {
	lines map[*port]chan parcel
	delay map[*port]time.Duration
	down  atomic.Bool
	lose  atomic.Pointer[string] // what it publishes with this text in it

	mu      sync.Mutex
	topics  []string
	receive func([]byte)
}

type parcel struct {
	due     time.Time
	topic   string
	message []byte
}

func (p *port) Publish(topic string, message []byte) {
	if lose := p.lose.Load(); lose != nil && strings.Contains(string(message), *lose) {
		return
	}
	for to, line := range p.lines {
		if !p.down.Load() && !to.down.Load() {
			line <- parcel{time.Now().Add(p.delay[to]), topic, message}
		}
	}
}

func (p *port) Subscribe(topics []string, receive func([]byte)) (func(), error) {
	set := func(topics []string) {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.topics, p.receive = topics, receive
	}
	set(topics)
	return func() { set(nil) }, nil
}

func (p *port) deliver(line <-chan parcel) {
	for next := range line {
		time.Sleep(time.Until(next.due))
		p.mu.Lock()
		if slices.Contains(p.topics, next.topic) {
			p.receive(next.message)
		}
		p.mu.Unlock()
	}
}

// newBus connects three ports, with delays of up to 20 ms.
func newBus(t *testing.T, seed uint64) []*port {
	random := rand.New(rand.NewPCG(seed, 0))
	ports := []*port{{}, {}, {}}
	var delivering sync.WaitGroup
	t.Cleanup(delivering.Wait)
	for _, from := range ports {
		from.lines, from.delay = map[*port]chan parcel{}, map[*port]time.Duration{}
		for _, to := range ports {
			line := make(chan parcel, 1000)
			from.lines[to], from.delay[to] = line, time.Duration(random.IntN(20))*time.Millisecond
			delivering.Go(func() { to.deliver(line) })
			t.Cleanup(func() { close(line) })
		}
	}
	return ports
}

// spread lets news cross the bus.
func spread() { time.Sleep(100 * time.Millisecond) }

// twoServers has the peer a on east and b on west, which is on westPort.
func twoServers(t *testing.T) (east, west *site, westPort *port, a, b *guest) {
	ports := newBus(t, 1)
	east = newSite(t, Config{Bus: ports[0]})
	a = east.join("yard", "a")
	west = newSite(t, Config{Bus: ports[1]}) // It has to catch up.
	b = west.join("yard", "b")
	spread()
	b.found(t, a.self)
	a.hears(t, joined(b))
	return east, west, ports[1], a, b
}

func TestSimultaneousJoinsHaveOneOrder(t *testing.T) {
	for seed := range uint64(30) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var sites []*site
				for _, p := range newBus(t, seed)[:1+seed%3] {
					sites = append(sites, newSite(t, Config{Bus: p}))
				}
				checkOneOrder(t, rush(t, sites, rand.New(rand.NewPCG(seed, 1))))
			})
		})
	}
}

// rush has twelve clients ask for six names at once, and returns the winners.
func rush(t *testing.T, sites []*site, random *rand.Rand) []*guest {
	var joining sync.WaitGroup
	guests := make([]*guest, 12)
	for i := range guests {
		s, wait := sites[random.IntN(len(sites))], time.Duration(random.IntN(3))*10*time.Millisecond
		joining.Go(func() {
			time.Sleep(wait)
			var err error
			if guests[i], err = s.dial(newClient("yard", fmt.Sprint(i/2), "")); err != nil && !errors.Is(err, signaling.ErrNameTaken) {
				t.Error(err)
			}
		})
	}
	joining.Wait()
	spread()
	if guests = slices.DeleteFunc(guests, func(g *guest) bool { return g == nil }); len(guests) != 6 {
		t.Fatalf("%d peers got the 6 names", len(guests))
	}
	return guests
}

func checkOneOrder(t *testing.T, guests []*guest) {
	slices.SortFunc(guests, func(a, b *guest) int { return len(a.welcome.Members) - len(b.welcome.Members) })
	var earlier []transport.Peer
	for i, g := range guests {
		g.found(t, earlier...)
		earlier = append(earlier, g.self)
		got, want := map[transport.Peer]signaling.EventKind{}, map[transport.Peer]signaling.EventKind{}
		for _, event := range g.take() {
			got[event.Peer] += event.Kind
		}
		for _, later := range guests[i+1:] {
			want[later.self] = signaling.Joined
		}
		if !maps.Equal(got, want) {
			t.Fatalf("%s heard %v, want %v", g.self.Name, got, want)
		}
	}
}

func TestSignalsCrossServers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, _, _, a, b := twoServers(t)
		b.tell(t, a.self, "one")
		b.tell(t, a.self, "two")
		b.Close()
		spread()
		a.hears(t, said(b, "one"), said(b, "two"), left(b))
	})
}

func TestAPeerMovesToAnotherServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, west, _, a, b := twoServers(t)
		moved := west.admits(a.client)
		spread()
		if err := a.ended(); !errors.Is(err, signaling.ErrReplaced) {
			t.Errorf("the old connection ended with %v", err)
		}
		b.hears(t, left(a), joined(a))
		b.tell(t, a.self, "hello")
		moved.hears(t, said(b, "hello"))
	})
}

func TestACrashedPlayerRejoinsOnAnotherServer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, west, _, a, b := twoServers(t)
		west.refuses(newClient("yard", "a", ""), signaling.ErrNameTaken)
		a.cut.Store(true)
		again := west.join("yard", "a")
		spread()
		b.hears(t, left(a), joined(again))
	})
}

func TestASilentServersPeersExpireAndComeBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		east, _, westPort, a, b := twoServers(t)
		westPort.down.Store(true)
		c := east.join("yard", "c") // It must not wait for good.
		time.Sleep(nodeTimeout)
		a.hears(t, joined(c), left(b))
		b.hears(t, left(a))

		westPort.down.Store(false)
		time.Sleep(2 * beatInterval)
		a.hears(t, joined(b))
		if events := b.take(); len(events) != 2 {
			t.Errorf("b heard %v, want a and c to join", events)
		}
	})
}

func TestALostNoteIsRepaired(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, _, westPort, a, b := twoServers(t)
		westPort.down.Store(true)
		b.Close()
		a.hears(t)
		westPort.down.Store(false)
		time.Sleep(2 * beatInterval)
		a.hears(t, left(b))
	})
}

func TestANameTakenTwiceInAPartitionEndsWithOneHolder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		east, west, westPort, a, b := twoServers(t)
		westPort.down.Store(true)
		time.Sleep(2 * nodeTimeout)
		second := east.join("yard", "b")
		westPort.down.Store(false)
		time.Sleep(2 * beatInterval)
		a.hears(t, left(b), joined(second))
		if !errors.Is(b.ended(), signaling.ErrReplaced) || second.ended() != nil {
			t.Errorf("the first b ended with %v and the second with %v", b.ended(), second.ended())
		}
		west.join("yard", "c").found(t, a.self, second.self)
	})
}

// lostBus carries nothing.
type lostBus struct{ Bus }

func (lostBus) Publish(string, []byte) {}

func FuzzNotes(f *testing.F) {
	const seat = `{"room":"yard","peer":{"name":"a","instance":"1"},"stamp":1}`
	f.Add(`{"kind":"joined","from":"x","seat":`+seat+`}`, `{"kind":"signal","from":"x","seat":`+seat+`,"to":`+seat+`}`)
	f.Add(`{"kind":"roster","from":"x","first":true,"seats":[`+seat+`]}`, `{"kind":"gone","from":"x"}`)
	f.Add(`{"kind":"joined","from":"x","peers":3,"settings":{"key":"k","stamp":"1"},"seat":`+strings.Replace(seat, "yard", `kart\nk`, 1)+`}`,
		`{"kind":"settings","from":"x","rooms":{"kart\nk":{"key":"k","stamp":"2","size":4,"listed":true}}}`)
	f.Fuzz(func(t *testing.T, first, second string) {
		synctest.Test(t, func(t *testing.T) {
			h := must(newHub(must(Config{Secret: testSecret}.withDefaults())))
			h.bus = lostBus{}
			h.receive([]byte(first))
			h.receive([]byte(second))
			h.list("kart", nil, time.Now())
			h.beat(time.Now().Add(time.Hour))
			time.Sleep(2 * holdTime)
			if _, rooms, servers := h.size(); rooms+len(h.games)+len(h.places) != 0 || servers != 1 {
				t.Errorf("%d rooms and %d other servers outlived an hour's silence", rooms, servers-1)
			}
		})
	})
}
