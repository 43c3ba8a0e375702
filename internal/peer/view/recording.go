package view

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/baton/baton/internal/peer/headless"
	"github.com/baton/baton/recording"
	"github.com/baton/baton/scene"
)

// Recording shows a stretch of a recording, to its end if to is 0. Each page
// plays it at its own pace.
func Recording(player *recording.Player, from, to time.Duration) Subject {
	first, last := player.Span()
	if to > 0 {
		last = min(max(to, first), last)
	}
	return &tape{player: player, first: min(max(from, first), last), last: last}
}

type tape struct {
	first, last time.Duration

	mu     sync.Mutex
	player *recording.Player
}

func (t *tape) visit() visit { return &tapeVisit{tape: t} }

func (t *tape) frame(at time.Duration) (recording.Frame, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	err := t.player.Seek(at)
	return t.player.Frame(), err
}

type tapeVisit struct {
	*tape
	cast   cast
	bodies []*scene.Body // of the last frame shown
}

// longestGlide is how far objects are carried on from a frame. Past it, the
// recording has a gap.
const longestGlide = 100 * time.Millisecond

func (v *tapeVisit) look(r request) picture {
	p := picture{Kind: "recording", Span: &[2]float64{v.first.Seconds(), v.last.Seconds()}}
	at := min(max(seconds(r.Time), v.first), v.last)
	frame, err := v.frame(at)
	if err != nil {
		p.Notices = []string{err.Error()}
		return p
	}
	state, glide := headless.FrameState(frame), min(max(at-frame.Time, 0), longestGlide)
	state.Time, state.Clock = at, at
	for i := range state.Objects {
		if o := &state.Objects[i]; !o.Asleep {
			o.Motion = o.Advance(glide.Seconds())
			o.Shown = o.Pose()
		}
	}
	s := newScreen("", &state)
	if v.cast.known == nil || !slices.EqualFunc(v.bodies, frame.Objects, func(b *scene.Body, o recording.Object) bool { return b == o.Body }) {
		v.bodies = v.bodies[:0]
		var bodies []scene.Body
		for _, o := range frame.Objects {
			v.bodies, bodies = append(v.bodies, o.Body), append(bodies, *o.Body)
		}
		s.Cast = v.cast.update(bodies, &state)
	}
	p.Screens = []*screen{s}
	return p
}

func (v *tapeVisit) do(context.Context, request) error {
	return errors.New("a recording cannot be changed")
}

func (v *tapeVisit) close() {}
