package gossip

import (
	"bytes"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/hashicorp/memberlist"
)

// nowhere stands where memberlist wants an address. Packets go by name alone,
// and no socket is ever opened.
var nowhere = &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1).To4(), Port: 1}

var errNoStreams = errors.New("gossip uses only datagrams, sent by name")

// network is memberlist's NodeAwareTransport.
type network struct {
	carrier Carrier
	packets chan *memberlist.Packet

	mu      sync.Mutex
	pings   [maxPings][]byte
	next    int
	closing bool
}

func newNetwork(carrier Carrier) *network {
	return &network{carrier: carrier, packets: make(chan *memberlist.Packet, maxWaiting)}
}

// WriteToAddress never fails: after an error, memberlist would not count the
// probe as missed, and so would never notice a death.
func (n *network) WriteToAddress(packet []byte, to memberlist.Address) (time.Time, error) {
	for message := range messagesIn(packet) {
		if message[0] == pingType {
			n.notePing(bytes.Clone(message))
		}
	}
	n.carrier.Carry(idOf(to.Name), packet)
	return time.Now(), nil
}

func (n *network) deliver(packet []byte) {
	for message := range messagesIn(packet) {
		select {
		case n.packets <- &memberlist.Packet{Buf: message, From: nowhere, Timestamp: time.Now()}:
		default:
		}
	}
}

func (n *network) notePing(ping []byte) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.closing {
		n.deliver(ackFor(ping))
		return
	}
	n.pings[n.next] = ping
	n.next = (n.next + 1) % maxPings
}

// answerPings answers recent and future pings on the spot. memberlist's Shutdown
// does not interrupt a probe, whose goroutine would outlive it by up to a second.
func (n *network) answerPings() {
	n.mu.Lock()
	n.closing = true
	pings := n.pings
	n.mu.Unlock()
	for _, ping := range pings {
		if ping != nil {
			n.packets <- &memberlist.Packet{Buf: ackFor(ping), From: nowhere}
		}
	}
	for len(n.packets) > 0 {
		time.Sleep(time.Millisecond)
	}
}

func (n *network) PacketCh() <-chan *memberlist.Packet { return n.packets }
func (*network) StreamCh() <-chan net.Conn             { return nil }
func (*network) Shutdown() error                       { return nil }

func (*network) FinalAdvertiseAddr(string, int) (net.IP, int, error) {
	return nowhere.IP, nowhere.Port, nil
}

func (*network) WriteTo([]byte, string) (time.Time, error)           { return time.Time{}, errNoStreams }
func (*network) DialTimeout(string, time.Duration) (net.Conn, error) { return nil, errNoStreams }

func (*network) DialAddressTimeout(memberlist.Address, time.Duration) (net.Conn, error) {
	return nil, errNoStreams
}
