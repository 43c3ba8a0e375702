package link

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/netsim"
	"github.com/baton/baton/transport"
)

func TestMessagesArriveOnceAndInOrder(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		p := newPair(t, seed, netsim.Conditions{
			Delay:  time.Duration(random.IntN(700)) * ms,
			Jitter: time.Duration(random.IntN(150)) * ms,
			Loss:   random.Float64() * 0.4, Duplication: 0.1,
		}, Config{Budget: 32_000 << random.IntN(6)})
		if seed%2 == 0 {
			p.a.flood()
		}
		p.b.decline = func(seq uint64) bool { return seq%5 <= seed%5 }
		var want [lanes][][]byte
		for i := range 150 {
			lane, message := Lane(random.IntN(lanes)), numbered(i, 1<<random.IntN(13))
			if i%20 == 0 {
				message = nil
			}
			p.a.queue(lane, message)
			want[lane] = append(want[lane], message)
			p.run(time.Duration(random.IntN(5)) * frame)
			if random.IntN(100) == 0 {
				p.outage(6 * time.Second)
			}
		}
		p.until(5*time.Minute, func() bool { return p.a.Backlog(Urgent)+p.a.Backlog(Bulk) == 0 })
		for lane := range want {
			if !slices.EqualFunc(p.b.messages[lane], want[lane], bytes.Equal) {
				t.Fatalf("seed %d: the %v messages differ", seed, Lane(lane))
			}
		}
	}
}

func TestSmallUrgentMessagesRideInEveryPacketUntilAcked(t *testing.T) {
	a, b := New(t0, Config{}), New(t0, Config{})
	if err := a.Queue(Urgent, []byte("claim")); err != nil {
		t.Fatal(err)
	}
	for range 5 {
		if !bytes.Contains(a.Pack(t0, nil), []byte("claim")) {
			t.Fatal("a packet lacks the message")
		}
	}
	pass(t, t0, a, b, nil)
	pass(t, t0, b, a, nil)
	if bytes.Contains(a.Pack(t0, nil), []byte("claim")) || a.Backlog(Urgent) != 0 {
		t.Error("the message outlived its ack")
	}
}

// More is unacked here than a packet repeats, as with inputs on a long link.
func TestUrgentStreamNeverWaitsARoundTrip(t *testing.T) {
	p := newPair(t, 1, netsim.Conditions{Delay: 200 * ms, Loss: 0.1}, Config{})
	p.a.every, p.a.size = 1, 70
	p.a.queue(Bulk, numbered(0, MaxBulk))
	for i := range 2000 {
		p.a.queue(Urgent, numbered(i, 30))
		if p.step(); len(p.b.messages[Urgent]) < i-12-6 {
			t.Fatalf("only %d of %d have arrived", len(p.b.messages[Urgent]), i)
		}
	}
}

func TestBulkRunsNearTheBudgetDespiteLoss(t *testing.T) {
	const size = 1 << 20
	p := newPair(t, 1, rough, Config{})
	p.a.SetBulkShare(1)
	p.a.queue(Bulk, numbered(0, size))
	took := p.until(time.Minute, func() bool { return len(p.b.messages[Bulk]) == 1 })
	ideal := defaultBudget / 8 * (1 - rough.Loss) * transport.MaxDatagram / (transport.MaxDatagram + netsim.Overhead)
	between(t, "the share of the ideal rate", size/took.Seconds()/ideal, 0.92, 1.02)
}

func TestBulkDoesNotDelayUrgent(t *testing.T) {
	p := newPair(t, 1, clean, Config{})
	p.a.SetBulkShare(1)
	p.a.queue(Bulk, numbered(0, MaxBulk))
	for i := range 20 {
		p.run(7 * frame)
		p.a.queue(Urgent, numbered(i, 100))
		p.until(clean.Delay+2*frame, func() bool { return len(p.b.messages[Urgent]) > i })
	}
}

func TestBulkTakesItsShare(t *testing.T) {
	for _, share := range []float64{0, 0.25, 0.75} {
		for _, contested := range []bool{false, true} {
			p := newPair(t, 1, clean, Config{})
			if contested {
				p.a.flood()
			}
			p.a.SetBulkShare(share)
			p.a.queue(Bulk, numbered(0, MaxBulk))
			p.run(10 * time.Second)
			got := float64(MaxBulk-p.a.Backlog(Bulk)) / (10 * defaultBudget / 8)
			between(t, "bulk's share", got, 0.7*share-0.001, share)
			if contested {
				between(t, "the payloads' share", float64(p.b.payload)/(10*defaultBudget/8), 0.5*(1-share), 1)
			}
		}
	}
}

func TestQueueRefusesWhatExceedsItsLimits(t *testing.T) {
	for lane, limits := range laneLimits {
		l, message := New(t0, Config{}), make([]byte, limits.message+1)
		if err := l.Queue(Lane(lane), message); !errors.Is(err, ErrTooLarge) {
			t.Errorf("an oversized message gave %v", err)
		}
		var err error
		for i := 0; err == nil && i < 100; i++ {
			err = l.Queue(Lane(lane), message[1:])
		}
		if backlog := l.Backlog(Lane(lane)); !errors.Is(err, ErrQueueFull) || backlog > limits.queue {
			t.Errorf("a backlog of %d gave %v", backlog, err)
		}
	}
}

func TestUnreadMessagesHoldTheSenderBackAndAreNotLost(t *testing.T) {
	skipIfShort(t)
	config := Config{Budget: 1e9}
	a, b := New(t0, config), New(t0, config)
	queued, read, refused := 0, 0, false
	for now := t0; read < 40; now = now.Add(ms) {
		if now.Sub(t0) > time.Minute {
			t.Fatalf("only %d messages came", read)
		}
		if queued < 40 && a.Queue(Urgent, numbered(queued, MaxUrgent)) == nil {
			queued++
		}
		if _, err := b.Receive(now, a.Pack(now, nil), 0); errors.Is(err, ErrQueueFull) {
			refused = true
		}
		pass(t, now, b, a, nil)
		if !refused {
			continue
		}
		for _, message := range b.Messages() {
			if !bytes.Equal(message, numbered(read, MaxUrgent)) {
				t.Fatalf("message %d is wrong", read)
			}
			read++
		}
	}
}

func TestSpansAgreeWithABitSet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var set spans
		var want uint64
		for range 30 {
			from := rapid.Uint64Range(0, 63).Draw(t, "from")
			s := span{from, rapid.Uint64Range(from, 63).Draw(t, "to")}
			if rapid.Bool().Draw(t, "add") {
				set.add(s)
				want |= 1<<s.to - 1<<s.from
			} else {
				set.remove(s)
				want &^= 1<<s.to - 1<<s.from
			}
			var got uint64
			for i, s := range set {
				if s.size() <= 0 || i > 0 && s.from <= set[i-1].to {
					t.Fatalf("%v is not sorted and apart", set)
				}
				got |= 1<<s.to - 1<<s.from
			}
			if got != want {
				t.Fatalf("%v is not %b", set, want)
			}
		}
	})
}

// pass hands one packet straight from one link to another.
func pass(t testing.TB, now time.Time, from, to *Link, payload []byte) Packet {
	t.Helper()
	packet, err := to.Receive(now, from.Pack(now, payload), 0)
	if err != nil {
		t.Fatal(err)
	}
	return packet
}
