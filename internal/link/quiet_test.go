package link

import (
	"testing"
	"time"

	"github.com/baton/baton/transport"
)

func TestAQuietLinkSendsOnlyForMessages(t *testing.T) {
	const size = transport.MaxDatagram - 100
	p := newPair(t, 1, rough, Config{})
	p.Intercept(func(_, _ transport.Peer, datagram []byte) []byte {
		// The session's bundles start so.
		if len(datagram) > size || datagram[0]&^1 == 0x8e {
			t.Errorf("a datagram of %d bytes starts with %x", len(datagram), datagram[0])
		}
		return datagram
	})
	for _, e := range []*end{p.a, p.b} {
		e.SetQuiet(true)
		e.SetMaxDatagram(size)
	}
	for n := range 20 {
		p.a.queue(Lane(n%2), numbered(n, 8+n*n*10))
	}
	p.until(20*time.Second, func() bool { return p.a.Backlog(Urgent)+p.a.Backlog(Bulk) == 0 })
	between(t, "messages", len(p.b.messages[Urgent])+len(p.b.messages[Bulk]), 20, 20)

	p.run(time.Second)
	sent := p.a.Stats().PacketsSent + p.b.Stats().PacketsSent
	p.run(10 * time.Second)
	between(t, "packets at rest", int(p.a.Stats().PacketsSent+p.b.Stats().PacketsSent-sent), 0, 0)
}

// The repeat of a message that has arrived must be acked too, since the first ack may be lost.
func TestAQuietLinkAcksARepeat(t *testing.T) {
	p := newPair(t, 1, clean, Config{})
	p.a.SetQuiet(true)
	p.b.SetQuiet(true)
	p.a.queue(Urgent, numbered(1, 8))
	p.CutOneWay("b", "a")
	p.run(500 * ms)
	p.HealAll()
	p.until(3*time.Second, func() bool { return p.a.Backlog(Urgent) == 0 })
}
