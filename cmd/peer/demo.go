package main

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/baton/baton/internal/demo"
)

type demoCommand struct {
	Peers    int           `default:"3" help:"How many peers to run."`
	Duration time.Duration `default:"10s" help:"How long the cars drive before they park. 0 is until Ctrl-C."`
	roomFlags

	Link linkFlags `embed:"" prefix:"link-" group:"A bad link round each peer"`
}

func (c *demoCommand) Validate() error {
	return cmp.Or(
		inRange("peers", c.Peers, 1, demo.MaxPeers),
		inRange("duration", c.Duration, 0, 1000*time.Hour),
		c.Link.Validate(),
	)
}

func (c *demoCommand) Run(ctx context.Context) error {
	world, err := c.scene()
	if err != nil {
		return err
	}
	room, err := demo.Start(ctx, demo.Options{
		Peers: c.Peers, Mode: c.Mode, Scene: world, Link: c.Link.conditions(), Record: c.Record,
	})
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	err = room.Play(ctx, os.Stdout, isTerminal(os.Stdout), c.Duration)
	return cmp.Or(room.Close(), err)
}

func isTerminal(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("TERM") != "dumb"
}
