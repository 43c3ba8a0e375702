package demo

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/baton/baton/geom"
	"github.com/baton/baton/internal/peer/protocol"
)

const (
	botPeriod = 100 * time.Millisecond
	// These count botPeriods.
	patience   = 50 // before it gives up on a target
	stuckAfter = 10
	backingFor = 12

	cruiseSpeed = 11 // m/s
)

// bot drives one member's car at one loose object after another.
type bot struct {
	demo   *Demo
	member *Member
	number int
	random *rand.Rand
	state  protocol.State

	target                  string
	chasing, stuck, backing int
}

func newBot(demo *Demo, member *Member, number int) *bot {
	return &bot{demo: demo, member: member, number: number, random: rand.New(rand.NewPCG(1, uint64(number)))}
}

func (b *bot) run() {
	select {
	case <-b.member.Ready():
	case <-b.member.Gone():
	}
	ticker := time.NewTicker(botPeriod)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-b.member.Gone():
			return
		}
		// An op fails when another bot won the seat, and the next turn sees that.
		_ = b.member.With(b.act)
	}
}

func (b *bot) act(room protocol.Room) error {
	if b.member.Manual.Load() {
		return nil
	}
	room.State(&b.state, nil, time.Now())
	var car *protocol.Object
	var vehicles, loose []*protocol.Object
	for i := range b.state.Objects {
		object := &b.state.Objects[i]
		if body, _ := room.Body(object.Name); body.Vehicle == nil {
			loose = append(loose, object)
			continue
		}
		vehicles = append(vehicles, object)
		if object.Held && object.Owner == room.Name() {
			car = object
		}
	}
	switch {
	case car == nil:
		return b.findSeat(room, vehicles)
	case b.demo.waiting.Load() || b.demo.parked.Load() || len(loose) == 0:
		return room.Drive(car.Name, protocol.Controls{Brake: 1})
	default:
		return room.Drive(car.Name, b.steer(car, b.aim(car, loose)))
	}
}

// findSeat gives each of the first peers its own car, and later ones any that is free.
func (b *bot) findSeat(room protocol.Room, vehicles []*protocol.Object) error {
	for i, vehicle := range vehicles {
		if !vehicle.Held && (i == b.number || b.number >= b.demo.options.Peers) {
			return room.Enter(vehicle.Name)
		}
	}
	return nil
}

// aim returns where the target is, and picks another when it is hit or out of reach.
func (b *bot) aim(car *protocol.Object, loose []*protocol.Object) geom.Vec3 {
	b.chasing++
	for _, object := range loose {
		if object.Name == b.target && object.Pos.Dist(car.Pos) > 3 && b.chasing < patience {
			return object.Pos
		}
	}
	next := loose[b.random.IntN(len(loose))]
	if b.target == "" { // the first is the nearest, so that the cars' paths do not cross
		for _, object := range loose {
			if object.Pos.Dist(car.Pos) < next.Pos.Dist(car.Pos) {
				next = object
			}
		}
	}
	b.target, b.chasing = next.Name, 0
	return next.Pos
}

func (b *bot) steer(car *protocol.Object, target geom.Vec3) protocol.Controls {
	clamp := func(n float64) float64 { return max(-1, min(1, n)) }
	ahead := car.Rot.Inverse().Rotate(target.Sub(car.Pos)) // +x is left
	steer := clamp(2 * math.Atan2(ahead[0], ahead[2]))
	speed := car.Vel.Len()
	if b.stuck++; speed > 0.7 {
		b.stuck = 0
	} else if b.stuck > stuckAfter && b.backing == 0 {
		b.stuck, b.backing = 0, backingFor
	}
	if b.backing > 0 {
		b.backing--
		return protocol.Controls{Throttle: -1, Steer: -steer}
	}
	wanted := cruiseSpeed * (1 - 0.4*math.Abs(steer))
	return protocol.Controls{Throttle: max(0, clamp((wanted-speed)/2)), Steer: steer}
}
