package audit

import (
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/physics"
	"github.com/baton/baton/scene"
)

const tick = time.Second / 60

func TestAnAllowanceNeverGivesMoreThanItsRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var a Allowance
		var now time.Duration
		given := 0.0
		for _, wait := range rapid.SliceOf(rapid.IntRange(0, 300)).Draw(t, "waits") {
			if now += time.Duration(wait) * time.Millisecond; a.Take(now, 1, 2, 5) {
				given++
			} else if given < 5 {
				t.Fatalf("refused after %v", given)
			}
			if given > 5+2*now.Seconds()+1e-9 {
				t.Fatalf("%v in %v", given, now)
			}
		}
	})
}

func TestWhateverIsGovernedKeepsThePace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		limits, coordinate := Limits{Speed: 20, Slack: 0.01}, rapid.Float64Range(-500, 500)
		var pace Pace
		var s Stretch
		for range 50 {
			before := s.To.Pos
			s.To.Vel = geom.Vec3{coordinate.Draw(t, "x"), coordinate.Draw(t, "y"), 0}
			s.To.Pos, s.To.Time = before.Add(s.To.Vel.Scale(tick.Seconds())), s.To.Time+tick
			if Govern(&s.To.Motion, before, limits.Speed, tick.Seconds()); rapid.Bool().Draw(t, "lost") {
				continue
			}
			if excess := pace.Add(&s, s.Duration(), limits); excess.Over() {
				t.Fatalf("%+v", excess)
			}
			s.From = s.To
		}
	})
}

func TestSmallGainsAndRepeatedTeleportsAddUp(t *testing.T) {
	for name, c := range map[string]struct {
		metres    float64
		teleports uint8
		caughtAt  int
	}{"5% over": {1.05, 0, 13}, "hops": {6, 1, 3}} {
		var pace Pace
		var s Stretch
		for n := 1; n <= c.caughtAt; n++ {
			s.From = s.To
			s.To.Pos[0], s.To.Time, s.To.Sent.Teleports = s.To.Pos[0]+c.metres, s.To.Time+3*tick, s.To.Sent.Teleports+c.teleports
			if caught := pace.Add(&s, s.Duration(), Limits{Speed: 20, Teleport: 5, Slack: 0.5}).Over(); caught != (n == c.caughtAt) {
				t.Errorf("%s: at snapshot %d, caught is %v", name, n, caught)
			}
		}
	}
}

// drive returns a world, its floor and car, and a tenth of a second of the car's turn.
func drive(t testing.TB) (*physics.World, []physics.BodyID, Stretch) {
	sc := scene.Scene{Bodies: []scene.Body{scene.Floor("floor", 400), scene.Car("car")}}
	world, ids, err := sc.Build(sc.Config())
	controls := physics.Controls{Throttle: 1 << 32, Steer: 1 << 29}
	if err != nil || world.SetControls(ids[1], controls) != nil {
		t.Fatal(err)
	}
	var s Stretch
	for range 20 {
		for range 6 {
			world.Step()
		}
		state, _ := world.State(ids[1])
		s.From, s.To = s.To, Sample{Time: s.To.Time + 6*tick, Controls: controls, Motion: geom.Motion{
			Pos: state.Position.Floats(), Rot: state.Rotation.Floats(), Vel: state.Velocity.Floats(), Spin: state.Spin.Floats(),
		}}
	}
	return world, ids, s
}

func TestAReplayEndsWhereTheCarDid(t *testing.T) {
	world, ids, s := drive(t)
	var lab Lab
	hash := world.Hash()
	replay, err := lab.Replay(world, ids[1], ids[:1], &s, 0)
	if err != nil || replay.Steps != 6 || replay.Over() || replay.End.Pos.Dist(s.To.Pos) > 0.001 || world.Hash() != hash {
		t.Fatalf("%+v, %v", replay, err)
	}
	if replay, err = lab.Replay(world, ids[1], nil, &s, 0); err != nil || !replay.Over() {
		t.Fatalf("with no floor: %+v, %v", replay, err)
	}
}

func BenchmarkReplayOfACar(b *testing.B) {
	world, ids, s := drive(b)
	var lab Lab
	for b.Loop() {
		if _, err := lab.Replay(world, ids[1], ids[:1], &s, 0); err != nil {
			b.Fatal(err)
		}
	}
}

func TestVotesAreBoundedAndLapse(t *testing.T) {
	var votes Votes
	first := Motion{Suspect: "red"}
	votes.Cast(first, time.Second)
	if !votes.Since(first, 0) || votes.Since(first, time.Second) || votes.Since(Motion{"red", 1}, 0) {
		t.Error("the wrong votes count")
	}
	for i := range 2 * MaxVotes {
		votes.Cast(Motion{Suspect: string(rune(i))}, time.Second)
	}
	if len(votes.list) != MaxVotes || votes.Since(first, 0) {
		t.Errorf("%d votes are kept", len(votes.list))
	}
}
