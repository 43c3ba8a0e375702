package cheatsim

import (
	"testing"
	"time"

	"github.com/baton/baton/internal/simtest/roomsim"
)

func TestEveryCheatIsCaughtWithinASecond(t *testing.T) {
	for _, cheat := range Cheats {
		t.Run(cheat.Name, func(t *testing.T) {
			t.Parallel()
			for seed := uint64(1); seed == 1 || seed <= 4 && !testing.Short(); seed++ {
				if took, err := cheat.Run(seed, 2+int(seed), roomsim.Bad); err != nil || took > time.Second {
					t.Errorf("seed %d: after %v: %v", seed, took, err)
				}
			}
		})
	}
}

func TestHonestPlayRaisesNoAlarm(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	var tally Tally
	// The last three have teleports next to other things, and a car with two owners.
	for _, seed := range []uint64{1, 2, 3, 4, 5, 6, 7, 8, 9, 250, 365, 411, 673} {
		if err := Honest(seed, &tally); err != nil {
			t.Error(err)
		}
	}
	if tally.Snapshots < 10_000 || tally.Handoffs < 100 || tally.Crashes < 10 {
		t.Errorf("too little happened: %+v", tally)
	}
}
