package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/internal/peer/view"
	"github.com/baton/baton/recording"
)

type replayCommand struct {
	File string        `arg:"" help:"A recording made with --record."`
	JSON bool          `help:"Print the line protocol's events."`
	Hz   float64       `placeholder:"HZ" help:"With --json, print this many state events a second. The default is every frame of states, and none for inputs."`
	From time.Duration `placeholder:"D" help:"Start at this time on the room clock, such as 90s."`
	To   time.Duration `placeholder:"D" help:"Stop at this time."`

	AllowRestores bool `help:"Succeed even if the recording peer was restored from another's world, which no input accounts for."`
	viewFlags
}

func (c *replayCommand) Validate() error {
	if c.View && (c.JSON || c.Hz != 0 || c.AllowRestores) {
		return errors.New("--view only shows: leave out --json, --hz and --allow-restores")
	}
	const longest = 100_000 * time.Hour
	return cmp.Or(
		inRange("hz", cmp.Or(c.Hz, 1), 0.001, 1000),
		inRange("from", c.From, 0, longest),
		inRange("to", cmp.Or(c.To, longest), c.From, longest),
		c.checkView(),
	)
}

func (c *replayCommand) Run(ctx context.Context) error {
	player, err := recording.Open(c.File)
	if err != nil {
		return err
	}
	defer player.Close()
	if c.View {
		return c.show(ctx, player)
	}
	options := headless.ReplayOptions{JSON: c.JSON, From: c.From, To: c.To, AllowRestores: c.AllowRestores}
	if c.Hz > 0 {
		options.Every = time.Duration(float64(time.Second) / c.Hz)
	}
	if err := headless.Replay(ctx, player, os.Stdout, options); err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if !player.Complete() {
		fmt.Fprintf(os.Stderr, "peer: %s was cut short, and played up to the cut\n", c.File)
	}
	return nil
}

// show serves the recording until ctx ends.
func (c *replayCommand) show(ctx context.Context, player *recording.Player) error {
	viewer, err := c.listenForView()
	if err != nil {
		return err
	}
	defer viewer.close()
	if !player.Complete() {
		fmt.Fprintf(os.Stderr, "peer: %s was cut short, and plays up to the cut\n", c.File)
	}
	viewer.show(view.Recording(player, c.From, c.To), os.Stdout)
	<-ctx.Done()
	return nil
}
