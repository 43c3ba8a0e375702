package roomsim

import (
	"fmt"

	"github.com/baton/baton"
	"github.com/baton/baton/scene"
)

// Riders compete for the two seats of a bus. No screen may ever show two in one
// seat, and in the end all must agree on who sits where.

const bus = "bus"

// ride takes a peer's next step towards a seat, or out of it.
func (g *game) ride(p *Peer) {
	me := g.player(p)
	rider := p.Object(me.rider)
	switch {
	case p.Object("floor") == nil:
	case !g.hasBus:
		body := scene.Car(bus).At(-60, 1, -60)
		body.Vehicle.Seats = &[]baton.Vec3{{0.5, 1.5, 1}, {0.5, 1.5, -1}}
		g.hasBus = p.Spawn(body) == nil
	case p.Object(bus) == nil:
	case rider == nil:
		g.riders++
		me.rider = fmt.Sprint("rider", g.riders)
		pos := p.Object(bus).State().Pos
		body := Crate(me.rider, pos[0]+3, pos[1]+1.5*float64(g.riders%3), pos[2])
		body.Policy, body.Transient = scene.Locked, true
		_ = p.Spawn(body)
	case rider.Parent() != nil && g.random.IntN(2) == 0:
		g.logf("%s gets off: %v", p.Name(), p.Detach(me.rider))
	default:
		seat := g.random.IntN(2)
		g.logf("%s sits in seat %d: %v", p.Name(), seat, p.Sit(me.rider, bus, seat))
	}
}

// seating returns who is in each seat on a peer's screen.
func seating(p *Peer) (seats [2]string, err error) {
	for o := range p.Objects() {
		if seat := o.Seat(); seat >= 0 {
			if seats[seat] != "" {
				return seats, fmt.Errorf("%s and %s share seat %d", seats[seat], o.Name(), seat)
			}
			seats[seat] = o.Name()
		}
	}
	return seats, nil
}
