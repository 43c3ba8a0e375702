// Command peer takes part in a Baton room, runs a demo of one, and plays recordings.
package main

import "github.com/baton/baton/internal/cli"

type commands struct {
	cli.Version

	Demo   demoCommand   `cmd:"" help:"Run a room of several peers on this machine, and measure how well they agree."`
	Join   joinCommand   `cmd:"" help:"Join a room as a headless peer."`
	Rooms  roomsCommand  `cmd:"" help:"List a game's open rooms."`
	Replay replayCommand `cmd:"" help:"Play a recording, and verify one of inputs."`
}

func main() {
	cli.Main("peer", "Keep one physics world in step with other peers.", &commands{})
}
