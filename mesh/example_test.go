//go:build !js

package mesh_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/baton/baton/mesh"
	"github.com/baton/baton/signaling/server"
	"github.com/baton/baton/transport"
)

// A game hands its Mesh to a session. This example uses it by itself.
func Example() {
	signal, err := server.Listen("127.0.0.1:0", server.Config{})
	if err != nil {
		log.Panic(err)
	}
	defer signal.Close()

	join := func(name string) *mesh.Mesh {
		m, err := mesh.Join(context.Background(), signal.URL("garage"), mesh.Options{Name: name, Loopback: true})
		if err != nil {
			log.Panic(err)
		}
		return m
	}
	red := join("red")
	defer red.Close()
	blue := join("blue")
	defer blue.Close()

	for range time.Tick(10 * time.Millisecond) {
		blue.Send(red.Self(), []byte("hello")) // It may be lost, so it is repeated.
		for event, ok := red.Poll(); ok; event, ok = red.Poll() {
			if event.Kind == transport.Received {
				fmt.Printf("%s says %s by a %s link\n", event.Peer.Name, event.Data, red.Route(event.Peer).Path)
				return
			}
		}
	}
	// Output: blue says hello by a direct link
}
