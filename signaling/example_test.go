package signaling_test

import (
	"context"
	"fmt"
	"log"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/server"
)

// A newcomer greets everyone who is in the room already.
func Example() {
	ctx := context.Background()
	signal, err := server.Listen("127.0.0.1:0", server.Config{})
	if err != nil {
		log.Fatal(err)
	}
	defer signal.Close()

	join := func(name string) *signaling.Conn {
		client, err := signaling.NewClient(signal.URL("garage"), name, "")
		if err != nil {
			log.Fatal(err)
		}
		conn, welcome, err := client.Dial(ctx)
		if err != nil {
			log.Fatal(err)
		}
		for _, member := range welcome.Members {
			if err := conn.Send(member, []byte("an offer")); err != nil {
				log.Fatal(err)
			}
		}
		return conn
	}
	red := join("red")
	defer red.Close()
	blue := join("blue")
	defer blue.Close()

	for range 2 {
		switch event, err := red.Receive(ctx); {
		case err != nil:
			log.Fatal(err)
		case event.Kind == signaling.Joined:
			fmt.Println(event.Peer.Name, "joined")
		case event.Kind == signaling.Signal:
			fmt.Printf("%s sent %s\n", event.Peer.Name, event.Payload)
		}
	}
	// Output:
	// blue joined
	// blue sent an offer
}
