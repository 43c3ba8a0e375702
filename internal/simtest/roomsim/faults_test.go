package roomsim_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/baton/baton/internal/simtest/roomsim"
)

func TestRoomsAgreeAfterRandomFaults(t *testing.T) {
	batches, seeds := uint64(4), uint64(50)
	if testing.Short() {
		batches, seeds = 2, 3
	}
	for batch := range batches {
		t.Run(fmt.Sprint(batch), func(t *testing.T) {
			t.Parallel()
			for seed := range seeds {
				if err := (roomsim.Trial{Seed: 1 + batch*seeds + seed}).Run(); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestRareTrials(t *testing.T) {
	for name, seed := range map[string]uint64{
		"an object comes back from across a split, far from where it was left":  801249,
		"an object comes back from across a split, by way of a third peer":      3460572,
		"an outage counts as silence at only one of its ends":                   3475267,
		"a host is given an object that it had elsewhere, across a split":       3482430,
		"a bus rocks on the crates of two other players":                        3492826,
		"a falling car comes to its owner just before the floor does":           3457421,
		"two peers move to an elder room, whose last member then dies":          802298,
		"a newcomer that is cut off adopts a guarded object, and gives it away": 903894,
		"a newcomer loses a car that it had in the wrong place":                 1001553,
		"a peer withdraws a claim that another has seen, and makes it again":    1002216,
		"a peer that moves rooms is cut off before it has the floor":            1003006,
		"a former owner repeats a gift that a later one made":                   2000280,
		"two who are alone each think a car out of the other's reach":           3002715,
		"a dead peer's car is met, and then corrected by its heir":              3030534,
		"a winner of loot says goodbye before it could tell of that":            3040041,
		"a peer dies while two joined crates are being jolted":                  3050591,
		"a driver goes on with a car that it has lost to one it cannot hear":    3060510,
		"a peer from a younger room bids for loot that a dead one has won":      3070747,
		"a peer that moves rooms is given a car before it has the floor":        3081575,
		"a peer adopts an object under a claim from across a split":             3200619,
		"a crate rests on the avatar of a peer that others know to have left":   3205239,
		"heavy loss leaves a link at its least rate":                            3207095,
		"an outage amid heavy loss does so too":                                 3321223,
		"a car whose place is still a guess runs into its driver's walker":      3341715,
		"a peer that lacks the floor hears that a car has been despawned":       3353586,
		"a dead peer's bus falls while it is being corrected downwards":         3363501,
		"a car topples from its side with a wheel hanging":                      3374928,
		"a peer withdraws a gift under which it has had a state":                3386295,
		"the copies of a bus and a crate rock while the true ones sleep":        3393966,
		"a former owner repeats the gift of one that a newcomer has not met":    3403392,
		"a car on another rocks a wheel on and off its roof":                    3415141,
		"a host judges a stack while its ticks catch up":                        3420603,
		"a crate on a driver's car wakes whenever its host takes it":            3436240,
	} {
		if err := (roomsim.Trial{Seed: seed}).Run(); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestLargeAndOldRooms(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	// Rooms of over 16 are sparse. Every third seed has rules, which raises that to 32.
	for _, trial := range []roomsim.Trial{
		{Seed: 1, Peers: 17}, {Seed: 2, Peers: 20}, {Seed: 3, Peers: 25}, {Seed: 4, Peers: 32},
		{Seed: 1, Wrap: true}, {Seed: 3, Wrap: true},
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
		if err := (roomsim.Trial{Seed: 6, Peers: 5, Log: &logs[i]}).Run(); err != nil {
			t.Fatal(err)
		}
	}
	if logs[0].Len() == 0 || !bytes.Equal(logs[0].Bytes(), logs[1].Bytes()) {
		t.Fatalf("two runs of one seed logged %d and %d different bytes", logs[0].Len(), logs[1].Len())
	}
}
