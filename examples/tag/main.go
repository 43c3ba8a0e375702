// Command tag is a game with its own state and no physics, on package rollback.
// Three bots play tag over a simulated bad link, and a referee then verifies the
// match from one player's recording.
//
//	go run ./examples/tag [lockstep|optimistic|rollback]
//
// To play over a real network, pass NewSession a transport from package mesh.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"time"

	"github.com/baton/baton/netsim"
	"github.com/baton/baton/rollback"
)

const matchTicks = 900

func main() {
	mode := "rollback"
	if len(os.Args) > 1 {
		mode = os.Args[1]
	}
	if err := play(os.Stdout, mode); err != nil {
		fmt.Fprintln(os.Stderr, "tag:", err)
		os.Exit(1)
	}
}

// bot is one player's program.
type bot struct {
	name      string
	session   *rollback.Session
	recording bytes.Buffer
	done      bool
}

func play(out io.Writer, modeName string) error {
	mode, err := rollback.ParseMode(modeName)
	if err != nil {
		return err
	}
	network := netsim.New(1)
	network.SetConditions(netsim.Conditions{Delay: 80 * time.Millisecond, Jitter: 20 * time.Millisecond, Loss: 0.1})
	bots := []*bot{{name: "red"}, {name: "green"}, {name: "blue"}}
	for _, b := range bots {
		config := rollback.Config{Mode: mode, Players: len(bots), Record: &b.recording, Label: "tag"}
		if b.session, err = rollback.NewSession(network.Join(b.name), &tag{}, config); err != nil {
			return err
		}
	}

	whim := rand.New(rand.NewPCG(1, 2))
	for !bots[0].done || !bots[1].done || !bots[2].done {
		network.Advance(time.Second / 60)
		for _, b := range bots {
			if whim.IntN(20) == 0 {
				if err := b.session.Input([]byte{"NSWE"[whim.IntN(4)]}); err != nil {
					return err
				}
			}
			b.handle(out, b.session.Update(network.Now()))
		}
	}
	for _, b := range bots {
		if err := b.session.Close(); err != nil {
			return err
		}
	}
	return referee(out, bots[0].recording.Bytes())
}

func (b *bot) handle(out io.Writer, events []rollback.Event) {
	for _, event := range events {
		switch e := event.(type) {
		case rollback.Effect:
			if b.name == "red" && !b.done {
				fmt.Fprintf(out, "tick %d: %s\n", e.Tick, e.Value)
			}
		case rollback.Confirmed:
			if e.Tick == matchTicks {
				fmt.Fprintf(out, "%s ends on %016x\n", b.name, e.Hash)
				b.done = true
			}
		case rollback.Desync, rollback.Fault:
			fmt.Fprintf(out, "%s reports %+v\n", b.name, e)
		}
	}
}

// referee replays the match. The sync test also proves the game deterministic.
func referee(out io.Writer, recording []byte) error {
	game := rollback.NewSyncTest(&tag{}, 2)
	replay, err := rollback.NewReplay(bytes.NewReader(recording), int64(len(recording)), game)
	for err == nil && replay.Tick() <= matchTicks {
		_, err = replay.Step()
	}
	if err = errors.Join(err, game.Err()); err != nil {
		return err
	}
	fmt.Fprintf(out, "the referee ends on %016x\n", game.Hash())
	return nil
}
