package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/baton/baton/internal/simtest/cheatsim"
	"github.com/baton/baton/internal/simtest/roomsim"
)

type cheatsCommand struct {
	Seed   uint64 `default:"1" help:"The first seed."`
	Cheats uint64 `default:"40" help:"How many runs of each cheat, in rooms of 3 to 6."`
	Honest uint64 `default:"1000" help:"How many honest runs."`
}

func (c *cheatsCommand) Run(ctx context.Context) error {
	for _, cheat := range cheatsim.Cheats {
		var times []time.Duration
		for seed := c.Seed; seed-c.Seed < c.Cheats && ctx.Err() == nil; seed++ {
			took, err := cheat.Run(seed, 3+int(seed%4), roomsim.Bad)
			if err != nil {
				return fmt.Errorf("%s, seed %d: %w", cheat.Name, seed, err)
			}
			times = append(times, took)
		}
		if slices.Sort(times); len(times) > 0 {
			fmt.Printf("%-27s taken away after %.2f s (median), %.2f s (worst)\n", cheat.Name, times[len(times)/2].Seconds(), times[len(times)-1].Seconds())
		}
	}

	var tally cheatsim.Tally
	var runs, alarms uint64
	for ; runs < c.Honest && ctx.Err() == nil; runs++ {
		if err := cheatsim.Honest(c.Seed+runs, &tally); err != nil {
			alarms++
			fmt.Println(err)
		}
	}
	fmt.Printf("%d honest runs: %d snapshots judged, %d handoffs, %d crashes, %d faults of a peer or link\n",
		runs, tally.Snapshots, tally.Handoffs, tally.Crashes, tally.Faults)
	if alarms > 0 {
		return fmt.Errorf("%d of them had a false alarm", alarms)
	}
	return nil
}
