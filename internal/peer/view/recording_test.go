package view

import (
	"fmt"
	"math"
	"path/filepath"
	"testing"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/recording"
	"github.com/baton/baton/scene"
)

// record returns a recording of about a second, in which a ball flies along x at 2 m/s.
func record(t *testing.T, mode headless.Mode) *recording.Player {
	t.Helper()
	ball, world := scene.Sphere("ball", 0.5, 1).At(0, 4, 0), smallWorld()
	ball.Vel, ball.NoGravity = geom.Vec3{2, 0, 0}, true
	world.Bodies = append(world.Bodies, ball)
	path := filepath.Join(t.TempDir(), "red.rec")
	peer, left := join(t, "red", world, headless.Options{Mode: mode, Record: headless.NewRecorder(path)})
	until(t, "the ball has flown", func() bool { return objectOf(peer, "ball").Pos[0] > 2.5 })
	peer.Quit()
	<-left
	player, err := recording.Open(path)
	must(t, err)
	t.Cleanup(func() { player.Close() })
	return player
}

func TestAPageScrubsThroughEitherKindOfRecording(t *testing.T) {
	onTheWallClock(t)
	for _, mode := range []headless.Mode{headless.State, headless.Rollback} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			player := record(t, mode)
			_, last := player.Span()
			from, to := last-time.Second, last-200*time.Millisecond
			c := connect(t, serve(t, Recording(player, from, to)))
			if got := *c.look("").Span; got != [2]float64{from.Seconds(), to.Seconds()} {
				t.Errorf("the span is %v, want %v to %v", got, from, to)
			}
			start, _ := c.seen("ball", "")
			for _, after := range []float64{0.705, 0.1, 0.108, 5} { // back, between frames, and past the end
				pos, _ := c.seen("ball", fmt.Sprintf(`,"time":%f`, from.Seconds()+after))
				if want := start[0] + 2*min(after, 0.8); math.Abs(pos[0]-want) > 0.005 {
					t.Errorf("after %v s the ball is at %v, want %v", after, pos[0], want)
				}
			}
			c.send(`{"op":"push","object":"ball"}`)
			if c.look(""); len(c.notices) != 1 {
				t.Errorf("a push gave the notices %q", c.notices)
			}
		})
	}
}
