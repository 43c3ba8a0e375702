package fidelity_test

import (
	"slices"
	"testing"

	"github.com/baton/baton"
	"github.com/baton/baton/internal/simtest/fidelity"
)

func TestPlayersGetWhatOneMachineGives(t *testing.T) {
	seeds := uint64(3)
	if testing.Short() {
		seeds = 1
	}
	for _, script := range fidelity.Scripts {
		t.Run(script.Name, func(t *testing.T) {
			t.Parallel()
			for seed := range seeds {
				solo, errs, err := script.Errors(1+seed, baton.Config{})
				if err != nil {
					t.Fatal(err)
				}
				if slices.Max(errs) > script.Tolerance {
					t.Errorf("seed %d: one machine gives %.2f %s, and the links are off by %.2f", 1+seed, solo, script.Unit, errs)
				}
			}
		})
	}
}

func TestHonestContestsRaiseNoAlarm(t *testing.T) {
	config := baton.Config{Rules: baton.Rules{MaxSpeed: 60, MaxAcceleration: 1500, Reach: 50}}
	for _, script := range fidelity.Scripts {
		t.Run(script.Name, func(t *testing.T) {
			t.Parallel()
			if _, err := script.Play(fidelity.Links[2], 1, config); err != nil {
				t.Error(err)
			}
		})
	}
}
