package link

import (
	"bytes"
	"errors"
	"testing"
	"time"

	"github.com/baton/baton/internal/wire"
	"github.com/baton/baton/netsim"
	"github.com/baton/baton/transport"
)

const (
	frame = time.Second / 60
	ms    = time.Millisecond
)

var (
	rough = netsim.Conditions{Delay: 80 * ms, Jitter: 20 * ms, Loss: 0.1}
	clean = netsim.Conditions{Delay: 40 * ms}
	t0    = time.Unix(1_000_000, 0)
)

// end drives a Link as a session would, and checks what passes through it.
type end struct {
	*Link
	t      testing.TB
	node   *netsim.Node
	other  *end
	config Config

	// Every so many frames it sends payloads of at most size bytes: one, or as
	// many as the budget allows if it is greedy.
	every, size int
	greedy      bool
	decline     func(seq uint64) bool
	upkeep      uint64

	used     map[uint64]bool // the other's packets that were accepted
	outcomes map[uint64]bool
	messages [lanes][][]byte
	resets   int
	payload  int // bytes received
	samples  []time.Duration
}

// pair is two ends on a simulated network.
type pair struct {
	*netsim.Network
	a, b   *end
	frames int
}

func newPair(t testing.TB, seed uint64, conditions netsim.Conditions, config Config) *pair {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("seed %d", seed)
		}
	})
	p := &pair{Network: netsim.New(seed)}
	p.SetConditions(conditions)
	p.a, p.b = &end{t: t, node: p.Join("a"), config: config}, &end{t: t, node: p.Join("b"), config: config}
	p.a.other, p.b.other = p.b, p.a
	p.b.node.SetClock(time.Hour, 1e-4)
	for _, e := range []*end{p.a, p.b} {
		e.used = map[uint64]bool{}
		e.restart()
	}
	return p
}

func (e *end) restart() {
	e.config.Generation++
	e.Link, e.outcomes, e.resets = New(e.node.Now(), e.config), map[uint64]bool{}, 0
}

// flood has the end send all that it may, 20 times a second.
func (e *end) flood() { e.every, e.size, e.greedy = 3, transport.MaxDatagram, true }

func (p *pair) step() {
	p.Advance(frame)
	p.frames++
	for _, e := range []*end{p.a, p.b} {
		e.receive()
		e.send(p.frames)
	}
}

func (p *pair) run(d time.Duration) {
	for range d / frame {
		p.step()
	}
}

// until returns how long done took to come true.
func (p *pair) until(limit time.Duration, done func() bool) time.Duration {
	p.a.t.Helper()
	start := p.Elapsed()
	for !done() {
		if p.step(); p.Elapsed()-start > limit {
			p.a.t.Fatalf("not done after %v: a has %+v", limit, p.a.Stats())
		}
	}
	return p.Elapsed() - start
}

// rate runs for d, and returns the bit/s that a put on the wire.
func (p *pair) rate(d time.Duration) float64 {
	before := p.Traffic("a", "b").Bytes
	p.run(d)
	return float64(p.Traffic("a", "b").Bytes-before) * 8 / d.Seconds()
}

// outage drops everything, without the transport noticing.
func (p *pair) outage(d time.Duration) {
	p.Intercept(func(_, _ transport.Peer, _ []byte) []byte { return nil })
	p.run(d)
	p.Intercept(nil)
}

// stamp identifies a packet among those of all generations.
func stamp(generation, seq uint64) uint64 { return generation<<40 | seq }

func (e *end) receive() {
	now := e.node.Now()
	for event, ok := e.node.Poll(); ok; event, ok = e.node.Poll() {
		if event.Kind != transport.Received {
			continue
		}
		packet, err := e.Receive(now, event.Data, event.Waited)
		if errors.Is(err, ErrStale) {
			continue
		} else if err != nil {
			e.t.Fatal(err)
		}
		e.use(packet)
	}
	for lane, message := range e.Messages() {
		e.messages[lane] = append(e.messages[lane], bytes.Clone(message))
	}
	for outcome := range e.Outcomes(now) {
		if _, twice := e.outcomes[outcome.Seq]; twice {
			e.t.Fatalf("packet %d has two outcomes", outcome.Seq)
		}
		if outcome.Acked && !e.other.used[stamp(e.generation, outcome.Seq)] {
			e.t.Fatalf("packet %d was acked but never used", outcome.Seq)
		}
		e.outcomes[outcome.Seq] = outcome.Acked
	}
}

func (e *end) use(packet Packet) {
	if packet.Reset {
		e.resets++
	}
	if packet.HasRTT {
		e.samples = append(e.samples, packet.RTT)
	}
	id := stamp(e.peerGeneration, packet.Seq)
	if len(packet.Payload) > 0 && wire.NewReader(packet.Payload).Uint64() != id {
		e.t.Fatalf("packet %x has the payload of %x", id, wire.NewReader(packet.Payload).Uint64())
	}
	e.payload += len(packet.Payload)
	if e.decline != nil && e.decline(packet.Seq) {
		e.Decline(packet.Seq)
	} else {
		e.used[id] = true
	}
}

func (e *end) send(frames int) {
	now, to := e.node.Now(), e.other.node.Self()
	route := e.node.Route(to)
	route.Upkeep = e.upkeep
	e.SetRoute(route)
	for more := e.every > 0 && frames%e.every == 0; more; more = e.greedy {
		room, ok := e.Room(now)
		if !ok {
			break
		}
		payload := make([]byte, min(room, e.size))
		wire.AppendUint64(payload[:0], stamp(e.generation, e.NextSeq()))
		e.node.Send(to, e.Pack(now, payload))
	}
	for e.Due(now) {
		e.node.Send(to, e.Pack(now, nil))
	}
}

func (e *end) queue(lane Lane, message []byte) {
	e.t.Helper()
	if err := e.Queue(lane, message); err != nil {
		e.t.Fatal(err)
	}
}

// numbered returns a message of at least eight bytes that tells its number.
func numbered(n, size int) []byte {
	message := wire.AppendUint64(nil, uint64(n))
	for i := len(message); i < size; i++ {
		message = append(message, byte(n+i*i>>3))
	}
	return message
}

func between[T int | float64 | time.Duration](t testing.TB, what string, got, low, high T) {
	t.Helper()
	if got < low || got > high {
		t.Errorf("%s is %v, want %v to %v", what, got, low, high)
	} else {
		t.Logf("%s is %v", what, got)
	}
}

func skipIfShort(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("it simulates a link for long")
	}
}
