package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/baton/baton/cmd/bench/internal/peerbench"
	"github.com/baton/baton/internal/simtest/roomsim"
)

type faultsCommand struct {
	Seed     uint64        `default:"1" help:"The first seed."`
	Runs     uint64        `default:"100" help:"How many seeds to run."`
	Peers    int           `help:"The size of the room. The default varies from 2 to 7."`
	Duration time.Duration `help:"How long the faults last, in virtual time. The default is 12s."`
	Wrap     bool          `help:"Run across the wrap of the 16-bit tick."`
	Verbose  bool          `help:"Print every act, fault and event."`
}

func (c *faultsCommand) Run(ctx context.Context) error {
	if c.Peers < 0 || c.Duration < 0 {
		return fmt.Errorf("--peers %d --duration %v: neither may be negative", c.Peers, c.Duration)
	}
	var runs, failures uint64
	for ; runs < c.Runs && ctx.Err() == nil; runs++ {
		trial := roomsim.Trial{Seed: c.Seed + runs, Peers: c.Peers, Duration: c.Duration, Wrap: c.Wrap}
		if c.Verbose {
			trial.Log = os.Stdout
		}
		if err := trial.Run(); err != nil {
			failures++
			fmt.Println(err)
		}
	}
	if failures > 0 {
		return fmt.Errorf("%d of %d runs failed", failures, runs)
	}
	fmt.Printf("all %d runs held\n", runs)
	return nil
}

type roomCommand struct {
	Peers int `default:"32" help:"The size of the room."`
}

func (c *roomCommand) Run() error {
	cost, err := roomsim.MeasureRoom(c.Peers)
	if err == nil {
		fmt.Printf("%d peers, each: %.1f%% of a core, %.2f MB of heap, %.0f kbit/s of upload\n", c.Peers, 100*cost.CPU, cost.Heap/1e6, cost.Upload/1e3)
	}
	return err
}

type crowdCommand struct {
	Peers  []int  `default:"8,16,32,64,100" help:"The sizes of the rooms, from 2 to 100."`
	Layout string `default:"grid" enum:"squads,grid,huddle" help:"Where they drive: squads, grid or huddle."`
	Seed   uint64 `default:"1" help:"Chooses the losses."`
}

func (c *crowdCommand) Run() error {
	const maxPeers, settle, span = 100, 4 * time.Second, 5 * time.Second
	for _, peers := range c.Peers {
		if peers < 2 || peers > maxPeers {
			return fmt.Errorf("cannot measure %d peers: it must be from 2 to %d", peers, maxPeers)
		}
		crowd, err := roomsim.NewCrowd(c.Seed, roomsim.Layouts[c.Layout], peers, nil)
		if err != nil {
			return err
		}
		crowd.Run(settle)
		before, beforeErr := peerbench.MeasureSelf()
		cost := crowd.Measure(span)
		after, afterErr := peerbench.MeasureSelf()
		fmt.Printf("%d peers, %d hubs: %.0f kbit/s on average, %.0f for a hub and %.0f at most, at most %d links; near cars %v; far cars %v",
			peers, cost.Hubs, cost.Upload/1e3, cost.HubUpload/1e3, cost.MostUpload/1e3, cost.MostLinks, cost.Near, cost.Far)
		if beforeErr == nil && afterErr == nil {
			fmt.Printf("; each %.1f%% of a core and %.1f MB of heap",
				100*(after.CPU-before.CPU).Seconds()/span.Seconds()/float64(peers), float64(after.Heap)/1e6/float64(peers))
		}
		fmt.Println()
		runtime.KeepAlive(crowd)
	}
	return nil
}

type joinCommand struct {
	Objects int  `default:"10000" help:"The size of the world."`
	Peers   int  `default:"5" help:"How many peers are there already."`
	Scatter bool `help:"Turn and shift every object at random, instead of leaving them in rows."`
}

func (c *joinCommand) Run() error {
	cost, err := roomsim.MeasureJoin(c.Objects, c.Peers, c.Scatter)
	if err == nil {
		fmt.Printf("%d objects from %d peers: ready after %.2f s and %d kB; the longest frame took %v there and %v on the others\n",
			c.Objects, c.Peers, cost.Ready.Seconds(), cost.Bytes/1000, cost.JoinerFrame.Round(time.Microsecond), cost.DonorFrame.Round(time.Microsecond))
	}
	return err
}
