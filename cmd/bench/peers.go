package main

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"time"

	"github.com/baton/baton/cmd/bench/internal/peerbench"
)

type peersCommand struct {
	Peers    []int         `default:"4,8,16" help:"The sizes of the rooms."`
	Duration time.Duration `default:"16s" help:"How long to measure each for."`
}

func (c *peersCommand) Run(ctx context.Context) error {
	launch, err := playerLauncher(slog.LevelWarn)
	if err != nil {
		return err
	}
	for _, peers := range c.Peers {
		cost, err := peerbench.Measure(ctx, launch, peers, c.Duration)
		if err != nil {
			return err
		}
		fmt.Printf("%d peers, each: %.1f%% of a core, %.0f MB resident, %.1f MB of heap, %.0f kbit/s of upload\n",
			peers, 100*cost.CPU, cost.Resident/1e6, cost.Heap/1e6, cost.Upload/1e3)
	}
	return nil
}

type soakCommand struct {
	Duration time.Duration `default:"30m" help:"How long the churn lasts."`
	Seed     uint64        `default:"1" help:"Chooses who leaves."`
	Log      slog.Level    `default:"warn" help:"The least level that the peers log at: debug, info or warn."`
}

func (c *soakCommand) Run(ctx context.Context) error {
	launch, err := playerLauncher(c.Log)
	if err != nil {
		return err
	}
	return peerbench.Soak(ctx, launch, c.Duration, c.Seed, os.Stdout)
}

type playerCommand struct {
	Log slog.Level `help:"The least level to log."`
}

func (c *playerCommand) Run(ctx context.Context) error {
	return peerbench.Play(ctx, os.Stdin, os.Stdout, slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: c.Log})))
}

func playerLauncher(log slog.Level) (peerbench.Launcher, error) {
	self, err := os.Executable()
	return func() *exec.Cmd { return exec.Command(self, "player", "--log", log.String()) }, err
}
