package transport_test

import (
	"fmt"
	"time"

	"github.com/baton/baton/netsim"
	"github.com/baton/baton/transport"
)

// Each peer greets whoever joins, and prints what it is sent.
func Example() {
	network := netsim.New(1)
	peers := []transport.Transport{network.Join("red"), network.Join("blue")}
	for range 10 {
		network.Advance(10 * time.Millisecond)
		for _, net := range peers {
			for event, ok := net.Poll(); ok; event, ok = net.Poll() {
				switch event.Kind {
				case transport.Joined:
					net.Send(event.Peer, []byte("hello, "+event.Peer.Name))
				case transport.Received:
					fmt.Printf("%s says %s\n", event.Peer.Name, event.Data)
				}
			}
		}
	}
	// Unordered output:
	// red says hello, blue
	// blue says hello, red
}
