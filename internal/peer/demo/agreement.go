package demo

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/protocol"
	"github.com/baton/baton/scene"
)

// Disagreement is how far apart the peers' worlds are.
type Disagreement struct {
	Peers, Objects int
	// Resting is the worst by which any peer has, or shows, a resting object away
	// from where its owner has it. InMotion is the worst by which any shows a
	// moving one away from where its owner had it at that moment.
	Resting, InMotion Gap
	// These count objects: those that some peer lacks, those whose owner is
	// disputed or gone, and those that move on some peer.
	Missing, Disputed, Moving int
	// Restless counts those of the moving that the scene does not drive.
	Restless int
}

// Gap is how far two poses are apart.
type Gap struct{ Metres, Degrees float64 }

func (g *Gap) widen(a, b geom.Pose) {
	g.Metres = max(g.Metres, a.Pos.Dist(b.Pos))
	g.Degrees = max(g.Degrees, a.Rot.Angle(b.Rot)*180/math.Pi)
}

func (g Gap) String() string {
	return fmt.Sprintf("positions within %.2f mm, rotations within %.3f°", g.Metres*1000, g.Degrees)
}

// Agreed reports whether the peers have one world.
func (d Disagreement) Agreed() bool {
	return d.Missing+d.Disputed == 0 &&
		d.Resting.Metres <= maxDistance && d.Resting.Degrees <= maxDegrees &&
		d.InMotion.Metres <= maxMovingDistance && d.InMotion.Degrees <= maxMovingDegrees
}

func (d Disagreement) String() string {
	text := fmt.Sprintf("%d peers, %d objects: %v, %d owners disputed", d.Peers, d.Objects, d.Resting, d.Disputed)
	if d.Missing > 0 {
		text += fmt.Sprintf(", %d objects missing somewhere", d.Missing)
	}
	if d.Moving > 0 {
		text += fmt.Sprintf("; %d still moving, with %v", d.Moving, d.InMotion)
	}
	return text
}

// comparison is what the peers have, by peer.
type comparison struct {
	states map[string]protocol.State
	trails map[string]*trail
	driven map[string]bool // by object
}

func (c comparison) measure() Disagreement {
	views := make(map[string]map[string]*protocol.Object) // by object, then by peer
	for peer, state := range c.states {
		for i := range state.Objects {
			object := &state.Objects[i]
			if views[object.Name] == nil {
				views[object.Name] = make(map[string]*protocol.Object)
			}
			views[object.Name][peer] = object
		}
	}
	d := Disagreement{Peers: len(c.states), Objects: len(views)}
	for name, byPeer := range views {
		c.add(&d, name, byPeer)
	}
	return d
}

func (c comparison) add(d *Disagreement, name string, byPeer map[string]*protocol.Object) {
	var disputed, moving bool
	for _, view := range byPeer {
		moving = moving || view.Vel.Len() > restSpeed || view.Spin.Len() > restSpin
	}
	for peer, view := range byPeer {
		disputed = disputed || view.Owner != "" && !slices.Contains(c.states[peer].Peers, view.Owner)
		for otherPeer, other := range byPeer {
			disputed = disputed || view.Owner != other.Owner || view.Held != other.Held
			// With no owner among these peers, each is measured against all.
			if otherPeer != view.Owner && byPeer[view.Owner] != nil {
				continue
			}
			if then, traced := c.trails[otherPeer].at(name, view.ShownTime); moving && traced {
				d.InMotion.widen(view.Shown, then)
			} else {
				d.Resting.widen(view.Pose(), other.Pose())
				d.Resting.widen(view.Shown, other.Pose())
			}
		}
	}
	d.Missing += count(len(byPeer) < len(c.states))
	d.Disputed += count(disputed)
	d.Moving += count(moving)
	d.Restless += count(moving && !c.driven[name])
}

func count(is bool) int {
	if is {
		return 1
	}
	return 0
}

// drivenBodies returns those that a scene keeps moving for ever: kinematic ones,
// those with a motor, and all that joints tie to either.
func drivenBodies(world *scene.Scene) map[string]bool {
	driven, static := map[string]bool{}, map[string]bool{"": true}
	for _, body := range world.Bodies {
		static[body.Name] = body.Static()
		if body.Kinematic && body.Vel.Len()+body.Spin.Len() > 0 {
			driven[body.Name] = true
		}
	}
	drive := func(name string) {
		if !static[name] {
			driven[name] = true
		}
	}
	for known := -1; known < len(driven); {
		known = len(driven)
		for _, body := range world.Bodies {
			for _, joint := range body.Joints {
				if joint.Motor != nil && joint.Motor.Speed != 0 || driven[body.Name] || driven[joint.To] {
					drive(body.Name)
					drive(joint.To)
				}
			}
		}
	}
	return driven
}

// Settle stops the cars, and waits until the peers agree on a world in which all
// rests that can. After restTimeout it takes an agreement on one that still
// moves, since a ball may roll for ever.
func (d *Demo) Settle(ctx context.Context) Disagreement {
	d.parked.Store(true)
	start := time.Now()
	c := comparison{trails: map[string]*trail{}, driven: drivenBodies(d.options.Scene)}
	for {
		c.states = map[string]protocol.State{}
		for _, member := range d.Members() {
			if c.trails[member.Name] == nil {
				trail, stop := member.trace()
				defer stop()
				c.trails[member.Name] = trail
			}
			if state, err := member.State(); err == nil {
				c.states[member.Name] = state
			}
		}
		select {
		case <-time.After(2 * botPeriod): // The trails pass the times that are shown.
		case <-ctx.Done():
		}
		result, waited := c.measure(), time.Since(start)
		if result.Agreed() && (result.Restless == 0 || waited > restTimeout) || waited > settleTimeout || ctx.Err() != nil {
			return result
		}
	}
}
