package display_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton/authority"
	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/room/clock"
	"github.com/baton/baton/internal/room/display"
	"github.com/baton/baton/internal/room/event"
	"github.com/baton/baton/internal/room/presence"
	"github.com/baton/baton/internal/room/verdict"
	"github.com/baton/baton/internal/room/world"
	"github.com/baton/baton/jitter"
	"github.com/baton/baton/transport"
)

func TestANewOwnersSampleReplacesLaterOnesOfTheOld(t *testing.T) {
	for _, far := range []bool{false, true} {
		var c clock.Clock
		roster := presence.New(transport.Peer{Name: "viewer", Instance: 1}, 0, &c, &verdict.List{}, &event.Queue{})
		d, o := display.New(0, false, &c, roster), &world.Object{}
		hear := func(owner authority.PeerID, sampled time.Duration) {
			roster.Admit(transport.Peer{Name: fmt.Sprint(owner), Instance: uint64(owner)})
			roster.Member(owner).Far = far
			d.Follow(o, owner)
			d.Track(o).AddFrom(time.Second, jitter.Sample{Time: sampled, Motion: geom.Motion{Rot: geom.Identity()}}, uint64(owner))
		}
		hear(2, time.Second)
		hear(3, time.Second/2)
		if newest, _ := d.Track(o).Newest(); newest.Time != time.Second/2 {
			t.Errorf("far: %v: the path still ends at %v", far, newest.Time)
		}
	}
}
