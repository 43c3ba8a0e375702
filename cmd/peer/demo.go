package main

import (
	"cmp"
	"context"
	"os"
	"time"

	"github.com/baton/baton/internal/peer/demo"
	"github.com/baton/baton/internal/peer/view"
)

type demoCommand struct {
	Peers    int            `default:"3" help:"How many peers to run."`
	Duration *time.Duration `placeholder:"D" help:"How long the cars drive before they park. 0 is until Ctrl-C. The default is 10s, or 0 with --view."`
	roomFlags
	viewFlags

	Link linkFlags `embed:"" prefix:"link-" group:"A bad link round each peer"`
}

func (c *demoCommand) Validate() error {
	return cmp.Or(
		inRange("peers", c.Peers, 1, demo.MaxPeers),
		inRange("duration", c.duration(), 0, 1000*time.Hour),
		c.Link.Validate(),
		c.checkView(),
	)
}

func (c *demoCommand) duration() time.Duration {
	switch {
	case c.Duration != nil:
		return *c.Duration
	case c.View:
		return 0
	}
	return 10 * time.Second
}

func (c *demoCommand) Run(ctx context.Context) error {
	world, err := c.scene()
	if err != nil {
		return err
	}
	viewer, err := c.listenForView()
	if err != nil {
		return err
	}
	defer viewer.close()
	options := demo.Options{Peers: c.Peers, Mode: c.Mode, Scene: world, Link: c.Link.conditions(), Record: c.Record}
	if c.View {
		// The first crash waits for its audience, and the cells are small enough to see.
		options.Wait, options.CellSize = c.duration() == 0, 32
		options.Scene = cmp.Or(world, demo.Showground(c.Peers))
	}
	room, err := demo.Start(ctx, options)
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	viewer.show(view.Demo(room), os.Stdout)
	err = room.Play(ctx, os.Stdout, isTerminal(os.Stdout), c.duration())
	return cmp.Or(room.Close(), err)
}

func isTerminal(f *os.File) bool {
	info, err := f.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && os.Getenv("TERM") != "dumb"
}
