package netsim_test

import (
	"fmt"
	"time"

	"github.com/baton/baton/netsim"
	"github.com/baton/baton/transport"
)

func Example() {
	network := netsim.New(1)
	network.SetConditions(netsim.Conditions{Delay: 40 * time.Millisecond})
	red, blue := network.Join("red"), network.Join("blue")

	red.Send(blue.Self(), []byte("hello"))
	network.Advance(50 * time.Millisecond)
	for event, ok := blue.Poll(); ok; event, ok = blue.Poll() {
		if event.Kind == transport.Received {
			fmt.Printf("%s said %s %v ago\n", event.Peer.Name, event.Data, event.Waited)
		}
	}
	// Output: red said hello 10ms ago
}

func ExampleImpair() {
	network := netsim.New(1) // stands in for a real mesh
	red, blue := network.Join("red"), network.Join("blue")

	impaired := netsim.Impair(red, 1, network.Now)
	impaired.Set(netsim.Conditions{Loss: 0.2})
	for range 1000 {
		impaired.Send(blue.Self(), []byte("hello"))
	}
	fmt.Printf("%.1f got through\n", float64(network.Traffic("red", "blue").Datagrams)/1000)
	// Output: 0.8 got through
}
