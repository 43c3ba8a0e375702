package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/baton/baton/cmd/bench/internal/smoothbench"
)

type smoothCommand struct {
	Seed uint64 `default:"1" help:"The first run's seed."`
	Runs int    `default:"51" help:"Runs of each course. Each figure is their median."`
	SVG  string `placeholder:"FILE" help:"Also draw the paths into this file."`
	JSON bool   `help:"Print one line of JSON, in metres and seconds."`
}

func (c *smoothCommand) Run() error {
	const maxRuns = 5000 // each is kept in memory, at about 80 KB
	if c.Runs < 1 || c.Runs > maxRuns {
		return fmt.Errorf("--runs is %d: it must be from 1 to %d", c.Runs, maxRuns)
	}
	courses, err := smoothbench.Courses()
	if err != nil {
		return err
	}
	results := make([]smoothbench.Result, len(courses))
	for i, course := range courses {
		if results[i], err = smoothbench.Compare(course, c.Seed, c.Runs); err != nil {
			return err
		}
	}
	if c.SVG != "" {
		if err := os.WriteFile(c.SVG, []byte(smoothbench.SVG(results)), 0o644); err != nil { //nolint:gosec // a picture for all to read
			return fmt.Errorf("--svg: %w", err)
		}
	}
	if c.JSON {
		return json.NewEncoder(os.Stdout).Encode(results)
	}
	_, err = fmt.Print(smoothbench.Table(results))
	return err
}
