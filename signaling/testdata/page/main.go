//go:build js

// Command page lists a game's rooms, enters one by quick match, closes it, and
// redials whenever the server is lost. It tells of each step in window.steps.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"syscall/js"
	"time"

	"github.com/baton/baton/signaling"
)

func tell(values ...any) { js.Global().Get("steps").Call("push", fmt.Sprint(values...)) }

func main() {
	ctx, url, token := context.Background(), os.Args[1], os.Args[2]
	_, err := signaling.ListRooms(ctx, url, signaling.ListOptions{})
	tell("refused without a token: ", errors.Is(err, signaling.ErrToken))
	rooms, err := signaling.ListRooms(ctx, url, signaling.ListOptions{Token: token})
	tell("listed ", rooms, " ", err)

	client, err := signaling.NewClient(url, "page", token)
	if err != nil {
		panic(err)
	}
	client.Request.Match = 4
	for ; ; time.Sleep(20 * time.Millisecond) {
		conn, _, err := client.Dial(ctx)
		if err != nil {
			tell("failed; unavailable: ", errors.Is(err, signaling.ErrUnavailable))
			continue
		}
		tell("in ", client.Room().Name, ", closed: ", client.Room().Closed)
		for err = client.ChangeRoom(signaling.Change{Closed: new(true)}); err == nil; {
			_, err = conn.Receive(ctx)
		}
	}
}
