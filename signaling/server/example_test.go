package server_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/baton/baton/signaling"
	"github.com/baton/baton/signaling/server"
)

// A server that admits only the peers that a lobby gave a token.
func Example() {
	secret := []byte("take this from a file, not from source")
	signal, err := server.Listen("127.0.0.1:0", server.Config{Secret: secret})
	if err != nil {
		log.Fatal(err)
	}
	defer signal.Close()

	token, err := server.NewToken(secret, "garage", "red", time.Now().Add(time.Minute))
	if err != nil {
		log.Fatal(err)
	}
	for _, name := range []string{"red", "blue"} {
		client, err := signaling.NewClient(signal.URL("garage"), name, token)
		if err != nil {
			log.Fatal(err)
		}
		conn, _, err := client.Dial(context.Background())
		if err != nil {
			fmt.Println(err)
			continue
		}
		fmt.Println(name, "is in")
		conn.Close()
	}
	// Output:
	// red is in
	// the signal server refused: the token is not for the name "blue"
}
