package link

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/transport"
)

func TestReorderedPacketsPassAndStaleOnesDoNot(t *testing.T) {
	a, b := New(t0, Config{}), New(t0, Config{})
	var datagrams [][]byte
	for range ackWindow + 2 {
		datagrams = append(datagrams, bytes.Clone(a.Pack(t0, []byte("x"))))
	}
	for _, step := range []struct {
		seq  uint64
		want error
	}{{4, nil}, {3, nil}, {3, ErrStale}, {4, ErrStale}, {ackWindow + 1, nil}, {2, nil}, {1, ErrStale}} {
		if packet, err := b.Receive(t0, datagrams[step.seq-1], 0); !errors.Is(err, step.want) || err == nil && packet.Seq != step.seq {
			t.Errorf("packet %d gave %+v, %v", step.seq, packet, err)
		}
	}
}

func TestDeclinedPacketIsNeitherAckedNorLost(t *testing.T) {
	a, b := New(t0, Config{}), New(t0, Config{})
	pass(t, t0, a, b, []byte("used"))
	b.Decline(pass(t, t0, a, b, []byte("declined")).Seq)
	if b.window.unreported == 0 {
		t.Error("no ack is owed")
	}
	pass(t, t0, b, a, nil)
	if got := slices.Collect(a.Outcomes(t0)); !slices.Equal(got, []Outcome{{1, true}, {2, false}}) {
		t.Errorf("the outcomes are %v", got)
	}
	if a.Stats().Loss != 0 || b.window.unreported > 0 || a.window.unreported > 0 {
		t.Errorf("loss %v, acks owed %v %v", a.Stats().Loss, a.window.unreported, b.window.unreported)
	}
}

func TestAcksCoverBursts(t *testing.T) {
	for _, budget := range []int{256_000, 2_000_000} {
		p := newPair(t, 1, rough, Config{Budget: budget})
		p.a.every, p.a.size, p.a.greedy = 1, 100, true
		p.run(30 * time.Second)
		last := p.a.NextSeq()
		p.run(2 * time.Second)
		wrong := 0
		for seq := uint64(1); seq < last; seq++ {
			acked, known := p.a.outcomes[seq]
			if !known {
				t.Fatalf("packet %d has no outcome", seq)
			}
			if acked != p.b.used[stamp(1, seq)] {
				wrong++
			}
		}
		between(t, "the share wrongly given up", float64(wrong)/float64(last), 0, 0.002)
		between(t, "the loss", float64(p.a.Stats().PacketsLost)/float64(p.a.Stats().PacketsSent), 0.08, 0.12)
	}
}

func TestRoundTripExcludesFramesAndHoldTime(t *testing.T) {
	p := newPair(t, 1, netsim.Conditions{Delay: 23 * ms, Loss: 0.2}, Config{})
	p.run(10 * time.Second)
	between(t, "the number of samples", len(p.a.samples), 60, 100)
	between(t, "the least", slices.Min(p.a.samples), 45900*time.Microsecond, 46*ms+holdUnit)
	between(t, "the most", slices.Max(p.a.samples), 45900*time.Microsecond, 46*ms+holdUnit)
	between(t, "the smoothed round trip", p.a.Stats().RTT, 45*ms, 47*ms)
	between(t, "the jitter", p.a.Stats().Jitter, 0, ms)
	between(t, "the loss", p.a.Stats().Loss, 0.05, 0.3)
	between(t, "the loss at the receiver", p.b.Stats().LossIn-p.a.Stats().Loss, -0.05, 0.05)
}

func TestLivenessTellsTheDirectionsApart(t *testing.T) {
	p := newPair(t, 1, clean, Config{})
	if arrived, _ := p.a.LastAck(); !arrived.IsZero() || !p.a.LastHeard().IsZero() {
		t.Error("a new link has heard something")
	}
	p.run(time.Second)
	cut := p.Now()
	p.CutOneWay("a", "b")
	p.run(3 * time.Second)
	arrived, sent := p.a.LastAck()
	between(t, "the silence", p.Now().Sub(p.a.LastHeard()), 0, 150*ms)
	between(t, "the last acked packet, before the cut", cut.Sub(sent), 0, 120*ms)
	between(t, "its ack, after it", arrived.Sub(sent), 80*ms, 220*ms)
}

// The outages swallow more packets than 16 bits can count, and exactly as many.
func TestSoakPastSequenceWrap(t *testing.T) {
	skipIfShort(t)
	conditions := rough
	conditions.Duplication = 0.05
	p := newPair(t, 1, conditions, Config{Budget: 2_000_000})
	p.a.every, p.a.size, p.a.greedy = 1, 8, true
	queued := 0
	play := func(packets uint64) {
		for end := p.a.NextSeq() + packets; p.a.NextSeq() < end; queued++ {
			p.a.queue(Urgent, numbered(queued, 8))
			p.run(10 * frame)
		}
	}
	play(70_000)
	for _, test := range []struct {
		lost    uint64
		bothWay bool
	}{{40_000, true}, {65_400, false}, {65_400, true}} {
		p.Intercept(func(from, _ transport.Peer, datagram []byte) []byte {
			if from.Name == "a" || test.bothWay {
				return nil
			}
			return datagram
		})
		play(test.lost)
		p.Intercept(nil)
		p.until(time.Second, func() bool {
			return p.a.outcomes[p.a.flight.newestAcked] && p.a.NextSeq()-p.a.flight.newestAcked < 1000
		})
		play(5000)
	}
	p.until(time.Second, func() bool { return len(p.b.messages[Urgent]) == queued })
	for i, message := range p.b.messages[Urgent] {
		if !bytes.Equal(message, numbered(i, 8)) {
			t.Fatalf("message %d is %x", i, message)
		}
	}
	if p.a.resets+p.b.resets != 0 {
		t.Error("an outage reset the link")
	}
}

func TestRestartResetsTheSurvivorOnceAndCostsNoRoundTrip(t *testing.T) {
	old, b := New(t0, Config{}), New(t0, Config{})
	pass(t, t0, b, old, nil)
	staleLong := bytes.Clone(old.Pack(t0, nil))
	pass(t, t0, old, b, nil)
	pass(t, t0, b, old, nil)
	staleShort := bytes.Clone(old.Pack(t0, nil))
	_ = b.Queue(Urgent, []byte("sent"))
	forOld := bytes.Clone(b.Pack(t0, nil))
	_ = b.Queue(Bulk, []byte("unsent"))

	fresh := New(t0, Config{Generation: 2})
	if packet := pass(t, t0, fresh, b, []byte("hello")); !packet.Reset || string(packet.Payload) != "hello" {
		t.Errorf("the fresh link's first packet gave %+v", packet)
	}
	want := []Message{{Urgent, []byte("sent"), true}, {Bulk, []byte("unsent"), false}}
	if got := b.Abandoned(); !reflect.DeepEqual(got, want) || b.Abandoned() != nil || b.Unacked() != nil {
		t.Errorf("abandoned %v", got)
	}
	_ = b.Queue(Urgent, []byte("after"))
	if pass(t, t0, b, fresh, nil).Reset || pass(t, t0, fresh, b, nil).Reset {
		t.Error("one reset caused another")
	}
	for to, datagrams := range map[*Link][][]byte{b: {staleLong, staleShort}, fresh: {forOld}} {
		for _, datagram := range datagrams {
			if _, err := to.Receive(t0, datagram, 0); !errors.Is(err, ErrStale) {
				t.Errorf("%x gave %v", datagram, err)
			}
		}
	}
	var got []string
	for _, message := range fresh.Messages() {
		got = append(got, string(message))
	}
	if !slices.Equal(got, []string{"after"}) {
		t.Errorf("the fresh link got %q", got)
	}
}

func TestRandomRestartsSettle(t *testing.T) {
	skipIfShort(t)
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := newPair(t, seed, netsim.Conditions{Delay: 200 * ms, Jitter: 200 * ms, Loss: 0.2, Duplication: 0.3}, Config{})
		ends, queued := []*end{p.a, p.b}, 0
		queue := func() {
			queued++
			for _, e := range ends {
				e.queue(Urgent, numbered(queued, 20))
				e.queue(Bulk, numbered(queued, 1500))
			}
		}
		p.a.every, p.a.size = 2, 8
		for range 8 {
			e := ends[random.IntN(2)]
			e.restart()
			e.messages = [lanes][][]byte{}
			queue()
			p.run(time.Duration(random.IntN(30)) * frame)
		}
		p.run(2 * time.Second)
		queue()
		p.until(time.Minute, func() bool { return len(p.a.Unacked())+len(p.b.Unacked()) == 0 })
		for _, e := range ends {
			if uint64(e.resets) >= e.other.config.Generation {
				t.Fatalf("seed %d: %d resets for %d generations", seed, e.resets, e.other.config.Generation)
			}
			for _, messages := range e.messages {
				last := 0
				for _, message := range messages {
					n := int(wire.NewReader(message).Uint64())
					if n <= last || !bytes.Equal(message, numbered(n, len(message))) {
						t.Fatalf("seed %d: message %d is damaged or follows %d", seed, n, last)
					}
					last = n
				}
				if last != queued {
					t.Fatalf("seed %d: the last message is %d of %d", seed, last, queued)
				}
			}
		}
	}
}

// exchange returns one steady round: a message, a payload and their ack.
func exchange(t testing.TB) func() {
	a, b := New(t0, Config{}), New(t0, Config{})
	now, data := t0, make([]byte, 300)
	return func() {
		now = now.Add(frame)
		_, _ = a.Queue(Urgent, data[:20]), a.Queue(Bulk, data[:50])
		room, _ := a.Room(now)
		_, err := b.Receive(now, a.Pack(now, data[:min(room, len(data))]), 0)
		_, errBack := a.Receive(now, b.Pack(now, nil), 0)
		count := 0
		for range b.Messages() {
			count++
		}
		for range a.Outcomes(now) {
			count++
		}
		for range b.Outcomes(now) {
			count++
		}
		if err != nil || errBack != nil || count < 2 || a.Due(now) {
			t.Fatal("the exchange failed")
		}
	}
}

func TestSteadyStateDoesNotAllocate(t *testing.T) {
	round := exchange(t)
	if allocations := testing.AllocsPerRun(1, func() {
		for range 1000 {
			round()
		}
	}); allocations != 0 {
		t.Errorf("%v allocations in 1000 rounds", allocations)
	}
}

func BenchmarkExchange(b *testing.B) {
	round := exchange(b)
	for b.Loop() {
		round()
	}
}
