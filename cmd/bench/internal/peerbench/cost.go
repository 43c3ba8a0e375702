package peerbench

import (
	"context"
	"fmt"
	"time"
)

// Cost is what a peer uses, as the mean over its room.
type Cost struct {
	CPU            float64 // the share of a core
	Resident, Heap float64 // bytes
	Upload         float64 // bit/s on the wire
}

// Measure has every peer of a room drive among crates for a while, after a
// warm-up of a quarter of that.
func Measure(ctx context.Context, launch Launcher, peers int, span time.Duration) (Cost, error) {
	if span <= 0 {
		return Cost{}, fmt.Errorf("cannot measure for %v", span)
	}
	r, err := openRoom(ctx, launch, peers, 0)
	if err != nil {
		return Cost{}, err
	}
	defer r.close()

	type reading struct {
		status
		at time.Time
	}
	var readings [2][]reading
	for round, wait := range []time.Duration{span / 4, span} {
		if err := pause(ctx, wait); err != nil {
			return Cost{}, err
		}
		for _, p := range r.players {
			s, err := p.ask(weigh)
			if err != nil {
				return Cost{}, err
			}
			readings[round] = append(readings[round], reading{s, time.Now()})
		}
	}

	var cost Cost
	for i, after := range readings[1] {
		before, n := readings[0][i], float64(peers)
		if !after.Driving || len(after.Peers) != peers || after.Sent < before.Sent {
			return Cost{}, fmt.Errorf("%s lost its car or a peer meanwhile; the machine may be overloaded", r.players[i].name)
		}
		seconds := after.at.Sub(before.at).Seconds()
		cost.CPU += (after.Usage.CPU - before.Usage.CPU).Seconds() / seconds / n
		cost.Upload += float64(after.Sent-before.Sent) * 8 / seconds / n
		cost.Resident += float64(after.Usage.Resident) / n
		cost.Heap += float64(after.Usage.Heap) / n
	}
	return cost, nil
}
