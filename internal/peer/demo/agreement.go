package demo

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/protocol"
)

// Disagreement is how far apart the peers' worlds are.
type Disagreement struct {
	Peers, Objects int
	// Distance (m) and Degrees are the worst by which any peer has, or shows, an
	// object away from where its owner has it.
	Distance, Degrees float64
	// These count objects: those that some peer lacks, those whose owner is
	// disputed or gone, and those that move on some peer.
	Missing, Disputed, Moving int
}

// Agreed reports whether the peers have one resting world.
func (d Disagreement) Agreed() bool {
	return d.Missing+d.Disputed+d.Moving == 0 && d.Distance <= maxDistance && d.Degrees <= maxDegrees
}

func (d Disagreement) String() string {
	text := fmt.Sprintf("%d peers, %d objects: positions within %.2f mm, rotations within %.3f°, %d owners disputed",
		d.Peers, d.Objects, d.Distance*1000, d.Degrees, d.Disputed)
	if d.Missing+d.Moving > 0 {
		text += fmt.Sprintf(", %d objects missing somewhere, %d still moving", d.Missing, d.Moving)
	}
	return text
}

// Compare measures the disagreement between states, which go by peer.
func Compare(states map[string]protocol.State) Disagreement {
	views := make(map[string]map[string]*protocol.Object) // by object, then by peer
	for peer, state := range states {
		for i := range state.Objects {
			object := &state.Objects[i]
			if views[object.Name] == nil {
				views[object.Name] = make(map[string]*protocol.Object)
			}
			views[object.Name][peer] = object
		}
	}
	d := Disagreement{Peers: len(states), Objects: len(views)}
	for _, byPeer := range views {
		d.add(byPeer, states)
	}
	return d
}

func (d *Disagreement) add(byPeer map[string]*protocol.Object, states map[string]protocol.State) {
	var disputed, moving bool
	for peer, view := range byPeer {
		moving = moving || view.Vel.Len() > restSpeed || view.Spin.Len() > restSpin
		disputed = disputed || view.Owner != "" && !slices.Contains(states[peer].Peers, view.Owner)
		for otherPeer, other := range byPeer {
			disputed = disputed || view.Owner != other.Owner || view.Held != other.Held
			// With no owner among these peers, each is measured against all.
			if otherPeer == view.Owner || byPeer[view.Owner] == nil {
				d.measure(view.Pose(), other.Pose())
				d.measure(view.Shown, other.Pose())
			}
		}
	}
	d.Missing += count(len(byPeer) < len(states))
	d.Disputed += count(disputed)
	d.Moving += count(moving)
}

func (d *Disagreement) measure(a, b geom.Pose) {
	d.Distance = max(d.Distance, a.Pos.Dist(b.Pos))
	d.Degrees = max(d.Degrees, a.Rot.Angle(b.Rot)*180/math.Pi)
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

// Measure compares the members' worlds as they are now.
func (d *Demo) Measure() Disagreement {
	states := make(map[string]protocol.State)
	for _, member := range d.Members() {
		if state, err := member.State(); err == nil {
			states[member.Name] = state
		}
	}
	return Compare(states)
}

// Settle stops the cars, and waits until the peers agree or have had long enough.
func (d *Demo) Settle(ctx context.Context) Disagreement {
	d.parked.Store(true)
	ctx, cancel := context.WithTimeout(ctx, settleTimeout)
	defer cancel()
	for {
		select {
		case <-time.After(2 * botPeriod):
		case <-ctx.Done():
		}
		if result := d.Measure(); result.Agreed() || ctx.Err() != nil {
			return result
		}
	}
}
