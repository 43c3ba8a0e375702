package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/baton/baton/cmd/bench/internal/physicsbench"
	"github.com/baton/baton/scene"
)

type physicsCommand struct {
	Scene   string `arg:"" help:"A scene file."`
	Steps   int    `default:"600" help:"How many steps of 1/60 s to take."`
	Workers int    `default:"1" help:"How many threads a step may use."`
	JSON    bool   `help:"Print one line of JSON, with every body's final position."`
}

func (c *physicsCommand) Run(ctx context.Context) error {
	if c.Steps < 0 || c.Workers < 1 {
		return errors.New("--steps must be at least 0, and --workers at least 1")
	}
	world, err := scene.Load(c.Scene)
	if err != nil {
		return err
	}
	result, err := physicsbench.Run(ctx, world, c.Steps, c.Workers)
	if err != nil {
		return fmt.Errorf("%s: %w", c.Scene, err)
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(result)
	}
	_, err = fmt.Println(result)
	return err
}
