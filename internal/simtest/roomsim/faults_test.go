package roomsim_test

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton/internal/simtest/roomsim"
)

func TestRoomsAgreeAfterRandomFaults(t *testing.T) {
	const batches, seeds = 4, 50
	for batch := range uint64(batches) {
		t.Run(fmt.Sprint(batch), func(t *testing.T) {
			t.Parallel()
			for seed := range uint64(seeds) {
				if err := (roomsim.Trial{Seed: 1 + batch*seeds + seed}).Run(); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestLargeAndOldRooms(t *testing.T) {
	for _, trial := range []roomsim.Trial{
		{Seed: 1, Peers: 25}, {Seed: 1, Peers: 50, Duration: 6 * time.Second}, {Seed: 1, Peers: 100, Duration: 3 * time.Second},
		{Seed: 1, Wrap: true}, {Seed: 2, Wrap: true},
	} {
		t.Run(fmt.Sprintf("peers=%d,wrap=%v", trial.Peers, trial.Wrap), func(t *testing.T) {
			t.Parallel()
			if err := trial.Run(); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestATrialRepeatsExactly(t *testing.T) {
	var logs [2]bytes.Buffer
	for i := range logs {
		if err := (roomsim.Trial{Seed: 7, Peers: 5, Log: &logs[i]}).Run(); err != nil {
			t.Fatal(err)
		}
	}
	if logs[0].Len() == 0 || !bytes.Equal(logs[0].Bytes(), logs[1].Bytes()) {
		t.Fatalf("two runs of one seed logged %d and %d different bytes", logs[0].Len(), logs[1].Len())
	}
}
