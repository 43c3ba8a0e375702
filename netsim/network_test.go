package netsim

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/transport"
)

const ms = time.Millisecond

// drain polls everything, and copies the datagrams.
func drain(t transport.Transport) []transport.Event {
	var events []transport.Event
	for event, ok := t.Poll(); ok; event, ok = t.Poll() {
		event.Data = slices.Clone(event.Data)
		events = append(events, event)
	}
	return events
}

// expect checks the next events, written as "+name", "-name" or "name:data".
func expect(t *testing.T, node transport.Transport, want string) {
	t.Helper()
	var got []string
	for _, e := range drain(node) {
		got = append(got, map[transport.EventKind]string{
			transport.Joined: "+" + e.Peer.Name, transport.Left: "-" + e.Peer.Name, transport.Received: e.Peer.Name + ":" + string(e.Data),
		}[e.Kind])
	}
	if strings.Join(got, " ") != want {
		t.Errorf("%s saw %q, want %q", node.Self().Name, got, want)
	}
}

func two(seed uint64, c Conditions) (n *Network, a, b *Node) {
	n = New(seed)
	n.SetConditions(c)
	a = n.Join("a")
	drain(a)
	b = n.Join("b")
	drain(a)
	drain(b)
	return n, a, b
}

func TestConditions(t *testing.T) {
	n, a, b := two(1, Conditions{})
	n.SetLink("a", "b", Conditions{Delay: 80 * ms, Jitter: 20 * ms, Loss: 0.2, Duplication: 0.5})
	for range 2000 {
		a.Send(b.Self(), make([]byte, 50))
	}
	b.Send(a.Self(), []byte("x"))
	n.Advance(0)
	expect(t, a, "b:x")
	n.Advance(100 * ms)
	events := drain(b)
	if len(events) < 2300 || len(events) > 2500 {
		t.Fatalf("%d arrived, want about 2400", len(events))
	}
	if first, last := events[0].Waited, events[len(events)-1].Waited; first > 40*ms || first < 39*ms || last > ms {
		t.Errorf("they waited from %v to %v", last, first)
	}
	if got := n.Traffic("a", "b"); got != (Traffic{2000, 2000 * 200}) {
		t.Errorf("the traffic is %+v", got)
	}
}

func TestBottleneckPacesAndDrops(t *testing.T) {
	n, a, b := two(1, Conditions{Bandwidth: 800_000, Queue: 45 * ms})
	for range 20 {
		a.Send(b.Self(), make([]byte, 1000-Overhead))
	}
	n.Advance(100 * ms)
	var waits []time.Duration
	for _, event := range drain(b) {
		waits = append(waits, event.Waited)
	}
	if !slices.Equal(waits, []time.Duration{90 * ms, 80 * ms, 70 * ms, 60 * ms, 50 * ms}) {
		t.Errorf("they waited %v", waits)
	}
}

func TestJoinerKnowsOneMemberAtOnceAndTheRestSoon(t *testing.T) {
	n, _, _ := two(1, Conditions{Delay: 40 * ms})
	n.Join("c")
	n.Cut("a", "d")
	d := n.Join("d")
	if events := drain(d); len(events) != 1 || events[0].Kind != transport.Joined || events[0].Peer.Name == "a" {
		t.Errorf("the first events are %v", events)
	}
	n.Advance(time.Second)
	if events := drain(d); len(events) != 1 || events[0].Peer.Name == "a" {
		t.Errorf("the next events are %v", events)
	}
}

func TestLeaving(t *testing.T) {
	n, a, b := two(1, Conditions{Delay: 40 * ms})
	b.Send(a.Self(), []byte("bye"))
	b.Close()
	n.Advance(40 * ms)
	expect(t, a, "b:bye -b")

	b = n.Join("b")
	b.Crash()
	n.Advance(3900 * ms)
	expect(t, a, "+b")
	n.Advance(2200 * ms)
	expect(t, a, "-b")
	if a.Route(b.Self()).Path != transport.Unreachable {
		t.Error("a crashed peer has a route")
	}

	earlier := n.Join("b")
	b = n.Join("b")
	a.Send(earlier.Self(), []byte("late"))
	n.Advance(time.Minute)
	expect(t, a, "+b -b +b")
	expect(t, b, "+a")
}

func TestCutsAndHealing(t *testing.T) {
	outcomes := map[int]bool{}
	for seed := range uint64(20) {
		n, a, b := two(seed, Conditions{})
		n.Isolate("a")
		a.Send(b.Self(), []byte("lost"))
		n.Advance(3 * time.Second)
		n.HealAll()
		n.CutOneWay("a", "b")
		b.Send(a.Self(), []byte("x"))
		n.Advance(3900 * ms)
		expect(t, a, "b:x")
		expect(t, b, "")
		n.Advance(2200 * ms)
		expect(t, b, "-a")
		left := len(drain(a))
		outcomes[left] = true
		n.Heal("a", "b")
		n.Advance(time.Second)
		expect(t, b, "+a")
		expect(t, a, strings.Repeat("+b", left))
	}
	if len(outcomes) != 2 {
		t.Error("a one-way cut is not sometimes seen by one side and sometimes by both")
	}
}

func TestFrozenInboxIsBounded(t *testing.T) {
	n, a, b := two(1, Conditions{})
	for range 2 * maxInbox {
		a.Send(b.Self(), nil)
	}
	a.Close()
	n.Advance(time.Second)
	if events := drain(b); len(events) != maxInbox+1 || events[maxInbox].Kind != transport.Left {
		t.Errorf("%d events waited", len(events))
	}
}

func TestClocks(t *testing.T) {
	n, a, b := two(1, Conditions{})
	a.SetClock(-time.Hour, 0.5)
	b.Send(a.Self(), nil)
	n.Advance(time.Second)
	if lead, waited := a.Now().Sub(b.Now()), drain(a)[0].Waited; lead != 500*ms-time.Hour || waited != 1500*ms {
		t.Errorf("the clock leads by %v, and the datagram waited %v", lead, waited)
	}
}

func TestInterceptAltersAndDrops(t *testing.T) {
	n, a, b := two(1, Conditions{})
	n.Intercept(func(_, _ transport.Peer, datagram []byte) []byte {
		if datagram[0] == 'x' {
			return nil
		}
		datagram[0] = 'B'
		return datagram
	})
	sent := []byte("b")
	a.Send(b.Self(), []byte("x"))
	a.Send(b.Self(), sent)
	n.Advance(0)
	expect(t, b, "a:B")
	if string(sent) != "b" {
		t.Error("the hook altered the sender's buffer")
	}
}

// watcher holds a transport to the interface's promises about membership.
type watcher struct {
	transport.Transport
	node    *Node
	members []transport.Peer
}

func (w *watcher) poll(t *testing.T, seed uint64, log *strings.Builder) {
	for _, e := range drain(w) {
		fmt.Fprintln(log, e)
		i := slices.IndexFunc(w.members, func(p transport.Peer) bool { return p.Name == e.Peer.Name })
		switch {
		case (e.Kind == transport.Joined) != (i < 0), i >= 0 && w.members[i] != e.Peer:
			t.Fatalf("seed %d: %v came with members %v", seed, e, w.members)
		case e.Kind == transport.Joined:
			w.members = append(w.members, e.Peer)
		case e.Kind == transport.Left:
			w.members = slices.Delete(w.members, i, i+1)
		}
	}
	for _, peer := range w.members {
		w.Send(peer, []byte{1})
	}
}

// chaos plays random faults, checks that the room mends, and returns every event.
func chaos(t *testing.T, seed uint64) string {
	conditions := Conditions{Delay: 200 * ms, Jitter: 200 * ms, Loss: 0.1, Duplication: 0.1}
	n, random := New(seed), rand.New(rand.NewPCG(seed, 0))
	n.SetConditions(conditions)
	var log strings.Builder
	var room [4]*watcher
	join := func(i int) {
		node := n.Join(fmt.Sprint(i))
		room[i] = &watcher{Transport: node, node: node}
		if i%2 == 0 {
			impaired := Impair(node, seed, n.Now)
			impaired.Set(conditions)
			room[i].Transport = impaired
		}
	}
	for i := range room {
		join(i)
	}
	for step := range 200 {
		i, other := random.IntN(len(room)), fmt.Sprint(random.IntN(len(room)))
		switch action := random.IntN(16); {
		case step > 160:
			n.HealAll()
			for i, w := range room {
				if w.node.gone {
					join(i)
				}
			}
		case action == 0:
			join(i)
		case action == 1:
			room[i].node.Crash()
		case action == 2:
			room[i].Close()
		case action < 6:
			n.CutOneWay(fmt.Sprint(i), other)
		case action < 8:
			n.Heal(fmt.Sprint(i), other)
		}
		n.Advance(250 * ms)
		for _, w := range room {
			w.poll(t, seed, &log)
		}
	}
	for _, w := range room {
		for _, other := range room {
			if w != other && !slices.Contains(w.members, other.Self()) {
				t.Fatalf("seed %d: %v lacks %v", seed, w.Self(), other.Self())
			}
		}
	}
	return log.String()
}

func TestChaosKeepsTheRulesAndRepeats(t *testing.T) {
	previous := ""
	for seed := range uint64(60) {
		log := chaos(t, seed)
		if log == previous || log != chaos(t, seed) {
			t.Fatalf("seed %d does not decide the run", seed)
		}
		previous = log
	}
}

func BenchmarkRoomOf100(b *testing.B) {
	n := New(1)
	n.SetConditions(Conditions{Delay: 80 * ms, Jitter: 20 * ms})
	var nodes []*Node
	for i := range 100 {
		nodes = append(nodes, n.Join(fmt.Sprint(i)))
	}
	n.Advance(time.Second)
	datagram, rounds := make([]byte, 100), 0
	for b.Loop() {
		for _, from := range nodes {
			for _, ok := from.Poll(); ok; {
				_, ok = from.Poll()
			}
			for _, to := range nodes {
				from.Send(to.Self(), datagram)
			}
		}
		n.Advance(100 * ms)
		rounds++
	}
	b.ReportMetric(float64(b.Elapsed())/float64(rounds*100*99), "ns/datagram")
}
