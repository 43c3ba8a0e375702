package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"

	"github.com/baton/baton/cmd/bench/internal/signalbench"
)

type signalCommand struct {
	Peers    int           `default:"10000" help:"Peers to hold. Each takes a file descriptor here and one in the server."`
	RoomSize int           `default:"8" help:"Peers in a room."`
	Rate     int           `default:"1000" help:"Payloads to relay a second, in all."`
	Payload  int           `default:"1024" help:"Bytes in a payload."`
	Duration time.Duration `default:"20s" help:"How long to relay for."`
	JSON     bool          `help:"Print one line of JSON."`
	Serve    bool          `hidden:"" help:"Be the server of another process's test."`
}

func (c *signalCommand) Run(ctx context.Context) error {
	if c.Serve {
		return signalbench.Serve(ctx, c.Peers, os.Stdin, os.Stdout)
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	load := signalbench.Load{Peers: c.Peers, RoomSize: c.RoomSize, Rate: c.Rate, Payload: c.Payload, Duration: c.Duration}
	r, err := signalbench.Run(ctx, load, exec.Command(self, "signal", "--serve", "--peers", strconv.Itoa(c.Peers)))
	if err != nil {
		return err
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(r)
	}
	fmt.Printf("peers   %d in rooms of %d, joining at %.0f a second\n", c.Peers, c.RoomSize, r.JoinsPerSecond)
	fmt.Printf("relay   %d payloads, %d lost: p50 %.2f ms, p99 %.2f ms, max %.2f ms\n", r.Sent, r.Lost, r.P50Millis, r.P99Millis, r.MaxMillis)
	fmt.Printf("server  %.0f MB at its peak, %.1f s of CPU\n", r.ServerMB, r.ServerCPU)
	return nil
}
