package arena

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/netsim"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/rollback"
	"github.com/baton/baton/scene"
)

var newest = fmt.Sprint("arena1-physics", physics.Revision)

// released returns the arena that the first release saved.
func released(t *testing.T) *Arena {
	a := yard(t)
	if err := a.Load(readSample(t)); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestTheSampleOfTheNewestRevisionLoads(t *testing.T) {
	path, a := "testdata/yard-"+newest+".arena", yard(t)
	if *update {
		crash(t, a)
		a.do("ann", spawn(t, scene.Person("me").At(-9, 0.9, 0)), Enter("me"), Walk("me", Gait{Turn: 1, Crouch: true}))
		if err := os.WriteFile(path, a.Save(nil), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	saved, err := os.ReadFile(path)
	if err = errors.Join(err, a.Load(saved)); err != nil || a.Version() != newest || !a.get("me").Grounded || !bytes.Equal(a.Save(nil), saved) {
		t.Errorf("it loads as %s with %+v: %v", a.Version(), a.get("me"), err)
	}
}

func TestASavedArenaKeepsItsRevisionUntilUpgraded(t *testing.T) {
	a, person := released(t), spawn(t, scene.Person("me").At(-9, 0.9, 0))
	if !bytes.Equal(a.Save(nil), readSample(t)) || a.Version() != "arena1-physics1" {
		t.Errorf("it is saved differently, as %s", a.Version())
	}
	if refused, ok := a.do("ann", person)[0].(Refused); !ok || !strings.Contains(refused.Err.Error(), "upgrade") {
		t.Errorf("a character in revision 1 gives %+v", refused)
	}
	car := a.get("red")
	a.Upgrade()
	if a.Version() != newest || a.get("red").Motion != car.Motion || a.do("ann", person)[0] != (Spawned{"me"}) {
		t.Errorf("after the upgrade it is %s, with the car at %v", a.Version(), a.get("red").Motion)
	}
}

func TestPeersOfDifferentRevisionsAreToldSo(t *testing.T) {
	network := netsim.New(1)
	var sessions []*rollback.Session
	for i, game := range []*Arena{yard(t), released(t)} {
		s, err := rollback.NewSession(network.Join(fmt.Sprint(i)), game, rollback.Config{})
		if err != nil {
			t.Fatal(err)
		}
		sessions = append(sessions, s)
		for range 120 {
			network.Advance(time.Second / 60)
			for _, s := range sessions {
				s.Update(network.Now())
			}
		}
	}
	err, want := sessions[1].Err(), `its game has the version "`+newest+`", and this peer's "arena1-physics1"`
	if !errors.Is(err, rollback.ErrMismatch) || !strings.Contains(err.Error(), want) || sessions[0].Err() != nil {
		t.Errorf("the newcomer gets %v, and the room %v", err, sessions[0].Err())
	}
}
