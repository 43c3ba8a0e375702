package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/fidelity"
)

type fidelityCommand struct {
	Seed    uint64 `default:"1" help:"The first seed."`
	Runs    uint64 `default:"20" help:"How many seeds to play each script with."`
	Only    string `help:"Play only the scripts whose names contain this."`
	Predict bool   `help:"Show other peers' objects by prediction."`
}

func (c *fidelityCommand) Run(ctx context.Context) error {
	scripts := slices.DeleteFunc(slices.Clone(fidelity.Scripts), func(s fidelity.Script) bool { return !strings.Contains(s.Name, c.Only) })
	if c.Runs == 0 || len(scripts) == 0 {
		return fmt.Errorf("--runs %d --only %q leaves nothing to play", c.Runs, c.Only)
	}
	var config baton.Config
	if c.Predict {
		config.Smoothing = baton.Predict
	}
	fmt.Print("| Script | One machine |")
	for _, link := range fidelity.Links {
		fmt.Printf(" Error on %s: mean, worst |", link.Name)
	}
	fmt.Printf("\n|---|---|%s\n", strings.Repeat("---|", len(fidelity.Links)))

	var failures []error
	for _, script := range scripts {
		var solo, played float64
		sum, worst := make([]float64, len(fidelity.Links)), make([]float64, len(fidelity.Links))
		for seed := c.Seed; seed-c.Seed < c.Runs && ctx.Err() == nil; seed++ {
			result, errs, err := script.Errors(seed, config)
			if err != nil {
				failures = append(failures, err)
				continue
			}
			solo, played = solo+result, played+1
			for i, e := range errs {
				sum[i], worst[i] = sum[i]+e, max(worst[i], e)
			}
		}
		fmt.Printf("| %s | %.2f %s |", script.Name, solo/played, script.Unit)
		for i := range sum {
			fmt.Printf(" %.2f, %.2f |", sum[i]/played, worst[i])
		}
		fmt.Println()
	}
	return errors.Join(append(failures, ctx.Err())...)
}
