package main

import (
	"cmp"
	"errors"

	"github.com/baton/baton"
	"github.com/baton/baton/physics"
)

// ruleFlags set the room's rules against cheats.
type ruleFlags struct {
	MaxSpeed        float64 `placeholder:"M/S" help:"The speed limit of every object."`
	MaxTeleport     float64 `placeholder:"M" help:"How far an object may teleport, once a second. With --max-speed, the default is not at all."`
	MaxAcceleration float64 `placeholder:"M/S²" help:"How fast what a peer holds or keeps may gain speed."`
	Reach           float64 `placeholder:"M" help:"How far from what it holds or keeps a peer may take an object."`
	ClaimRate       int     `placeholder:"N" help:"The claims taken from one peer in a second (default 2000)."`
	SpawnRate       int     `placeholder:"N" help:"The spawns taken from one peer in a second (default 2000)."`
	Audit           bool    `help:"Have the hosts replay other peers' objects, to catch flight and passing through walls."`
	RemoveCheats    bool    `help:"Vote to remove any peer that is convicted."`
}

func (f *ruleFlags) Validate() error {
	if f.MaxTeleport != 0 && f.MaxSpeed == 0 {
		return errors.New("--max-teleport needs --max-speed: without it, any jump could be a fast move")
	}
	const most = 1_000_000
	return cmp.Or(
		inRange("max-speed", f.MaxSpeed, 0, physics.MaxSpeed.Float()),
		inRange("max-teleport", f.MaxTeleport, 0, most),
		inRange("max-acceleration", f.MaxAcceleration, 0, most),
		inRange("reach", f.Reach, 0, most),
		inRange("claim-rate", f.ClaimRate, 0, most),
		inRange("spawn-rate", f.SpawnRate, 0, most),
	)
}

func (f *ruleFlags) rules() baton.Rules {
	return baton.Rules{
		MaxSpeed: f.MaxSpeed, MaxTeleport: f.MaxTeleport, MaxAcceleration: f.MaxAcceleration, Reach: f.Reach,
		ClaimRate: f.ClaimRate, SpawnRate: f.SpawnRate, Audit: f.Audit,
	}
}
